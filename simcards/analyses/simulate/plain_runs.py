"""A run without questions, and how often each score came up in it."""

from dataclasses import dataclass, replace
from functools import reduce

from simcards.analyses.counts import usual_count
from simcards.analyses.simulate.answers import Answers, ScoreCounts, added_counts, score_counts
from simcards.analyses.simulate.precision import Sampling, Size
from simcards.analyses.simulate.simulation import from_sums
from simcards.catalog.description import describe
from simcards.catalog.setup import Setup
from simcards.scheduler.play import Sums, play
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.arrays import StopFlag

Counted = tuple[Sums, ScoreCounts]


@dataclass(frozen=True)
class _Counting:
    """A task that gives a chunk's sums and, if wanted, the counts of its scores."""

    setups: tuple[Setup]
    counts_scores: bool

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Counted:
        (setup,) = self.setups
        batch = play(setup, first, count, stop, rows=self.counts_scores, facts=False)
        return batch.sums, score_counts(batch.rows[: setup.players])


def _added(ours: Counted, later: Counted) -> Counted:
    return ours[0] + later[0], added_counts(ours[1], later[1])


def _played(task: _Counting, numbers: range, schedule: Schedule) -> Counted:
    return reduce(_added, schedule.results(task, numbers))


def plain_answers(setup: Setup, size: Size, schedule: Schedule) -> Answers:
    """Counting the scores would slow fast bots down, so theirs are left for `with_scores`."""
    task = _Counting((setup,), counts_scores=bool(setup.searches))

    def scores_of(counted: Counted) -> list[Estimate]:
        return [seat.score.estimate() for seat in from_sums(describe(setup), counted[0]).seats]

    sampling = Sampling(task.setups, lambda numbers: _played(task, numbers, schedule), _added, scores_of)
    numbers, (sums, scores), precision = sampling.run(size)
    about = describe(setup, numbers)
    return Answers(about, len(numbers), from_sums(about, sums), scores=scores, precision=precision)


def with_scores(answers: Answers, setup: Setup, schedule: Schedule) -> Answers:
    """If its scores were not counted, plays the first games of the run again to count those."""
    if answers.scores:
        return answers
    start = answers.about.start
    numbers = range(start, start + min(answers.played, usual_count([setup])))
    return replace(answers, scores=_played(_Counting((setup,), counts_scores=True), numbers, schedule)[1])
