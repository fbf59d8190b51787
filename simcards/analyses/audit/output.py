"""Presents an audit as JSON, text and a chart."""

from collections.abc import Iterable

from simcards.analyses.audit.challenge import SEARCHES, Audit, Challenge
from simcards.analyses.duel import contests
from simcards.catalog.specs import LEARNED, RESPONSE, label
from simcards.learning.resources import in_words
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.present.charts import Chart, Point
from simcards.present.result import Frame, Plottable, frame
from simcards.stats.estimates import Estimate, exactly
from simcards.support.json_types import JsonObject

WAYS = {
    RESPONSE: "training against it",
    LEARNED: "the usual training",
    SEARCHES[0]: "looking ahead",
    SEARCHES[1]: "looking ahead with random playouts",
}
NO_SEARCHES = "No search was tried, since this game has a secret that searches cannot guess at."
MOST_NAMED = 3  # in one sentence
SLIGHT = 0.1  # of the negligible gain: an option that gains less is not worth naming


def _named(challenge: Challenge) -> str:
    if challenge.option:
        return f"choosing {challenge.option.move} more often"
    way = WAYS.get(challenge.bot, "the game's own bot")
    return f"{way} ({challenge.bot})"


def _gain(audit: Audit, challenge: Challenge) -> str:
    mean, ends = text.mean_and_range(challenge.gain * (100 if audit.setup.in_match else 1), signed=True)
    return f"{mean} ({ends}) {contests.gain_unit(audit.setup)}"


def some_of(names: list[str], conjunction: str = "or") -> str:
    """Writes like "a, b, c or 4 more"."""
    others = [f"{len(names) - MOST_NAMED} more"] if len(names) > MOST_NAMED else []
    return text.listing(names[:MOST_NAMED] + others, conjunction)


def _paying_options(audit: Audit) -> str:
    """Names those, besides the best challenger's, that surely gain more than a part of what is negligible."""
    least = audit.threshold * SLIGHT
    moves = [one.option.move for one in audit.challenges[1:] if one.option and one.gain.low > least]
    return f" Among such players it pays to choose {some_of(moves)} more often." if moves else ""


def verdict(audit: Audit, name: str = "") -> str:
    """Says in a line whether the bot can be trusted, and what it gets wrong."""
    bot, threshold = name or label(audit.bot), audit.threshold * (100 if audit.setup.in_match else 1)
    limit = f"up to {text.number(threshold, text.places_for(threshold))} is negligible"
    gains = f"gains {_gain(audit, audit.deciding)}"
    if audit.passed:
        return f"{bot} can be trusted here: its best challenger {gains}, and {limit}."
    found = f"{_named(audit.deciding)} {gains}, and only {limit}.{_paying_options(audit)}"
    if audit.failed:
        return f"{bot} cannot be trusted here: {found}"
    return f"{bot} has neither passed nor failed, which more --{audit.setup.units} may settle: {found}"


def _challenge_json(challenge: Challenge) -> JsonObject:
    entry: JsonObject = {"bot": challenge.bot, "gain": challenge.gain.to_dict(), "count": challenge.count}
    return entry | {"success": challenge.success.to_dict()} if challenge.success else entry


def as_json(audit: Audit) -> JsonObject:
    return {
        "bot": audit.bot,
        "challengers": list(map(_challenge_json, audit.challenges)),
        "gap": audit.gap.gain.to_dict(),
        "negligible": audit.threshold,
        "options": [
            {"move": one.move, "positions": one.positions, "share": one.share, "better": one.better.to_dict()}
            for one in audit.options
        ],
        "passed": audit.passed,
        "verdict": verdict(audit),
    }


def summary_json(audit: Audit) -> JsonObject:
    """Gives the audit behind a finding, with the set-up that it is of."""
    setup = audit.setup
    about: JsonObject = {"game": setup.game, "players": setup.players, "rules": dict(setup.rules), "unit": setup.unit}
    return about | as_json(audit) | {"challenger": audit.gap.bot if audit.is_beaten else None}


def _summary_row(audit: Audit) -> list[str]:
    setup, worst = audit.setup, audit.deciding
    outcome = "passed" if audit.passed else "failed" if audit.failed else "undecided"
    figures = text.quoted(worst.gain, setup.in_match, signed=True), text.rough(exactly(audit.threshold), setup.in_match)
    return [in_words(setup.with_bots("random")), outcome, worst.bot, *figures]


def summary_table(audits: Iterable[Audit], indent: str = "") -> Table | str:
    """Tabulates the audits behind some findings."""
    head, rows = ["audit of learned in", "result", "challenger", "its gain", "negligible"], [*map(_summary_row, audits)]
    return Table(head, rows, left=3, indent=indent) if rows else ""


class AuditResult(Plottable):
    _audit: Audit

    @property
    def passed(self) -> bool:
        """Whether the gap is surely negligible."""
        return self._audit.passed

    @property
    def gap(self) -> Estimate:
        """The best challenger's gain, on fresh games."""
        return self._audit.gap.gain

    @property
    def challengers(self) -> Frame:
        """What each gains in the aim, the best first."""
        return frame({"bot": one.bot, "count": one.count, **one.gain.to_dict()} for one in self._audit.challenges)

    @property
    def options(self) -> Frame:
        """For each word or number, how often the bot takes it, and how often it would clearly have been better."""
        return frame(
            {"move": one.move, "positions": one.positions, "share": one.share, **one.better.to_dict()}
            for one in self._audit.options
        ).rename({"mean": "better"}, strict=False)

    @property
    def _numbers(self) -> range:
        audit = self._audit
        return range(audit.start, audit.start + max(one.count for one in audit.challenges))

    def to_dict(self) -> JsonObject:
        return contests.header(self._audit.setup, self._numbers) | as_json(self._audit)

    def _caption(self) -> str:
        return contests.heading(self._audit.setup, self._numbers)

    def _challengers_table(self) -> Table:
        audit = self._audit
        named = [(_named(one), one) for one in audit.challenges]
        rows = []
        for name, one in [*named, ("the best again, on fresh games", audit.gap)]:
            success = text.mean_and_range(one.success, percent=True, signed=True) if one.success else ()
            gain = text.mean_and_range(one.gain, audit.setup.in_match, signed=True)
            rows.append([name, f"{one.count:,}", *gain, *success])
        of_success = ["gain in\nsuccess", "95% interval"] * audit.setup.is_cooperative
        return Table(["challenger", audit.setup.units, "gain", "95% interval", *of_success], rows)

    def _options_table(self) -> Table | str:
        rows = [
            [one.move, f"{one.positions:,}", f"{one.share:.1%}", *text.mean_and_range(one.better, percent=True)]
            for one in self._audit.options
            if one.share is not None
        ]
        head = ["option", "times\npossible", "taken", "clearly better\nand not taken", "95% interval"]
        return Table(head, rows) if rows else ""

    def _blocks(self) -> list[Block]:
        audit = self._audit
        has_searches = any(one.bot in SEARCHES for one in audit.challenges)
        notes = [contests.AIM_NOTES.get(audit.setup.stake, ""), "" if has_searches else NO_SEARCHES]
        tables = self._challengers_table(), self._options_table()
        return [self._caption(), verdict(audit), *tables, "\n".join(filter(None, notes))]

    def _charts(self) -> list[Chart]:
        audit = self._audit
        points = [Point(_named(one), one.gain) for one in audit.challenges]
        unit = f"{contests.gain_unit(audit.setup)}, with 95% intervals; up to the dashed line is negligible"
        title = f"What challengers gain among {label(audit.bot)} players"
        return [Chart(title, unit, points, audit.setup.in_match, reference=audit.threshold)]
