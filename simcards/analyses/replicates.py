"""Shares an experiment among independently trained policies, so that its intervals can include the luck of training."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from simcards.catalog.setup import Setup
from simcards.catalog.specs import TIPS, policy_path
from simcards.scheduler.schedule import Schedule

USUAL_POLICIES, MOST_POLICIES = 3, 32  # with two, an interval would be three times as wide as with three
TRAINED_AT_ONCE = 6  # policies, which are all in memory meanwhile


def rests_on_learned(*setups: Setup) -> bool:
    """Tells whether the training seed bears on how any bot of these set-ups plays."""
    return any(name != TIPS and not policy_path(name) for setup in setups for name in setup.policies)


def with_policy(setup: Setup, training_seed: int) -> Setup:
    return replace(setup, training_seed=training_seed)


def shares(numbers: range, policies: int) -> dict[int, range]:
    """Gives each training seed an even part of the games, unless they are too few to go round."""
    count = min(policies, len(numbers))
    return {seed: numbers[len(numbers) * seed // count : len(numbers) * (seed + 1) // count] for seed in range(count)}


class Run(NamedTuple):
    """One policy's part of an experiment."""

    setup: Setup
    numbers: range


def runs_of(setup: Setup, numbers: range, policies: int) -> list[Run]:
    return [Run(with_policy(setup, seed), share) for seed, share in shares(numbers, policies).items()]


def train_policies(setups: Iterable[Setup], policies: int, schedule: Schedule) -> None:
    """Trains side by side what would otherwise be trained in turn, at each policy's first game."""
    wanted = [with_policy(setup, seed) for setup in setups for seed in range(policies)]
    for first in range(0, len(wanted), TRAINED_AT_ONCE):
        schedule.train(wanted[first : first + TRAINED_AT_ONCE])
