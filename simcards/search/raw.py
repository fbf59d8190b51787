"""What the searches need from numba beyond Python: memory and routines by address, and a stream of random words."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

from simcards.model import bits, rng
from simcards.model.fields import Function
from simcards.search.layout import WORK, J

Work = Any  # a record of `layout.WORK`
Words = Any  # a pointer to int64s
OPTIONS = {"error_model": "numpy", "_nrt": False}  # nothing raises or allocates, so the code needs no runtime


def jitted(function: Function) -> Function:
    register_jitable(**OPTIONS, no_cfunc_wrapper=True)(function)
    return function


def _cast(kind: Any) -> Callable[[int], Any]:
    def typing(context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(kind))

        return kind(types.int64), generate

    return intrinsic(typing)


words = _cast(types.CPointer(types.int64))
doubles = _cast(types.CPointer(types.float64))
workspace = _cast(numba.from_dtype(WORK))


@intrinsic
def _call(context: Any, routine: Any, job: Any, table: Any, game: Any, settings: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 4)
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.int64(*[types.int64] * 5), generate


@intrinsic
def count(context: Any, members: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def square_root(context: Any, number: Any) -> Any:
    """The CPU's instruction, where `math.sqrt` would call the C library."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [ir.DoubleType()]), arguments)

    return types.float64(types.float64), generate


for _shared in (bits.shift_down, bits.lowest, rng.word, rng.draw):
    jitted(_shared)


@jitted
def narrow(work: Work, routine: int) -> None:
    """Runs a routine of the scalar kernel."""
    _call(routine, work.job, work.table, work.game, work.settings)


@jitted
def wide(work: Work, routine: int) -> None:
    """Runs a routine of the kernel that plays out many worlds at once."""
    _call(routine, work.job, work.wide_table, work.wide_game, work.settings)


@jitted
def halted(work: Work) -> bool:
    job = words(work.job)
    return work.fault != 0 or job[J.complaint] != 0 or words(job[J.stop])[0] != 0


@jitted
def random_word(work: Work) -> int:
    work.drawn += 1
    return rng.word(work.a, work.b, work.drawn)


@jitted
def random_below(work: Work, limit: int) -> int:
    return rng.draw(random_word(work), limit)
