"""Reads games move by move from the engine's logs."""

import contextlib
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from simcards.catalog.plugins import blaming
from simcards.catalog.referee import Deal, Move, Referee, RuleBrokenError
from simcards.catalog.setup import Setup
from simcards.engine import job as codes
from simcards.model.game import Game
from simcards.model.roles import pack_of
from simcards.model.steps import dealer_to_come
from simcards.scheduler.play import play
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

LOG_ROOM = 80  # entries that most deals need
DEALS_IN_A_LOG = 24  # and deals that most matches do

Entries = TypeVar("Entries", int, Int64s)  # of a log: one, or many


def _decision_number(entry: Entries) -> Entries:
    return entry >> codes.LOG_DECISION & codes.DECISION_BITS


def hand_entries(game: Game) -> int:
    """Counts the entries that the hands take, before a deal's moves."""
    return game.players * pack_of(type(game)).int64s


def _dealt(game: Game, entries: list[int]) -> Deal:
    """Gives the game's next deal, before any move, from the entries of its hands."""
    hands = pack_of(type(game)).from_int64s(entries)
    return Deal(dealer_to_come(game), hands, game.cards & ~sum(hands))


def _next_entry(entries: Iterator[int]) -> int:
    for entry in entries:
        return entry
    raise RuleBrokenError("it goes on after the end")


def _read_log(game: Game, log: list[int]) -> list[Deal]:
    """Gives the deals of one game. It plays `game` through them, to learn where each ends."""
    referee, deals, entries = Referee(game), [], iter(log[1 : log[0]])
    for first_hand in entries:
        hands = [first_hand, *(_next_entry(entries) for _ in range(hand_entries(game) - 1))]
        deal = _dealt(game, hands)
        referee.start(deal)
        while not game.over:
            deal.moves.append(Move.from_log(_next_entry(entries), game.decision))
            referee.play(deal.moves[-1])
        referee.finish()
        deals.append(deal)
    return deals


def play_logs(setup: Setup, numbers: range) -> Int64s:
    return play(setup, numbers, log=LOG_ROOM * (DEALS_IN_A_LOG if setup.in_match else 1)).logs


@contextlib.contextmanager
def replaying(setup: Setup) -> Iterator[None]:
    """Blames the plugin if the referee objects to a logged move within the block."""
    try:
        with blaming():
            yield
    except RuleBrokenError as error:
        raise InputError(f"{setup.game} plays differently as Python than compiled: {error}.") from None


def read_logs(setup: Setup, logs: Int64s) -> list[list[Deal]]:
    """Gives the deals of each game."""
    with replaying(setup):
        return [_read_log(setup.new_game(), log) for log in logs.tolist()]


def logged_games(setup: Setup, numbers: range) -> list[list[Deal]]:
    return read_logs(setup, play_logs(setup, numbers))


def logged_deals(setup: Setup, numbers: range) -> list[Deal]:
    """Gives single deals as the engine tells of them. Unlike `logged_games`, it runs no rule as Python."""
    game, names = setup.new_game(), [kind.name for kind in setup.definition.game.decisions]
    deals = []
    for log in play_logs(setup, numbers).tolist():
        hands, entries = log[1 : 1 + hand_entries(game)], log[1 + hand_entries(game) : log[0]]
        deal = _dealt(game, hands)
        deal.moves.extend(Move.from_log(entry, names[_decision_number(entry)]) for entry in entries)
        deals.append(deal)
    return deals


def move_entries(setup: Setup, logs: Int64s) -> Int64s:
    """Gives a row for each single deal's log: an entry for each move, and 0 once it is over."""
    return logs[:, 1 + hand_entries(setup.new_game()) : logs[:, 0].max()]


def choice_counts(setup: Setup, numbers: range) -> Int64s:
    """Gives a row for each single deal: how many moves were legal at each move, or 0 if no player made it."""
    entries = move_entries(setup, play_logs(setup, numbers))
    by_chance = np.array([kind.chance for kind in setup.definition.game.decisions])
    counts = entries >> codes.LOG_CHOICES & codes.CHOICES_BITS
    counts[by_chance[_decision_number(entries)]] = 0
    return counts


def trick_takers(setup: Setup, numbers: range) -> tuple[Int64s, Int64s]:
    """Gives, for each trick of some single deals, its number in its deal, from 1, and the seat that took it."""
    takers = move_entries(setup, play_logs(setup, numbers)) >> codes.LOG_TAKERS
    deals, _, seats = np.nonzero(takers[:, :, None] >> np.arange(setup.players) & 1)
    return np.arange(len(deals)) - np.searchsorted(deals, deals) + 1, seats
