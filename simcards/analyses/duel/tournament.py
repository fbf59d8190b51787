"""Ranks bots by a round robin, in which every one duels every other on the same games."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np

from simcards.analyses.duel import contests
from simcards.analyses.duel.contests import (
    AIM_NOTES,
    EDGE,
    GAIN,
    SUCCESS,
    Contest,
    Figures,
    Payoffs,
    edge_columns,
    figures_json,
)
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import AnyChart, Chart, HeatMap, Point
from simcards.present.result import Frame, frame
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, NOTHING, SHARE, Moments
from simcards.support.json_types import JsonObject
from simcards.support.sums import add_up

CHUNK_CELLS = 1 << 16  # games in a chunk, times the cells of the cross table; it bounds the payoffs held in memory
GAP = "gap"  # one bot's mean gain less another's


@dataclass(frozen=True)
class RoundRobin:
    """A task that plays every duel, and sums each GAIN, EDGE and GAP under that name and those of its bots.

    The key of a mean over all fields has only the hero. Duels share the line-ups that they have in common.
    """

    setup: Setup
    bots: tuple[str, ...]

    @cached_property
    def duels(self) -> list[Contest]:
        return [contests.contest(self.setup, hero, field) for hero, field in permutations(self.bots, 2)]

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for duel in self.duels for setup in duel.setups))

    def __call__(self, numbers: range) -> dict[tuple[str, ...], Moments]:
        payoffs, fields = Payoffs(numbers), len(self.bots)
        sums: dict[tuple[str, ...], Moments] = {}
        totals = {key: np.zeros(len(numbers), np.int64) for key in product((GAIN, EDGE), self.bots)}
        for duel in self.duels:
            measured = {name: duel.measure(payoffs, name) for name in (GAIN, EDGE)}
            for name in (GAIN, EDGE):
                sums[name, duel.hero, duel.field] = Moments.of(*measured[name], duel.limits(name))
                totals[name, duel.hero] += measured[name].values

        # All duels have the same divisors and limits. A bot's own field counts in its mean, with exactly 0.
        for (name, bot), total in totals.items():
            least, most = (end * (fields - 1) / fields for end in duel.limits(name))
            sums[name, bot] = Moments.of(total, measured[name].divisor * fields, (least, most))
        for one, other in permutations(self.bots, 2):
            gaps = totals[GAIN, one] - totals[GAIN, other]
            sums[GAP, one, other] = Moments.of(gaps, measured[GAIN].divisor * fields, contests.gain_limits(self.setup))
        for bot in self.bots if self.setup.is_cooperative else ():
            sums[SUCCESS, bot] = Moments.of(payoffs.successes(self.setup.with_bots([bot]))[0], limits=SHARE)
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


class TournamentResult(contests.Measurement):
    """The ranking of some bots, by their gains in what they aim at."""

    _cells: dict[tuple[str, str], Figures]  # by hero and field
    _means: dict[str, Figures]  # over all fields, from the best down; without rivals, with the bot's rate of SUCCESS
    _rivals: list[str]  # the bots that the best is not clearly ahead of
    cycles: list[list[str]]  # bots that each clearly gain in a field of the next, and the last in a field of the first

    @property
    def cells(self) -> Frame:
        """The edge and the gain of each hero in each field."""
        return frame({"hero": hero, "field": field, **edge_columns(one)} for (hero, field), one in self._cells.items())

    @property
    def ranking(self) -> Frame:
        """Each bot's mean edge and mean gain over all fields, from the best gain down."""
        return frame(
            {"bot": bot, **edge_columns(means), **({SUCCESS: means[SUCCESS].mean} if SUCCESS in means else {})}
            for bot, means in self._means.items()
        )

    def to_dict(self) -> JsonObject:
        cells: list[JsonObject] = [
            {"hero": hero, "field": field, **figures_json(one)} for (hero, field), one in self._cells.items()
        ]
        ranking: list[JsonObject] = [
            {"rank": rank, "bot": bot, "cheats": label(bot) != bot, **figures_json(means)}
            for rank, (bot, means) in enumerate(self._means.items(), 1)
        ]
        return contests.header(self._setup, self._numbers) | {"cells": cells, "ranking": ranking, "cycles": self.cycles}

    def _finding(self) -> str:
        sentence = f"{label(next(iter(self._means)))} ranks first"
        if self._rivals:
            sentence += f", but is not clearly ahead of {text.listing(list(map(label, self._rivals)))}"
        return sentence

    def _blocks(self) -> list[Block]:
        setup, bots = self._setup, self._means
        shown = {pair: text.quoted(one[GAIN], setup.in_match, signed=True) for pair, one in self._cells.items()}
        crossed = [[label(hero), *(shown.get((hero, field), "-") for field in bots)] for hero in bots]
        ranked = []
        for rank, (bot, means) in enumerate(bots.items(), 1):
            rate = text.mean_and_range(means[SUCCESS], percent=True) if SUCCESS in means else ()
            ranked.append([rank, label(bot), *text.mean_and_range(means[GAIN], setup.in_match, signed=True), *rate])
        head = ["rank", "bot", "mean gain", "95% interval", *[SUCCESS, "95% interval"] * setup.is_cooperative]
        rings = (" > ".join(map(label, [*cycle, cycle[0]])) for cycle in self.cycles)
        unit = contests.gain_unit(setup)
        return [
            self._caption(),
            f"Gain of each hero (row) in each field (column), in {unit}, with 95% intervals:",
            Table(["", *map(label, bots)], crossed),
            Table(head, ranked, left=2),
            AIM_NOTES.get(setup.stake, ""),
            Group(f"{self._finding()}.", *(f"Cycle: each gains in a field of the next: {ring}" for ring in rings)),
        ]

    def _charts(self) -> list[AnyChart]:
        unit, percent = contests.gain_unit(self._setup), self._setup.in_match
        points = tuple(Point(label(bot), means[GAIN]) for bot, means in self._means.items())
        axis = f"mean gain over all fields, in {unit}, with 95% intervals"
        ranking = Chart(self._finding(), axis, points, percent, reference=0)

        cells = {(label(hero), label(field)): NOTHING for hero, field in product(self._means, repeat=2)}
        cells |= {(label(hero), label(field)): one[GAIN] for (hero, field), one in self._cells.items()}
        return [
            ranking,
            HeatMap(
                "Each hero in each field", f"gain, in {unit}", cells, "the hero", "the field", percent, reference=0
            ),
        ]


def run_tournament(played: RoundRobin, numbers: range, schedule: Schedule) -> TournamentResult:
    """Plays the round robin. The findings allow for the number of figures that are looked at, by Bonferroni's rule."""
    sums = add_up(schedule.results(played, numbers, most=CHUNK_CELLS // len(played.bots) ** 2))
    pairs = list(permutations(played.bots, 2))
    best, *rest = sorted(played.bots, key=lambda bot: -sums[GAIN, bot].total)
    beats = {pair for pair in pairs if sums[GAIN, *pair].estimate(ALPHA / len(pairs)).low > 0}
    gaps = len(pairs) // 2

    def figures(*bots: str) -> Figures:
        return {name: sums[name, *bots].estimate() for name in (GAIN, EDGE, SUCCESS) if (name, *bots) in sums}

    return TournamentResult(
        played.setup,
        numbers,
        {pair: figures(*pair) for pair in pairs},
        {bot: figures(bot) for bot in (best, *rest)},
        [bot for bot in rest if sums[GAP, best, bot].estimate(ALPHA / gaps).low <= 0],
        find_cycles(beats, played.bots),
    )
