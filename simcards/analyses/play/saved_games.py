"""Keeps the record of a game that a person is playing, so that nothing can lose it."""

import contextlib
import json
import logging
from itertools import count
from pathlib import Path

from simcards.support import cache
from simcards.support.errors import InputError, RunError
from simcards.support.files import PathLike, check_writable, save
from simcards.support.json_types import JsonObject
from simcards.support.paths import as_path, is_same_file, is_stream

FOLDER = "unfinished"  # in the cache

log = logging.getLogger("simcards")


def check_out(out: PathLike, source: PathLike | None) -> None:
    """A game may not replace any file but its own."""
    check_writable(out)
    path = as_path(out)
    is_own = source is not None and is_same_file(path, as_path(source))
    if path.is_file() and path.stat().st_size and not is_own:
        raise InputError(
            f"{out} exists, and would be lost. Choose another name. If it is a game, `simcards play {out}` goes on."
        )


class SavedGame:
    """In the user's file. Without one, or if that fails, an unfinished game is kept in the cache folder."""

    def __init__(self, name: str, out: PathLike | None) -> None:
        self._name, self._out = name, out
        self._spare: Path | None = None
        self._keeps_finished = False
        self.file: PathLike | None = None  # where the latest record is

    def _new_spare(self) -> Path:
        names = (f"{self._name}{f'-{number}' if number > 1 else ''}.json" for number in count(1))
        return next(path for name in names if not (path := cache.folder() / FOLDER / name).exists())

    def keep(self, record: JsonObject, *, is_last: bool = False, is_over: bool = False) -> None:
        """A pipe or a device gets only the last record."""
        data, self.file = (json.dumps(record) + "\n").encode(), None
        if self._out is not None and (is_last or not is_stream(as_path(self._out))):
            try:
                save(self._out, data)
                self.file = self._out
            except RunError as error:
                log.warning("%s The game will be kept elsewhere.", error)
                self._out = None
                self._keeps_finished = True
        with contextlib.suppress(OSError, RuntimeError, RunError):
            if self.file is None and (not is_over or self._keeps_finished):
                self._spare = self._spare or self._new_spare()
                save(self._spare, data)
                self.file = self._spare
            elif self._spare:
                self._spare.unlink()
