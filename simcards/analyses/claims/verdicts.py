"""A claim's verdict as JSON and as text."""

import math
import re
import textwrap
from collections.abc import Sequence

from simcards.analyses.claims import figures, phrases
from simcards.analyses.claims.findings import Finding, Hearing, Judgement, Section
from simcards.analyses.claims.sentences import hedged, reason, sentences, tally
from simcards.analyses.claims.statements import Claim
from simcards.present import text
from simcards.runner.faults import replay_command
from simcards.stats.estimates import finite
from simcards.support.json_types import JsonObject
from simcards.support.shell import command_line

LINE_WIDTH = 118
INDENT = "    "

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _repeat_command(claim: Claim, flags: Sequence[str]) -> str | None:
    if claim.is_dictionary:
        return None
    names = [claim.file, claim.id] if claim.file else [claim.id]
    if any(name.startswith("-") and name != "-" for name in names):
        return command_line(["simcards", "claims", *flags, "--", *names])
    return command_line(["simcards", "claims", *names, *flags])


def _replay_command(findings: Sequence[Finding]) -> str | None:
    """For the first exception, if there is one."""
    for found in findings:
        if found.counterexample is not None:
            return replay_command(found.part.setup, found.counterexample)
    return None


# JSON


def _entry(judgement: Judgement, hearing: Hearing, name: str, flags: Sequence[str]) -> JsonObject:
    found, claim = hearing.quoted, judgement.claim
    part, region = found.part, found.part.region
    entry: JsonObject = {
        "id": claim.id_of(name),
        "text": part.text or claim.id_of(name),
        "verdict": hearing.verdict,
        "reason": reason(hearing),
        "figure": hearing.figure.to_dict(),
        "estimate": found.estimate.to_dict(),
        "count": found.count,
        "bounds": found.bounds.to_dict(),
        "estimate_count": found.sample,
        "rows": found.rows,
        "claimed": None if region is None else {"above": finite(region.low), "below": finite(region.high)},
        "aside": part.aside,
        "sentence": " ".join(sentences(hearing)),
        "command": _repeat_command(claim, flags),
        "counterexample": _replay_command(hearing.findings),
        **part.setup.header(found.count, judgement.start),
        "source": claim.source,
    }
    if part.bot:
        entry["across"] = {one.part.bot: one.verdict for one in hearing.findings}
    return entry


def _with_parts(head: JsonObject, quoted: Finding, parts: list[JsonObject]) -> list[JsonObject]:
    return [head | {"parts": [part["id"] for part in parts], "quotes": quoted.part.name}, *parts] if parts else [head]


def _hearing_json(judgement: Judgement, hearing: Hearing, flags: Sequence[str]) -> list[JsonObject]:
    """The statement, and then its part for each bot. One with no name is the claim itself, and is left out."""
    each = [found for found in hearing.findings if found.part.bot]
    parts = [_entry(judgement, Hearing((found,)), found.part.name, flags) for found in each]
    if not hearing.name:
        return parts
    return _with_parts(_entry(judgement, hearing, hearing.name, flags), hearing.quoted, parts)


def as_json(judgement: Judgement, flags: Sequence[str]) -> list[JsonObject]:
    """The claim, which quotes its deciding part, and then its parts. `flags` are those that repeat the run."""
    claim, deciding = judgement.claim, judgement.hearing
    whole = _entry(judgement, deciding, "", flags) | {"text": claim.text or claim.id}
    if counts := tally(judgement):
        whole["sentence"] = f"{whole['sentence']} (That is part {deciding.name}. {counts})"
    parts = [entry for hearing in judgement.hearings for entry in _hearing_json(judgement, hearing, flags)]
    return _with_parts(whole, deciding.quoted, parts)


def as_row(entry: JsonObject) -> JsonObject:
    """One of `as_json`'s entries, flat enough for a table."""
    figure = entry["figure"]
    assert isinstance(figure, dict)
    return {key: entry[key] for key in ("id", "text", "verdict", "count", "sentence")} | figure


# Text


def _paragraph(said: str, indent: str) -> list[str]:
    return textwrap.wrap(said, LINE_WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def _figure_cell(found: Finding) -> str:
    if found.part.region is None and found.counterexample is None:
        return "no exception" if found.rows else "-"
    return "-" if math.isnan(found.figure.mean) else figures.quoted(found.figure, found.part)


def _table(findings: list[Finding]) -> list[str]:
    """A line for each part. What the claim needs has a column only if the parts differ in it."""
    needs = [f"{figures.needed(one.part)} {phrases.unit(one.part)}" if one.part.region else "" for one in findings]
    rows = [
        [_harmless(found.part.name), found.verdict, _figure_cell(found), text.games(found.count, found.part.setup.unit)]
        + [need] * (len(set(needs)) > 1)
        for found, need in zip(findings, needs, strict=True)
    ]
    head = ["part", "verdict", "figure", "judged on", "needs"][: len(rows[0])]
    return text.table(head, rows, left=2, indent=INDENT + "  ").split("\n")


def _section_lines(claim: Claim, section: Section) -> list[str]:
    part, lines = section.deciding.quoted.part, []
    if part.statement:
        lines += _paragraph(part.statement + (f': "{part.text}"' if part.text not in ("", claim.text) else ""), "  ")
    for said in sentences(section.deciding):
        lines += _paragraph(said, INDENT if part.statement else "  ")
    if len(section.findings) > 1:
        lines += _table(section.findings)
    commands = (_replay_command([found]) for found in section.findings)
    return lines + [f"{INDENT}See it: {command}" for command in commands if command]


def as_text(judgement: Judgement, flags: Sequence[str]) -> str:
    """The verdict, and then each part that was written, the deciding one first."""
    claim = judgement.claim
    said = " ".join(filter(None, (claim.text and f'"{claim.text}"', claim.source and f"({claim.source})")))
    lines = [": ".join(filter(None, (claim.id, said, hedged(judgement.verdict.upper(), claim))))]
    for place, section in enumerate(judgement.sections):
        lines += [""] * (place > 0) + _section_lines(claim, section)
    if command := _repeat_command(claim, flags):
        lines.append(f"  Repeat: {command}")
    return "\n".join(map(_harmless, lines))


def summary_table(judgements: Sequence[Judgement]) -> str:
    """A line for each claim."""
    rows = [map(_harmless, (one.claim.id, one.claim.text, hedged(one.verdict, one.claim))) for one in judgements]
    return text.table(["claim", "says", "verdict"], map(list, rows), left=3)


def _harmless(line: str) -> str:
    """So that a file's text cannot steer the terminal."""
    return _CONTROL.sub(" ", line)
