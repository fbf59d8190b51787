"""Finds games, bots and habits: ours, those of installed packages, and those in `--plugin` files."""

import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from types import ModuleType
from typing import TypeGuard, TypeVar

import simcards.rulebook
from simcards.catalog.declarations import check_declaration, check_strategy
from simcards.catalog.importing import lock
from simcards.catalog.plugins import LOADS_KEPT, Plugins, installed
from simcards.compiler.frontend.source import place_of
from simcards.model.fields import by_class
from simcards.model.game import Game
from simcards.model.strategy import Adviser, Bot, Feature, GameDefinition, Habit, PythonBot, Strategy
from simcards.support.errors import InputError, unknown
from simcards.support.parsing import plain_name

GUIDE = "heuristic"  # the bot that searches and reports look for by name

Kind = TypeVar("Kind")
StrategyKind = TypeVar("StrategyKind", bound=Strategy)
Modules = tuple[ModuleType, ...]


@cache
def _ours() -> Modules:
    names = sorted(found.name for found in pkgutil.iter_modules(simcards.rulebook.__path__))
    return tuple(importlib.import_module(f"simcards.rulebook.{name}") for name in names)


def _declared(modules: Iterable[ModuleType], kind: type[Kind]) -> list[Kind]:
    """Lists the module-level objects of one kind, each once, in the order in which they are declared."""
    found = {id(value): value for module in modules for value in vars(module).values() if isinstance(value, kind)}
    return list(found.values())


def _is_game(value: object) -> TypeGuard[type[Game]]:
    return isinstance(value, type) and issubclass(value, Game) and "name" in vars(value)


def _games_in(module: ModuleType) -> list[type[Game]]:
    return [value for value in vars(module).values() if _is_game(value)]


def is_ours(game: type[Game]) -> bool:
    return any(game in _games_in(module) for module in _ours())


def _spellings(game: type[Game]) -> set[str]:
    """Returns what a user may type to get a game: its name or its title."""
    return {plain_name(game.name), plain_name(vars(game).get("title", ""))} - {""}


def _plugins_games(packages: Modules, plugins: Modules) -> list[type[Game]]:
    """Lists the games that plugins define, and those that they import other than as parents of variants."""
    defined = []
    for module in (*packages, *plugins):
        package = module.__name__.partition(".")[0]
        defined += [game for game in _games_in(module) if game.__module__.partition(".")[0] == package]
    imported = [game for module in plugins for game in _games_in(module)]
    imported += [found.game for found in _declared(plugins, Strategy) if _is_game(found.game)]
    borrowed = [
        game
        for game in imported
        if not is_ours(game) and not any(issubclass(other, game) or other.name == game.name for other in defined)
    ]
    return list(dict.fromkeys(defined + borrowed))


def _games(packages: Modules, plugins: Modules) -> dict[str, type[Game]]:
    """Returns every game by its name. A plugin's game takes the place of a built-in one of its name or title."""
    theirs = _plugins_games(packages, plugins)
    taken = {spelling for game in theirs for spelling in _spellings(game)}
    games = {game.name: game for module in _ours() for game in _games_in(module) if not _spellings(game) & taken}
    for game in theirs:
        if games.setdefault(str(game.name), game) is not game:
            raise InputError(f"{place_of(game)}: there is already a game named {game.name!r}; choose another name.")
    return games


def _as_the_engine_spells_it(strategy: Strategy) -> Strategy:
    name = plain_name(strategy.name)
    is_looked_for = isinstance(strategy, Adviser) or (isinstance(strategy, Bot) and name == GUIDE)
    return replace(strategy, name=name) if is_looked_for and name != strategy.name else strategy


def _strategies(modules: Modules, helpers: Modules = ()) -> list[Strategy]:
    """Lists the declared strategies. One in a helper counts too, unless a plugin declares its own of that name."""
    chosen: dict[tuple[type, type[Game], str], Strategy] = {}
    for module in (*modules, *helpers):
        for strategy in _declared([module], Strategy):
            check_strategy(strategy, module)
            kind = Bot if isinstance(strategy, PythonBot) else type(strategy)
            first = chosen.setdefault((kind, strategy.game, plain_name(strategy.name)), strategy)
            if first is not strategy and module not in helpers:
                raise InputError(f"{place_of(strategy.rule)}: the name {strategy.name!r} is taken by {first.name!r}")
    return [_as_the_engine_spells_it(strategy) for strategy in chosen.values()]


def _for_game(game: type[Game], kind: type[StrategyKind], strategies: list[Strategy]) -> tuple[StrategyKind, ...]:
    """Picks a game's strategies of one kind. A variant inherits its parent's, and may replace them by name."""
    chosen: dict[str, StrategyKind] = {}
    for ancestor in reversed(game.__mro__):
        for strategy in strategies:
            if isinstance(strategy, kind) and strategy.game is ancestor:
                chosen[plain_name(strategy.name)] = strategy
    return tuple(chosen.values())


def _python_bots(game: type[Game], bots: tuple[Bot, ...], strategies: list[Strategy]) -> tuple[PythonBot, ...]:
    """Picks a game's Python bots, less those that a variant has replaced by a rule-based bot."""
    homes = {plain_name(bot.name): bot.game for bot in bots}
    inherited = _for_game(game, PythonBot, strategies)
    return tuple(bot for bot in inherited if issubclass(bot.game, homes.get(plain_name(bot.name), Game)))


def _definition(game: type[Game], strategies: list[Strategy]) -> GameDefinition:
    bots, habits = _for_game(game, Bot, strategies), _for_game(game, Habit, strategies)
    advisers, features = _for_game(game, Adviser, strategies), _for_game(game, Feature, strategies)
    ours = {id(value) for value in _declared(_ours(), object)}
    built_in = all(id(part) in ours for part in (game, *bots, *habits, *advisers, *features))
    rule_based, trained = tuple(bot for bot in bots if not bot.aim), tuple(bot for bot in bots if bot.aim)
    in_python = _python_bots(game, bots, strategies)
    return GameDefinition(game, rule_based, habits, advisers, features, built_in, in_python, trained)


def _check_all_is_used(plugins: Modules, games: Iterable[type[Game]]) -> None:
    ancestors = {ancestor for game in games for ancestor in game.__mro__}
    for module in plugins:
        strategies = _declared([module], Strategy)
        if not strategies and all(map(is_ours, _games_in(module))):
            raise InputError(f"{module.__file__} declares no game, bot or habit. A game is a class with a `name`.")
        for stray in (strategy for strategy in strategies if strategy.game not in ancestors):
            cause = f"{stray.name!r} is declared for the class {stray.game.__name__}, which is no game here"
            raise InputError(f"{place_of(stray.rule)}: {cause}")


@lru_cache(maxsize=LOADS_KEPT)
def _definitions(plugins: Modules, helpers: Modules) -> dict[str, GameDefinition]:
    packages = tuple(found.module for found in installed())
    strategies = _strategies((*_ours(), *packages, *plugins), helpers)
    games = _games(packages, plugins)
    _check_all_is_used(plugins, games.values())
    found = {name: _definition(game, strategies) for name, game in games.items()}
    for one in found.values():
        if not one.built_in:
            check_declaration(one, games.values())
    return found


def definitions(plugins: Plugins = ()) -> dict[str, GameDefinition]:
    """Returns every game by its name, with the strategies that these plugins and the installed ones give it."""
    modules = (plugins[0].load.modules, plugins[0].load.helper_modules) if plugins else ((), ())
    with lock:
        return _definitions(*modules)


def bare(found: GameDefinition) -> GameDefinition:
    """Returns the definition without its bots and habits, which have no part in what `learned` learns."""
    return _definition(found.game, [*found.advisers, *found.features])


@by_class
def as_shipped(game: type[Game]) -> GameDefinition | None:
    """Returns one of our games with only our strategies, and None for any other game."""
    return _definition(game, _strategies(_ours())) if is_ours(game) else None


def definition(name: object, plugins: Plugins = ()) -> GameDefinition:
    """Finds a game by its name or its title, in any letter case."""
    known, wanted = definitions(plugins), plain_name(name)
    if wanted in known:
        return known[wanted]
    for found in known.values():
        if wanted in _spellings(found.game):
            return found
    raise unknown("game", name, known)


def installed_digests(found: GameDefinition) -> dict[str, str]:
    """Returns the digest of each module of the installed plugins that have a part in a game's definition."""
    strategies = (*found.strategies, *found.python_bots)
    parts = (*found.game.__mro__, *(strategy.rule for strategy in strategies))
    packages = {part.__module__.partition(".")[0] for part in parts}
    involved = [plugin for plugin in installed() if plugin.module.__name__.partition(".")[0] in packages]
    return {name: digest for plugin in involved for name, digest in plugin.digests.items()}


def supporting_files(found: GameDefinition, plugins: Plugins) -> dict[str, str]:
    """Returns the digest of each module that a game's rules may rest on, besides ours and the `--plugin` files."""
    return (plugins[0].load.helper_digests() if plugins else {}) | installed_digests(found)
