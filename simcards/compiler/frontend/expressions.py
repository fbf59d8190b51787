"""Compiles expressions, in Python's order of evaluation, and each part only in the lanes where Python reaches it."""

import ast
import builtins
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import FunctionType
from typing import NoReturn, cast

from simcards.compiler.backend.simd import Flag
from simcards.compiler.frontend import calls, coercion, if_conversion, lookups, loops, operators, source
from simcards.compiler.frontend.calls import Arguments, Closure, Keywords
from simcards.compiler.frontend.context import Context, DeadEnd
from simcards.compiler.frontend.lookups import Parent
from simcards.compiler.frontend.loops import Body
from simcards.compiler.frontend.structs import Row, Struct
from simcards.compiler.frontend.values import (
    ANYTHING,
    UNSET,
    Either,
    ListOfValues,
    Names,
    Value,
    alternatives,
    as_dict,
    as_list,
    from_flag,
    is_constant,
)

SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Div: "/",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.MatMult: "@",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Invert: "~",
}
_QUOTED = 50  # characters of source in a message


def quoted(node: ast.AST) -> str:
    return f"`{ast.unparse(node).splitlines()[0][:_QUOTED]}`"


@dataclass
class Scope:
    """Compiles the expressions of a call, a `lambda` or a comprehension, and holds its variables.

    `visit_X` compiles the node `ast.X`, and all else is refused.
    """

    context: Context
    function: FunctionType  # in whose text it lies
    own: frozenset[str]
    names: Names  # a comprehension shares these with whatever loops over it, and removes its own when it ends
    prefix: str = ""  # and so puts this before its own
    outer: "Scope | None" = None

    def visit(self, node: ast.AST) -> Value:
        self.context.count_steps()
        return self.context.admit(getattr(self, f"visit_{type(node).__name__}", self.unsupported)(node))

    def unsupported(self, node: ast.AST) -> NoReturn:
        self.context.refuse(f"a rule cannot use {quoted(node)}")

    def conditional(self, condition: Flag, chosen: if_conversion.Action, otherwise: if_conversion.Action) -> Value:
        return if_conversion.conditional(self.context, self.names, condition, chosen, otherwise)

    # Names and literals.

    def visit_Constant(self, node: ast.Constant) -> Value:
        return node.value

    def visit_Name(self, node: ast.Name) -> Value:
        return self.read(node.id)

    def read(self, name: str) -> Value:
        """Finds the value of a name: in this scope, in those around it, or among the function's globals."""
        if name not in self.own:
            return self.outer.read(name) if self.outer else self._read_free(name)
        value = self.names.get(self.prefix + name, UNSET)
        if value is ANYTHING and self.context.checked:  # every way to this line has ended in a failed check
            raise DeadEnd
        return coercion.when_set(self.context, UNSET if value is ANYTHING else value, name)

    def _read_free(self, name: str) -> Value:
        function, free = self.function, self.function.__code__.co_freevars
        try:
            if name in free and function.__closure__:
                return function.__closure__[free.index(name)].cell_contents
            return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]
        except (KeyError, ValueError):  # the second comes from an empty cell
            self.context.refuse(f"the name `{name}` is not defined")

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Value:
        if self.outer:
            self.unsupported(node)
        value = self.visit(node.value)
        self.assign(node.target, value)
        return value

    def members(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """Lists the values of a display or of a call's arguments, with those after a `*` spread out."""
        found: list[Value] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                found.append(self.visit(node))
            elif isinstance(spread := self.as_tuple(self.visit(node.value)), tuple):
                found += spread
            else:
                self.context.refuse(f"the length of {quoted(node)} must not depend on the game")
        return found

    def as_tuple(self, items: Value) -> Value:
        return items if isinstance(items, tuple) else calls.call(self.context, tuple, [items], {})

    def visit_Tuple(self, node: ast.Tuple) -> Value:
        return tuple(self.members(node.elts))

    def visit_List(self, node: ast.List) -> Value:
        return self.context.born(as_list(self.members(node.elts)))

    def visit_Set(self, node: ast.Set) -> Value:
        return self.context.compute(set, self._constants(self.members(node.elts), "the members of a set"))

    def visit_Dict(self, node: ast.Dict) -> Value:
        keys, values = [], []
        for key, value in zip(node.keys, node.values, strict=True):
            keys.append(self.visit(key) if key else self.unsupported(node))
            values.append(self.visit(value))
        self.context.compute(frozenset, self._constants(keys, "the keys of a dictionary"))  # they must be hashable
        return self.context.born(as_dict(dict(zip(keys, values, strict=True))))

    def visit_Slice(self, node: ast.Slice) -> Value:
        ends = [part and self.visit(part) for part in (node.lower, node.upper, node.step)]
        return slice(*self._constants(ends, "the ends of a slice"))

    def _constants(self, values: Sequence[Value], what: str) -> tuple[Value, ...]:
        if not all(map(is_constant, values)):
            self.context.refuse(f"{what} must be constants; a tuple can hold values of the game")
        return tuple(values)

    # Operators.

    def condition(self, node: ast.expr) -> Flag:
        """Gives the truth of an expression, which for `and` and `or` is less work than its value."""
        if not isinstance(node, ast.BoolOp):
            return operators.truth(self.context, self.visit(node))
        value = self._connect(node.op, node.values, lambda part: from_flag(self.condition(part)))
        return operators.truth(self.context, value)

    def _connect(self, connective: ast.boolop, nodes: list[ast.expr], evaluate: Callable[[ast.expr], Value]) -> Value:
        first = evaluate(nodes[0])
        if len(nodes) == 1:
            return first

        def rest() -> Value:
            return self._connect(connective, nodes[1:], evaluate)

        holds = operators.truth(self.context, first)
        if isinstance(connective, ast.Or):
            return self.conditional(holds, lambda: first, rest)
        return self.conditional(holds, rest, lambda: first)

    def visit_BoolOp(self, node: ast.BoolOp) -> Value:
        return self._connect(node.op, node.values, self.visit)

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        holds = self.condition(node.test)
        return self.conditional(holds, lambda: self.visit(node.body), lambda: self.visit(node.orelse))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return from_flag(self.context.lanes.negation(self.condition(node.operand)))
        return operators.unary(self.context, SIGNS[type(node.op)], self.visit(node.operand))

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        return operators.binary(self.context, SIGNS[type(node.op)], self.visit(node.left), self.visit(node.right))

    def visit_Compare(self, node: ast.Compare) -> Value:
        return self._chain(self.visit(node.left), node.ops, node.comparators)

    def _chain(self, left: Value, signs: list[ast.cmpop], nodes: list[ast.expr]) -> Value:
        right = self.visit(nodes[0])
        result = self._compare(signs[0], left, right)
        if len(nodes) == 1:
            return result
        holds = operators.truth(self.context, result)
        return self.conditional(holds, lambda: self._chain(right, signs[1:], nodes[1:]), lambda: False)

    def _compare(self, sign: ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(sign, ast.Is | ast.IsNot):
            holds = operators.identical(self.context, left, right)
        elif isinstance(sign, ast.In | ast.NotIn):
            holds = self._contains(right, left)
        else:
            return operators.compare(self.context, SIGNS[type(sign)], left, right)
        return from_flag(holds if isinstance(sign, ast.Is | ast.In) else self.context.lanes.negation(holds))

    def _contains(self, items: Value, wanted: Value) -> Flag:
        context = self.context
        if not isinstance(items, loops.Stream | loops.Span):
            return operators.contains(context, items, wanted)
        return operators.truth(context, loops.find(context, items, partial(operators.equal, context, wanted)))

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        return lookups.attribute(self.context, self.visit(node.value), node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        return lookups.subscript(self.context, self.visit(node.value), self.visit(node.slice))

    # Calls.

    def visit_Call(self, node: ast.Call) -> Value:
        function = self.visit(node.func)
        arguments = self.members(node.args)
        keywords = self._keywords(node.keywords)
        if function is super and not keywords:
            return self._parent(arguments)
        return calls.call(self.context, function, arguments, keywords)

    def _keywords(self, nodes: list[ast.keyword]) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for node in nodes:
            value = self.visit(node.value)
            given = value if node.arg is None else {node.arg: value}
            if not isinstance(given, dict) or not all(isinstance(name, str) and name not in found for name in given):
                self.context.refuse("`**` needs a dictionary of arguments that are not given otherwise")
            found |= given
        return found

    def _parent(self, arguments: list[Value]) -> Parent:
        code = self.function.__code__
        if not arguments and code.co_argcount and not self.outer:
            arguments = [self.read(name) for name in ("__class__", code.co_varnames[0])]
        match arguments:
            case [type() as after, Struct() as struct] if after in struct.kind.__mro__:
                return Parent(struct, after)
        self.context.refuse("a rule can use `super()` only directly in a method of the game")

    def visit_Lambda(self, node: ast.Lambda) -> Value:
        given = node.args
        if given.posonlyargs or given.vararg or given.kwonlyargs or given.kwarg:
            self.unsupported(node)
        defaults = [inspect.Parameter.empty] * (len(given.args) - len(given.defaults)) + self.members(given.defaults)
        parameters = [
            inspect.Parameter(argument.arg, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default)
            for argument, default in zip(given.args, defaults, strict=True)
        ]

        def run(arguments: Arguments, keywords: Keywords) -> Value:
            names = calls.bind(self.context, inspect.Signature(parameters), arguments, keywords, "lambda")
            return Scope(self.context, self.function, frozenset(names), names, outer=self).visit(node.body)

        return Closure(run)

    # Comprehensions.

    def visit_GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp) -> Value:
        outermost = self.visit(node.generators[0].iter)  # Python evaluates this one at once, and the rest on demand
        own = source.assigned(*(clause.target for clause in node.generators))

        def run(body: Body) -> None:
            prefix = self.context.hidden_name("in") + "."
            inner = Scope(self.context, self.function, own, body.names, prefix, self)
            inner._run_clauses(node.generators, outermost, loops.mapped(body, lambda _: inner.visit(node.elt)))
            for name in own:
                body.names.pop(prefix + name, None)

        return loops.stream(self.context, run)

    def visit_ListComp(self, node: ast.ListComp) -> Value:
        return calls.call(self.context, list, [self.visit_GeneratorExp(node)], {})

    def _run_clauses(self, clauses: list[ast.comprehension], items: Value, body: Body) -> None:
        clause, *later = clauses

        def go_deeper() -> None:
            if later:
                self._run_clauses(later, self.visit(later[0].iter), body)
            else:
                body.step(None)

        def step(item: Value) -> None:
            self.assign(clause.target, item)
            wanted = self.condition(ast.BoolOp(ast.And(), clause.ifs)) if clause.ifs else True
            if_conversion.branch(self.context, self.names, wanted, go_deeper)

        loops.iterate(self.context, items, replace(body, step=step))

    # Targets of assignments.

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.names[self.prefix + target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            for part, member in zip(target.elts, self._unpack(target.elts, value), strict=True):
                self.assign(part.value if isinstance(part, ast.Starred) else part, member)
        else:
            self.store(target, *self.cell(target), value)

    def cell(self, target: ast.expr) -> tuple[Value, Value]:
        """Gives the owner and the name of an attribute, or the row and the index of an item."""
        if isinstance(target, ast.Attribute):
            return self.visit(target.value), target.attr
        if isinstance(target, ast.Subscript):
            return self.visit(target.value), self.visit(target.slice)
        self.unsupported(target)

    def store(self, target: ast.expr, owner: Value, key: Value, value: Value) -> None:
        if isinstance(owner, Either):
            coercion.split(self.context, owner, lambda case: self.store(target, case, key, value))
        elif isinstance(owner, Struct) and isinstance(target, ast.Attribute):
            owner.set(self.context, target.attr, value)
        elif isinstance(owner, Row) and isinstance(target, ast.Subscript):
            owner.write(self.context, owner.checked_index(self.context, key), value)
        else:
            self.context.refuse(f"a rule can change only variables and fields, not {quoted(target)}")

    def _unpack(self, targets: list[ast.expr], value: Value) -> Sequence[Value]:
        """Gives one value for each target, of which a starred one gets a list."""
        star = next((place for place, part in enumerate(targets) if isinstance(part, ast.Starred)), None)

        def divide(members: Value) -> Value:
            assert isinstance(members, tuple)
            spare = len(members) - len(targets)
            if spare != 0 if star is None else spare < -1:
                self.context.fail(f"{len(targets)} variables cannot be unpacked from this many values")
            if star is None:
                return tuple(members)
            end = star + spare + 1
            return *members[:star], ListOfValues(members[star:end]), *members[end:]

        divided = coercion.for_each_case(self.context, alternatives(self.as_tuple(value)), divide)
        return cast("Sequence[Value]", divided)
