"""Does skill pay?"""

from collections import defaultdict

from simcards.experiments.balance import NO_CHANGE
from simcards.experiments.report.game import GameReport
from simcards.experiments.report.skill import Ladder
from simcards.model.options import Unit
from simcards.present import seating, text
from simcards.present.charts import Chart, Point
from simcards.present.contests import gain_unit
from simcards.present.report.figures import Figure, Section, competitor, finding_of, gain_phrase, in_part
from simcards.run.setup import PLURAL, Setup


def _counts_by_hero(counts: dict[str, int], unit: Unit) -> str:
    """Like "200 deals for heuristic; 50 deals for mc:4, mc:16"."""
    heroes = defaultdict(list)
    for hero, count in counts.items():
        heroes[count].append(hero)
    return "; ".join(f"{text.games(count, unit)} for {', '.join(names)}" for count, names in heroes.items())


def _ladder_title(ladder: Ladder) -> str:
    best = ladder.gains.material or ladder.gains.positive
    if best is None:
        return f"No bot shows a material gain over {ladder.field} players in {PLURAL[ladder.unit]}"
    gain = f"{best.subject} gains {gain_phrase(best.estimate, ladder.unit)}{in_part(best.part)}"
    if ladder.gains.material:
        return f"Skill pays against {ladder.field} players: {gain}"
    return f"Against {ladder.field} players {gain}, too little or too uncertain to call material"


def _hero(setup: Setup) -> str:
    return "the hero on a whole side" if seating.has_partners(setup.sides) else "one hero"


def _ladder_figure(ladder: Ladder, setup: Setup) -> Figure:
    gains = ladder.gains.each
    ground = [Point(ladder.field, NO_CHANGE, part) for part in dict.fromkeys(gain.part for gain in gains)]
    rungs = [Point(gain.subject, gain.estimate, gain.part, gain.verdict) for gain in gains]
    seats = "seats" if seating.has_partners(setup.sides) else "seat"
    unit = f"edge, in {gain_unit(ladder.unit)}"
    return Figure(
        key=f"ladder-{ladder.unit}-{ladder.field}",
        chart=Chart(_ladder_title(ladder), unit, (*ground, *rungs), percent=ladder.unit == "match", reference=0),
        reading=f"What each bot gains in place of one {ladder.field} {competitor(setup)}, in the same {seats} on the "
        "same cards. A ladder that keeps rising leaves room for skill.",
        bots=f"{_hero(setup)} among {ladder.field} players",
        count=_counts_by_hero({gain.subject: gain.count for gain in gains}, ladder.unit),
    )


def _telling_title(report: GameReport) -> str:
    soonest, rival = report.skill.soonest, f"a random {competitor(report.setup)}"
    if soonest is None:
        return f"No number of deals is shown to be enough for {report.sensible} to outscore {rival} 3 times in 4"
    deals = text.games(int(soonest.deals.mean), "deal")
    if soonest.deals.low < soonest.deals.high:
        deals += f" ({soonest.deals.low:,.0f} to {soonest.deals.high:,.0f})"
    return f"Over {deals}{in_part(soonest.part)}, {soonest.hero} outscores {rival} 3 times in 4"


def _telling_figure(report: GameReport) -> Figure:
    tellings = report.skill.tellings
    points = tuple(Point(f"{found.hero} against {found.field}", found.deals, found.part) for found in tellings)
    return Figure(
        key="deals-to-tell",
        chart=Chart(_telling_title(report), "deals", points, logarithmic=True),
        reading="The fewest deals after which the first bot's total beats that of the opponent on its left 3 times "
        "in 4. A line that runs off the chart has no upper end.",
        bots=f"{_hero(report.setup)}, and its opponent's bot in all other seats",
        count=_counts_by_hero({found.hero: found.count for found in tellings}, "deal"),
    )


def skill_section(report: GameReport) -> Section:
    ladders = [_ladder_figure(ladder, report.setup) for ladder in report.skill.ladders]
    telling = _telling_figure(report)
    return Section("Does skill pay?", finding_of(ladders[0], telling), [*ladders, telling])
