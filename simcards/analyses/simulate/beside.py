"""The result of `summarize` for records, and their differences from a bot on the same cards."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import polars as pl

from simcards.analyses.simulate import simulation
from simcards.analyses.simulate.answers import Cell, Totals, cell, one_line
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

SCORE, WIN, MEAN, FACT, SHARE_FACT = "score", "win share", "mean", "fact", "fact in percent"
Key = tuple[str, int | str | Measure]  # one of those, with a seat, an expression or a measure
Figures = dict[Key, tuple[Estimate, Terms]]


def _label(kind: str, of: int | str | Measure) -> str:
    if isinstance(of, Measure):
        return f"{of.section}: {of.label}"
    return one_line(of) if isinstance(of, str) else f"seat {of}: {kind}"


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
        for fact in run.facts:
            kind = SHARE_FACT if fact.measure.percent else FACT
            found[kind, fact.measure] = fact.estimate, Terms(*of_measures[fact.measure], games)
        return found

    @cached_property
    def _figures_by_group(self) -> dict[tuple[Cell, ...], Figures]:
        """Those of all the rows that are kept come under the empty tuple."""
        if not self._tally.whole:
            return {}
        found: dict[tuple[Cell, ...], Figures] = {(): self._figures(self.rows, self._tally.whole)}
        groups = self._questions.groups(self.rows)
        return found | {(value,): self._figures(groups[value], self._tally.groups[value]) for value in groups}

    def _changes(self, *group: Cell) -> Iterator[tuple[Key, Estimate, Estimate, Estimate]]:
        """Yields each figure that both have, in a group or in all: the records', the bot's, and their difference."""
        others = self.beside._figures_by_group.get(group, {}) if self.beside else {}
        for key, (ours, our_terms) in self._figures_by_group.get(group, {}).items():
            if key in others:
                theirs, their_terms = others[key]
                yield key, ours, theirs, Pairing.of(our_terms, their_terms).difference(ours, theirs)

    def _changes_json(self, *group: Cell) -> JsonObject:
        found = {key: difference.to_dict() for key, _, _, difference in self._changes(*group)}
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
        groups = [{"value": value, **self._changes_json(value)} for value, _, _ in self._groups]
        return found | {
            "beside": self.beside.to_dict(),
            "changes": self._changes_json() | ({"groups": groups} if self._by else {}),
        }

    @property
    def _header(self) -> JsonObject:
        return super()._header | {"seed": None}

    def _heading(self) -> str:
        return "\n".join([super()._heading(), *self._notes])

    def _tables(self) -> list[Block]:
        if not self.beside:
            return super()._tables()
        bot, rows = label(self.beside._about.bots[0]), []
        telling = {fact.measure for one in (self, self.beside) for fact in simulation.telling_facts(one._whole.facts)}
        for group in self._figures_by_group:
            start = "".join(f"{one_line(self._by or '')} = {cell(value)}, " for value in group)
            for (kind, of), ours, theirs, difference in self._changes(*group):
                if kind in (SCORE, MEAN) or (not group and (kind == WIN or of in telling)):
                    quoted = partial(text.quoted, percent=kind in (WIN, SHARE_FACT))
                    rows.append(
                        [start + _label(kind, of), quoted(ours), quoted(theirs), quoted(difference, signed=True)]
                    )
        key = f"{bot} played the same cards in every seat. In brackets are 95% intervals."
        table = Group(Table(["", "recorded", bot, f"recorded less {bot}"], rows), key)
        return [table] if rows else [*super()._tables(), f"There is no row of both the records and {bot} to compare."]

    def _charts(self) -> list[AnyChart]:
        points = [Point(_label(*key), difference) for key, _, _, difference in self._changes() if key[0] == SCORE]
        title = "Recorded scores less the bot's, on the same cards"
        chart = Chart(title, simulation.points(self._about), points, reference=0)
        return [chart, *super()._charts()] if points else super()._charts()
