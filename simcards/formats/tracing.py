"""Finds a deal that fits a history in which cards move out of sight.

Each unknown card starts as a *blank*: a bit beyond any pack, which rules carry around but never match. When a move
names a card that is in no place yet, some blank must have been that card, and each is tried until the history holds
up to there. The blanks that are left are then given the remaining cards, at random among those that they could be.
"""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.game import Game, decision_named
from simcards.model.hidden import known_to
from simcards.model.places import cards_in, hidden_places
from simcards.run.referee import UNSEEN, Deal, Move, Referee, RuleBrokenError, snapshot

FIRST_BLANK = 1 << 64
BLANKS = -FIRST_BLANK  # the set of all of them


def substitute(game: type[Game], deal: Deal, cards: Mapping[Cards, Cards]) -> Deal:
    """The deal with each of some cards, or blanks, replaced by another wherever it appears."""
    replaced = sum(cards)

    def changed(held: Cards) -> Cards:
        return held & ~replaced | sum(cards[card] for card in each(held & replaced))

    moves = [
        move if decision_named(game, move.decision).words else replace(move, bit=changed(move.bit))
        for move in deal.moves
    ]
    return Deal(deal.dealer, [changed(hand) for hand in deal.hands], changed(deal.undealt), moves)


@dataclass
class Trail:
    """What one pass through a deal showed."""

    referee: Referee
    objection: RuleBrokenError | None = None  # to the move at which it stopped, if it did not reach the end
    barred: dict[Cards, Cards] = field(default_factory=dict)  # for each card or blank, what it cannot have been
    seen: Cards = 0  # every card and blank that the asker saw
    arrivals: list[Cards] = field(default_factory=list)  # the cards and blanks in the hands, by how long they have been

    def watch(self, asker: int | None, unknown: Cards) -> None:
        game = self.referee.game
        for seat in game.seats:
            for card in each(game.hands[seat] & unknown):
                if card not in self.barred:
                    self.arrivals.append(card)
                self.barred[card] = self.barred.get(card, 0) | game.lacks[seat]
        if asker is not None:
            self.seen |= known_to(game, asker)


def _objection(referee: Referee, move: Move) -> str | None:
    """A named card is judged without the blanks of its hand, since those could be whatever makes it legal."""
    game, hand = referee.game, referee.game.hands[move.seat]
    if not move.bit & BLANKS:
        game.hands[move.seat] = hand & ~BLANKS
    try:
        return referee.objection(move)
    finally:
        game.hands[move.seat] = hand


def follow(start: Game, deal: Deal, asker: int | None, unknown: Cards = BLANKS, face_down: int = 0) -> Trail:
    """Plays a deal's moves until one is refused."""
    trail = Trail(Referee(snapshot(start), face_down))
    trail.referee.start(deal)
    trail.watch(asker, unknown)
    for move in deal.moves:
        if objection := _objection(trail.referee, move):
            trail.objection = trail.referee.complaint(move, objection)
            break
        trail.referee.force(move)
        trail.watch(asker, unknown)
    if asker is not None:
        trail.seen |= trail.referee.journal.seen_by(asker)
    return trail


def match_cards(unknown: Cards, cards: Cards, barred: Mapping[Cards, Cards], luck: int) -> dict[Cards, Cards] | None:
    """Gives each unknown card or blank a card that it is not barred from being; None if that cannot be done."""
    shuffler, owners = random.Random(luck), dict[Cards, Cards]()

    def place(blank: Cards, tried: set[Cards]) -> bool:
        """Takes a card, moving its owner on to another if need be."""
        choices = list(each(cards & ~barred.get(blank, 0)))
        shuffler.shuffle(choices)
        for card in sorted(choices, key=lambda card: card in owners):
            if card not in tried:
                tried.add(card)
                if card not in owners or place(owners[card], tried):
                    owners[card] = blank
                    return True
        return False

    if not all(place(blank, set()) for blank in each(unknown)):
        return None
    return {blank: card for card, blank in owners.items()}


class Tracer:
    """Builds up a deal with blanks in it, a move at a time."""

    def __init__(self, start: Game, dealer: int, hands: Mapping[int, Cards], asker: int | None) -> None:
        self.start, self.asker = start, asker
        blanks = (FIRST_BLANK << number for number in range(start.cards.bit_count()))
        sizes = Referee(start).hand_sizes(dealer)
        dealt = [hands.get(seat) or sum(next(blanks) for _ in range(size)) for seat, size in enumerate(sizes)]
        undealt = sum(next(blanks) for _ in range(start.cards.bit_count() - sum(sizes)))
        self.deal = Deal(dealer, dealt, undealt)
        self.trail = follow(start, self.deal, asker)
        self._open_moves: list[int] = []  # those that the record gives as `?`

    @property
    def unplaced(self) -> Cards:
        """The cards that no blank has turned out to be."""
        return self.start.cards & ~sum(self.deal.hands) & ~self.deal.undealt

    def _with(self, move: Move) -> Deal:
        return replace(self.deal, moves=[*self.deal.moves, move])

    def _blanks_that_could_be(self, card: Cards, seat: int) -> Iterator[Cards]:
        """The seat's own first, and of those the oldest, since they could be the fewest other cards."""
        game, barred = self.trail.referee.game, self.trail.barred
        held = [blank for blank in self.trail.arrivals if blank & game.hands[seat]]
        yield from sorted(held, key=lambda blank: bool(barred[blank] & card))
        for place in hidden_places(type(game)):
            for owner in game.seats if place.by_seat else (0,):
                blanks = cards_in(game, place, owner) & BLANKS & ~game.hands[seat]
                yield from islice((blank for blank in each(blanks) if not barred.get(blank, 0) & card), 1)

    def _readings(self, move: Move) -> Iterator[Deal]:
        """The ways in which the history might go on with this move, the likeliest first."""
        game = self.trail.referee.game
        kind = type(game)
        if move.bit == UNSEEN:
            legal = 0 if game.over else self.trail.referee.legal()
            yield self._with(replace(move, bit=lowest(legal & BLANKS) or lowest(legal) or FIRST_BLANK))
            return
        if decision_named(kind, move.decision).words or not move.bit & game.cards:
            yield self._with(move)
            return
        card = lowest(move.bit & self.unplaced)
        placed = [copy for copy in each(move.bit) if not copy & self.unplaced]
        yield from (self._with(replace(move, bit=copy)) for copy in placed if not copy & game.played)
        if card:
            for blank in self._blanks_that_could_be(card, move.seat):
                yield substitute(kind, self._with(replace(move, bit=card)), {blank: card})
        yield self._with(replace(move, bit=lowest(move.bit)))
        for copy in placed:  # it may have come by an earlier move that was not seen
            for earlier in reversed(self._open_moves):
                yield self._swapped(earlier, copy, move)

    def _swapped(self, earlier: int, card: Cards, move: Move) -> Deal:
        """The history with `card` in place of what an unseen move was taken to be, and the other way round after it."""
        other, moves = self.deal.moves[earlier].bit, self.deal.moves
        later = [
            replace(one, bit={card: other, other: card}.get(one.bit, one.bit)) if number in self._open_moves else one
            for number, one in enumerate(moves[earlier:], earlier)
        ]
        return replace(self.deal, moves=[*moves[:earlier], *later, replace(move, bit=card)])

    def add(self, move: Move) -> None:
        """Raises the objection to the likeliest reading, if none holds."""
        objections = []
        for deal in self._readings(move):
            trail = follow(self.start, deal, self.asker)
            if trail.objection is None:
                self._open_moves += [len(self.deal.moves)] if move.bit == UNSEEN else []
                self.deal, self.trail = deal, trail
                return
            objections.append(trail.objection)
        raise objections[0]

    def completed(self, luck: int) -> Deal | None:
        """With a card for every blank; None if the cards cannot be shared out."""
        blanks = (sum(self.deal.hands) | self.deal.undealt) & BLANKS
        cards = match_cards(blanks, self.unplaced, self.trail.barred, luck)
        return None if cards is None else substitute(type(self.start), self.deal, cards)
