"""Seats bots in ordinary Python at a compiled game, and explains what they do wrong."""

import functools
import inspect
import traceback
from collections.abc import Callable
from types import TracebackType

from simcards.catalog.callables import Function
from simcards.catalog.referee import Move, Referee
from simcards.catalog.setup import Setup
from simcards.catalog.views import Decoder, View, decoder_of
from simcards.engine import history
from simcards.engine.blocks import Block
from simcards.engine.job import GAME, JOB, LANE
from simcards.model.decisions import Moves
from simcards.model.fields import layout
from simcards.model.strategy import PythonBot
from simcards.records.typed_moves import read_move
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError, brief, first_line

MOVES_TOLD = 8  # the latest, in a message


def _code_owner(function: object) -> object:
    """Gives the function that runs when this is called."""
    if isinstance(function, PythonBot):
        return _code_owner(function.rule)
    if isinstance(function, functools.partial):
        return _code_owner(function.func)
    return inspect.unwrap(function if inspect.isroutine(function) else type(function).__call__)


def _place_of(function: Function, raised: TracebackType | None = None) -> str:
    """Gives the bot's first line, or else the deepest in its own file, since an error may come from a library."""
    code = getattr(_code_owner(function), "__code__", None)
    if code is None:
        return ""
    lines = [line for frame, line in traceback.walk_tb(raised) if frame.f_code.co_filename == code.co_filename]
    return f"{code.co_filename}:{lines[-1] if lines else code.co_firstlineno}: "


def _position(view: View, where: str) -> str:
    moves = [move for _, move in view.moves]
    told = " ".join(["…"] * (len(moves) > MOVES_TOLD) + moves[-MOVES_TOLD:])
    after = f"at move {len(moves) + 1}, after {told}" if moves else "at the first move"
    holding = " ".join(view.hand) or "no card"
    return f"That was {where}, {after}. Seat {view.seat} held {holding}, and could choose {' '.join(view.legal_moves)}."


class Asker:
    """The caller of Python bots, which explains their mistakes. Only then does it ask `where` for the name of the game
    in progress, and `referee` for its true state.
    """

    def __init__(self, decoder: Decoder, where: Callable[[], str], referee: Callable[[], Referee]) -> None:
        self._decoder, self._where, self._referee = decoder, where, referee

    def move(self, name: str, function: Function, view: View, decision: str, legal: Moves) -> Moves:
        try:
            answer = function(view)
        except (Exception, SystemExit) as error:
            cause = ": ".join(filter(None, [type(error).__name__, first_line(error)]))
            place = _place_of(function, error.__traceback__)
            raise self._blame(f"{place}the bot {name} raised {cause}", view) from error
        try:
            kind, moves = read_move(self._decoder.game, decision, answer)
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


class Host:
    """The go-between that shows each Python bot what the engine has told of its position, and takes its move."""

    def __init__(self, setup: Setup, job: Block) -> None:
        self._setup, self._job, self._decoder = setup, job, decoder_of(setup)
        self._knowledge = self._decoder.new_knowledge()
        self._asker = Asker(self._decoder, self._where, self._referee)
        self._function_of = functools.cache(setup.python_bot)
        job.set(knowledge=self._knowledge.buffer_info()[0])

    def seat(self, line_up: Setup) -> None:
        self._names = {
            (seat, kind.name): chooser.python
            for seat, player in enumerate(line_up.seated)
            for kind, chooser in zip(self._decoder.game.decisions, player.choosers, strict=True)
        }

    def attend(self, lane: Int64s, game: Int64s) -> None:
        """Says in which memory the game is being played."""
        self._lane, self._game = lane.data, game  # a memoryview is quicker to index

    def move(self) -> None:
        """Asks the bot whose position the engine has just told, and leaves its move in the lane."""
        slots, decoder = self._knowledge, self._decoder
        view = decoder.view_of(slots)
        decision = decoder.decisions[slots[history.FIELDS + GAME.decision]]
        name = self._names[slots[history.SEAT], decision]
        move = self._asker.move(name, self._function_of(name), view, decision, view._slots[history.LEGAL])
        for slot, number in enumerate(decoder.pack.as_int64s(move), LANE.move):
            self._lane[slot] = number

    def play(self, resume: Callable[[], int]) -> None:
        """Plays the job's games. `resume` runs the engine until it waits for a move."""
        job, lane = self._job.by_lane[0].data, self._lane
        lane[LANE.index], lane[LANE.logged], lane[LANE.waiting] = 0, 1, False  # a log starts with its length
        resume()
        while lane[LANE.waiting] and not job[JOB.failed_check]:
            self.move()
            resume()

    def _where(self) -> str:
        return self._setup.game_in_words(self._job["first"] + self._lane[LANE.index], self._game[GAME.deals])

    def _referee(self) -> Referee:
        game, shape, words = self._setup.new_game(), layout(self._decoder.game), self._decoder.words
        for name, spec in shape.fields.items():
            values = [words.get(slot, slot) for slot in shape.read(self._game.tolist(), name)]
            setattr(game, name, values[: game.players if spec.by_seat else spec.size] if spec.size else values[0])
        return Referee(game)
