"""Does skill pay?"""

import math

from simcards.analyses import seating
from simcards.analyses.report.gains import foremost
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Figure, Finding, Section
from simcards.analyses.report.sections.phrases import competitor, in_part
from simcards.analyses.report.skill import Ladder, Telling
from simcards.catalog.setup import PLURAL, Setup
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, Point

ANSWERS = {1: "Yes.", 0: "Hardly.", -1: "Not with this bot.", None: "Not known."}  # by the sign of a gain


def _ladder_title(ladder: Ladder, setup: Setup) -> str:
    best, unit, among = foremost(ladder.gains), ladder.unit, f"Among {label(ladder.field)} players"
    if best.estimate.low > 0:
        gain = f"{phrases.gains(best.estimate, unit, setup)}{in_part(best.part)}{phrases.caveat(best, unit)}"
        return f"{among}, {label(best.subject)} {gain}{phrases.other_parts(best, ladder.gains)}"
    open_ones = [gain for gain in ladder.gains if gain.sign is None and gain.estimate.high > 0]
    if not open_ones:
        all_lose = all(gain.estimate.high < 0 for gain in ladder.gains)
        return f"{among}, {'every other bot does worse' if all_lose else 'no other bot gains enough to matter'}"
    bots = text.listing(list(dict.fromkeys(label(gain.subject) for gain in open_ones)))
    return f"{among}, no other bot is shown to gain, but more {PLURAL[unit]} could show it for {bots}"


def _hero(setup: Setup) -> str:
    return "the hero on a whole side" if seating.has_partners(setup.sides) else "one hero"


def _ladder_figure(ladder: Ladder, setup: Setup) -> Figure:
    rungs = tuple(Point(label(gain.subject), gain.estimate, gain.part, gain.verdict) for gain in ladder.gains)
    field, seats = label(ladder.field), "seats" if seating.has_partners(setup.sides) else "seat"
    unit = phrases.gain_axis(setup, ladder.unit, "the bot")
    return Figure(
        key=f"ladder-{ladder.unit}-{ladder.field}",
        chart=Chart(_ladder_title(ladder, setup), unit, rungs, percent=ladder.unit == "match", reference=0),
        reading=f"What each bot gains in place of one {field} {competitor(setup)}, in the same {seats} on the same "
        "cards. The more the bots differ, the more room there is for skill.",
        bots=f"{_hero(setup)} among {field} players",
        count=phrases.counts_by_bot({gain.subject: gain.count for gain in ladder.gains}, ladder.unit),
    )


def _deals(telling: Telling) -> str:
    deals = telling.deals
    span = f" ({deals.low:,.0f} to {deals.high:,.0f})" if deals.low < deals.high else ""
    return f"{text.games(int(deals.mean), 'deal')}{span}{in_part(telling.part)}"


def _telling_title(report: GameReport) -> str:
    hero, rival = report.bots.main, f"a random {competitor(report.setup)}"
    tellings = [found for found in report.skill.tellings if (found.hero, found.field) == (hero, "random")]
    bounded = sorted((found for found in tellings if math.isfinite(found.deals.high)), key=lambda one: one.deals.mean)
    outscore = f"for {label(hero)} to outscore {rival} 3 times in 4"
    if not bounded:
        return f"No number of deals is shown to be enough {outscore}"
    slowest = f", and {_deals(bounded[-1])}" if len(bounded) > 1 else ""
    return f"It takes {_deals(bounded[0])}{slowest}{',' if slowest else ''} {outscore}"


def _telling_figure(report: GameReport) -> Figure:
    tellings = report.skill.tellings
    points = tuple(Point(f"{label(one.hero)} against {label(one.field)}", one.deals, one.part) for one in tellings)
    return Figure(
        key="deals-to-tell",
        chart=Chart(_telling_title(report), "deals", points, logarithmic=True),
        reading="The fewest deals after which the first bot's total beats that of the opponent on its left 3 times "
        "in 4. A line that runs off the chart has no upper end, and a bot that does not lead has no dot.",
        bots=f"{_hero(report.setup)}, and its opponent's bot in all other seats",
        count=phrases.counts_by_bot({f"{one.hero} against {one.field}": one.count for one in tellings}, "deal"),
    )


def _finding(report: GameReport) -> Finding:
    setup, ladder, checked = report.setup, report.skill.ladders[0], report.skill.checked
    (ours, theirs), unit = checked, ladder.unit
    check = phrases.checked(report.bots, checked.agreement, f"it {phrases.gains(theirs.estimate, unit, setup)}")
    if report.bots.main == "random":
        ours = foremost(gain for gain in ladder.gains if gain.subject == report.bots.second)
        check = phrases.only_second(report.bots)
    detail = (
        f"Among random players, one {label(ours.subject)} {competitor(setup)} "
        f"{phrases.gains(ours.estimate, unit, setup)}{in_part(ours.part)}"
        f"{phrases.caveat(ours, unit)}{phrases.other_parts(ours, ladder.gains)}."
    )
    return phrases.finding(ANSWERS[ours.sign], detail, check, text.games(ours.count, unit))


def skill_section(report: GameReport) -> Section:
    ladders = [_ladder_figure(ladder, report.setup) for ladder in report.skill.ladders]
    return Section("Does skill pay?", _finding(report), [*ladders, _telling_figure(report)])
