"""What some deals or matches came to, by seat and by the game's own measures, as data, JSON, tables and charts."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from simcards.analyses import seating
from simcards.catalog.description import Description, Side
from simcards.catalog.specs import label
from simcards.engine.job import WHOLE_WIN
from simcards.model.columns import MATCH_MEASURES
from simcards.model.fields import Measure
from simcards.present import text
from simcards.present.blocks import Table
from simcards.present.charts import Chart, Point
from simcards.runner.runner import Sums
from simcards.stats.estimates import SHARE, UNLIMITED, ClusterSums, Estimate, Limits, Moments, finite, ratio
from simcards.support.json_types import JsonObject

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

    @property
    def shared_out(self) -> str | None:
        """The field, if this is the share of the games in which it has one value, such as a contract."""
        return self.measure.when[0] if self.measure.when and not self.measure.of else None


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
    count: int = 0
    moves: float = math.nan  # in a game, on average
    seats: tuple[SeatOutcome, ...] = ()
    measure_sums: tuple[MeasureSums, ...] = ()  # for each of the game's measures, if there was any game
    competitors: tuple[Side, ...] = ()  # the seats, with partners together if their figures are the same

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """The game's own figures, less any measure that had no case to count, or that needs a rival."""
        measured = zip(self.about.measures, self.measure_sums, strict=False)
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
        clusters = ClusterSums(Fraction(top_squares), Fraction(products), bottom_squares)
        return replace(found, clusters=clusters.over(divisor))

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
    return {"count": run.count, "seats": seats_json(run), "moves": finite(run.moves), "facts": facts_json(run)}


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


def telling_facts(facts: Sequence[Fact]) -> Iterator[Fact]:
    """Leaves out the facts that the rules fix. Where one word always holds, so are the others' shares of 0.

    A section that splits the games by something that never happened, such as having a partner, is left out whole.
    """
    splits = {fact.measure.when[0] for fact in facts if fact.measure.when}
    idle = {fact.measure.section for fact in facts if fact.measure.of in splits and not fact.estimate.mean}
    settled = {fact.shared_out for fact in facts if fact.is_fixed} - {None}
    return (fact for fact in facts if not (fact.is_fixed or fact.shared_out in settled or fact.measure.section in idle))


def fact_table(run: Simulation) -> Table:
    rows = []
    for section, members in groupby(telling_facts(run.facts), key=lambda fact: fact.measure.section):
        for place, fact in enumerate(members):
            figures = text.mean_and_range(fact.estimate, percent=fact.measure.percent)
            rows.append(["" if place else section, fact.measure.label, *figures])
    rows.append(["Moves", f"in a {run.about.row_unit}", text.number(run.moves), ""])
    return Table(["", "", "mean", "95% interval"], rows, left=2)


def side_label(run: Simulation, side: Side) -> str:
    bots = dict.fromkeys(label(run.seats[seat].bot) for seat in side)
    return f"{seating.seats(side)}: {text.listing(list(bots))}"


def even_share(shares: Sequence[Point]) -> float:
    """Returns the mean of all sides' win shares. It is 1 over their number, unless sides change from deal to deal."""
    return fmean(point.estimate.mean for point in shares)


def charts(run: Simulation) -> list[Chart]:
    about, games = run.about, text.PLURAL[run.about.row_unit]
    wins = [Point(side_label(run, side), run.seats[side[0]].wins.estimate()) for side in about.sides]
    scores = [Point(side_label(run, side), run.seats[side[0]].score.estimate()) for side in run.competitors]
    if about.is_cooperative:
        return [Chart("The rate of success", f"% of {games}", wins, percent=True, reference=0)]
    return [
        Chart("Mean scores", points(about), scores),
        Chart("Wins", f"% of {games} won (dashed: an even share)", wins, percent=True, reference=even_share(wins)),
    ]


def measure_axis(measure: Measure, about: Description) -> str:
    if measure.percent:
        return "%"
    if measure.of == "scores" and not measure.per:
        return f"a player's {points(about)}"
    return measure.unit or f"mean, a {about.row_unit}"


def fact_charts(about: Description, runs: Mapping[str, Sequence[Fact]]) -> list[Chart]:
    """Returns a chart for each section of the game's own figures that varied, with a series for each run.

    A section's percentages get a chart of their own.
    """
    panels: dict[tuple[str, bool], list[tuple[str, Fact]]] = defaultdict(list)
    for series, run in runs.items():
        for fact in telling_facts(run):
            panels[fact.measure.section, fact.measure.percent].append((series, fact))
    found = []
    for (section, percent), facts in panels.items():
        if not all(fact.never_varied for _, fact in facts):
            drawn = [Point(fact.measure.label, fact.estimate, series) for series, fact in facts]
            found.append(Chart(section, measure_axis(facts[-1][1].measure, about), drawn, percent, reference=0))
    return found
