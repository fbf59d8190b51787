"""What some deals or matches came to, by seat and by the game's own measures, as data, JSON, tables and charts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from simcards.analyses import seating
from simcards.catalog.description import Description, Side
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.engine.job import WHOLE_WIN
from simcards.model.columns import MATCH_MEASURES
from simcards.model.fields import Measure
from simcards.present import text
from simcards.present.blocks import Table
from simcards.present.charts import Chart, Point
from simcards.runner.runner import Sums
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, SHARE, UNLIMITED, ClusterSums, Estimate, Limits, Moments, finite, ratio
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

COUNT: Limits = (0.0, math.inf)
FROM_ONE: Limits = (1.0, math.inf)
GAMES_FOR_A_CONSTANT = 1000
MATCH_LIMITS = {"deals": FROM_ONE, "decided_at": FROM_ONE, "lead_changes": COUNT}
RIVALRY_MEASURES = [measure for measure in MATCH_MEASURES if measure.of != "deals"]


@dataclass(frozen=True)
class Fact:
    """What one of the game's own measures came to."""

    measure: Measure
    estimate: Estimate
    never_varied: bool  # every game gave the same figure
    games: int  # how many games the figure rests on

    @property
    def is_fixed(self) -> bool:
        """Tells whether the rules must be what kept it constant. A figure of 0 may only be that of something rare."""
        return self.never_varied and self.games >= GAMES_FOR_A_CONSTANT and self.estimate.mean != 0


class MeasureSums(NamedTuple):
    """Sums over games of what each adds above and below the line of a measure."""

    top: int
    bottom: int
    top_squares: int
    products: int
    bottom_squares: int

    @property
    def never_varied(self) -> bool:
        """Tells whether every top was the same multiple of its bottom."""
        return self.top_squares * self.bottom_squares == self.products**2

    @property
    def games(self) -> int:
        """The effective number of games that added something below the line."""
        return self.bottom**2 // self.bottom_squares if self.bottom_squares else 0

    @property
    def fit_a_count(self) -> bool:
        """Tells whether no top need have been negative."""
        return self.bottom > 0 and self.top >= 0 and self.top_squares <= self.top**2

    @property
    def fit_a_share(self) -> bool:
        """Tells whether each top could have been between 0 and its bottom."""
        return self.fit_a_count and self.top <= self.bottom and self.top_squares <= self.products


def fact(measure: Measure, sums: MeasureSums, score_limits: Limits) -> Fact:
    """Estimates a measure. A game does not declare its measures' limits, so they are inferred.

    `score_limits` are those of one seat's score in one game.
    """
    in_points, limits = measure.of == "scores" or measure.unit == "points", UNLIMITED
    if measure.percent and sums.fit_a_share:
        limits = SHARE
    elif measure in MATCH_MEASURES:
        limits = MATCH_LIMITS.get(measure.of, UNLIMITED)
    elif in_points and not measure.per:
        limits = score_limits
    estimate = ratio(*sums, limits=limits)
    may_be_negative = not sums.fit_a_count or (in_points and score_limits[0] < 0)
    if limits == UNLIMITED and not may_be_negative:
        # It is very likely a count. That may cut the interval off at 0, but is not sure enough to lift it above 0.
        estimate = replace(ratio(*sums, limits=COUNT), low=max(estimate.low, 0.0))
    return Fact(measure, estimate, sums.never_varied, sums.games)


@dataclass(frozen=True)
class SeatOutcome:
    seat: int
    bot: str
    score: Moments  # of a deal's score, or a match's total
    wins: Moments  # of the seat's share of the win, from 0 to 1


@dataclass(frozen=True)
class Simulation:
    about: Description
    count: int
    moves: float  # in a game, on average
    seats: tuple[SeatOutcome, ...]
    measure_sums: tuple[MeasureSums, ...]  # for each of the game's measures
    competitors: tuple[Side, ...]  # the seats, with partners together if their figures are the same

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """The game's own figures, less any measure that had no case to count, or that needs a rival."""
        measured = zip(self.about.measures, self.measure_sums, strict=True)
        limits, idle = self.about.score_limits, RIVALRY_MEASURES if self.about.is_cooperative else ()
        return tuple(fact(measure, sums, limits) for measure, sums in measured if sums.bottom and measure not in idle)


def from_sums(about: Description, sums: Sums) -> Simulation:
    """Builds the figures of games that are already played."""
    count = sums.count

    def moments(place: int, total: int, squares: int, divisor: int, limits: Limits) -> Moments:
        found = Moments.summed(count, total, squares, divisor, limits)
        if not sums.by_match:
            return found
        top_squares, products, bottom_squares = sums.by_match[place]
        return replace(
            found, clusters=ClusterSums(Fraction(top_squares), Fraction(products), bottom_squares).over(divisor)
        )

    seats = tuple(
        SeatOutcome(
            seat,
            about.bots[seat],
            moments(seat, score, score_squares, 1, about.score_limits),
            moments(about.players + seat, wins, win_squares, WHOLE_WIN, SHARE),
        )
        for seat, (score, score_squares, wins, win_squares) in enumerate(sums.seats)
    )
    measured = tuple(MeasureSums(*terms) for terms in sums.measures)
    return Simulation(about, count, sums.moves / count, seats, measured, seating.competitors(about.sides, sums))


def all_rows(setup: Setup, numbers: range, schedule: Schedule) -> "pl.DataFrame":
    """Plays the games, and returns a row for each."""
    import polars as pl

    from simcards.scheduler.frames import ROWS_CHUNK, Frames

    return pl.concat(schedule.results(Frames((setup,)), numbers, most=ROWS_CHUNK))


# JSON, tables and charts


def _seat_json(outcome: SeatOutcome) -> JsonObject:
    wins = outcome.wins.estimate()
    return {
        "seat": outcome.seat,
        "bot": outcome.bot,
        "cheats": label(outcome.bot) != outcome.bot,
        **outcome.score.estimate().to_dict(),
        "stderr": finite(outcome.score.stderr),
        "sd": finite(outcome.score.deviation),
        "win_share": wins.mean,
        "win_stderr": finite(outcome.wins.stderr),
        "win_low": wins.low,
        "win_high": wins.high,
    }


def seats_json(run: Simulation) -> list[JsonObject]:
    return [_seat_json(outcome) for outcome in run.seats]


def facts_json(run: Simulation) -> list[JsonObject]:
    return [
        {"section": fact.measure.section, "label": fact.measure.label, **fact.estimate.to_dict()} for fact in run.facts
    ]


def figures_json(run: Simulation) -> JsonObject:
    return {"count": run.count, "seats": seats_json(run), "moves": run.moves, "facts": facts_json(run)}


def as_json(run: Simulation) -> JsonObject:
    return run.about.header | seating.sides_json(run.about.sides) | figures_json(run)


def points(about: Description) -> str:
    """Says what a score is, and which way is good."""
    if about.low_wins:
        return f"penalty points in a {about.row_unit} (fewer is better)"
    return f"points in a {about.row_unit} (more is better)"


def seat_table(run: Simulation) -> Table:
    rows = [
        [
            outcome.seat,
            label(outcome.bot),
            *text.mean_and_range(outcome.score.estimate()),
            text.number(outcome.score.deviation),
            *text.mean_and_range(outcome.wins.estimate(), percent=True),
        ]
        for outcome in run.seats
    ]
    wins = "success" if run.about.is_cooperative else "win share"
    return Table(["seat", "bot", "mean", "95% interval", "sd", wins, "95% interval"], rows, left=2)


def _telling_facts(run: Simulation) -> list[Fact]:
    """Leaves out the facts that the rules fix. Where one word always holds, so are the others' shares of 0."""
    fixed = [fact.measure for fact in run.facts if fact.is_fixed]
    settled = {measure.when[0] for measure in fixed if measure.when and not measure.of}
    return [
        fact
        for fact in run.facts
        if not fact.is_fixed and not (fact.measure.when and not fact.measure.of and fact.measure.when[0] in settled)
    ]


def fact_table(run: Simulation) -> Table:
    rows = []
    for section, members in groupby(_telling_facts(run), key=lambda fact: fact.measure.section):
        for place, fact in enumerate(members):
            figures = text.mean_and_range(fact.estimate, percent=fact.measure.percent)
            rows.append(["" if place else section, fact.measure.label, *figures])
    rows.append(["Moves", f"in a {run.about.row_unit}", text.number(run.moves), ""])
    return Table(["", "", "mean", "95% interval"], rows, left=2)


def _seat_chart(run: Simulation, results: dict[Side, Moments], axis: str, *, of_wins: bool) -> Chart:
    """Charts the seats' scores or wins.

    Its title names a best and a worst side only if their intervals are apart, by Bonferroni's rule.
    """
    order = sorted(results, key=lambda side: results[side].total)
    lowest, highest = order[0], order[-1]
    bottom, top = (results[side].estimate(ALPHA / len(results)) for side in (lowest, highest))
    does_better = "wins more" if of_wins else "scores better"
    title = f"No {seating.noun(results)} clearly {does_better} than another"
    if top.low > bottom.high:
        best, worst = (lowest, highest) if run.about.low_wins and not of_wins else (highest, lowest)
        gap = top.mean - bottom.mean
        size = f"{text.number(100 * gap)} percentage points" if of_wins else f"{text.number(gap)} points"
        title = f"{seating.subject(best).capitalize()} {does_better} than {seating.subject(worst)}, by {size}"
    drawn = tuple(Point(side_label(run, side), moments.estimate()) for side, moments in results.items())
    return Chart(title, axis, drawn, percent=of_wins, reference=even_share(drawn) if of_wins else None)


def _success_chart(run: Simulation) -> Chart:
    rate, games = run.seats[0].wins.estimate(), text.PLURAL[run.about.row_unit]
    drawn = [Point(side_label(run, run.about.sides[0]), rate)]
    return Chart(f"{text.rough(rate, True)} of {games} succeed", f"% of {games}", drawn, percent=True, reference=0)


def side_label(run: Simulation, side: Side) -> str:
    bots = dict.fromkeys(label(run.seats[seat].bot) for seat in side)
    return f"{seating.seats(side)}: {text.listing(list(bots))}"


def even_share(shares: Sequence[Point]) -> float:
    """Returns the mean of all sides' win shares. It is 1 over their number, unless sides change from deal to deal."""
    return fmean(point.estimate.mean for point in shares)


def charts(run: Simulation) -> list[Chart]:
    scores = {side: run.seats[side[0]].score for side in run.competitors}
    wins = {side: run.seats[side[0]].wins for side in run.about.sides}
    if run.about.is_cooperative:
        return [_success_chart(run), *fact_charts({"": run})]
    return [
        _seat_chart(run, scores, f"its mean {points(run.about)}", of_wins=False),
        _seat_chart(run, wins, f"% of {text.PLURAL[run.about.row_unit]} won (dashed: an even share)", of_wins=True),
        *fact_charts({"": run}),
    ]


def _fact_title(section: str, points: list[Point], *, percent: bool) -> str:
    """Describes the first series that is not all 0. It names a highest or lowest figure only if that stands clear."""
    series = next((point for point in points if point.estimate.mean), points[0]).series
    order = sorted((point for point in points if point.series == series), key=lambda point: point.estimate.mean)
    lowest, highest = order[0], order[-1]
    start = f"{section} with {series} bots" if series else section
    low, high = (text.rough(point.estimate, percent) for point in (lowest, highest))
    if len(order) == 1:
        return f"{start}: {lowest.label}, {low}"
    if all(highest.estimate.low > point.estimate.high for point in order[:-1]):
        return f"{start}: highest is “{highest.label}”, at {high}"
    if all(lowest.estimate.high < point.estimate.low for point in order[1:]):
        return f"{start}: lowest is “{lowest.label}”, at {low}"
    return f"{start}: the figures run from {low} to {high}"


def measure_axis(measure: Measure, about: Description) -> str:
    if measure.percent:
        return "%"
    if measure.of == "scores" and not measure.per:
        return f"a player's {points(about)}"
    return measure.unit or f"mean, a {about.row_unit}"


def _is_even(facts: list[Fact]) -> bool:
    """Tells whether these are the shares of some words, such as contracts, and none is clearly off an even share."""
    if len(facts) < 2 or any(fact.measure.of or not fact.measure.when for fact in facts):
        return False
    shares = [fact.estimate for fact in facts]
    return all(abs(share.mean - 1 / len(facts)) <= share.width for share in shares)


def fact_charts(runs: dict[str, Simulation]) -> list[Chart]:
    """Returns a chart for each section of the game's own figures, with a series for each run.

    A section's percentages get a chart of their own. A chart is left out if it would show only what the rules fix:
    figures that never vary, or even shares.
    """
    panels: dict[tuple[str, bool], dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    for series, run in runs.items():
        for fact in run.facts:
            panels[fact.measure.section, fact.measure.percent][series].append(fact)

    # A section is left out if all on its first chart is 0: no pacts, say, among bots that do not talk.
    happens: dict[str, bool] = {}
    found = []
    for (section, percent), by_series in panels.items():
        drawn = [Point(fact.measure.label, fact.estimate, series) for series in by_series for fact in by_series[series]]
        is_fixed = all(all(fact.never_varied for fact in facts) or _is_even(facts) for facts in by_series.values())
        if happens.setdefault(section, any(point.estimate.mean for point in drawn)) and not is_fixed:
            series, facts = by_series.popitem()
            axis = measure_axis(facts[-1].measure, runs[series].about)
            found.append(Chart(_fact_title(section, drawn, percent=percent), axis, drawn, percent, reference=0))
    return found
