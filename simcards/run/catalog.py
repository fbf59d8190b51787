"""Finds games, bots and habits: ours, those of installed packages, and those in `--plugin` files."""

import contextlib
import hashlib
import importlib
import logging
import os
import pkgutil
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import simcards.rulebook
from simcards.model.game import Game
from simcards.model.strategy import Adviser, Bot, Edition, Habit, Strategy
from simcards.run.declarations import check_declaration
from simcards.support.errors import InputError, blame, unknown
from simcards.support.files import PathLike, read_text
from simcards.support.parsing import plain_name

ENTRY_POINTS = "simcards.plugins"
MAX_PLUGIN_SIZE = 1 << 20
RESERVED = ("random", "mc", "ismcts", "expert", "peek", "mute")

Kind = TypeVar("Kind", bound=Strategy)
log = logging.getLogger("simcards")
_lock = threading.RLock()


@dataclass(frozen=True)
class PluginFile:
    """A plugin as it was when the request was made. This, and not the file, is what runs, here or on a cluster."""

    path: str
    text: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def read_plugins(paths: PathLike | Iterable[PathLike] | None) -> tuple[PluginFile, ...]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    sources = (PluginFile(os.fspath(path), read_text(path, MAX_PLUGIN_SIZE)) for path in listed)
    return tuple({source.text: source for source in sources}.values())


@contextlib.contextmanager
def blaming(sources: Iterable[PluginFile]) -> Iterator[None]:
    """Reports whatever goes wrong in a plugin's Python by its file and line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        explained = blame(error, (source.path for source in sources))
        if explained is None:
            raise
        raise explained from error


@cache
def _execute(source: PluginFile) -> ModuleType:
    module = ModuleType(f"simcards_plugin_{source.digest[:16]}")
    module.__file__ = source.path
    module.__dict__["__source__"] = source.text  # what the rule compiler reads, whatever becomes of the file
    sys.modules[module.__name__] = module
    folder = str(Path(source.path).resolve().parent)
    sys.path.append(folder)  # so that it can import its neighbours
    try:
        with blaming([source]), contextlib.redirect_stdout(sys.stderr):
            exec(compile(source.text, source.path, "exec"), module.__dict__)
    finally:
        sys.path.remove(folder)
    if not any(isinstance(value, Strategy) or _is_game(value, module) for value in vars(module).values()):
        raise InputError(f"{source.path} declares no game, bot or habit. A game is a class with a `name`.")
    return module


@cache
def _ours() -> tuple[ModuleType, ...]:
    names = sorted(found.name for found in pkgutil.iter_modules(simcards.rulebook.__path__))
    return tuple(importlib.import_module(f"simcards.rulebook.{name}") for name in names)


@cache
def _installed() -> tuple[ModuleType, ...]:
    modules = []
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        try:
            modules.append(importlib.import_module(point.module))
        except Exception as error:
            log.warning("The installed plugin %s is left out: %s: %s", point.name, type(error).__name__, error)
    return tuple(modules)


def _is_game(value: Any, module: ModuleType) -> bool:
    declared_here = getattr(value, "__module__", "").partition(".")[0] == module.__name__.partition(".")[0]
    return isinstance(value, type) and issubclass(value, Game) and "name" in vars(value) and declared_here


def _for_game(game: type[Game], kind: type[Kind], strategies: list[Strategy]) -> tuple[Kind, ...]:
    """A variant inherits its parent's strategies, and may replace them by name."""
    chosen: dict[str, Kind] = {}
    for ancestor in reversed(game.__mro__):
        for strategy in strategies:
            if isinstance(strategy, kind) and strategy.game is ancestor:
                code = strategy.rule.__code__
                taken = strategy.name in chosen and chosen[strategy.name].game is ancestor
                if taken or strategy.name in RESERVED or not strategy.name.replace("-", "").isalnum():
                    problem = (
                        "is taken" if taken or strategy.name in RESERVED else "must be letters, digits and hyphens"
                    )
                    raise InputError(f"{code.co_filename}:{code.co_firstlineno}: the name {strategy.name!r} {problem}")
                chosen[strategy.name] = strategy
    return tuple(chosen.values())


@cache
def _editions(sources: tuple[PluginFile, ...]) -> dict[str, Edition]:
    modules = [*_ours(), *_installed(), *map(_execute, sources)]
    ours = {id(value) for module in _ours() for value in vars(module).values()}
    strategies = list(dict.fromkeys(v for module in modules for v in vars(module).values() if isinstance(v, Strategy)))
    games = {value: module for module in modules for value in vars(module).values() if _is_game(value, module)}
    found: dict[str, Edition] = {}
    for game, module in games.items():
        if game.name in found:
            raise InputError(f"{module.__file__}: there is already a game named {game.name!r}; choose another name.")
        parts = (
            _for_game(game, Bot, strategies),
            _for_game(game, Habit, strategies),
            _for_game(game, Adviser, strategies),
        )
        built_in = id(game) in ours and all(id(strategy) in ours for part in parts for strategy in part)
        found[game.name] = Edition(game, *parts, built_in)
        if not built_in:
            with blaming(sources):
                check_declaration(found[game.name])
    return found


def editions(sources: tuple[PluginFile, ...] = ()) -> dict[str, Edition]:
    with _lock:
        return _editions(sources)


def edition(name: object, sources: tuple[PluginFile, ...] = ()) -> Edition:
    """A game by its name or its title, in any letter case."""
    known = editions(sources)
    for spelling in ("name", "title"):
        for found in known.values():
            if plain_name(name) == (plain_name(vars(found.game).get(spelling, "")) or None):
                return found
    raise unknown("game", name, known)
