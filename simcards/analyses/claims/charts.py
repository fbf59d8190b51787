"""Charts where the figures of a claim lie against what it needs."""

from collections import defaultdict
from collections.abc import Iterator

from simcards.analyses.claims import wording
from simcards.analyses.claims.plans import ClaimPart
from simcards.analyses.claims.trial import Consensus, Judgement, TrialFinding
from simcards.present.charts import Chart, Point


def _axis(part: ClaimPart) -> str:
    if part.region is None:
        return f"% of {part.setup.units} that break the rule"
    unit = wording.unit(part).replace("of all", "% of all")
    subject = wording.subject(part) + ", less the same in the other set-up" * (len(part.terms) > 1)
    return f"{subject}, in {unit}" if unit else subject


def _point(found: TrialFinding) -> Point:
    part = found.part
    name = part.name.replace(",", ", ") + " (aside)" * part.aside
    trial = f"{name} again with {part.challenger}" if part.challenger else name
    return Point(f"{trial}: {found.verdict}".lstrip(": "), found.figure)


def claim_charts(judgement: Judgement) -> Iterator[Chart]:
    """Yields a chart for each set of trials that share a scale and a threshold."""
    claim, alike = judgement.claim, defaultdict(list)
    for found in Consensus(judgement.findings).trials:
        alike[found.part.region, _axis(found.part)].append(found)
    title = f"{wording.hedged(judgement.verdict.upper(), claim)}: {claim.text or claim.id}"
    for (region, axis), findings in alike.items():
        percent = region is None or wording.is_percent(findings[0].part)
        band = (region.low, region.high) if region else None
        yield Chart(title, axis, list(map(_point, findings)), percent, reference=0, band=band)
