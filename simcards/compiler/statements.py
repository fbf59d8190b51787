"""Compiles statements and calls. Every call is inlined, so a helper costs nothing."""

import ast
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any

from llvmlite import ir

from simcards.compiler import flow
from simcards.compiler.expressions import Expressions, Members, Span, is_constant
from simcards.compiler.flow import JUMPS, LIVE, LOOPING, RESULT, RUNNING
from simcards.compiler.lanes import I64, Lanes, UnsupportedError, is_dynamic
from simcards.compiler.memory import Record, Row, Seats
from simcards.compiler.source import definition
from simcards.model.fields import as_int64
from simcards.support.errors import InputError

LOOP_LIMIT = 10_000  # turns of a plugin's loop, those of the loops inside it included
_UNROLL_LIMIT = 16
_DEPTH_LIMIT = 24


@dataclass
class Checks:
    """Run-time checks on plugins' code. One that fails leaves in the cell its key in `complaints`."""

    cell: ir.Value
    complaints: dict[int, str]
    stack: list["Call"] = field(default_factory=list)
    fuel: ir.Value | None = None


def _assigned(body: Sequence[ast.AST]) -> set[str]:
    nodes = [node for statement in body for node in ast.walk(statement)]
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    if any(isinstance(node, ast.Return) for node in nodes):
        names |= {LOOPING, RUNNING, RESULT}
    return names | {LOOPING} if any(isinstance(node, ast.Break) for node in nodes) else names


def inline(lanes: Lanes, checks: Checks, function: FunctionType, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    """Emits the body of `function` in place, and gives what it returns."""
    if len(checks.stack) > _DEPTH_LIMIT:
        raise UnsupportedError("a rule cannot call itself")
    bound = inspect.signature(function).bind(*arguments, **keywords)
    bound.apply_defaults()
    body = definition(function).body
    call = Call(lanes, checks, function, dict(bound.arguments) | dict.fromkeys(JUMPS, True))
    checks.stack.append(call)
    try:
        call.block(body)
        if RESULT in call.names:
            call.require(lambda: lanes.negation(call.names[RUNNING]), f"`{function.__name__}` ends without a value")
    except InputError:
        raise
    except Exception as error:
        culprit = next((frame for frame in reversed(checks.stack) if frame.checked), call)
        raise InputError(f"{culprit.place}: {error}") from error
    checks.stack.pop()
    return call.names.get(RESULT)


class Call(Expressions):
    """One call of a function, being compiled."""

    def __init__(self, lanes: Lanes, checks: Checks, function: FunctionType, names: flow.Names) -> None:
        super().__init__(lanes, function, names)
        self.checks = checks
        self.line = function.__code__.co_firstlineno

    @property
    def place(self) -> str:
        return f"{self.function.__code__.co_filename}:{self.line}"

    def inline(self, function: FunctionType, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        return inline(self.lanes, self.checks, function, arguments, keywords)

    def require(self, holds: Callable[[], Any], complaint: str) -> None:
        if not self.checked:
            return
        lanes = self.lanes
        key = as_int64(message := f"{self.place}: {complaint}")
        self.checks.complaints[key] = message
        with lanes.builder.if_then(lanes.anywhere(lanes.both(lanes.mask, lanes.negation(holds()))), likely=False):
            first = lanes.builder.load(self.checks.cell, typ=I64)
            lanes.builder.store(lanes.select(first, first, key), self.checks.cell)

    def block(self, body: Sequence[ast.stmt]) -> None:
        for done, statement in enumerate(body, 1):
            self.line = statement.lineno
            self.visit(statement)
            if self.names[LIVE] is not True:
                if body[done:]:
                    self._resume(self.names[LIVE], JUMPS, partial(self.block, body[done:]))
                return

    def _resume(self, condition: Any, flags: Iterable[str], body: Callable[[], None]) -> None:
        """Goes on in the lanes that have not jumped."""

        def go_on() -> None:
            self.names.update(dict.fromkeys(flags, True))
            body()

        flow.branch(self.lanes, self.names, condition, go_on)

    def visit_Pass(self, node: ast.Pass) -> None:
        pass

    def visit_Expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def visit_Assert(self, node: ast.Assert) -> None:
        self.require(lambda: self.condition(node.test), f"`assert {ast.unparse(node.test)}` failed")

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self.assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.assign(node.target, self.binary(node.op, self.visit(node.target), self.visit(node.value)))

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = value
        elif isinstance(target, ast.Tuple):
            for part, member in zip(target.elts, value, strict=True):
                self.assign(part, member)
        elif isinstance(target, ast.Attribute) and isinstance(record := self.visit(target.value), Record):
            record.set(self.lanes, target.attr, value)
        elif isinstance(target, ast.Subscript) and isinstance(cells := self.visit(target.value), Row):
            cells.set(self.lanes, self.index(self.visit(target.slice), cells.places.players), value)
        else:
            raise UnsupportedError(f"a rule can change only variables and fields, not `{ast.unparse(target)}`")

    def visit_If(self, node: ast.If) -> None:
        condition = self.condition(node.test)
        flow.branch(self.lanes, self.names, condition, partial(self.block, node.body))
        if node.orelse:
            self._resume(self.lanes.negation(condition), JUMPS, partial(self.block, node.orelse))

    def visit_Return(self, node: ast.Return) -> None:
        if node.value:
            self.names[RESULT] = self.visit(node.value)
        self.names.update(dict.fromkeys(JUMPS, False))

    def visit_Break(self, node: ast.Break) -> None:
        self.names[LIVE] = self.names[LOOPING] = False

    def visit_Continue(self, node: ast.Continue) -> None:
        self.names[LIVE] = False

    def visit_While(self, node: ast.While) -> None:
        self._loop(_assigned(node.body), lambda _: self.condition(node.test), lambda _: self.block(node.body))
        self._leave(node)

    def visit_For(self, node: ast.For) -> None:
        def step(item: Any) -> None:
            self.assign(node.target, item)
            self.block(node.body)

        self.iterate(self.visit(node.iter), _assigned([node.target, *node.body]), step)
        self._leave(node)

    def _leave(self, node: ast.For | ast.While) -> None:
        if node.orelse:
            raise UnsupportedError("a loop in a rule cannot have an `else`")
        self.names[LIVE] = self.names[LOOPING] = self.names[RUNNING]

    def iterate(self, items: Any, changed: set[str], step: Callable[[Any], None]) -> None:
        lanes, names = self.lanes, self.names
        if isinstance(items, range) and len(items) > _UNROLL_LIMIT and items.step == 1:
            items = Span(items.start, items.stop)
        if isinstance(items, Span):
            number = partial(lanes.binary, "+", items.start)
            self._loop(
                changed, lambda turn: lanes.compare("<", number(turn), items.stop), lambda turn: step(number(turn))
            )
        elif isinstance(items, Members):
            rest = f"$rest{len(names)}"
            names[rest] = items.members

            def take(_: ir.Value) -> None:
                left = names[rest]
                names[rest] = lanes.binary("&", left, lanes.binary("-", left, 1))
                step(lanes.binary("^", left, names[rest]))

            self._loop(changed | {rest}, lambda _: names[rest], take)
            del names[rest]
        elif isinstance(items, Row):
            self.iterate(items.places, changed, lambda place: step(items.get(lanes, place)))
        elif isinstance(items, Seats):
            for seat in range(items.most):
                self._resume(lanes.both(names[LOOPING], items.includes(lanes, seat)), JUMPS, partial(step, seat))
        elif is_dynamic(items):
            raise UnsupportedError("a number is not a list; loop over a set with `for card in each(cards)`")
        else:
            for item in items:
                self._resume(names[LOOPING], JUMPS, partial(step, item))

    def _loop(self, changed: set[str], test: Callable[[ir.Value], Any], step: Callable[[ir.Value], None]) -> None:
        lanes, checks = self.lanes, self.checks
        if RESULT in changed:
            self.names.setdefault(RESULT, 0)
        outermost = self.checked and checks.fuel is None
        if outermost:
            checks.fuel = lanes.local(I64)
            lanes.builder.store(I64(LOOP_LIMIT), checks.fuel)

        def limited(turn: ir.Value) -> Any:
            going = lanes.both(self.names[LOOPING], lanes.truth(test(turn)))
            if not self.checked:
                return going
            fuel = lanes.binary("-", lanes.builder.load(checks.fuel, typ=I64), 1)
            lanes.builder.store(fuel, checks.fuel)
            spent = lanes.compare("<", fuel, 0)
            self.require(lambda: lanes.negation(lanes.both(going, spent)), f"a loop went past {LOOP_LIMIT:,} turns")
            return lanes.both(going, lanes.negation(spent))

        def fresh(turn: ir.Value) -> None:
            self.names.update(dict.fromkeys(JUMPS, True))
            step(turn)
            self.names[LIVE] = True

        flow.loop(lanes, self.names, changed, limited, fresh)
        if outermost:
            checks.fuel = None

    def _comprehend(
        self, node: ast.GeneratorExp | ast.ListComp, changed: set[str], take: Callable[[Any], None]
    ) -> None:
        """Hands `take` each element of a comprehension, whose own variables do not outlive it."""
        own = _assigned([clause.target for clause in node.generators])
        outer = {name: self.names.pop(name) for name in own if name in self.names}

        def clause(depth: int) -> None:
            if depth == len(node.generators):
                take(self.visit(node.elt))
                return
            source = node.generators[depth]

            def step(item: Any) -> None:
                self.assign(source.target, item)
                wanted = self.condition(ast.BoolOp(ast.And(), source.ifs)) if source.ifs else True
                flow.branch(self.lanes, self.names, wanted, partial(clause, depth + 1))

            if depth == 0:
                self.names.update(outer)
            self.iterate(self.visit(source.iter), changed, step)

        clause(0)
        for name in own:
            self.names.pop(name, None)
        self.names.update(outer)

    def fold(self, function: Any, node: ast.expr) -> Any:
        """`sum`, `min`, `max`, `any` or `all` of a generator, a row or a tuple."""
        lanes, names, total = self.lanes, self.names, f"$total{id(node)}"
        names[total] = {sum: 0, min: 2**63 - 1, max: -(2**63), any: False, all: True}[function]

        def take(item: Any) -> None:
            if function in (min, max):
                names[total] = self.invoke(function, [names[total], item], {})
            elif function is sum:
                names[total] = self.binary(ast.Add(), names[total], item)
            else:
                names[total] = self.binary(
                    ast.BitOr() if function is any else ast.BitAnd(), names[total], lanes.truth(item)
                )

        if isinstance(node, ast.GeneratorExp | ast.ListComp):
            self._comprehend(node, {total}, take)
        elif is_constant(items := self.visit(node)):
            names[total] = function(items)
        else:
            self.iterate(items, {total}, take)
        return names.pop(total)
