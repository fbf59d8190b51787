"""Has numba write LLVM's text for the search, and gives the search its intrinsics: memory and routines by address.

Left to itself, numba compiles a function again for each constant that it is given, and optimises it and makes machine
code of it again inside each of its callers. Here each function that an entry reaches is compiled once, for the types in
its annotations.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import get_type_hints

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

from simcards.engine.job import LANE, Job, Lane, Snapshot
from simcards.engine.policy_state import Choice, PolicyState, ScoredMove
from simcards.model import bits, rng
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.fields import Kind, layout
from simcards.model.game import Game
from simcards.model.places import MAX_PLACES
from simcards.model.scanning import functions_reached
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
    store_set,
    use_bits,
)
from simcards.search.workspace import Address, Doubles, Node, Sets, Slots, Workspace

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


class _RecordType(types.Type):
    """The address of a record or a game, with one lane. A row of it is an address too, and so is indexed without any
    test."""

    def __init__(self, owner: type) -> None:
        super().__init__(f"simcards.{owner.__name__}")
        self.layout, self.hints = layout(owner), get_type_hints(owner)

    def type_of(self, name: str) -> types.Type:
        is_row = self.layout.fields[name].size
        if name in self.layout.wide:
            return ROW if is_row else SET
        return _POINTERS.get(Slots if is_row else self.hints[name], types.int64)

    def address_of(self, build: ir.IRBuilder, record: ir.Value, name: str) -> ir.Value:
        """Gives the address of a field, which for sets comes with their number."""
        address = build.gep(record, [INT64(self.layout.slots[name])], inbounds=True)
        return row_at(build, address, INT64(len(self.layout.cells(name)))) if name in self.layout.wide else address


_RECORDS = Workspace, Job, Lane, Game, Snapshot, PolicyState, Choice, ScoredMove, Node
_POINTERS: dict[object, types.Type] = {
    Slots: types.CPointer(types.int64),
    Doubles: types.CPointer(types.float64),
    **{owner: _RecordType(owner) for owner in _RECORDS},
}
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
    range: types.range_state64_type,
    **_POINTERS,
}
register_model(_RecordType)(lambda manager, kind: models.PrimitiveModel(manager, kind, INT64.as_pointer()))


@infer_getattr
class _RecordFields(AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record: _RecordType, name: str) -> types.Type:
        return record.type_of(name)


@lower_getattr_generic(_RecordType)
def _get_field(code: BaseContext, build: ir.IRBuilder, kind: _RecordType, record: ir.Value, name: str) -> ir.Value:
    address, held = kind.address_of(build, record, name), kind.type_of(name)
    if kind.layout.fields[name].size:
        return address
    if held is SET:
        return load_set(build, address, INT64(0))
    return build.load(build.bitcast(address, code.get_value_type(held).as_pointer()))


@lower_setattr_generic(_RecordType)
def _set_field(code: BaseContext, build: ir.IRBuilder, call: Signature, given: Sequence[ir.Value], name: str) -> None:
    (kind, held), (record, value) = call.args, given
    address = kind.address_of(build, record, name)
    if held is SET:
        store_set(build, address, INT64(0), value)
    else:
        build.store(value, address)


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


@cache
def _declare(function: Callable[..., object]) -> None:
    """Lets the search call a function."""
    declare(function, _signature(function), lambda *lowering: _call(function, *lowering))


def _export(entry: Callable[..., int], code: BaseContext, module: ir.Module) -> None:
    signature = _signature(entry)
    function = ir.Function(module, ir.FunctionType(INT64, map(code.get_value_type, signature.args)), entry.__name__)
    build = ir.IRBuilder(function.append_basic_block())
    build.ret(_call(entry, code, build, signature, function.args))


def llvm_text(entries: Sequence[Callable[..., int]], set_bits: int) -> str:
    """Gives LLVM's text for some functions, which keep their names, and for all that they call."""
    with global_compiler_lock:
        use_bits(set_bits)
        for function in functions_reached(object, *entries):
            _declare(function)
        code = cpu_target.target_context
        library, module = _Text(code.codegen(), "search"), code.create_module("search")
        with code.push_code_library(library):
            for entry in entries:
                _export(entry, code, module)
        library.add_ir_module(module)
        library.finalize()
        return str(library.get_llvm_str())


# Intrinsics, and the small functions that all the searches share.


def pointer_to(kind: type[Kind]) -> Callable[[object], Kind]:
    """Gives an intrinsic that takes an address, or any other pointer, for one to this."""

    def emit(code: BaseContext, build: ir.IRBuilder, signature: object, given: Sequence[ir.Value]) -> ir.Value:
        return build.inttoptr(given[0], INT64.as_pointer())

    cast: Callable[[object], Kind] = intrinsic(lambda typing, address: (TYPES[kind](address), emit))
    return cast


slots_at, game_at, snapshot_at = pointer_to(Slots), pointer_to(Game), pointer_to(Snapshot)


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


def lowest(members: Cards) -> Cards:
    return members & -members


def wide_worlds(work: Workspace) -> Sets:
    """Gives `Lane.world` in the wide kernel. Its index is `place * width + lane`."""
    return sets_in(work.wide_lane, LANE.world * work.width, MAX_PLACES * work.width)


def run_scalar(work: Workspace, routine: Address) -> None:
    """Runs a routine of the scalar kernel."""
    call_at(routine, work.job, work.lane, work.game, work.settings)


def run_wide(work: Workspace, routine: Address) -> None:
    """Runs a routine of the kernel that plays out many worlds at once."""
    call_at(routine, work.job, work.wide_lane, work.wide_game, work.settings)


def call_sample(work: Workspace, infer: int) -> None:
    """Calls `sample` by its address, so that the deep searches need no copy of it."""
    call_at(work.sample_world, work, infer, 0, 0)


def set_in_lane(work: Workspace, slot: int, lane: int, value: int) -> None:
    """Sets a slot of the engine's state in one lane of the wide kernel."""
    work.wide_lane[slot * work.width + lane] = value


def get_in_lane(work: Workspace, slot: int, lane: int) -> int:
    return work.wide_lane[slot * work.width + lane]


def set_playout(work: Workspace, lane: int, choice: int, a: int, b: int) -> None:
    """Gives a lane of the wide kernel a move to make, and the key of a stream of random bits."""
    slots, width = work.wide_lane, work.width  # read once, which `set_in_lane` cannot do
    sets_in(slots, LANE.move * width, width)[lane] = work.moves[choice]
    slots[LANE.a * width + lane], slots[LANE.b * width + lane] = a, b


def halted(work: Workspace) -> bool:
    """Says whether something has gone wrong, or the run is being stopped."""
    return work.fault != 0 or work.job.failed_check != 0 or slots_at(work.job.stop)[0] != 0


def next_random_bits(work: Workspace) -> int:
    work.drawn += 1
    return rng.random_bits_at(work.a, work.b, work.drawn)


def random_below(work: Workspace, limit: int) -> int:
    return rng.draw(next_random_bits(work), limit)


def random_index(work: Workspace, length: int) -> int:
    """Does the same for a limit of any size."""
    return bits.shift_down(next_random_bits(work), 1) % length


def random_member(work: Workspace, members: Cards) -> Cards:
    for _ in range(random_below(work, count(members))):
        members ^= lowest(members)
    return lowest(members)
