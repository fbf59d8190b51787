"""Gives numba a type for sets of cards or moves, which has 64 bits, or 128 in the search for big packs.

It is apart from the integers, and only a constant converts to it. So no set can lose its upper half by passing through
an int64: that would not compile.
"""

import operator
from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.datamodel import default_manager
from numba.core.imputils import lower_cast
from numba.core.typeconv import Conversion
from numba.core.typing.templates import Signature, infer_global, make_concrete_template
from numba.extending import intrinsic, lower_builtin, models, register_model

INT64 = ir.IntType(64)

# What numba's `intrinsic` wants: a signature, and a function that emits the instructions.
Emitter = Callable[[BaseContext, ir.IRBuilder, Signature, Sequence[ir.Value]], ir.Value]
Intrinsic = tuple[object, Emitter]


class _SetType(types.Type):
    def can_convert_from(self, typing: object, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, types.IntegerLiteral) else None


class _RowType(types.Type):
    """The address of some sets' lower halves, and the number of slots from each to its upper half."""


SET, ROW = _SetType("simcards.Set"), _RowType("simcards.Sets")
_ROW_PARTS = ir.LiteralStructType([INT64.as_pointer(), INT64])
_MODEL = models.PrimitiveModel(default_manager, SET, INT64)
register_model(_SetType)(lambda manager, kind: _MODEL)
register_model(_RowType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _ROW_PARTS))


def use_bits(bits: int) -> None:
    """Says how many bits a set has in the code that is compiled next."""
    _MODEL.be_type = ir.IntType(bits)
    default_manager._cache.clear()  # of the models of tuples that hold sets


def declare(function: Callable[..., object], signature: Signature, emit: Emitter) -> None:
    """Teaches numba a function, or a further meaning of an operator."""
    infer_global(function, types.Function(make_concrete_template(function.__name__, function, [signature])))
    lower_builtin(function, *signature.args)(emit)


def _operators(signature: Signature, emit: Callable[..., ir.Value], *functions: Callable[..., object]) -> None:
    for function in functions:
        declare(function, signature, lambda code, build, call, given: emit(build, *given))


def row_at(build: ir.IRBuilder, slots: ir.Value, distance: ir.Value) -> ir.Value:
    return build.insert_value(build.insert_value(_ROW_PARTS(None), slots, 0), distance, 1)


def _addresses(build: ir.IRBuilder, row: ir.Value, index: ir.Value) -> list[ir.Value]:
    """Gives the address of each half of a set."""
    lower = build.gep(build.extract_value(row, 0), [index], inbounds=True)
    return [lower, build.gep(lower, [build.extract_value(row, 1)])][: _MODEL.be_type.width // 64]


def load_set(build: ir.IRBuilder, row: ir.Value, index: ir.Value) -> ir.Value:
    kind = _MODEL.be_type
    members = kind(0)
    for half, address in enumerate(_addresses(build, row, index)):
        members = build.or_(members, build.shl(build.zext(build.load(address), kind), kind(64 * half)))
    return members


def store_set(build: ir.IRBuilder, row: ir.Value, index: ir.Value, members: ir.Value) -> ir.Value:
    for half, address in enumerate(_addresses(build, row, index)):
        build.store(build.trunc(build.lshr(members, members.type(64 * half)), INT64), address)
    return ir.IntType(8).as_pointer()(None)  # which is numba's None


lower_cast(types.IntegerLiteral, SET)(lambda code, build, literal, kind, value: _MODEL.be_type(literal.literal_value))
_operators(SET(ROW, types.int64), load_set, operator.getitem)
_operators(types.none(ROW, types.int64, SET), store_set, operator.setitem)
_operators(SET(SET, SET), ir.IRBuilder.and_, operator.and_, operator.iand)
_operators(SET(SET, SET), ir.IRBuilder.or_, operator.or_, operator.ior)
_operators(SET(SET, SET), ir.IRBuilder.xor, operator.xor, operator.ixor)
_operators(SET(SET, SET), ir.IRBuilder.sub, operator.sub)
_operators(SET(SET), ir.IRBuilder.neg, operator.neg)
_operators(SET(SET), ir.IRBuilder.not_, operator.invert)
_operators(types.boolean(SET, SET), lambda build, *pair: build.icmp_signed("==", *pair), operator.eq)
_operators(types.boolean(SET, SET), lambda build, *pair: build.icmp_signed("!=", *pair), operator.ne)
_operators(types.boolean(SET), lambda build, one: build.icmp_signed("!=", one, one.type(0)), bool)
_operators(types.boolean(SET), lambda build, one: build.icmp_signed("==", one, one.type(0)), operator.not_)


@intrinsic
def sets_in(typing: object, slots: object, first: object, cells: object) -> Intrinsic:
    """Gives the row of so many sets that starts at the `first` of some slots, as a wide field lies."""

    def emit(code: BaseContext, build: ir.IRBuilder, call: Signature, given: Sequence[ir.Value]) -> ir.Value:
        return row_at(build, build.gep(given[0], [given[1]]), given[2])

    return ROW(slots, types.int64, types.int64), emit


@intrinsic
def count(typing: object, members: object) -> Intrinsic:
    """Counts the members of a set, or the bits of an int64."""
    kind = SET if members is SET else types.int64
    return types.int64(kind), lambda code, build, _, given: build.trunc(build.ctpop(given[0]), INT64)


@intrinsic
def as_set(typing: object, number: object) -> Intrinsic:
    """Gives the bits of an int64 as a set. A variable that starts as `as_set(0)` is a set from the first."""
    return SET(types.int64), lambda code, build, _, given: build.zext(given[0], _MODEL.be_type)


@intrinsic
def is_big(typing: object) -> Intrinsic:
    return types.boolean(), lambda code, build, _, given: ir.IntType(1)(_MODEL.be_type.width > 64)
