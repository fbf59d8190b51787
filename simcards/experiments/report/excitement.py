"""Does it stay exciting? How matches between sensible players unfold."""

import math
from collections import Counter
from dataclasses import dataclass

from simcards.experiments.report.ratios import ratio_of_sums
from simcards.experiments.report.study import Study, once
from simcards.experiments.simulation import all_rows
from simcards.run.setup import Setup
from simcards.stats.estimates import SHARE, Estimate, Moments, proportion
from simcards.support.arrays import Int64s


@dataclass(frozen=True)
class Tally:
    """Something that is counted in each match."""

    mean: Estimate
    shares: dict[int, Estimate]  # of the matches, by that count
    constant: int | None  # the count, if every match had the same


@dataclass(frozen=True)
class Excitement:
    count: int
    length: Tally  # in deals
    lead_changes: Tally
    settled: Estimate  # the share of a match that has been played when its winner leads for good
    comebacks: Estimate  # the share of matches that are won from last place
    shared_wins: Estimate


def _tally(values: Int64s, least: int) -> Tally:
    """`least` is the least possible count. The shares run from just below the least seen to just above the most."""
    seen = Counter(values.tolist())
    counts = range(max(min(seen) - 1, least), max(seen) + 2)
    return Tally(
        mean=Moments.of(values, limits=(least, math.inf)).estimate(),
        shares={count: proportion(seen[count], len(values)) for count in counts},
        constant=min(seen) if len(seen) == 1 else None,
    )


@once
def excitement(study: Study, match: Setup) -> Excitement:
    count = study.count(match, study.sensible)
    rows = all_rows(match.with_bots([study.sensible]), study.numbers(count), study.schedule)
    lengths = rows["deals"].to_numpy()
    return Excitement(
        count=count,
        length=_tally(lengths, least=1),
        lead_changes=_tally(rows["lead_changes"].to_numpy(), least=0),
        settled=ratio_of_sums(rows["decided_at"].to_numpy(), lengths, SHARE),
        comebacks=proportion(int(rows["comeback"].sum()), count),
        shared_wins=proportion(int(rows["tied"].sum()), count),
    )


def measure_excitement(study: Study) -> Excitement | None:
    return excitement(study, study.match) if study.match else None
