"""All the games side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simcards.experiments.report.agreement import Bots
from simcards.experiments.report.headlines import HEADLINES, Key, measure_headlines
from simcards.experiments.report.study import Study
from simcards.experiments.unasked import NoMatches
from simcards.run.setup import Setup
from simcards.stats.estimates import Estimate


@dataclass(frozen=True)
class GameHeadlines:
    setup: Setup
    bots: Bots
    no_matches: NoMatches | None  # why matches were left out
    values: dict[Key, Estimate]
    counts: dict[str, int]  # of games, by headline


def study_games(studies: Sequence[Study], advance: Callable[[int], None]) -> list[GameHeadlines]:
    games = []
    for study in studies:
        values = study.run(measure_headlines)
        counts = {
            name: headline.count(study, part.setup)
            for name, headline in HEADLINES.items()
            for part in study.parts_of(headline.unit)
        }
        games.append(GameHeadlines(study.setup, study.bots, study.no_matches, values, counts))
        advance(1)
    return games
