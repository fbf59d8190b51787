"""A claim's verdict as JSON, as text and as charts."""

import re
import shlex
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence

from simcards.experiments.claims.findings import WORST_FIRST, Finding, Judgement
from simcards.formats.claims.statements import Claim
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.claims.sentences import hedged, sentence, unit_of
from simcards.run.faults import replay_command
from simcards.stats.estimates import finite
from simcards.support.json_types import JsonObject

CAPTION = "Blue: the estimate and its 95% interval. Black: the margin that the claim set beforehand."
LINE_WIDTH = 118

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _repeat_command(claim: Claim, flags: Sequence[str]) -> str:
    names = [claim.file, claim.id] if claim.file else [claim.id]
    if any(name.startswith("-") and name != "-" for name in names):
        return shlex.join(["simcards", "claims", *flags, "--", *names])
    return shlex.join(["simcards", "claims", *names, *flags])


def _replay_command(found: Finding) -> str | None:
    if found.counterexample is None:
        return None
    return replay_command(found.plan.part.setup, found.counterexample)


def _part_json(judgement: Judgement, found: Finding, flags: Sequence[str]) -> JsonObject:
    part, region = found.plan.part, found.plan.part.region
    return {
        "id": found.plan.id,
        "text": part.text or found.plan.id,
        "verdict": found.verdict,
        "estimate": found.estimate.to_dict(),
        "count": found.count,
        "bounds": found.bounds.to_dict(),
        "estimate_count": found.sample,
        "rows": found.rows,
        "claimed": None if region is None else {"above": finite(region.low), "below": finite(region.high)},
        "aside": part.aside,
        "sentence": sentence(found),
        "command": _repeat_command(judgement.claim, flags),
        "counterexample": _replay_command(found),
        **part.setup.header(found.count, judgement.start),
        "source": judgement.claim.source,
    }


def _tally(judgement: Judgement) -> str:
    counts = Counter(found.verdict for found in judgement.counted)
    tally = text.listing([f"{counts[verdict]} {verdict}" for verdict in WORST_FIRST if counts[verdict]])
    return f"(That is part {judgement.deciding.plan.part.name}. Of {counts.total()} parts: {tally}.)"


def as_json(judgement: Judgement, flags: Sequence[str]) -> list[JsonObject]:
    """The claim, which quotes its deciding part, and then its parts. `flags` are those that repeat the run."""
    claim, deciding = judgement.claim, judgement.deciding
    whole = _part_json(judgement, deciding, flags) | {"id": claim.id, "text": claim.text or claim.id}
    if not deciding.plan.part.name:
        return [whole]
    if len(judgement.counted) > 1:
        whole["sentence"] = f"{sentence(deciding)} {_tally(judgement)}"
    whole |= {"parts": [claim.id_of(part) for part in claim.parts], "quotes": deciding.plan.part.name}
    return [whole, *(_part_json(judgement, found, flags) for found in judgement.findings)]


def as_row(entry: JsonObject) -> JsonObject:
    """One of `as_json`'s entries, flat enough for a table."""
    estimate = entry["estimate"]
    assert isinstance(estimate, dict)
    return {key: entry[key] for key in ("id", "text", "verdict", "count", "sentence")} | estimate


def as_text(judgement: Judgement, flags: Sequence[str]) -> str:
    claim = judgement.claim
    source = f" ({claim.source})" if claim.source else ""
    lines = [f'{claim.id}: "{claim.text or claim.id}"{source}: {hedged(judgement.verdict.upper(), claim)}']
    for found in judgement.findings:
        said = f"{found.plan.id}: {sentence(found)}" if found.plan.part.name else sentence(found)
        lines += textwrap.wrap(said, LINE_WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
        if command := _replay_command(found):
            lines.append(f"    See it: {command}")
    lines.append(f"  Repeat: {_repeat_command(claim, flags)}")
    return "\n".join(_CONTROL.sub(" ", line) for line in lines)  # so that a file's text cannot steer the terminal


def charts(judgement: Judgement) -> list[Chart]:
    """One for each unit that the claim's parts are measured in."""
    claim = judgement.claim
    by_unit: dict[str, list[Point]] = defaultdict(list)
    for found in judgement.findings:
        part = found.plan.part
        unit = unit_of(part).removeprefix("in ") or part.what or "mean"
        label = f"{part.name or claim.id} ({'aside' if part.aside else found.verdict})"
        point = Point(label, found.estimate, marks=part.region.ends if part.region else (0.0,))
        by_unit[f"{unit}, as a difference" if part.versus else unit].append(point)
    drawn: list[Chart] = []
    for unit, points in by_unit.items():
        lead = "More on" if drawn else hedged(judgement.verdict.capitalize(), claim)
        drawn.append(Chart(f"{lead}: {claim.text or claim.id}", unit, tuple(points)))
    return drawn
