"""What is special here?"""

from simcards.analyses.report.game import GameReport
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Figure, Section
from simcards.analyses.simulate.simulation_output import fact_charts
from simcards.catalog.specs import label


def special_section(report: GameReport) -> Section:
    runs, game = report.special.runs, report.setup.definition.game
    reading = "The game's own measures, for each kind of player."
    if len(report.portrait.scores) > 1:
        reading += f" Each {game.split_by} is played equally often."
    in_points = f" Points are a player's own, and {'fewer' if game.low_wins else 'more'} is better."
    figures = [
        Figure(
            key=f"facts-{place}",
            chart=chart,
            reading=reading + in_points * (chart.unit == "points"),
            bots=phrases.in_every_seat(*runs),
            count=phrases.counts_by_bot({bot: run.count for bot, run in runs.items()}, "deal"),
        )
        for place, chart in enumerate(fact_charts({label(bot): run for bot, run in runs.items()}), 1)
    ]
    return Section("What is special here?", None, figures)
