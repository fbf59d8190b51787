"""A trained policy, and the machine code that plays by it. The engine calls that code by address."""

import hashlib
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from simcards.catalog import plugins, registry
from simcards.catalog.setup import Setup
from simcards.compiler.backend import native
from simcards.compiler.backend.simd import Lanes
from simcards.compiler.frontend.context import Alarm
from simcards.compiler.frontend.vectors import LENGTH
from simcards.engine import parts
from simcards.engine.job import LANE
from simcards.engine.kernel import Kernel, Routine
from simcards.engine.policy_state import PolicyBuffers
from simcards.learning.policy.layout import Network, networks_for
from simcards.learning.policy.network import choose_by_policy, forward_pass
from simcards.learning.policy.observation import FeatureSpec
from simcards.learning.resources import training_setup
from simcards.model.decisions import Seats
from simcards.model.strategy import Bot
from simcards.support.arrays import aligned_zeros

Rules = tuple[Callable[..., None], ...]

MOST_WEIGHT_BYTES = 1 << 28


def _recoverable_alarm(lanes: Lanes) -> Alarm:
    _, lane, _, _ = lanes.function.args
    return Alarm(*(lanes.address(lane, slot * lanes.width) for slot in (LANE.tried_check, LANE.failure_mark)))


@lru_cache(maxsize=64)
def networks_of(setup: Setup, feature_spec: FeatureSpec) -> tuple[Network, ...]:
    return networks_for(setup.new_game(), feature_spec)


def weights_shape(setup: Setup, feature_spec: FeatureSpec) -> tuple[int, int]:
    """Gives the number of embeddings, and the length of each."""
    return max((network.end for network in networks_of(setup, feature_spec)), default=0), LENGTH


def load_kernel(
    setup: Setup,
    rules: Rules,
    constants: Mapping[str, object],
    key: object,
    recovers: bool = True,
    bot: Bot | None = None,
) -> Kernel:
    """Compiles or loads some routines, for the path that `setup.lanes` says. `key` must determine the constants.

    If it `recovers`, the first routine is the one for `run_with_fallback`, and its run-time checks stop no game.
    With a trained `bot`, the routines aim at what it does.
    """
    routines = [Routine(rule, constants, repr(key)) for rule in rules]
    if recovers:
        routines[0] = replace(routines[0], alarm=_recoverable_alarm)
    target = native.narrow_target(parts.POLICY.registers) if setup.lanes else native.target(lanes=False)
    definition = setup.definition.aiming_as(bot) if bot else registry.bare(setup.definition)
    needs_full = setup.lanes or target.is_avx2  # `avx2.rewritten` expects the forms that -O2 leaves
    part = parts.CodePart(tuple(routines), pipeline=native.FULL if needs_full else native.SHORT)
    with plugins.blaming():
        return parts.kernel(definition, part, target)


@lru_cache(maxsize=64)
def policy_kernel(
    setup: Setup, feature_spec: FeatureSpec, rules: Rules = (forward_pass, choose_by_policy), bot: Bot | None = None
) -> Kernel:
    """Compiles or loads a policy's code, or other `rules` that need its layout."""
    constants = {"feature_spec": feature_spec, "networks": networks_of(setup, feature_spec)}
    return load_kernel(
        setup, rules, constants, key=(constants, bot and bot.name), recovers=forward_pass in rules, bot=bot
    )


def packed(embeddings: NDArray[np.number]) -> bytes:
    """Compresses a table of embeddings, as int16s with the low byte first. Most of its rows are 0."""
    return zlib.compress(embeddings.astype("<i2", copy=False).data, 1)


@dataclass(frozen=True, eq=False)
class Policy:
    """A trained network, with the features that it reads. Its weights are unpacked only once it plays."""

    feature_spec: FeatureSpec
    packed_weights: bytes
    mixes: bool  # see `PolicyState`
    deals: int  # that it was trained on
    allies: Seats = 0  # that it was trained for, if it is the policy of `allied`

    @property
    def weights(self) -> bytes:
        return zlib.decompressobj().decompress(self.packed_weights, MOST_WEIGHT_BYTES)

    @cached_property
    def embeddings(self) -> NDArray[np.int16]:
        stored = np.frombuffer(self.weights, dtype="<i2").reshape(-1, LENGTH)
        embeddings = aligned_zeros(stored.shape, np.int16)
        embeddings[:] = stored
        return embeddings

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.feature_spec, self.mixes)).encode() + self.weights).hexdigest()

    def buffers(self, setup: Setup) -> PolicyBuffers:
        plain = replace(training_setup(setup), lanes=setup.lanes)
        if self.embeddings.shape != weights_shape(plain, self.feature_spec):
            raise AssertionError("the policy does not fit the game, so compiled code would read beyond its weights")
        buffers = PolicyBuffers(policy_kernel(plain, self.feature_spec), choose_by_policy, self.embeddings)
        buffers.set(mixes=self.mixes, allies=self.allies)
        return buffers

    def widened(self, setup: Setup, feature_spec: FeatureSpec) -> "Policy":
        """Gives a policy for single deals the features of matches or talk, which sway nothing until trained."""
        weights = np.zeros(weights_shape(setup, feature_spec), dtype="<i2")
        for old, new in zip(networks_of(setup, self.feature_spec), networks_of(setup, feature_spec), strict=True):
            if old.spec == replace(new.spec, match_fields=()):
                weights[new.critic_head : new.match] = self.embeddings[old.critic_head : old.match]
        return replace(self, feature_spec=feature_spec, packed_weights=packed(weights))

    def __reduce__(self) -> tuple[object, ...]:
        """Leaves out the `embeddings`, which are a copy, so that a cluster is not sent them."""
        return Policy, (self.feature_spec, self.packed_weights, self.mixes, self.deals, self.allies)
