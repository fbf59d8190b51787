"""A policy's weights while it is being trained."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcards.catalog.setup import Setup
from simcards.compiler.vectors import LENGTH
from simcards.engine.job import LANE, Job, Lane
from simcards.engine.policy_state import WEIGHT_BITS, Update
from simcards.learning.course import Course
from simcards.learning.policy import feedback
from simcards.learning.policy.sight import Sight
from simcards.learning.resources import TRAINED_ON
from simcards.learning.survey import sight_of
from simcards.learning.trained import Policy, kernel_of, networks_of, vectors_in
from simcards.model import rng
from simcards.model.fields import layout
from simcards.runner.jobs import fill, settings_for
from simcards.support.arrays import Int64s, aligned_zeros

FIRST_SPREAD = 0.06  # the first weights lie within this of 0
FIRST_SQUARES = float(1 << 2 * feedback.ERROR_BITS)  # as after gradients of 1, so that the first steps are not wild
RANDOM_BITS = 16


def _first_weights(vectors: int, seed: int) -> NDArray[np.float32]:
    """They come from our own random numbers, which no release of NumPy can change."""
    a, b = (np.uint64(part) for part in rng.stream(seed, TRAINED_ON - 1, rng.DEALING, 0))
    mixed = a + np.arange(vectors * LENGTH, dtype=np.uint64) * np.uint64(rng.GOLDEN % 2**64) ^ b
    for multiplier in (rng.MIX_1, rng.MIX_2):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(multiplier % 2**64)
    evenly = (mixed >> np.uint64(64 - RANDOM_BITS)).astype(np.float32) / np.float32(1 << RANDOM_BITS - 1) - 1
    return (evenly * np.float32(FIRST_SPREAD)).reshape(vectors, LENGTH)


def untrained_policy(subject: Setup) -> Policy:
    sight = sight_of(subject)
    weights = _first_weights(vectors_in(subject, sight), seed=0) * (1 << WEIGHT_BITS)
    return Policy(sight, weights.astype("<i2").tobytes(), mixes=False, deals=0)


class _Updater(NamedTuple):
    """One thread's memory for `update_weights`."""

    update: Int64s
    arguments: tuple[Int64s, ...]


class Weights:
    """Play reads the `rounded` ones. Each thread adds to its own table of `gradients`."""

    def __init__(self, course: Course, sight: Sight, threads: int, start: Policy | None) -> None:
        self.kernel = kernel_of(course.subject, sight, learns=True)
        self._networks = networks_of(course.subject, sight)
        shape = vectors_in(course.subject, sight), LENGTH
        self.rounded, self._exact = aligned_zeros(shape, np.int16), aligned_zeros(shape, np.float32)
        self.gradients, self._squares = aligned_zeros((threads, *shape), np.int32), aligned_zeros(shape, np.float32)
        self._first = _first_weights(shape[0], course.seed)
        self._exact[:], self._squares[:] = self._first, FIRST_SQUARES
        if start:
            learned = start.table.any(axis=1)
            self._exact[learned] = start.table[learned] / (1 << WEIGHT_BITS)
        self.rounded[:] = self._exact * (1 << WEIGHT_BITS)
        self._sum, self._samples = np.zeros(shape, dtype=np.int64), 0

        self._settings = settings_for(course.subject, recording=False)
        self._updaters = [self._new_updater(course.subject) for _ in range(threads)]

    def _new_updater(self, subject: Setup) -> _Updater:
        update, (threads, vectors, _) = np.zeros(layout(Update).size, dtype=np.int64), self.gradients.shape
        fill(update, Update, {"weights": self.rounded.ctypes.data, "exact_weights": self._exact.ctypes.data})
        fill(update, Update, {"squares": self._squares.ctypes.data, "gradients": self.gradients.ctypes.data})
        fill(update, Update, {"tables": threads, "vectors": vectors})
        job, lane, game = (self.kernel.allocate(kind) for kind in (Job, Lane, subject.definition.game))
        lane[LANE.policy_state] = update.ctypes.data
        return _Updater(update, (job, lane, game, self._settings))

    def update(self, thread: int, rate: float, mixed_rate: float) -> None:
        """Moves one thread's share of the cells."""
        update, memory = self._updaters[thread]
        for network in self._networks:
            own_rate = round((mixed_rate if network.mixed else rate) * (1 << feedback.RATE_BITS))
            size = network.end - network.critic_head
            first, stop = (network.critic_head + size * part // len(self._updaters) for part in (thread, thread + 1))
            fill(update, Update, {"first": first, "stop": stop, "rate": own_rate})
            self.kernel.call(feedback.update_weights, *memory)

    def sample(self) -> None:
        """Adds the weights as they stand to those that `snapshot` takes the mean of."""
        self._sum += self.rounded
        self._samples += 1

    def snapshot(self) -> bytes:
        """Cells that training never met are left 0, so that they sway no choice."""
        weights = (self._sum + self._samples // 2) // self._samples if self._samples else self.rounded
        met = (self._exact != self._first).any(axis=1)
        return (weights * met[:, None]).astype("<i2").tobytes()
