"""What one seat knows of a game, for people and for bots in ordinary Python."""

import random
from collections.abc import Sequence
from typing import Any

from simcards.catalog.decoder import Decoder, Kind
from simcards.engine import history, knowledge
from simcards.engine.job import GAME
from simcards.model.fields import layout
from simcards.model.options import Value
from simcards.model.places import hidden_places

_MULTIPLIER, _STATE_BITS = 0x2360ED051FC65DA44385DF649FCCF645, 128  # the generator that PCG64 is built on
_STATE_MASK = (1 << _STATE_BITS) - 1
_DRAWN_BITS, _FLOAT_BITS = 64, 53


class ViewRandom(random.Random):
    """A `random.Random` that takes no time to seed, since every move has a new one. It gives the high bits of a linear
    congruential generator."""

    def __init__(self, luck: int = 0) -> None:
        self._state, self.gauss_next = luck, None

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
        """The slots are those of `write_knowledge`."""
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
        return self._slots[knowledge.SEAT]

    @property
    def over(self) -> bool:
        """Whether this deal is."""
        return bool(self._slots[knowledge.FIELDS + GAME.over])

    @property
    def turn(self) -> int | None:
        return None if self.over else self._slots[knowledge.FIELDS + GAME.turn]

    @property
    def decision(self) -> str | None:
        """The kind of move that is due, such as "play" or "bid"."""
        return None if self.over else self._decoder.decisions[self._slots[knowledge.FIELDS + GAME.decision]]

    @property
    def hand(self) -> list[str]:
        return self._decoder.cards(self._slots[knowledge.KNOWN + self.seat])

    @property
    def legal_moves(self) -> list[str]:
        """There are none unless it is this seat's turn."""
        legal, decision = self._slots[knowledge.LEGAL], self._slots[knowledge.FIELDS + GAME.decision]
        return self._decoder.moves(self._decoder.decisions[decision], legal) if legal else []

    @property
    def moves(self) -> list[list[Any]]:
        """Of this deal, each as [seat, move]. A move that this seat did not see has a `?`."""
        start, texts = self._decoder.first_move, self._decoder.entries
        entries = self._slots[start : start + self._slots[knowledge.MOVES_MADE]]
        return [[entry >> history.MOVER, texts[entry & (1 << history.MOVER) - 1]] for entry in entries]

    @property
    def totals(self) -> list[int]:
        start = knowledge.FIELDS + GAME.totals
        return list(self._slots[start : start + self.players])

    @property
    def dealt(self) -> list[str]:
        """The hand as it was dealt."""
        return self._decoder.cards(self._slots[knowledge.DEALT])

    @property
    def seen(self) -> list[str]:
        """The other cards that it has seen in this deal, unless they are now face up."""
        return self._decoder.cards(self._slots[knowledge.SEEN])

    @property
    def known(self) -> dict[str, Any]:
        """For "hands", "undealt" and each pile: the cards that it knows to be there."""
        cards = self._decoder.cards
        places = self._by_place(knowledge.KNOWN).items()
        return {name: list(map(cards, held)) if isinstance(held, list) else cards(held) for name, held in places}

    @property
    def sizes(self) -> dict[str, Any]:
        """For the same places: how many cards are there."""
        return self._by_place(knowledge.SIZES)

    @property
    def fields(self) -> dict[str, Any]:
        """The game's public fields. Cards and seats are lists, and a word that is not yet set is None."""
        decoder, found = self._decoder, dict[str, Any]()
        for name, reading in decoder.readings.items():
            spec, start = layout(decoder.game).fields[name], knowledge.FIELDS + decoder.slots[name]
            slots = self._slots[start : start + (self.players if spec.by_seat else spec.size or 1)]
            values = [self._read(reading.kind, slot) for slot in slots]
            found[name] = values if spec.size else values[0]
        return found

    @property
    def rng(self) -> random.Random:
        """Seeded by the game and the moment, so that the same game always gives the same numbers."""
        if self._rng is None:
            self._rng = ViewRandom(self._slots[knowledge.LUCK])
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
        """Whether the two know the same. Their `rng` may differ."""
        return isinstance(other, View) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(self._facts())

    def _facts(self) -> tuple[object, ...]:
        return self._decoder.subject, *self._slots[: knowledge.LUCK], *self._slots[knowledge.LUCK + 1 :]

    def __repr__(self) -> str:
        return f"<View of {self.game} for seat {self.seat}, after {len(self.moves)} moves: {' '.join(self.hand)}>"
