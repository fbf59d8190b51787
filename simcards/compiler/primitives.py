"""Machine code for the functions marked `@primitive`: the bit tricks, and the engine's access to raw memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import FunctionType

from simcards.compiler import (
    abreast,
    arithmetic,
    bit_tricks,
    ir,
    iteration,
    kinds,
    narrow,
    operators,
    overrides,
    singly,
    unsafe,
    vectors,
)
from simcards.compiler.context import Context
from simcards.compiler.lanes import I1, I16, I32, I64, INT64_MAX, POINTER, Operand, is_varying, mangled
from simcards.compiler.memory import Row, Scratch, Seats, Struct
from simcards.compiler.values import Number, Value, Word, from_flag
from simcards.model import bits
from simcards.model.fields import MAX_SEATS, layout

_FOR_THE_ENGINE = {module.__name__ for module in (unsafe, vectors, narrow, abreast, singly)}
_MOST_IN_QUARTERS = 16 * bits.QUARTER_ONES


def _raw(context: Context, value: Value) -> Operand:
    return kinds.exact_number(context, value).raw


def _without_sign(context: Context, members: Value) -> Operand:
    """Python counts the bits of a number's magnitude. Our own rules count no negative one, and skip the step."""
    number = kinds.number(context, members)
    if number.unsigned is not False and context.exact:
        raw = arithmetic.all_bits(context, number).raw
        return context.lanes.select(number.unsigned, raw, arithmetic.magnitude(context, Number(raw)).raw)
    number = arithmetic.exact(context, number)
    return arithmetic.magnitude(context, number).raw if context.exact else number.raw


def _bits(context: Context, members: Value) -> Operand:
    return arithmetic.all_bits(context, kinds.number(context, members)).raw


def _may_fill_top_bit(context: Context, raw: ir.Value) -> Number:
    """A result that Python reads as unsigned."""
    if not context.exact:
        return Number(raw)
    return Number(raw, 0, INT64_MAX, context.lanes.compare("<", raw, 0), unsigned=True)


def _count(context: Context, members: Value) -> Number:
    number, lanes = kinds.number(context, members), context.lanes
    if number.factors and number.wrapped is False and number.low >= 0:
        return Number(bit_tricks.count_in_bytes(lanes, *number.factors), 0, number.most_members)
    return Number(bit_tricks.count(lanes, _without_sign(context, members)), 0, number.most_members)


def _position(context: Context, members: Value) -> Number:
    return Number(bit_tricks.position(context.lanes, _bits(context, members)), 0, 64)


def _highest(context: Context, members: Value) -> Number:
    return _may_fill_top_bit(context, bit_tricks.highest(context.lanes, _without_sign(context, members)))


def _nth(context: Context, members: Value, index: Value) -> Number:
    lanes, among, place = context.lanes, kinds.exact_number(context, members), _raw(context, index)
    if not context.checked:
        return Number(bit_tricks.nth(lanes, among.raw, place))
    if among.low < 0:
        context.forbid(lanes.compare("<", among.raw, 0), "a member cannot be picked from a negative number")
    place = lanes.select(lanes.compare("<", place, 0), 0, place)
    exists = lanes.compare("<", place, bit_tricks.count(lanes, among.raw))
    return Number(lanes.select(exists, bit_tricks.nth(lanes, among.raw, place), 0), 0, INT64_MAX)


def _at_fraction(context: Context, members: Value, fraction: Value) -> Number:
    lanes, part = context.lanes, _raw(context, fraction)
    if context.checked:
        return _nth(context, members, Number(bit_tricks.share_of(lanes, _count(context, members).raw, part), 0, 63))
    return Number(bit_tricks.at_fraction(lanes, _raw(context, members), part))


def _each(context: Context, members: Value) -> Value:
    return iteration.stream(context, partial(iteration.each_member, context, kinds.exact_number(context, members)))


def _fill_quarters(context: Context, members: Value) -> Number:
    filled = bit_tricks.fill_quarters(context.lanes, _bits(context, members))
    number = _may_fill_top_bit(context, filled)
    return replace(number, factors=(-1, filled)) if context.lanes.target.is_avx2 and is_varying(filled) else number


def _count_quarters(context: Context, members: Value) -> Number:
    return Number(bit_tricks.count_parts(context.lanes, I16, _bits(context, members)), 0, _MOST_IN_QUARTERS)


def _lane(context: Context) -> Value:
    lanes = context.lanes
    if lanes.width > 1:
        return Number(lanes.varying([I64(lane) for lane in range(lanes.width)]))
    return lanes.lane_number if isinstance(lanes.lane_number, int) else Number(lanes.lane_number)


def _anywhere(context: Context, condition: Value) -> Value:
    lanes = context.lanes
    return from_flag(lanes.anywhere(lanes.both(lanes.mask, operators.truth(context, condition))))


def _lanes_with(context: Context, condition: Value) -> Number:
    lanes = context.lanes
    holding = lanes.lane_bits(lanes.both(lanes.mask, operators.truth(context, condition)))
    return Number(bit_tricks.count(lanes, lanes.builder.zext(holding, I64)), 0, lanes.width)


def _seldom(context: Context) -> None:
    context.lanes.extra_weight += context.lanes.ALWAYS_JUMP


def _pointer(context: Context, address: Value) -> ir.Value:
    return context.lanes.builder.inttoptr(context.lanes.integer(_raw(context, address)), POINTER)


def _load(context: Context, address: Value) -> Number:
    context.lanes.extra_weight += context.lanes.ALWAYS_JUMP  # the address may be sound only where the branch is taken
    return Number(context.lanes.builder.load_atomic(_pointer(context, address), "monotonic", 8, typ=I64))


def _store(context: Context, address: Value, index: Value, value: Value, *, adjacent: bool = False) -> None:
    lanes, build = context.lanes, context.lanes.builder
    if isinstance(value, Word):
        cause = "a `fact` holds a word, so it needs `labels`, the words that its column can hold"
        context.forbid(kinds.is_among(lanes, value.code, value.words), cause, context.program.game_place)
        value = Number(value.code)
    context.effects += 1
    stored = lanes.spread(lanes.integer(_raw(context, value)))
    place = lanes.binary("+", _raw(context, address), lanes.binary("*", _raw(context, index), 8))
    if lanes.width == 1:
        with build.if_then(lanes.flag(lanes.mask)):
            build.store(stored, build.inttoptr(place, POINTER))
        return
    if adjacent:
        name, pointers = "store", build.inttoptr(build.extract_element(place, I32(0)), POINTER)
    else:
        name, pointers = "scatter", build.inttoptr(lanes.spread(place), ir.VectorType(POINTER, lanes.width))
    name = f"llvm.masked.{name}.{mangled(stored.type)}.{mangled(pointers.type)}"
    lanes.call(name, ir.VoidType(), stored, pointers, I32(8), lanes.spread(lanes.flag(lanes.mask)))


def _call(context: Context, address: Value, *structs: Struct) -> Number:
    lanes, build = context.lanes, context.lanes.builder
    function, result = _pointer(context, address), lanes.local(I64)
    arguments = [*(struct.base for struct in structs), lanes.function.args[-1]]
    context.effects += 1
    build.store(I64(0), result)
    with build.if_then(lanes.anywhere(lanes.mask)):
        build.store(build.call(function, I64, arguments), result)
    return Number(build.load(result, typ=I64))


def _run(context: Context, routine: FunctionType, *structs: Struct) -> None:
    lanes = context.lanes
    context.effects += 1
    with lanes.builder.if_then(lanes.anywhere(lanes.mask)):
        lanes.call(routine.__name__, I64, *(struct.base for struct in structs), lanes.function.args[-1])
    if context.program.game_place is not None:
        context.stop_if_complained()


def _leave(context: Context) -> None:
    lanes = context.lanes
    context.effects += 1
    lanes.extra_weight += lanes.ALWAYS_JUMP  # so that the rare way here costs only a test
    with lanes.builder.if_then(lanes.anywhere(lanes.mask), likely=False):
        lanes.builder.ret(I64(0))


def _scratch(context: Context, struct: Struct) -> Struct:
    lanes, build = context.lanes, context.lanes.builder
    copy = replace(struct, base=lanes.local(ir.ArrayType(lanes.varying, layout(struct.kind).size)))
    for name in layout(struct.kind).fields:
        source, target = Row(struct, name), Row(copy, name)
        for place in range(source.places.most):
            held = build.load(source.address(lanes, place), typ=lanes.varying, align=8)
            build.store(held, target.address(lanes, place), align=8)
    return replace(copy, scratch=Scratch(lanes.mask))


def _is_changed(context: Context, struct: Struct, name: str) -> bool:
    return struct.scratch is None or name in struct.scratch.changed


def _sketch(context: Context, struct: Struct) -> Struct:
    lanes, fields = context.lanes, layout(struct.kind).fields
    apart = {name: lanes.local(ir.ArrayType(lanes.varying, spec.size or 1)) for name, spec in fields.items()}
    return replace(struct, apart=apart, scratch=Scratch(lanes.mask))


def _struct_at(context: Context, kind: type, address: Value) -> Struct:
    return Struct(kind, _pointer(context, address), Seats(MAX_SEATS, MAX_SEATS, MAX_SEATS))


def _dump(context: Context, struct: Struct, address: Value) -> None:
    lanes, size = context.lanes, I64(8 * layout(struct.kind).size)
    context.effects += 1
    with lanes.builder.if_then(lanes.flag(lanes.mask)):
        lanes.call(
            "llvm.memcpy.inline.p0.p0.i64", ir.VoidType(), _pointer(context, address), struct.base, size, I1(False)
        )


def _slot_of(context: Context, value: Value) -> Value:
    if isinstance(value, int | str):
        return unsafe.slot_of(value)
    return Number(context.lanes.integer(value.code if isinstance(value, Word) else _raw(context, value)))


def _not_negative(context: Context, value: Value) -> Value:
    return replace(value, low=max(value.low, 0)) if isinstance(value, Number) else value


def _single(context: Context, like: Struct, address: Value) -> Struct:
    return replace(like, base=_pointer(context, address), uniform=True)


def _view_of(context: Context, game: Struct, deaf: Value) -> Struct:
    return replace(game, blind=True, deaf=operators.truth(context, deaf))


_EMITTERS: dict[object, Callable[..., Value]] = {
    bits.count: _count,
    bits.position: _position,
    bits.highest: _highest,
    bits.nth: _nth,
    bits.at_fraction: _at_fraction,
    bits.each: _each,
    bits.fill_quarters: _fill_quarters,
    bits.count_quarters: _count_quarters,
    unsafe.lane: _lane,
    unsafe.width: lambda context: context.lanes.width,
    unsafe.anywhere: _anywhere,
    unsafe.lanes_with: _lanes_with,
    unsafe.seldom: _seldom,
    unsafe.load: _load,
    unsafe.store: _store,
    unsafe.store_adjacent: partial(_store, adjacent=True),
    unsafe.call: _call,
    unsafe.run: _run,
    unsafe.leave: _leave,
    unsafe.scratch: _scratch,
    unsafe.is_changed: _is_changed,
    unsafe.sketch: _sketch,
    unsafe.struct_at: _struct_at,
    unsafe.dump: _dump,
    unsafe.slot_of: _slot_of,
    unsafe.not_negative: _not_negative,
    unsafe.single: _single,
    unsafe.view_of: _view_of,
    unsafe.for_players: lambda context, game, players: game.for_players(players),
    unsafe.given: lambda context, game, name, value: game.knowing({name: value}),
    **vectors.EMITTERS,
    **narrow.EMITTERS,
    **abreast.EMITTERS,
    **singly.EMITTERS,
}


def is_primitive(function: FunctionType) -> bool:
    return function in _EMITTERS


def emit(context: Context, function: FunctionType, arguments: Sequence[Value]) -> Value:
    is_unsafe = function.__module__ in _FOR_THE_ENGINE
    if is_unsafe and context.program.sites[-1].is_plugin:
        context.refuse(f"`{function.__name__}` is only for the engine")
    are_constants = all(isinstance(value, int) and (value >= 0 or context.checked) for value in arguments)
    if are_constants and not is_unsafe and function is not bits.each:
        return context.compute(function, *arguments)
    for value in arguments:
        overrides.refuse_any(context, value)
    return _EMITTERS[function](context, *arguments)
