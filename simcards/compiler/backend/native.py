"""Chooses a target for this CPU, and turns LLVM IR into loaded machine code, by way of the cache."""

import logging
import math
import os
import platform
import re
import threading
import time
from collections.abc import Callable, Container, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, TypeAlias

import llvmlite
import llvmlite.binding as llvm

from simcards.compiler.backend import avx2
from simcards.compiler.backend.simd import Target
from simcards.support import cache as disk
from simcards.support.errors import InputError, unknown

Source: TypeAlias = tuple[str, Container[str]]  # LLVM IR, and the functions of other modules that it may call

log = logging.getLogger("simcards")
lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)

_announced: dict[str, float] = {}  # when something of each title was last compiled

PATHS = ("auto", "lanes", "scalar")
UNOPTIMISED = Target(width=1, fast_pdep=False, is_unoptimised=True)  # its IR is the same for all CPUs
_REGISTERS_A_VALUE = 4  # so many hide the latency of one
_AVX2_REGISTERS_A_VALUE = 2  # with more, its sixteen registers spill too often
_OWN_DIGEST = disk.source_digest("compiler")  # taken on import, as an upgrade may replace the files under a process
_PATIENCE = 30  # seconds between notices that LLVM is still at work
_SLOW_PDEP = ("bdver4", "znver1", "znver2")  # these have the instruction, in microcode
_ARM_WIDTH = 4  # by the estimate of benchmarks/arm.py, as is the choice of its path
_PROBE = """
define i64 @probe(ptr %p, i64 %a, i64 %b) {
  %v = load <8 x i64>, ptr %p
  %w = add <8 x i64> %v, splat (i64 5)
  store <8 x i64> %w, ptr %p
  %s = shl i64 %a, %b
  ret i64 %s
}
"""


class Pipeline(NamedTuple):
    """How hard LLVM works on a module."""

    passes: tuple[str, ...]  # none stands for those of -O2
    codegen_level: int = 2


_FOLDING = "sroa", "sccp", "simplify_cfg"
FULL = Pipeline(())
QUICK = Pipeline((*_FOLDING, "dead_code_elimination"), codegen_level=0)  # for the unoptimised build
# For a policy on the scalar path, which is no faster after FULL, though that takes nearly twice as long.
SHORT = Pipeline(
    (*_FOLDING, "instruction_combine", "simplify_cfg", "loop_rotate", "dead_store_elimination", "aggressive_dce")
)


@cache
def _cpu() -> tuple[str, str]:
    """Gives the CPU's name and features, which numba's switches can override as they do for numba's own code."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if name == "generic" else None)
    if features is None:
        try:
            features = llvm.get_host_cpu_features().flatten()
        except RuntimeError:
            features = ""
    if os.environ.get("NUMBA_ENABLE_AVX") == "0":
        features += ",-avx"
    return name, features


@cache
def _instructions() -> str:
    """Gives what LLVM makes of a wide addition and a shift, which shows the instructions that it may use."""
    with lock:
        return str(_machine().emit_assembly(llvm.parse_assembly(_PROBE)))


def _vector_bits() -> int:
    for register, bits in (("zmm", 512), ("ymm", 256)):
        if re.search(f"vpaddq.*{register}", _instructions()):
            return bits
    return 128


def target(lanes: bool) -> Target:
    """Gives the target for this CPU: for many games at once, or for one."""
    if llvm.get_process_triple().startswith(("aarch64", "arm64")):
        return Target(_ARM_WIDTH if lanes else 1, fast_pdep=False)
    fast_pdep = "shlx" in _instructions() and _cpu()[0] not in _SLOW_PDEP
    is_avx2, in_a_register = _vector_bits() == 256, _vector_bits() // 64
    if not lanes:
        return Target(1, fast_pdep, is_avx2=is_avx2, spare_lanes=in_a_register if _vector_bits() >= 256 else 0)
    registers = _AVX2_REGISTERS_A_VALUE if is_avx2 else _REGISTERS_A_VALUE
    has_gfni = _vector_bits() == 512 and {"+gfni", "+avx512bitalg"} <= set(_cpu()[1].split(","))
    return Target(registers * in_a_register, fast_pdep, is_avx2=is_avx2, has_gfni=has_gfni)


def narrow_target(registers: int) -> Target:
    """Gives a target with fewer lanes than usual, so that fewer stand idle while the others finish a loop."""
    return replace(target(lanes=True), width=registers * _vector_bits() // 64)


def chosen_path() -> str:
    path = os.environ.get("SIMCARDS_PATH", "").strip().lower() or "auto"
    if path not in PATHS:
        raise unknown("SIMCARDS_PATH", path, PATHS)
    return path


def use_lanes() -> bool:
    """Says whether to play many games at once: as SIMCARDS_PATH says, or else wherever the CPU makes that faster."""
    if chosen_path() != "auto":
        return chosen_path() == "lanes"
    return _vector_bits() >= 256 or _cpu()[0].startswith("apple-")


def _machine(pipeline: Pipeline = FULL) -> llvm.TargetMachine:
    name, features = _cpu()
    relocation = "static" if platform.machine().lower() in ("x86_64", "amd64") else "default"
    triple = llvm.Target.from_triple(llvm.get_process_triple())
    return triple.create_target_machine(
        cpu=name, features=features, opt=pipeline.codegen_level, reloc=relocation, jit=True
    )


def compile_text(text: str, exports: tuple[str, ...], imports: Container[str] = (), pipeline: Pipeline = FULL) -> bytes:
    """Compiles LLVM IR to an object file for this CPU."""
    machine, module = _machine(pipeline), llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in exports:
            value.linkage = "internal"
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_unrolling = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    manager = llvm.create_new_module_pass_manager() if pipeline.passes else passes.getModulePassManager()
    for name in pipeline.passes:
        getattr(manager, f"add_{name}_pass")()
    manager.run(module, passes)
    if marked := re.search(rf"{avx2.MARK}(\d+)", text):
        module = llvm.parse_assembly(avx2.rewritten(str(module), int(marked[1])))
    needed = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
    if not all(name in imports for name in needed):
        raise AssertionError(f"cached code must stand alone, and this calls {needed}")
    return bytes(machine.emit_object(module))


@dataclass(frozen=True)
class Library:
    """Loaded code. It stays loaded while this object lives."""

    engine: llvm.ExecutionEngine

    def address(self, name: str) -> int:
        return int(self.engine.get_function_address(name))


def link(codes: Iterable[bytes]) -> Library:
    """Loads object files, which may call each other."""
    try:
        llvm.check_jit_execution()
    except OSError as error:  # LLVM would carry on, and the first call would be a segmentation fault
        cause = f"this system forbids executable memory ({os.strerror(error.errno or 0)}), which compiled games need"
        advice = "allow it for Python, as by SELinux's `execmem` or systemd's `MemoryDenyWriteExecute=no`"
        raise InputError(f"{cause}; {advice}") from None
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    for code in codes:
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return Library(engine)


def _announce(title: str) -> None:
    """Says that a game is being compiled. One notice serves all the parts that are compiled in a row."""
    latest, _announced[title] = _announced.get(title, -math.inf), time.monotonic()
    if _announced[title] - latest > _PATIENCE:
        log.info("Compiling code for %s. Later runs will reuse it.", title)


@cache
def _warn_of_no_cache() -> None:
    log.warning("Compiled code cannot be kept. Set SIMCARDS_CACHE_DIR to a writable folder to start faster.")


def _whole_key(key: str, exports: tuple[str, ...], pipeline: Pipeline) -> str:
    llvm_build = llvmlite.__version__, llvm.llvm_version_info, llvm.get_process_triple()
    return repr((key, exports, pipeline, _cpu(), llvm_build, _OWN_DIGEST))


def is_cached(key: str, exports: tuple[str, ...], pipeline: Pipeline) -> bool:
    """Says whether `object_file` would find this code in the cache."""
    return disk.read(_whole_key(key, exports, pipeline)) is not None


def object_file(
    key: str, title: str, exports: tuple[str, ...], generate: Callable[[], Source], pipeline: Pipeline = FULL
) -> bytes:
    """Gives the machine code for a key, from the cache or else by compiling what `generate` gives.

    The key must cover all that `generate` depends on. All else that decides the code is added to it here.
    """
    key = _whole_key(key, exports, pipeline)
    if found := disk.read(key):
        return found[0]
    _announce(title)
    text, imports = generate()
    helper = ThreadPoolExecutor(1)  # so that Ctrl-C need not wait for LLVM
    code = helper.submit(compile_text, text, exports, imports, pipeline)
    helper.shutdown(wait=False)
    while not wait([code], timeout=_PATIENCE).done:
        log.info("Still compiling %s. Long rules, and loops inside loops, take the most time.", title)
    if not disk.write(key, code.result(), None):
        _warn_of_no_cache()
    return code.result()
