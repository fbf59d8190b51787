"""Has this process's LLVM compile for Arm. The process can then no longer run what it compiles."""

import os
import platform

import llvmlite.binding as llvm

from simcards.compiler.backend import native

TRIPLE = "aarch64-unknown-linux-gnu"


def compile_for_arm(cpu: str) -> None:
    """From now on `native` takes this for the machine that it runs on."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.get_process_triple, platform.machine = lambda: TRIPLE, lambda: "aarch64"
    os.environ.update(NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES="")
    native._cpu.cache_clear()
    native._instructions.cache_clear()
