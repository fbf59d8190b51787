"""What does this way of playing gain? Each game is played with and without it, on the same cards and the same luck."""

from dataclasses import dataclass

from simcards.analyses.duel.contests import EDGE, LEAD, Contest, Gain
from simcards.analyses.simulate.answers import Cell
from simcards.analyses.simulate.precision import Precision, Sampling, Size
from simcards.catalog.description import Side
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate, Moments, add_up


@dataclass(frozen=True)
class Gains:
    """In some games. Each estimate is in points a deal, or in win share for matches, and more is better."""

    count: int
    edge: Estimate
    lead: Estimate
    edge_by_seats: dict[Side, Estimate]  # for the seats that the hero took together
    never_differed: bool  # the edge was exactly 0 in every game


@dataclass(frozen=True)
class Sorting:
    """A `--where` or a `--by`, and what it was found to rest on."""

    flag: str
    text: str
    reads_play: bool  # it asks about more than the cards
    reads_cards: bool
    names_hero: bool
    swayed: int  # games in which it comes out otherwise once the hero or the baseline is seated


@dataclass(frozen=True)
class Duel:
    contest: Contest
    numbers: range
    gains: Gains  # in the games that `where` keeps
    precision: Precision | None = None
    where: Sorting | None = None
    by: Sorting | None = None
    groups: tuple[tuple[Cell, Gains], ...] = ()  # in the order of their values

    @property
    def sortings(self) -> list[Sorting]:
        return [sorting for sorting in (self.where, self.by) if sorting]

    @property
    def may_be_biased(self) -> bool:
        """Whether the games were kept by something that the bots under test have a hand in."""
        return bool(self.where and self.where.swayed)


def run_duel(contest: Contest, size: Size, schedule: Schedule) -> Duel:
    sampling = Sampling[dict[Gain, Moments]](
        contest.setups,
        play=lambda numbers: contest.run(numbers, schedule),
        add=lambda ours, later: add_up([ours, later]),
        main_estimates=lambda moments: [moments[EDGE].estimate()],
    )
    numbers, moments, precision = sampling.run(size)
    edge_by_seats = {seats: moments[seats].estimate() for seats in contest.hero_seats}
    edge = moments[EDGE]
    gains = Gains(len(numbers), edge.estimate(), moments[LEAD].estimate(), edge_by_seats, not edge.squares)
    return Duel(contest, numbers, gains, precision)
