"""Trains a policy, in self-play or among fixed bots.

Each step plays some games with the weights as they stand, and then moves them. The games of a step are shared among
threads, but their gradients are whole numbers, so the policy is the same however they are shared.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from simcards.catalog.setup import Setup
from simcards.compiler.vectors import LENGTH
from simcards.engine.job import JOB
from simcards.engine.policy_buffers import PolicyBuffers
from simcards.engine.policy_state import PATIENCE, SETTING_BITS
from simcards.learning.course import PUPIL, Course
from simcards.learning.policy import feedback
from simcards.learning.policy.network import choose_by_policy
from simcards.learning.policy.plan import LAYERS
from simcards.learning.resources import TRAINED_ON, Resources
from simcards.learning.survey import sight_of
from simcards.learning.trained import Policy
from simcards.learning.weights import Weights
from simcards.runner.runner import Runner, Trained
from simcards.support.arrays import aligned_zeros, new_stop_flag
from simcards.support.progress import progress_bar

CHECKPOINTS = (1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1)  # the shares of training after which the policy is kept
MOST_THREADS = 8  # beyond these, adding up their gradients costs more than they save
STEPS, FEWEST_DEALS_A_STEP, MOST_DEALS_A_STEP = 1000, 16, 256
# Where players bluff, self-play goes round and round the best mixture. So the rate for those decisions falls
# faster, and the policy is the mean of the later weights.
AVERAGED_FROM, STEPS_A_SAMPLE = 0.6, 8
SCALE_MEMORY = 0.98  # what is kept, at each step, of the running mean and variance of rewards
LEAST_SPREAD = 0.25  # of rewards, which are whole numbers


@dataclass(frozen=True)
class _Pupil:
    """The policy in one thread."""

    weights: Weights
    thread: int

    def buffers(self, setup: Setup) -> PolicyBuffers:
        buffers = PolicyBuffers.running(self.weights.kernel, choose_by_policy, self.weights.rounded, PATIENCE + 1)
        sums = buffers.keep(aligned_zeros((LAYERS, LENGTH), np.int32))
        buffers.set(gradient=self.weights.gradients[self.thread].ctypes.data, sums=sums)
        return buffers


class _RewardScale:
    """Follows the mean and the spread of rewards, since good players' differ from random ones'."""

    def __init__(self) -> None:
        self.count = self.total = self.squares = 0.0

    def add(self, count: int, total: int, squares: int) -> None:
        self.count = SCALE_MEMORY * self.count + count
        self.total = SCALE_MEMORY * self.total + total
        self.squares = SCALE_MEMORY * self.squares + squares

    def settings(self) -> dict[str, int]:
        """Until there are rewards to go by, they all count as 0."""
        if not self.count:
            return {"mean": 0, "scale": 0}
        mean = self.total / self.count
        spread = max(math.sqrt(max(self.squares / self.count - mean * mean, 0.0)), LEAST_SPREAD)
        return {"mean": round(mean), "scale": round((1 << feedback.SCALE_BITS) / spread)}


def _share_out(shares: Sequence[Callable[[], None]], pool: ThreadPoolExecutor, *, are_brief: bool) -> None:
    """Waking a thread takes a good part of a step, so this one does the first share itself. It does not if that would
    keep Ctrl-C waiting."""
    own = 1 if are_brief else 0
    others = [pool.submit(share) for share in shares[own:]]
    for share in shares[:own]:
        share()
    for working in others:
        working.result()


class _Training:
    def __init__(self, course: Course, threads: int, others: Mapping[str, Trained], start: Policy | None) -> None:
        self.course, self.line_ups = course, course.line_ups
        self.sight = start.sight if start else sight_of(course.subject)
        self.weights, self.scale = Weights(course, self.sight, threads, start), _RewardScale()
        self.stop = new_stop_flag()
        self.runners = [self._new_runner({**others, PUPIL: _Pupil(self.weights, thread)}) for thread in range(threads)]
        self.steps = self.games = self.deals = 0

    def _new_runner(self, trained: Mapping[str, Trained]) -> Runner:
        runner = Runner(self.line_ups[0], trained, self.stop, games=self.course.deals)
        runner.job[JOB.pupil] = runner.policy_buffers[PUPIL].address
        runner.job[JOB.feedback] = self.weights.kernel.address(feedback.learn_from_deal)
        return runner

    def _games_in_step(self) -> int:
        deals = min(max(self.course.deals // STEPS, FEWEST_DEALS_A_STEP), MOST_DEALS_A_STEP)
        if not self.course.subject.in_match:
            return min(deals, self.course.deals - self.deals)
        return max(deals * self.games // self.deals, 1) if self.deals else 1

    def _prepare(self, progress: float) -> None:
        line_up = self.line_ups[self.steps % len(self.line_ups)]
        settings = {name: one for name, one in self.course.recipe._asdict().items() if name != "rate"}
        fixed_point = {name: round(one.at(progress) * (1 << SETTING_BITS)) for name, one in settings.items()}
        seats = sum(1 << seat for seat, bot in enumerate(line_up.bots) if bot == PUPIL)
        for runner in self.runners:
            runner.policy_buffers[PUPIL].set(**fixed_point, **self.scale.settings(), seats=seats)
            if len(self.line_ups) > 1:
                runner.seat(line_up)

    def _play(self, games: int, pool: ThreadPoolExecutor) -> None:
        threads = len(self.runners)
        edges = [TRAINED_ON + self.games + games * part // threads for part in range(threads + 1)]
        parts = zip(self.runners, pairwise(edges), strict=True)
        shares = [partial(runner.play, first, stop - first) for runner, (first, stop) in parts]
        _share_out(shares, pool, are_brief=not self.line_ups[0].searches)

    def _update(self, rate: float, mixed_rate: float, pool: ThreadPoolExecutor) -> None:
        shares = [partial(self.weights.update, thread, rate, mixed_rate) for thread in range(len(self.runners))]
        _share_out(shares, pool, are_brief=True)

    def _take(self, count: str) -> int:
        return sum(runner.policy_buffers[PUPIL].take(count) for runner in self.runners)

    def step(self, pool: ThreadPoolExecutor) -> int:
        """Gives the number of deals that it played."""
        progress, games = self.deals / self.course.deals, self._games_in_step()
        self._prepare(progress)
        self._play(games, pool)
        rate = self.course.recipe.rate.at(progress)
        self._update(rate, rate * (1 - progress), pool)
        self.scale.add(self._take("rewards"), self._take("reward_sum"), self._take("reward_squares"))
        deals = self._take("deals")
        if progress >= AVERAGED_FROM and self.steps % STEPS_A_SAMPLE == 0:
            self.weights.sample()
        self.steps, self.games, self.deals = self.steps + 1, self.games + games, self.deals + deals
        return deals

    def policy(self) -> Policy:
        """The best answer to fixed bots has no need to be unpredictable."""
        return Policy(self.sight, self.weights.snapshot(), mixes=self.course.against is None, deals=self.deals)


def train(
    course: Course, resources: Resources, others: Mapping[str, Trained], start: Policy | None = None
) -> list[Policy]:
    """The policy at each checkpoint. `others` are the other bots' minds, and `start` is a policy to go on from."""
    threads, stages = 1 if course.line_ups[0].python_bots else min(resources.threads, MOST_THREADS), list[Policy]()
    training, label = _Training(course, threads, others, start), f"Learning {course.subject.game}"
    with ThreadPoolExecutor(threads) as pool, progress_bar(label, course.deals, resources.progress) as advance:
        try:
            for share in CHECKPOINTS:
                if training.deals < share * course.deals:
                    while training.deals < share * course.deals:
                        advance(training.step(pool))
                    stages.append(training.policy())
        finally:
            training.stop[0] = 1
    return stages
