"""One stretch of play at the keyboard, which keeps the game's record so that nothing can lose it."""

import contextlib
import json
import logging
import os
from dataclasses import replace
from itertools import count
from typing import cast

import platformdirs

from simcards.analyses.play.dialogue import Dialogue
from simcards.analyses.play.game_in_progress import record_so_far
from simcards.catalog.plugins import blaming
from simcards.catalog.setup import Setup
from simcards.model.decisions import Seat
from simcards.present.blocks import Block
from simcards.present.result import Frame, Result, frame
from simcards.records.reading import KEYS, Record
from simcards.stepping.game_state import GameState
from simcards.support.environment import command_line
from simcards.support.errors import InputError, RunError, SimcardsError
from simcards.support.files import RECORD, PathLike, as_path, is_same_file, is_stream
from simcards.support.json_types import JsonObject

log = logging.getLogger("simcards")


class PlayResult(Result):
    record: JsonObject
    over: bool
    scores: list[int] | None  # once it is over; of a match, the totals
    file: PathLike | None  # where the record is kept
    interrupted: bool  # by Ctrl-C
    _costly_moves: list[JsonObject]
    _closing: str

    @property
    def costly_moves(self) -> Frame:
        """A row for each move that a review named."""
        return frame(self._costly_moves)

    def to_dict(self) -> JsonObject:
        return self.record

    def to_json(self) -> str:
        return json.dumps(self.record)

    def _blocks(self) -> list[Block]:
        return [self._closing]


def _contents(file: PathLike | None) -> bytes:
    """Reads a file. A file that is missing counts as empty, and so does a pipe or a device."""
    if file is None or is_stream(as_path(file)) or not as_path(file).exists():
        return b""
    return as_path(file).read_bytes()


class SavedGame:
    """Keeps a game's record in `file`, or else in a new file in the user's data folder.

    It replaces only what it has itself read or written. So if another copy of the game has gone on from the same file,
    that file stays as it is, and this copy moves to a new one.
    """

    def __init__(self, name: str, file: PathLike | None) -> None:
        self.file = file
        self.was_chosen = file is not None
        self._name = name
        self._expected = _contents(file)

    def _write(self, file: PathLike, data: bytes) -> None:
        if _contents(file) not in (b"", self._expected):
            raise RunError(f"{file} has been changed elsewhere, so it stays as it is.")
        RECORD.save(file, data)
        self.file, self._expected = file, data

    def keep(self, record: JsonObject) -> None:
        """Afterwards `file` is None if the record could be saved nowhere."""
        data = f"{json.dumps(record)}\n".encode()
        if self.file is not None:
            try:
                return self._write(self.file, data)
            except (SimcardsError, OSError) as error:
                log.warning("%s This game will be kept in another file.", error)
                self.file = None
        with contextlib.suppress(SimcardsError, OSError, RuntimeError):  # the last if there is no home folder
            folder = platformdirs.user_data_path("simcards") / "unfinished"
            paths = (folder / f"{self._name}-{number}.json" for number in count(1))
            self._write(next(path for path in paths if not path.exists()), data)

    def discard(self) -> None:
        if self.file is not None and _contents(self.file) == self._expected:
            as_path(self.file).unlink()
        self.file = None


def _closing(saved: SavedGame, state: GameState, record: JsonObject) -> str:
    if saved.file is None:
        return f"The game could not be saved. This is its record:\n{json.dumps(record)}"
    if state.over:
        return f"The record is in {saved.file}."
    plugins = [word for plugin in state.setup.plugins for word in ("--plugin", plugin.path)]
    command = ["simcards", "play", os.fspath(saved.file), *plugins]
    return f"The game so far is saved. Go on with it by\n  {command_line(command)}"


class Session:
    """One stretch of play at the keyboard. `source` is the record that it goes on from, if any."""

    def __init__(
        self, state: GameState, line_up: Setup, people: tuple[Seat, ...], source: Record | None, out: PathLike | None
    ) -> None:
        self.saved_state: GameState | None = None  # it is not written again
        self._saved = SavedGame(f"{line_up.game}-{line_up.seed}", out)
        self._source = source or {}
        self._dialogue = Dialogue(state, line_up, people, self._save)

    def _record(self, state: GameState) -> JsonObject:
        notes = {key: value for key, value in self._source.items() if key not in KEYS}
        record = record_so_far(state, self._dialogue.line_up, self._dialogue.people, self._source)
        return record | cast(JsonObject, notes)

    def _is_worth_keeping(self, state: GameState) -> bool:
        has_moved = any(move.seat in self._dialogue.people for move in state.choices(state.deals))
        return self._saved.was_chosen or (has_moved and not state.over)

    def _save(self, state: GameState, *, is_last: bool = False) -> None:
        """Saves the game, if it is worth keeping. A pipe or a device gets only the last record."""
        is_early = not is_last and self._saved.file is not None and is_stream(as_path(self._saved.file))
        if not self._is_worth_keeping(state):
            self._saved.discard()
            self.saved_state = None
        elif state is not self.saved_state and not is_early:
            self._saved.keep(self._record(state))
            self.saved_state = state

    def play(self, *, review: bool) -> PlayResult:
        dialogue, interrupted = self._dialogue, False
        try:
            with blaming():
                dialogue.run(has_seed="seed" in self._record(dialogue.state), review=review)
        except KeyboardInterrupt:
            interrupted = True
        except Exception:
            if self.saved_state and self._saved.file:
                log.warning("The game so far is in %s.", self._saved.file)
            raise
        state = dialogue.state
        self._save(state, is_last=True)
        record = self._record(state)
        scores = list(map(int, state.game.totals if state.game.in_match else state.game.scores)) if state.over else None
        closing = _closing(self._saved, state, record) if self._is_worth_keeping(state) else ""
        return PlayResult(record, state.over, scores, self._saved.file, interrupted, _costly_moves(dialogue), closing)


def _costly_moves(dialogue: Dialogue) -> list[JsonObject]:
    text_of = dialogue.state.text_of
    return [
        {
            "deal_of_match": review.deal_index,
            "seat": review.seat,
            "moves_before": costly.made,
            "move": text_of(costly.move),
            "better": text_of(replace(costly.move, bit=costly.better)),
            "measure": review.stake.key,
            **costly.cost.to_dict(),
        }
        for review in dialogue.reviews
        for costly in review.costly
    ]


def check_out(out: PathLike, own_file: PathLike | None) -> None:
    RECORD.check(out)
    is_own = own_file is not None and is_same_file(as_path(out), as_path(own_file))
    if _contents(out) and not is_own:
        raise InputError(f"{out} exists, and would be lost. Choose another name, or go on by `simcards play {out}`.")
