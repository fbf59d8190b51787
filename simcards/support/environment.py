"""Keeps settings that are meant for other programs from reaching the libraries that we use."""

import contextlib
import os
import re
from collections.abc import Iterator

IS_WINDOWS = os.name == "nt"

_LIBRARY_SWITCHES = ("NUMBA_", "POLARS_", "MPLBACKEND", "MATPLOTLIBRC")
_HONOURED = ("NUMBA_CACHE_DIR", "NUMBA_CPU_NAME", "NUMBA_ENABLE_AVX")
_CPU_FEATURE = re.compile(r"[+-][\w.-]+", re.ASCII)  # LLVM ends the process at anything else
_MOST_THREADS = 1024


def _is_honoured(name: str, value: str) -> bool:
    if name == "POLARS_MAX_THREADS":
        return value.isascii() and value.isdigit() and 1 <= int(value) <= _MOST_THREADS
    if name == "NUMBA_CPU_FEATURES":
        return all(_CPU_FEATURE.fullmatch(feature) for feature in value.split(",") if feature)
    return name in _HONOURED


def drop_library_switches() -> None:
    """For a process that is all ours. numba, Polars and matplotlib fail or print at many values of their variables."""
    for name, value in list(os.environ.items()):
        if name.startswith(_LIBRARY_SWITCHES) and not _is_honoured(name, value):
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
