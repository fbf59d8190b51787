"""Works out whose turn each move of a position was, and of which kind, where that is not said.

The moves are played roughly: unknown cards are blanks, and nothing is checked but the turn. A card can have been played
by a seat if, supposing that the seat holds it, the move before gives it the turn. So a hidden hand can leave several
*readings* of the same moves, which the solver proper must then judge.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from simcards.catalog.referee import UNSEEN, Deal, Move, Referee, snapshot
from simcards.catalog.trials import giving_up_on_mistakes
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.decisions import STOP, Moves, Seat
from simcards.model.game import Game, decision_named
from simcards.model.places import accounted_for, cards_in, hidden_places, set_cards
from simcards.model.steps import begin_deal
from simcards.records.solver.blanks import BLANKS, FIRST_BLANK
from simcards.records.solver.clues import Clues
from simcards.records.typed_moves import TypedMove, read_move
from simcards.support.errors import InputError

MOST_STEPS = 1500  # beyond one for each move. Only a game that skips players unseen comes near it.
_DEALING = 0  # in place of a last move, before the first


class TooManyReadingsError(Exception):
    """The search was given up."""


@dataclass(frozen=True)
class Reading:
    moves: tuple[Move, ...]
    reaches_the_asker: bool  # whose turn it then seems to be


@dataclass(frozen=True)
class _Way:
    """The first moves of a reading. The last is not yet made, since whom it gives the turn rests on the next."""

    game: Game
    last: Moves
    moves: tuple[Move, ...]


def _swap(game: Game, card: Cards, blank: Cards) -> None:
    """A card that is in no place yet just takes that of the blank."""
    for place in hidden_places(type(game)):
        for seat in game.seats if place.by_seat else (0,):
            held = cards_in(game, place, seat)
            gained = (card if held & blank else 0) | (blank if held & card else 0)
            set_cards(game, place, seat, held & ~card & ~blank | gained)


def _bring(game: Game, copies: Cards, among: Cards, fixed: Cards) -> Cards:
    """Has a copy of a card be one of some cards and blanks, without moving the `fixed`. Gives it, or else nothing."""
    if copies & among:
        return lowest(copies & among)
    free = copies & game.cards & ~game.played & ~fixed
    card, blank = lowest(free & ~accounted_for(game) or free), lowest(among & BLANKS & ~fixed)
    if not (card and blank):
        return 0
    _swap(game, card, blank)
    return card


def _going_on(game: Game, last: Moves) -> Game | None:
    """Makes the last move. None if the rules cannot cope with it."""
    with giving_up_on_mistakes():
        if last == _DEALING:
            begin_deal(game)
        else:
            game.play(last)
        return game
    return None


class TurnReader:
    """Unless cards move `out_of_sight`, those of a given hand are known to have been there all along."""

    def __init__(self, clues: Clues, typed: Sequence[TypedMove], out_of_sight: bool) -> None:
        self._clues, self._typed, self._kind = clues, typed, type(clues.start)
        self._known = {} if out_of_sight else clues.hands
        self.dead_end: tuple[int, str] = (-1, "")  # the furthest: how many moves come before it, and what is wrong

    def readings(self) -> Iterator[Reading]:
        ways = [self._dealt()]
        for _ in range(len(self._typed) + MOST_STEPS):
            if not ways:
                return
            way = ways.pop()
            if len(way.moves) == len(self._typed):
                yield Reading(way.moves, self._reaches_the_asker(way))
            else:
                ways += reversed(self._further(way))
        raise TooManyReadingsError

    def _dealt(self) -> _Way:
        clues = self._clues
        blanks = (FIRST_BLANK << number for number in range(clues.start.cards.bit_count()))
        hands = [self._known.get(seat, 0) for seat in clues.start.seats]
        for seat, size in enumerate(clues.sizes):
            hands[seat] |= sum(next(blanks) for _ in range(size - hands[seat].bit_count()))
        undealt = sum(next(blanks) for _ in range(clues.start.cards.bit_count() - sum(clues.sizes)))
        referee = Referee(snapshot(clues.start))
        referee.hand_out(Deal(clues.dealer, hands, undealt))
        referee.game.watching = False
        return _Way(referee.game, _DEALING, ())

    def _fixed(self, way: _Way) -> Cards:
        """What no supposition may move: the known cards, and one that the last move takes."""
        is_word = bool(way.moves and decision_named(self._kind, way.moves[-1].decision).words)
        takes_it = not is_word and way.last & accounted_for(way.game)
        return sum(self._known.values()) | (way.last if takes_it else 0)

    def _meaning(self, typed: TypedMove, decision: str) -> Moves | None:
        with contextlib.suppress(InputError):
            named, move = read_move(self._kind, decision, typed.text)
            return move if named == decision else None
        return None

    def _further(self, way: _Way) -> list[_Way]:
        """The ways to go on with the next move."""
        typed, due = self._typed[len(way.moves)], _going_on(snapshot(way.game), way.last)
        seats = way.game.seats if typed.seat is None else [typed.seat]
        card = self._meaning(typed, "play")
        found = [play for seat in seats if card and (play := self._playing(way, seat, card))]
        if due and not due.over and due.turn in seats and (not found or self._may_be_no_play(way)):
            move = self._meaning(typed, due.decision)
            if move == UNSEEN or (move and due.decision != "play"):
                found.append(self._deciding(way, due, move))
        if not found:
            self.dead_end = max(self.dead_end, (len(way.moves), self._objection(due, typed)), key=lambda end: end[0])
        return found

    def _may_be_no_play(self, way: _Way) -> bool:
        """A card that can be played may instead have been drawn, if it comes up again or nothing follows it."""
        cards = [self._meaning(typed, "play") for typed in self._typed[len(way.moves) :]]
        return len(cards) == 1 or cards[0] in cards[1:]

    def _playing(self, way: _Way, seat: Seat, move: Moves) -> _Way | None:
        game, lent = snapshot(way.game), 0
        if move == STOP:  # whoever is asked to stop may need a card to go on with
            lent = game.cards & ~accounted_for(game) if game.hands[seat] & BLANKS else 0
            game.hands[seat] |= lent
        else:
            _bring(game, move, game.hands[seat] & ~self._taken_by_last(way), self._fixed(way))
        if not _going_on(game, way.last) or game.over or (game.turn, game.decision) != (seat, "play"):
            return None
        game.hands[seat] &= ~lent
        made = STOP if move == STOP else _bring(game, move, game.hands[seat], sum(self._known.values()))
        return _Way(game, made, (*way.moves, Move(seat, "play", move))) if made else None

    def _taken_by_last(self, way: _Way) -> Cards:
        return way.last if way.moves and way.moves[-1].decision == "play" else 0

    def _deciding(self, way: _Way, game: Game, move: Moves) -> _Way:
        """With a move that is no card played face up."""
        legal, made = game.legal(game.hands[game.turn]), move
        if move == UNSEEN:
            made = lowest(legal & BLANKS or legal) or FIRST_BLANK
        elif not decision_named(self._kind, game.decision).words:
            made = _bring(game, move, legal, sum(self._known.values())) or lowest(move)
        return _Way(game, made, (*way.moves, Move(game.turn, game.decision, move)))

    def _reaches_the_asker(self, way: _Way) -> bool:
        clues, game = self._clues, snapshot(way.game)
        parted_with = sum({move.bit for move in way.moves if not decision_named(self._kind, move.decision).words})
        for seat, hand in clues.hands.items():
            for card in each(hand & ~parted_with):
                _bring(game, card, game.hands[seat], self._fixed(way))
        if not _going_on(game, way.last) or game.over:
            return False
        askers = clues.hands if clues.asker is None else [clues.asker]
        return game.turn in askers or decision_named(self._kind, game.decision).sealed

    def _objection(self, due: Game | None, typed: TypedMove) -> str:
        """Why a move fits no seat."""
        if due is None or due.turn not in due.seats:
            return "no seat can make it here"
        if due.over:
            return "the deal is already over"
        try:
            decision, bit = read_move(self._kind, due.decision, typed.text)
        except InputError as error:
            kind = decision_named(self._kind, due.decision)
            if kind.name == "play" or ":" in typed.text:
                return str(error).removesuffix(".")
            moves = f"one of {', '.join(kind.words)}" if kind.words else "a card, or ? if you did not see it"
            return f"a `{kind.name}` is due here, which is {moves}"
        seat = due.turn if typed.seat is None else typed.seat
        owners = [owner for owner in self._known if decision == "play" and bit & due.hands[owner]]
        if owners and seat == due.turn != owners[0]:
            return f"it is the turn of seat {seat}, but seat {owners[0]} holds that card"
        return Referee(due).objection(Move(seat, decision, bit)) or "no seat can make it here"
