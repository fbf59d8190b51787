"""Finds the fields that a game keeps only for its statistics. A policy is faster, and no weaker, without them."""

import ast
from contextlib import suppress
from types import FunctionType

from simcards.compiler.source import definition
from simcards.compiler.values import UnsupportedError
from simcards.model.fields import by_class, layout
from simcards.model.game import Game
from simcards.model.scanning import functions_reached, names_used

DECIDING_RULES = ("start", "legal", "play", "tally", "score", "settle", "next_dealer")
AFTERTHOUGHTS = ("note_facts", "fits")


def _attributes_read(function: FunctionType) -> set[str]:
    """Setting a member of a row, or adding to a field, does not count as reading it."""
    with suppress(UnsupportedError):
        nodes = list(ast.walk(definition(function)))
        set_into = {node.value for node in nodes if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)}
        attributes = (node for node in nodes if isinstance(node, ast.Attribute) and node not in set_into)
        return {node.attr for node in attributes if isinstance(node.ctx, ast.Load)}
    return names_used(function)


def read_by(game: type[Game], rules: tuple[str, ...]) -> set[str]:
    """The attributes that these rules read, themselves or through others."""
    return {name for rule in functions_reached(game, *rules) for name in _attributes_read(rule)}


@by_class
def bookkeeping(game: type[Game]) -> frozenset[str]:
    """What each seat has done may tell of its hand, so a field for each seat is never among them."""
    deciding = read_by(game, DECIDING_RULES)
    afterwards = {name for rule in functions_reached(game, *AFTERTHOUGHTS) for name in names_used(rule)}
    return frozenset(
        name
        for name, spec in layout(game).fields.items()
        if (spec.fact or name in afterwards) and name not in deciding and not (spec.by_seat or spec.labels or spec.role)
    )
