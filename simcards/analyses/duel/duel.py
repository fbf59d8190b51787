"""Measures what one way of playing gains. Polars is imported only for a question or a frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from simcards.analyses import seating
from simcards.analyses.counts import Precision, Sampling, Size, check_replayed, precision_json
from simcards.analyses.duel import contests
from simcards.analyses.duel.contests import AIM_NOTES, EDGE, GAIN, LEAD, SUCCESS, Contest, GainKey, Gains, edge_columns
from simcards.analyses.simulate.answers import Cell, asked_lines, cell, one_line, plotted
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.present.charts import Chart, Point
from simcards.present.result import Plottable, frame
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate, Moments, add_up
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

NEVER_DIFFERED = (
    "The hero gained exactly nothing in every game, so it may have played just like the bot that it replaced. "
    "Check that what sets it apart can apply with these rules."
)


@dataclass(frozen=True, repr=False)
class DuelResult(Plottable):
    _contest: Contest
    _schedule: Schedule = field(compare=False)
    _numbers: range
    _gains: Gains  # in the games that `where` keeps
    _precision: Precision | None
    _where: str | None = None
    _by: str | None = None
    _groups: Sequence[tuple[Cell, Gains]] = ()
    _notes: Sequence[str] = ()

    @property
    def count(self) -> int:
        """The number of games that `where` keeps."""
        return self._gains.count

    @property
    def gain(self) -> Estimate:
        """What the hero gains over the baseline in what the bots aim at, in the same seat on the same cards."""
        return self._gains.estimates[GAIN]

    @property
    def edge(self) -> Estimate:
        """What the hero gains over the baseline in its own result."""
        return self._gains.estimates[EDGE]

    @property
    def lead(self) -> Estimate:
        """The hero's result less the mean of its rivals', in its own games. A partner is no rival."""
        return self._gains.estimates.get(LEAD, NOTHING)

    @property
    def success(self) -> Estimate:
        """What the hero adds to the rate of success, in a game without rivals."""
        return self._gains.estimates.get(SUCCESS, NOTHING)

    @property
    def seats(self) -> "pl.DataFrame":
        """The edge by seat. Partners whose seats the hero took together have the same."""
        return frame({"seat": seat, **edge.to_dict()} for seat, edge in self._gains.edge_by_seat)

    @property
    def groups(self) -> "pl.DataFrame":
        """The edge and the gain for each value of `by`."""
        return frame(
            {"value": value, "count": one.count, **edge_columns(one.estimates[EDGE], one.estimates[GAIN])}
            for value, one in self._groups
        )

    @cached_property
    def rows(self) -> "pl.DataFrame":
        """The gains in each game that is kept. They are played again on first use, and held in memory."""
        from simcards.analyses.duel.selection import selection_of

        selection = replace(selection_of(self._contest, self._where, self._by), keeps_rows=True)
        tally, rows = selection.run(self._numbers, self._schedule)
        check_replayed(self._gains.count_and_means, selection.gains(tally).count_and_means)
        return rows

    def to_dict(self) -> JsonObject:
        contest = self._contest
        bots = {"hero": contest.hero, "field": contest.field, "baseline": contest.baseline, "ally": contest.ally}
        cheats = [name for name in dict.fromkeys(bots.values()) if name and label(name) != name]
        found = contests.header(contest.setup, self._numbers) | bots | {"seat": contest.seat, "cheats": cheats}
        found |= self._gains.to_dict() | precision_json(self._precision)
        if self._where:
            found |= {"where": self._where, "played": len(self._numbers)}
        if self._by:
            found |= {"by": self._by, "groups": [{"value": value, **gains.to_dict()} for value, gains in self._groups]}
        if self._notes:  # a question that the hero's play sways is refused, so these counts are 0
            found |= {"swayed": {key: 0 for key in ("where", "by") if key in found}, "notes": self._notes}
        return found

    @property
    def _shown(self) -> tuple[str, ...]:
        """The main figures, starting with that of the verdict. A gain that is the edge is not shown twice."""
        return (
            (GAIN, EDGE)
            if self._contest.setup.stake in AIM_NOTES or abs(self.gain.mean - self.edge.mean) > 0
            else (EDGE,)
        )

    def _heading(self) -> str:
        intervals = f"the interval of the {' and that of the '.join(self._shown)}"
        asked = asked_lines(self._where, self.count, self._precision, intervals)
        return "\n".join([contests.heading(self._contest.setup, self._numbers), *asked])

    def _finding(self) -> str:
        verdict = {1: "the hero does better", 0: "there is no clear difference", -1: "the hero does worse"}
        scope = " on average over the groups" if self._by else ""
        finding = f"With {contests.line_up(self._contest)}, {verdict[self.gain.sign]}{scope}"
        if self.edge.sign not in (0, self.gain.sign):
            finding += f", though its own score is {'better' if self.edge.sign > 0 else 'worse'}"
        if self.success.sign not in (0, self.gain.sign):
            finding += f", though it succeeds {'more' if self.success.sign > 0 else 'less'} often"
        return finding

    def _points(self) -> tuple[Point, ...]:
        sides = self._contest.setup.sides
        rivals = "side" if len(sides) == 2 and seating.has_partners(sides) else f"{seating.noun(sides)}s"
        edges = self._gains.edge_by_seats
        by_seats = (Point(f"edge in {seating.seats(seats)}", edge) for seats, edge in edges.items())
        main = (Point(name, self._gains.estimates[name]) for name in self._shown)
        if self._contest.setup.is_cooperative:
            return *main, *(by_seats if len(edges) > 1 else ())
        return *main, Point(f"lead over the other {rivals}", self.lead), *by_seats

    def _blocks(self) -> list[Block]:
        contest, setup = self._contest, self._contest.setup
        if not self.count:
            return [self._heading(), f"No {setup.unit} matches."]
        figures = partial(text.mean_and_range, percent=setup.in_match, signed=True)
        blocks: list[Block] = [self._heading(), f"{self._finding()}."]
        if self._gains.never_differed and contest.hero != contest.baseline:
            blocks.append(NEVER_DIFFERED)
        if self._by:
            head = [one_line(self._by), setup.units]
            rows = [[cell(value), f"{one.count:,}"] for value, one in self._groups]
            for name in self._shown:
                head += [name, "95% interval"]
                for row, (_, one) in zip(rows, self._groups, strict=True):
                    row += figures(one.estimates[name])
            blocks.append(Table(head, rows))
        head = ["positive is better for the hero", "win share" if setup.in_match else "points a deal", "95% interval"]
        table = Table(head, [[point.label, *figures(point.estimate)] for point in self._points()])
        if setup.is_cooperative:
            blocks.append(contests.change_in_success(self.success))
        return [*blocks, table, "\n".join(self._all_notes)]

    @property
    def _all_notes(self) -> list[str]:
        aim = AIM_NOTES.get(self._contest.setup.stake)
        return [f"{aim}\nAn edge is in the hero's own points.", *self._notes] if aim else list(self._notes)

    def _caption(self) -> str:
        return "\n".join([self._heading(), *self._all_notes, "Lines are 95% intervals."])

    def _charts(self) -> list[Chart]:
        setup = self._contest.setup
        unit = f"the hero's gain in {contests.gain_unit(setup)} (more is better)"
        mixed_unit = "points a deal (more is better for the hero)" if setup.stake in AIM_NOTES else unit
        drawn = [Chart(self._finding(), mixed_unit, self._points(), setup.in_match, reference=0)]
        if self._by:
            groups, aside = plotted(self._groups, lambda group: group[1].count)
            points = tuple(Point(cell(value), gains.estimates[GAIN]) for value, gains in groups)
            title = f"The {self._shown[0]} by {one_line(self._by)}{aside}"
            drawn.append(Chart(title, unit, points, setup.in_match, reference=0))
        return drawn if self.count else []


def run_duel(contest: Contest, size: Size, schedule: Schedule) -> DuelResult:
    sampling = Sampling[dict[GainKey, Moments]](
        contest.setups,
        play=lambda numbers: contest.run(numbers, schedule),
        add=lambda ours, later: add_up([ours, later]),
        main_estimates=lambda moments: [moments[GAIN].estimate(), moments[EDGE].estimate()],
    )
    numbers, moments, precision = sampling.run(size)
    estimates = {gain: moments[gain].estimate() for gain in contest.reported}
    gains = Gains(len(numbers), estimates, not (moments[GAIN].squares or moments[EDGE].squares))
    return DuelResult(contest, schedule, numbers, gains, precision)


def run_selected_duel(
    contest: Contest, where: str | None, by: str | None, size: Size, schedule: Schedule
) -> DuelResult:
    from simcards.analyses.duel.selection import added, selection_of

    selection = selection_of(contest, where, by)
    selection.fairness.probe(schedule)
    sampling = Sampling(
        selection.setups,
        play=lambda numbers: selection.run(numbers, schedule)[0],
        add=added,
        main_estimates=lambda tally: [selection.gains(tally).estimates[name] for name in (GAIN, EDGE)],
    )
    numbers, tally, precision = sampling.run(size)
    gains, groups = selection.gains(tally), selection.groups(tally)
    where, by, _ = selection.questions.texts
    return DuelResult(contest, schedule, numbers, gains, precision, where, by, groups, selection.notes())
