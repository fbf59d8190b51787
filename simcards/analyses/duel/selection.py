"""Keeps or groups the games of a contest by `--where` and `--by`, and refuses a question that would bias the gains.

A question sees the game with the field's bot in every seat. If it names the hero, it is asked again for each seat that
the hero takes, and a game then counts for just the seatings that it keeps. All that one game adds is still one
observation.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product

import numpy as np
import polars as pl

from simcards.analyses.counts import TRIAL_EFFORT, TRIAL_START
from simcards.analyses.duel.contests import DUEL_CHUNK, EDGE, Contest, Figures, GainKey, Payoffs, Scaled
from simcards.analyses.seating import common_size
from simcards.analyses.simulate.answers import Cell, check_groups, in_order
from simcards.analyses.simulate.questions import Questions
from simcards.catalog.description import Side
from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.present import text
from simcards.query import Expression
from simcards.query.screening import Screen, numbered_rows
from simcards.query.tables import Stems, columns_with_hero, hero_columns_in, seen_from
from simcards.scheduler.frames import as_frame
from simcards.scheduler.play import Batch, play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import RatioSums
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError, brief
from simcards.support.sums import added

FEWEST_PROBES, MOST_PROBES = 64, 4096  # trial games on which a question's fairness is tried
ALL_KEPT = ()  # stands for all the groups together, since no value of `--by` is a tuple

Weights = dict[Side, Int64s]  # for each of `Contest.hero_seats`, how much each game counts


class PlayedRows(Payoffs):
    """Payoffs that keep the rows of each line-up too, so that none is played twice."""

    @cached_property
    def _rows(self) -> dict[Setup, pl.DataFrame]:
        return {}

    def _play(self, setup: Setup) -> Batch:
        batch = play(setup, self.numbers, rows=True, payoffs=True)
        self._rows[setup] = as_frame(setup, self.numbers, batch.rows)
        return batch

    def rows(self, setup: Setup) -> pl.DataFrame:
        self.results(setup)  # which plays the line-up, unless it has been played
        return self._rows[setup]


def columns_of_play(expression: Expression, setup: Setup, seat: int = 0) -> set[str]:
    """Returns the columns that it reads for a hero in this seat, less those that are known before a game is played."""
    of_hero = hero_columns_in(expression, setup)
    by_seat = {f"{stem}_{seat}" for stem in of_hero.values() if stem}
    return by_seat | expression.columns.keys() - of_hero.keys() - {setup.unit}


@dataclass(frozen=True)
class Fairness:
    """Refuses an expression that reads a column which the hero or the baseline changes.

    Choosing games by such a column is selection on an outcome: where one bot did badly, any other tends to do better,
    by regression to the mean. Columns are compared, and not answers, so that a condition which seldom holds is caught.
    """

    contest: Contest
    expressions: tuple[Expression, ...]

    @cached_property
    def reads_play(self) -> bool:
        return any(columns_of_play(expression, self.contest.setup) for expression in self.expressions)

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys([*self.contest.setups, *[self.contest.setup] * self.reads_play]))

    def check(self, played: PlayedRows) -> None:
        """Compares the field's own games with those that are measured."""
        field = self.contest.setup
        for expression, pair in product(self.expressions, self.contest.pairs):
            columns = {name for seat in pair.seats for name in columns_of_play(expression, field, seat)}
            for name, line_up in product(sorted(columns), (pair.with_hero, pair.with_baseline)):
                if not played.rows(line_up)[name].equals(played.rows(field)[name]):
                    raise self._refusal(expression, name)

    def _refusal(self, expression: Expression, column: str) -> InputError:
        setup = self.contest.setup
        card = setup.pack.names(setup.new_game().cards)[-1]
        return InputError(
            f"{expression.what} {brief(expression.text)} would bias the edge, since the hero or the baseline changes "
            f"{column}: where one bot did badly, any other tends to do better. Ask about what is settled before they "
            f"play, such as the cards{' of single deals' * setup.in_match}: \"held(hero, '{card}') > 0\"."
        )

    def __call__(self, numbers: range) -> None:
        self.check(PlayedRows(numbers))

    def probe(self, schedule: Schedule) -> None:
        """Checks some trial games that are not counted, so that a short run is refused just as a long one is."""
        if self.reads_play:
            count = min(max(TRIAL_EFFORT // sum(map(effort, self.setups)), FEWEST_PROBES), MOST_PROBES)
            list(schedule.results(self, range(TRIAL_START, TRIAL_START + count)))


GroupKey = Cell | tuple[()]
Tally = dict[tuple[GroupKey, GainKey], RatioSums]


def _groups_in(tally: Tally) -> set[Cell]:
    return {group for group, _ in tally if not isinstance(group, tuple)}


@dataclass(frozen=True)
class Selection:
    """A task that returns the tally of a chunk of a duel and, if `keeps_rows`, a row for each game that is kept."""

    contest: Contest
    questions: Questions
    keeps_rows: bool = False
    screen: Screen = field(default_factory=Screen)

    @cached_property
    def fairness(self) -> Fairness:
        return Fairness(self.contest, tuple(filter(None, (self.questions.where, self.questions.by))))

    @cached_property
    def _hero_columns(self) -> Stems:
        setup = self.contest.setup
        return {name: stem for one in self.fairness.expressions for name, stem in hero_columns_in(one, setup).items()}

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.fairness.setups

    def _answers(self, rows: pl.DataFrame, seat: int) -> pl.DataFrame:
        """Returns the place among the rows, and the group, of each game that is kept for a hero in this seat."""
        seen = seen_from(seat, rows.with_columns(pl.int_range(pl.len()).alias("$place")), self._hero_columns)
        kept, by = self.questions.kept(seen), self.questions.by
        return kept.select(place="$place", group=by.cells(kept) if by else None)

    def _weights(self, rows: pl.DataFrame) -> Iterator[tuple[GroupKey, Weights]]:
        """Yields the weights for all that is kept, and then for each group. A side counts for its seats that fit."""
        sides, answers = self.contest.hero_seats, cache(lambda seat: self._answers(rows, seat))
        by_seat = {seat: answers(seat if self._hero_columns else 0) for side in sides for seat in side}

        def weights(condition: pl.Expr | bool) -> Weights:
            found = {side: np.zeros(rows.height, np.int64) for side in sides}
            for side in sides:
                for seat in side:
                    found[side][by_seat[seat].filter(condition)["place"].to_numpy()] += common_size(sides) // len(side)
            return found

        yield ALL_KEPT, weights(True)
        if self.questions.by:
            values = {value for kept in by_seat.values() for value in kept["group"].unique()}
            check_groups(values)
            for value in values:
                yield value, weights(pl.col("group").eq_missing(value))

    def __call__(self, numbers: range) -> tuple[Tally, pl.DataFrame]:
        contest, games = self.contest, self.screen.passing(numbers)
        payoffs = Payoffs(games)
        rows = numbered = numbered_rows(contest.setup, games)
        if self.fairness.reads_play:
            payoffs = played = PlayedRows(games)
            self.fairness.check(played)
            rows = played.rows(contest.setup)
        measured: dict[Side, dict[GainKey, Scaled]] = {
            side: {gain: contest.measure(payoffs, gain, side) for gain in contest.overall}
            for side in contest.hero_seats
        }

        tally: Tally = {}
        listed = pl.DataFrame()
        for group, weights in self._weights(rows):
            terms = _weighted_terms(measured, weights)
            tally |= {(group, gain): RatioSums.of(*term) for gain, term in terms.items()}
            if self.keeps_rows and group == ALL_KEPT:
                full_weight = common_size(measured) * sum(gains[EDGE].divisor for gains in measured.values())
                listed = _gain_rows(numbered, terms, full_weight)
        return tally, listed

    def run(self, numbers: range, schedule: Schedule) -> tuple[Tally, pl.DataFrame]:
        total: Tally = {}
        frames, screen = [], Screen.of(self.questions.where, self.setups, len(numbers))
        for tally, rows in schedule.results(replace(self, screen=screen), numbers, most=DUEL_CHUNK, share=screen.share):
            total = added(total, tally)
            check_groups(_groups_in(total))
            frames.append(rows)
        return total, pl.concat(frames)

    def gains(self, tally: Tally, group: GroupKey = ALL_KEPT) -> tuple[int, Figures]:
        """Counts the games of one group, and estimates its gains.

        Limits that hold for the mean over all seatings need not hold for some of them, so those of one are used.
        """
        contest = replace(self.contest, seat=0) if self._hero_columns else self.contest
        estimates = {gain: tally[group, gain].estimate(contest.limits(gain)) for gain in self.contest.reported}
        return tally[group, EDGE].tops.count, estimates

    def groups(self, tally: Tally) -> list[tuple[Cell, int, Figures]]:
        return [(value, *self.gains(tally, value)) for value in in_order(_groups_in(tally), self.questions.words)]

    def notes(self) -> list[str]:
        """Says whose game `--where` and `--by` saw, and what follows from the hero's changing seats."""
        contest, expressions = self.contest, self.fairness.expressions
        saw = (
            f"the game with {label(contest.field)} in every seat" if self.fairness.reads_play else "only what was dealt"
        )
        found = [f"{text.listing([one.what for one in expressions])} saw {saw}, and no bot changed the answer."]
        if len(contest.hero_seats) > 1 and self._hero_columns:
            found.append(
                f"A count is of the {contest.setup.units} that fit with the hero in at least one of its seats."
            )
        elif len(contest.hero_seats) > 1 and any(one.reads_cards for one in expressions):
            found.append("The hero took each seat in turn. For its own hand, write held(hero, …).")
        return found


Terms = dict[GainKey, tuple[Int64s, Int64s]]  # for each gain, what each game adds above and below the line


def _weighted_terms(measured: dict[Side, dict[GainKey, Scaled]], weights: Weights) -> Terms:
    def term(gain: GainKey, *sides: Side) -> tuple[Int64s, Int64s]:
        tops = np.sum([weights[side] * measured[side][gain].values for side in sides], axis=0)
        return tops, np.sum([weights[side] * measured[side][gain].divisor for side in sides], axis=0)

    overall: Terms = {gain: term(gain, *weights) for gain in next(iter(measured.values()))}
    return overall | {side: term(EDGE, side) for side in weights}


def _gain_rows(numbered: pl.DataFrame, terms: Terms, full_weight: int) -> pl.DataFrame:
    """Returns a row for each game that is kept. Its `weight` is the share of its seatings that are."""
    columns: dict[str, pl.Series] = {}
    for gain, (tops, bottoms) in terms.items():
        names = [gain] if isinstance(gain, str) else [f"{EDGE}_{seat}" for seat in gain]
        columns |= dict.fromkeys(names, pl.Series(tops / np.where(bottoms, bottoms, np.nan), nan_to_null=True))
    weight = pl.Series(terms[EDGE][1] / full_weight)
    return numbered.with_columns(**columns, weight=weight).filter(weight > 0)


def selection_of(contest: Contest, where: str | None, by: str | None) -> Selection:
    return Selection(contest, Questions.parse(columns_with_hero(contest.setup), where, by))
