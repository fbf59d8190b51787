"""Compiles statements, and inlines functions. Every call is inlined, so a helper costs nothing."""

import ast
import inspect
from collections.abc import Sequence
from functools import lru_cache
from types import FunctionType
from typing import cast

from simcards.compiler.backend.simd import Flag, Operand, is_dynamic, is_varying
from simcards.compiler.frontend import arithmetic, calls, if_conversion, lookups, loops, operators, source
from simcards.compiler.frontend.calls import Arguments, Keywords
from simcards.compiler.frontend.context import Context, DeadEnd, Site
from simcards.compiler.frontend.expressions import SIGNS, Scope, quoted
from simcards.compiler.frontend.if_conversion import JUMPS, LIVE, LOOPING, RESULT, RUNNING, flag_in
from simcards.compiler.frontend.loops import Body, Step
from simcards.compiler.frontend.structs import Row, Struct
from simcards.compiler.frontend.values import (
    ANYTHING,
    Names,
    Number,
    Value,
    alternatives,
    as_dict,
    is_constant,
    is_number,
)
from simcards.support.errors import InputError, is_ours

_DEEPEST_CALL = 100  # calls inside each other; only recursion goes so deep
_NOT_PLAIN = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_IN_PLACE = {"+": "__iadd__", "-": "__isub__", "*": "__imul__", "&": "__iand__", "|": "__ior__", "^": "__ixor__"}

_is_ours = lru_cache(maxsize=1024)(is_ours)


def inline(context: Context, function: FunctionType, arguments: Arguments, keywords: Keywords) -> Value:
    """Emits the body of `function` in place, and gives what it returns."""
    program, code = context.program, function.__code__
    if len(program.sites) > _DEEPEST_CALL:
        raise InputError(f"{program.place}: a rule cannot call itself")
    if code.co_flags & _NOT_PLAIN:
        context.refuse(f"`{function.__name__}` uses `yield` or `async`, so a rule may call it only with constants")
    if function not in program.parsed:
        with context.refusing():
            program.parsed[function] = source.definition(function), inspect.signature(function, follow_wrapped=False)
    definition, signature = program.parsed[function]
    names = calls.bind(context, signature, arguments, keywords, function.__name__)
    if rest := definition.args.kwarg:
        names[rest.arg] = as_dict(cast("dict[object, Value]", names[rest.arg]))
    is_plugin = not _is_ours(code.co_filename)
    is_game_rule = any(isinstance(value, Struct) for value in arguments)
    exact = is_plugin or (context.exact and not is_game_rule)
    if not exact:
        names = {name: _settled(context, value) for name, value in names.items()}
    if is_plugin and not context.checked:
        context.steps = 0
    returns_to_ours = is_plugin and not (program.sites and context.site.is_plugin)
    program.sites.append(Site(code, code.co_firstlineno, is_plugin, is_plugin or context.checked, exact))
    try:
        result = Call(context, function, definition, names).run()
        if returns_to_ours:
            program.last_returned, result = code, _settled(context, result)
    except RecursionError:
        raise InputError(f"{program.place}: this rule is nested too deeply; split it, or use a tuple") from None
    finally:
        program.sites.pop()
    return result


def _settled(context: Context, value: Value) -> Value:
    """Checks a value on its way to our own rules, which do not follow overflow."""
    return arithmetic.exact(context, value) if isinstance(value, Number) else value


class Call(Scope):
    """One call of a function, being compiled."""

    def __init__(self, context: Context, function: FunctionType, definition: ast.FunctionDef, names: Names) -> None:
        self.definition, self.site = definition, context.site
        super().__init__(context, function, source.assigned(*definition.body).union(names), names)

    def run(self) -> Value:
        if_conversion.reset_jump_flags(self.names)
        self.block(self.definition.body)
        result, falls_off = self.names.get(RESULT, ANYTHING), flag_in(self.names, RUNNING)
        if falls_off is not False and not source.always_returns(self.definition.body):
            result = None if falls_off is True else if_conversion.select(self.context, falls_off, None, result)
        if result is ANYTHING:
            raise DeadEnd
        return result

    def at(self, node: ast.stmt) -> None:
        self.site.line = node.lineno

    def block(self, body: Sequence[ast.stmt]) -> None:
        for done, statement in enumerate(body, 1):
            self.at(statement)
            self.visit(statement)
            live = flag_in(self.names, LIVE)
            if live is not True:
                if rest := body[done:]:
                    loops.resume(self.context, self.names, live, lambda: self.block(rest))
                return

    # Simple statements.

    def visit_Pass(self, node: ast.Pass) -> None:
        pass

    def visit_Expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def visit_Assert(self, node: ast.Assert) -> None:
        if self.site.is_plugin:
            self.context.require(self.condition(node.test), f"`assert {ast.unparse(node.test)}` failed")

    def visit_Raise(self, node: ast.Raise) -> None:
        self.context.fail(f"the rules reached {quoted(node)}")

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self.assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Name):
            old = self.read(target.id)
            if isinstance(node.op, ast.Add) and source.is_unaliased_list(target.id, self.definition):
                more = calls.call(self.context, list, [self.visit(node.value)], {})
                self.assign(target, operators.binary(self.context, "+", old, more))  # which nobody can tell from `+=`
            else:
                self.assign(target, self._updated(node, old))
            return
        owner, key = self.cell(target)
        if isinstance(target, ast.Attribute):
            self.store(target, owner, key, self._updated(node, lookups.attribute(self.context, owner, target.attr)))
        elif isinstance(owner, Row):
            self._update_cell(node, owner, owner.checked_index(self.context, key))
        else:
            self.store(target, owner, key, self._updated(node, lookups.subscript(self.context, owner, key)))

    def _update_cell(self, node: ast.AugAssign, row: Row, index: Operand) -> None:
        """Compiles `row[index] += …`. If the index varies, a sum for each place beats a gather and a scatter."""
        context, sign = self.context, SIGNS[type(node.op)]
        old, effects = row.read(context, index), context.effects
        if context.checked or not (is_varying(index) and isinstance(old, Number) and sign in ("+", "-", "|")):
            row.write(context, index, self._updated(node, old))
            return
        operand = self.visit(node.value)
        if context.effects == effects and is_number(operand):
            row.update(context, index, lambda held: operators.binary(context, sign, held, operand))
        else:
            row.write(context, index, operators.binary(context, sign, old, operand))

    def _updated(self, node: ast.AugAssign, old: Value) -> Value:
        """Gives what `old += …` comes to. A list, set or dictionary is changed in place, as by its other methods."""
        sign, operand = SIGNS[type(node.op)], self.visit(node.value)
        method = _IN_PLACE.get(sign, "")
        if not any(isinstance(value, Row) or hasattr(value, method) for _, value in alternatives(old)):
            return operators.binary(self.context, sign, old, operand)
        if not is_constant((old, operand)):
            cause = f"a rule can change only variables and fields, not the collection in {quoted(node)}"
            self.context.refuse(f"{cause}; use a tuple, or write `x = x + …`")
        changed = self.context.compute(getattr(old, method), operand)
        return operators.binary(self.context, sign, old, operand) if changed is NotImplemented else changed

    # Jumps and branches.

    def visit_Return(self, node: ast.Return) -> None:
        self.names[RESULT] = self.visit(node.value) if node.value else None
        self.names.update(dict.fromkeys(JUMPS, False))

    def visit_Break(self, node: ast.Break) -> None:
        self.names[LIVE] = self.names[LOOPING] = False

    def visit_Continue(self, node: ast.Continue) -> None:
        self.names[LIVE] = False

    def visit_If(self, node: ast.If) -> None:
        context, names = self.context, self.names
        holds = self.condition(node.test)
        if not is_dynamic(holds):
            self.block(node.body if holds else node.orelse)
            return
        if not node.orelse:
            if_conversion.branch(context, names, holds, lambda: self.block(node.body))
            return
        new = sorted(source.assigned(*node.body, *node.orelse) - names.keys())

        def side(body: list[ast.stmt]) -> None:
            """Compiles one side, which decides for its own lanes whether the new variables have values."""
            if_conversion.reset_jump_flags(names)
            names.update({name: if_conversion.missing(context, name) for name in new})
            self.block(body)

        first_ends = if_conversion.branch(context, names, holds, lambda: side(node.body), unread=new)
        second_ends = if_conversion.branch(context, names, context.lanes.negation(holds), lambda: side(node.orelse))
        if not first_ends and not second_ends:
            raise DeadEnd

    # Loops.

    def visit_While(self, node: ast.While) -> None:
        def test() -> Flag:
            self.at(node)
            return self.condition(node.test)

        loops.repeat(self.context, self._body(node, node.test, lambda _: self.block(node.body)), test)
        self._leave(node)

    def visit_For(self, node: ast.For) -> None:
        def step(item: Value) -> None:
            self.assign(node.target, item)
            self.block(node.body)
            self.at(node)

        items = self.visit(node.iter)
        loops.iterate(self.context, items, self._body(node, node.target, step))
        self._leave(node)

    def _body(self, loop: source.Loop, head: ast.expr, step: Step) -> Body:
        needed = source.read_after(loop, self.definition).union(self.names)
        carried = source.assigned(head, *loop.body) & needed
        if source.has(ast.Return, *loop.body):
            carried |= {LOOPING, RUNNING, RESULT}
        if source.has(ast.Break, *loop.body):
            carried |= {LOOPING}
        return Body(self.names, carried, step, source=loop)

    def _leave(self, loop: source.Loop) -> None:
        ran_to_the_end = flag_in(self.names, LOOPING)
        self.names[LIVE] = self.names[LOOPING] = self.names[RUNNING]
        if loop.orelse:
            loops.resume(self.context, self.names, ran_to_the_end, lambda: self.block(loop.orelse))
