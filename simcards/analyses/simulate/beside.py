"""The result of `summarize` for records, and their differences from a bot on the same cards."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import polars as pl

from simcards.analyses import seating
from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.answers import Cell, Totals, cell, in_order, one_line
from simcards.analyses.simulate.playtest import Playtest
from simcards.analyses.simulate.questions import Questions, Summary, Texts, values_of
from simcards.catalog.specs import label
from simcards.model.fields import Measure
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import AnyChart, Chart, Point
from simcards.query import setup_columns
from simcards.query.tree import DEAL
from simcards.scheduler.frames import terms_of
from simcards.stats.estimates import Estimate
from simcards.stats.paired import Pairing, Terms
from simcards.support.json_types import JsonObject

SCORE, WIN, MEAN, FACT = "score", "win share", "mean", "fact"
Key = tuple[str, int | str | Measure]  # one of those, with a seat, an expression or a measure


class Change(NamedTuple):
    recorded: Estimate
    beside: Estimate
    difference: Estimate  # the first less the second


Changes = dict[Key, Change]
Figures = dict[Key, tuple[Estimate, Terms]]


@dataclass(frozen=True, repr=False)
class RecordsSummary(Summary):
    _questions: Questions
    _notes: list[str]
    rows: pl.DataFrame  # those that are kept
    beside: "RecordsSummary | None" = None  # the bot's games

    @staticmethod
    def of(playtest: Playtest, where: str | None, by: str | None, means: Texts) -> "RecordsSummary":
        columns, about = setup_columns(playtest.setup), playtest.about
        if about.row_unit == "deal":
            columns[DEAL] = replace(columns[DEAL], dealt_by=playtest.dealt_by)
        questions = Questions.parse(columns, where, by, means)
        kept, played = questions.kept(playtest.rows), len(playtest.games)
        return RecordsSummary(
            about, played, questions.tally(kept, about), *questions.texts, None, questions, playtest.notes, kept
        )

    def _figures(self, rows: pl.DataFrame, totals: Totals) -> Figures:
        about, games = self._about, rows.to_series(0).to_numpy()
        run, terms = simulation.from_sums(about, totals.sums), terms_of(rows, about.players, about.measures)
        found: Figures = {
            (MEAN, mean.text): (totals.means[mean.text].estimate(), Terms.of_mean(values_of(mean, rows), games))
            for mean in self._questions.means
        }
        for seat, (scores, wins) in zip(run.seats, terms, strict=False):
            found[SCORE, seat.seat] = seat.score.estimate(), Terms.of_mean(scores, games)
            found[WIN, seat.seat] = seat.wins.estimate(), Terms.of_mean(wins, games)
        of_measures = dict(zip(about.measures, terms[about.players :], strict=True))
        return found | {
            (FACT, fact.measure): (fact.estimate, Terms(*of_measures[fact.measure], games)) for fact in run.facts
        }

    @cached_property
    def _figures_by_group(self) -> dict[tuple[Cell, ...], Figures]:
        """Those of all the rows that are kept come under the empty tuple."""
        if not self._tally.whole:
            return {}
        groups = self._questions.groups(self.rows)
        found: dict[tuple[Cell, ...], Figures] = {
            (value,): self._figures(groups[value], self._tally.groups[value]) for value in in_order(groups)
        }
        return {(): self._figures(self.rows, self._tally.whole), **found}

    def _changes(self, *group: Cell) -> Changes:
        """Gives the figures that both the records and the bot have, in a group or in all."""
        assert self.beside
        ours, theirs = (side._figures_by_group.get(group, {}) for side in (self, self.beside))
        pairs = {key: (*ours[key], *theirs[key]) for key in ours if key in theirs}
        return {
            key: Change(recorded, beside, Pairing.of(our_terms, their_terms).difference(recorded, beside))
            for key, (recorded, our_terms, beside, their_terms) in pairs.items()
        }

    def _changes_json(self, *group: Cell) -> JsonObject:
        found = {key: change.difference.to_dict() for key, change in self._changes(*group).items()}
        return {
            "seats": [
                {"seat": seat, **found[SCORE, seat], "win_share": found[WIN, seat]}
                for seat in range(self._about.players)
                if found
            ],
            "facts": [
                {"section": of.section, "label": of.label, **one}
                for (_, of), one in found.items()
                if isinstance(of, Measure)
            ],
            "means": {of: one for (_, of), one in found.items() if isinstance(of, str)},
        }

    def to_dict(self) -> JsonObject:
        found = super().to_dict() | {"seed": None, "notes": self._notes}
        if not self.beside:
            return found
        groups = [{"value": value, **self._changes_json(value)} for value in in_order(self._tally.groups)]
        return found | {
            "beside": self.beside.to_dict(),
            "changes": self._changes_json() | ({"groups": groups} if self._by else {}),
        }

    @property
    def _header(self) -> JsonObject:
        return super()._header | {"seed": None}

    def _heading(self) -> str:
        return "\n".join([super()._heading(), *self._notes])

    def _lines(self, changes: Changes, *, in_brief: bool) -> Iterator[tuple[str, Change, bool]]:
        """Gives each figure's label, and whether it is a share."""
        sides = seating.competitors(
            self._about.sides, *(one._tally.whole.sums for one in (self, self.beside) if one and one._tally.whole)
        )
        named = {side[0]: seating.seats(side) for side in sides}
        for (kind, of), change in changes.items():
            if isinstance(of, str):
                yield one_line(of), change, False
            elif isinstance(of, int) and of in named and (kind == SCORE or not in_brief):
                yield f"{named[of]}: {kind}", change, kind == WIN
            elif isinstance(of, Measure) and not in_brief:
                yield f"{of.section}: {of.label}", change, of.percent

    def _blocks(self) -> list[Block]:
        if not self.beside:
            return super()._blocks()
        bot, rows = label(self.beside._about.bots[0]), []
        for group in self._figures_by_group:
            start = "".join(f"{one_line(self._by or '')} = {cell(value)}, " for value in group)
            for name, (recorded, beside, difference), is_share in self._lines(
                self._changes(*group), in_brief=bool(group)
            ):
                rows.append(
                    [
                        start + name,
                        text.quoted(recorded, is_share),
                        text.quoted(beside, is_share),
                        text.quoted(difference, is_share, signed=True),
                    ]
                )
        if not rows:
            return [*super()._blocks(), f"There is no row of both the records and {bot} to compare."]
        key = f"{bot} played the same cards in every seat. In brackets are 95% intervals."
        return [*super()._blocks(), Group(Table(["", "recorded", bot, f"recorded less {bot}"], rows), key)]

    def _charts(self) -> list[AnyChart]:
        scores = {key: change for key, change in self._changes().items() if key[0] == SCORE} if self.beside else {}
        points = [Point(name, change.difference) for name, change, _ in self._lines(scores, in_brief=True)]
        if not (self.beside and points):
            return super()._charts()
        title = f"Recorded scores less those of {label(self.beside._about.bots[0])} on the same cards"
        return [Chart(title, f"a seat's {simulation.points(self._about)}", points, reference=0), *super()._charts()]
