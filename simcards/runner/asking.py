"""Asks a bot in ordinary Python for its move, and explains what it does wrong."""

import functools
import inspect
import traceback
from collections.abc import Callable

from simcards.catalog.callables import Function
from simcards.catalog.decoder import Decoder
from simcards.catalog.referee import Move, Referee
from simcards.catalog.views import View
from simcards.model.decisions import Moves
from simcards.model.strategy import PythonBot
from simcards.support.errors import InputError, brief, first_line, is_ours

MOVES_TOLD = 8  # the latest, in a message


def _code_owner(function: object) -> object:
    """The function that runs when this is called."""
    if isinstance(function, PythonBot):
        return _code_owner(function.rule)
    if isinstance(function, functools.partial):
        return _code_owner(function.func)
    return inspect.unwrap(function if inspect.isroutine(function) else type(function).__call__)


def _place_of(function: Function) -> str:
    code = getattr(_code_owner(function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}: " if code else ""


def _place_of_failure(function: Function, error: BaseException) -> str:
    """The deepest line in the bot's own file, since the error may come from a library that it called."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    home = getattr(getattr(_code_owner(function), "__code__", None), "co_filename", None)
    places = [place for place in frames if place[0] == home] or [place for place in frames if not is_ours(place[0])]
    return f"{places[-1][0]}:{places[-1][1]}: " if places else ""


def _position(view: View, where: str) -> str:
    moves = [move for _, move in view.moves]
    told = " ".join(["…"] * (len(moves) > MOVES_TOLD) + moves[-MOVES_TOLD:])
    after = f"at move {len(moves) + 1}, after {told}" if moves else "at the first move"
    holding = " ".join(view.hand) or "no card"
    return f"That was {where}, {after}. Seat {view.seat} held {holding}, and could choose {' '.join(view.legal_moves)}."


class Asker:
    """`where` names the game in progress, and `referee` gives its true state. Both are asked only after a mistake."""

    def __init__(self, decoder: Decoder, where: Callable[[], str], referee: Callable[[], Referee]) -> None:
        self._decoder, self._where, self._referee = decoder, where, referee

    def move(self, name: str, function: Function, view: View, decision: str, legal: Moves) -> Moves:
        try:
            answer = function(view)
        except (Exception, SystemExit) as error:
            cause = ": ".join(filter(None, [type(error).__name__, first_line(error)]))
            raise self._blame(f"{_place_of_failure(function, error)}the bot {name} raised {cause}", view) from error
        try:
            kind, moves = self._decoder.read_move(decision, answer)
        except InputError as error:
            raise self._blame(f"{_place_of(function)}the bot {name} gave no move: {error}", view) from None
        chosen = moves & legal if kind == decision else 0
        if not chosen:
            referee = self._referee()
            objection = referee.objection(referee.one_copy(Move(view.seat, kind, moves))) if moves else "it is no move"
            cause = f"chose {brief(answer)}, which is not legal: {objection or 'its habits rule that out'}"
            raise self._blame(f"{_place_of(function)}the bot {name} {cause}", view)
        return chosen & -chosen

    def _blame(self, cause: str, view: View) -> InputError:
        return InputError(f"{cause.rstrip('.')}.\n{_position(view, self._where())}")
