"""Writing arrays of narrow numbers, for the environments. This exists only in compiled code, on the scalar path."""

from collections.abc import Callable

from simcards.compiler import ir, kinds
from simcards.compiler.context import Context
from simcards.compiler.lanes import I1, I64, POINTER
from simcards.compiler.unsafe import compiled_only
from simcards.compiler.values import Value
from simcards.model.fields import primitive

BITS_AT_ONCE = 16  # the most that `store_bits` takes


@primitive
def store_narrow(address: int, value: int, size: int) -> None:
    """The low `size` bytes of a number. Here and below, a size or count is a constant."""
    compiled_only()


@primitive
def store_bits(address: int, bits: int, count: int, size: int) -> None:
    """The lowest `count` bits, each as a number of `size` bytes."""
    compiled_only()


@primitive
def copy_bytes(target: int, source: int, count: int) -> None:
    compiled_only()


@primitive
def clear_bytes(target: int, count: int) -> None:
    compiled_only()


def _integer(context: Context, value: Value) -> ir.Value:
    return context.lanes.integer(kinds.exact_number(context, value).raw)


def _pointer(context: Context, address: Value) -> ir.Value:
    return context.lanes.builder.inttoptr(_integer(context, address), POINTER)


def _if_switched_on(context: Context, write: Callable[[], object]) -> None:
    context.effects += 1
    with context.lanes.builder.if_then(context.lanes.flag(context.lanes.mask)):
        write()


def _store_narrow(context: Context, address: Value, value: Value, size: int) -> None:
    build, pointer = context.lanes.builder, _pointer(context, address)
    narrow = build.trunc(_integer(context, value), ir.IntType(8 * size))
    _if_switched_on(context, lambda: build.store(narrow, pointer, align=1))


def _store_bits(context: Context, address: Value, bits: Value, count: int, size: int) -> None:
    build, pointer = context.lanes.builder, _pointer(context, address)
    flags = build.bitcast(
        build.trunc(_integer(context, bits), ir.IntType(BITS_AT_ONCE)), ir.VectorType(I1, BITS_AT_ONCE)
    )
    numbers = build.zext(flags, ir.VectorType(ir.IntType(8 * size), BITS_AT_ONCE))
    wanted = build.shuffle_vector(numbers, numbers, ir.VectorType(ir.IntType(32), count)(list(range(count))))
    _if_switched_on(context, lambda: build.store(wanted, pointer, align=1))


def _copy_bytes(context: Context, target: Value, source: Value, count: int) -> None:
    arguments = _pointer(context, target), _pointer(context, source), I64(count), I1(False)
    _if_switched_on(context, lambda: context.lanes.call("llvm.memcpy.inline.p0.p0.i64", ir.VoidType(), *arguments))


def _clear_bytes(context: Context, target: Value, count: int) -> None:
    arguments = _pointer(context, target), ir.IntType(8)(0), I64(count), I1(False)
    _if_switched_on(context, lambda: context.lanes.call("llvm.memset.inline.p0.i64", ir.VoidType(), *arguments))


EMITTERS: dict[object, Callable[..., Value]] = {
    store_narrow: _store_narrow,
    store_bits: _store_bits,
    copy_bytes: _copy_bytes,
    clear_bytes: _clear_bytes,
}
