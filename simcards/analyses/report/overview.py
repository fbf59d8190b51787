"""All the games side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simcards.analyses.balance.unasked import NoMatches
from simcards.analyses.report.agreement import Bots
from simcards.analyses.report.headlines import HEADLINES, Key, measure_headlines
from simcards.analyses.report.study import Study
from simcards.catalog.setup import Setup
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
