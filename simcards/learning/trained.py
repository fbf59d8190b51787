"""A trained policy."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from simcards.catalog import registry
from simcards.catalog.setup import Setup
from simcards.compiler.vectors import LENGTH
from simcards.engine.kernel import Kernel
from simcards.engine.policy_buffers import PolicyBuffers
from simcards.learning.policy.in_lanes import choose_in_lanes
from simcards.learning.policy.kernel import lanes_kernel, policy_kernel
from simcards.learning.policy.network import choose_by_policy
from simcards.learning.policy.plan import Network, networks_for
from simcards.learning.policy.sight import Sight
from simcards.learning.resources import subject_of
from simcards.support.arrays import aligned_zeros

Weights = NDArray[np.int16]  # a row for each vector


@lru_cache(maxsize=256)
def networks_of(subject: Setup, sight: Sight) -> tuple[Network, ...]:
    return networks_for(subject.new_game(), sight)


def vectors_in(subject: Setup, sight: Sight) -> int:
    return max((network.end for network in networks_of(subject, sight)), default=0)


@lru_cache(maxsize=256)
def kernel_of(subject: Setup, sight: Sight, learns: bool = False) -> Kernel:
    with registry.blaming(subject.plugins):
        return policy_kernel(registry.bare(subject.definition), sight, networks_of(subject, sight), learns)


@lru_cache(maxsize=256)
def _lanes_kernel_of(subject: Setup, sight: Sight) -> Kernel:
    return lanes_kernel(registry.bare(subject.definition), sight, networks_of(subject, sight))


@dataclass(frozen=True, eq=False)
class Policy:
    sight: Sight
    weights: bytes  # int16s, the low byte first
    mixes: bool  # see `PolicyState`
    deals: int  # that it was trained on

    @cached_property
    def table(self) -> Weights:
        stored = np.frombuffer(self.weights, dtype="<i2").reshape(-1, LENGTH)
        table = aligned_zeros(stored.shape, np.int16)
        table[:] = stored
        return table

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.sight, self.mixes)).encode() + self.weights).hexdigest()

    def buffers(self, setup: Setup) -> PolicyBuffers:
        subject = subject_of(setup)
        if setup.lanes:
            kernel = _lanes_kernel_of(subject, self.sight)
            buffers = PolicyBuffers.running(kernel, choose_in_lanes, self.table, choices=kernel.width)
        else:
            buffers = PolicyBuffers.running(kernel_of(subject, self.sight), choose_by_policy, self.table)
        buffers.set(mixes=self.mixes)
        return buffers

    def __reduce__(self) -> tuple[object, ...]:
        """For a cluster, which is spared the `table`."""
        return Policy, (self.sight, self.weights, self.mixes, self.deals)
