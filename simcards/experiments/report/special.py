"""What is special here? The game's own measures, for each kind of player."""

from dataclasses import dataclass

from simcards.experiments.report.study import Study
from simcards.experiments.simulation import Simulation

MOST_OTHER_BOTS = 3  # of the game's own, besides the sensible one


@dataclass(frozen=True)
class Special:
    runs: dict[str, Simulation]  # by the bot in every seat


def measure_special(study: Study) -> Special:
    others = [bot.name for bot in study.setup.edition.bots if bot.name != study.sensible]
    bots = ["random", *others[:MOST_OTHER_BOTS], study.sensible]
    return Special({bot: study.simulation(study.deals, bot) for bot in bots})
