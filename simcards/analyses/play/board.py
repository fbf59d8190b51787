"""A deal as one seat knows it: what has happened, and how it stands. All follows from the game's declarations."""

import contextlib
from collections.abc import Iterator
from itertools import takewhile

from simcards.analyses.advise.reasons import score_so_far, scores_by_trick
from simcards.analyses.replay.redaction import Redacted
from simcards.analyses.replay.replay import Line, deal_events
from simcards.catalog.referee import UNSEEN, Deal, Move, Referee, move_text, snapshot
from simcards.catalog.views import Witness
from simcards.model import roles
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named, has_chance
from simcards.model.narration import shown_fields, value_text
from simcards.model.places import HANDS, STOCK, cards_in, hidden_places, known_to
from simcards.model.tricks import TrickGame
from simcards.stepping.game_state import GameState
from simcards.support.errors import InputError

Rows = Iterator[tuple[str, list[str]]]
Notes = Iterator[tuple[str, str]]


def suit_groups(game: Game) -> list[Cards]:
    """Divides the pack as a player sorts it: by suits, with any trump from another suit among the trumps."""
    pack, field = roles.pack_of(type(game)), roles.name_for(type(game), roles.TRUMPS)
    trumps = getattr(game, field) if field else 0
    own = max(pack.suits, key=lambda suit: (suit & trumps).bit_count(), default=0)
    return [suit | trumps if suit == own else suit & ~trumps for suit in (*pack.suits, pack.extras)]


def spoken(game: type[Game], decision: str, bit: Moves) -> str:
    """Names a move without the name of its decision, and with a suit's name in place of its letter."""
    kind, pack = decision_named(game, decision), roles.pack_of(game)
    word = move_text(game, decision, bit).removeprefix(f"{decision}:")
    if kind.words and (suit := pack.suit_called(word)):
        with contextlib.suppress(InputError):
            if kind.read(pack.suit_name(suit)) == bit:
                return pack.suit_name(suit)
    return word


def _label(name: str) -> str:
    return name.replace("_", " ")


def _seen(state: GameState, start: Game, deal: Deal, seat: Seat) -> list[bool]:
    """Says for each move of a deal whether the seat knows what it was."""
    witness = Witness(snapshot(start)).follow(deal)
    as_seen = witness.view(state.decoder, seat, legal=0, random_bits=0).moves
    return [text == state.text_of(move) for move, (_, text) in zip(deal.moves, as_seen, strict=True)]


class Board:
    """A deal as one seat has followed it. Its `referee` has made the moves so far, and has not scored them."""

    def __init__(self, state: GameState, deal_index: int, seat: Seat) -> None:
        deal, start = state.deals[deal_index], state.starts[deal_index]
        redacted, self.referee = Redacted(seat, _seen(state, start, deal, seat)), Referee(snapshot(start))
        self.events = list(deal_events(self.referee, deal, redacted))
        self.open_line = next((event for event in self.events if isinstance(event, Line) and event.is_open), None)
        if self.open_line:
            self.events.pop()  # which leaves those that are complete
        game, moves = self.referee.game, [redacted.move(made, move) for made, move in enumerate(deal.moves)]
        self.setup, self.game, self.kind = state.setup, game, type(game)
        self.moves, self.seat = moves, seat
        self.opening = list(takewhile(lambda move: move.decision != "play", moves))
        has_played = len(self.opening) < len(moves)
        self.in_tricks = isinstance(game, TrickGame) and bool(game.laid or game.tricks_done or not has_played)
        self.has_tricks = self.in_tricks and has_played

    def _is_word(self, move: Move) -> bool:
        return bool(move.kind(self.kind).words)

    def _spoken(self, move: Move) -> str:
        return spoken(self.kind, move.decision, move.bit)

    def _fields(self) -> Iterator[str]:
        """Yields the game's own public fields that say something."""
        shown, general = set(shown_fields(self.kind)), layout(Game).fields
        for name, spec in layout(self.kind).fields.items():
            carries_over = spec.lasts_match and spec.by_seat and not (spec.fact or spec.secret or name in general)
            wanted = name in shown or spec.role in (roles.TRUMPS, roles.SITTING_OUT) or carries_over
            value = getattr(self.game, name)
            if wanted and spec.role != roles.SIDES and (any(value) if spec.size else value):
                yield name

    def _texts(self, name: str) -> list[str]:
        value = getattr(self.game, name)
        return [value_text(self.game, name, one, 0) for one in (value if isinstance(value, list) else [value])]

    def _contents(self, cards: Cards) -> str:
        known = self.setup.pack.names(cards & known_to(self.game, self.seat))
        others = cards.bit_count() - len(known)
        return " and ".join(filter(None, [" ".join(known), f"{others} unseen" if others else ""]))

    def _points(self, seat: Seat) -> str:
        return Redacted(self.seat).vetted(self.game, lambda game: str(score_so_far(game, seat))) or "?"

    def rows(self) -> Rows:
        """Yields the rows of a table that has a column for each seat."""
        game, said = self.game, dict[str, list[str]]()
        for move in filter(self._is_word, self.opening):
            said.setdefault(move.decision, [""] * game.players)[move.seat] = self._spoken(move)
        yield from said.items()
        if self.has_tricks:
            yield "tricks", list(map(str, game.tricks))
            if scores_by_trick(self.setup):
                yield "points", list(map(self._points, game.seats))
        elif not self.in_tricks:
            yield "cards", [str(hand.bit_count()) for hand in game.hands]
        for name in self._fields():
            if layout(self.kind).fields[name].by_seat and name not in said:
                yield _label(name), self._texts(name)
        for place in hidden_places(self.kind):
            if place.by_seat and place is not HANDS and any(getattr(game, place.name)):
                yield _label(place.name), list(map(self._contents, getattr(game, place.name)))
        if game.in_match:
            yield "total", list(map(str, game.totals))

    def _last_card(self) -> Notes:
        """Yields the last card, with any words since, such as the suit that an eight calls for."""
        since: list[str] = []
        for move in reversed(self.moves):
            kind = move.kind(self.kind)
            if kind.words and not kind.sealed:
                since.insert(0, f"{move.decision}: {self._spoken(move)}")
            elif not kind.words and move.bit & self.game.played:
                yield "last card", ", ".join([self._spoken(move), *since])
                return

    def notes(self) -> Notes:
        """Yields what belongs to no seat's column, each with its heading."""
        game, turned = self.game, 0
        for name in self._fields():
            if not layout(self.kind).fields[name].by_seat:
                yield _label(name), ", ".join(self._texts(name))
        for move in self.opening if self.in_tricks else ():
            if move.kind(self.kind).chance and not self._is_word(move) and move.bit != UNSEEN:
                turned |= move.bit
                yield move.decision, self._spoken(move)
        for place in hidden_places(self.kind):
            cards = 0 if place.by_seat else cards_in(game, place, 0)
            if cards & ~turned and (place is not STOCK or has_chance(type(game))):
                yield _label(place.name), self._contents(cards)
        for other in game.seats:
            if other != self.seat and (known := game.hands[other] & known_to(game, self.seat)):
                yield f"seat {other} holds", " ".join(self.setup.pack.names(known))
        if not self.in_tricks:
            yield from self._last_card()
