"""From LLVM's text to loaded machine code, by way of the cache."""

import json
import logging
import os
import platform
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from typing import cast

import llvmlite
import llvmlite.binding as llvm

from simcards.compiler.lanes import Target
from simcards.support import cache as disk
from simcards.support.errors import unknown

log = logging.getLogger("simcards")
lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)

PATHS = ("auto", "lanes", "scalar")
_REGISTERS_A_VALUE = 4  # so many hide the latency of one
_PATIENCE = 30  # seconds between notices that LLVM is still at work
_SLOW_PDEP = ("bdver4", "znver1", "znver2")  # these have the instruction, in microcode
_PROBE = """
define i64 @probe(ptr %p, i64 %a, i64 %b) {
  %v = load <8 x i64>, ptr %p
  %w = add <8 x i64> %v, splat (i64 5)
  store <8 x i64> %w, ptr %p
  %s = shl i64 %a, %b
  ret i64 %s
}
"""


@cache
def _cpu() -> tuple[str, str]:
    """The CPU's name and features, which numba's switches can override as they do for numba's own code."""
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
    """What LLVM makes of a wide addition and a shift, which shows the instructions that it may use."""
    with lock:
        return str(_machine().emit_assembly(llvm.parse_assembly(_PROBE)))


def _vector_bits() -> int:
    for register, bits in (("zmm", 512), ("ymm", 256)):
        if re.search(f"vpaddq.*{register}", _instructions()):
            return bits
    return 128


def target(lanes: bool) -> Target:
    """What code for this CPU may rely on: for many games at once, or for one."""
    width = _REGISTERS_A_VALUE * _vector_bits() // 64 if lanes else 1
    return Target(width, fast_pdep="shlx" in _instructions() and _cpu()[0] not in _SLOW_PDEP)


def use_lanes() -> bool:
    """Whether to play many games at once: as SIMCARDS_PATH says, or else wherever the CPU makes that faster."""
    path = os.environ.get("SIMCARDS_PATH", "").strip().lower() or "auto"
    if path not in PATHS:
        raise unknown("SIMCARDS_PATH", path, PATHS)
    return path == "lanes" or (path == "auto" and _vector_bits() >= 256)


def _machine() -> llvm.TargetMachine:
    name, features = _cpu()
    relocation = "static" if platform.machine().lower() in ("x86_64", "amd64") else "default"
    triple = llvm.Target.from_triple(llvm.get_process_triple())
    return triple.create_target_machine(cpu=name, features=features, opt=2, reloc=relocation, jit=True)


def compile_text(text: str, exports: tuple[str, ...]) -> bytes:
    """An object file for this CPU."""
    machine, module = _machine(), llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in exports:
            value.linkage = "internal"
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_unrolling = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    needed = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
    if needed:
        raise AssertionError(f"cached code must stand alone, and this calls {needed}")
    return bytes(machine.emit_object(module))


@dataclass(frozen=True)
class Library:
    """Loaded code. It stays loaded while this object lives."""

    engine: llvm.ExecutionEngine
    notes: Mapping[str, str]  # as `generate` gave them, but with keys as JSON writes them

    def address(self, name: str) -> int:
        return int(self.engine.get_function_address(name))


def link(code: bytes, notes: Mapping[str, str]) -> Library:
    """Loads an object file."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return Library(engine, notes)


def load(key: str, title: str, exports: tuple[str, ...], generate: Callable[[], tuple[str, object]]) -> Library:
    """The library for a key. `generate` gives its LLVM text, and notes to keep with it, if it has to be compiled."""
    with lock:
        key = repr((key, _cpu(), llvmlite.__version__, llvm.get_process_triple()))
        found = disk.read(key)
        if found is None:
            log.info("Compiling %s for this CPU. This happens once.", title)
            text, notes = generate()
            helper = ThreadPoolExecutor(1)  # so that Ctrl-C need not wait for LLVM
            code = helper.submit(compile_text, text, exports)
            helper.shutdown(wait=False)
            while not wait([code], timeout=_PATIENCE).done:
                log.info("Still compiling %s. Long rules, and loops inside loops, take the most time.", title)
            found = code.result(), json.loads(json.dumps(notes))
            if not disk.write(key, *found):
                log.warning(
                    "Compiled code cannot be kept. Set SIMCARDS_CACHE_DIR to a writable folder to start faster."
                )
        return link(found[0], cast("Mapping[str, str]", found[1]))
