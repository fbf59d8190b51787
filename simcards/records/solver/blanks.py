"""Deals in which some cards are not known.

Each such card is a *blank*: a bit beyond any pack, which rules carry around but never match.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from simcards.catalog.referee import Deal, Move, Referee, RuleBrokenError, snapshot
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Seat
from simcards.model.game import Game, decision_named
from simcards.model.hidden import known_to
from simcards.model.places import EVENT_SLOTS, SEEN_BY, accounted_for, cards_in, hidden_places, set_cards

FIRST_BLANK = 1 << 64
BLANKS = -FIRST_BLANK  # the set of all of them


@dataclass(frozen=True)
class Veil:
    """Turns the known cards of one place back into blanks, because a move takes one of them and nobody sees which."""

    made: int  # how many moves come before that one
    cards: Cards
    blanks: Cards


def substitute(game: type[Game], deal: Deal, cards: Mapping[Cards, Cards]) -> Deal:
    """The deal with each of some cards, or blanks, replaced by another wherever it appears."""
    replaced = sum(cards)

    def changed(held: Cards) -> Cards:
        return held & ~replaced | sum(cards[card] for card in each(held & replaced))

    def changed_move(move: Move) -> Move:
        affected = move.bit & replaced and not decision_named(game, move.decision).words
        return replace(move, bit=changed(move.bit)) if affected else move

    hands = [changed(hand) for hand in deal.hands]
    return Deal(deal.dealer, hands, changed(deal.undealt), [changed_move(move) for move in deal.moves])


def hidden_holdings(game: Game) -> list[Cards]:
    """The cards of each hidden place."""
    places = hidden_places(type(game))
    return [cards_in(game, place, seat) for place in places for seat in (game.seats if place.by_seat else (0,))]


class Trail:
    """One pass through a deal, which notes what that shows of the `unknown` cards or blanks.

    It stops at the first move that is refused, and keeps the `objection`. It is lenient: a move passes if some cards in
    place of the mover's blanks would make it legal.
    """

    def __init__(
        self,
        referee: Referee,
        deal: Deal,
        asker: Seat | None,
        unknown: Cards = BLANKS,
        veils: Sequence[Veil] = (),
    ) -> None:
        self.referee, self.game = referee, referee.game
        self._asker, self._unknown = asker, unknown
        self.objection: RuleBrokenError | None = None
        # The cards that each unknown card cannot be. Its keys are in the order in which they first came into a hand.
        self.barred: dict[Cards, Cards] = {}
        # The same, without what the last move added. That may be wrong: a hand of blanks seems to have to draw.
        self.surely_barred: dict[Cards, Cards] = {}
        self.seen_after: list[Cards] = []  # all that the asker had seen after no moves, after one, and so on
        self._in_sight = 0
        referee.start(deal)
        self._watch()
        self.seen_after.append(self.seen)
        for move in deal.moves:
            for veil in veils:
                if veil.made == referee.made:
                    self._draw(veil)
            self.objection = self.objection_to(move)
            if self.objection:
                return
            self.advance(move)

    @property
    def seen(self) -> Cards:
        """Every card and blank that the asker has seen."""
        return 0 if self._asker is None else self._in_sight | self.referee.card_events.seen_by(self._asker)

    def first_sighting(self, among: Cards) -> Cards:
        """All that the asker saw together, when it first saw any of these cards or blanks."""
        card_events = self.referee.card_events
        for cards, code in zip(card_events[::EVENT_SLOTS], card_events[1::EVENT_SLOTS], strict=True):
            if cards & among and code >> SEEN_BY + (self._asker or 0) & 1:
                return cards
        return among

    def objection_to(self, move: Move) -> RuleBrokenError | None:
        """None if the move could be legal, whatever the blanks in the mover's hand may turn out to be."""
        hands, hand = self.game.hands, self.game.hands[move.seat]
        objections = []
        for supposed in self._supposed_hands(move):
            hands[move.seat] = supposed
            objections.append(self.referee.objection(move))
            if objections[-1] is None:
                break
        hands[move.seat] = hand
        if not all(objections):
            return None
        return self.referee.complaint(move, self._objection_to_card(move) or str(objections[0]))

    def _supposed_hands(self, move: Move) -> Iterator[Cards]:
        """The hand as it is known, and then with cards that its blanks could be: all at once, and each alone."""
        game, hand = self.game, self.game.hands[move.seat]
        card = 0 if decision_named(type(game), move.decision).words else move.bit
        known = hand & ~BLANKS
        yield known if card & ~BLANKS else hand
        if hand & BLANKS and not card & BLANKS:
            possible = game.cards & ~accounted_for(game) & ~game.lacks[move.seat] & ~card
            yield known | possible
            yield from (known | other for other in each(possible))

    def _objection_to_card(self, move: Move) -> str | None:
        """A seat with only blanks may seem to have to draw, when the true fault is the card that it plays."""
        game = self.game
        if move.decision != "play" or game.over or not decision_named(type(game), game.decision).chance:
            return None
        playing = snapshot(game)
        playing.decision = "play"
        playing.hands[move.seat] &= move.bit
        return Referee(playing).objection(move)

    def advance(self, move: Move) -> None:
        self.surely_barred = dict(self.barred)
        self.referee.force(move)
        self._watch()
        self.seen_after.append(self.seen)

    def _watch(self) -> None:
        game = self.game
        for seat in game.seats:
            for card in each(game.hands[seat] & self._unknown):
                self.barred[card] = self.barred.get(card, 0) | game.lacks[seat]
        if self._asker is not None:
            self._in_sight |= known_to(game, self._asker)

    def _draw(self, veil: Veil) -> None:
        for place in hidden_places(type(self.game)):
            for seat in self.game.seats if place.by_seat else (0,):
                held = cards_in(self.game, place, seat)
                if held & veil.cards:
                    set_cards(self.game, place, seat, held & ~veil.cards | veil.blanks)
        self._watch()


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
