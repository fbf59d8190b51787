"""All that a report finds about one game."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from simcards.analyses.balance.unasked import NoMatches
from simcards.analyses.report.agreement import Bots
from simcards.analyses.report.choices import Choices, measure_choices
from simcards.analyses.report.excitement import Matches, measure_excitement
from simcards.analyses.report.fairness import Fairness, measure_fairness
from simcards.analyses.report.luck import Luck, measure_luck
from simcards.analyses.report.pilot import leader
from simcards.analyses.report.playing import Playing, measure_playing
from simcards.analyses.report.portrait import Portrait, measure_portrait
from simcards.analyses.report.skill import Skill, measure_skill
from simcards.analyses.report.special import Special, measure_special
from simcards.analyses.report.study import Study
from simcards.catalog.setup import Setup

SECTION_COUNT = 8  # the steps of the progress bar

Found = TypeVar("Found")


@dataclass(frozen=True)
class GameReport:
    setup: Setup
    bots: Bots
    leader: int | None  # the seat that always plays the first card
    no_matches: NoMatches | None  # why matches were left out
    fairness: Fairness
    skill: Skill
    luck: Luck
    choices: Choices
    excitement: Matches | None
    playing: Playing
    portrait: Portrait
    special: Special


def _measure_sections(study: Study, advance: Callable[[int], None]) -> GameReport:
    def section(measure: Callable[[Study], Found]) -> Found:
        found = measure(study)
        advance(1)
        return found

    return GameReport(
        setup=study.setup,
        bots=study.bots,
        leader=leader(study),
        no_matches=study.no_matches,
        fairness=section(measure_fairness),
        skill=section(measure_skill),
        luck=section(measure_luck),
        choices=section(measure_choices),
        excitement=section(measure_excitement),
        playing=section(measure_playing),
        portrait=section(measure_portrait),
        special=section(measure_special),
    )


def study_game(study: Study, advance: Callable[[int], None] = lambda steps: None) -> GameReport:
    """`advance` is told of each section that is done."""
    return study.run(partial(_measure_sections, advance=advance))
