"""The picture of some claims: for each its verdict, and where its figures lie against what it needs."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from simcards.analyses.claims import figures, phrases
from simcards.analyses.claims.findings import (
    REFUTED,
    SUPPORTED,
    UNDECIDED,
    WORST_FIRST,
    Finding,
    Hearing,
    Judgement,
    Section,
    Verdict,
)
from simcards.analyses.claims.sentences import hedged
from simcards.analyses.claims.statements import Claim, Part
from simcards.present import text
from simcards.present.charts import Sheet
from simcards.present.lettering import printable

if TYPE_CHECKING:  # matplotlib itself is imported only within `our_style`
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = {SUPPORTED: "#007A59", REFUTED: "#C24E00", UNDECIDED: "#666666"}
MARKERS = {SUPPORTED: "o", REFUTED: "X", UNDECIDED: "s"}
BAND, ZONE, INK, FAINT, RULE = "#F4F4F4", "#D5EEE4", "#1A1A1A", "#5C5C5C", "#D8D8D8"
KEY = [
    "A claim holds where its figure lies in the green band, which was set beforehand. The dotted line is 0.",
    "Each mark is one trial, with its interval:  ● supported   ✖ refuted   ■ undecided",
]
MOST_LINES = 24  # with more parts than this, the variants of a part share a line

# In inches, from the left or from the top.
WIDTH, MARGIN, MAX_HEIGHT = 11.2, 0.2, 300
WORDS_AT, STRIP_AT, STRIP_END, REMARK_AT = 1.5, 5.7, 9.0, 9.2
TITLE_LINE, TEXT_LINE, SCALE_LINE, TICKS, GAP = 0.25, 0.17, 0.14, 0.15, 0.09
LEAST_BAND, MOST_BAND, MARK_PITCH = 0.2, 0.55, 0.07
BADGE_RISE, NUDGE = 0.04, 0.015
# In characters.
TITLE_WRAP, WORDS_WRAP, BESIDE_WRAP, SCALE_WRAP = 100, 60, 38, 95
# As shares of a strip's length.
PADDING, TICK_ROOM = 0.06, 0.09


@dataclass(frozen=True)
class Line:
    """Some findings on one level of a strip, with words to the left and to the right."""

    words: str
    findings: tuple[Finding, ...]
    remark: str
    verdict: Verdict

    @property
    def height(self) -> float:
        marks = MARK_PITCH * (len(self.findings) + 1) if self.findings[0].part.region else 0
        return max(LEAST_BAND, min(marks, MOST_BAND), TEXT_LINE * len(_lines(self.words, WORDS_WRAP)))


@dataclass(frozen=True)
class Strip:
    """Lines that share a scale and a threshold. Those of a rule about every game have neither."""

    heading: str
    lines: tuple[Line, ...]
    scale: str
    beside: str = ""  # in place of a heading, where the lines have little to say

    @property
    def part(self) -> Part:
        return self.lines[0].findings[0].part

    @property
    def height(self) -> float:
        below = TICKS + SCALE_LINE * len(_lines(self.scale, SCALE_WRAP)) if self.part.region else 0
        lines = max(sum(line.height for line in self.lines) + below, TEXT_LINE * len(_lines(self.beside, BESIDE_WRAP)))
        return TEXT_LINE * len(_lines(self.heading, TITLE_WRAP)) + lines


def _lines(words: str, width: int) -> list[str]:
    return textwrap.wrap(printable(words).replace("`", ""), width, break_on_hyphens=False)


# What is shown


def _remark(found: Finding) -> str:
    part = found.part
    if found.counterexample is not None and math.isnan(found.figure.mean):
        return f"broken in {part.setup.unit} {found.counterexample}"
    if math.isnan(found.figure.mean):
        return "nothing to judge"
    if found.hero_too_weak:
        return f"{figures.mean_and_span(found.figure, part)[0]}: too weak to tell"
    if found.swayed:
        return f"{figures.mean_and_span(found.figure, part)[0]}: biased by its filter"
    if part.region:
        return figures.quoted(found.figure, part)
    if found.counterexample is None:
        return f"no exception in {text.games(found.rows, part.setup.unit)}"
    return f"broken in {figures.quoted(found.figure, part)} of {part.setup.units}"


def _summary(findings: list[Finding]) -> str:
    """The remark for several findings: the ends of their range, or the worst rule's own."""
    measured = sorted((one for one in findings if not math.isnan(one.figure.mean)), key=lambda one: one.figure.mean)
    if findings[0].part.region is None or len(measured) < 2:
        return _remark(_worst(findings))
    least, most = (figures.mean_and_span(found.figure, found.part)[0] for found in (measured[0], measured[-1]))
    return f"about {least}" if least == most else f"from {least} to {most}"


def _worst(findings: list[Finding]) -> Finding:
    return min(findings, key=lambda found: WORST_FIRST.index(found.verdict))


def _brief_strip(heading: str, hearings: list[Hearing]) -> Strip:
    """A line for each bot, with a mark for each variant."""
    findings, by_bot = Section(hearings).findings, defaultdict(list)
    for found in findings:
        by_bot[found.part.bot].append(found)
    lines = [
        Line(bot and phrases.with_bots(own, findings), tuple(own), _summary(own), _worst(own).verdict)
        for bot, own in by_bot.items()
    ]
    notes = [f"in {len(hearings)} variants"] * (len(hearings) > 1)
    notes += ["the bots disagree"] * Section(hearings).deciding.bots_disagree
    words = f"{heading} ({'; '.join(notes)})" if heading and notes else heading or "; ".join(notes)
    return Strip("", tuple(lines), phrases.scale(findings), beside=words)


def _heading(claim: Claim, part: Part) -> str:
    words = part.text if part.text not in ("", claim.text) else part.what or part.section
    return f"Aside: {words}" if part.aside else words[:1].upper() + words[1:]


def _own_name(found: Finding, fellows: Sequence[Finding]) -> str:
    part = found.part
    varied = part.statement.removeprefix(part.section).strip(",").replace(",", ", ")
    return " ".join(filter(None, (varied, part.bot and phrases.with_bots([found], fellows))))


def _strips(claim: Claim, section: Section, *, detailed: bool) -> list[Strip]:
    """One, unless `vary` changes what is measured or needed."""
    alike: dict[object, list[Hearing]] = defaultdict(list)
    for hearing in section.hearings:
        found = hearing.quoted
        what = found.part.what or found.part.is_about_hero or phrases.subject(found.plan)
        alike[found.part.region, phrases.unit(found.part), phrases.figure_name(found.plan), what].append(hearing)
    strips = []
    for hearings in alike.values():
        findings = [found for hearing in hearings for found in hearing.findings]
        heading = _heading(claim, findings[0].part)
        if detailed:
            lines = [Line(_own_name(found, findings), (found,), _remark(found), found.verdict) for found in findings]
            strips.append(Strip(heading, tuple(lines), phrases.scale(findings)))
        else:
            strips.append(_brief_strip(heading, hearings))
    return strips


def _title(claim: Claim) -> str:
    return claim.text or claim.id


def _height(judgement: Judgement, strips: list[Strip]) -> float:
    return TITLE_LINE * len(_lines(_title(judgement.claim), TITLE_WRAP)) + sum(one.height + GAP for one in strips) + GAP


# How it is drawn, on axes that count inches from the top left corner


def _write(axes: "Axes", x: float, y: float, lines: list[str], size: float, **style: str) -> None:
    axes.text(x, y, "\n".join(lines), size=size, **{"va": "top", "color": INK} | style)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Ruler:
    """Puts a strip's values on the page."""

    least: float
    most: float

    def __call__(self, value: float) -> float:
        share = (value - self.least) / (self.most - self.least) if self.most > self.least else 1 / 2
        padded = PADDING + share * (1 - 2 * PADDING) if math.isfinite(value) else value
        return STRIP_AT + min(max(padded, 0), 1) * (STRIP_END - STRIP_AT)


def _draw_scale(axes: "Axes", strip: Strip, top: float, bottom: float) -> Ruler:
    region = strip.part.region
    assert region is not None
    shown = [found.figure for line in strip.lines for found in line.findings]
    values = [0.0, *region.ends, *(value for one in shown for value in (one.low, one.mean, one.high))]
    ruler = Ruler(min(filter(math.isfinite, values)), max(filter(math.isfinite, values)))
    axes.fill_between([STRIP_AT, STRIP_END], top, bottom, color=BAND, linewidth=0)
    axes.fill_between([ruler(region.low), ruler(region.high)], top, bottom, color=ZONE, linewidth=0)
    for end in region.ends:
        axes.plot([ruler(end)] * 2, [top, bottom], color=COLOURS[SUPPORTED], linewidth=1)
    axes.plot([ruler(0)] * 2, [top, bottom], color=FAINT, linewidth=0.6, linestyle=":")
    labelled: list[float] = []
    for value in (*region.ends, 0):
        if all(abs(ruler(value) - other) > TICK_ROOM * (STRIP_END - STRIP_AT) for other in labelled):
            labelled.append(ruler(value))
            _write(axes, ruler(value), bottom + NUDGE, [figures.threshold(value, strip.part)], 7.5, ha="center")
    _write(axes, STRIP_AT, bottom + TICKS, _lines(strip.scale, SCALE_WRAP), 7.5, color=FAINT)
    return ruler


def _draw_marks(axes: "Axes", line: Line, ruler: Ruler, middle: float) -> None:
    pitch = min(MARK_PITCH, line.height / (len(line.findings) + 1))
    for place, found in enumerate(line.findings):
        figure, colour = found.figure, COLOURS[found.verdict]
        level = middle + (place - (len(line.findings) - 1) / 2) * pitch
        if not math.isnan(figure.mean):
            axes.plot([ruler(figure.low), ruler(figure.high)], [level, level], color=colour, linewidth=1.2)
            axes.plot([ruler(figure.mean)], [level], color=colour, marker=MARKERS[found.verdict], markersize=5, mew=0)


def _draw_strip(axes: "Axes", strip: Strip, top: float) -> None:
    heading = _lines(strip.heading, TITLE_WRAP)
    _write(axes, WORDS_AT, top, heading, 9)
    top += TEXT_LINE * len(heading)
    _write(axes, WORDS_AT, top + BADGE_RISE, _lines(strip.beside, BESIDE_WRAP), 9)
    bottom = top + sum(line.height for line in strip.lines)
    ruler = _draw_scale(axes, strip, top, bottom) if strip.part.region else None
    for line in strip.lines:
        middle = top + line.height / 2
        words = _lines(line.words, WORDS_WRAP)
        _write(axes, STRIP_AT - GAP, middle, words, 8.5, va="center", ha="right", color=FAINT)
        _write(
            axes, REMARK_AT if ruler else STRIP_AT, middle, [line.remark], 9, va="center", color=COLOURS[line.verdict]
        )
        if ruler:
            _draw_marks(axes, line, ruler, middle)
        top += line.height


def _draw_claim(axes: "Axes", judgement: Judgement, strips: list[Strip], top: float) -> None:
    claim, colour = judgement.claim, COLOURS[judgement.verdict]
    axes.plot([MARGIN, WIDTH - MARGIN], [top, top], color=RULE, linewidth=0.8)
    top += GAP
    axes.fill_between([MARGIN, WORDS_AT - MARGIN], top - BADGE_RISE, top + TEXT_LINE, color=colour, linewidth=0)
    _write(axes, WORDS_AT / 2, top + NUDGE, [judgement.verdict.upper()], 9, color="white", weight="bold", ha="center")
    _write(axes, WORDS_AT / 2, top + TITLE_LINE, [hedged("", claim).strip()], 7.5, color=FAINT, ha="center")
    title = _lines(_title(claim), TITLE_WRAP)
    _write(axes, WORDS_AT, top, title, 10.5, weight="bold")
    top += TITLE_LINE * len(title)
    for strip in strips:
        _draw_strip(axes, strip, top)
        top += strip.height + GAP


def _figure(cards: list[tuple[Judgement, list[Strip]]]) -> "Figure":
    from matplotlib.figure import Figure

    key = KEY if any(strip.part.region for _, strips in cards for strip in strips) else []
    top = MARGIN + TEXT_LINE * len(key) + GAP * bool(key)
    height = top + sum(_height(*card) for card in cards)
    figure = Figure(figsize=(WIDTH, min(height, MAX_HEIGHT)))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    _write(axes, MARGIN, MARGIN, key, 8.5, color=FAINT)
    for judgement, strips in cards:
        _draw_claim(axes, judgement, strips, top)
        top += _height(judgement, strips)
    return figure


def scorecard(judgements: Sequence[Judgement]) -> Sheet:
    detailed = len(judgements) == 1 or sum(len(judgement.findings) for judgement in judgements) <= MOST_LINES
    cards = [
        (one, [strip for section in one.sections for strip in _strips(one.claim, section, detailed=detailed)])
        for one in judgements
    ]
    words = [_title(judgement.claim) for judgement in judgements]
    for strip in (strip for _, strips in cards for strip in strips):
        words += [strip.heading, strip.beside, strip.scale, *(line.words for line in strip.lines)]
    return Sheet(partial(_figure, cards), printable("".join(words)))
