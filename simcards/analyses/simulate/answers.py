"""What the games of a run, played or stored, answer to `--where`, `--by` and `--mean`.

This module does not import Polars, so that a run without questions starts quickly.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import add
from typing import TypeVar

import numpy as np

from simcards.analyses import seating
from simcards.analyses.counts import Precision, precision_json, precision_lines
from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.simulation import Simulation, from_sums
from simcards.catalog.description import Description
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import AnyChart, Chart, Histogram, Point
from simcards.present.result import Frame, Plottable, frame
from simcards.runner.runner import Sums
from simcards.stats.estimates import Estimate, Moments
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError
from simcards.support.json_types import JsonObject
from simcards.support.sums import Additive, add_up

MAX_GROUPS = 1000
MAX_PLOTTED = 30  # groups
DWARFED = 200  # a group is not plotted beside one this many times as large: its interval would set the axis
PLOTTED_TAIL = 0.001  # the share of scores that a histogram may leave out at each end, so that the rest can be seen

Cell = bool | int | float | str | None  # a value of `--by`
ScoreCounts = dict[int, Counter[int]]  # for each seat, how often it had each score
Item = TypeVar("Item")


def check_groups(values: Sized) -> None:
    if len(values) > MAX_GROUPS:
        raise InputError(f"--by makes more than {MAX_GROUPS:,} groups. Make it coarser, or add --where.")


def in_order(values: Iterable[Cell], words: Sequence[Cell]) -> list[Cell]:
    """Sorts the values of `--by`, with null last. Words go in the order in which they were declared."""
    return sorted(values, key=lambda value: (value is None, words.index(value) if value in words else -1, value))


def score_counts(scores: Int64s) -> Counter[int]:
    values, counts = np.unique(scores, return_counts=True)
    return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))


def counts_by_seat(scores: Iterable[Int64s]) -> ScoreCounts:
    return dict(enumerate(map(score_counts, scores)))


@dataclass(frozen=True)
class Totals(Additive):
    """Exact sums over some games. `means` is keyed by the text of each expression."""

    sums: Sums
    means: dict[str, Moments] = field(default_factory=dict)


@dataclass(frozen=True)
class Tally:
    """The totals of the rows that are kept. The groups' do not add up to the whole, if a match has rows in several."""

    whole: Totals | None = None  # if any row is kept
    groups: dict[Cell, Totals] = field(default_factory=dict)  # for each value of `--by`
    scores: ScoreCounts = field(default_factory=dict)  # in the games whose scores were counted
    words: tuple[str, ...] = ()  # that `--by` may give

    def __add__(self, later: "Tally") -> "Tally":
        groups = add_up([self.groups, later.groups])
        check_groups(groups)
        whole = self.whole + later.whole if self.whole and later.whole else self.whole or later.whole
        return Tally(whole, groups, add_up([self.scores, later.scores]), self.words or later.words)


def one_line(expression: str) -> str:
    return " ".join(expression.split())


def cell(value: Cell) -> str:
    """Writes a value of `--by` as SQL would."""
    if value is None:
        return "null"
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def plotted(groups: Sequence[Item], count_of: Callable[[Item], int]) -> tuple[list[Item], str]:
    """Returns the largest groups in their own order, and what a title must add if any is left out."""
    by_size = heapq.nlargest(MAX_PLOTTED, groups, key=count_of)
    largest = [group for group in groups if group in by_size and count_of(group) * DWARFED >= count_of(by_size[0])]
    return largest, f" (the {len(largest)} largest of {len(groups)} groups)" if len(largest) < len(groups) else ""


def means_json(means: Mapping[str, Moments]) -> JsonObject:
    """Returns the key `means`, unless no mean was asked for."""
    found: JsonObject = {name: {**mean.estimate().to_dict(), "count": mean.count} for name, mean in means.items()}
    return {"means": found} if means else {}


def asked_lines(where: str | None, kept: int, precision: Precision | None, per: str | None = None) -> list[str]:
    """Returns the lines that `--where` and `--precision` add to a heading."""
    rows = text.games(kept, per) if per else f"{kept:,} of them"
    lines = [f"Where {one_line(where)}: {rows}"] if where else []
    return lines + precision_lines(precision, "the main intervals")


def _plotted_scores(pooled: Counter[int]) -> range:
    """Returns the range of the scores, less the rarest extremes."""
    shares, weights = [PLOTTED_TAIL, 1 - PLOTTED_TAIL], list(pooled.values())
    least, most = np.quantile(list(pooled), shares, method="inverted_cdf", weights=weights)
    return range(least, most + 1)


class Answers(Plottable):
    """The base class of the results of `simulate` and `summarize`."""

    _about: Description
    _played: int  # games, whether `where` keeps them or not
    _tally: Tally
    _where: str | None
    _by: str | None
    _mean_texts: tuple[str, ...]
    _precision: Precision | None

    @cached_property
    def _whole(self) -> Simulation:
        return from_sums(self._about, self._tally.whole.sums) if self._tally.whole else Simulation(self._about)

    @property
    def _means(self) -> dict[str, Moments]:
        return self._tally.whole.means if self._tally.whole else dict.fromkeys(self._mean_texts, Moments())

    @cached_property
    def _groups(self) -> list[tuple[Cell, Simulation, dict[str, Moments]]]:
        groups, values = self._tally.groups, in_order(self._tally.groups, self._tally.words)
        return [(value, from_sums(self._about, groups[value].sums), groups[value].means) for value in values]

    @property
    def count(self) -> int:
        """The number of rows that `where` keeps."""
        return self._whole.count

    @property
    def means(self) -> dict[str, Estimate]:
        """An estimate for each expression of `mean`, by its text."""
        return {name: moments.estimate() for name, moments in self._means.items()}

    @property
    def groups(self) -> Frame:
        """A row for each value of `by` and each seat."""
        return frame(
            {"value": value, "count": games.count, **seat}
            for value, games, _ in self._groups
            for seat in simulation.seats_json(games)
        )

    def to_dict(self) -> JsonObject:
        found = simulation.as_json(self._whole)
        if self._where:
            found |= {"where": self._where}
        if self._where or self._about.per:
            found |= {"played": self._played}
        if self._by:
            groups = [
                {"value": value} | simulation.figures_json(games) | means_json(means)
                for value, games, means in self._groups
            ]
            found |= {"by": self._by, "groups": groups}
        return found | means_json(self._means) | precision_json(self._precision)

    @property
    def _header(self) -> JsonObject:
        return self._about.header | {"count": self._played}

    def _heading(self) -> str:
        about = self._about
        played = text.heading(about.title, self._header, about.low_wins)
        asked = asked_lines(self._where, self.count, self._precision, about.per)
        return "\n".join([seating.with_sides(played, about.sides), *asked])

    def _blocks(self) -> list[Block]:
        whole, units = self._whole, text.PLURAL[self._about.row_unit]
        blocks: list[Block] = [self._heading()]
        if not self.count:
            return [*blocks, "No row matches."]
        if self._by:
            head = [one_line(self._by), units, *map(one_line, self._means), *map(seating.seats, whole.competitors)]
            rows = []
            for value, games, means in self._groups:
                figures = [*means.values(), *(games.seats[side[0]].score for side in whole.competitors)]
                rows.append([cell(value), f"{games.count:,}", *(text.quoted(one.estimate()) for one in figures)])
            key = f"Under a seat are its {simulation.points(self._about)}. In brackets are 95% intervals."
            blocks += [Group(Table(head, rows), key), "All groups together:"]
        if self._means:
            rows = [
                [one_line(name), f"{mean.count:,}", *text.mean_and_range(mean.estimate())]
                for name, mean in self._means.items()
            ]
            blocks.append(Table(["", units, "mean", "95% interval"], rows))
        return blocks + self._tables()

    def _tables(self) -> list[Block]:
        return [simulation.seat_table(self._whole), simulation.fact_table(self._whole)]

    def _caption(self) -> str:
        return f"{self._heading()}\nLines are 95% intervals."

    def _histogram(self) -> Histogram:
        """Charts how often each score came up. Seats that play alike, and that no question tells apart, are pooled."""
        about, whole, scores = self._about, self._whole, self._tally.scores
        pooled = reduce(add, scores.values())
        series, shown = {"": pooled}, _plotted_scores(pooled)
        if len(set(about.bots)) > 1 or about.hands or self._where:
            series = {simulation.side_label(whole, side): scores[side[0]] for side in whole.competitors}
        title = f"Scores in {text.games(scores[0].total(), about.row_unit)} ran from {min(pooled):,} to {max(pooled):,}"
        counts = {name: {score: own[score] for score in own if score in shown} for name, own in series.items()}
        return Histogram(title, f"a seat's {simulation.points(about)}", counts, counted="scores")

    def _charts(self) -> list[AnyChart]:
        """Returns the charts. Each mean gets a chart of its own, since their scales may have nothing in common."""
        whole = self._whole
        if not self.count:
            return []
        groups, aside = plotted(self._groups or [("all", whole, self._means)], lambda group: group[1].count)
        by, of_means = f", by {one_line(self._by)}{aside}" if self._by else "", []
        for name in self._means:
            if points := [Point(cell(value), own[name].estimate()) for value, _, own in groups if own[name].count]:
                of_means.append(Chart(f"The mean of {one_line(name)}{by}", f"mean, a {self._about.row_unit}", points))
        if not self._by:
            return [
                self._histogram(),
                *simulation.charts(whole),
                *simulation.fact_charts(self._about, {"": whole.facts}),
                *of_means,
            ]
        scores = [
            Point(cell(value), games.seats[side[0]].score.estimate(), seating.seats(side))
            for value, games, _ in groups
            for side in whole.competitors
        ]
        return [*of_means, Chart(f"Mean scores{by}", simulation.points(self._about), scores), self._histogram()]
