"""A mind's memory as Python holds it."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from simcards.engine.kernel import Kernel
from simcards.engine.policy_state import (
    CHOICE,
    LARGEST_CHOICE_BYTES,
    POLICY_STATE,
    SLOT_BYTES,
    Choice,
    PolicyState,
    Weighed,
)
from simcards.model.fields import layout
from simcards.support.arrays import Int64s, aligned_zeros


class PolicyBuffers:
    def __init__(self, address_of_routine: int, kernel: Kernel | None = None, choices: int = 1) -> None:
        """It has room to note so many choices."""
        self.kernel = kernel
        self.memory = np.zeros(layout(PolicyState).size, dtype=np.int64)
        self._blocks: list[object] = []  # keeps alive all that the mind points to
        self._tape = aligned_zeros((choices * LARGEST_CHOICE_BYTES // SLOT_BYTES,), np.int64)
        tape = self._tape.ctypes.data
        self.set(routine=address_of_routine, choice=tape, tape=tape)

    @classmethod
    def running(
        cls, kernel: Kernel, routine: Callable[..., None], table: NDArray[np.integer], choices: int = 1
    ) -> "PolicyBuffers":
        """One whose routine chooses by a table of weights or tips."""
        buffers = cls(kernel.address(routine), kernel, choices)
        buffers.set(weights=buffers.keep(table))
        return buffers

    def keep(self, block: NDArray[np.generic]) -> int:
        self._blocks.append(block)
        return block.ctypes.data

    def set(self, **fields: int) -> None:
        for name, value in fields.items():
            self.memory[getattr(POLICY_STATE, name)] = value

    def take(self, name: str) -> int:
        """Reads a count, and sets it back to 0."""
        value = int(self.memory[getattr(POLICY_STATE, name)])
        self.set(**{name: 0})
        return value

    def latest_choice(self) -> tuple[Int64s, Int64s]:
        """For a mind that is not learning: the slots of its `Choice`, and a row for each `Weighed` move."""
        choice, size = self._tape[: layout(Choice).size], layout(Weighed).size
        return choice, self._tape[len(choice) :][: size * choice[CHOICE.moves]].reshape(-1, size)

    @property
    def address(self) -> int:
        return self.memory.ctypes.data

    @property
    def failed_check(self) -> int:
        return int(self.memory[POLICY_STATE.failed_check])

    @property
    def notes(self) -> Mapping[str, str]:
        """What the keys of complaints stand for."""
        return self.kernel.library.notes if self.kernel else {}
