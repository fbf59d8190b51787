"""Intrinsics: the functions whose instructions are written by hand, since a rule could not express them.

Those on sets of bits stand in for the functions of `model.bits`. The rest give the engine access to lanes, raw memory
and calls, and exist only in compiled code.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeAlias, TypeVar, overload

from simcards.compiler.backend import bit_operations, ir
from simcards.compiler.backend.int128 import bits_of, is_wide
from simcards.compiler.backend.ir import I1, I8, I16, I32, I64, POINTER, VOID
from simcards.compiler.backend.simd import Operand, is_varying
from simcards.compiler.frontend import arithmetic, coercion, loops, operators
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.structs import Row, Scratch, Seats, Struct
from simcards.compiler.frontend.values import Number, Value, Word, any_number, code_of
from simcards.model import bits
from simcards.model.fields import MAX_SEATS, layout

BITS_AT_ONCE = 16  # the most that `store_bits` takes
_MOST_IN_QUARTERS = bits.QUARTER_BITS * bits.QUARTER_ONES

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
State = TypeVar("State")
Instance: TypeAlias = Any  # an object with fields to the rule that passes it, and a `Struct` to the intrinsic


@dataclass(frozen=True)
class Intrinsic:
    """A function that only the engine's rules can call.

    `emit` takes a `Context` and the values of the arguments.
    """

    emit: Callable[..., Value]

    def __call__(self, *arguments: object) -> NoReturn:
        raise TypeError(f"`{self.emit.__name__}` exists only in compiled code")


@overload
def intrinsic(  # type: ignore[overload-overlap]
    emit: Callable[Concatenate[Context, Struct, Parameters], Struct],
) -> Callable[Concatenate[State, Parameters], State]: ...
@overload
def intrinsic(emit: Callable[Concatenate[Context, Parameters], Number | int]) -> Callable[Parameters, int]: ...
@overload
def intrinsic(emit: Callable[Concatenate[Context, Parameters], Result]) -> Callable[Parameters, Result]: ...
def intrinsic(emit: Callable[..., Value]) -> Callable[..., Value]:
    """Makes an intrinsic of the function that writes its instructions, as numba's decorator of this name does."""
    return Intrinsic(emit)


def integer(context: Context, value: Value) -> ir.Value:
    """Gives an argument as an int64, or as a vector of them."""
    return context.lanes.integer(_raw(context, value))


def pointer(context: Context, address: Value) -> ir.Value:
    return context.lanes.inttoptr(integer(context, address), POINTER)


def side_effect(context: Context, unlikely: bool = False) -> AbstractContextManager[None]:
    """Encloses instructions that take no mask, and so must run only if some lane is on."""
    context.effects += 1
    return context.lanes.if_then(context.lanes.any_on(), unlikely)


def _raw(context: Context, value: Value) -> Operand:
    return coercion.int64(context, value).raw


# Sets of bits.


def _without_sign(context: Context, members: Value) -> Operand:
    """Gives the magnitude, whose bits Python counts. Our own rules count no negative number, and skip the step."""
    number = coercion.exact_number(context, members)
    return arithmetic.magnitude(context, number).raw if context.exact else number.raw


def _as_unsigned(context: Context, raw: ir.Value) -> Number:
    """Gives a result that Python reads without a sign, so that in a plugin its top bit counts as an overflow."""
    if not context.exact:
        return any_number(raw)
    return replace(any_number(raw), low=0, wrapped=context.lanes.compare("<", raw, 0), right_bits=bits_of(raw))


def _count(context: Context, members: Value) -> Number:
    number, lanes = coercion.number(context, members), context.lanes
    most = min(number.most_members, bits_of(number.raw))
    if number.factors and number.wrapped is False and number.low >= 0:
        return Number(bit_operations.count_in_bytes(lanes, *number.factors), 0, most)
    return Number(bit_operations.count(lanes, _without_sign(context, members)), 0, most)


def _position(context: Context, members: Value) -> Number:
    among = coercion.exact_number(context, members).raw
    return Number(bit_operations.position(context.lanes, among), 0, max(bits_of(among) - 1, 64))


def _highest(context: Context, members: Value) -> Number:
    return _as_unsigned(context, bit_operations.highest(context.lanes, _without_sign(context, members)))


def _nth(context: Context, members: Value, index: Value) -> Number:
    lanes, among, place = context.lanes, coercion.exact_number(context, members), _raw(context, index)
    if not context.checked:
        return any_number(bit_operations.nth(lanes, among.raw, place))
    if among.low < 0:
        context.forbid(lanes.compare("<", among.raw, 0), "a member cannot be picked from a negative number")
    place = lanes.select(lanes.compare("<", place, 0), 0, place)
    exists = lanes.compare("<", place, bit_operations.count(lanes, among.raw))
    return replace(any_number(lanes.select(exists, bit_operations.nth(lanes, among.raw, place), 0)), low=0)


def _at_fraction(context: Context, members: Value, fraction: Value) -> Number:
    lanes, part, among = context.lanes, _raw(context, fraction), coercion.exact_number(context, members)
    if context.checked:
        return _nth(context, among, Number(bit_operations.share_of(lanes, among.raw, part)))
    return any_number(bit_operations.at_fraction(lanes, among.raw, part))


def _shift_up(context: Context, members: Value, places: Value) -> Number:
    number = coercion.number(context, members)
    number = arithmetic.widened(context.lanes, number) if context.program.is_wide else number
    return arithmetic.binary(context, "<<", number, coercion.number(context, places))


def _each(context: Context, members: Value) -> Value:
    return loops.stream(context, partial(loops.each_member, context, coercion.exact_number(context, members)))


def _fill_quarters(context: Context, members: Value) -> Number:
    filled = bit_operations.fill_quarters(context.lanes, _raw(context, members))
    number = _as_unsigned(context, filled)
    return replace(number, factors=(-1, filled)) if context.lanes.target.is_avx2 and is_varying(filled) else number


def _count_quarters(context: Context, members: Value) -> Number:
    return Number(bit_operations.count_parts(context.lanes, I16, _raw(context, members)), 0, _MOST_IN_QUARTERS)


# Hints and conversions, which also run as plain Python.


def seldom() -> None:
    """Says that the branch it stands in is seldom taken, so that it is jumped over however short it is."""


def slot_of(value: int | str) -> int:
    """Gives what a field holds in memory for a number or a word."""
    return code_of(value) if isinstance(value, str) else int(value)


def not_negative(number: int) -> int:
    """Gives the same number, on the promise that it is not negative. That can allow quicker instructions."""
    return number


def _slot_of(context: Context, value: Value) -> Value:
    if isinstance(value, int | str):
        return slot_of(value)
    raw = value.code if isinstance(value, Word) else coercion.exact_number(context, value).raw
    return any_number(context.lanes.integer(raw))


def _not_negative(context: Context, value: Value) -> Value:
    return replace(value, low=max(value.low, 0)) if isinstance(value, Number) else value


LOWERINGS: dict[object, Callable[..., Value]] = {  # what is compiled in place of these functions' bodies
    bits.count: _count,
    bits.position: _position,
    bits.highest: _highest,
    bits.nth: _nth,
    bits.at_fraction: _at_fraction,
    bits.shift_up: _shift_up,
    bits.each: _each,
    bits.fill_quarters: _fill_quarters,
    bits.count_quarters: _count_quarters,
    seldom: lambda context: context.lanes.force_jump(),
    slot_of: _slot_of,
    not_negative: _not_negative,
}


def lower(context: Context, function: Callable[..., object], arguments: Sequence[Value]) -> Value:
    """Compiles a call of one of the `LOWERINGS`. Our own rules read a negative constant as a set of 64 bits."""
    are_constants = all(isinstance(value, int) and (value >= 0 or context.checked) for value in arguments)
    if are_constants and function not in (bits.each, seldom):
        return context.compute(function, *arguments)
    return LOWERINGS[function](context, *arguments)


# Lanes.


@intrinsic
def lane(context: Context) -> Number | int:
    """Gives this lane's number."""
    lanes = context.lanes
    if lanes.width > 1:
        return Number(lanes.varying(range(lanes.width)))
    return lanes.lane_number if isinstance(lanes.lane_number, int) else Number(lanes.lane_number)


@intrinsic
def width(context: Context) -> int:
    """Gives the number of lanes."""
    return context.lanes.width


@intrinsic
def anywhere(context: Context, condition: object) -> Number:
    """Says whether the condition holds in any lane that is on."""
    return Number(context.lanes.any_on(operators.truth(context, condition)), 0, 1)


@intrinsic
def in_first_lane(context: Context, number: int) -> Number:
    """Gives every lane the number of the first that is on."""
    lanes, raw = context.lanes, integer(context, number)
    if not is_varying(raw):
        return Number(raw)
    first = bit_operations.position(lanes, lanes.zext(lanes.lane_bits(lanes.mask), I64))
    return Number(lanes.extract_element(raw, lanes.binary("&", first, lanes.width - 1)))


@intrinsic
def lanes_with(context: Context, condition: object) -> Number:
    """Counts the lanes that are on and in which the condition holds."""
    lanes = context.lanes
    holding = lanes.lane_bits(lanes.both(lanes.mask, operators.truth(context, condition)))
    return Number(bit_operations.count(lanes, lanes.zext(holding, I64)), 0, lanes.width)


# Raw memory.


@intrinsic
def load(context: Context, address: int) -> Number:
    """Gives the int64 at an address, which another thread may be changing."""
    context.lanes.force_jump()  # the address may be sound only where the branch is taken
    return Number(context.lanes.emit(I64, f"load atomic i64, {pointer(context, address).typed} monotonic, align 8"))


@intrinsic
def store(context: Context, address: int, index: int, value: object, adjacent: bool = False) -> None:
    """Sets one int64 of an array. It is faster if each lane's index is `adjacent` to that of the lane before."""
    lanes = context.lanes
    if isinstance(value, Word):
        cause = "a `fact` holds a word, so it needs `labels`, the words that its column can hold"
        context.forbid(coercion.is_among(lanes, value.code, value.words), cause, context.program.game_place)
        value = Number(value.code)
    if isinstance(value, Number) and is_wide(value.raw):
        cause = "a fact must fit in 64 bits, unless its field is annotated as `sc.Cards`"
        context.forbid(arithmetic.narrowed(lanes, value).wrapped, cause, context.program.game_place)
    stored = lanes.vector(_raw(context, value))
    place = lanes.binary("+", _raw(context, address), lanes.binary("*", _raw(context, index), 8))
    if lanes.width == 1:
        with side_effect(context):
            lanes.store(stored, lanes.inttoptr(place, POINTER))
        return
    context.effects += 1
    if adjacent:
        name, pointers = "store", lanes.inttoptr(lanes.extract_element(place, I32(0)), POINTER)
    else:
        name, pointers = "scatter", lanes.inttoptr(lanes.spread(place), ir.VectorType(POINTER, lanes.width))
    name = f"llvm.masked.{name}.{stored.type.mangled}.{pointers.type.mangled}"
    lanes.call(name, VOID, stored, pointers, I32(8), lanes.spread(lanes.flag(lanes.mask)))


store_adjacent = partial(store, adjacent=True)


@intrinsic
def store_narrow(context: Context, address: int, value: int, size: int) -> None:
    """Stores the low `size` bytes of a number. This and the next three are for the scalar path, and constant sizes."""
    lanes, target = context.lanes, pointer(context, address)
    narrow = lanes.trunc(integer(context, value), ir.IntType(8 * size))
    with side_effect(context):
        lanes.store(narrow, target, align=1)


@intrinsic
def store_bits(context: Context, address: int, members: int, count: int, size: int) -> None:
    """Stores the lowest `count` bits, each as a number of `size` bytes."""
    lanes, target = context.lanes, pointer(context, address)
    lower, _ = lanes.halves(coercion.exact_number(context, members).raw)
    lowest = lanes.trunc(lanes.integer(lower), ir.IntType(BITS_AT_ONCE))
    flags = lanes.bitcast(lowest, ir.VectorType(I1, BITS_AT_ONCE))
    numbers = lanes.zext(flags, ir.VectorType(ir.IntType(8 * size), BITS_AT_ONCE))
    wanted = lanes.shuffle_vector(numbers, range(count))
    with side_effect(context):
        lanes.store(wanted, target, align=1)


def _copy(context: Context, target: ir.Value, origin: ir.Value, count: int) -> None:
    with side_effect(context):
        context.lanes.call("llvm.memcpy.inline.p0.p0.i64", VOID, target, origin, I64(count), I1(False))


@intrinsic
def copy_bytes(context: Context, target: int, origin: int, count: int) -> None:
    _copy(context, pointer(context, target), pointer(context, origin), count)


@intrinsic
def clear_bytes(context: Context, address: int, count: int) -> None:
    target = pointer(context, address)
    with side_effect(context):
        context.lanes.call("llvm.memset.inline.p0.i64", VOID, target, I8(0), I64(count), I1(False))


# Calls. The settings are always passed as the last argument.


def _call_with_settings(context: Context, callee: str | ir.Value, structs: Sequence[Struct]) -> ir.Value:
    lanes = context.lanes
    return lanes.call(callee, I64, *(struct.base for struct in structs), lanes.function.args[-1])


@intrinsic
def call(context: Context, address: int, *structs: Instance) -> Number:
    """Calls a C function on the addresses of structs. All lanes share one call."""
    lanes = context.lanes
    function, result = pointer(context, address), lanes.alloca(I64)
    lanes.store(I64(0), result)
    with side_effect(context):
        lanes.store(_call_with_settings(context, function, structs), result)
    return Number(lanes.load(result, I64))


@intrinsic
def run(context: Context, routine: Callable[..., None], *structs: Instance) -> None:
    """Calls a routine of the same kernel, without inlining it. The routine runs with all lanes on."""
    with side_effect(context):
        _call_with_settings(context, routine.__name__, structs)
    if context.program.game_place is not None:
        context.return_if_failed()


@intrinsic
def leave(context: Context) -> None:
    """Ends the routine in all lanes, if any gets here."""
    context.lanes.force_jump()  # so that the rare way here costs only a test
    with side_effect(context, unlikely=True):
        context.lanes.ret()


# Structs.


@intrinsic
def scratch(context: Context, struct: Struct) -> Struct:
    """Copies a struct. The lanes that are off here write to the copy too, which is faster."""
    lanes = context.lanes
    copy = replace(struct, base=lanes.alloca(lanes.varying, layout(struct.kind).size))
    for name in layout(struct.kind).fields:
        for origin, target in zip(Row(struct, name).halves(context), Row(copy, name).halves(context), strict=True):
            for place in range(origin.places.most):
                held = lanes.load(origin.address(lanes, place), lanes.varying, align=8)
                lanes.store(held, target.address(lanes, place), align=8)
    return replace(copy, scratch=Scratch(lanes.mask))


@intrinsic
def is_changed(context: Context, struct: Instance, name: str) -> bool:
    """Gives False for a field of a `scratch` copy that none of the code before this writes."""
    return struct.scratch is None or name in struct.scratch.changed


@intrinsic
def sketch(context: Context, struct: Struct) -> Struct:
    """Gives an uninitialised `scratch` struct without an address. The fields that nothing reads then cost nothing."""
    lanes, shape = context.lanes, layout(struct.kind)
    apart = {name: lanes.alloca(lanes.varying, len(shape.span(name))) for name in shape.fields}
    return replace(struct, apart=apart, scratch=Scratch(lanes.mask))


def _struct_at(context: Context, kind: type, address: int) -> Struct:
    """Gives the struct at an address, on the scalar path. That must be sound even where a branch is not taken."""
    return Struct(kind, pointer(context, address), Seats.exactly(MAX_SEATS))


struct_at: Callable[[type[State], int], State] = Intrinsic(_struct_at)


@intrinsic
def dump(context: Context, struct: Instance, address: int) -> None:
    """Copies a struct's memory to an address, on the scalar path."""
    _copy(context, pointer(context, address), struct.base, 8 * layout(struct.kind).size)


@intrinsic
def single(context: Context, like: Struct, address: int) -> Struct:
    """Gives the one-lane struct at an address, which reads the same in every lane."""
    return replace(like, base=pointer(context, address), uniform=True)


@intrinsic
def view_of(context: Context, game: Struct, deaf: object) -> Struct:
    """Gives the game as a bot may see it. A rule that reads a secret through this view does not compile."""
    return replace(game, blind=True, deaf=operators.truth(context, deaf))


@intrinsic
def given(context: Context, game: Struct, name: str, value: object) -> Struct:
    """Specialises the game on a constant value of an attribute, so that the code for other values folds away."""
    return replace(game, known={**game.known, name: value})


@intrinsic
def for_players(context: Context, game: Struct, players: int) -> Struct:
    """Specialises the game on its number of players, which must be this constant."""
    seats = Seats.exactly(players)
    return replace(game, seats=seats, known={**game.known, "players": players, "seats": seats})
