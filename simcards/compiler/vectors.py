"""Short vectors of numbers, for the learner's network. They exist only in compiled code, on the scalar path.

Every operation gives the same bits on any CPU: whole numbers saturate or wrap, and floats are rounded step by step.
A vector cannot outlive the branch or loop that made it, except in memory.
"""

from collections.abc import Callable
from dataclasses import dataclass

from simcards.compiler import ir, kinds
from simcards.compiler.context import Context
from simcards.compiler.lanes import I8, I16, I32, I64, POINTER, mangled
from simcards.compiler.memory import Row
from simcards.compiler.unsafe import compiled_only
from simcards.compiler.values import Fleeting, Number, Value, from_flag
from simcards.model.fields import primitive

LENGTH = 32
SHORT, WHOLE, FLOAT = "int16", "int32", "float32"  # what a vector holds, by NumPy's names
BYTES = {SHORT: 2 * LENGTH, WHOLE: 4 * LENGTH, FLOAT: 4 * LENGTH}  # of a vector
_ELEMENTS = {SHORT: I16, WHOLE: I32, FLOAT: ir.FloatType()}

Memory = int | list[int]  # an address, or a row of a struct


@dataclass(frozen=True, eq=False)
class Vector(Fleeting):
    raw: ir.Value
    kind: str

    noun = "a vector"


@primitive
def read(memory: Memory, kind: str, further: int = 0) -> Vector:
    """From so many bytes `further` on."""
    compiled_only()


@primitive
def write(memory: Memory, vector: Vector) -> None:
    compiled_only()


@primitive
def filled(number: float, kind: str) -> Vector:
    compiled_only()


@primitive
def converted(vector: Vector, kind: str) -> Vector:
    """Floats are cut towards 0, and must fit."""
    compiled_only()


@primitive
def plus(one: Vector, other: Vector | float) -> Vector:
    """SHORT numbers saturate."""
    compiled_only()


@primitive
def times(one: Vector, other: Vector | float) -> Vector:
    compiled_only()


@primitive
def over(one: Vector, other: Vector | float) -> Vector:
    """For floats."""
    compiled_only()


@primitive
def root(vector: Vector) -> Vector:
    """For floats."""
    compiled_only()


@primitive
def halved(vector: Vector, places: int) -> Vector:
    """Whole numbers, shifted right."""
    compiled_only()


@primitive
def at_least(vector: Vector, bound: float) -> Vector:
    compiled_only()


@primitive
def at_most(vector: Vector, bound: float) -> Vector:
    compiled_only()


@primitive
def where_positive(test: Vector, vector: Vector) -> Vector:
    """The vector, with 0 wherever the whole numbers of `test` are not above 0."""
    compiled_only()


@primitive
def dot(one: Vector, other: Vector) -> int:
    """Of SHORT vectors, in 32 bits."""
    compiled_only()


@primitive
def is_zero(vector: Vector) -> bool:
    """For whole numbers."""
    compiled_only()


def _type(kind: str) -> ir.Type:
    return ir.VectorType(_ELEMENTS[kind], LENGTH)


def _pointer(context: Context, memory: Value) -> ir.Value:
    lanes = context.lanes
    if isinstance(memory, Row):
        return memory.address(lanes, 0)
    return lanes.builder.inttoptr(lanes.integer(kinds.exact_number(context, memory).raw), POINTER)


def _read(context: Context, memory: Value, kind: str, further: Value = 0) -> Vector:
    context.lanes.extra_weight += context.lanes.ALWAYS_JUMP  # the address may be sound only where the branch is taken
    build, offset = context.lanes.builder, context.lanes.integer(kinds.exact_number(context, further).raw)
    return Vector(build.load(build.gep(_pointer(context, memory), [offset], I8), typ=_type(kind), align=1), kind)


def _write(context: Context, memory: Value, vector: Vector) -> None:
    lanes = context.lanes
    context.effects += 1
    with lanes.builder.if_then(lanes.flag(lanes.mask)):
        lanes.builder.store(vector.raw, _pointer(context, memory), align=1)


def _filled(context: Context, number: Value, kind: str) -> Vector:
    build, whole = context.lanes.builder, _type(kind)
    if isinstance(number, int | float):
        return Vector(whole([float(number) if kind == FLOAT else number] * LENGTH), kind)
    raw = context.lanes.integer(kinds.exact_number(context, number).raw)
    element = build.sitofp(raw, whole.element) if kind == FLOAT else build.trunc(raw, whole.element)
    first = build.insert_element(whole(None), element, I32(0))
    return Vector(build.shuffle_vector(first, whole(None), ir.VectorType(I32, LENGTH)(None)), kind)


def _beside(context: Context, vector: Vector, other: Value) -> ir.Value:
    """The second operand, which may be one number for all places."""
    return (other if isinstance(other, Vector) else _filled(context, other, vector.kind)).raw


def _converted(context: Context, vector: Vector, kind: str) -> Vector:
    build = context.lanes.builder
    if FLOAT in (kind, vector.kind):
        convert = build.sitofp if kind == FLOAT else build.fptosi
    else:
        convert = build.sext if kind == WHOLE else build.trunc
    return Vector(convert(vector.raw, _type(kind)), kind)


def _intrinsic(context: Context, name: str, kind: str, *operands: ir.Value) -> Vector:
    return Vector(context.lanes.intrinsic(name, *operands), kind)


def _plus(context: Context, one: Vector, other: Value) -> Vector:
    build, second = context.lanes.builder, _beside(context, one, other)
    if one.kind == SHORT:
        return _intrinsic(context, "sadd.sat", SHORT, one.raw, second)
    return Vector((build.fadd if one.kind == FLOAT else build.add)(one.raw, second), one.kind)


def _times(context: Context, one: Vector, other: Value) -> Vector:
    build = context.lanes.builder
    return Vector((build.fmul if one.kind == FLOAT else build.mul)(one.raw, _beside(context, one, other)), one.kind)


def _over(context: Context, one: Vector, other: Value) -> Vector:
    return Vector(context.lanes.builder.fdiv(one.raw, _beside(context, one, other)), FLOAT)


def _halved(context: Context, vector: Vector, places: int) -> Vector:
    return Vector(context.lanes.builder.ashr(vector.raw, _beside(context, vector, places)), vector.kind)


def _bounded(context: Context, vector: Vector, bound: Value, keeps: str) -> Vector:
    build, limit = context.lanes.builder, _beside(context, vector, bound)
    compare = build.fcmp_ordered if vector.kind == FLOAT else build.icmp_signed
    return Vector(build.select(compare(keeps, vector.raw, limit), vector.raw, limit), vector.kind)


def _where_positive(context: Context, test: Vector, vector: Vector) -> Vector:
    build = context.lanes.builder
    is_positive = build.icmp_signed(">", test.raw, _beside(context, test, 0))
    return Vector(build.select(is_positive, vector.raw, _beside(context, vector, 0)), vector.kind)


def _reduced(context: Context, operation: str, raw: ir.Value) -> ir.Value:
    return context.lanes.call(f"llvm.vector.reduce.{operation}.{mangled(raw.type)}", raw.type.element, raw)


def _dot(context: Context, one: Vector, other: Vector) -> Number:
    products = _times(context, _converted(context, one, WHOLE), _converted(context, other, WHOLE))
    return Number(context.lanes.builder.sext(_reduced(context, "add", products.raw), I64), -(2**31), 2**31 - 1)


def _is_zero(context: Context, vector: Vector) -> Value:
    merged = _reduced(context, "or", vector.raw)
    return from_flag(context.lanes.builder.icmp_signed("==", merged, merged.type(0)))


EMITTERS: dict[object, Callable[..., Value]] = {
    read: _read,
    write: _write,
    filled: _filled,
    converted: _converted,
    plus: _plus,
    times: _times,
    over: _over,
    root: lambda context, vector: _intrinsic(context, "sqrt", FLOAT, vector.raw),
    halved: _halved,
    at_least: lambda context, vector, bound: _bounded(context, vector, bound, ">"),
    at_most: lambda context, vector, bound: _bounded(context, vector, bound, "<"),
    where_positive: _where_positive,
    dot: _dot,
    is_zero: _is_zero,
}
