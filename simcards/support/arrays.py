"""The arrays that Python shares with compiled code."""

import ctypes
import math
from contextlib import suppress
from mmap import ACCESS_COPY, mmap
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes
_LARGE_BLOCK = 8 << 20  # bytes; twice this holds the arrays of a chunk
_SMALLEST_MAPPED = 1 << 20  # bytes; for less, the heap is quicker

Element = TypeVar("Element", bound=np.generic)
Int64s = NDArray[np.int64]
StopFlag = Int64s  # one number, which another thread sets to 1 to stop compiled code early


def new_stop_flag() -> StopFlag:
    return np.zeros(1, np.int64)


def keep_freed_memory() -> None:
    """Has the C library keep the arrays of one chunk for the next, which otherwise faults every page in again.

    The `malloc` of glibc keeps up to twice the largest block that it has ever freed.
    """
    np.empty(_LARGE_BLOCK, np.uint8)


def release_freed_memory() -> None:
    """Gives the holes in the heap back to the system. Only glibc has the call, and needs it."""
    with suppress(AttributeError):
        ctypes.pythonapi.malloc_trim(0)


def aligned_zeros(shape: tuple[int, ...], kind: type[Element]) -> NDArray[Element]:
    """Returns an array that starts on a cache line's boundary. A large one is mapped apart from the heap, so that it
    takes only the pages that are written, and leaves no hole."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    room = mmap(-1, size, access=ACCESS_COPY) if size >= _SMALLEST_MAPPED else bytearray(size + CACHE_LINE)
    memory = np.frombuffer(room, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(kind).reshape(shape)
