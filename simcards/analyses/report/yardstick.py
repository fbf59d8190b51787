"""The scale on which a game's skill and luck are set: the same figures for the built-in games.

No report could afford to measure those, so `make reports` stores them in yardstick.json.
"""

import json
from pathlib import Path
from typing import Literal

from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure
from simcards.analyses.report.study import Study
from simcards.stats.estimates import Estimate

FILE = Path(__file__).with_name("yardstick.json")
THIS_GAME = "→ this game"

Scale = Literal["skill", "luck"]
AXES: dict[Scale, str] = {"skill": "gain over random play, in standard deviations", "luck": "% of a score's variance"}


def yardstick(study: Study, scale: Scale) -> dict[str, Estimate]:
    """Returns the figures by title. A built-in game is left out of its own scale."""
    stored = json.loads(FILE.read_text("utf-8"))
    return {title: Estimate(*stored[title][scale]) for title in stored if title != study.setup.title}


def placing(estimate: Estimate, others: dict[str, Estimate], more: str) -> str:
    """Answers like "More than in Hearts, less than in Spades.", with the nearest games that surely differ."""
    order = sorted(others, key=lambda title: others[title].mean)
    below = [title for title in order if (estimate - others[title]).sign > 0]
    above = [title for title in order if (estimate - others[title]).sign < 0]
    if len(order) in (len(below), len(above)):
        return f"{more if below else more.replace('More', 'Less')} than in all {len(order)} games on the scale."
    clauses = [f"{more} than in {title}" for title in below[-1:]] + [f"less than in {title}" for title in above[:1]]
    return f"{wording.capitalized(', '.join(clauses))}." if clauses else wording.NOT_KNOWN


def scale_figure(study: Study, scale: Scale, estimate: Estimate) -> Figure:
    games = sorted([*yardstick(study, scale).items(), (THIS_GAME, estimate)], key=lambda game: -game[1].mean)
    cells = {(title, ""): one for title, one in games if one.is_known}
    chart = wording.chart_of(f"{scale}, beside the built-in games", AXES[scale], cells, percent=scale == "luck")
    reading = "The others are single deals, with their default rules and players."
    return Figure(f"{scale}-scale", chart, reading, {}, line_up="learned in the built-in games")
