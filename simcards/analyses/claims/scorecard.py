"""Draws a scorecard of claims: for each its verdict, and where its figures lie against what it needs."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from simcards.analyses.claims import wording
from simcards.analyses.claims.plans import ClaimedRegion, ClaimPart
from simcards.analyses.claims.trial import REFUTED, SUPPORTED, UNDECIDED, Consensus, Judgement, TrialFinding
from simcards.present.axes import printable
from simcards.present.charts import Sheet

if TYPE_CHECKING:  # matplotlib itself is imported only within `our_style`
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = {SUPPORTED: "#007A59", REFUTED: "#C24E00", UNDECIDED: "#666666"}
MARKERS = {SUPPORTED: "o", REFUTED: "X", UNDECIDED: "s"}
TRACK, CLAIMED, INK, FAINT, RULE = "#F4F4F4", "#D5EEE4", "#1A1A1A", "#5C5C5C", "#D8D8D8"
KEY = (
    "A claim holds where its figure lies in the green band, which was set beforehand. The dotted line is 0. "
    "Each mark is one trial, with its interval: ● supported, ✖ refuted, ■ undecided."
)

# These are in inches, from the left or from the top.
WIDTH, MARGIN, MAX_HEIGHT = 11.6, 0.2, 300
WORDS_AT, TRACK_AT, TRACK_END, FIGURE_AT = 1.5, 5.7, 9.0, 9.2
LINE, GAP = 0.2, 0.08
# These are in characters.
WRAP, LABEL_WRAP = 100, 60
# These are shares of a track's length.
PADDING, TICK_ROOM = 0.06, 0.09


def _write(axes: "Axes", x: float, y: float, words: str, size: float, wrap: int = WRAP, **style: str) -> float:
    """Writes some lines from `y` downwards, on axes that count inches from the top left, and gives where they end."""
    for line in textwrap.wrap(printable(words).replace("`", ""), wrap, break_on_hyphens=False):
        axes.text(x, y + LINE / 2, line, size=size, va="center", **{"color": INK} | style)  # type: ignore[arg-type]
        y += LINE
    return y


def _ruler(findings: list[TrialFinding], region: ClaimedRegion) -> Callable[[float], float]:
    """Returns a function that puts a value on a track which holds these findings."""
    ends = [value for found in findings for value in (found.figure.low, found.figure.mean, found.figure.high)]
    values = list(filter(math.isfinite, (0.0, *region.ends, *ends)))
    least, length = min(values), max(values) - min(values) or 1

    def position(value: float) -> float:
        share = PADDING + (value - least) / length * (1 - 2 * PADDING)
        return TRACK_AT + min(max(share, 0), 1) * (TRACK_END - TRACK_AT)

    return position


def _draw_track(
    axes: "Axes", findings: list[TrialFinding], region: ClaimedRegion, levels: list[float], bottom: float
) -> float:
    """Draws each finding at its level, with a scale below them, and gives where that ends."""
    part, ruler, top = findings[0].part, _ruler(findings, region), levels[0] - LINE / 2
    axes.fill_between([TRACK_AT, TRACK_END], top, bottom, color=TRACK, linewidth=0)
    axes.fill_between([ruler(region.low), ruler(region.high)], top, bottom, color=CLAIMED, linewidth=0)
    axes.vlines(list(map(ruler, region.ends)), top, bottom, color=COLOURS[SUPPORTED], linewidth=1)
    axes.vlines(ruler(0), top, bottom, color=FAINT, linewidth=0.6, linestyle=":")
    for found, level in zip(findings, levels, strict=True):
        figure, colour = found.figure, COLOURS[found.verdict]
        if figure.is_known:
            axes.hlines(level, ruler(figure.low), ruler(figure.high), color=colour, linewidth=1.2)
            axes.plot(ruler(figure.mean), level, color=colour, marker=MARKERS[found.verdict], markersize=5, mew=0)
    ticks: list[float] = []
    for value in (*region.ends, 0):
        if all(abs(ruler(value) - tick) > TICK_ROOM * (TRACK_END - TRACK_AT) for tick in ticks):
            ticks.append(ruler(value))
            _write(axes, ruler(value), bottom, wording.threshold(value, part), 7.5, ha="center")
    return _write(axes, TRACK_AT, bottom + LINE - GAP, _scale(part), 7.5, color=FAINT)


def _scale(part: ClaimPart) -> str:
    words = wording.subject(part)
    if len(part.terms) > 1:
        words += ", less the same in the other set-up"
    if unit := wording.unit(part):
        words += f", in {unit.replace('of all', '% of all')}"
    return words


def _draw_parts(axes: "Axes", findings: list[TrialFinding], y: float) -> float:
    """Draws some findings that share a scale and a threshold. Those of a rule about every game have neither."""
    part, claim, levels = findings[0].part, findings[0].plan.claim, []
    heading = part.text if part.text not in ("", claim.text) else part.section
    y = _write(axes, WORDS_AT, y, f"Aside: {heading}" if part.aside else heading, 9)
    for found in findings:
        levels.append(y + LINE / 2)
        _write(axes, FIGURE_AT if part.region else TRACK_AT, y, wording.quoted(found), 9, color=COLOURS[found.verdict])
        name = found.part.name.removeprefix(part.section).strip(",").replace(",", ", ")
        name = f"again with {found.part.challenger}" if found.part.challenger else name
        y = max(_write(axes, TRACK_AT - GAP, y, name, 8.5, LABEL_WRAP, ha="right", color=FAINT), y + LINE)
    return _draw_track(axes, findings, part.region, levels, y) if part.region else y


def _draw_claim(axes: "Axes", judgement: Judgement, y: float) -> float:
    claim = judgement.claim
    axes.hlines(y, MARGIN, WIDTH - MARGIN, color=RULE, linewidth=0.8)
    y += GAP
    axes.fill_between([MARGIN, WORDS_AT - MARGIN], y, y + LINE, color=COLOURS[judgement.verdict], linewidth=0)
    _write(axes, WORDS_AT / 2, y, judgement.verdict.upper(), 9, color="white", weight="bold", ha="center")
    _write(axes, WORDS_AT / 2, y + LINE, wording.hedged("", claim).strip(), 7.5, color=FAINT, ha="center")
    y = _write(axes, WORDS_AT, y, claim.text or claim.id, 10.5, weight="bold") + GAP
    alike: dict[object, list[TrialFinding]] = defaultdict(list)
    for found in Consensus(judgement.findings).trials:
        alike[found.part.section, found.part.region, _scale(found.part)].append(found)
    for findings in alike.values():
        y = _draw_parts(axes, findings, y) + GAP
    return y


def _figure(judgements: Sequence[Judgement]) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    y = _write(axes, MARGIN, GAP, KEY, 8.5, len(KEY), color=FAINT) + GAP
    for judgement in judgements:
        y = _draw_claim(axes, judgement, y)
    axes.set(xlim=(0, WIDTH), ylim=(y, 0))
    figure.set_size_inches(WIDTH, min(y, MAX_HEIGHT))
    return figure


def scorecard(judgements: Sequence[Judgement]) -> Sheet:
    words = [judgement.claim.text + judgement.claim.id for judgement in judgements]
    words += [
        one.part.text + one.part.name + _scale(one.part) for judgement in judgements for one in judgement.findings
    ]
    return Sheet(partial(_figure, judgements), printable("".join(words)))
