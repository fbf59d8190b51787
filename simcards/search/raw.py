"""What the searches need from numba beyond Python: memory and routines by address, and a stream of luck."""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.extending import intrinsic

from simcards.engine.job import JOB
from simcards.model import bits, rng
from simcards.search.jitting import TYPES, Doubles, jitted
from simcards.search.workspace import Address, Slots, Workspace

# What numba's `intrinsic` wants: a signature, and a function that emits the instructions.
Emitter = Callable[[BaseContext, ir.IRBuilder, object, Sequence[ir.Value]], ir.Value]
Intrinsic = tuple[object, Emitter]


def _pointer_to(kind: types.Type) -> Callable[[object, types.Type], Intrinsic]:
    def cast(typing: object, address: types.Type) -> Intrinsic:
        return kind(types.int64), lambda code, build, _, given: build.inttoptr(given[0], code.get_value_type(kind))

    return cast


slots_at: Callable[[Address], Slots] = intrinsic(_pointer_to(TYPES[Slots]))
doubles_at: Callable[[Address], Doubles] = intrinsic(_pointer_to(TYPES[Doubles]))
workspace_at: Callable[[Address], Workspace] = intrinsic(_pointer_to(TYPES[Workspace]))


@intrinsic
def address_of(typing: object, memory: types.Type) -> Intrinsic:
    return types.int64(memory), lambda code, build, _, given: build.ptrtoint(given[0], ir.IntType(64))


@intrinsic
def call_at(typing: object, routine: object, job: object, lane: object, game: object, settings: object) -> Intrinsic:
    pointer = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 4).as_pointer()
    signature = types.int64(*[types.int64] * 5)
    return signature, lambda code, build, _, given: build.call(build.inttoptr(given[0], pointer), given[1:])


@intrinsic
def count(typing: object, members: object) -> Intrinsic:
    return types.int64(types.int64), lambda code, build, _, given: build.ctpop(given[0])


@intrinsic
def square_root(typing: object, number: object) -> Intrinsic:
    """The CPU's instruction, where `math.sqrt` would call the C library."""

    def emit(code: BaseContext, build: ir.IRBuilder, signature: object, given: Sequence[ir.Value]) -> ir.Value:
        return build.call(build.module.declare_intrinsic("llvm.sqrt", [ir.DoubleType()]), given)

    return types.float64(types.float64), emit


for _shared in (bits.shift_down, bits.lowest, rng.luck_at, rng.as_fraction, rng.draw_from, rng.draw):
    jitted(_shared)


@jitted
def run_scalar(work: Workspace, routine: Address) -> None:
    """Runs a routine of the scalar kernel."""
    call_at(routine, work.job, work.lane, work.game, work.settings)


@jitted
def run_wide(work: Workspace, routine: Address) -> None:
    """Runs a routine of the kernel that plays out many worlds at once."""
    call_at(routine, work.job, work.wide_lane, work.wide_game, work.settings)


@jitted
def sample_from_afar(work: Workspace, infer: int) -> None:
    """`sample`, for the deep searches."""
    call_at(work.sample_world, address_of(work), infer, 0, 0)


@jitted
def set_in_lane(work: Workspace, slot: int, lane: int, value: int) -> None:
    """Sets a slot of the engine's state in one lane of the wide kernel."""
    slots_at(work.wide_lane)[slot * work.width + lane] = value


@jitted
def get_in_lane(work: Workspace, slot: int, lane: int) -> int:
    return slots_at(work.wide_lane)[slot * work.width + lane]


@jitted
def halted(work: Workspace) -> bool:
    """Whether something has gone wrong, or the run is being stopped."""
    job = slots_at(work.job)
    return work.fault != 0 or job[JOB.failed_check] != 0 or slots_at(job[JOB.stop])[0] != 0


@jitted
def next_luck(work: Workspace) -> int:
    work.drawn += 1
    return rng.luck_at(work.a, work.b, work.drawn)


@jitted
def random_below(work: Workspace, limit: int) -> int:
    return rng.draw(next_luck(work), limit)


@jitted
def random_member(work: Workspace, members: int) -> int:
    for _ in range(random_below(work, count(members))):
        members ^= bits.lowest(members)
    return bits.lowest(members)


@jitted
def number_among(moves: int, move: int) -> int:
    """How many of the moves are lower than this one."""
    return count(moves & (move - 1))
