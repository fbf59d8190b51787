"""`new` writes a small working plugin to start from."""

import keyword
import os
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from simcards.catalog import registry
from simcards.catalog.declarations import GAME_NAME
from simcards.catalog.setup import SCHEMA
from simcards.present.blocks import Block
from simcards.present.result import Result
from simcards.support.environment import command_line
from simcards.support.errors import InputError, brief
from simcards.support.files import FileKind, PathLike, as_path
from simcards.support.json_types import JsonObject

LONGEST_NAME = 40
PLUGIN = FileKind("empty", signature="(?!)", suffixes=(".py",))  # no file has this signature, so none is replaced
NEXT_COMMANDS = ("replay {}", "simulate {} --deals 1M", "duel {} --hero heuristic", "verify {}")


class NewResult(Result):
    game: str
    path: Path

    @property
    def next_commands(self) -> list[str]:
        plugin = command_line([str(self.path)])
        return [f"simcards {command.format(self.game)} --plugin {plugin}" for command in NEXT_COMMANDS]

    def to_dict(self) -> JsonObject:
        return {"schema": SCHEMA, "game": self.game, "file": str(self.path), "next": self.next_commands}

    def _blocks(self) -> list[Block]:
        opening = f"Wrote {self.path}, a small game of tricks with a bot. Try it, and then change its rules:"
        return ["\n  ".join([opening, *self.next_commands])]


def _game_name(given: object) -> str:
    """Spells a name as a game does: `My Game` and `my_game.py` both give `my-game`."""
    name = re.sub(r"[\s_]+", "-", given.strip().lower().removesuffix(".py")) if isinstance(given, str) else ""
    if not GAME_NAME.fullmatch(name) or len(name) > LONGEST_NAME:
        raise InputError(
            f"{brief(given)} cannot name a game. Use up to {LONGEST_NAME} letters from a to z, digits and hyphens, "
            "as in my-game. To choose the file, add --out."
        )
    if name in registry.definitions():
        raise InputError(f"there is already a game named {name!r}; choose another name.")
    return name


def _source(name: str) -> str:
    parts = [part.capitalize() for part in name.split("-")]
    class_name = "".join(parts)
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        class_name = f"Game{class_name}"
    template = Template(files(__package__).joinpath("new_game.py.txt").read_text(encoding="utf-8"))
    return template.substitute(name=name, title=" ".join(parts), class_name=class_name)


def new(name: str, *, out: PathLike | None = None) -> NewResult:
    """Writes a plugin with a game of this name, to `out` or else to a file of that name in the working folder."""
    game = _game_name(name)
    path = as_path(f"{game.replace('-', '_')}.py" if out is None else out)
    if os.path.lexists(path):
        raise InputError(f"{path} already exists. Choose another name, or another file with --out.")
    PLUGIN.save(path, _source(game).encode())
    return NewResult(game, path)
