"""What does this way of playing gain? Each game is played with and without it, on the same cards and the same luck."""

from dataclasses import dataclass

from simcards.experiments.contests import EDGE, LEAD, Contest
from simcards.run.description import Side
from simcards.run.schedule import Schedule
from simcards.stats.estimates import Estimate


@dataclass(frozen=True)
class Duel:
    """Each estimate is in points a deal, or in win share for matches, and more is better."""

    contest: Contest
    numbers: range
    edge: Estimate
    lead: Estimate
    edge_by_seats: dict[Side, Estimate]  # for the seats that the hero took together


def run_duel(contest: Contest, numbers: range, schedule: Schedule) -> Duel:
    moments = contest.run(numbers, schedule)
    edge_by_seats = {seats: moments[seats].estimate() for seats in contest.hero_seats}
    return Duel(contest, numbers, moments[EDGE].estimate(), moments[LEAD].estimate(), edge_by_seats)
