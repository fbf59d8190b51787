"""Which of these bots is strongest? Every one duels every other, on the same games."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import permutations
from operator import add
from typing import NamedTuple

import numpy as np

from simcards.analyses.duel.contests import EDGE, Contest, Payoffs, contest, difference_limits
from simcards.catalog.setup import Setup
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, UNLIMITED, Estimate, Moments, add_up
from simcards.support.arrays import StopFlag

CHUNK_CELLS = 1 << 16  # games in a chunk, times the cells of the cross table; it bounds the payoffs held in memory


class Cell(NamedTuple):
    """One duel of a tournament."""

    hero: str
    field: str


@dataclass(frozen=True)
class Tournament:
    """Each estimate is an edge, in points a deal or in win share for matches."""

    setup: Setup
    numbers: range
    cells: dict[Cell, Estimate]
    ranking: dict[str, Estimate]  # each bot's mean edge over all fields, from the best down
    rivals: tuple[str, ...]  # the bots that the best is not clearly ahead of
    cycles: list[list[str]]  # bots that each clearly gain in a field of the next, and the last in a field of the first


@dataclass(frozen=True)
class _Tally:
    """Exact sums over a chunk of games."""

    edges: dict[Cell, Moments]
    mean_edges: dict[str, Moments]
    gaps: dict[tuple[str, str], Moments]  # the first bot's mean edge less the second's

    def __add__(self, other: "_Tally") -> "_Tally":
        return _Tally(
            add_up([self.edges, other.edges]),
            add_up([self.mean_edges, other.mean_edges]),
            add_up([self.gaps, other.gaps]),
        )


@dataclass(frozen=True)
class RoundRobin:
    """A task that plays every duel. Duels share the line-ups that they have in common."""

    setup: Setup
    bots: tuple[str, ...]

    @cached_property
    def contests(self) -> dict[Cell, Contest]:
        return {Cell(hero, field): contest(self.setup, hero, field) for hero, field in permutations(self.bots, 2)}

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for played in self.contests.values() for setup in played.setups))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> _Tally:
        payoffs, fields = Payoffs(first, count, stop), len(self.bots)
        edges, totals = {}, {bot: np.zeros(count, dtype=np.int64) for bot in self.bots}
        for cell, played in self.contests.items():
            values, divisor = played.measures(payoffs)[EDGE]
            edges[cell] = Moments.of(values, divisor, played.limits_in(payoffs))
            totals[cell.hero] += values

        # All cells have the same divisor and limits. A bot's own field counts in its mean, with an edge of exactly 0.
        least, most = UNLIMITED if payoffs.out_of_range else played.limits()
        mean_limits = least * (fields - 1) / fields, most * (fields - 1) / fields
        gap_limits = UNLIMITED if payoffs.out_of_range else difference_limits(self.setup)
        mean_edges = {bot: Moments.of(total, divisor * fields, mean_limits) for bot, total in totals.items()}
        gaps = {
            (one, other): Moments.of(totals[one] - totals[other], divisor * fields, gap_limits)
            for one, other in permutations(self.bots, 2)
        }
        return _Tally(edges, mean_edges, gaps)


def find_cycles(beats: set[tuple[str, str]], bots: Sequence[str]) -> list[list[str]]:
    """The shortest cycle through each bot that is in one."""
    cycles: dict[frozenset[str], list[str]] = {}
    for bot in bots:
        if cycle := _shortest_cycle(bot, beats, bots):
            cycles.setdefault(frozenset(cycle), cycle)
    return list(cycles.values())


def _shortest_cycle(start: str, beats: set[tuple[str, str]], bots: Sequence[str]) -> list[str] | None:
    paths, reached = [[start]], {start}
    for path in paths:  # breadth first: the list grows as it is read
        if (path[-1], start) in beats:
            return path
        onward = [bot for bot in bots if (path[-1], bot) in beats and bot not in reached]
        reached.update(onward)
        paths.extend([*path, bot] for bot in onward)
    return None


def _clearly_positive(moments: Moments, looks: int) -> bool:
    """After allowing for the number of figures that are looked at."""
    return moments.estimate(ALPHA / looks).low > 0


def run_tournament(played: RoundRobin, numbers: range, schedule: Schedule) -> Tournament:
    tally = reduce(add, schedule.results(played, numbers, most=CHUNK_CELLS // len(played.bots) ** 2))
    cells = len(tally.edges)
    best, *rest = sorted(played.bots, key=lambda bot: -tally.mean_edges[bot].total)
    beats = {(hero, field) for (hero, field), edge in tally.edges.items() if _clearly_positive(edge, looks=cells)}
    return Tournament(
        played.setup,
        numbers,
        cells={cell: edge.estimate() for cell, edge in tally.edges.items()},
        ranking={bot: tally.mean_edges[bot].estimate() for bot in (best, *rest)},
        rivals=tuple(bot for bot in rest if not _clearly_positive(tally.gaps[best, bot], looks=cells // 2)),
        cycles=find_cycles(beats, played.bots),
    )
