"""The result of `claims`: verdicts as JSON, and as blocks of text."""

import re
import textwrap
from collections.abc import Sequence
from typing import cast

import polars as pl

from simcards.analyses.audit.output import summary_json, summary_table
from simcards.analyses.claims import wording
from simcards.analyses.claims.charts import claim_charts
from simcards.analyses.claims.plans import Claim
from simcards.analyses.claims.trial import UNDECIDED, Consensus, Judgement, TrialFinding, by_statement
from simcards.present import text
from simcards.present.blocks import Block, Group, Heading, Table
from simcards.present.charts import Chart
from simcards.present.result import Plottable, frame
from simcards.runner.faults import replay_command
from simcards.stats.estimates import finite
from simcards.support.environment import command_line
from simcards.support.json_types import JsonObject

LINE_WIDTH = 118
INDENT = "  "

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _repeat_command(claim: Claim, flags: Sequence[str]) -> str | None:
    if claim.is_dictionary:
        return None
    names = [claim.file, claim.id] if claim.file else [claim.id]
    looks_like_flag = any(name.startswith("-") and name != "-" for name in names)
    arguments = [*flags, "--", *names] if looks_like_flag else [*names, *flags]
    return command_line(["simcards", "claims", *arguments])


def _replay_commands(findings: Sequence[TrialFinding]) -> list[str]:
    return [replay_command(one.part.setup, one.counterexample) for one in findings if one.counterexample is not None]


def _retry_json(found: TrialFinding, retry: TrialFinding) -> JsonObject:
    return {
        "bot": retry.part.challenger,
        "holds": retry.verdict == found.verdict,
        "verdict": retry.verdict,
        "figure": retry.figure.to_dict(),
        "count": retry.count,
        "first_figure": found.figure.to_dict(),
    }


def _entry(judgement: Judgement, statement: Consensus, name: str, flags: Sequence[str]) -> JsonObject:
    found, claim = statement.quoted, judgement.claim
    part, region = found.part, found.part.region
    entry: JsonObject = {
        "id": claim.id_of(name),
        "text": part.text or claim.id_of(name),
        "verdict": statement.verdict,
        "reason": wording.explanation(statement) if statement.verdict == UNDECIDED else None,
        "figure": statement.figure.to_dict(),
        "estimate": found.estimate.to_dict(),
        "count": found.count,
        "bounds": found.bounds.to_dict(),
        "estimate_count": found.sample,
        "rows": found.rows,
        "claimed": None if region is None else {"above": finite(region.low), "below": finite(region.high)},
        "aside": part.aside,
        "sentence": wording.sentence(statement),
        "command": _repeat_command(claim, flags),
        "counterexample": next(iter(_replay_commands(statement.trials)), None),
        **part.setup.header(found.count, judgement.start),
        "source": claim.source,
    }
    if part.bot:
        entry["across"] = {one.part.bot: Consensus((one,)).verdict for one in statement.findings}
    if audits := (statement if name else Consensus(judgement.findings)).audits:
        entry["policies"] = max(one.policies for one in statement.findings)
        entry["audits"] = list(map(summary_json, audits))
        entry["retries"] = [_retry_json(one, one.retry) for one in statement.findings if one.retry]
    return entry


def _with_parts(head: JsonObject, quoted: TrialFinding, parts: list[JsonObject]) -> list[JsonObject]:
    return [head | {"parts": [part["id"] for part in parts], "quotes": quoted.part.name}, *parts] if parts else [head]


def _as_json(judgement: Judgement, flags: Sequence[str]) -> list[JsonObject]:
    """Returns the claim, which quotes its deciding part, and then its parts. `flags` are those that repeat the run."""
    parts = []
    for statement in by_statement(judgement.findings):
        of_bots = [
            _entry(judgement, Consensus((one,)), one.part.name, flags) for one in statement.findings if one.part.bot
        ]
        if statement.name:  # one with no name is the claim itself
            of_bots = _with_parts(_entry(judgement, statement, statement.name, flags), statement.quoted, of_bots)
        parts += of_bots
    claim = judgement.claim
    whole = _entry(judgement, judgement.deciding, "", flags) | {"text": claim.text or claim.id}
    return _with_parts(whole, judgement.deciding.quoted, parts)


def _harmless(line: str) -> str:
    """Blanks control characters, so that a file's text cannot steer the terminal."""
    return _CONTROL.sub(" ", line)


def _paragraph(said: str, indent: str) -> str:
    return textwrap.fill(
        _harmless(said), LINE_WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def _row(found: TrialFinding) -> list[str]:
    part = found.part
    name = (part.name or found.plan.id) + " (aside)" * part.aside
    is_fresh = found.sequential and found.figure is found.estimate
    return [
        _harmless(f"  again with {part.challenger}" if part.challenger else name),
        found.verdict,
        wording.quoted(found),
        wording.needed(part, part.region) if part.region else "no exception",
        text.games(found.count, part.setup.unit),
        f"{found.rows:,}" if any(term.where for term in part.terms) and found.counterexample is None else "",
        f"{found.sample:,} fresh" if is_fresh else "",
        str(found.policies) if found.audits else "",
    ]


def _table(findings: list[TrialFinding]) -> Table:
    """Tabulates some findings, leaving out any column that is empty."""
    head = ["part", "verdict", "figure", "needs", "judged on", "kept", "figure from", "policies"]
    columns = [column for column in zip(head, *map(_row, findings), strict=True) if any(column[1:])]
    titles, *rows = zip(*columns, strict=True)
    return Table(titles, rows, left=2, indent=2 * INDENT)


def _as_block(judgement: Judgement, flags: Sequence[str]) -> Block:
    """Returns the verdict's sentence and table, and then what each part says, the audits and the commands."""
    claim, whole = judgement.claim, Consensus(judgement.findings)
    said = " ".join(filter(None, (claim.text and f'"{claim.text}"', claim.source and f"({claim.source})")))
    title = ": ".join(filter(None, (claim.id, said, wording.hedged(judgement.verdict.upper(), claim))))
    texts = {part.section: part.text for part in claim.parts if part.text not in ("", claim.text)}
    commands = [f"See it: {command}" for command in _replay_commands(whole.trials)]
    if command := _repeat_command(claim, flags):
        commands.append(f"Repeat: {command}")
    return Group(
        Heading(_harmless(title)),
        _paragraph(wording.sentence(judgement.deciding), INDENT),
        _table(whole.trials),
        *(_paragraph(f'{section}: "{words}"', INDENT) for section, words in texts.items()),
        summary_table(whole.audits, 2 * INDENT),
        *(INDENT + _harmless(command) for command in commands),
    )


class Verdicts(Plottable):
    _judgements: list[Judgement]
    _flags: list[str]  # those that repeat the run

    @property
    def verdicts(self) -> pl.DataFrame:
        """A row for each claim and part."""
        columns = ("id", "text", "verdict", "count", "sentence")
        return frame({key: one[key] for key in columns} | cast(JsonObject, one["figure"]) for one in self.to_dict())

    def to_dict(self) -> list[JsonObject]:
        return [entry for judgement in self._judgements for entry in _as_json(judgement, self._flags)]

    def _blocks(self) -> list[Block]:
        return [_as_block(judgement, self._flags) for judgement in self._judgements]

    def _caption(self) -> str:
        return "A claim holds where its figure lies in the green band, which was set beforehand."

    def _charts(self) -> list[Chart]:
        return [chart for judgement in self._judgements for chart in claim_charts(judgement)]
