"""How is it played well? Tips, good cards, and which opening suits which hand."""

from dataclasses import dataclass

from simcards.analyses.learn.learning import Stage, usual_curve
from simcards.analyses.learn.strategy import Strategy, find_strategy
from simcards.analyses.report.hands import CardWorths, card_worths
from simcards.analyses.report.openings import Suiting, measure_suiting
from simcards.analyses.report.study import FEWEST_GAMES, Study
from simcards.catalog.specs import LEARNED
from simcards.learning import library
from simcards.scheduler.schedule import Schedule

CURVE_DIVISOR = 2  # a stage of the learning curve plays this fraction of the deals of a duel


@dataclass(frozen=True)
class Playing:
    """Each is keyed by part."""

    strategies: dict[str, Strategy]
    cards: dict[str, CardWorths]
    openings: dict[str, Suiting]
    curves: dict[str, tuple[Stage, ...]]  # of `learned`
    curve_count: int  # of the deals on which each stage is measured


def find_tips(study: Study, schedule: Schedule) -> None:
    """Ahead of the study, since the search shows its own progress."""
    for part in study.parts:
        library.usual_tips(part.setup, schedule.resources)


def measure_playing(study: Study) -> Playing:
    duelled = study.numbers(study.count(study.deals, LEARNED, "random"))
    count = max(len(duelled) // CURVE_DIVISOR, FEWEST_GAMES)
    return Playing(
        strategies={part.name: find_strategy(part.setup, duelled, study.schedule) for part in study.parts},
        curves={part.name: usual_curve(part.setup, study.numbers(count), study.schedule) for part in study.parts},
        curve_count=count,
        cards={part.name: card_worths(study, part.setup) for part in study.parts},
        openings={part.name: found for part in study.parts if (found := measure_suiting(study, part.setup))},
    )
