"""Pilot runs, always on the same games, that show what a set-up has to study: whether its matches end, and whether the
moves that its bots are forced to make can ever be made."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from simcards.catalog.referee import Move, move_text
from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.model.bits import each
from simcards.runner.faults import EndlessMatchError, declares_match
from simcards.scheduler.logs import logged_games, move_entries, play_logs
from simcards.scheduler.play import play
from simcards.support.errors import InputError

PILOT_MATCHES = 64
LONGEST_MATCH = 1000  # deals. A match that nobody declared is left out if it can take longer.
DEALS_AT_ONCE, PILOT_DEALS = 500, 50_000  # in which a forced move must come up


@lru_cache(maxsize=64)
def _pilot_matches_end(setup: Setup) -> bool:
    try:
        play(setup, range(PILOT_MATCHES), most_deals=LONGEST_MATCH)
    except EndlessMatchError:
        return False
    return True


def has_matches(setup: Setup) -> bool:
    """Says whether a command about this set-up's deals may also play matches that nobody asked for.

    A game that says nothing about matches plays them to a total of 100, which its totals may never reach.
    """
    if not setup.suits("match"):
        return False
    if setup.definition.built_in or declares_match(setup):
        return True
    pilot = replace(setup, unit="match", seed=0, replica=0)
    bots = ["random", *(bot.name for bot in setup.definition.bots)]
    return all(_pilot_matches_end(pilot.with_bots([bot])) for bot in bots)


def _moves_made(pilot: Setup) -> Iterator[Move]:
    """Yields the moves of first deals, and then those of matches, whose later deals may have others."""
    names, deals = [kind.name for kind in pilot.definition.game.decisions], replace(pilot, unit="deal")
    decision_and_move = codes.DECISION_BITS << codes.LOG_DECISION | codes.MOVE_BITS
    for first in range(0, PILOT_DEALS if pilot.suits("deal") else 0, DEALS_AT_ONCE):
        entries = move_entries(deals, play_logs(deals, range(first, first + DEALS_AT_ONCE)))
        for entry in np.unique(entries[entries != 0] & decision_and_move).tolist():
            yield Move.from_log(entry, names[entry >> codes.LOG_DECISION])
    for number in range(PILOT_MATCHES if pilot.in_match else 0):
        for deal in logged_games(pilot, range(number, number + 1))[0]:
            yield from deal.moves


@lru_cache(maxsize=256)
def _is_ever_made(setup: Setup, move: str) -> bool:
    return any(made.text(setup.definition.game) == move for made in _moves_made(setup))


def check_forced_moves(setup: Setup) -> None:
    """Refuses a bot such as `heuristic+pass:QS` where nobody passes, since its name would say what it never does."""
    game, at_random = setup.definition.game, replace(setup, seed=0, replica=0).with_bots("random")
    for player in setup.seated:
        for kind, chooser in zip(game.decisions, player.choosers, strict=True):
            for move in (move_text(game, kind.name, bit) for bit in each(chooser.forced)):
                if not _is_ever_made(at_random, move):
                    raise InputError(
                        f"the bot {player.name} can never play {move}: with these options, players and hands, that "
                        f"move does not come up in {PILOT_DEALS:,} deals of {setup.game}."
                    )
