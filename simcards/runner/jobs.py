"""A set-up as the engine's memory."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import accumulate, zip_longest

import numpy as np

from simcards.catalog.movement import movement
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.engine import job as codes
from simcards.engine.job import Job
from simcards.engine.kernel import settings_of
from simcards.model.bits import QUARTER_BITS, position
from simcards.model.decisions import MAX_DECISIONS
from simcards.model.fields import layout
from simcards.model.roles import pack_of
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError


def fill(memory: Int64s, owner: type, values: Mapping[str, int | list[int] | tuple[int, ...]]) -> None:
    """Sets fields by name, in one lane's memory for a class."""
    slots = layout(owner).slots
    for name, value in values.items():
        if isinstance(value, list | tuple):
            memory[slots[name] : slots[name] + len(value)] = value
        else:
            memory[slots[name]] = value


def by_chooser(setup: Setup, value: Callable[[Chooser], int]) -> list[int]:
    """For a row with a slot for each chooser."""
    found = [0] * codes.CHOOSERS
    for seat, player in enumerate(setup.seated):
        for kind, chooser in enumerate(player.choosers):
            found[seat * MAX_DECISIONS + kind] = value(chooser)
    return found


@lru_cache(maxsize=256)
def seating_of(setup: Setup) -> dict[str, list[int]]:
    """The fields of a `Lane` that say who plays how."""
    return {"choosers": by_chooser(setup, lambda one: one.code), "forced": by_chooser(setup, lambda one: one.forced)}


def tree_size(setup: Setup) -> int:
    """The most nodes that any of its bots adds to a tree."""
    choosers = (chooser for player in setup.seated for chooser in player.choosers)
    return max((chooser.budget for chooser in choosers if chooser.bot == codes.ISMCTS), default=0)


@lru_cache(maxsize=256)
def _job_for(setup: Setup) -> Int64s:
    game, fixed = setup.new_game(), dict(setup.hands)
    pack = [position(card) for card in pack_of(type(game)).in_order(game.cards & ~sum(fixed.values()))]
    quarters = [bit // QUARTER_BITS for bit in pack]
    hands = [fixed.get(seat, 0) for seat in game.seats]
    leaves_cards = game._hands_vary or game.cards.bit_count() > game.players * game.cards_each
    low, high = codes.score_limits(game)
    job = np.zeros(layout(Job).size, dtype=np.int64)
    values: dict[str, int | list[int]] = {
        "seed": setup.seed,
        "replica": setup.replica,
        "lowest_score": low,
        "highest_score": high,
        "pack": pack,
        "ends_quarter": [quarter != following for quarter, following in zip_longest(quarters, quarters[1:])],
        "pack_size": len(pack),
        "fixed": hands,
        "room": list(accumulate(game.cards_each - hand.bit_count() for hand in hands)),
        "holders": game.players + leaves_cards,
    }
    fill(job, Job, values)
    return job


def face_down_for_search(setup: Setup) -> int:
    """For `Job.face_down`. Refuses a game in which a search would peek, or be misled."""
    moving = movement(setup)
    if moving.refusal:
        raise InputError(moving.refusal)
    return moving.face_down


def new_job(setup: Setup) -> Int64s:
    """With all that is the same for every chunk filled in."""
    return _job_for(setup).copy()


@lru_cache(maxsize=256)
def settings_for(setup: Setup, recording: bool) -> Int64s:
    game = setup.new_game()
    game.recording = recording
    return settings_of(game)
