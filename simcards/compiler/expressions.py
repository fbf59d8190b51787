"""Compiles expressions. What is known at compile time is simply computed, by Python."""

import ast
import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from simcards.compiler import flow
from simcards.compiler.lanes import Lanes, UnsupportedError, is_dynamic
from simcards.compiler.memory import Record, Row, Seats, look_up
from simcards.compiler.primitives import emit
from simcards.compiler.source import free_name
from simcards.model import bits
from simcards.model.fields import layout
from simcards.support.errors import is_ours

_BINARY: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.LShift: ("<<", operator.lshift),
    ast.RShift: (">>", operator.rshift),
    ast.BitAnd: ("&", operator.and_),
    ast.BitOr: ("|", operator.or_),
    ast.BitXor: ("^", operator.xor),
    ast.Div: ("/", operator.truediv),
    ast.Pow: ("**", operator.pow),
}
_COMPARISONS: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
}


@dataclass(frozen=True, eq=False)
class Span:
    """A `range` with an end that is known only at run time."""

    start: Any
    stop: Any


@dataclass(frozen=True, eq=False)
class Members:
    """`each(members)`."""

    members: Any


@dataclass(frozen=True, eq=False)
class Parent:
    """`super()`."""

    record: Record
    after: type


def is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(is_constant, value))
    return not is_dynamic(value) and not isinstance(value, Record | Row | Seats | Span | Members | Parent)


class Expressions(ast.NodeVisitor):
    """The part of `statements.Call` that gives values."""

    def __init__(self, lanes: Lanes, function: FunctionType, names: flow.Names) -> None:
        self.lanes, self.function, self.names = lanes, function, names
        self.checked = not is_ours(function.__code__.co_filename)  # our own rules are tested instead

    def inline(self, function: FunctionType, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        raise NotImplementedError

    def fold(self, function: Any, node: ast.expr) -> Any:
        raise NotImplementedError

    def require(self, holds: Callable[[], Any], complaint: str) -> None:
        raise NotImplementedError

    def generic_visit(self, node: ast.AST) -> Any:
        raise UnsupportedError(f"a rule cannot use `{ast.unparse(node).splitlines()[0][:50]}`")

    def choose(self, condition: Any, chosen: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """A conditional expression, each side of which is evaluated only where it is chosen."""
        if not is_dynamic(condition):
            return chosen() if condition else otherwise()
        name = f"$choice{id(condition)}"

        def evaluate(side: Callable[[], Any]) -> None:
            self.names[name] = side()

        flow.branch(self.lanes, self.names, condition, partial(evaluate, chosen))
        flow.branch(self.lanes, self.names, self.lanes.negation(condition), partial(evaluate, otherwise))
        return self.names.pop(name)

    def condition(self, node: ast.expr) -> Any:
        return (
            self._connect(node.op, node.values, self.condition) if isinstance(node, ast.BoolOp) else self._truth(node)
        )

    def _truth(self, node: ast.expr) -> Any:
        return self.lanes.truth(self.visit(node))

    def _connect(self, connective: ast.boolop, nodes: list[ast.expr], evaluate: Callable[[ast.expr], Any]) -> Any:
        first = evaluate(nodes[0])
        if len(nodes) == 1:
            return first
        sides = [lambda: first, lambda: self._connect(connective, nodes[1:], evaluate)]
        return self.choose(self.lanes.truth(first), *(sides if isinstance(connective, ast.Or) else sides[::-1]))

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        return self._connect(node.op, node.values, self.visit)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        return self.choose(self.condition(node.test), lambda: self.visit(node.body), lambda: self.visit(node.orelse))

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_Name(self, node: ast.Name) -> Any:
        return self.names[node.id] if node.id in self.names else free_name(self.function, node.id)

    def visit_Tuple(self, node: ast.Tuple | ast.List) -> Any:
        return tuple(map(self.visit, node.elts))

    visit_List = visit_Tuple

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return self.lanes.negation(self.condition(node.operand))
        value = self.visit(node.operand)
        if isinstance(node.op, ast.UAdd):
            return value
        return self.binary(ast.Sub(), -1 if isinstance(node.op, ast.Invert) else 0, value)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self.binary(node.op, self.visit(node.left), self.visit(node.right))

    def binary(self, node: ast.operator, left: Any, right: Any) -> Any:
        sign, compute = _BINARY[type(node)]
        if is_constant((left, right)):
            return compute(left, right)
        if sign in ("//", "%"):
            self.require(lambda: self.lanes.truth(right), "division by zero")
        if sign in ("<<", ">>"):
            self.require(lambda: self.compare(ast.GtE(), right, 0), "negative shift count")
        return self.lanes.binary(sign, left, right, small=not self.checked)

    def visit_Compare(self, node: ast.Compare) -> Any:
        values = [self.visit(part) for part in (node.left, *node.comparators)]
        result: Any = True
        for kind, left, right in zip(node.ops, values, values[1:], strict=False):
            result = self.lanes.both(result, self.compare(kind, left, right))
        return result

    def compare(self, node: ast.cmpop, left: Any, right: Any) -> Any:
        if isinstance(node, ast.Is | ast.IsNot):
            if not (is_constant((left, right)) or left is None or right is None):
                raise UnsupportedError("compare numbers with `==`, not `is`")
            return (left is right) == isinstance(node, ast.Is)
        if isinstance(node, ast.In | ast.NotIn):
            if not isinstance(right, tuple | list | range | set | frozenset):
                raise UnsupportedError("`in` needs a tuple; test a set of cards with `card & cards`")
            absent: Any = True
            for member in right:
                absent = self.lanes.both(absent, self.compare(ast.NotEq(), left, member))
            return absent if isinstance(node, ast.NotIn) else self.lanes.negation(absent)
        sign, compute = _COMPARISONS[type(node)]
        if is_constant((left, right)):
            return compute(left, right)
        if sign not in ("==", "!=") and str in (type(left), type(right)):
            raise UnsupportedError("words can be compared only with `==` and `!=`")
        return self.lanes.compare(sign, left, right)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self.attribute(self.visit(node.value), node.attr)

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Parent):
            return MethodType(getattr(super(owner.after, owner.record.kind), name), owner.record)
        if not isinstance(owner, Record):
            if not is_constant(owner):
                raise UnsupportedError(f"a rule cannot use `.{name}` on a number or a row")
            return getattr(owner, name)
        if name in owner.known:
            return owner.known[name]
        if name in layout(owner.kind).fields:
            return owner.get(self.lanes, name)
        if not hasattr(owner.kind, name):
            raise UnsupportedError(f"{owner.kind.__name__} has no `{name}`")
        member = inspect.getattr_static(owner.kind, name)
        if isinstance(member, property):
            return self.invoke(member.fget, [owner], {})
        return MethodType(member, owner) if isinstance(member, FunctionType) else getattr(owner.kind, name)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        owner, index = self.visit(node.value), self.visit(node.slice)
        if isinstance(owner, Row):
            return owner.get(self.lanes, self.index(index, owner.places.players))
        if not is_dynamic(index):
            return owner[index]
        if not isinstance(owner, tuple | list | str):
            raise UnsupportedError("only a row or a tuple can be indexed by a value of the game")
        return look_up(self.lanes, tuple(owner), self.index(index, len(owner)))

    def index(self, index: Any, size: Any) -> Any:
        self.require(lambda: self.lanes.within(index, size), "index out of range (indexes run from 0)")
        return index

    def visit_Call(self, node: ast.Call) -> Any:
        function = self.visit(node.func)
        if function in (sum, min, max, any, all) and len(node.args) == 1 and not node.keywords:
            return self.fold(function, node.args[0])
        if function is super:
            first = self.function.__code__.co_varnames[0]
            return Parent(self.names[first], free_name(self.function, "__class__"))
        keywords = {str(keyword.arg): self.visit(keyword.value) for keyword in node.keywords}
        return self.invoke(function, [self.visit(argument) for argument in node.args], keywords)

    def invoke(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(function, MethodType):
            function, arguments = function.__func__, [function.__self__, *arguments]
        module = getattr(function, "__module__", None) or type(getattr(function, "__self__", None)).__module__
        if function in (print, input) or module.partition(".")[0] in ("random", "time", "secrets"):
            raise UnsupportedError(f"a rule cannot call `{function.__name__}`; for chance, use `pick(moves, luck)`")
        if function is bits.each:
            return Members(*arguments)
        if getattr(function, "is_primitive", False):
            return emit(self.lanes, function, arguments)
        if is_constant((*arguments, *keywords.values())):
            return function(*arguments, **keywords)
        if isinstance(function, FunctionType):
            return self.inline(function, arguments, keywords)
        return self._builtin(function, *arguments)

    def _builtin(self, function: Any, first: Any, *rest: Any) -> Any:
        lanes = self.lanes
        if function in (min, max):
            for other in rest:
                first = lanes.intrinsic(f"s{function.__name__}", *lanes.integers(first, other))
            return first
        if function is abs:
            return self._builtin(max, first, lanes.binary("-", 0, first))
        if function in (int, bool):
            return lanes.integer(first) if function is int else lanes.truth(first)
        if function is range and len(rest) < 2:
            return Span(first, *rest) if rest else Span(0, first)
        if function is len and isinstance(first, tuple | Row):
            return len(first) if isinstance(first, tuple) else first.places.players
        if function is enumerate and isinstance(first, tuple):
            return tuple(enumerate(first, *rest))
        if function is getattr:
            return self.attribute(first, *rest)
        if function is setattr:
            return first.set(lanes, *rest)
        raise UnsupportedError(f"a rule cannot call `{getattr(function, '__name__', function)}` on values of the game")
