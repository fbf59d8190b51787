"""All that a report finds about one game."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from simcards.experiments.report.choices import Choices, measure_choices
from simcards.experiments.report.excitement import Excitement, measure_excitement
from simcards.experiments.report.fairness import Fairness, measure_fairness
from simcards.experiments.report.luck import Luck, measure_luck
from simcards.experiments.report.skill import Skill, measure_skill
from simcards.experiments.report.special import Special, measure_special
from simcards.experiments.report.study import Study
from simcards.experiments.unasked import NoMatches
from simcards.run.setup import Setup

SECTION_COUNT = 6  # the steps of the progress bar

Found = TypeVar("Found")


@dataclass(frozen=True)
class GameReport:
    setup: Setup
    sensible: str  # the bot that stood for ordinary good play
    no_matches: NoMatches | None  # why matches were left out
    fairness: Fairness
    skill: Skill
    luck: Luck
    choices: Choices
    excitement: Excitement | None
    special: Special


def _measure_sections(study: Study, advance: Callable[[int], None]) -> GameReport:
    def section(measure: Callable[[Study], Found]) -> Found:
        found = measure(study)
        advance(1)
        return found

    return GameReport(
        setup=study.setup,
        sensible=study.sensible,
        no_matches=study.no_matches,
        fairness=section(measure_fairness),
        skill=section(measure_skill),
        luck=section(measure_luck),
        choices=section(measure_choices),
        excitement=section(measure_excitement),
        special=section(measure_special),
    )


def study_game(study: Study, advance: Callable[[int], None] = lambda steps: None) -> GameReport:
    """`advance` is told of each section that is done."""
    return study.run(partial(_measure_sections, advance=advance))
