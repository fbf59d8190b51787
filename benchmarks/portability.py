"""Checks that other machines get the golden results, and this machine's own. docs/reproducibility.md describes it.

python benchmarks/portability.py MACHINE … [--only CHECK …] [--jobs N]
"""

import argparse
import base64
import json
import math
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from machines import checks, emulated
from machines.cross import compile_for_arm
from machines.emulated import Machine

from simcards.compiler.backend import native
from simcards.support.environment import usable_cores

MACHINES = {"arm": emulated.arm, "windows": emulated.windows}
LAST_DIGITS = 1e-12  # an interval takes logarithms and powers from the system's C library, which may round otherwise
COMMANDS = "commands"
# Command lines as a person types them, each with its standard input.
TYPED = [
    (["new", "my-game", "--out", "mes jeux/été.py"], ""),
    (["replay", "my-game", "--plugin", "mes jeux/été.py", "--bots", "heuristic"], ""),
    (["play", "hearts", "--bots", "random", "--seed", "0", "--no-review", "--out", "ma partie.json"], "1\r\n" * 13),
    (["check", "ma partie.json"], ""),
]

Results = dict[tuple[str, str], object]  # by check and build


def compiled(text: str, exports: list[str], imports: list[str], pipeline: list) -> str:
    """Optimised code for Arm, as one line."""
    with native.lock:
        return base64.b64encode(native.compile_text(text, tuple(exports), imports, native.Pipeline(*pipeline))).decode()


def run_checks(machine: Machine, wanted: list[tuple[str, str]]) -> Results:
    """In one process. If that fails, its last words are printed and the rest of its results are missing."""
    borrowing = ["--borrow-llvm"] if machine.borrows_llvm else []
    command = [*machine.python, checks.__file__, *borrowing, *map(":".join, wanted)]
    results: Results = {}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine cannot print to a file
    process = subprocess.Popen(command, env=machine.environment, encoding="utf-8", errors="replace", **pipes)
    with process, ThreadPoolExecutor(1) as listener:
        notices = listener.submit(process.stderr.read)
        try:
            for message in map(json.loads, process.stdout):
                if "compile" in message:
                    print(compiled(*message["compile"]), file=process.stdin, flush=True)
                else:
                    results[message["check"], message["build"]] = message["result"]
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        print(f"{machine.name} ended with status {process.returncode}:\n{notices.result()}")
    return results


def run_commands(machine: Machine) -> list[object]:
    """The lines that the commands print, and the saved game. `new` prints a path, whose form is the system's own."""
    printed = []
    with tempfile.TemporaryDirectory() as folder:
        for arguments, typed in TYPED:
            command = [*machine.python, "-m", "simcards", *arguments]
            done = subprocess.run(
                command, input=typed.encode(), capture_output=True, cwd=folder, env=machine.environment
            )
            if done.returncode:
                raise SystemExit(f"simcards {arguments[0]} failed on {machine.name}:\n{done.stderr.decode()}")
            printed += done.stdout.decode("utf-8").splitlines() if arguments[0] != "new" else []
        return [*printed, (Path(folder) / "ma partie.json").read_text("utf-8")]


def differences(ours: object, theirs: object, place: str = "") -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from differences(ours[key], theirs[key], f"{place}/{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for number, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{place}/{number}")
    elif ours != theirs:
        are_floats = isinstance(ours, float) and isinstance(theirs, float)
        if not (are_floats and math.isclose(ours, theirs, rel_tol=LAST_DIGITS)):
            yield f"{place} is {theirs!r}, and here {ours!r}"


def judge(label: str, ours: object, theirs: object) -> bool:
    """A result is None if its process failed before it."""
    fault = "no result" if ours is None or theirs is None else next(differences(ours, theirs), None)
    print(f"{label:36} {f'FAILED: {fault}' if fault else 'same'}", flush=True)
    return not fault


def compare(machines: list[Machine], names: list[str]) -> list[bool]:
    here, verdicts = emulated.this_machine(), []
    if names == [COMMANDS]:
        ours = run_commands(here)
        return [judge(f"{machine.name} {COMMANDS}", ours, run_commands(machine)) for machine in machines]
    builds = {name: checks.CHECKS[name].builds for name in names}
    own = run_checks(here, [(name, builds[name][0]) for name in names])
    for machine in machines:
        relevant = [name for name in names if machine.borrows_llvm or name != checks.SAME_COMPILER]
        wanted = [(name, build) for name in relevant for build in builds[name]]
        found = run_checks(machine, wanted)
        for name, build in wanted:
            label = f"{machine.name} {name} ({build})"
            verdicts.append(judge(label, own.get((name, builds[name][0])), found.get((name, build))))
    return verdicts


def main() -> None:
    parser, names = argparse.ArgumentParser(description=__doc__.splitlines()[0]), [*checks.CHECKS, COMMANDS]
    parser.add_argument("machines", nargs="+", choices=MACHINES)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="CHECK")
    parser.add_argument("--jobs", type=int, default=usable_cores(), help="processes at once")
    asked, began = parser.parse_args(), time.monotonic()
    machines = [MACHINES[name]() for name in asked.machines]
    compile_for_arm(emulated.ARM_CPU)
    groups = ([name for name in group if name in asked.only] for group in [*checks.GROUPS, [COMMANDS]])
    with ThreadPoolExecutor(asked.jobs) as pool:
        compared = pool.map(lambda group: compare(machines, group), filter(None, groups))
        verdicts = [verdict for group in compared for verdict in group]
    print(f"{sum(verdicts)} of {len(verdicts)} results are the same, after {time.monotonic() - began:.0f} seconds.")
    raise SystemExit(not all(verdicts))


if __name__ == "__main__":
    main()
