"""How to read the numbers that a set-up's moves and public fields are held in."""

import contextlib
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from simcards.catalog.referee import UNSEEN, move_text, parse_move
from simcards.catalog.setup import Setup
from simcards.catalog.trials import Step, trial_steps
from simcards.compiler.words import code_of
from simcards.engine import history
from simcards.engine.knowledge import first_move, public_fields
from simcards.model.bits import each, position
from simcards.model.cards import Cards
from simcards.model.decisions import STOP, Decision, Moves
from simcards.model.fields import is_annotated, layout
from simcards.model.game import Game, decision_named
from simcards.model.roles import LARGEST_COUNT, SITTING_OUT, is_declared_cards, pack_of
from simcards.model.scanning import words_used
from simcards.support.errors import InputError, brief

TRIAL_DEALS = 12
_WRITING_RULES = ("start", "play", "tally", "note_facts", "settle", "hear")


class Kind(Enum):
    """What a field holds."""

    NUMBER = auto()
    LARGE_NUMBER = auto()  # too large to be a count, so it may stand for anything
    FLAG = auto()
    WORD = auto()
    CARDS = auto()
    SEATS = auto()


class Reading(NamedTuple):
    kind: Kind
    words: tuple[str, ...] = ()


def _values(steps: list[Step], name: str) -> Iterator[int | str]:
    for step in steps:
        held = getattr(step.after, name)
        yield from held if isinstance(held, list) else (held,)


def _words(game: Game, name: str, met: set[str]) -> tuple[str, ...]:
    """Those that the field is declared to hold, or else all that the game mentions."""
    kind = type(game)
    if name == "decision":
        return tuple(decision.name for decision in game.decisions)
    if labels := layout(kind).fields[name].labels:
        return (*labels, *sorted(met - set(labels)))
    moves = {word for decision in game.decisions for word in decision.words}
    settings = {value for value in vars(game).values() if isinstance(value, str)}
    return tuple(sorted(met | moves | settings | words_used(kind, *_WRITING_RULES)))


def _reading(game: Game, name: str, values: set[int | str]) -> Reading:
    """By the field's declaration if that tells, and otherwise by the values that it was seen to hold."""
    kind, spec = type(game), layout(type(game)).fields[name]
    words, numbers = {one for one in values if isinstance(one, str)}, [one for one in values if isinstance(one, int)]
    if words or spec.labels or is_annotated(kind, name, "str"):
        return Reading(Kind.WORD, _words(game, name, words))
    if is_declared_cards(kind, name):
        return Reading(Kind.CARDS)
    if spec.role == SITTING_OUT or is_annotated(kind, name, "Seats"):
        return Reading(Kind.SEATS)
    if max(numbers, default=0) > LARGEST_COUNT:
        are_cards = not any(number & ~(pack_of(kind).all | STOP) for number in numbers)
        return Reading(Kind.CARDS if are_cards and not spec.talk else Kind.LARGE_NUMBER)
    return Reading(Kind.FLAG if is_annotated(kind, name, "bool") and set(numbers) <= {0, 1} else Kind.NUMBER)


def _listed(moves: Moves, texts: dict[Moves, str]) -> list[str]:
    found = []
    while moves:
        found.append(texts[moves & -moves])
        moves &= moves - 1
    return found


class Decoder:
    """It knows the game and its options, but no seed, so that a view may hold it."""

    def __init__(self, subject: Setup) -> None:
        self.subject, self.game, self.pack = subject, subject.definition.game, subject.pack
        self.first_move, self.slots = first_move(self.game), layout(self.game).slots
        self.decisions = {code_of(kind.name): kind.name for kind in self.game.decisions}
        self._texts = {kind.name: self._texts_of(kind) for kind in self.game.decisions}
        self._card_texts = {card: self.pack.name(card) for card in each(self.pack.all)} | {STOP: "stop"}
        self._last = {kind.name: 0 if kind.words else self.pack.extras | STOP for kind in self.game.decisions}
        self._has_copies, self._in_play = self.pack.has_copies, subject.new_game().cards | STOP

    def __reduce__(self) -> tuple[object, ...]:
        return decoder_of, (self.subject,)

    def _texts_of(self, kind: Decision) -> dict[Moves, str]:
        moves = kind.any if kind.words else self.pack.all | STOP
        return {move: move_text(self.game, kind.name, move) for move in each(moves)}

    def cards(self, cards: Cards) -> list[str]:
        """In the order of a new pack."""
        cards, last = cards & self._in_play, self.pack.extras | STOP
        return _listed(cards & ~last, self._card_texts) + _listed(cards & last, self._card_texts)

    def moves(self, decision: str, moves: Moves) -> list[str]:
        """In the same order, and a card with copies once."""
        last, texts = moves & self._last[decision], self._texts[decision]
        found = _listed(moves & ~last, texts) + _listed(last, texts) if last else _listed(moves, texts)
        return list(dict.fromkeys(found)) if self._has_copies else found

    @cached_property
    def entries(self) -> dict[int, str]:
        """The text of each entry of a history, less its mover."""
        found = {}
        for number, kind in enumerate(self.game.decisions):
            found[number << history.KIND | history.UNSEEN_MOVE] = move_text(self.game, kind.name, UNSEEN)
            found |= {number << history.KIND | position(move): text for move, text in self._texts[kind.name].items()}
        return found

    def read_move(self, decision: str, given: object) -> tuple[str, Moves]:
        """As `parse_move`, where this decision is due. Its name may be left out, and a number need not be text."""
        if not isinstance(given, str):
            if isinstance(given, bool) or str(given) not in decision_named(self.game, decision).words:
                raise InputError(f"a move is text, as in `legal_moves`, not {brief(given)}.")
            given = str(given)
        if decision != "play" and ":" not in given:
            with contextlib.suppress(InputError):
                return parse_move(self.game, f"{decision}:{given}")
            with contextlib.suppress(InputError):
                return parse_move(self.game, given)
            given = f"{decision}:{given}"
        return parse_move(self.game, given)

    @cached_property
    def _steps(self) -> list[Step]:
        return trial_steps(self.subject.new_game(), TRIAL_DEALS)

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """For each public field."""
        game = self.subject.new_game()
        return {name: _reading(game, name, set(_values(self._steps, name))) for name in public_fields(self.game)}

    @cached_property
    def words(self) -> dict[int, str]:
        """By their codes."""
        return {code_of(word): word for reading in self.readings.values() for word in reading.words}

    @cached_property
    def _trial_deals(self) -> list[list[Step]]:
        """Some random deals, always the same ones. Each has its start, and then its moves."""
        deals: list[list[Step]] = []
        for step in self._steps:
            if step.kind is None:
                deals.append([])
            deals[-1].append(step)
        return deals

    @property
    def longest_trial(self) -> int:
        """In moves."""
        return max(map(len, self._trial_deals), default=1) - 1

    @property
    def has_one_course(self) -> bool:
        """Whether every trial deal had the same decisions in the same order, and went on until the hands were empty."""
        courses = {tuple(step.kind for step in deal) for deal in self._trial_deals}
        return len(courses) == 1 and not any(any(deal[-1].after.hands) for deal in self._trial_deals)


@lru_cache(maxsize=64)
def _decoder(subject: Setup) -> Decoder:
    return Decoder(subject)


def decoder_of(setup: Setup) -> Decoder:
    anyone = ("random",) * setup.players
    return _decoder(Setup(setup.game, setup.players, setup.rules, setup.unit, anyone, plugins=setup.plugins))
