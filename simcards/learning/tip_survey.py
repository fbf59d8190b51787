"""Finds what is worth naming in a game, by experiments on some random deals that are always the same."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from random import Random
from typing import cast

from simcards.catalog import plugins
from simcards.catalog.referee import Deal, Move, Referee, snapshot
from simcards.catalog.setup import Setup
from simcards.learning.policy.move_features import suits_named
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named
from simcards.model.tricks import TrickGame

MOVES_TRIED = 1500  # a rule that shows in none of so many is too rare for a tip
DEALS_APPRAISED = 4  # in which the worth of each card is tried
MOST_NOTABLE = 4  # cards. Where there are more, none stands out.

Swaps = dict[Cards, Cards]  # for each card, and for each suit as a whole, the one that takes its place


@dataclass(frozen=True)
class Landmarks:
    """What tips may name."""

    suits_are_idle: bool  # the pack has several suits, and the rules make nothing of them
    suits: tuple[Cards, ...]  # those that no other suit can stand in for
    cards: tuple[Cards, ...]  # that are worth more or less to their taker than their suit and their rank are
    bids: frozenset[str]  # the fields by seat that hold a number of tricks before any is played


@dataclass
class _Sample:
    """A random deal."""

    deal: Deal
    legal: list[Moves] = field(default_factory=list)  # before each move
    scores: list[int] = field(default_factory=list)
    first_lead: TrickGame | None = None  # the game before any card is laid


def _shuffled(cards: Moves, random: Random) -> list[Moves]:
    """Shuffles a set's members by `random.random`, which alone is sure to be the same in every release of Python."""
    return sorted(each(cards), key=lambda _: random.random())


def _unwatched(setup: Setup) -> Referee:
    referee = Referee(setup.new_game())
    referee.game.watching = False
    return referee


def _samples(setup: Setup, random: Random) -> Iterator[_Sample]:
    moves = 0
    while moves < MOVES_TRIED:
        referee = _unwatched(setup)
        game, pack = referee.game, _shuffled(referee.game.cards, random)
        hands = [sum(pack.pop() for _ in range(size)) for size in referee.hand_sizes(dealer=0)]
        sample = _Sample(Deal(0, hands, sum(pack)))
        referee.start(sample.deal)
        while not game.over:
            if isinstance(game, TrickGame) and game.decision == "play" and not sample.first_lead:
                sample.first_lead = cast(TrickGame, snapshot(game))
            sample.legal.append(referee.legal())
            sample.deal.moves.append(Move(game.turn, game.decision, _shuffled(sample.legal[-1], random)[0]))
            referee.force(sample.deal.moves[-1])
        sample.scores = referee.finish()
        moves += referee.made + 1
        yield sample


def _goes_alike(setup: Setup, sample: _Sample, swaps: Swaps, *, strictly: bool) -> bool:
    """Plays a deal's twin, in which cards have changed places, and says whether it ends with the same scores. Only if
    `strictly` need its moves be legal: who leads first in Hearts gives no tip cause to tell clubs from diamonds."""
    twin, deal = _unwatched(setup), sample.deal

    def swapped(moves: Moves, decision: str = "") -> Moves:
        if not decision or not (kind := decision_named(type(twin.game), decision)).words:
            return sum(swaps.get(move, move) for move in each(moves))
        suits = suits_named(type(twin.game), kind)
        places = (place for place in range(len(suits)) if moves >> place & 1)
        return sum(1 << (suits.index(swaps[suits[place]]) if suits[place] in swaps else place) for place in places)

    with suppress(Exception):  # rules may fail in any way on a move that they never allow
        twin.start(Deal(0, list(map(swapped, deal.hands)), swapped(deal.undealt)))
        for move, legal in zip(deal.moves, sample.legal, strict=True):
            if twin.game.over or twin.game.decision != move.decision:
                return False
            if strictly and (twin.game.turn, twin.legal()) != (move.seat, swapped(legal, move.decision)):
                return False
            twin.game.turn = move.seat
            twin.force(Move(move.seat, move.decision, swapped(move.bit, move.decision)))
        return twin.finish() == sample.scores
    return False


def _within_ranks(setup: Setup, cards: Cards, random: Random) -> Swaps:
    ranks = sorted({setup.pack.same_rank(card) & cards for card in each(cards)})
    return {card: other for rank in ranks for card, other in zip(each(rank), _shuffled(rank, random), strict=True)}


def _lone_suits(setup: Setup, cards: Cards, samples: list[_Sample]) -> tuple[Cards, ...]:
    """Gives the suits that no symmetry moves. It tries each exchange of two, and the rotation of all."""
    lone = suits = [suit for suit in setup.pack.suits if suit & cards]
    for cycle in (suits, *map(list, combinations(suits, 2))):
        if len(cycle) > 1 and set(cycle) & set(lone) and len({(suit & cards).bit_count() for suit in cycle}) == 1:
            swaps = dict(zip(cycle, cycle[1:] + cycle[:1], strict=True))
            for suit, other in list(swaps.items()):
                swaps |= zip(each(suit & cards), each(other & cards), strict=True)
            if all(_goes_alike(setup, sample, swaps, strictly=False) for sample in samples):
                lone = [suit for suit in lone if suit not in cycle]
    return tuple(lone)


def _worth(first_lead: TrickGame, card: Cards) -> int:
    """Gives the score of a seat that has taken this card alone, as the first trick."""
    game = cast(TrickGame, snapshot(first_lead))
    game.trick = card
    game.give_trick(game.turn)
    game.tally()
    return game.score(game.turn)


def _notable_cards(setup: Setup, cards: Cards, leads: list[TrickGame]) -> list[Cards]:
    pack = setup.pack
    with suppress(Exception):  # rules may fail in any way on a trick of one card
        worths = {card: tuple(_worth(game, card) for game in leads[:DEALS_APPRAISED]) for card in each(cards)}

        def stands_out(card: Cards, like: Cards) -> bool:
            return 2 * sum(worths[card] == worths[other] for other in each(cards & like)) <= (cards & like).bit_count()

        suited = each(cards & ~pack.extras)
        return [
            card for card in suited if stands_out(card, pack.suit_of(card)) and stands_out(card, pack.same_rank(card))
        ]
    return []


def _bids(leads: list[TrickGame]) -> Iterator[str]:
    for name, spec in layout(type(leads[0]) if leads else Game).fields.items():
        values = [value for game in leads for value in getattr(game, name)] if spec.by_seat and not spec.role else []
        if any(values) and all(type(value) is int and 0 <= value <= leads[0].cards_each for value in values):
            yield name


def landmarks_of(setup: Setup) -> Landmarks:
    random, cards = Random(0), setup.new_game().cards
    with plugins.blaming():
        samples = list(_samples(setup, random))
    twins = (_goes_alike(setup, sample, _within_ranks(setup, cards, random), strictly=True) for sample in samples)
    are_idle, suits = len(setup.pack.suits) > 1 and all(twins), _lone_suits(setup, cards, samples)
    leads = [sample.first_lead for sample in samples if sample.first_lead]
    notable = {
        setup.pack.read(setup.pack.name(card)) for card in _notable_cards(setup, cards, leads) if card & sum(suits)
    }
    return Landmarks(are_idle, suits, tuple(sorted(notable)) * (len(notable) <= MOST_NOTABLE), frozenset(_bids(leads)))
