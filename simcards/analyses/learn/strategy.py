"""How is the game played well? Measures the list of tips, and each tip in it, on games that did not choose them."""

import math
from dataclasses import dataclass

from simcards.analyses.duel.contests import DUEL_CHUNK, EDGE, Contest, Payoffs, contest
from simcards.catalog.setup import Setup
from simcards.learning import library
from simcards.learning.resources import subject_of
from simcards.runner.runner import Trained
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate, Moments, add_up, around
from simcards.support.arrays import StopFlag

MEASURED_DEALS = 20_000
LIST, POLICY = "learned:list", "learned:policy"  # by these names, a game's own bots cannot stand in their way


@dataclass(frozen=True)
class MeasuredTip:
    text: str
    worth: Estimate  # what the list loses without it

    @property
    def is_shown_to_help(self) -> bool:
        return self.worth.low > 0


@dataclass(frozen=True)
class Strategy:
    """Edges are among random players."""

    setup: Setup
    numbers: range
    tips: tuple[MeasuredTip, ...]
    edge: Estimate
    learned_edge: Estimate
    share: Estimate  # of `learned_edge` that the list keeps

    @property
    def helps(self) -> bool:
        return bool(self.tips) and self.edge.low > 0


@dataclass(frozen=True)
class _Measuring:
    """A task. It plays each line-up once, for all the contests that have it."""

    contests: tuple[Contest, ...]  # the list, the policy, and the list against itself without each tip

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for one in self.contests for setup in one.setups))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> dict[int | str, Moments]:
        payoffs = Payoffs(first, count, stop)
        found: dict[int | str, Moments] = {place: one.moments(payoffs)[EDGE] for place, one in enumerate(self.contests)}
        (of_list, divisor), (of_policy, _) = (one.measures(payoffs)[EDGE] for one in self.contests[:2])
        return found | {"both": Moments.of(of_list + of_policy, divisor)}


def _share(of_list: Moments, of_policy: Moments, of_both: Moments) -> Estimate:
    """The ratio of two edges on the same games. It is unknown unless the policy's own edge is plain."""
    if not of_policy.estimate().low > of_policy.mean / 2 > 0:
        return NOTHING
    share = of_list.total / of_policy.total
    products = (of_both.squares - of_list.squares - of_policy.squares) / 2
    scatter = of_list.squares - 2 * share * products + share * share * of_policy.squares
    return around(float(share), math.sqrt(scatter) / of_policy.total, of_list.count)


def find_strategy(setup: Setup, numbers: range, schedule: Schedule) -> Strategy:
    subject = subject_of(setup)
    tips = library.usual_tips(subject, schedule.resources)
    shorter = {f"{LIST} without {place}": tips.without(place) for place in range(len(tips.tips))}
    shelf: dict[str, Trained] = {LIST: tips, POLICY: library.usual_policy(subject, schedule.resources), **shorter}
    contests = [contest(setup, hero, "random") for hero in (LIST, POLICY)]
    contests += [contest(setup, LIST, "random", baseline=name) for name in shorter]
    with library.lending({(subject, name): trained for name, trained in shelf.items()}):
        found = add_up(schedule.results(_Measuring(tuple(contests)), numbers, "Measuring tips", DUEL_CHUNK))
    measured = (MeasuredTip(text, found[place].estimate()) for place, text in enumerate(tips.sentences, 2))
    share = _share(found[0], found[1], found["both"])
    return Strategy(setup, numbers, tuple(measured), found[0].estimate(), found[1].estimate(), share)
