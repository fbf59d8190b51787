"""Lays a set-up out as the engine's memory, and deals its cards without compiling anything."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

import numpy as np

from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.catalog.views import decoder_of
from simcards.engine import dealing
from simcards.engine import job as codes
from simcards.engine.blocks import Block
from simcards.engine.history import History
from simcards.engine.job import Job, Lane
from simcards.engine.secrecy import is_replayed
from simcards.engine.settings import settings_of
from simcards.model.bits import LOWEST_QUARTER, QUARTER_BITS, position
from simcards.model.cards import Cards
from simcards.model.columns import Column, columns, deal_columns
from simcards.model.decisions import MAX_DECISIONS
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.packs import MAX_CARDS
from simcards.model.roles import pack_of
from simcards.model.steps import dealer_to_come
from simcards.runner.faults import fault_error
from simcards.support.arrays import Int64s


def columns_of(setup: Setup) -> list[Column]:
    return columns(setup.definition.game, setup.players, setup.in_match)


def table_columns(setup: Setup) -> list[Column]:
    """Gives the columns that users see after the game's number. With `per`, they are not those of a game's row."""
    return deal_columns(setup.definition.game, setup.players) if setup.per_deal else columns_of(setup)


def choosers_of(setup: Setup) -> list[Chooser]:
    return [chooser for player in setup.seated for chooser in player.choosers]


def by_chooser(setup: Setup, value: Callable[[Chooser], int]) -> list[int]:
    """Gives a value for each chooser, as a job or a lane holds them."""
    found = [0] * codes.CHOOSERS
    for seat, player in enumerate(setup.seated):
        for kind, chooser in enumerate(player.choosers):
            found[seat * MAX_DECISIONS + kind] = value(chooser)
    return found


@lru_cache(maxsize=256)
def seating_of(setup: Setup) -> dict[str, list[int]]:
    """Gives the fields of a `Lane` that say who plays how."""
    return {"choosers": by_chooser(setup, lambda one: one.code), "forced": by_chooser(setup, lambda one: one.forced)}


@lru_cache(maxsize=256)
def _job_fields(setup: Setup) -> dict[str, int | list[int]]:
    """Gives the fields of a `Job` that are the same for every chunk."""
    game, fixed = setup.new_game(), dict(setup.hands)
    pack = [position(card) for card in pack_of(type(game)).in_order(game.cards & ~sum(fixed.values()))]
    quarters = [bit // QUARTER_BITS for bit in pack]
    hands = [fixed.get(seat, 0) for seat in game.seats]
    leaves_cards = game._hands_vary or game.cards.bit_count() > game.players * game.cards_each
    low, high = codes.score_limits(game)
    return {
        "seed": setup.seed,
        "replica": setup.replica,
        "in_match": setup.in_match,
        "aims_at_lead": setup.aim == "lead",
        "most_deals": codes.MAX_DEALS,
        "lowest_score": low,
        "highest_score": high,
        "pack": pack,
        "ends_quarter": [quarter != following for quarter, following in zip_longest(quarters, quarters[1:])],
        "pack_size": len(pack),
        "to_deal": len(pack),
        "fixed": hands,
        "room": list(accumulate(game.cards_each - hand.bit_count() for hand in hands)),
        "holders": game.players + leaves_cards,
    }


def new_job(setup: Setup) -> Block:
    return Block(Job, **_job_fields(setup))


def new_histories(setup: Setup, games: int, room: int) -> Int64s:
    """Allocates a `History` for each of so many games. `room` is a power of two."""
    slots = layout(History).slots
    histories = np.zeros((games, slots["entries"] + room), np.int64)
    histories[:, slots["room"]], histories[:, slots["kept"]] = room, decoder_of(setup).kept_kinds
    return histories


def new_card_events(game: type[Game], games: int = 1) -> Int64s:
    return np.zeros((games, pack_of(game).int64s * codes.EVENT_CELLS), np.int64)


def new_traces(setup: Setup, games: int) -> Int64s:
    """Allocates a `Lane.trace` for each of so many games. They are empty unless worlds are replayed."""
    game = setup.definition.game
    return np.zeros((games, codes.TRACED_GAME + layout(game).size if is_replayed(game) else 0), np.int64)


def new_snapshots(game: type[Game], *counts: int) -> Int64s:
    """Allocates an array of this shape whose members are snapshots."""
    return np.zeros((*counts, codes.snapshot_slots(game)), np.int64)


@lru_cache(maxsize=256)
def settings_for(setup: Setup, recording: bool) -> Int64s:
    game = setup.new_game()
    game.recording = recording
    return settings_of(game)


class Shuffle(NamedTuple):
    dealer: int
    hands: list[Cards]
    undealt: Cards
    lane: Lane  # with the keys of the deal's random streams, for `random_bits_for` and `random_bits_of_view`


def next_deal(setup: Setup, game: Game, number: int, wanted: Cards = -1) -> Shuffle:
    """Runs the engine's dealing as Python, for the next deal of game `number`. It leaves `game` as it stands.

    For single deals `number` may be an array of int64s, which wrap as compiled ones do. Each hand is then an array,
    which for a big pack holds Python's integers.
    Only the `wanted` cards are sure to be in the right hands, since it stops once their quarters are dealt.
    """
    job, lane, coming = Job(), Lane(), copy(game)
    for name, value in _job_fields(setup).items():
        setattr(job, name, value + [0] * MAX_CARDS if isinstance(value, list) else value)  # memory has zeros there
    quarters = [bit - bit % QUARTER_BITS for bit in job.pack[: job.pack_size]]
    places = [place for place, start in enumerate(quarters) if wanted >> start & LOWEST_QUARTER]
    job.to_deal = max(places, default=-1) + 1
    job.first, job.numbers = number, 0
    lane.index, lane.active, lane.fault, lane.room = 0, True, 0, [0] * codes.ROOMS
    coming.clear()
    coming.dealer = dealer_to_come(game)
    dealing.shuffle(job, lane, coming)
    if lane.fault:
        raise fault_error(setup, lane.fault, coming.dealer, setup.game_in_words(np.min(number), game.deals))
    return Shuffle(coming.dealer, coming.hands, coming.undealt, lane)
