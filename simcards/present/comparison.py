"""What `compare` found, as JSON, text and charts."""

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

from simcards.commands.result import Plottable, frame
from simcards.experiments.balance import SCORE, WIN, Balance
from simcards.experiments.simulation import from_sums
from simcards.model.options import Value
from simcards.present import simulation, text
from simcards.present.charts import Chart, Point
from simcards.run import specs
from simcards.run.description import describe
from simcards.run.setup import Setup
from simcards.stats.estimates import ALPHA, Estimate, materiality

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Variant:
    changes: dict[str, Value]
    balance: Balance
    matches: Balance | None  # where its match length comes from
    measures: dict[str, tuple[Estimate, bool]]  # the report's, each with whether it is a share

    @property
    def name(self) -> str:
        return text.settings(self.changes)

    @property
    def seats(self) -> range:
        return range(self.balance.setup.players)


@dataclass(frozen=True, repr=False)
class Comparison(Plottable):
    _variants: list[Variant]
    _numbers: range
    _fairest: Variant
    _again: tuple[Balance, Balance]  # the first variant and the fairest, on fresh games

    @property
    def _first(self) -> Variant:
        return self._variants[0]

    @property
    def _setup(self) -> Setup:
        return self._first.balance.setup

    def _comparable(self, variant: Variant) -> bool:
        return variant.seats == self._first.seats

    def _paired(self, variant: Variant) -> bool:
        ours, theirs = (one.balance.setup.new_game() for one in (variant, self._first))
        return self._comparable(variant) and (ours.cards, ours.cards_each) == (theirs.cards, theirs.cards_each)

    def _verdict(self, variant: Variant, measure: str, seat: int) -> str:
        looked_at = 2 * sum(len(other.seats) for other in self._variants[1:] if self._comparable(other))
        return materiality(
            variant.balance.change(measure, seat, ALPHA / max(looked_at, 1)), self._first.balance.threshold(measure)
        )

    def _overall(self, variant: Variant) -> dict[str, tuple[Estimate, Estimate, bool]]:
        """Each figure about the whole table, its change, and whether it is a share."""
        own, first = variant.balance, self._first.balance

        def gap(measure: str) -> tuple[Estimate, Estimate, bool]:
            change = own.gap(measure, ALPHA / 2).less(first.gap(measure, ALPHA / 2))
            return own.gap(measure), Estimate(0, 0, 0) if own is first else change, measure == WIN

        found = {"spread": (own.spread, own.spread_change(first), False), "gap": gap(SCORE), "win_gap": gap(WIN)}
        if variant.matches:
            moments = variant.matches.moments
            found["match_length"] = moments["deals"].estimate(), moments["deals", "change"].estimate(), False
        for name, (estimate, share) in variant.measures.items():
            if name in self._first.measures:
                found[name] = (
                    estimate,
                    Estimate(0, 0, 0) if own is first else estimate - self._first.measures[name][0],
                    share,
                )
        return found

    def _confirmation(self) -> dict[str, Any]:
        first, best = self._again
        change = best.gap(WIN, ALPHA / 2).less(first.gap(WIN, ALPHA / 2))
        found = {
            "win_gap": best.gap(WIN).to_dict(),
            "first_win_gap": first.gap(WIN).to_dict(),
            "change": change.to_dict(),
        }
        confirmed = self._fairest is not self._first and change.high < 0
        return {"variant": self._fairest.changes, "count": best.sums.count, **found, "confirmed": confirmed}

    @property
    def variants(self) -> "pl.DataFrame":
        """A row for each variant and seat."""
        return frame(
            variant["vary"]
            | seat
            | {key: variant[key] and variant[key][seat["seat"]]["mean"] for key in ("change", "win_change")}
            for variant in self.to_dict()["variants"]
            for seat in variant["seats"]
        )

    def to_dict(self) -> dict[str, Any]:
        variants = []
        for variant in self._variants:
            own = variant.balance
            entry: dict[str, Any] = simulation.as_json(from_sums(describe(own.setup, self._numbers), own.sums))
            entry |= {"vary": variant.changes, "paired": self._paired(variant)}
            for measure, key in ((SCORE, "change"), (WIN, "win_change")):
                changes = (
                    own.change(measure, seat).to_dict() | {"verdict": self._verdict(variant, measure, seat)}
                    for seat in variant.seats
                )
                entry[key] = list(changes) if self._comparable(variant) else None
            for name, (value, change, _) in self._overall(variant).items():
                place = entry.setdefault("measures", {}) if name in variant.measures else entry
                place |= {name: value.to_dict(), f"{name}_change": change.to_dict()}
            variants.append(entry)
        header = self._setup.header(len(self._numbers), self._numbers.start)
        return header | {"variants": variants, "fairest": self._confirmation(), "findings": self._findings()}

    def _shift(self, measure: str) -> str:
        """The largest material change in a seat's figure, or why there is none."""
        cases = [
            (variant, seat) for variant in self._variants[1:] if self._comparable(variant) for seat in variant.seats
        ]
        verdicts = {case: self._verdict(cases[case][0], measure, cases[case][1]) for case in range(len(cases))}
        material, what = (
            [cases[case] for case, verdict in verdicts.items() if verdict == "material"],
            "win share" if measure == WIN else "score",
        )
        if not material:
            return (
                f"Changes in the seats' {what}s are "
                f"{'negligible' if set(verdicts.values()) == {'negligible'} else 'not resolved'}"
            )
        variant, seat = max(material, key=lambda case: abs(case[0].balance.change(measure, case[1]).mean))
        size = text.quoted(variant.balance.change(measure, seat) * (100 if measure == WIN else 1), signed=True)
        return f"{variant.name} changes the {what} of seat {seat} by {size} points, the largest material change"

    def _fairness(self) -> str:
        first, best = self._again
        gaps = [text.quoted(one.gap(WIN) * 100) for one in (best, first)]
        start = (
            f"{self._fairest.name} had the smallest gap in win share between seats; on fresh {self._setup.units} it "
            f"is {gaps[0]} points"
        )
        if self._fairest is self._first:
            return start
        verdict = "which confirms it as" if self._confirmation()["confirmed"] else "so it is not shown to be"
        return f"{start}, against {gaps[1]} for {self._first.name}, {verdict} fairer"

    def _findings(self) -> list[str]:
        shifts = [self._shift(SCORE), self._shift(WIN)] if any(map(self._comparable, self._variants[1:])) else []
        overall = [chart.title for chart in self._whole_table_charts()]
        return [f"{finding}." for finding in (*shifts, *overall, self._fairness())]

    def _caption(self) -> str:
        setup, varied = self._setup, self._first.changes
        header = setup.header(len(self._numbers), self._numbers.start)
        header["rules"] = {name: value for name, value in setup.rules if name not in varied}
        header["players"] = "/".join(dict.fromkeys(str(len(variant.seats)) for variant in self._variants))
        bots = ", ".join(map(specs.label, setup.bots if len(set(setup.bots)) > 1 else setup.bots[:1]))
        return (
            f"{text.heading(setup.title, header, setup.edition.game.low_wins)}\nBots: {bots}. Changes are from "
            f"{self._first.name}, with 95% intervals."
        )

    def __str__(self) -> str:
        parts, words = (
            [self._caption()],
            {
                "spread": "spread of a score (sd)",
                "gap": "best seat less worst: score",
                "win_gap": "best seat less worst: win share",
            },
        )
        for variant in self._variants:
            own, rows, later = variant.balance, [], variant is not self._first
            for measure, seat in product((SCORE, WIN), variant.seats):
                row = [
                    f"seat {seat} {'win share' if measure == WIN else 'score'}",
                    text.quoted(own.seat(measure, seat), measure == WIN),
                    "",
                    "",
                ]
                if later and self._comparable(variant):
                    row[2:] = (
                        text.quoted(own.change(measure, seat), measure == WIN, True),
                        self._verdict(variant, measure, seat),
                    )
                rows.append(row)
            for name, (value, change, share) in self._overall(variant).items():
                rows.append(
                    [
                        words.get(name, name.replace("_", " ")),
                        text.quoted(value, share),
                        text.quoted(change, share, True) * later,
                        "",
                    ]
                )
            note = "" if not later else " (same cards)" if self._paired(variant) else " (other cards)"
            parts.append(text.table([variant.name + note, "mean", "change" * later, ""], rows))
        return "\n\n".join([*parts, "\n".join(self._findings())])

    def _charts(self) -> list[Chart]:
        charts, later = [], [variant for variant in self._variants[1:] if self._comparable(variant)]
        for measure in (SCORE, WIN) if later else ():
            points = tuple(
                Point(one.name, one.balance.change(measure, seat), f"seat {seat}")
                for one in later
                for seat in one.seats
            )
            unit = "win share, in percentage points" if measure == WIN else f"points a {self._setup.unit}"
            charts.append(
                Chart(self._shift(measure), f"change from {self._first.name}: {unit}", points, measure == WIN, 0)
            )
        return [*charts, *self._whole_table_charts()]

    def _whole_table_charts(self) -> list[Chart]:
        overall, charts = {variant.name: self._overall(variant) for variant in self._variants}, []
        shown = {
            "win_gap": ("The gap in win share between best and worst seat", "percentage points"),
            "spread": ("The standard deviation of a score", f"points a {self._setup.unit}"),
            "match_length": ("The length of a match", "deals"),
        }
        for name, (what, unit) in shown.items():
            points = tuple(Point(variant, found[name][0]) for variant, found in overall.items() if name in found)
            if points:
                least, most = (pick(points, key=lambda point: point.estimate.mean) for pick in (min, max))
                ends = [
                    f"{text.quoted(end.estimate * (100 if name == 'win_gap' else 1))} with {end.label}"
                    for end in (least, most)
                ]
                clear = most.estimate.low > least.estimate.high
                title = f"{what} runs from {ends[0]} to {ends[1]}" if clear else f"{what} shows no clear difference"
                charts.append(Chart(title, unit, points, name == "win_gap", 0))
        return charts
