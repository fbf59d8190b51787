"""Deals in which some cards are not known.

A *blank* is the placeholder for an unknown card. It is a bit beyond any pack, so rules carry it from place to place
like a card, but it has no suit or rank. A `PartialDeal` is a deal with blanks, and a `Trail` is one pass through it.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Self

from simcards.catalog.referee import Deal, Move, Referee, RuleBrokenError, pending_decision, snapshot
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Seat
from simcards.model.game import Game
from simcards.model.packs import MOST_BITS
from simcards.model.places import EVENT_SLOTS, SEEN_BY, accounted_for, cards_in, hidden_places, known_to, set_cards
from simcards.model.roles import pack_of
from simcards.model.steps import begin_deal

FIRST_BLANK = 1 << MOST_BITS
BLANKS = -FIRST_BLANK  # the set of all of them


@dataclass(frozen=True)
class Veil:
    """Turns the known cards of one place back into blanks, because a move takes one of them and nobody sees which."""

    made: int  # how many moves come before that one
    cards: Cards
    blanks: Cards

    def drawn_over(self, held: Cards) -> Cards:
        return held & ~self.cards | self.blanks if held & self.cards else held


def substitute(game: type[Game], deal: Deal, cards: Mapping[Cards, Cards]) -> Deal:
    """Returns the deal with each of some cards, or blanks, replaced by another wherever it appears."""
    replaced = sum(cards)

    def changed(held: Cards) -> Cards:
        return held & ~replaced | sum(cards[card] for card in each(held & replaced))

    def changed_move(move: Move) -> Move:
        affected = move.bit & replaced and not move.kind(game).words
        return replace(move, bit=changed(move.bit)) if affected else move

    hands = [changed(hand) for hand in deal.hands]
    return Deal(deal.dealer, hands, changed(deal.undealt), [changed_move(move) for move in deal.moves])


def hidden_holdings(game: Game) -> list[Cards]:
    """Returns the cards of each hidden place."""
    places = hidden_places(type(game))
    return [cards_in(game, place, seat) for place in places for seat in place.owners(game)]


def change_hidden(game: Game, change: Callable[[Cards], Cards]) -> None:
    """Applies a function to the cards of each hidden place."""
    for place in hidden_places(type(game)):
        for seat in place.owners(game):
            set_cards(game, place, seat, change(cards_in(game, place, seat)))


def match_cards(unknown: Cards, cards: Cards, barred: Mapping[Cards, Cards], sample: int) -> dict[Cards, Cards] | None:
    """Gives each unknown card or blank a card that it is not barred from being; None if that cannot be done.

    This is bipartite matching by augmenting paths (Kuhn, 1955), with the edges in an order that `sample` seeds.
    """
    shuffler, owners = random.Random(sample), dict[Cards, Cards]()
    listed = list(each(cards))

    def augment(blank: Cards, tried: set[Cards]) -> bool:
        forbidden = barred.get(blank, 0)
        choices = [card for card in listed if not card & forbidden]
        shuffler.shuffle(choices)
        for card in sorted(choices, key=lambda card: card in owners):
            if card not in tried:
                tried.add(card)
                if card not in owners or augment(owners[card], tried):
                    owners[card] = blank
                    return True
        return False

    if not all(augment(blank, set()) for blank in each(unknown)):
        return None
    return {blank: card for card, blank in owners.items()}


@dataclass(frozen=True)
class PartialDeal:
    """A deal with blanks, and the moves that have been read so far."""

    start: Game
    deal: Deal
    next_blank: Cards  # the lowest that has not been used
    veils: tuple[Veil, ...] = ()
    guesses: tuple[int, ...] = ()  # the indices of the moves that the position gives as `?`

    @classmethod
    def before_any_move(cls, start: Game, dealer: Seat, known: Mapping[Seat, Cards]) -> Self:
        """Deals the known cards to their seats, and blanks in place of all others."""
        size = start.cards.bit_count()
        blanks = (FIRST_BLANK << number for number in range(size))

        def filled(held: Cards, room: int) -> Cards:
            return held | sum(next(blanks) for _ in range(room - held.bit_count()))

        sizes = Referee(start).hand_sizes(dealer)
        hands = [filled(known.get(seat, 0), room) for seat, room in enumerate(sizes)]
        return cls(start, Deal(dealer, hands, filled(0, size - sum(sizes))), FIRST_BLANK << size)

    @property
    def _shares(self) -> list[Veil]:
        """Each set of blanks, with the cards that they stand for between them."""
        dealt = sum(self.deal.hands) | self.deal.undealt
        return [Veil(0, self.start.cards & ~dealt, dealt & BLANKS), *self.veils]

    @property
    def unplaced(self) -> Cards:
        """The cards that some blank stands for."""
        return sum(share.cards for share in self._shares)

    def blanks_for(self, card: Cards) -> Cards:
        """Returns the blanks that could be this card."""
        return sum(share.blanks for share in self._shares if share.cards & card)

    def then(self, move: Move) -> Self:
        return replace(self, deal=replace(self.deal, moves=[*self.deal.moves, move]))

    def then_guessing(self, move: Move) -> Self:
        return replace(self.then(move), guesses=(*self.guesses, len(self.deal.moves)))

    def veiling(self, cards: Cards) -> Self:
        """Makes these cards blanks again, from the next move on."""
        next_blank = self.next_blank << cards.bit_count()
        veil = Veil(len(self.deal.moves), cards, next_blank - self.next_blank)
        return replace(self, veils=(*self.veils, veil), next_blank=next_blank)

    def naming(self, blank: Cards, card: Cards) -> Self:
        veils = tuple(Veil(veil.made, veil.cards & ~card, veil.blanks & ~blank) for veil in self.veils)
        return replace(self, deal=substitute(type(self.start), self.deal, {blank: card}), veils=veils)

    def guessing_again(self, index: int, card: Cards) -> Self:
        """Guesses `card` for one move. The later guesses swap it with the card that was guessed there before."""
        other, moves = self.deal.moves[index].bit, list(self.deal.moves)
        for later in self.guesses[self.guesses.index(index) :]:
            swapped = {card: other, other: card}.get(moves[later].bit, moves[later].bit)
            moves[later] = replace(moves[later], bit=swapped)
        return replace(self, deal=replace(self.deal, moves=moves))

    def completed(self, barred: dict[Cards, Cards], sample: int) -> Deal | None:
        """Returns the deal with a card for every blank; None if the cards cannot be shared out."""
        all_barred = {
            blank: ~share.cards | barred.get(blank, 0) for share in self._shares for blank in each(share.blanks)
        }
        cards = match_cards(sum(all_barred), self.unplaced, all_barred, sample)
        return None if cards is None else substitute(type(self.start), self.deal, cards)


class Trail:
    """One pass through a deal, which notes what that shows of the `unknown` cards or blanks.

    It stops at the first move that is refused, and keeps the `objection`. It is lenient: a move passes if some cards in
    place of the mover's blanks would make it legal.
    """

    def __init__(
        self, referee: Referee, deal: Deal, asker: Seat | None, unknown: Cards = BLANKS, veils: Sequence[Veil] = ()
    ) -> None:
        self.referee, self.game = referee, referee.game
        self._asker, self._unknown = asker, unknown
        self.objection: RuleBrokenError | None = None
        # The cards that each unknown card cannot be. Its keys are in the order in which they first came into a hand.
        self.barred: dict[Cards, Cards] = {}
        # The same, without what the last move added. That may be wrong: a hand of blanks seems to have to draw.
        self.surely_barred: dict[Cards, Cards] = {}
        self.seen = 0  # every card and blank that the asker has seen
        self.seen_after: list[Cards] = []  # the same after no moves, after one, and so on
        self._watched: dict[Seat, tuple[Cards, Cards]] = {}  # each hand's unknown cards and `lacks`, as last noted
        self._events_read = 0
        referee.hand_out(deal)
        self.previous = snapshot(self.game)  # as it was before the last move, or before the deal's `start`
        begin_deal(self.game)
        self._watch()
        self.seen_after.append(self.seen)
        for move, following in zip_longest(deal.moves, deal.moves[1:]):
            for veil in veils:
                if veil.made == referee.made:
                    change_hidden(self.game, veil.drawn_over)
                    self._watch()
            self.objection = self.objection_to(move)
            if self.objection:
                return
            self.advance(move, following)

    def first_sighting(self, among: Cards) -> Cards:
        """Returns all that the asker saw together, when it first saw any of these cards or blanks."""
        return next((cards for cards in self._sightings(0) if cards & among), among)

    def _sightings(self, start: int) -> Iterator[Cards]:
        """Yields the cards of each card event that the asker saw, from this slot on."""
        events = self.referee.card_events
        for slot in range(start, len(events), EVENT_SLOTS):
            if events[slot + 1] >> SEEN_BY + (self._asker or 0) & 1:
                yield events[slot]

    def _possible(self, seat: Seat) -> Cards:
        """Returns the cards that the blanks in a hand could be."""
        game = self.game
        return game.cards & ~accounted_for(game) & ~game.lacks[seat] if game.hands[seat] & BLANKS else 0

    def objection_to(self, move: Move) -> RuleBrokenError | None:
        """Returns None if the move could be legal, whatever the blanks in the mover's hand may turn out to be."""
        hands, hand = self.game.hands, self.game.hands[move.seat]
        objections = []
        for supposed in self._supposed_hands(move):
            hands[move.seat] = supposed
            objections.append(self.referee.objection(move))
            hands[move.seat] = hand
            if objections[-1] is None:
                return None
        return self.referee.refusal(move, self._objection_to_card(move) or str(objections[0]))

    def _supposed_hands(self, move: Move) -> Iterator[Cards]:
        """Yields the hand as it is known, and then with cards that its blanks could be: all at once, and each alone."""
        hand = self.game.hands[move.seat]
        if move.bit & BLANKS:
            yield hand
            return
        known = hand & ~BLANKS
        yield known
        card = 0 if move.kind(type(self.game)).words else move.bit
        if possible := self._possible(move.seat) & ~card:
            yield known | possible
            yield from (known | other for other in each(possible))

    def _objection_to_card(self, move: Move) -> str | None:
        """Returns the true fault of a card, where a seat with only blanks merely seems to have to draw."""
        game = self.game
        if move.decision != "play" or game.over or not pending_decision(game).chance:
            return None
        playing = snapshot(game)
        playing.decision = "play"
        playing.hands[move.seat] &= move.bit
        return Referee(playing).objection(move)

    def advance(self, move: Move, following: Move | None = None) -> None:
        """Makes a move. A seat that says stop in the `following` one holds cards to go on with meanwhile."""
        self.surely_barred = dict(self.barred)
        if following is None:
            self.previous = snapshot(self.game)
        if following and following.bit == pack_of(type(self.game)).stop:
            provided = self._possible(following.seat)
            self.game.hands[following.seat] |= provided
            self.referee.force(move)
            self.game.hands[following.seat] &= ~provided
        else:
            self.referee.force(move)
        self._watch()
        self.seen_after.append(self.seen)

    def _watch(self) -> None:
        game = self.game
        for seat in game.seats:
            unknown, lacks = game.hands[seat] & self._unknown, game.lacks[seat]
            if self._watched.get(seat) != (unknown, lacks):
                self._watched[seat] = unknown, lacks
                for card in each(unknown):
                    self.barred[card] = self.barred.get(card, 0) | lacks
        if self._asker is not None:
            self.seen |= known_to(game, self._asker)
            for cards in self._sightings(self._events_read):
                self.seen |= cards
            self._events_read = len(self.referee.card_events)
