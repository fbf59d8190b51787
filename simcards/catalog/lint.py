"""Finds mistakes in a plugin that are valid Python, and that only its text can show.

A set of cards is a plain number, so only the line that made a constant shows which pack was meant. A misspelt
decision is merely never equal to anything.
"""

import ast
import linecache
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from types import FunctionType, ModuleType

from simcards.compiler.frontend.source import definition, place_of, syntax_tree
from simcards.model import cards, packs
from simcards.model.bits import each
from simcards.model.decisions import STOP
from simcards.model.packs import STANDARD, Pack
from simcards.model.scanning import globals_used, names_used
from simcards.support.errors import SOURCE, InputError, unknown

_STANDARD_SETS = ("CLUBS", "DIAMONDS", "HEARTS", "SPADES", "SUITS", "BLACK", "FULL_PACK", "JOKERS")
_MAKERS = (cards.ranks, packs.card, packs.cards)
_STANDARD_HELPERS = (
    *(*_MAKERS, cards.rank_of, cards.ranks_of, cards.of_ranks, cards.suit_number, cards.suit_of, cards.above),
    *(cards.below, cards.lowest_rank, cards.highest_rank, cards.suits_with, cards.count_suits),
    *(cards.lowest_of_each_suit, cards.highest_of_each_suit, cards.jokers),
)
_ANY_ADVICE = "Use the methods of the game's own `Pack`"
_STOP_ADVICE = "`STOP` is one of the cards of this pack, whose suits are long. Write the pack's own, as in `PACK.stop`"


def _assignments(tree: ast.Module) -> dict[str, ast.expr]:
    """Finds what each module-level name is set to, for those that are set just once."""
    found, times = dict[str, ast.expr](), Counter[str]()
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            continue
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        times.update(name.id for name in names if isinstance(name.ctx, ast.Store))
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)) if statement.value:
                found[name] = statement.value
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                pairs = zip(targets, values, strict=False)
                found |= {target.id: value for target, value in pairs if isinstance(target, ast.Name)}
    return {name: value for name, value in found.items() if times[name] == 1}


def _parts(node: ast.expr) -> list[ast.expr]:
    """Lists the operands or members whose cards an expression passes on. A call, such as `count`, may pass on none."""
    match node:
        case ast.BinOp(left=left, right=right, op=ast.BitOr() | ast.BitAnd() | ast.BitXor() | ast.Add() | ast.Sub()):
            return [left, right]
        case ast.UnaryOp(op=ast.Invert(), operand=part) | ast.Subscript(value=part):
            return [part]
        case ast.Tuple(elts=members) | ast.List(elts=members) | ast.Set(elts=members):
            return members
        case ast.Dict(keys=keys, values=values):
            return [*filter(None, keys), *values]
    return []


def _advice_on_name(name: str, value: object, pack: Pack) -> str | None:
    """Says what to write instead, if this is one of our constants and means something else in the pack."""
    if name == "STOP" and value == STOP != pack.stop:
        return _STOP_ADVICE
    if name in _STANDARD_SETS and value == getattr(cards, name) and not pack.has_standard_suits:
        return _ANY_ADVICE
    return None


class _Module:
    """The constants of one file, as they would be read in one pack."""

    def __init__(self, function: FunctionType, pack: Pack) -> None:
        self.filename, self.scope, self.pack = function.__code__.co_filename, function.__globals__, pack
        text = self.scope.get(SOURCE) or "".join(linecache.getlines(self.filename, self.scope))
        self.unchecked = _assignments(syntax_tree(text))

    def mistakes(self, name: str) -> Iterator[str]:
        """Yields the mistakes in a constant and in those that it is made from. Each is looked at only once."""
        waiting = [self.unchecked.pop(name)] if name in self.unchecked else []
        while waiting:
            node = waiting.pop()
            waiting += _parts(node)
            if isinstance(node, ast.Name):
                yield from self.mistakes(node.id)
            if advice := self._advice(node):
                cause = f"`{name}` is made for the standard pack, and means other cards in this game's"
                yield f"{self.filename}:{node.lineno}: {cause}. {advice}."

    def _value(self, node: ast.expr) -> object:
        match node:
            case ast.Name(id=name):
                return self.scope.get(name)
            case ast.Attribute(value=owner, attr=name) if isinstance(module := self._value(owner), ModuleType):
                return vars(module).get(name)
        return None

    def _advice(self, node: ast.expr) -> str | None:
        """Says what to write instead, if an expression gives other cards than it names."""
        match node:
            case ast.Call(func=maker, args=[ast.Constant(value=str(text))]) if self._value(maker) in _MAKERS:
                if self._value(maker) is cards.ranks:
                    return self._advice_on({letter: cards.ranks(letter) for letter in text})
                return self._advice_on({STANDARD.name(card): card for card in each(packs.cards(text))})
            case ast.Attribute(attr=name) | ast.Name(id=name):
                return _advice_on_name(name, self._value(node), self.pack)
        return None

    def _advice_on(self, standard: dict[str, int]) -> str | None:
        """Says what to write instead, unless some names mean the same here as their cards in the `standard` pack."""
        if all(self._own_cards(name) == members & self.pack.all for name, members in standard.items()):
            return None
        if not all(map(self._own_cards, standard)):
            return _ANY_ADVICE
        pack_name = next((name for name, value in self.scope.items() if value is self.pack), "PACK")
        return f'Write `{pack_name}.cards("{" ".join(standard)}")`'

    def _own_cards(self, name: str) -> int:
        try:
            return self.pack.cards(name)
        except InputError:
            return 0


def uses_of_the_standard_pack(functions: Iterable[FunctionType], pack: Pack) -> Iterator[str]:
    """Yields a message for each helper or constant of these functions that is for the standard pack, and not `pack`."""
    modules: dict[str, _Module] = {}
    for function in functions:
        filename = function.__code__.co_filename
        if filename not in modules:
            modules[filename] = _Module(function, pack)
        for name, value in globals_used(function).items():
            is_helper = any(value is helper for helper in _STANDARD_HELPERS)
            if advice := _ANY_ADVICE if is_helper else _advice_on_name(name, value, pack):
                yield f"{place_of(function)}: `{name}` is for the standard pack. {advice}."
            if function.__globals__.get(name) is value:
                yield from modules[filename].mistakes(name)


def _is_decision(node: ast.expr) -> bool:
    """Says whether a node is the game's `decision`. A rule reaches its game by a plain name, unlike other objects."""
    return isinstance(node, ast.Attribute) and node.attr == "decision" and isinstance(node.value, ast.Name)


def _words(node: ast.expr) -> Iterator[ast.Constant]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif isinstance(node, ast.Tuple | ast.List | ast.Set):
        for member in node.elts:
            yield from _words(member)
    elif isinstance(node, ast.IfExp):
        yield from _words(node.body)
        yield from _words(node.orelse)


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[ast.Constant]:
    if _is_decision(target):
        yield from _words(value)
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _assigned(*pair)


def _decision_words(tree: ast.AST) -> Iterator[ast.Constant]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                yield from _assigned(target, node.value)
        elif isinstance(node, ast.Compare) and any(map(_is_decision, (node.left, *node.comparators))):
            for side in (node.left, *node.comparators):
                yield from _words(side)


def misspelt_decisions(functions: Iterable[FunctionType], declared: Collection[str]) -> Iterator[str]:
    """Yields a message for each word that is stored in `decision` or compared with it, and is none of `declared`."""
    for function in functions:
        for word in _decision_words(definition(function)) if "decision" in names_used(function) else ():
            if word.value not in declared:
                yield f"{function.__code__.co_filename}:{word.lineno}: {unknown('decision', word.value, declared)}"
