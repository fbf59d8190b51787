"""Compiles loops over anything that a rule can loop over.

Short ones are unrolled, and generators are fused into their uses.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from simcards.compiler.backend import bit_operations, ir
from simcards.compiler.backend.int128 import bits_of, signed_limits
from simcards.compiler.backend.simd import INT64_MAX, Flag, Operand
from simcards.compiler.frontend import arithmetic, coercion, if_conversion, lookups, operators
from simcards.compiler.frontend.constant_folding import LOOP_LIMIT
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.if_conversion import JUMPS, LIVE, LOOPING, flag_in
from simcards.compiler.frontend.structs import Row, Seats
from simcards.compiler.frontend.values import (
    Either,
    Names,
    Number,
    Transient,
    Value,
    Word,
    any_number,
    from_flag,
    is_constant,
    is_number,
    noun_of,
)

_TOO_MANY_TURNS = f"a loop went past {LOOP_LIMIT:,} turns"
_UNROLLED_RANGE = 16  # turns of a loop that counts up by ones
UNROLLED_ITEMS = 64  # turns of any other loop over constants
_UNROLLED_STEPS = 12_000  # of the compiler, in all the turns of a plugin's loop over the seats
_LONGEST_STEP = 1 << 32  # of a range, so that its multiples cannot overflow

Step = Callable[[Value], None]


@dataclass(frozen=True)
class Body:
    """The body of a loop, which takes each item in turn."""

    names: Names
    carried: frozenset[str]  # the variables that it changes, and that outlive a turn
    step: Step
    source: object = None  # identifies the loop


@dataclass(frozen=True, eq=False)
class Span(Transient):
    """A `range` that is known only at run time."""

    start: Number
    stop: Number
    step: Number

    noun = "a range"


@dataclass(frozen=True, eq=False)
class Stream(Transient):
    """An iterator, such as a generator or `each(cards)`. It runs the loop itself, and only once."""

    run: Callable[[Body], None]

    noun = "an iterator"


def stream(context: Context, run: Callable[[Body], None]) -> Value:
    return context.born(Stream(run))


def resume(context: Context, names: Names, condition: Flag, action: if_conversion.Action) -> bool:
    """Goes on in the lanes where the condition holds, which have not jumped."""

    def go_on() -> None:
        if_conversion.reset_jump_flags(names)
        action()

    return if_conversion.branch(context, names, condition, go_on)


def iterate(context: Context, items: Value, body: Body) -> None:
    if isinstance(items, Stream):
        context.use_up(items)
        items.run(body)
    elif isinstance(items, Span):
        _count(context, items, body)
    elif isinstance(items, Seats):
        _iterate_seats(context, items, body)
    elif isinstance(items, Row):
        iterate(
            context, items.places, mapped(body, lambda place: items.read(context, coercion.number(context, place).raw))
        )
    elif isinstance(items, Either | Word):
        _iterate_each_case(context, items, body)
    elif is_number(items) and not isinstance(items, Iterable):
        context.refuse("a number is not a list; loop over a set with `for card in each(cards)`")
    elif isinstance(items, range) and items.step == 1 and items[_UNROLLED_RANGE:]:
        _count(context, span(context, items.start, items.stop, 1), body)
    elif items is None or not (is_constant(items) or isinstance(items, tuple | list | dict)):
        context.refuse(f"a rule cannot loop over {noun_of(items)}")
    else:
        _iterate_known(context, items, body)


def mapped(body: Body, change: Callable[[Value], Value]) -> Body:
    """Gives a body that changes each item before this one takes it."""
    return replace(body, step=lambda item: body.step(change(item)))


def _carrying(body: Body, name: str) -> Body:
    return replace(body, carried=body.carried | {name})


def _turn(context: Context, body: Body, item: Value, wanted: Flag = True) -> None:
    """Compiles one turn of an unrolled loop."""
    context.count_steps()
    resume(context, body.names, context.lanes.both(flag_in(body.names, LOOPING), wanted), lambda: body.step(item))


def _iterate_seats(context: Context, seats: Seats, body: Body) -> None:
    """Unrolls a loop over the seats. If its first turn is long, as when each seat passes cards, the others are a real
    loop, unless the body needs each seat as a constant."""
    lanes = context.lanes
    for seat in range(seats.most):
        steps = context.steps
        _turn(context, body, seat, seats.includes(lanes, seat))
        is_long = context.site.is_plugin and (context.steps - steps) * seats.most > _UNROLLED_STEPS
        if is_long and seat == 0 and seats.most > 2:
            rewind, refusals = context.checkpoint(body.names), len(context.program.refusals)
            _count(context, span(context, 1, seats.players, 1), body)
            if len(context.program.refusals) == refusals:
                return
            rewind()


def _iterate_each_case(context: Context, items: Either | Word, body: Body) -> None:
    def run(case: Value) -> None:
        if is_number(case) or case is None:
            context.fail(f"a rule cannot loop over {noun_of(case)}")
        iterate(context, case, body)

    for when, case in coercion.cases_of(context.lanes, items):
        resume(context, body.names, when, lambda: run(case))  # noqa: B023


def _first_items(items: object) -> list[object]:
    """Lists enough of a constant's items to tell whether a loop over them can go past the limit."""
    return list(itertools.islice(items, LOOP_LIMIT + 1))  # type: ignore[call-overload]


def _iterate_known(context: Context, items: Value, body: Body) -> None:
    """Loops over a constant, or over a tuple of values."""
    if type(items) in (str, range, dict, set, frozenset) or isinstance(items, tuple) or not is_constant(items):
        members = _first_items(items)
    else:
        members = cast("list[Value]", context.compute(_first_items, items))
    is_long = len(members) > UNROLLED_ITEMS and is_constant(tuple(members))
    if len(members) > LOOP_LIMIT and not (is_long and context.site.is_plugin):
        context.refuse(_TOO_MANY_TURNS)
    if not (is_long and _loop_over_table(context, members, body)):
        for member in members:
            if flag_in(body.names, LOOPING) is False:
                break
            _turn(context, body, member)
    if isinstance(items, list | set | dict) and len(members) <= LOOP_LIMIT and _first_items(items) != members:
        context.refuse("a rule cannot change what it is looping over")


def _loop_over_table(context: Context, members: Sequence[Value], body: Body) -> bool:
    """Tries a real loop. That fails if the body needs each item as a constant, to pass it to plain Python, say."""
    rewind, refusals = context.checkpoint(body.names), len(context.program.refusals)
    count_to(context, body, len(members), partial(lookups.look_up, context, members), len(members))
    if len(context.program.refusals) == refusals or len(members) > LOOP_LIMIT:
        return True
    rewind()
    return False


def count_to(context: Context, body: Body, turns: Operand, item: Callable[[ir.Value], Value], most_turns: int) -> None:
    """Compiles a loop over `item(0)`, `item(1)` and so on."""
    run_loop(context, body, lambda turn: context.lanes.compare("<", turn, turns), item, most_turns)


def span(context: Context, start: Value, stop: Value, step: Value) -> Span:
    made = Span(*(coercion.int64(context, part) for part in (start, stop, step)))
    lanes, raw = context.lanes, made.step.raw
    if context.checked and not 0 < made.step.low <= made.step.high < _LONGEST_STEP:
        context.require(
            lanes.both(lanes.truth(raw), lanes.near_zero(raw, _LONGEST_STEP)),
            "a `range` needs a small step other than 0",
        )
    return made


def _count(context: Context, items: Span, body: Body) -> None:
    lanes = context.lanes
    start, stop, step = items.start, items.stop, items.step
    by_ones = step.low == step.high == 1

    def number(turn: ir.Value) -> ir.Value:
        return lanes.binary("+", start.raw, turn if by_ones else lanes.binary("*", turn, step.raw))

    def item(turn: ir.Value) -> Number:
        if step.low > 0:
            return Number(number(turn), start.low, max(stop.high - 1, start.low))
        return Number(number(turn), min(start.low, stop.low), max(start.high, stop.high))

    reach = max(stop.high - start.low, start.high - stop.low if step.low < 0 else 0)
    if by_ones and (not context.checked or start.high < INT64_MAX - LOOP_LIMIT):
        run_loop(context, body, lambda turn: lanes.compare("<", number(turn), stop.raw), item, reach)
        return
    is_rising = step.low > 0 or (step.high > 0 and lanes.compare(">", step.raw, 0))
    first, last = lanes.select(is_rising, start.raw, stop.raw), lanes.select(is_rising, stop.raw, start.raw)
    distance = lanes.select(lanes.compare("<", first, last), lanes.binary("-", last, first), 0)  # unsigned
    stride = arithmetic.magnitude(context, step).raw
    run_loop(context, body, lambda turn: lanes.within(lanes.binary("*", turn, stride), distance), item, reach)


def numbered(context: Context, items: Value, start: Value, body: Body) -> None:
    """Compiles `for pair in enumerate(items, start)`, for items that have no places of their own."""
    names, counter = body.names, context.hidden_name("counter")
    names[counter] = start

    def with_number(item: Value) -> Value:
        number = names[counter]
        names[counter] = operators.binary(context, "+", number, 1)
        return number, item

    iterate(context, items, mapped(_carrying(body, counter), with_number))
    del names[counter]


def each_member(context: Context, members: Number, body: Body) -> None:
    """Compiles `for member in each(members)`."""
    lanes, names, rest = context.lanes, body.names, context.hidden_name("rest")
    names[rest], bits = members, bits_of(members.raw)

    def take(_: ir.Value) -> Number:
        before = coercion.number(context, names[rest]).raw
        if context.checked and members.low < 0:
            cause = "`each` of a negative number never ends; write `cards & ~others` for the cards outside a set"
            context.forbid(lanes.compare("==", before, signed_limits(bits)[0]), cause)
        member = bit_operations.lowest(lanes, before)
        names[rest] = any_number(lanes.binary("^", before, member))
        return Number(member, 1, 1 << bits - 2) if context.checked else any_number(member)

    run_loop(context, _carrying(body, rest), lambda _: operators.truth(context, names[rest]), take, bits)
    del names[rest]


def run_loop(
    context: Context,
    body: Body,
    test: if_conversion.LoopTest,
    item: Callable[[ir.Value], Value],
    most_turns: int = INT64_MAX,
) -> None:
    """Compiles a loop that is not unrolled. Once `test` has failed in a lane it must go on failing, and do no more.

    A plugin's loop that might run long burns fuel, of which each lane has its own.
    """
    lanes, names = context.lanes, body.names
    place, fuel, sure_turns = context.program.place, context.fuel, context.sure_turns
    burns = context.site.is_plugin and most_turns * sure_turns > LOOP_LIMIT
    if burns and fuel is None:
        context.fuel = lanes.alloca(lanes.varying)
        lanes.store(lanes.vector(LOOP_LIMIT), context.fuel)
    if context.site.is_plugin and not burns:
        context.sure_turns *= max(most_turns, 1)

    def turn_body(turn: ir.Value) -> None:
        if_conversion.reset_jump_flags(names)
        if burns and context.fuel:
            left = lanes.load(context.fuel, lanes.varying)
            context.forbid(lanes.negation(left), _TOO_MANY_TURNS, place)
            lanes.store(lanes.binary("-", left, lanes.mask), context.fuel)
        body.step(item(turn))
        names[LIVE] = True

    def going(turn: ir.Value) -> Flag:
        return lanes.both(flag_in(names, LOOPING), test(turn))

    try:
        if_conversion.loop(context, names, body.carried, going, turn_body, body.source)
    finally:
        context.fuel, context.sure_turns = fuel, sure_turns


def repeat(context: Context, body: Body, test: Callable[[], Flag]) -> None:
    """Compiles `while test()`. If the test has side effects, a lane that has left the loop must not run it again."""
    names, lanes = body.names, context.lanes
    if not context.checked:
        rewind, has_effects = context.checkpoint(names), False

        def plain_test(_: ir.Value) -> Flag:
            nonlocal has_effects
            effects, variables = context.effects, dict(names)
            holds = test()
            has_effects = context.effects != effects or any(names[name] is not variables.get(name) for name in names)
            return holds

        run_loop(context, body, plain_test, lambda _: None)
        if not has_effects:
            return
        rewind()
    going = context.hidden_name("going")
    names[going] = True

    def guarded_test(_: ir.Value) -> Flag:
        is_inside = lanes.both(flag_in(names, going), flag_in(names, LOOPING))
        names[going] = if_conversion.conditional(context, names, is_inside, lambda: from_flag(test()), lambda: False)
        return flag_in(names, going)

    run_loop(context, _carrying(body, going), guarded_test, lambda _: None)
    del names[going]


def fold(
    context: Context,
    items: Value,
    start: Value,
    step: Callable[[Value, Value], Value],
    until: Callable[[Value], Flag] | None = None,
) -> Value:
    """Reduces items to one value by `total = step(total, item)`. A lane stops once `until(total)` holds in it."""
    names: Names = {"$total": start, **dict.fromkeys(JUMPS, True)}

    def take(item: Value) -> None:
        names["$total"] = step(names["$total"], item)
        if until is not None:
            names[LOOPING] = from_flag(context.lanes.negation(until(names["$total"])))

    carried = frozenset({"$total"} if until is None else {"$total", LOOPING})
    iterate(context, items, Body(names, carried, take, source=context.program.place))
    return names["$total"]


def find(context: Context, items: Value, test: Callable[[Value], Flag]) -> Value:
    """Gives whether any item passes a test. A lane stops at the first that does."""
    return fold(context, items, False, lambda _, item: from_flag(test(item)), partial(operators.truth, context))
