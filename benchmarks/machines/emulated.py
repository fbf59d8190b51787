"""Other machines, set up in build/machines: conda-forge's Python, our libraries, and an emulator to run them."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build" / "machines"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
ARM_CPU = "apple-m1"  # what the code is compiled for
QEMU_CPU = "max,sve=off,sme=off,pauth=off"  # it has those instructions, and lacks some others that are slow to emulate
ARM_WHEELS = [f"manylinux_2_{minor}_aarch64" for minor in range(17, 35)] + ["manylinux2014_aarch64"]

_WHERE_TO_GET = {
    "micromamba": "Get it from conda-forge, or from your system's packages.",
    "qemu-aarch64": "On Debian or Ubuntu: apt install qemu-user",
    "wine": "On Debian or Ubuntu: apt install wine wine64",
}
_OURS_TO_SET = ("SIMCARDS_", "NUMBA_", "PYTHON")


@dataclass(frozen=True)
class Machine:
    name: str
    python: list[str]  # the command
    variables: Mapping[str, str]
    borrows_llvm: bool = False  # whether this machine optimises its code for it

    @property
    def environment(self) -> dict[str, str]:
        """Each machine keeps its compiled code and its bytecode between runs."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OURS_TO_SET)}
        cache = FOLDER / self.name / "cache"
        usual = {"SIMCARDS_CACHE_DIR": str(cache), "SIMCARDS_DEBUG": "1", "OPENBLAS_NUM_THREADS": "1"}
        return inherited | usual | dict(self.variables)


def program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise SystemExit(f"This needs the program {name}, which is not on the PATH. {_WHERE_TO_GET[name]}")


def _set_up(folder: Path, command: list[str]) -> Path:
    """Fills a folder by a command, unless the same command has filled it before."""
    stamp, recipe = folder.with_suffix(".made"), " ".join(command[1:])
    if not (stamp.exists() and stamp.read_text("utf-8") == recipe and folder.exists()):
        print(f"Setting up {folder.relative_to(ROOT)}. This happens once.", file=sys.stderr, flush=True)
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise SystemExit(f"{done.stdout}{done.stderr}\nCould not set up {folder}.")
        stamp.write_text(recipe, "utf-8")
    return folder


def from_conda_forge(folder: Path, *packages: str, platform: str | None = None) -> Path:
    create = [program("micromamba"), "create", "--yes", "--quiet", "--no-pyc", "--prefix", str(folder)]
    only_there = ["--override-channels", "--channel", "conda-forge", *(["--platform", platform] if platform else [])]
    return _set_up(folder, [*create, *only_there, *packages])


def _libraries(folder: Path, platforms: list[str], *extras: str) -> Path:
    """The versions that this machine has, so that a difference in results is one between machines."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    names = [Requirement(line).name for line in project["dependencies"]]
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", str(folder)]
    wheels = ["--only-binary=:all:", *(f"--platform={platform}" for platform in platforms)]
    return _set_up(folder, [*install, *wheels, *(f"{name}=={version(name)}" for name in names), *extras])


def llvm_programs() -> Path:
    """Their folder. Older versions have no model of today's Arm cores."""
    return from_conda_forge(FOLDER / "llvm", "llvm-tools>=20", "lld") / "bin"


def this_machine() -> Machine:
    return Machine("here", [sys.executable], {"PYTHONPATH": str(ROOT)})


def arm() -> Machine:
    qemu, packages = program("qemu-aarch64"), [f"python={PYTHON}", "sysroot_linux-aarch64>=2.34", "libstdcxx"]
    prefix = from_conda_forge(FOLDER / "arm/python", *packages, platform="linux-aarch64")
    libraries = _libraries(FOLDER / "arm/libraries", ARM_WHEELS)
    system = prefix / "aarch64-conda-linux-gnu/sysroot"
    return Machine(
        "arm",
        [qemu, "-cpu", QEMU_CPU, "-L", str(system), str(prefix / f"bin/python{PYTHON}")],
        # LLVM would look for the CPU's name in /proc/cpuinfo, where it finds that of the real one.
        {"PYTHONPATH": f"{ROOT}:{libraries}", "NUMBA_CPU_NAME": ARM_CPU, "NUMBA_CPU_FEATURES": ""},
        borrows_llvm=True,
    )


def _add_random_bytes(python: Path) -> None:
    """Rust's libraries, which Polars and Typer use, ask Windows for them by a name that Wine 8 does not know."""
    library, empty = python / "bcryptprimitives.dll", python / "empty.obj"
    if not library.exists():
        assemble, link = llvm_programs() / "llvm-mc", llvm_programs() / "lld-link"
        subprocess.run([assemble, "-filetype=obj", "-triple=x86_64-windows", os.devnull, "-o", empty], check=True)
        forward = "/export:ProcessPrng=advapi32.SystemFunction036"
        subprocess.run([link, "/dll", "/noentry", forward, f"/out:{library}", empty], check=True)


def windows() -> Machine:
    wine, folder = program("wine"), FOLDER / "windows"
    prefix = from_conda_forge(folder / "python", f"python={PYTHON}", platform="win-64")
    libraries = _libraries(folder / "libraries", ["win_amd64"], "colorama", "tzdata")  # pip heeds this system's markers
    _add_random_bytes(prefix)
    variables = {
        "PYTHONPATH": f"Z:{ROOT};Z:{libraries}",
        "SIMCARDS_CACHE_DIR": f"Z:{folder / 'cache'}",
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        # Microsoft's C library, as Wine's lacks functions that NumPy calls. No downloads, menus or debugger.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    }
    settings = (f"{name}={value}" for name, value in variables.items() if name.startswith("WINE"))
    _set_up(folder / "wine", ["env", *settings, wine, "winecfg", "-v", "win10"])
    return Machine("windows", [wine, str(prefix / "python.exe")], variables)
