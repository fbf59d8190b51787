"""Luck or skill?"""

import math

from simcards.experiments.report.gains import Gains
from simcards.experiments.report.game import GameReport
from simcards.experiments.report.luck import Variance
from simcards.experiments.report.presets import PEEKING_PROBE, PROBE
from simcards.experiments.report.variance import Source
from simcards.present import seating, text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Figure, Section, finding_of, gain_phrase, in_part
from simcards.run.description import Side
from simcards.run.specs import label

SOURCE_NAMES: dict[Source, str] = {"deal": "the deal", "bot": "the bot", "both": "deal × bot", "rest": "the rest"}


def _variance_title(variances: dict[str, Variance]) -> str:
    """About the last part in which the score varied."""
    varied = [part for part, variance in variances.items() if not math.isnan(variance.shares["deal"].mean)]
    if not varied:
        return "Seat 0 scored the same in every deal, so there is no variance to account for"
    part = varied[-1]
    deal, bot = (text.quoted(variances[part].shares[source], percent=True) for source in ("deal", "bot"))
    return f"The deal accounts for {deal} of the variance in a score{in_part(part)}, and the choice of bot for {bot}"


def _variance_figure(variances: dict[str, Variance], side: Side) -> Figure:
    player, points = seating.subject(side).capitalize(), []
    for source, name in SOURCE_NAMES.items():
        points += [Point(name, variance.shares[source], part) for part, variance in variances.items()]
    title, last = _variance_title(variances), list(variances.values())[-1]
    return Figure(
        key="variance",
        chart=Chart(title, "% of the variance of a score", tuple(points), percent=True, reference=0),
        reading=f"{player} plays each deal twice with each bot. Deal × bot is what some hands offer only to some "
        "bots; the rest is the luck of the play.",
        bots=f"{', '.join(last.bots)} among random players",
        count=text.games(last.count, "deal"),
    )


def _peeking_figure(gains: Gains) -> Figure:
    cheat, best = label(PEEKING_PROBE), gains.material
    title = "Seeing the hidden cards shows no material gain for this search"
    if best:
        title = (
            f"Seeing the hidden cards is worth {gain_phrase(best.estimate, 'deal')}{in_part(best.part)} to this search"
        )
    points = tuple(Point(gain.part or cheat, gain.estimate, verdict=gain.verdict) for gain in gains.each)
    return Figure(
        key="peek",
        chart=Chart(title, f"edge of {cheat} over {PROBE}, in points a deal", points, reference=0),
        reading="What a search gains when it cheats by looking at the true cards. Its playouts are random, so a "
        "cleverer cheat could gain more.",
        bots=f"{cheat} in place of {PROBE}, among random players",
        count=text.games(gains.each[0].count, "deal"),
    )


def luck_section(report: GameReport) -> Section:
    variance = _variance_figure(report.luck.variances, report.setup.sides[0])
    return Section("Luck or skill?", finding_of(variance), [variance, _peeking_figure(report.luck.peeking)])
