"""Room on Python's stack, for code that recurses deeply."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_SLOTS = 1 << 16  # as many again are left free, which is enough for some thousands of frames


def with_roomy_stack(action: Callable[[], Result]) -> Result:
    """Runs an action whose frames all fit in one block of memory.

    CPython keeps frames in blocks of 16 kB, and maps or unmaps one whenever a call or a return crosses an edge. That
    can take a third of a compiler's time. This function claims a huge frame, for which the block is doubled until it
    fits, and the frames after it go in what is left.
    """
    return action()


with_roomy_stack.__code__ = with_roomy_stack.__code__.replace(co_stacksize=_SLOTS)
