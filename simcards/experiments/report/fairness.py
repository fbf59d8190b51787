"""Is it fair? How each seat fares among equal players."""

from dataclasses import dataclass
from itertools import product

from simcards.experiments.balance import OUTCOMES, SCORE, WIN, Outcome
from simcards.experiments.report.study import Study
from simcards.model.options import Unit
from simcards.stats.estimates import ALPHA, Estimate, materiality


@dataclass(frozen=True)
class SeatResult:
    part: str
    seat: int
    bot: str  # in every seat
    estimate: Estimate
    advantage: Estimate  # over the mean of all seats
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


def _seats(study: Study, unit: Unit, outcome: Outcome, bots: tuple[str, ...], looks: int) -> Seats:
    parts, results = study.parts_of(unit), []
    for part, seat, bot in product(parts, range(study.setup.players), bots):
        balance = study.balance(part.setup, bot)
        verdict = materiality(balance.advantage(outcome, seat, ALPHA / looks), balance.threshold(outcome))
        results.append(
            SeatResult(part.name, seat, bot, balance.seat(outcome, seat), balance.advantage(outcome, seat), verdict)
        )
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
    parts = sum(len(study.parts_of(unit)) for unit in study.units)
    looks = parts * len(OUTCOMES) * study.setup.players * len(bots)
    seats = tuple(_seats(study, unit, outcome, bots, looks) for unit, outcome in product(study.units, (WIN, SCORE)))
    return Fairness(seats, looks)
