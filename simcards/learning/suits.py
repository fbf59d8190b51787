"""Finds out whether a game's suits count, so that no tip speaks of them where they do not."""

from functools import lru_cache
from random import Random

from simcards.catalog import registry
from simcards.catalog.referee import Deal, Move, Referee
from simcards.catalog.setup import Setup
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.game import decision_named

MOVES_TRIED = 5000  # a rule about suits that shows in none of so many is too rare for a tip

Swaps = dict[Cards, Cards]  # for each card, the one that stands in for it


def _shuffled(cards: list[Cards], luck: Random) -> list[Cards]:
    """Only `random` is sure to give the same in every release of Python."""
    return sorted(cards, key=lambda _: luck.random())


def _swapped(moves: Moves, swaps: Swaps) -> Moves:
    return sum(swaps.get(move, move) for move in each(moves))


def _random_deal(referee: Referee, luck: Random) -> Deal:
    pack = _shuffled(list(each(referee.game.cards)), luck)
    hands = [sum(pack.pop() for _ in range(size)) for size in referee.hand_sizes(dealer=0)]
    return Deal(0, hands, sum(pack))


def _swaps_within_ranks(subject: Setup, cards: Cards, luck: Random) -> Swaps:
    swaps: Swaps = {}
    for rank in sorted({subject.pack.same_rank(card) & cards for card in each(cards)}):
        swaps |= zip(each(rank), _shuffled(list(each(rank)), luck), strict=True)
    return swaps


def _goes_alike(subject: Setup, luck: Random, most_moves: int) -> tuple[bool, int]:
    """Whether a random deal goes the same way once the cards of each rank have swapped suits, and the moves tried."""
    first, twin = Referee(subject.new_game()), Referee(subject.new_game())
    game, deal = first.game, _random_deal(first, luck)
    swaps = _swaps_within_ranks(subject, game.cards, luck)
    first.start(deal)
    twin.start(Deal(0, [_swapped(hand, swaps) for hand in deal.hands], _swapped(deal.undealt, swaps)))
    while not game.over and first.made < most_moves:
        stand_ins = {} if decision_named(type(game), game.decision).words else swaps
        if _choice(twin, {}) != _choice(first, stand_ins):
            return False, first.made
        move = _shuffled(list(each(first.legal())), luck)[0]
        twin.force(Move(game.turn, game.decision, _swapped(move, stand_ins)))
        first.force(Move(game.turn, game.decision, move))
    return not game.over or (bool(twin.game.over) and first.finish() == twin.finish()), first.made


def _choice(referee: Referee, swaps: Swaps) -> tuple[int, str, Moves] | None:
    game = referee.game
    return None if game.over else (game.turn, game.decision, _swapped(referee.legal(), swaps))


@lru_cache(maxsize=256)
def suits_are_idle(subject: Setup) -> bool:
    """Whether the pack has several suits, and the rules make nothing of them."""
    luck, moves_left, alike = Random(0), MOVES_TRIED, len(subject.pack.suits) > 1
    with registry.blaming(subject.plugins):
        while alike and moves_left > 0:
            alike, made = _goes_alike(subject, luck, moves_left)
            moves_left -= max(made, 1)
    return alike
