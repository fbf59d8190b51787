"""Reads from a plugin's source which secrets its rules have, and whether its sampled worlds must be replayed."""

import ast
from contextlib import suppress
from types import FunctionType

from simcards.compiler.frontend.source import definition
from simcards.compiler.frontend.values import UnsupportedError
from simcards.model.fields import by_class, layout
from simcards.model.game import Game
from simcards.model.places import HiddenCards, hidden_places
from simcards.model.roles import SIDES
from simcards.model.scanning import functions_reached, names_used
from simcards.model.sides import has_rule
from simcards.model.strategy import Rule
from simcards.support.errors import is_ours

RULES_OF_PLAY = ("start", "legal", "play")
DEAL_RULES = (*RULES_OF_PLAY, "tally", "score", "succeeded")


def plugins_own(game: type[Game], *starts: str | Rule) -> list[FunctionType]:
    """Gives those of these functions, and of all that they may call, that a plugin defines."""
    return [rule for rule in functions_reached(game, *starts) if not is_ours(rule.__code__.co_filename)]


def attributes_read(function: FunctionType) -> set[str]:
    """Gives the attributes that a function reads. Setting a member of a row, or adding to a field, does not count."""
    with suppress(UnsupportedError):
        nodes = list(ast.walk(definition(function)))
        set_into = {node.value for node in nodes if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)}
        attributes = (node for node in nodes if isinstance(node, ast.Attribute) and node not in set_into)
        return {node.attr for node in attributes if isinstance(node.ctx, ast.Load)}
    return names_used(function)


def secret_fields(game: type[Game]) -> list[str]:
    """Gives the secret fields that are not places for cards."""
    places = [place.name for place in hidden_places(game)]
    return [name for name, spec in layout(game).fields.items() if spec.secret and name not in places]


@by_class
def secrets_in_play(game: type[Game]) -> tuple[str, ...]:
    """Gives those secret fields that can bear on a plugin's result: secret sides, and any that its own rules read."""
    read = {name for rule in plugins_own(game, *DEAL_RULES, "settle") for name in attributes_read(rule)}
    return tuple(name for name in secret_fields(game) if name in read or layout(game).fields[name].role == SIDES)


def _plugins_classes(game: type[Game]) -> list[type]:
    return [base for base in game.__mro__ if not base.__module__.startswith("simcards.")]


def _has_written(game: type[Game], rule: str) -> bool:
    """Says whether a plugin has written a rule for the game, or has given it as a hint."""
    return has_rule(game, rule) and any(rule in vars(base) for base in _plugins_classes(game))


def _results(node: ast.expr | None) -> list[ast.expr | None]:
    return _results(node.body) + _results(node.orelse) if isinstance(node, ast.IfExp) else [node]


def _looks_into_hand(legal: FunctionType) -> bool:
    """Says whether a `legal` does more with the hand than to give it back, or to give what its parent makes of it."""
    with suppress(UnsupportedError, AttributeError, IndexError):  # it may be decorated, or no function at all
        nodes, hand = list(ast.walk(definition(legal))), legal.__code__.co_varnames[1]
        results = [result for node in nodes if isinstance(node, ast.Return) for result in _results(node.value)]
        plain_uses = sum(ast.unparse(result) in (hand, f"super().legal({hand})") for result in results if result)
        return sum(isinstance(node, ast.Name) and node.id == hand for node in nodes) > plain_uses
    return True


@by_class
def is_replayed(game: type[Game]) -> bool:
    """Says whether a search must replay the deal in each world, to learn its secrets or to see whether it fits.

    That is so if a plugin has secrets, or has rules of its own that can look at hidden cards. Where cards move out of
    sight, few worlds may survive a replay, so a game without secrets that says what its moves show is believed.
    """
    if secrets_in_play(game):
        return True
    names = {name for rule in plugins_own(game, *RULES_OF_PLAY) for name in names_used(rule)}
    says_what_moves_show = "lacks" in names or _has_written(game, "reveal") or _has_written(game, "fits")
    if says_what_moves_show and issubclass(game, HiddenCards):
        return False
    ways_to_look = {"holder", "transfer", "show", *(place.name for place in hidden_places(game))}
    legals = [vars(base)["legal"] for base in _plugins_classes(game) if "legal" in vars(base)]
    # The usual `reveal` is exact for our own `legal`, but it heeds only `play`.
    has_other_cards = any(not (kind.words or kind.chance or kind.name == "play") for kind in game.decisions)
    return any(has_other_cards or _looks_into_hand(legal) for legal in legals) or not names.isdisjoint(ways_to_look)
