"""Is it fair? How each seat fares among equal players."""

from dataclasses import dataclass
from itertools import product

from simcards.experiments.balance import OUTCOMES, SCORE, WIN, Outcome
from simcards.experiments.report.study import Part, Study
from simcards.experiments.sides import competitors
from simcards.model.options import Unit
from simcards.run.description import Side
from simcards.stats.estimates import ALPHA, Estimate, materiality


@dataclass(frozen=True)
class SeatResult:
    part: str
    side: Side  # a seat, or partners whose figures are the same
    bot: str  # in every seat
    estimate: Estimate
    advantage: Estimate  # over the mean of all sides
    verdict: str  # of `materiality`, on the advantage


@dataclass(frozen=True)
class Seats:
    """One outcome of one unit, for every part, seat and bot."""

    unit: Unit
    outcome: Outcome
    results: tuple[SeatResult, ...]
    counts: dict[str, int]  # of games, by bot
    most_uneven: SeatResult | None  # of the material results; sensible play counts before random play
    all_negligible: bool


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
    verdict = materiality(balance.advantage(outcome, seat, ALPHA / looks), balance.threshold(outcome))
    return SeatResult(part.name, side, bot, balance.seat(outcome, seat), balance.advantage(outcome, seat), verdict)


def _seats(study: Study, unit: Unit, outcome: Outcome, bots: tuple[str, ...], looks: int) -> Seats:
    parts, results = study.parts_of(unit), []
    for part in parts:
        seatings = product(_competitors(study, part, outcome, bots), bots)
        results += [_result(study, part, outcome, side, bot, looks) for side, bot in seatings]
    material = [result for result in results if result.verdict == "material"]
    return Seats(
        unit,
        outcome,
        tuple(results),
        counts={bot: study.count(parts[0].setup, bot) for bot in bots},
        most_uneven=max(material, key=lambda found: (found.bot != "random", abs(found.advantage.mean)), default=None),
        all_negligible=all(result.verdict == "negligible" for result in results),
    )


def measure_fairness(study: Study) -> Fairness:
    bots = ("random", study.sensible)
    parts = [part for unit in study.units for part in study.parts_of(unit)]
    looks = len(bots) * sum(len(_competitors(study, part, outcome, bots)) for part, outcome in product(parts, OUTCOMES))
    seats = tuple(_seats(study, unit, outcome, bots, looks) for unit, outcome in product(study.units, (WIN, SCORE)))
    return Fairness(seats, looks)
