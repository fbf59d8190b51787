"""Has numba write LLVM's text for the search, and gives the search its intrinsics: memory and routines by address.

Left to itself, numba compiles a function again for each constant that it is given, and optimises it and makes machine
code of it again inside each of its callers. Here a function is compiled once, for the types in its annotations.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import get_args, get_type_hints

from llvmlite import ir
from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.base import BaseContext
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.funcdesc import FunctionDescriptor
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AttributeTemplate, Signature
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from simcards.engine.job import JOB, LANE
from simcards.model import bits, rng
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.fields import MAX_SEATS, Function
from simcards.model.places import MAX_PLACES
from simcards.search.sets import (
    INT64,
    ROW,
    SET,
    Intrinsic,
    count,
    declare,
    load_set,
    row_at,
    sets_in,
    use_bits,
)
from simcards.search.workspace import FIELDS, WORKSPACE, Address, Doubles, Sets, Slots, Workspace

_PASSES = (  # of numba's forty or so, those that plain functions of numbers need
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
)


class _WorkspaceType(types.Type):
    """The address of a workspace. A row of it is an address too, and so is indexed without any test."""


_WORK = _WorkspaceType("simcards.Workspace")
TYPES: dict[object, types.Type] = {
    int: types.int64,
    bool: types.boolean,
    float: types.float64,
    type(None): types.none,
    tuple[int, int]: types.UniTuple(types.int64, 2),
    Cards: SET,
    Moves: SET,
    tuple[int, Moves]: types.Tuple((types.int64, SET)),
    Sets: ROW,
    Slots: types.CPointer(types.int64),
    Doubles: types.CPointer(types.float64),
    Workspace: _WORK,
    range: types.range_state64_type,
}
register_model(_WorkspaceType)(lambda manager, kind: models.PrimitiveModel(manager, kind, INT64.as_pointer()))


def _type_of(hint: object) -> types.Type:
    return TYPES[hint] if hint in TYPES else TYPES[get_args(hint)[0]]


@infer_getattr
class _WorkspaceFields(AttributeTemplate):
    key = _WorkspaceType

    def generic_resolve(self, work: types.Type, name: str) -> types.Type:
        return _type_of(FIELDS[name])


def _field(build: ir.IRBuilder, work: ir.Value, name: str) -> ir.Value:
    assert WORKSPACE.fields
    return build.gep(work, [INT64(WORKSPACE.fields[name][1] // 8)], inbounds=True)


@lower_getattr_generic(_WorkspaceType)
def _get_field(code: BaseContext, build: ir.IRBuilder, kind: types.Type, work: ir.Value, name: str) -> ir.Value:
    address, shape, held = _field(build, work, name), WORKSPACE[name].shape, _type_of(FIELDS[name])
    if len(shape) == 2:
        row = row_at(build, address, INT64(shape[1]))
        return load_set(build, row, INT64(0)) if held is SET else row
    if shape and held is not ROW:
        return address
    return build.load(build.bitcast(address, code.get_value_type(held).as_pointer()))


@lower_setattr_generic(_WorkspaceType)
def _set_field(code: BaseContext, build: ir.IRBuilder, call: Signature, given: Sequence[ir.Value], name: str) -> None:
    work, value = given
    build.store(code.cast(build, value, call.args[1], types.int64), _field(build, work, name))


class _Text(JITCodeLibrary):
    """A library that gathers functions in one module, as they stand."""

    def _optimize_functions(self, module: object) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _FewPasses(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("search")
        for one in _PASSES:
            passes.add_pass(one)
        passes.finalize()
        return [passes]

    def _compile_core(self) -> FunctionDescriptor:
        with ConfigStack().enter(self.state.flags):
            self.define_pipelines()[0].run(self.state)
        return self.state.cr.fndesc


def _signature(function: Callable[..., object]) -> Signature:
    *parameters, result = (TYPES[kind] for kind in get_type_hints(function, include_extras=True).values())
    return result(*parameters)


@cache
def _compiled(function: Callable[..., object], library: _Text) -> FunctionDescriptor:
    flags, signature = compiler.Flags(), _signature(function)
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.nrt = "numpy", False  # nothing raises or allocates, so the code needs no runtime
    contexts = cpu_target.typing_context, cpu_target.target_context
    pipeline = _FewPasses(*contexts, library, signature.args, signature.return_type, flags, {})
    return pipeline.compile_extra(function)


def _call(
    function: Callable[..., object], code: BaseContext, build: ir.IRBuilder, call: Signature, given: Sequence[ir.Value]
) -> ir.Value:
    compiled = _compiled(function, code.active_code_library)
    return code.call_internal_no_propagate(build, compiled, call, given)[1]


def jitted(function: Function) -> Function:
    """Lets the search call a function."""
    declare(function, _signature(function), lambda *lowering: _call(function, *lowering))
    return function


def _export(entry: Callable[..., int], code: BaseContext, module: ir.Module) -> None:
    signature = _signature(entry)
    function = ir.Function(module, ir.FunctionType(INT64, map(code.get_value_type, signature.args)), entry.__name__)
    build = ir.IRBuilder(function.append_basic_block())
    build.ret(_call(entry, code, build, signature, function.args))


def llvm_text(entries: Sequence[Callable[..., int]], set_bits: int) -> str:
    """Gives LLVM's text for some functions, which keep their names, and for all that they call."""
    with global_compiler_lock:
        use_bits(set_bits)
        code = cpu_target.target_context
        library, module = _Text(code.codegen(), "search"), code.create_module("search")
        with code.push_code_library(library):
            for entry in entries:
                _export(entry, code, module)
        library.add_ir_module(module)
        library.finalize()
        return str(library.get_llvm_str())


# Intrinsics, and the small functions that all the searches share.


def _pointer_to(kind: types.Type) -> Callable[[object, types.Type], Intrinsic]:
    def cast(typing: object, address: types.Type) -> Intrinsic:
        return kind(types.int64), lambda code, build, _, given: build.inttoptr(given[0], code.get_value_type(kind))

    return cast


slots_at: Callable[[Address], Slots] = intrinsic(_pointer_to(TYPES[Slots]))
workspace_at: Callable[[Address], Workspace] = intrinsic(_pointer_to(TYPES[Workspace]))


@intrinsic
def call_at(typing: object, routine: object, job: object, lane: object, game: object, settings: object) -> Intrinsic:
    def emit(code: BaseContext, build: ir.IRBuilder, signature: object, given: Sequence[ir.Value]) -> ir.Value:
        address, *arguments = given
        function = ir.FunctionType(INT64, [argument.type for argument in arguments])
        return build.call(build.inttoptr(address, function.as_pointer()), arguments)

    return types.int64(routine, job, lane, game, settings), emit


@intrinsic
def square_root(typing: object, number: object) -> Intrinsic:
    """Emits the CPU's instruction, where `math.sqrt` would call the C library."""

    def emit(code: BaseContext, build: ir.IRBuilder, signature: object, given: Sequence[ir.Value]) -> ir.Value:
        return build.call(build.module.declare_intrinsic("llvm.sqrt", [ir.DoubleType()]), given)

    return types.float64(types.float64), emit


for _shared in (bits.shift_down, rng.random_bits_at, rng.as_fraction, rng.draw_from, rng.draw):
    jitted(_shared)


@jitted
def lowest(members: Cards) -> Cards:
    return members & -members


@jitted
def set_at(slots: Slots, slot: int) -> Cards:
    """Reads a field of a scalar lane or game that holds one set."""
    return sets_in(slots, slot, 1)[0]


@jitted
def by_seat(slots: Slots, first: int) -> Sets:
    """Gives such a field that holds a set for each seat."""
    return sets_in(slots, first, MAX_SEATS)


@jitted
def worlds_of(lanes: Slots, width: int) -> Sets:
    """Gives `Lane.world` for a kernel's lanes. Its index is `place * width + lane`."""
    return sets_in(lanes, LANE.world * width, MAX_PLACES * width)


@jitted
def set_move(lanes: Slots, width: int, lane: int, move: Moves) -> None:
    sets_in(lanes, LANE.move * width, width)[lane] = move


@jitted
def run_scalar(work: Workspace, routine: Address) -> None:
    """Runs a routine of the scalar kernel."""
    call_at(routine, work.job, work.lane, work.game, work.settings)


@jitted
def run_wide(work: Workspace, routine: Address) -> None:
    """Runs a routine of the kernel that plays out many worlds at once."""
    call_at(routine, work.job, work.wide_lane, work.wide_game, work.settings)


@jitted
def call_sample(work: Workspace, infer: int) -> None:
    """Calls `sample` by its address, so that the deep searches need no copy of it."""
    call_at(work.sample_world, work, infer, 0, 0)


@jitted
def set_in_lane(work: Workspace, slot: int, lane: int, value: int) -> None:
    """Sets a slot of the engine's state in one lane of the wide kernel."""
    work.wide_lane[slot * work.width + lane] = value


@jitted
def get_in_lane(work: Workspace, slot: int, lane: int) -> int:
    return work.wide_lane[slot * work.width + lane]


@jitted
def halted(work: Workspace) -> bool:
    """Says whether something has gone wrong, or the run is being stopped."""
    job = work.job
    return work.fault != 0 or job[JOB.failed_check] != 0 or slots_at(job[JOB.stop])[0] != 0


@jitted
def next_random_bits(work: Workspace) -> int:
    work.drawn += 1
    return rng.random_bits_at(work.a, work.b, work.drawn)


@jitted
def random_below(work: Workspace, limit: int) -> int:
    return rng.draw(next_random_bits(work), limit)


@jitted
def random_member(work: Workspace, members: Cards) -> Cards:
    for _ in range(random_below(work, count(members))):
        members ^= lowest(members)
    return lowest(members)


@jitted
def number_among(moves: Moves, move: Moves) -> int:
    """Counts the moves that are lower than this one."""
    return count(moves & (move - 1))
