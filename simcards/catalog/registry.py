"""Finds games, bots and habits: ours, those of installed packages, and those in `--plugin` files."""

import importlib
import inspect
import logging
import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from types import FunctionType, ModuleType
from typing import TypeGuard, TypeVar

import simcards.rulebook
from simcards.catalog.declarations import check_declaration
from simcards.catalog.plugins.installed import installed
from simcards.catalog.plugins.loading import Plugins, helper_digests, lock, plugin_set
from simcards.catalog.plugins.loading import blaming as blaming
from simcards.catalog.plugins.loading import read_plugins as read_plugins
from simcards.catalog.plugins.misspellings import misspelt_decisions
from simcards.catalog.plugins.sources import PluginFile as PluginFile
from simcards.compiler.source import place_of
from simcards.model.decisions import Decision
from simcards.model.fields import by_class
from simcards.model.game import Game
from simcards.model.strategy import Adviser, Bot, Feature, GameDefinition, Habit, PythonBot, Strategy
from simcards.support.errors import InputError, brief, unknown
from simcards.support.parsing import plain_name

RESERVED = ("random", "mc", "ismcts", "expert", "peek", "mute")
# No plugin may take these names. Any game that we have shipped since gives way to a plugin's of its name or title.
FIRST_GAMES = ("bugami", "collusion", "gooseberry", "hearts", "mismatch", "nogas")
GUIDE = "heuristic"  # the bot that searches and reports look for by name

Kind = TypeVar("Kind")
StrategyKind = TypeVar("StrategyKind", bound=Strategy)
log = logging.getLogger("simcards")


@dataclass(frozen=True)
class _Modules:
    """Every module that may declare something, by where it comes from."""

    ours: tuple[ModuleType, ...]
    installed: tuple[ModuleType, ...]
    plugins: tuple[ModuleType, ...]
    helpers: tuple[ModuleType, ...]

    @property
    def named(self) -> tuple[ModuleType, ...]:
        """Those that were asked for, as against merely imported."""
        return (*self.ours, *self.installed, *self.plugins)


@cache
def _ours() -> tuple[ModuleType, ...]:
    names = sorted(found.name for found in pkgutil.iter_modules(simcards.rulebook.__path__))
    return tuple(importlib.import_module(f"simcards.rulebook.{name}") for name in names)


def _modules(sources: Plugins) -> _Modules:
    packaged = tuple(found.module for found in installed())
    if not sources:
        return _Modules(_ours(), packaged, (), ())
    running = plugin_set(sources)
    with blaming(sources):
        plugins = running.run()
    for source, module in zip(sources, plugins, strict=True):
        _check_declares_something(source, module)
    helpers = tuple(module for module in running.modules.values() if module not in plugins)
    return _Modules(_ours(), packaged, tuple(plugins), helpers)


def _declared(modules: Iterable[ModuleType], kind: type[Kind]) -> list[Kind]:
    """The module-level objects of one kind, each once, in the order in which they are declared."""
    found = {id(value): value for module in modules for value in vars(module).values() if isinstance(value, kind)}
    return list(found.values())


def _is_game(value: object) -> TypeGuard[type[Game]]:
    return isinstance(value, type) and issubclass(value, Game) and "name" in vars(value)


def _games_in(module: ModuleType) -> list[type[Game]]:
    return [value for value in vars(module).values() if _is_game(value)]


def _declared_games(modules: _Modules) -> list[type[Game]]:
    """A plugin's own games, and for a package those of any of its modules. A parent that is imported is not one."""
    games = []
    for module in (*modules.ours, *modules.installed):
        package = module.__name__.partition(".")[0]
        games += [game for game in _games_in(module) if game.__module__.partition(".")[0] == package]
    for module in modules.plugins:
        games += [game for game in _games_in(module) if game.__module__ == module.__name__]
    return list(dict.fromkeys(games))


def is_ours(game: type[Game]) -> bool:
    return any(game in _games_in(module) for module in _ours())


def _gives_way(game: type[Game]) -> bool:
    return is_ours(game) and game.name not in FIRST_GAMES


def _spellings(game: type[Game]) -> set[str]:
    """What a user may type to get a game: its name or its title."""
    return {plain_name(game.name), plain_name(vars(game).get("title", ""))} - {""}


def _without_replaced(games: list[type[Game]]) -> list[type[Game]]:
    taken = {spelling for game in games if not is_ours(game) for spelling in _spellings(game)}
    return [game for game in games if not (_gives_way(game) and _spellings(game) & taken)]


def _borrowed_games(modules: _Modules, declared: list[type[Game]]) -> list[type[Game]]:
    """The games that plugins take from helpers for their own sake, and not as the parents of variants."""
    imported = [game for module in modules.plugins for game in _games_in(module)]
    served = [found.game for found in _declared(modules.plugins, Strategy) if _is_game(found.game)]
    names = [game.name for game in declared if not _gives_way(game)]
    return [
        game
        for game in dict.fromkeys(imported + served)
        if game.name not in names and not any(issubclass(other, game) for other in declared)
    ]


def _by_name(games: Iterable[type[Game]]) -> dict[str, type[Game]]:
    named: dict[str, type[Game]] = {}
    for game in games:
        if not isinstance(game.name, str):
            raise InputError(f"{place_of(game)}: {game.__name__} needs a `name` of small letters, digits and hyphens")
        if game.name in named:
            raise InputError(f"{place_of(game)}: there is already a game named {game.name!r}; choose another name.")
        named[game.name] = game
    return named


def _complaint(strategy: Strategy, cause: str) -> InputError:
    return InputError(f"{place_of(strategy.rule)}: {cause}")


def _check_strategy(strategy: Strategy, module: ModuleType) -> None:
    if not isinstance(strategy.rule, FunctionType):
        where = place_of(strategy.rule.rule) if isinstance(strategy.rule, Strategy) else module.__file__
        raise InputError(f"{where}: {brief(strategy.name)} must be declared on a plain `def`, with one decorator")
    if not inspect.isclass(strategy.game) or not issubclass(strategy.game, Game):
        raise _complaint(strategy, f"the decorator takes the class of a game first, not {brief(strategy.game)}")
    if not isinstance(strategy.name, str) or not strategy.name.replace("-", "").isalnum():
        raise _complaint(strategy, f"the name {brief(strategy.name)} must be letters, digits and hyphens")
    if plain_name(strategy.name) in RESERVED:
        raise _complaint(strategy, f"the name {strategy.name!r} is taken")


def _key(strategy: Strategy) -> tuple[type, type[Game], str]:
    return Bot if isinstance(strategy, PythonBot) else type(strategy), strategy.game, plain_name(strategy.name)


def _as_the_engine_spells_it(strategy: Strategy) -> Strategy:
    name = plain_name(strategy.name)
    is_looked_for = isinstance(strategy, Adviser) or (isinstance(strategy, Bot) and name == GUIDE)
    return replace(strategy, name=name) if is_looked_for and name != strategy.name else strategy


def _strategies(modules: _Modules) -> list[Strategy]:
    """All that are declared. One in a helper counts too, unless a plugin declares its own of that name."""
    chosen: dict[tuple[type, type[Game], str], Strategy] = {}
    for module in (*modules.named, *modules.helpers):
        for strategy in _declared([module], Strategy):
            _check_strategy(strategy, module)
            first = chosen.setdefault(_key(strategy), strategy)
            if first is not strategy and module not in modules.helpers:
                raise _complaint(strategy, f"the name {strategy.name!r} is taken by {first.name!r}")
    return [_as_the_engine_spells_it(strategy) for strategy in chosen.values()]


def _for_game(game: type[Game], kind: type[StrategyKind], strategies: list[Strategy]) -> tuple[StrategyKind, ...]:
    """A variant inherits its parent's strategies, and may replace them by name."""
    chosen: dict[str, StrategyKind] = {}
    for ancestor in reversed(game.__mro__):
        for strategy in strategies:
            if isinstance(strategy, kind) and strategy.game is ancestor:
                chosen[plain_name(strategy.name)] = strategy
    return tuple(chosen.values())


def _python_bots(game: type[Game], bots: tuple[Bot, ...], strategies: list[Strategy]) -> tuple[PythonBot, ...]:
    """Less those that a variant has replaced by a bot of rules."""
    homes = {plain_name(bot.name): bot.game for bot in bots}
    inherited = _for_game(game, PythonBot, strategies)
    return tuple(bot for bot in inherited if issubclass(bot.game, homes.get(plain_name(bot.name), Game)))


def _definition(game: type[Game], strategies: list[Strategy]) -> GameDefinition:
    bots, habits = _for_game(game, Bot, strategies), _for_game(game, Habit, strategies)
    advisers, features = _for_game(game, Adviser, strategies), _for_game(game, Feature, strategies)
    ours = {id(value) for value in _declared(_ours(), object)}
    built_in = all(id(part) in ours for part in (game, *bots, *habits, *advisers, *features))
    return GameDefinition(game, bots, habits, advisers, features, built_in, _python_bots(game, bots, strategies))


def _warn_of_strays(modules: _Modules, games: Iterable[type[Game]]) -> None:
    ancestors = {ancestor for game in games for ancestor in game.__mro__}
    for strategy in _declared((*modules.installed, *modules.plugins), Strategy):
        if strategy.game not in ancestors:
            log.warning(
                "%s: %r is left out, since the class %s that it is declared for is not that of any game here.",
                *(place_of(strategy.rule), strategy.name, strategy.game.__name__),
            )


def _warn_of_misspellings(source: PluginFile, module: ModuleType) -> None:
    """A rule that a variant inherits, or that several games share, may well name the decisions of any of them."""
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    classes += [strategy.game for strategy in _declared([module], Strategy)]
    games = [ancestor for found in classes for ancestor in found.__mro__ if issubclass(ancestor, Game)]
    kinds = [*_declared([module], Decision), *(kind for game in games for kind in game.decisions)]
    for warning in misspelt_decisions(source, dict.fromkeys(kind.name for kind in kinds)):
        log.warning("%s", warning)


def _check_declares_something(source: PluginFile, module: ModuleType) -> None:
    has_game = any(not game.__module__.startswith("simcards.") for game in _games_in(module))
    if not has_game and not _declared([module], Strategy):
        raise InputError(f"{source.path} declares no game, bot or habit. A game is a class with a `name`.")


@cache
def _definitions(sources: Plugins) -> dict[str, GameDefinition]:
    modules = _modules(sources)
    strategies = _strategies(modules)
    declared = _declared_games(modules)
    games = _by_name(_without_replaced(declared + _borrowed_games(modules, declared)))
    _warn_of_strays(modules, games.values())
    found = {name: _definition(game, strategies) for name, game in games.items()}
    with blaming(sources):
        for one in found.values():
            if not one.built_in:
                check_declaration(one)
        for source, module in zip(sources, modules.plugins, strict=True):
            _warn_of_misspellings(source, module)
    return found


def definitions(sources: Plugins = ()) -> dict[str, GameDefinition]:
    """Every game by its name, with the strategies that these plugins and the installed ones give it."""
    with lock:
        return _definitions(sources)


def bare(found: GameDefinition) -> GameDefinition:
    """The edition without its bots and habits, which have no part in what `learned` learns."""
    return _definition(found.game, [*found.advisers, *found.features])


@by_class
def as_shipped(game: type[Game]) -> GameDefinition | None:
    """One of our games with only our strategies; None for any other game."""
    return _definition(game, _strategies(_Modules(_ours(), (), (), ()))) if is_ours(game) else None


def definition(name: object, sources: Plugins = ()) -> GameDefinition:
    """A game by its name or its title, in any letter case."""
    known, wanted = definitions(sources), plain_name(name)
    if wanted in known:
        return known[wanted]
    for found in known.values():
        if wanted in _spellings(found.game):
            return found
    raise unknown("game", name, known)


def installed_digests(found: GameDefinition) -> dict[str, str]:
    """The digest of each file of the installed plugins that have a part in an edition."""
    strategies = (*found.bots, *found.habits, *found.advisers, *found.features, *found.python_bots)
    homes = {part.__module__ for part in (*found.game.__mro__, *(strategy.rule for strategy in strategies))}
    involved = [plugin for plugin in installed() if not homes.isdisjoint(plugin.files)]
    return {name: digest for plugin in involved for name, digest in plugin.digests.items()}


def supporting_files(found: GameDefinition, sources: Plugins) -> dict[str, str]:
    """The digest of each file that an edition's rules may rest on, besides ours and the `--plugin` files."""
    return helper_digests(sources) | installed_digests(found)
