"""Teaches a policy, and measures it as it grew."""

from dataclasses import dataclass, replace

from simcards.analyses.counts import usual_count
from simcards.analyses.duel.contests import EDGE, Contest, contest
from simcards.catalog.setup import Setup
from simcards.learning import library
from simcards.learning.budget import usual_deals, usual_deals_against
from simcards.learning.course import Course
from simcards.learning.resources import subject_of
from simcards.learning.trained import Policy
from simcards.learning.training import train
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate

MEASURED_DEALS = 20_000  # where no bot searches
CURVE_PART = 4  # a point of the curve is measured on this part of those
SHORTER_PART = 4  # to see whether training still pays, it is done again with this part of the deals
SLIGHT = 0.005  # of the edge: a gain that is not worth more training
LAST, SHORTER = "learned:last", "learned:shorter"


@dataclass(frozen=True)
class Stage:
    deals: int  # of training
    edge: Estimate


@dataclass(frozen=True)
class Lesson:
    """Edges are among `field`, on the games of `numbers`, which training did not use."""

    setup: Setup
    course: Course
    is_usual: bool  # its policy is that of the bot `learned`
    policy: Policy
    numbers: range
    curve: tuple[Stage, ...]
    late_gain: Estimate = NOTHING  # over a policy that had a shorter training

    @property
    def field(self) -> str:
        return self.course.against or "random"

    @property
    def edge(self) -> Estimate:
        return self.curve[-1].edge

    @property
    def still_improving(self) -> bool:
        return self.late_gain.low > SLIGHT * abs(self.edge.mean)


def _stages(course: Course, is_usual: bool, schedule: Schedule) -> list[Policy]:
    """Few deals can be afforded among bots that search, so there it goes on from the policy of `learned`."""
    if is_usual:
        return library.kept_stages(course, schedule.resources)
    field = course.subject.with_bots([course.against or "random"])
    others = library.policies_for(field, schedule.resources)
    start = library.usual_policy(course.subject, schedule.resources) if field.searches else None
    return train(course, schedule.resources, others, start)


def _edge(played: Contest, policies: dict[str, Policy], numbers: range, schedule: Schedule) -> Estimate:
    with library.lending({(subject_of(played.setup), name): policy for name, policy in policies.items()}):
        return played.run(numbers, schedule, "Measuring")[EDGE].estimate()


def _late_gain(lesson: Lesson, schedule: Schedule) -> Estimate:
    """A stage of the same training would be no fair rival, since it still explores. After self-play the rival is the
    field too, as the edge among random players soon stops telling."""
    shorter = replace(lesson.course, deals=max(lesson.course.deals // SHORTER_PART, 1))
    policies = {LAST: lesson.policy, SHORTER: _stages(shorter, lesson.is_usual, schedule)[-1]}
    played = contest(lesson.setup, LAST, lesson.course.against or SHORTER, baseline=SHORTER)
    return _edge(played, policies, lesson.numbers, schedule)


def course_for(setup: Setup, deals: int | None, against: str | None) -> Course:
    subject = subject_of(setup)
    usual = usual_deals_against(subject, against) if against else usual_deals(subject)
    return Course(subject, deals or usual, setup.seed, against)


def run_lesson(setup: Setup, course: Course, start: int, schedule: Schedule) -> Lesson:
    played = contest(setup, LAST, course.against or "random")
    is_usual = course == library.usual_course(course.subject)
    stages = _stages(course, is_usual, schedule)
    numbers = range(start, start + usual_count(played.setups, MEASURED_DEALS))
    fewer = numbers[: len(numbers) // CURVE_PART]
    curve = tuple(
        Stage(stage.deals, _edge(played, {LAST: stage}, numbers if stage is stages[-1] else fewer, schedule))
        for stage in stages
    )
    lesson = Lesson(setup, course, is_usual, stages[-1], numbers, curve)
    return replace(lesson, late_gain=_late_gain(lesson, schedule))


def usual_lesson(setup: Setup, schedule: Schedule, start: int = 0) -> Lesson:
    """That of the bot `learned`, measured on the set-up's seed."""
    return run_lesson(setup, replace(course_for(setup, None, None), seed=0), start, schedule)


def usual_curve(setup: Setup, numbers: range, schedule: Schedule) -> tuple[Stage, ...]:
    """Just the curve of the bot `learned`, which takes no further training."""
    stages = library.kept_stages(library.usual_course(subject_of(setup)), schedule.resources)
    played = contest(setup, LAST, "random")
    return tuple(Stage(stage.deals, _edge(played, {LAST: stage}, numbers, schedule)) for stage in stages)
