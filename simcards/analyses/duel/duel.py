"""Measures what one way of playing gains. Polars is imported only for a question or a frame."""

from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property, partial
from itertools import chain

from simcards.analyses import seating
from simcards.analyses.counts import Precision, Sampling, Size, check_replayed, precision_json
from simcards.analyses.duel import contests
from simcards.analyses.duel.contests import (
    AIM_NOTES,
    EDGE,
    GAIN,
    LEAD,
    SUCCESS,
    Contest,
    Figures,
    GainKey,
    edge_columns,
)
from simcards.analyses.simulate.answers import Cell, asked_lines, cell, one_line, plotted
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import Chart, Point
from simcards.present.result import Frame, Plottable, frame
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate, Moments, finite
from simcards.support.json_types import JsonObject

NEVER_DIFFERED = (
    "The hero gained exactly nothing on average, so it may have played just like the bot that it replaced. "
    "Check that what sets it apart can apply with these rules."
)


def _seat_edges(gains: Figures) -> list[tuple[int, Estimate]]:
    return sorted((seat, edge) for seats, edge in gains.items() if isinstance(seats, tuple) for seat in seats)


def _gains_json(count: int, gains: Figures) -> JsonObject:
    seats: list[JsonObject] = [
        {"seat": seat, "edge": edge.to_dict(), **edge.to_dict()} for seat, edge in _seat_edges(gains)
    ]
    return {"count": count, **contests.figures_json(gains), "seats": seats}


class DuelResult(Plottable):
    _contest: Contest
    _schedule: Schedule = field(compare=False)
    _numbers: range
    count: int  # of the games that `where` keeps
    _gains: Figures
    _precision: Precision | None
    _where: str | None = None
    _by: str | None = None
    _groups: Sequence[tuple[Cell, int, Figures]] = ()
    _notes: Sequence[str] = ()

    @property
    def gain(self) -> Estimate:
        """What the hero gains over the baseline in what the bots aim at, in the same seat on the same cards."""
        return self._gains[GAIN]

    @property
    def edge(self) -> Estimate:
        """What the hero gains over the baseline in its own result."""
        return self._gains[EDGE]

    @property
    def lead(self) -> Estimate:
        """The hero's result less the mean of its rivals', in its own games. A partner is no rival."""
        return self._gains.get(LEAD, NOTHING)

    @property
    def success(self) -> Estimate:
        """What the hero adds to the rate of success, in a game without rivals."""
        return self._gains.get(SUCCESS, NOTHING)

    @property
    def seats(self) -> Frame:
        """The edge by seat. Partners whose seats the hero took together have the same."""
        return frame({"seat": seat, **edge.to_dict()} for seat, edge in _seat_edges(self._gains))

    @property
    def groups(self) -> Frame:
        """The edge and the gain for each value of `by`."""
        return frame({"value": value, "count": count, **edge_columns(gains)} for value, count, gains in self._groups)

    @cached_property
    def rows(self) -> Frame:
        """The gains in each game that is kept. They are played again on first use, and held in memory."""
        from simcards.analyses.duel.selection import selection_of

        selection = replace(selection_of(self._contest, self._where, self._by), keeps_rows=True)
        tally, rows = selection.run(self._numbers, self._schedule)
        means = ([finite(gain.mean) for gain in gains.values()] for gains in (self._gains, selection.gains(tally)[1]))
        check_replayed(*means)
        return rows

    def to_dict(self) -> JsonObject:
        contest = self._contest
        bots = {"hero": contest.hero, "field": contest.field, "baseline": contest.baseline, "ally": contest.ally}
        cheats = [name for name in dict.fromkeys(bots.values()) if name and label(name) != name]
        found = contests.header(contest.setup, self._numbers) | bots | {"seat": contest.seat, "cheats": cheats}
        found |= _gains_json(self.count, self._gains) | precision_json(self._precision)
        if self._where:
            found |= {"where": self._where, "played": len(self._numbers)}
        if self._by:
            found |= {
                "by": self._by,
                "groups": [{"value": value, **_gains_json(count, gains)} for value, count, gains in self._groups],
            }
        return found | {"notes": self._notes} if self._notes else found

    @property
    def _shown(self) -> tuple[str, ...]:
        """The main figures, starting with that of the verdict. A gain that is the edge is not shown twice."""
        differ = self._contest.setup.stake in AIM_NOTES or abs(self.gain.mean - self.edge.mean) > 0
        return (GAIN, EDGE) if differ else (EDGE,)

    def _heading(self) -> str:
        asked = asked_lines(self._where, self.count, self._precision)
        return "\n".join([contests.heading(self._contest.setup, self._numbers), *asked])

    def _finding(self) -> str:
        verdict = {1: "the hero does better", 0: "there is no clear difference", -1: "the hero does worse"}
        finding = f"With {contests.line_up(self._contest)}, {verdict[self.gain.sign]}"
        if self.success.sign in (0, self.gain.sign):
            return finding
        return f"{finding} in points, though it succeeds {'more' if self.success.sign > 0 else 'less'} often"

    def _points(self) -> list[Point]:
        gains, sides = self._gains, self._contest.hero_seats
        points = [Point(name, gains[name]) for name in self._shown]
        if LEAD in gains:
            points.append(Point(f"lead over the other {seating.noun(self._contest.setup.sides)}s", self.lead))
        return points + [Point(f"edge in {seating.seats(seats)}", gains[seats]) for seats in sides if len(sides) > 1]

    def _blocks(self) -> list[Block]:
        contest, setup = self._contest, self._contest.setup
        if not self.count:
            return [self._heading(), f"No {setup.unit} matches."]
        figures = partial(text.mean_and_range, percent=setup.in_match, signed=True)
        blocks: list[Block] = [self._heading(), f"{self._finding()}."]
        if self.gain.mean == self.edge.mean == 0 and contest.hero != contest.baseline:
            blocks.append(NEVER_DIFFERED)
        if self._by:
            titles = chain(*((name, "95% interval") for name in self._shown))
            rows = [
                [cell(value), f"{count:,}", *chain(*(figures(gains[name]) for name in self._shown))]
                for value, count, gains in self._groups
            ]
            blocks += [Table([one_line(self._by), setup.units, *titles], rows), "All groups together:"]
        head = ["positive is better for the hero", "win share" if setup.in_match else "points a deal", "95% interval"]
        table = Table(head, [[point.label, *figures(point.estimate)] for point in self._points()])
        if setup.is_cooperative:
            blocks.append(contests.change_in_success(self.success))
        return [*blocks, table, Group(AIM_NOTES.get(setup.stake, ""), *self._notes)]

    def _caption(self) -> str:
        return f"{self._heading()}\nLines are 95% intervals."

    def _charts(self) -> list[Chart]:
        setup = self._contest.setup
        unit = f"{'% of matches won' if setup.in_match else 'points a deal'} (more is better for the hero)"
        drawn = [Chart(self._finding(), unit, self._points(), setup.in_match, reference=0)]
        if self._by:
            groups, aside = plotted(self._groups, lambda group: group[1])
            points = [Point(cell(value), gains[GAIN]) for value, _, gains in groups]
            title = f"The {self._shown[0]} by {one_line(self._by)}{aside}"
            drawn.append(Chart(title, contests.gain_unit(setup), points, setup.in_match, reference=0))
        return drawn if self.count else []


def run_duel(contest: Contest, size: Size, schedule: Schedule) -> DuelResult:
    sampling = Sampling[dict[GainKey, Moments]](
        contest.setups,
        play=lambda numbers: contest.run(numbers, schedule),
        main_estimates=lambda moments: [moments[GAIN].estimate(), moments[EDGE].estimate()],
    )
    numbers, moments, precision = sampling.run(size)
    gains = {gain: moments[gain].estimate() for gain in contest.reported}
    return DuelResult(contest, schedule, numbers, len(numbers), gains, precision)


def run_selected_duel(
    contest: Contest, where: str | None, by: str | None, size: Size, schedule: Schedule
) -> DuelResult:
    from simcards.analyses.duel.selection import selection_of

    selection = selection_of(contest, where, by)
    selection.fairness.probe(schedule)
    sampling = Sampling(
        selection.setups,
        play=lambda numbers: selection.run(numbers, schedule)[0],
        main_estimates=lambda tally: [selection.gains(tally)[1][name] for name in (GAIN, EDGE)],
    )
    numbers, tally, precision = sampling.run(size)
    gains, groups = selection.gains(tally), selection.groups(tally)
    where, by, _ = selection.questions.texts
    return DuelResult(contest, schedule, numbers, *gains, precision, where, by, groups, selection.notes())
