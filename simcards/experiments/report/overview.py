"""All the games side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simcards.experiments.report.headlines import Key, measure_headlines
from simcards.experiments.report.presets import Preset
from simcards.experiments.report.study import Study
from simcards.experiments.unasked import NoMatches
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.stats.estimates import Estimate


@dataclass(frozen=True)
class GameHeadlines:
    setup: Setup
    sensible: str  # the bot that stood for ordinary good play
    no_matches: NoMatches | None  # why matches were left out
    values: dict[Key, Estimate]


@dataclass(frozen=True)
class Overview:
    preset: Preset
    games: tuple[GameHeadlines, ...]


def study_games(
    setups: Sequence[Setup], schedule: Schedule, preset: Preset, start: int, advance: Callable[[int], None]
) -> Overview:
    games = []
    for setup in setups:
        study = Study(setup, schedule, preset, start)
        values = study.run(measure_headlines)
        games.append(GameHeadlines(setup, study.sensible, study.no_matches, values))
        advance(1)
    return Overview(preset, tuple(games))
