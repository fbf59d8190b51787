"""The arrays that Python shares with compiled code."""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes
_LARGE_BLOCK = 8 << 20  # bytes; twice this holds the arrays of a chunk
_NEVER_KEPT = 32 << 20  # bytes; glibc gives a block of this size back to the system as soon as it is freed

Element = TypeVar("Element", bound=np.generic)
Int64s = NDArray[np.int64]
StopFlag = Int64s  # one number, which another thread sets to 1 to stop compiled code early


def new_stop_flag() -> StopFlag:
    return np.zeros(1, dtype=np.int64)


def keep_freed_memory() -> None:
    """Has the C library keep the arrays of one chunk for the next, which otherwise faults every page in again.

    The `malloc` of glibc keeps up to twice the largest block that it has ever freed.
    """
    np.empty(_LARGE_BLOCK, np.uint8)


def aligned_zeros(shape: tuple[int, ...], kind: type[Element]) -> NDArray[Element]:
    """Returns an array that starts on a cache line's boundary. A large one gets a margin that is never touched, and so
    costs nothing, but keeps it from leaving a hole in the heap."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    memory = np.zeros(size + (CACHE_LINE if size < _LARGE_BLOCK else _NEVER_KEPT), dtype=np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(kind).reshape(shape)
