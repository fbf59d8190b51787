"""Intrinsics on short vectors of numbers, for the policy network. They exist only on the scalar path.

Every operation gives the same bits on any CPU: whole numbers saturate or wrap, and floats are rounded step by step. A
vector cannot outlive the branch or loop that made it, except in memory.
"""

from dataclasses import dataclass

from simcards.compiler.backend import ir
from simcards.compiler.backend.ir import F32, I8, I16, I32, I64
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.intrinsics import integer, intrinsic, pointer, side_effect
from simcards.compiler.frontend.structs import Row
from simcards.compiler.frontend.values import Number, Transient, Value

LENGTH = 32
INT16, INT32, FLOAT32 = "int16", "int32", "float32"  # what a vector holds, by NumPy's names
BYTES = {INT16: 2 * LENGTH, INT32: 4 * LENGTH, FLOAT32: 4 * LENGTH}  # of a vector
_ELEMENTS = {INT16: I16, INT32: I32, FLOAT32: F32}

Memory = int | list[int]  # an address, or a row of a struct


@dataclass(frozen=True, eq=False)
class Vector(Transient):
    raw: ir.Value
    kind: str

    noun = "a vector"


def _type(kind: str) -> ir.Type:
    return ir.VectorType(_ELEMENTS[kind], LENGTH)


def _pointer(context: Context, memory: Value) -> ir.Value:
    return memory.address(context.lanes, 0) if isinstance(memory, Row) else pointer(context, memory)


def _broadcast(context: Context, operand: Value, kind: str) -> ir.Value:
    """Gives an operand as a vector. A number stands for itself in all places."""
    if isinstance(operand, Vector):
        return operand.raw
    if isinstance(operand, int | float):
        return _type(kind)([float(operand) if kind == FLOAT32 else operand] * LENGTH)
    lanes = context.lanes
    convert = lanes.sitofp if kind == FLOAT32 else lanes.trunc
    return lanes.splat(convert(integer(context, operand), _ELEMENTS[kind]), LENGTH)


def _elementwise(context: Context, opcode: str, one: Vector, other: Value) -> Vector:
    """Applies an instruction on whole numbers, or its counterpart on floats."""
    opcode = f"f{opcode}" if one.kind == FLOAT32 else opcode
    return Vector(context.lanes.operate(opcode, one.raw, _broadcast(context, other, one.kind)), one.kind)


def _kept_where(context: Context, vector: Vector, test: Vector, order: str, bound: float) -> Vector:
    """Keeps the numbers in whose places `test` is "gt" or "lt" the bound, and puts the bound in the others."""
    lanes = context.lanes
    predicate = f"fcmp o{order}" if test.kind == FLOAT32 else f"icmp s{order}"
    holds = lanes.comparison(predicate, test.raw, _broadcast(context, bound, test.kind))
    return Vector(lanes.select(holds, vector.raw, _broadcast(context, bound, vector.kind)), vector.kind)


def _reduced(context: Context, operation: str, raw: ir.Value) -> ir.Value:
    return context.lanes.call(f"llvm.vector.reduce.{operation}.{raw.type.mangled}", raw.type.scalar, raw)


@intrinsic
def read(context: Context, memory: Memory, kind: str, further: int = 0) -> Vector:
    """Loads the vector that lies so many bytes `further` on."""
    context.lanes.force_jump()  # the address may be sound only where the branch is taken
    lanes, offset = context.lanes, integer(context, further)
    return Vector(lanes.load(lanes.gep(_pointer(context, memory), offset, I8), _type(kind), align=1), kind)


@intrinsic
def write(context: Context, memory: Memory, vector: Vector) -> None:
    with side_effect(context):
        context.lanes.store(vector.raw, _pointer(context, memory), align=1)


@intrinsic
def full(context: Context, number: float, kind: str) -> Vector:
    return Vector(_broadcast(context, number, kind), kind)


@intrinsic
def cast(context: Context, vector: Vector, kind: str) -> Vector:
    """Converts a vector. Floats are truncated towards 0, and must fit."""
    lanes = context.lanes
    if FLOAT32 in (kind, vector.kind):
        convert = lanes.sitofp if kind == FLOAT32 else lanes.fptosi
    else:
        convert = lanes.sext if kind == INT32 else lanes.trunc
    return Vector(convert(vector.raw, _type(kind)), kind)


@intrinsic
def add(context: Context, one: Vector, other: Vector | float) -> Vector:
    """Adds two vectors. INT16 sums saturate."""
    if one.kind == INT16:
        return Vector(context.lanes.intrinsic("sadd.sat", one.raw, _broadcast(context, other, INT16)), INT16)
    return _elementwise(context, "add", one, other)


@intrinsic
def multiply(context: Context, one: Vector, other: Vector | float) -> Vector:
    return _elementwise(context, "mul", one, other)


@intrinsic
def divide(context: Context, one: Vector, other: Vector | float) -> Vector:
    """Divides floats."""
    return _elementwise(context, "div", one, other)


@intrinsic
def sqrt(context: Context, vector: Vector) -> Vector:
    """Takes the square roots of floats."""
    return Vector(context.lanes.intrinsic("sqrt", vector.raw), FLOAT32)


@intrinsic
def shift_right(context: Context, vector: Vector, places: int) -> Vector:
    """Shifts whole numbers to the right."""
    return _elementwise(context, "ashr", vector, places)


@intrinsic
def maximum(context: Context, vector: Vector, bound: float) -> Vector:
    return _kept_where(context, vector, vector, "gt", bound)


@intrinsic
def minimum(context: Context, vector: Vector, bound: float) -> Vector:
    return _kept_where(context, vector, vector, "lt", bound)


@intrinsic
def where_positive(context: Context, test: Vector, vector: Vector) -> Vector:
    """Gives the vector with 0 wherever `test` is not above 0."""
    return _kept_where(context, vector, test, "gt", 0)


@intrinsic
def dot(context: Context, one: Vector, other: Vector) -> Number:
    """Gives the dot product of INT16 vectors, in 32 bits."""
    lanes = context.lanes
    products = lanes.operate("mul", lanes.sext(one.raw, _type(INT32)), lanes.sext(other.raw, _type(INT32)))
    return Number(lanes.sext(_reduced(context, "add", products), I64), -(2**31), 2**31 - 1)


@intrinsic
def is_zero(context: Context, vector: Vector) -> Number:
    """Says whether all the whole numbers of a vector are 0."""
    merged = _reduced(context, "or", vector.raw)
    return Number(context.lanes.compare("==", merged, merged.type(0)), 0, 1)
