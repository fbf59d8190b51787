"""Is it fair? How each seat fares among equal players."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

from simcards.analyses.balance.balance import OUTCOMES, SCORE, WIN, Outcome
from simcards.analyses.report.agreement import Agreement, material_sign, of_answers, sure_sign
from simcards.analyses.report.study import Part, Study
from simcards.analyses.sides import competitors
from simcards.catalog.description import Side
from simcards.model.options import Unit
from simcards.stats.estimates import ALPHA, Estimate, materiality

NEARLY = 3  # seats are nearly even if no advantage can be more than so many times the least that matters

Fair = Literal["uneven", "even", "nearly"]


@dataclass(frozen=True)
class SeatResult:
    part: str
    side: Side  # a seat, or partners whose figures are the same
    bot: str  # in every seat
    estimate: Estimate
    advantage: Estimate  # over the mean of all sides
    verdict: str  # of `materiality`, on the advantage
    reach: float  # the most that the advantage could be, either way
    threshold: float  # the least that would matter


@dataclass(frozen=True)
class Evenness:
    """What all the results of one bot come to."""

    answer: Fair | None  # None if too few games were played to say
    furthest: SeatResult  # from the mean, of the material results if there are any
    reach: float
    uneven_parts: tuple[str, ...]


@dataclass(frozen=True)
class Seats:
    """One outcome of one unit, for every part, seat and bot."""

    unit: Unit
    outcome: Outcome
    results: tuple[SeatResult, ...]
    counts: dict[str, int]  # of games, by bot
    main: Evenness
    second: Evenness
    twin: SeatResult  # the second bot's result in the main bot's furthest seat

    @property
    def agreement(self) -> Agreement:
        """An uneven game must be so in the same seat, and the same way. An even one must be at least as even."""
        if self.main.answer == "uneven":
            pair = (self.main.furthest, self.twin)
            answers = of_answers(*(material_sign(result.advantage, result.verdict) for result in pair))
            apart = sure_sign(pair[0].advantage.less(pair[1].advantage)) == sure_sign(pair[0].advantage)
            return "differs" if answers == "unsure" and apart else answers  # the second bot's is surely smaller
        if self.second.answer == "uneven":
            beyond_reach = abs(self.second.furthest.advantage.mean) > self.main.reach
            return "differs" if self.main.answer and beyond_reach else "unsure"
        return "holds" if self.main.answer and self.second.answer in (self.main.answer, "even") else "unsure"


@dataclass(frozen=True)
class Fairness:
    seats: tuple[Seats, ...]
    looks: int  # how many advantages were judged, which each verdict allows for


def _competitors(study: Study, part: Part, outcome: Outcome, bots: tuple[str, ...]) -> tuple[Side, ...]:
    if outcome == WIN:
        return part.setup.sides
    return competitors(part.setup.sides, *(study.balance(part.setup, bot).sums for bot in bots))


def _result(study: Study, part: Part, outcome: Outcome, side: Side, bot: str, looks: int) -> SeatResult:
    balance, seat = study.balance(part.setup, bot), side[0]
    widened, threshold = balance.advantage(outcome, seat, ALPHA / looks), balance.threshold(outcome)
    estimates = balance.seat(outcome, seat), balance.advantage(outcome, seat)
    return SeatResult(part.name, side, bot, *estimates, materiality(widened, threshold), abs(widened).high, threshold)


def _evenness(results: list[SeatResult]) -> Evenness:
    material = [result for result in results if result.verdict == "material"]
    answer: Fair | None = None
    if material:
        answer = "uneven"
    elif all(result.verdict == "negligible" for result in results):
        answer = "even"
    elif all(result.reach <= NEARLY * result.threshold for result in results):
        answer = "nearly"
    return Evenness(
        answer,
        furthest=max(material or results, key=lambda result: abs(result.advantage.mean)),
        reach=max(result.reach for result in results),
        uneven_parts=tuple(dict.fromkeys(result.part for result in material)),
    )


def _seats(study: Study, unit: Unit, outcome: Outcome, bots: tuple[str, ...], looks: int) -> Seats:
    parts, results = study.parts_of(unit), []
    for part in parts:
        seatings = product(_competitors(study, part, outcome, bots), bots)
        results += [_result(study, part, outcome, side, bot, looks) for side, bot in seatings]
    ours, theirs = ([result for result in results if result.bot == bot] for bot in study.bots)
    main = _evenness(ours)
    counts = {bot: study.count(parts[0].setup, bot) for bot in bots}
    return Seats(unit, outcome, tuple(results), counts, main, _evenness(theirs), theirs[ours.index(main.furthest)])


def measure_fairness(study: Study) -> Fairness:
    bots = tuple(dict.fromkeys((*study.bots, "random")))
    parts = [part for unit in study.units for part in study.parts_of(unit)]
    looks = len(bots) * sum(len(_competitors(study, part, outcome, bots)) for part, outcome in product(parts, OUTCOMES))
    seats = tuple(_seats(study, unit, outcome, bots, looks) for unit, outcome in product(study.units, (WIN, SCORE)))
    return Fairness(seats, looks)
