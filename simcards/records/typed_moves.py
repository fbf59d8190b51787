"""Moves as people type them: `qs`, `10h`, `misere`, `bid 3`, or with the seat, as in `2:QS`."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from simcards.catalog.referee import UNSEEN, parse_move
from simcards.model.decisions import Moves, Seat
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name, whole_number

MOST_MOVES = 2000  # in a position
TABLE_WORDS = {"nil": "0", "zero": "0", "pass": "stop", "done": "stop"}  # unless the game has such a move itself

_SEPARATORS = re.compile(r"[\s,;]+")
_WITH_SEAT = re.compile(r"([0-9]+):(.+)")
_AS_LISTED = re.compile(r"\(?([0-9]+)[).]")
_NUMBER = re.compile(r"[+-]?[0-9]{1,9}")


@dataclass(frozen=True)
class TypedMove:
    text: str  # with or without the name of its decision
    seat: Seat | None = None

    def __str__(self) -> str:
        return self.text if self.seat is None else f"{self.seat}:{self.text}"


def pieces(line: str) -> list[str]:
    return [piece for piece in _SEPARATORS.split(line) if piece]


def read_move(game: type[Game], due: str, text: str) -> tuple[str, Moves]:
    """The kind of decision and the move's bit. A text that names no decision is of the one that is `due`."""
    return parse_move(game, text if ":" in text else f"{due}:{text}")


def _typed_move(entry: object, players: int) -> TypedMove:
    match entry:
        case str() if with_seat := _WITH_SEAT.fullmatch(entry.strip()):
            return _typed_move(with_seat.groups(), players)
        case str() | int():
            return TypedMove(str(entry).strip())
        case [seat, str() | int() as text]:
            return TypedMove(str(text), whole_number(f"the seat of {brief(text)}", seat, 0, players - 1))
    raise InputError(f'a move must look like "AS" or "1:AS", not {brief(entry)}.')


def typed_moves(given: str | Iterable[object], players: int) -> list[TypedMove]:
    """From one text, or from a list of texts and of the pairs that records have."""
    entries = pieces(given) if isinstance(given, str) else list(given)
    if len(entries) > MOST_MOVES:
        raise InputError(f"a position may have {MOST_MOVES:,} moves, and this has {len(entries):,}.")
    return [_typed_move(entry, players) for entry in entries]


def has_numbered_list(game: Game) -> bool:
    """Whether the moves now due can go by their places in a list. They cannot if a number may be a move itself."""
    names = decision_named(type(game), game.decision).words or pack_of(type(game)).names(game.cards)
    return not any(_NUMBER.fullmatch(name) for name in names)


def _named_move(game: Game, text: str) -> tuple[str, Moves]:
    for spelling in (text, TABLE_WORDS.get(text.lower(), text)):
        with contextlib.suppress(InputError):
            decision, move = read_move(type(game), game.decision, spelling)
            if move != UNSEEN:
                return decision, move
    kind = decision_named(type(game), game.decision)
    raise InputError(f"{brief(text)} is {f'no {kind.name}' if kind.words else 'not a card'}.")


def _one_answer(game: Game, text: str, listed: Sequence[Moves]) -> tuple[str, Moves]:
    text = as_listed[1] if (as_listed := _AS_LISTED.fullmatch(text)) else text
    if not (_NUMBER.fullmatch(text) and has_numbered_list(game)):
        return _named_move(game, text)
    if not 1 <= int(text) <= len(listed):
        raise InputError(f"the list has no number {int(text)}.")
    return game.decision, listed[int(text) - 1]


def read_answer(game: Game, line: str, listed: Sequence[Moves]) -> list[tuple[str, Moves]]:
    """The moves in a line that the seat to move has typed, legal or not. `listed` are those that it was offered."""
    with contextlib.suppress(InputError):  # a word of the game's may have a space in it
        return [_one_answer(game, line, listed)]
    texts = pieces(line) or [line]
    if len(texts) > 1 and plain_name(texts[0]) == plain_name(game.decision):
        del texts[0]
    if len(texts) == 2 and not _NUMBER.fullmatch(texts[1]):
        with contextlib.suppress(InputError):  # as in `10 h`
            return [_one_answer(game, "".join(texts), listed)]
    return [_one_answer(game, text, listed) for text in texts]
