"""Ranks bots by a round robin, in which every one duels every other on the same games."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from typing import TYPE_CHECKING

import numpy as np

from simcards.analyses import seating
from simcards.analyses.duel import contests
from simcards.analyses.duel.contests import EDGE, Contest, Payoffs
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import AnyChart, Chart, HeatMap, Point
from simcards.present.result import Plottable, frame
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, NOTHING, Estimate, Moments, add_up
from simcards.support.arrays import StopFlag
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

CHUNK_CELLS = 1 << 16  # games in a chunk, times the cells of the cross table; it bounds the payoffs held in memory
MEAN_EDGE = "mean edge"  # of a bot, over all fields
GAP = "gap"  # one bot's mean edge less another's


@dataclass(frozen=True)
class RoundRobin:
    """A task that plays every duel, and sums each EDGE, MEAN_EDGE and GAP under that name and those of its bots.

    Duels share the line-ups that they have in common.
    """

    setup: Setup
    bots: tuple[str, ...]

    @cached_property
    def duels(self) -> list[Contest]:
        return [contests.contest(self.setup, hero, field) for hero, field in permutations(self.bots, 2)]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for duel in self.duels for setup in duel.setups))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> dict[tuple[str, ...], Moments]:
        payoffs, fields = Payoffs(first, count, stop), len(self.bots)
        sums: dict[tuple[str, ...], Moments] = {}
        totals = {bot: np.zeros(count, dtype=np.int64) for bot in self.bots}
        for duel in self.duels:
            values, divisor = duel.measures(payoffs)[EDGE]
            sums[EDGE, duel.hero, duel.field] = Moments.of(values, divisor, duel.limits())
            totals[duel.hero] += values

        # All duels have the same divisor and limits. A bot's own field counts in its mean, with an edge of exactly 0.
        least, most = duel.limits()
        mean_limits = least * (fields - 1) / fields, most * (fields - 1) / fields
        gap_limits = contests.difference_limits(self.setup)
        for bot, total in totals.items():
            sums[MEAN_EDGE, bot] = Moments.of(total, divisor * fields, mean_limits)
        for one, other in permutations(self.bots, 2):
            sums[GAP, one, other] = Moments.of(totals[one] - totals[other], divisor * fields, gap_limits)
        return sums


def find_cycles(beats: set[tuple[str, str]], bots: Sequence[str]) -> list[list[str]]:
    """Finds the shortest cycle through each bot that is in one."""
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


@dataclass(frozen=True, repr=False)
class TournamentResult(Plottable):
    """The ranking of some bots. Each estimate is an edge, in points a deal or in win share for matches."""

    _setup: Setup
    _numbers: range
    _edges: dict[tuple[str, str], Estimate]  # by hero and field
    _mean_edges: dict[str, Estimate]  # from the best down
    _rivals: list[str]  # the bots that the best is not clearly ahead of
    cycles: list[list[str]]  # bots that each clearly gain in a field of the next, and the last in a field of the first

    @property
    def cells(self) -> "pl.DataFrame":
        """The edge of each hero in each field."""
        return frame({"hero": hero, "field": field, **edge.to_dict()} for (hero, field), edge in self._edges.items())

    @property
    def ranking(self) -> "pl.DataFrame":
        """Each bot's mean edge over all fields, from the best down."""
        return frame({"bot": bot, **edge.to_dict()} for bot, edge in self._mean_edges.items())

    def to_dict(self) -> JsonObject:
        cells: list[JsonObject] = [
            {"hero": hero, "field": field, "edge": edge.to_dict()} for (hero, field), edge in self._edges.items()
        ]
        ranking: list[JsonObject] = [
            {"rank": rank, "bot": bot, "cheats": label(bot) != bot, "edge": edge.to_dict()}
            for rank, (bot, edge) in enumerate(self._mean_edges.items(), 1)
        ]
        return contests.header(self._setup, self._numbers) | {"cells": cells, "ranking": ranking, "cycles": self.cycles}

    def _caption(self) -> str:
        return contests.heading(self._setup, self._numbers)

    def _finding(self) -> str:
        sentence = f"{label(next(iter(self._mean_edges)))} ranks first"
        if self._rivals:
            sentence += f", but is not clearly ahead of {text.listing(list(map(label, self._rivals)))}"
        return sentence

    def _blocks(self) -> list[Block]:
        setup, bots = self._setup, self._mean_edges
        shown = {pair: text.quoted(edge, setup.in_match, signed=True) for pair, edge in self._edges.items()}
        crossed = [[label(hero), *(shown.get((hero, field), "-") for field in bots)] for hero in bots]
        ranked = [
            [rank, label(bot), *text.mean_and_range(edge, setup.in_match, signed=True)]
            for rank, (bot, edge) in enumerate(bots.items(), 1)
        ]
        rings = (" > ".join(map(label, [*cycle, cycle[0]])) for cycle in self.cycles)
        seated = ", where a hero takes a whole side" if seating.has_partners(setup.sides) else ""
        unit = contests.gain_unit(setup.unit)
        return [
            self._caption(),
            f"Edge of each hero (row) in each field (column), in {unit}, with 95% intervals{seated}:",
            Table(["", *map(label, bots)], crossed),
            Table(["rank", "bot", "mean edge", "95% interval"], ranked, left=2),
            Group(f"{self._finding()}.", *(f"Cycle: each gains in a field of the next: {ring}" for ring in rings)),
        ]

    def _charts(self) -> list[AnyChart]:
        unit, percent = contests.gain_unit(self._setup.unit), self._setup.in_match
        points = tuple(Point(label(bot), edge) for bot, edge in self._mean_edges.items())
        axis = f"mean edge over all fields, in {unit}, with 95% intervals"
        ranking = Chart(self._finding(), axis, points, percent, reference=0)

        pairs = product(self._mean_edges, repeat=2)
        cells = {(label(hero), label(field)): self._edges.get((hero, field), NOTHING) for hero, field in pairs}
        hero, field = map(label, max(self._edges, key=lambda pair: self._edges[pair].mean))
        title = f"The largest edge measured is that of {hero} among {field} players"
        grid = HeatMap(
            title, f"edge, in {unit}", cells, "the hero", "the field", percent, reference=0, with_intervals=True
        )
        return [ranking, grid]


def run_tournament(played: RoundRobin, numbers: range, schedule: Schedule) -> TournamentResult:
    """Plays the round robin. The findings allow for the number of figures that are looked at, by Bonferroni's rule."""
    sums = add_up(schedule.results(played, numbers, most=CHUNK_CELLS // len(played.bots) ** 2))
    edges = {(hero, field): sums[EDGE, hero, field] for hero, field in permutations(played.bots, 2)}
    best, *rest = sorted(played.bots, key=lambda bot: -sums[MEAN_EDGE, bot].total)
    beats = {pair for pair, edge in edges.items() if edge.estimate(ALPHA / len(edges)).low > 0}
    gaps = len(edges) // 2
    return TournamentResult(
        played.setup,
        numbers,
        {pair: edge.estimate() for pair, edge in edges.items()},
        {bot: sums[MEAN_EDGE, bot].estimate() for bot in (best, *rest)},
        [bot for bot in rest if sums[GAP, best, bot].estimate(ALPHA / gaps).low <= 0],
        find_cycles(beats, played.bots),
    )
