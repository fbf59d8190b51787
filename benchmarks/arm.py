"""Estimates which path and width suit Arm, without an Arm CPU.

python benchmarks/arm.py [GAME …]

Each kernel is compiled for Arm and plays some deals under qemu, which logs every instruction that it runs. llvm-mca
then times a sample of that trace on LLVM's models of some cores. It knows nothing of caches, of mispredicted branches,
or of a load that waits for a store.
"""

import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from common import GAMES, SCRATCH, head, row
from machines.cross import compile_for_arm
from machines.emulated import llvm_programs, program

from simcards.catalog.setup import make_setup
from simcards.compiler.backend import native
from simcards.compiler.backend.simd import Target
from simcards.engine import parts
from simcards.engine.job import JOB, LANE
from simcards.engine.kernel import Kernel
from simcards.model.hints import has_detour
from simcards.runner.jobs import settings_for
from simcards.runner.runner import Runner

WIDTHS = (1, 2, 4, 8)  # 1 is the scalar path, and a NEON register holds 2 lanes
CORES = ("neoverse-n1", "neoverse-v2", "apple-m1")  # their models have two, four and three NEON pipes
PLAINEST = CORES[0]  # the code is compiled for this one, so that all can run it
DEALS = 128
WINDOWS, WINDOW = 50, 400  # the sample has so many runs of so many instructions
INSTRUCTION_BYTES = 4
FOLDER = Path(SCRATCH.name)
# Plays the games, writes the lanes to standard output, and exits. LLVM calls memset to clear whole slots.
START = """
.globl _start, memset
_start:
    ldr x0, =job; ldr x1, =lanes; ldr x2, =game; ldr x3, =settings; bl play_games
    mov x0, 1; ldr x1, =lanes; ldr x2, ={size}; mov x8, 64; svc 0
    mov x0, 0; mov x8, 93; svc 0
memset:
    dup v0.16b, w1; mov x3, x0; b 2f
1:  stp q0, q0, [x3], 32; sub x2, x2, 32
2:  cmp x2, 32; b.hs 1b; b 4f
3:  str d0, [x3], 8; sub x2, x2, 8
4:  cbnz x2, 3b; ret
.data
stop: .quad 0
"""


def llvm(name, *arguments, text=None):
    done = subprocess.run([llvm_programs() / name, *arguments], input=text, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{name} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def start_up_code(setup, width, is_plain):
    """As assembly, with the memory that `play` would prepare."""
    runner = Runner(setup, {}, engine=lambda _: Kernel(width, None, {}))
    postpones = is_plain and has_detour(setup.definition.game)
    runner.job.set(postpones=postpones, count=DEALS)
    blocks = {"job": runner.job.memory, "lanes": runner.lanes.memory, "game": runner.game.memory}
    blocks["settings"] = settings_for(setup, recording=False)
    cells = {name: list(map(str, block.ravel())) for name, block in blocks.items()}
    cells["job"][JOB.stop] = "stop"
    data = (f".balign 64\n{name}: .quad {', '.join(values)}\n" for name, values in cells.items())
    return START.format(size=runner.lanes.memory.nbytes) + "".join(data)


def executable(setup, width):
    part = parts.BOTS if setup.seated[0].name != "random" else parts.RANDOM
    objects = [FOLDER / "start.o"]
    llvm("llvm-mc", "-filetype=obj", "-triple=aarch64", "-o", objects[0], text=start_up_code(setup, width, part.plain))
    for name, code in parts.texts_of(setup.definition, part, Target(width, fast_pdep=False)).items():
        objects.append(FOLDER / f"{name}.o")
        objects[-1].write_bytes(native.compile_text(code.text, (name,), code.calls))
    llvm("ld.lld", *objects, "-o", FOLDER / "games")
    return FOLDER / "games"


def instructions_of(path):
    """By address. llvm-mca follows no jump, so all go to one label; and it would give each call 100 cycles."""
    listing = llvm("llvm-objdump", "--disassemble", "--no-show-raw-insn", f"--mcpu={PLAINEST}", path)
    found = {}
    for address, text in re.findall(r"^ +([0-9a-f]+): +\t(.*?)(?://.*)?$", listing, re.MULTILINE):
        found[int(address, 16)] = re.sub(r"^bl(r?)\b", r"b\1", re.sub(r"0x[0-9a-f]+ <.*>", "anywhere", text))
    return found


def traced(path):
    """The address of each instruction that it runs, and the lanes that it leaves."""
    log = FOLDER / "trace"
    qemu = [program("qemu-aarch64"), "-cpu", PLAINEST, "-d", "in_asm,exec,nochain", "-D", log]
    lanes, text = np.frombuffer(subprocess.check_output([*qemu, path]), np.int64), log.read_text("ascii")
    blocks = {}
    for listing in re.findall(r"^IN:.*\n((?:0x.*\n)+)", text, re.MULTILINE):
        first = int(listing.partition(":")[0], 16)
        blocks[first] = first + INSTRUCTION_BYTES * np.arange(listing.count("\n"))
    starts = re.findall(r"^Trace .*? \[\w+/(\w+)/", text, re.MULTILINE)
    return np.concatenate([blocks[int(start, 16)] for start in starts]), lanes


def costs(setup, width):
    """Instructions a move and then each core's cycles a move, and the sums of the scores."""
    path = executable(setup, width)
    (trace, lanes), instructions = traced(path), instructions_of(path)
    totals = lanes.reshape(-1, width).sum(axis=1)
    starts = np.random.default_rng(0).integers(len(trace) - WINDOW, size=WINDOWS)  # even steps might beat with a loop
    sample = "\n".join(instructions[address] for start in starts for address in trace[start : start + WINDOW].tolist())
    figures = [len(trace) / totals[LANE.move_sum]]
    for core in CORES:
        flags = ["-iterations=1", "-instruction-info=0", "-resource-pressure=0"]
        timing = llvm("llvm-mca", "-mtriple=aarch64", f"-mcpu={core}", *flags, text=f"anywhere:\n{sample}")
        figures.append(figures[0] * int(re.search(r"Total Cycles: +(\d+)", timing)[1]) / (WINDOWS * WINDOW))
    return figures, totals[LANE.score_sums :][: setup.players].tolist()


def main(games):
    compile_for_arm(PLAINEST)
    for bots in ("random", "heuristic"):
        print(f"\n`{bots}`: instructions a move, and cycles a move on {', '.join(CORES)}")
        head("Game", "Scalar", *(f"{width} lanes" for width in WIDTHS[1:]))
        table = []
        for game in games:
            figures, scores = zip(*(costs(make_setup(game, bots=[bots]), width) for width in WIDTHS), strict=True)
            if any(one != scores[0] for one in scores):
                raise SystemExit(f"the widths play {game} differently: {scores}")
            row(game, *(" / ".join(f"{figure:.0f}" for figure in cell) for cell in figures))
            table.append(np.array(figures[0]) / figures)
        speeds = np.apply_along_axis(geometric_mean, 0, np.array(table))
        row("speed against scalar", *(" / ".join(f"{speed:.2f}" for speed in cell) for cell in speeds))


if __name__ == "__main__":
    main(sys.argv[1:] or GAMES)
