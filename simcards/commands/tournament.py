"""Which of these bots is strongest? Every one duels every other, on the same deals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from simcards.commands.request import Flags, check_plot, request
from simcards.commands.result import Plottable, frame
from simcards.experiments.contests import Contest, Payoffs, contest
from simcards.experiments.counts import usual_count
from simcards.present import text
from simcards.present.charts import Chart, CrossTable, Point
from simcards.present.contests import gain_unit
from simcards.run.setup import Setup, listed
from simcards.run.specs import label
from simcards.stats.estimates import ALPHA, Estimate, Moments, add_up
from simcards.support.arrays import StopFlag
from simcards.support.errors import InputError
from simcards.support.files import PathLike

if TYPE_CHECKING:
    import polars as pl

MAX_BOTS = 12


@dataclass(frozen=True)
class RoundRobin:
    setup: Setup
    bots: tuple[str, ...]

    @cached_property
    def contests(self) -> dict[tuple[str, str], Contest]:
        return {(hero, field): contest(self.setup, hero, field) for hero, field in permutations(self.bots, 2)}

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for played in self.contests.values() for setup in played.setups))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> dict[Any, Moments]:
        payoffs = Payoffs(first, count, stop)
        edges = {pair: played.measures(payoffs)["edge"] for pair, played in self.contests.items()}
        divisor = next(iter(edges.values()))[1] * len(self.bots)  # its own field counts, with an edge of 0
        means = {
            bot: np.sum([edges[bot, field][0] for field in self.bots if field != bot], axis=0) for bot in self.bots
        }
        found: dict[Any, Moments] = {pair: played.moments(payoffs)["edge"] for pair, played in self.contests.items()}
        found |= {bot: Moments.of(mean, divisor) for bot, mean in means.items()}
        return found | {("gap", *pair): Moments.of(means[pair[0]] - means[pair[1]], divisor) for pair in edges}


def find_cycles(beats: set[tuple[str, str]], bots: Sequence[str]) -> list[list[str]]:
    """The shortest cycle through each bot that is in one."""
    cycles: dict[frozenset[str], list[str]] = {}
    for bot in bots:
        paths, reached = [[bot]], {bot}
        for path in paths:
            if (path[-1], bot) in beats:
                cycles.setdefault(frozenset(path), path)
                break
            onward = [other for other in bots if (path[-1], other) in beats and other not in reached]
            reached.update(onward)
            paths.extend([*path, other] for other in onward)
    return list(cycles.values())


@dataclass(frozen=True, repr=False)
class Tournament(Plottable):
    _played: RoundRobin
    _numbers: range
    _moments: dict[Any, Moments]

    @property
    def _ranked(self) -> dict[str, Estimate]:
        order = sorted(self._played.bots, key=lambda bot: -self._moments[bot].total)
        return {bot: self._moments[bot].estimate() for bot in order}

    @property
    def _cells(self) -> dict[tuple[str, str], Estimate]:
        return {pair: self._moments[pair].estimate() for pair in self._played.contests}

    @property
    def cells(self) -> "pl.DataFrame":
        return frame({"hero": hero, "field": field, **edge.to_dict()} for (hero, field), edge in self._cells.items())

    @property
    def ranking(self) -> "pl.DataFrame":
        return frame({"bot": bot, **edge.to_dict()} for bot, edge in self._ranked.items())

    @property
    def cycles(self) -> list[list[str]]:
        """Bots that each clearly gain in a field of the next, and the last in a field of the first."""
        pairs = self._played.contests
        return find_cycles(
            {pair for pair in pairs if self._moments[pair].estimate(ALPHA / len(pairs)).low > 0}, self._played.bots
        )

    def to_dict(self) -> dict[str, Any]:
        return self._played.setup.header(len(self._numbers), self._numbers.start) | {
            "cells": [
                {"hero": hero, "field": field, "edge": edge.to_dict()} for (hero, field), edge in self._cells.items()
            ],
            "ranking": [
                {"rank": rank, "bot": bot, "cheats": label(bot) != bot, "edge": edge.to_dict()}
                for rank, (bot, edge) in enumerate(self._ranked.items(), 1)
            ],
            "cycles": self.cycles,
        }

    def _finding(self) -> str:
        first, *rest = self._ranked
        alpha = ALPHA / (len(self._played.contests) // 2)
        close = [label(bot) for bot in rest if not self._moments["gap", first, bot].estimate(alpha).low > 0]
        return f"{label(first)} ranks first" + (f", but is not clearly ahead of {text.listing(close)}" if close else "")

    def _caption(self) -> str:
        setup = self._played.setup
        return text.heading(setup.title, setup.header(len(self._numbers), self._numbers.start), False)

    def __str__(self) -> str:
        setup, ranked, cells = self._played.setup, self._ranked, self._cells
        share = setup.in_match
        cross = [
            [label(hero), *("-" if hero == field else text.quoted(cells[hero, field], share, True) for field in ranked)]
            for hero in ranked
        ]
        ranks = [
            [rank, label(bot), *text.mean_and_range(edge, share, True)]
            for rank, (bot, edge) in enumerate(ranked.items(), 1)
        ]
        notes = [
            f"Cycle: each gains in a field of the next: {' > '.join(map(label, [*cycle, cycle[0]]))}"
            for cycle in self.cycles
        ]
        return "\n\n".join(
            [
                self._caption(),
                f"Edge of each hero (row) in each field (column), in {gain_unit(setup)}, with 95% intervals:",
                text.table(["", *map(label, ranked)], cross),
                text.table(["rank", "bot", "mean edge", "95% interval"], ranks, left=2),
                "\n".join([f"{self._finding()}.", *notes]),
            ]
        )

    def _charts(self) -> list[Chart | CrossTable]:
        setup, ranked = self._played.setup, self._ranked
        cells = self._cells | {(bot, bot): Estimate(0, 0, 0) for bot in ranked}
        hero, field = max(self._cells, key=lambda pair: cells[pair].mean)
        points = tuple(Point(label(bot), edge) for bot, edge in ranked.items())
        return [
            Chart(
                self._finding(),
                f"mean edge over all fields, in {gain_unit(setup)}, with 95% intervals",
                points,
                setup.in_match,
                0,
            ),
            CrossTable(
                f"The largest edge is that of {label(hero)} among {label(field)} players",
                f"edge, in {gain_unit(setup)}",
                tuple(map(label, ranked)),
                {(label(hero), label(field)): edge for (hero, field), edge in cells.items()},
                setup.in_match,
            ),
        ]


def tournament(
    game: str, *, bots: str | Sequence[str], plot: PathLike | None = None, **flags: Unpack[Flags]
) -> Tournament:
    """Ranks bots by their mean edge in a field of each."""
    asked = request(game, flags)
    names = tuple(map(asked.setup.bot_name, listed(bots)))
    if not 2 <= len(set(names)) == len(names) <= MAX_BOTS:
        raise InputError(f"a tournament takes 2 to {MAX_BOTS} different bots, like --bots random,heuristic,mc:100.")
    played = RoundRobin(asked.setup, names)
    numbers = asked.numbers(usual_count(played.setups) // 2)
    check_plot(plot)
    moments = add_up(asked.schedule.results(played, numbers, most=(1 << 16) // len(names) ** 2))
    return Tournament(played, numbers, moments).plot(plot)
