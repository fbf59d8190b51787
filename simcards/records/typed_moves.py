"""The one reader of moves as people type them: `qs`, `10 h`, `misere`, `nil`, `bid 3` or `bid:3`."""

import contextlib
import re
from collections.abc import Sequence
from numbers import Integral

from simcards.catalog.referee import UNSEEN, parse_move, pending_decision
from simcards.model.decisions import Moves
from simcards.model.fields import by_class
from simcards.model.game import Game
from simcards.model.roles import pack_of
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name

TABLE_WORDS = {"nil": "0", "zero": "0", "pass": "stop", "done": "stop"}  # unless the game has such a move itself

_AS_LISTED = re.compile(r"\(?([0-9]+)[).]")
_NUMBER = re.compile(r"[+-]?[0-9]{1,9}")


def pieces(line: str) -> list[str]:
    return re.findall(r"[^\s,;]+", line)


def _is_decision(game: type[Game], text: str) -> bool:
    return any(plain_name(text) == plain_name(kind.name) for kind in game.decisions)


@by_class
def _read_text(game: type[Game], due: str | None, text: str) -> tuple[str, Moves]:
    name, _, word = text.partition(":" if ":" in text else " ")
    unnamed = [due] if due else ["play", *(kind.name for kind in game.decisions if kind.words)]
    meanings = [] if ":" in text else [(decision, text) for decision in unnamed]
    if ":" in text or _is_decision(game, name):
        meanings.append((name, word))
    errors = []
    for decision, word in meanings:
        for spelling in (word, TABLE_WORDS.get(word.strip().lower(), word.replace(" ", ""))):
            try:
                return parse_move(game, f"{decision}:{spelling}")
            except InputError as error:
                errors.append(error)
    raise errors[0]


def read_move(game: type[Game], due: str | None, given: object) -> tuple[str, Moves]:
    """Returns the kind of decision and the move's bit, which is `UNSEEN` for `?`.

    A move that names no decision is of the one that is `due`. Where that is not known, as in a record, it is a card to
    play, or else a word of the first decision that has it.
    """
    is_number = isinstance(given, Integral) and not isinstance(given, bool)
    if not isinstance(given, str) and (not is_number or due == "play"):
        raise InputError(f"a move is text, as in `legal_moves`, not {brief(given)}.")
    return _read_text(game, due, str(given).strip())


def split_moves(game: type[Game], line: str) -> list[str]:
    """Returns the moves in a line. A decision's name stays with the move after it, unless it is also a move itself."""
    words = {plain_name(word) for kind in game.decisions for word in kind.words}
    moves: list[str] = []
    for piece in pieces(line):
        previous = moves[-1].rpartition(":")[2] if moves else ""
        if _is_decision(game, previous) and plain_name(previous) not in words:
            moves[-1] += f":{piece}"
        else:
            moves.append(piece)
    return moves


# Answers at the prompt of `play`, which may also give a move by its place in a list.


def has_numbered_list(game: Game) -> bool:
    """Says whether the moves now due can go by their places in a list. They cannot if a number is a move itself."""
    names = pending_decision(game).words or pack_of(type(game)).names(game.cards)
    return not any(_NUMBER.fullmatch(name) for name in names)


def _one_answer(game: Game, text: str, listed: Sequence[Moves]) -> tuple[str, Moves]:
    if as_listed := _AS_LISTED.fullmatch(text):
        text = as_listed[1]
    if _NUMBER.fullmatch(text) and has_numbered_list(game):
        if not 1 <= int(text) <= len(listed):
            raise InputError(f"the list has no number {int(text)}.")
        return game.decision, listed[int(text) - 1]
    with contextlib.suppress(InputError):
        decision, move = read_move(type(game), game.decision, text)
        if move != UNSEEN:
            return decision, move
    kind = pending_decision(game)
    raise InputError(f"{brief(text)} is {f'no {kind.name}' if kind.words else 'not a card'}.")


def read_answer(game: Game, line: str, listed: Sequence[Moves]) -> list[tuple[str, Moves]]:
    """Returns the moves in a line that the seat to move typed, legal or not. It was offered those that are `listed`."""
    with contextlib.suppress(InputError):
        return [_one_answer(game, line, listed)]
    texts = pieces(line) or [line]
    if len(texts) > 1 and plain_name(texts[0]) == plain_name(game.decision):
        del texts[0]
    return [_one_answer(game, text, listed) for text in texts]
