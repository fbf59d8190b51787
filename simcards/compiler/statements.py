"""Compiles statements, and calls of functions. Every call is written out in place, so a helper costs nothing."""

import ast
import inspect
from collections.abc import Sequence
from functools import lru_cache
from types import FunctionType

from simcards.compiler import (
    arithmetic,
    attributes,
    calls,
    flow,
    iteration,
    operators,
    shapes,
    source,
    tables,
)
from simcards.compiler.calls import Arguments, Keywords
from simcards.compiler.context import Context, DeadEnd, Site
from simcards.compiler.expressions import SIGNS, Expressions, quoted
from simcards.compiler.flow import JUMPS, LIVE, LOOPING, RESULT, RUNNING, flag_in
from simcards.compiler.iteration import Body, Step
from simcards.compiler.lanes import Flag, Operand, is_dynamic, is_varying
from simcards.compiler.memory import Row, Struct
from simcards.compiler.scopes import Scope
from simcards.compiler.values import ANYTHING, Case, Either, NoResult, Number, Value, as_dict, is_constant
from simcards.support.errors import InputError, is_ours

_DEEPEST_CALL = 100
_MOST_NESTED = 8  # calls of one function inside itself; a helper such as `best` may be, by way of its argument
_NOT_PLAIN = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_IN_PLACE = {"+": "__iadd__", "*": "__imul__", "-": "__isub__", "&": "__iand__", "|": "__ior__", "^": "__ixor__"}

_is_ours = lru_cache(maxsize=1024)(is_ours)


def inline(context: Context, function: FunctionType, arguments: Arguments, keywords: Keywords) -> Value:
    """Emits the body of `function` in place, and gives what it returns."""
    program, code = context.program, function.__code__
    if len(program.sites) > _DEEPEST_CALL or sum(site.code is code for site in program.sites) > _MOST_NESTED:
        if program.game_place is None:
            context.refuse("a rule cannot call itself")
        raise InputError(f"{program.place}: a rule cannot call itself")
    if code.co_flags & _NOT_PLAIN:
        context.refuse(f"`{function.__name__}` uses `yield` or `async`, so a rule may call it only with constants")
    with context.refusing():
        definition = source.definition(function)
    names = dict(calls.bind(context, function, arguments, keywords).arguments)
    if definition.args.kwarg:
        names[definition.args.kwarg.arg] = as_dict(names[definition.args.kwarg.arg])
    is_plugin = not _is_ours(code.co_filename)
    is_game_rule = any(isinstance(value, Struct) for value in arguments)
    exact = is_plugin or (context.exact and not is_game_rule)
    if not exact:
        names = {name: _settled(context, value) for name, value in names.items()}
    if is_plugin and not context.checked:
        context.steps = 0
    returns_to_ours = is_plugin and not (program.sites and program.sites[-1].is_plugin)
    program.sites.append(Site(code, code.co_firstlineno, is_plugin, is_plugin or context.checked, exact))
    try:
        result = Call(context, function, definition, names).run()
        if returns_to_ours:
            program.last_plugin_place = f"{code.co_filename}:{code.co_firstlineno}"
            result = _with_blame(_settled(context, result), NoResult(program.last_plugin_place, function.__name__))
    except RecursionError:
        raise InputError(f"{program.place}: this rule is nested too deeply; split it, or use a tuple") from None
    finally:
        program.sites.pop()
    return result


def _settled(context: Context, value: Value) -> Value:
    """A value on its way to our own rules, which do not follow overflow."""
    return arithmetic.exact(context, value) if isinstance(value, Number) else value


def _with_blame(result: Value, nothing: NoResult) -> Value:
    if isinstance(result, Either):
        cases = [Case(when, _with_blame(value, nothing)) for when, value in result.cases]
        has_both = any(isinstance(value, NoResult) for _, value in result.cases)
        return result if has_both else shapes.one_of(cases)
    return nothing if result is None else result


class Call(Expressions):
    """One call of a function, being compiled."""

    def __init__(
        self, context: Context, function: FunctionType, definition: source.Definition, names: dict[str, Value]
    ) -> None:
        self.definition, self.site = definition, context.program.sites[-1]
        self.body: Sequence[ast.stmt]
        if isinstance(definition, ast.Lambda):
            self.body = [ast.copy_location(ast.Return(definition.body), definition.body)]
        else:
            self.body = definition.body
        super().__init__(context, Scope(function, source.assigned(*self.body).union(names), names))

    def run(self) -> Value:
        flow.go_on(self.names)
        self.block(self.body)
        result, runs_off_the_end = self.names.get(RESULT, ANYTHING), flag_in(self.names, RUNNING)
        if runs_off_the_end is not False and not source.always_returns(self.body):
            result = None if runs_off_the_end is True else flow.select(self.context, runs_off_the_end, None, result)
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
                    iteration.resume(self.context, self.names, live, lambda: self.block(rest))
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
            old = self.scope.read(self.context, target.id)
            if isinstance(node.op, ast.Add) and source.is_private_list(target.id, self.definition):
                self.assign(target, operators.binary(self.context, "+", old, self._as_list(self.visit(node.value))))
            else:
                self.assign(target, self._updated(node, old))
            return
        owner, key = self.cell(target)
        if isinstance(target, ast.Attribute):
            self.store(target, owner, key, self._updated(node, attributes.attribute(self.context, owner, target.attr)))
        elif isinstance(owner, Row):
            self._update_cell(node, owner, owner.checked_index(self.context, key))
        else:
            self.store(target, owner, key, self._updated(node, tables.subscript(self.context, owner, key)))

    def _update_cell(self, node: ast.AugAssign, row: Row, index: Operand) -> None:
        """Where the index varies, a sum for each place is quicker than picking one cell out and putting it back."""
        context, sign = self.context, SIGNS[type(node.op)]
        old, effects = row.read(context, index), context.effects
        if context.checked or not (is_varying(index) and isinstance(old, Number) and sign in ("+", "-", "|")):
            row.write(context, index, self._updated(node, old))
            return
        operand = self.visit(node.value)
        if context.effects == effects and isinstance(operand, int | Number):
            row.update(context, index, lambda held: operators.binary(context, sign, held, operand))
        else:
            row.write(context, index, operators.binary(context, sign, old, operand))

    def _as_list(self, items: Value) -> Value:
        return calls.call(self.context, list, [items], {})

    def _updated(self, node: ast.AugAssign, old: Value) -> Value:
        """What `old += …` comes to. For a list or a set that is a change in place, which others can see."""
        sign, operand = SIGNS[type(node.op)], self.visit(node.value)
        kinds_of_old = [case.value for case in old.cases] if isinstance(old, Either) else [old]
        method = _IN_PLACE.get(sign, "")
        if not any(isinstance(value, Row) or hasattr(type(value), method) for value in kinds_of_old):
            return operators.binary(self.context, sign, old, operand)
        if not is_constant((old, operand)):
            self.context.refuse(
                f"a rule can change only variables and fields, not the list in {quoted(node)}; use a tuple"
            )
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
            flow.branch(context, names, holds, lambda: self.block(node.body))
            return
        new = sorted(source.assigned(*node.body, *node.orelse) - names.keys())

        def side(body: list[ast.stmt]) -> None:
            """Each side decides for its own lanes whether the new variables have values."""
            flow.go_on(names)
            names.update({name: flow.missing(context, name) for name in new})
            self.block(body)

        first_ends = flow.branch(context, names, holds, lambda: side(node.body), unread=new)
        second_ends = flow.branch(context, names, context.lanes.negation(holds), lambda: side(node.orelse))
        if not first_ends and not second_ends:
            raise DeadEnd

    # Loops.

    def visit_While(self, node: ast.While) -> None:
        def test() -> Flag:
            self.at(node)
            return self.condition(node.test)

        iteration.repeat(self.context, self._body(node, node.test, lambda _: self.block(node.body)), test)
        self._leave(node)

    def visit_For(self, node: ast.For) -> None:
        def step(item: Value) -> None:
            self.assign(node.target, item)
            self.block(node.body)
            self.at(node)

        items = self.visit(node.iter)
        iteration.iterate(self.context, items, self._body(node, node.target, step))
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
            iteration.resume(self.context, self.names, ran_to_the_end, lambda: self.block(loop.orelse))
