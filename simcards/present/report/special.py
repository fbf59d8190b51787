"""What is special here?"""

from simcards.experiments.report.game import GameReport
from simcards.present.report.figures import Figure, Section, games_each, in_every_seat
from simcards.present.simulation import fact_charts


def special_section(report: GameReport) -> Section:
    runs = report.special.runs
    figures = [
        Figure(
            key=f"facts-{place}",
            chart=chart,
            reading="The game's own facts, for each kind of player.",
            bots=in_every_seat(*runs),
            count=games_each((run.count for run in runs.values()), "deal"),
        )
        for place, chart in enumerate(fact_charts(runs), 1)
    ]
    return Section("What is special here?", "", figures)
