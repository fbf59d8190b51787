"""The surroundings of the process: its variables, its cores, its shell and its terminal."""

import contextlib
import itertools
import os
import re
import shlex
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

IS_WINDOWS = os.name == "nt"
PULSE = 1  # seconds between the beats of `heartbeat`

_bars: list[str] = []  # the labels of those that are showing
_HONOURED = ("NUMBA_CACHE_DIR", "NUMBA_CPU_NAME", "NUMBA_ENABLE_AVX")
_CPU_FEATURE = re.compile(r"[+-][\w.-]+", re.ASCII)  # LLVM ends the process at anything else
_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


def _is_honoured(name: str, value: str) -> bool:
    if name == "NUMBA_CPU_FEATURES":
        return all(_CPU_FEATURE.fullmatch(feature) for feature in value.split(",") if feature)
    return name in _HONOURED


def drop_library_switches() -> None:
    """Clears numba's debugging switches from a process that is all ours, since the searches need it to compile."""
    for name, value in list(os.environ.items()):
        if name.startswith("NUMBA_") and not _is_honoured(name, value):
            del os.environ[name]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the cores that play


@contextlib.contextmanager
def without_variable(name: str) -> Iterator[str | None]:
    """Hides a variable, as from a library that reads it on import, and gives its value."""
    value = os.environ.pop(name, None)
    try:
        yield value
    finally:
        if value is not None:
            os.environ[name] = value


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _quoted_for_windows(word: str) -> str:
    """Quotes a word for the command prompt, which has no single quotes, and escapes only before a double quote."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    doubled = re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word)
    return '"' + doubled.replace('"', r"\"") + '"'


def command_line(words: Iterable[str]) -> str:
    """Returns a command that a person can paste into their own system's shell."""
    return " ".join(map(_quoted_for_windows if IS_WINDOWS else shlex.quote, words))


def _on_terminal() -> bool:
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # there is no such stream, or it is closed
        return False


@contextlib.contextmanager
def progress_bar(label: str, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work that is done. The bar shows only on a terminal."""
    if not (shown and _on_terminal()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        line = bar.add_task(escape(label), total=total)
        _bars.append(label)
        try:
            yield lambda done: bar.advance(line, done)
        finally:
            _bars.pop()


@contextlib.contextmanager
def heartbeat(shown: bool = True) -> Iterator[None]:
    """Counts the seconds on a terminal while no bar shows, as in compiling. Any other line overwrites the count."""
    done = threading.Event()

    def beat() -> None:
        line = ""
        for seconds in itertools.count(PULSE, PULSE):
            if done.wait(PULSE):
                break
            if not _bars:
                line = f"Working: {seconds} s"
                print(line, end="\r", file=sys.stderr)
        if line:
            print(" " * len(line), end="\r", file=sys.stderr)

    with ThreadPoolExecutor(1) as pool:
        if shown and _on_terminal():
            pool.submit(beat)
        try:
            yield
        finally:
            done.set()
