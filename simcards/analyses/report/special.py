"""What is special here? The game's own measures, for each kind of player."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from operator import add

from simcards.analyses.report.study import Study
from simcards.analyses.simulate.facts import MeasureSums
from simcards.analyses.simulate.simulation import Simulation, from_sums
from simcards.catalog.description import describe
from simcards.runner.sums import Sums

MOST_OTHER_BOTS = 2  # of the game's own, besides the two competent ones
NO_CASES = MeasureSums(0, 0, 0, 0, 0)


@dataclass(frozen=True)
class Special:
    runs: dict[str, Simulation]  # by the bot in every seat, with all parts together


def _is_constant(by_bot: list[Sums], number: int) -> bool:
    """Whether a measure had one value in every deal, whoever played."""
    sums = MeasureSums(*map(sum, zip(*(run.measures[number] for run in by_bot), strict=True)))
    value = Fraction(sums.top, sums.bottom or 1)
    return sums.top_squares - 2 * value * sums.products + value**2 * sums.bottom_squares == 0


def _is_mean_score(study: Study, by_bot: list[Sums], number: int) -> bool:
    """Whether a measure is of the scores in some case that always held."""
    cases = [(MeasureSums(*run.measures[number]).bottom, run.count * study.setup.players) for run in by_bot]
    return study.game.measures[number].of == "scores" and all(held == scores for held, scores in cases)


def measure_special(study: Study) -> Special:
    """A measure that is constant in each part is left out, and so is one that only repeats the mean score."""
    others = [bot.name for bot in study.setup.definition.bots if bot.name not in study.bots]
    bots = list(dict.fromkeys([*study.bots, "random", *others[:MOST_OTHER_BOTS]]))
    by_part = [[study.balance(part.setup, bot).sums for bot in bots] for part in study.parts]
    numbers = range(len(study.game.measures))
    idle = [
        all(_is_constant(runs, number) or _is_mean_score(study, runs, number) for runs in by_part) for number in numbers
    ]
    runs = {}
    for bot, parts in zip(bots, zip(*by_part, strict=True), strict=True):
        run = from_sums(describe(study.deals.with_bots([bot])), reduce(add, parts))
        kept = tuple(NO_CASES if idle[number] else run.measure_sums[number] for number in numbers)
        runs[bot] = replace(run, measure_sums=kept)
    return Special(runs)
