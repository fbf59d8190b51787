"""How to play."""

from simcards.analyses.learn import strategy_output
from simcards.analyses.learn.strategy import Strategy
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Advice, Figure, Section
from simcards.analyses.report.sections.hands import cards_figure, openings_figure
from simcards.present import text
from simcards.present.charts import Chart, Point


def _curve_figure(report: GameReport) -> Figure:
    setup, curves, points = report.setup, report.playing.curves, []
    for part, curve in curves.items():
        points += [Point(str(stage.deals), stage.edge, part) for stage in curve]
    title = "What learned gains among random players as it teaches itself"
    axis = phrases.gain_axis(setup, "deal", "it")
    return Figure(
        key="learning",
        chart=Chart(title, axis, tuple(points), reference=0, along="deals of training", logarithmic=True),
        reading="A curve that flattens early means that beating random play is soon learned.",
        bots="learned, at each stage of its training, among random players",
        count=f"{text.games(report.playing.curve_count, 'deal')} for each stage",
    )


def _tips_advice(part: str, found: Strategy) -> Advice:
    opening = (
        f"{phrases.capitalized(part)}: {strategy_output.finding(found)}" if part else strategy_output.finding(found)
    )
    return Advice(opening, found.tips if found.helps else ())


def playing_section(report: GameReport) -> Section:
    playing = report.playing
    advice = [_tips_advice(part, found) for part, found in playing.strategies.items()]
    if any(one.tips for one in advice):
        worth = "A tip's worth is how much worse its follower does without it, in points a deal."
        advice.append(Advice(f"{strategy_output.HOW_TO_READ} {worth}"))
    openings = [openings_figure(report, part, found) for part, found in playing.openings.items()]
    cards = [cards_figure(report, part, found) for part, found in playing.cards.items()]
    return Section("How to play", None, [*openings, *cards, _curve_figure(report)], tuple(advice), early=True)
