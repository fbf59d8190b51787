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


def _has_written(game: type[Game], rule: str) -> bool:
    """Says whether a plugin has written a rule for the game, or has given it as a hint."""
    own_classes = (base for base in game.__mro__ if not base.__module__.startswith("simcards."))
    return has_rule(game, rule) and any(rule in vars(base) for base in own_classes)


def _results(node: ast.expr | None) -> list[ast.expr | None]:
    return _results(node.body) + _results(node.orelse) if isinstance(node, ast.IfExp) else [node]


def _looks_at_cards(rule: FunctionType, ways_to_look: set[str]) -> bool:
    """Says whether a rule uses any of these attributes, or in `legal` the hand. It may simply give the hand or the
    stock for its result, or what its parent makes of the hand."""
    with suppress(UnsupportedError):
        nodes = list(ast.walk(definition(rule)))
        hand = rule.__code__.co_varnames[1] if rule.__code__.co_name == "legal" else None
        uses = sum(getattr(node, "attr", "") in ways_to_look or getattr(node, "id", "") == hand for node in nodes)
        results = [result for node in nodes if hand and isinstance(node, ast.Return) for result in _results(node.value)]
        plain = (hand, f"super().legal({hand})", "self.undealt")
        return uses > sum(ast.unparse(result) in plain for result in results if result)
    return True


@by_class
def is_replayed(game: type[Game]) -> bool:
    """Says whether a search must replay the deal in each world, to learn its secrets or to see whether it fits.

    That is so if a plugin has secrets, or has rules of its own that can look at hidden cards. Where cards move out of
    sight, few worlds may survive a replay, so a game without secrets that says what its moves show is believed.
    """
    if secrets_in_play(game):
        return True
    rules = plugins_own(game, *RULES_OF_PLAY)
    writes_lacks = any("lacks" in names_used(rule) for rule in rules)
    says_what_moves_show = writes_lacks or _has_written(game, "reveal") or _has_written(game, "fits")
    if says_what_moves_show and issubclass(game, HiddenCards):
        return False
    ways_to_look = {"holder", "transfer", "show", *(place.name for place in hidden_places(game))}
    # The usual `reveal` is exact for our own `legal`, but it heeds only `play`.
    has_other_cards = any(not (kind.words or kind.chance or kind.name == "play") for kind in game.decisions)
    has_plain_legal = any(rule.__code__.co_name == "legal" for rule in rules)  # and not a lambda or a decorated one
    if _has_written(game, "legal") and (has_other_cards or not has_plain_legal):
        return True
    return any(_looks_at_cards(rule, ways_to_look) for rule in rules)
