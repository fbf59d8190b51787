"""What one seat knows of a game, for people and for bots in ordinary Python.

The engine, or a `Witness` in plain Python, writes a seat's knowledge as a row of numbers. A `View` holds that row, and
a `Decoder` turns its numbers into cards, moves and words.
"""

import contextlib
import random
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple, Self, cast

from simcards.catalog.referee import UNSEEN, Deal, Move, Referee, field_values, move_text, snapshot
from simcards.catalog.setup import Setup
from simcards.compiler.frontend.values import code_of
from simcards.engine import history
from simcards.engine.bot_play import decision_number
from simcards.engine.history import History
from simcards.engine.job import GAME, MAX_MOVES
from simcards.model import rng
from simcards.model.bits import LOWEST_QUARTER, QUARTER_BITS, each, position
from simcards.model.cards import Cards
from simcards.model.decisions import Decision, Moves, Seat
from simcards.model.fields import as_int64, by_class, is_annotated, join_halves, layout
from simcards.model.game import Game
from simcards.model.options import Value
from simcards.model.places import EVENT_SLOTS, HiddenCards, hidden_places
from simcards.model.roles import LARGEST_COUNT, SITTING_OUT, is_declared_cards, pack_of
from simcards.model.scanning import words_used

SAMPLE_DEALS = 12
_WRITING_RULES = ("start", "play", "tally", "note_facts", "settle", "hear")

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645  # that of PCG64 (O'Neill, 2014)
_STATE_BITS, _DRAWN_BITS, _FLOAT_BITS = 128, 64, 53
_STATE_MASK = (1 << _STATE_BITS) - 1


class Kind(Enum):
    """The kind of value that a field holds."""

    NUMBER = auto()
    LARGE_NUMBER = auto()  # too large to be a count, so it may stand for anything
    FLAG = auto()
    WORD = auto()
    CARDS = auto()
    SEATS = auto()


class FieldType(NamedTuple):
    kind: Kind
    words: tuple[str, ...] = ()


def _words(game: Game, name: str, seen: set[str]) -> tuple[str, ...]:
    """Lists the words that a field is declared to hold, or else all that the game mentions."""
    if name == "decision":
        return tuple(decision.name for decision in game.decisions)
    if labels := layout(type(game)).fields[name].labels:
        return (*labels, *sorted(seen - set(labels)))
    moves = {word for decision in game.decisions for word in decision.words}
    settings = {value for value in vars(game).values() if isinstance(value, str)}
    return tuple(sorted(seen | moves | settings | words_used(type(game), *_WRITING_RULES)))


def _field_type(game: Game, name: str, values: set[int | str]) -> FieldType:
    """Finds a field's type from its declaration. Annotations are optional, so failing that its sample values decide."""
    rules = type(game)
    spec = layout(rules).fields[name]
    words = {value for value in values if isinstance(value, str)}
    numbers = [value for value in values if isinstance(value, int)]
    if words or spec.labels or is_annotated(rules, name, "str"):
        return FieldType(Kind.WORD, _words(game, name, words))
    if is_declared_cards(rules, name):
        return FieldType(Kind.CARDS)
    if spec.role == SITTING_OUT or is_annotated(rules, name, "Seats"):
        return FieldType(Kind.SEATS)
    if max(numbers, default=0) > LARGEST_COUNT:
        are_cards = not any(number & ~(pack_of(rules).all | pack_of(rules).stop) for number in numbers)
        return FieldType(Kind.CARDS if are_cards and not spec.talk else Kind.LARGE_NUMBER)
    return FieldType(Kind.FLAG if is_annotated(rules, name, "bool") else Kind.NUMBER)


def _sample_deal(referee: Referee, number: int) -> Iterator[Game]:
    """Plays a deal at random, and yields the game at its start and after each move.

    The size of an environment's observation follows from these deals, so changing them would break trained agents.
    """
    stream = rng.stream(0, number, rng.DEALING, 0)
    random_bits = (rng.random_bits_at(*stream, index) for index in count())
    game, hands, undealt = referee.game, [], referee.game.cards
    for size in referee.hand_sizes(dealer=0):
        before = undealt
        for _ in range(size):
            undealt &= ~rng.pick(undealt, next(random_bits))
        hands.append(before & ~undealt)
    referee.start(Deal(0, hands, undealt))
    yield snapshot(game)
    while not game.over and referee.made < MAX_MOVES and (legal := referee.legal()):
        referee.force(Move(game.turn, game.decision, rng.pick(legal, next(random_bits))))
        yield snapshot(game)


def _sealed_words(witness: "Witness", number: int) -> Iterator[tuple[int, int, Seat, Game, Game]]:
    """Plays a sample deal. Yields each sealed word's kind, move and seat, with the game before and after its round."""
    stages, decisions = list[Game](), witness.game.decisions
    start = 0  # of the round, in moves
    for game in _sample_deal(witness, number):
        stages.append(game)
        if not witness.history.sealed:
            for made in range(start, witness.made):
                kind = decision_number(stages[made])
                if decisions[kind].sealed and decisions[kind].words:
                    yield kind, witness.moves[made].bit, stages[made].turn, stages[start], game
            start = witness.made


def _is_one_to_one(pairs: set[tuple[int, int]]) -> bool:
    return len(pairs) == len(dict(pairs)) == len({second for _, second in pairs}) > 1


class Names(dict[Moves, list[str]]):
    """The names in any set of cards or moves, in the order of a new pack. Callers must copy these lists.

    Only the sets that lie within a quarter of an int64 are kept. A larger one is joined from those, unless it is big.
    """

    def __init__(self, texts: dict[Moves, str], last: Moves, merges_copies: bool) -> None:
        """Takes the name of each member, and the members that come `last`."""
        self.texts, self.bits = texts, dict[str, Moves]()
        for move, text in texts.items():
            self.bits[text] = self.bits.get(text, 0) | move
        self._parts = *(LOWEST_QUARTER << shift & ~last for shift in range(0, 64, QUARTER_BITS)), last
        self._merges_copies = merges_copies

    def __missing__(self, moves: Moves) -> list[str]:
        a, b, c, d, e = self._parts  # a loop would take twice as long
        a, b, c, d, e = parts = moves & a, moves & b, moves & c, moves & d, moves & e
        is_kept = moves in parts
        if is_kept or moves >> 64:
            names = [self.texts[move] for part in (moves ^ e, e) for move in each(part)]
        else:
            names = [*self[a], *self[b], *self[c], *self[d], *self[e]]
        if self._merges_copies:
            names = list(dict.fromkeys(names))
        if is_kept:
            self[moves] = names
        return names


@by_class
def card_names(game: type[Game]) -> Names:
    pack = pack_of(game)
    return Names(
        {card: pack.name(card) for card in each(pack.all)} | {pack.stop: "stop"}, pack.extras | pack.stop, False
    )


@by_class
def move_names(game: type[Game], kind: Decision) -> Names:
    """Gives the names of a decision's moves, among which a card that has copies comes once."""
    pack = pack_of(game)
    moves, last = (kind.any, 0) if kind.words else (pack.all | pack.stop, pack.extras | pack.stop)
    return Names({move: move_text(game, kind.name, move) for move in each(moves)}, last, pack.has_copies)


class Decoder:
    """Reads the numbers in which moves and public fields are held. It knows no seed, so that a view may hold it."""

    def __init__(self, subject: Setup) -> None:
        self.subject = subject
        self.game = subject.definition.game
        self.pack = subject.pack
        self.first_move = history.first_move(self.game)
        self.decisions = {code_of(kind.name): kind.name for kind in self.game.decisions}
        self.names = {kind.name: move_names(self.game, kind) for kind in self.game.decisions}
        self.names_by_code = {code: self.names[name] for code, name in self.decisions.items()}
        self._card_names = card_names(self.game)
        self._in_play = subject.new_game().cards | self.pack.stop

    def __reduce__(self) -> tuple[object, ...]:
        return decoder_of, (self.subject,)

    def new_knowledge(self, moves: int = history.FULL_ROOM) -> "array[int]":
        """Allocates the memory in which the engine tells what a seat knows after so many moves."""
        upper_row = history.knowledge_room(self.game) * self.pack.is_big
        return array("q", [0]) * (upper_row + self.first_move + moves)

    def view_of(self, knowledge: "array[int]") -> "View":
        """Gives a view of what the engine has told there."""
        slots = knowledge[: self.first_move + knowledge[history.MOVES_MADE]]
        if not self.pack.is_big:
            return View(self, slots)
        return View(self, list(map(join_halves, slots, knowledge[history.knowledge_room(self.game) :])))

    def cards(self, cards: Cards) -> list[str]:
        """Names the cards in the order of a new pack."""
        return [*self._card_names[cards & self._in_play]]

    def moves(self, decision: str, moves: Moves) -> list[str]:
        """Names the moves in the order of a new pack, and a card that has copies once."""
        return [*self.names[decision][moves]]

    @cached_property
    def entries(self) -> dict[int, str]:
        """The text of each entry of a move history, less its mover."""
        found = {}
        for number, kind in enumerate(self.game.decisions):
            found[number << history.KIND | history.UNSEEN_MOVE] = move_text(self.game, kind.name, UNSEEN)
            found |= {
                number << history.KIND | position(move): text for move, text in self.names[kind.name].texts.items()
            }
        return found

    @cached_property
    def sample_deals(self) -> list[list[Game]]:
        """Some random deals, always the same ones. Each has the game at its start and after each move."""
        deals = []
        with contextlib.suppress(Exception):  # the engine reports a plugin's mistake, with the deal that shows it
            for number in range(SAMPLE_DEALS):
                deals.append(list(_sample_deal(Referee(self.subject.new_game()), number)))
        return deals

    @cached_property
    def has_true_lacks(self) -> bool:
        """Whether `lacks` never rules out a true hand in those deals. Under an odd `legal`, the usual `reveal` can."""
        games = (game for deal in self.sample_deals for game in deal)
        return not any(game.hands[seat] & game.lacks[seat] for game in games for seat in game.seats)

    @cached_property
    def kept_kinds(self) -> int:
        """The set of the kinds of decision whose sealed words the rules do not show.

        They show a kind if, throughout the sample deals, each word can be told from its seat's own value of one public
        field when the round ends, or from the change in that value.
        """
        sealed = {number for number, kind in enumerate(self.game.decisions) if kind.sealed and kind.words}
        if not sealed or self.subject.definition.built_in:
            return 0
        names = [name for name in history.public_fields(self.game) if layout(self.game).fields[name].by_seat]
        signs = defaultdict[tuple[int, str, str], set[tuple[int, int]]](set)
        with contextlib.suppress(Exception):
            for number in range(SAMPLE_DEALS):
                for kind, word, seat, *games in _sealed_words(Witness(self.subject.new_game()), number):
                    for name in names:
                        before, after = (history.slot_in(game, name, seat) for game in games)
                        signs[kind, name, "value"].add((word, after))
                        signs[kind, name, "change"].add((word, after - before))
        shown = {kind for (kind, _, _), pairs in signs.items() if _is_one_to_one(pairs)}
        return sum(1 << kind for kind in sealed - shown)

    @cached_property
    def field_types(self) -> dict[str, FieldType]:
        """The type of each public field."""
        samples = [field_values(game) for deal in self.sample_deals for game in deal]
        game = self.subject.new_game()
        return {
            name: _field_type(game, name, {value for sample in samples for value in sample[name]})
            for name in history.public_fields(self.game)
        }

    @cached_property
    def words(self) -> dict[int, str]:
        """The words that fields may hold, by their codes."""
        return {code_of(word): word for field in self.field_types.values() for word in field.words}


_cached_decoder = lru_cache(maxsize=64)(Decoder)


def decoder_of(setup: Setup) -> Decoder:
    anyone = ("random",) * setup.players
    return _cached_decoder(Setup(setup.game, setup.players, setup.rules, setup.unit, anyone, plugins=setup.plugins))


class ViewRandom(random.Random):
    """A `random.Random` that takes no time to seed, since every move has a new one.

    It is PCG64's linear congruential generator, but gives the high bits of the state without permuting them.
    """

    def __init__(self, state: int = 0) -> None:
        self._state, self.gauss_next = state, None

    def seed(self, a: Any = None, version: int = 2) -> None:
        self.setstate((random.Random(a).getrandbits(_DRAWN_BITS), None))

    def getstate(self) -> tuple[Any, ...]:
        return self._state, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._state, self.gauss_next = state

    def getrandbits(self, k: int, /) -> int:
        if 0 <= k <= _DRAWN_BITS:
            self._state = state = self._state * _MULTIPLIER + 1 & _STATE_MASK
            return state >> _STATE_BITS - k
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        bits = 0
        for _ in range(0, k, _DRAWN_BITS):
            bits = bits << _DRAWN_BITS | self.getrandbits(_DRAWN_BITS)
        return bits >> -k % _DRAWN_BITS

    def random(self) -> float:
        return self.getrandbits(_FLOAT_BITS) / (1 << _FLOAT_BITS)


class View:
    """All that one seat knows, at one moment. It holds no secret, and does not change as the game goes on."""

    __slots__ = ("_decoder", "_rng", "_slots")

    def __init__(self, decoder: Decoder, slots: Sequence[int]) -> None:
        """Wraps the slots that `write_knowledge` has filled."""
        self._decoder, self._slots = decoder, slots
        self._rng: ViewRandom | None = None

    @property
    def game(self) -> str:
        return self._decoder.subject.game

    @property
    def players(self) -> int:
        return self._decoder.subject.players

    @property
    def rules(self) -> dict[str, Value]:
        return dict(self._decoder.subject.rules)

    @property
    def seat(self) -> int:
        return self._slots[history.SEAT]

    @property
    def over(self) -> bool:
        """Whether this deal is over."""
        return bool(self._slots[history.FIELDS + GAME.over])

    @property
    def turn(self) -> int | None:
        return None if self.over else self._slots[history.FIELDS + GAME.turn]

    @property
    def decision(self) -> str | None:
        """The kind of move that is due, such as "play" or "bid"."""
        return None if self.over else self._decoder.decisions[self._slots[history.FIELDS + GAME.decision]]

    @property
    def hand(self) -> list[str]:
        return self._decoder.cards(self._slots[history.KNOWN + self.seat])

    @property
    def legal_moves(self) -> list[str]:
        """The moves that the seat may make. There are none unless it is its turn."""
        legal, decision = self._slots[history.LEGAL], self._slots[history.FIELDS + GAME.decision]
        return self._decoder.moves(self._decoder.decisions[decision], legal) if legal else []

    @property
    def moves(self) -> list[list[Any]]:
        """The moves of this deal, each as [seat, move]. A move that this seat did not see has a `?`."""
        start, texts = self._decoder.first_move, self._decoder.entries
        entries = self._slots[start : start + self._slots[history.MOVES_MADE]]
        return [[entry >> history.MOVER, texts[entry & (1 << history.MOVER) - 1]] for entry in entries]

    @property
    def totals(self) -> list[int]:
        start = history.FIELDS + GAME.totals
        return list(self._slots[start : start + self.players])

    @property
    def dealt(self) -> list[str]:
        """The hand as it was dealt."""
        return self._decoder.cards(self._slots[history.DEALT])

    @property
    def seen(self) -> list[str]:
        """The other cards that the seat has seen in this deal, unless they are now face up."""
        return self._decoder.cards(self._slots[history.SEEN])

    @property
    def known(self) -> dict[str, Any]:
        """The cards that the seat knows to be in "hands", "undealt" and each pile."""
        cards = self._decoder.cards
        places = self._by_place(history.KNOWN).items()
        return {name: list(map(cards, held)) if isinstance(held, list) else cards(held) for name, held in places}

    @property
    def sizes(self) -> dict[str, Any]:
        """The number of cards in "hands", "undealt" and each pile."""
        return self._by_place(history.SIZES)

    @property
    def fields(self) -> dict[str, Any]:
        """The game's public fields. Cards and seats are lists, and a word that is not yet set is None."""
        shape, found = layout(self._decoder.game), dict[str, Any]()
        for name, field in self._decoder.field_types.items():
            spec, start = shape.fields[name], history.FIELDS + shape.slots[name]
            slots = self._slots[start : start + (self.players if spec.by_seat else spec.size or 1)]
            values = [self._read(field.kind, slot) for slot in slots]
            found[name] = values if spec.size else values[0]
        return found

    @property
    def rng(self) -> random.Random:
        """A generator that the game and the moment seed, so that the same game always gives the same numbers."""
        if self._rng is None:
            self._rng = ViewRandom(self._slots[history.RANDOM_BITS])
        return self._rng

    def _by_place(self, start: int) -> dict[str, Any]:
        found = dict[str, Any]()
        for place in hidden_places(self._decoder.game):
            first = start + place.number
            found[place.name] = list(self._slots[first : first + self.players]) if place.by_seat else self._slots[first]
        return found

    def _read(self, kind: Kind, slot: int) -> object:
        if kind is Kind.CARDS:
            return self._decoder.cards(slot)
        if kind is Kind.SEATS:
            return [seat for seat in range(self.players) if slot >> seat & 1]
        if kind is Kind.WORD:
            return self._decoder.words.get(slot, slot or None)
        return bool(slot) if kind is Kind.FLAG and slot in (0, 1) else slot

    def __eq__(self, other: object) -> bool:
        """Views are equal if they know the same. Their `rng` may differ."""
        return isinstance(other, View) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(self._facts())

    def _facts(self) -> tuple[object, ...]:
        subject = self._decoder.subject
        slots = *self._slots[: history.RANDOM_BITS], *self._slots[history.RANDOM_BITS + 1 :]
        return subject.game, subject.players, subject.rules, subject.unit, slots

    def __repr__(self) -> str:
        return f"<View of {self.game} for seat {self.seat}, after {len(self.moves)} moves: {' '.join(self.hand)}>"


def public_difference(one: Game, other: Game) -> str | None:
    """Names a public field in which two games differ."""
    for name, spec in layout(type(one)).fields.items():
        if not spec.secret and getattr(one, name) != getattr(other, name):
            return name
    return None


class Witness(Referee):
    """A referee that also notes who saw each move, and so can give any seat its view."""

    keeps_snapshots = True

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.history = History()
        vars(self.history).update({name: spec.blank(game.players) for name, spec in layout(History).fields.items()})
        self.history.room = history.FULL_ROOM
        self.history.entries = cast(list[int], {})  # quicker to copy than a list of that length

    @property
    def _events(self) -> int:
        return len(self.card_events) // EVENT_SLOTS

    def hand_out(self, deal: Deal) -> None:
        super().hand_out(deal)
        history.note_hands(self.history, self.game)
        self.as_dealt, self.moves = snapshot(self.game), tuple[Move, ...]()

    def start(self, deal: Deal) -> None:
        super().start(deal)
        history.note_start(self.history, self.game, self.card_events, self._events)

    def force(self, move: Move) -> None:
        before = history.before_move(self.game, move.bit, self._events)
        super().force(move)
        self.moves += (move,)
        history.note_move(self.history, self.game, before, move.bit, self.card_events, self._events)

    def view(self, decoder: Decoder, seat: Seat, legal: Moves, random_bits: int, is_deaf: bool = False) -> View:
        slots, self.history.kept = [0] * (decoder.first_move + self.made), decoder.kept_kinds
        history.write_knowledge(slots, self.game, self.history, seat, legal, as_int64(random_bits), is_deaf)
        return View(decoder, slots)

    def twin(self) -> Self:
        """Gives a copy that can be played on by itself."""
        twin = copy(self)
        twin.game = snapshot(self.game)
        twin.card_events = copy(self.card_events)
        twin.plays, twin.words = list(self.plays), list(self.words)
        if isinstance(twin.game, HiddenCards):
            twin.game._event_sink = twin.card_events
        twin.history = History()
        vars(twin.history).update({name: copy(value) for name, value in vars(self.history).items()})
        return twin
