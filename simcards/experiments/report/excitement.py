"""Does it stay exciting? How matches between sensible players unfold."""

from collections import Counter
from dataclasses import dataclass

from simcards.experiments.report.ratios import ratio_of_sums
from simcards.experiments.report.study import Study, once
from simcards.experiments.simulation import all_rows
from simcards.run.setup import Setup
from simcards.stats.estimates import Estimate, proportion
from simcards.support.arrays import Int64s


@dataclass(frozen=True)
class Tally:
    """Something that is counted in each match."""

    mean: Estimate
    shares: dict[int, Estimate]  # of the matches, by that count


@dataclass(frozen=True)
class Excitement:
    count: int
    length: Tally  # in deals
    lead_changes: Tally
    settled: Estimate  # the share of a match that has been played when its winner leads for good
    comebacks: Estimate  # the share of matches that are won from last place
    shared_wins: Estimate


def _shares(values: Int64s) -> dict[int, Estimate]:
    """From just below the least value to just above the most."""
    seen = Counter(values.tolist())
    return {value: proportion(seen[value], len(values)) for value in range(max(min(seen) - 1, 0), max(seen) + 2)}


@once
def excitement(study: Study, match: Setup) -> Excitement:
    run = study.simulation(match, study.sensible)
    means = {fact.measure.of: fact.estimate for fact in run.facts}
    rows = all_rows(match.with_bots([study.sensible]), study.numbers(run.count), study.schedule)
    lengths = rows["deals"].to_numpy()
    return Excitement(
        count=run.count,
        length=Tally(means["deals"], _shares(lengths)),
        lead_changes=Tally(means["lead_changes"], _shares(rows["lead_changes"].to_numpy())),
        settled=ratio_of_sums(rows["decided_at"].to_numpy(), lengths),
        comebacks=means["comeback"],
        shared_wins=means["tied"],
    )


def measure_excitement(study: Study) -> Excitement | None:
    return excitement(study, study.match) if study.match else None
