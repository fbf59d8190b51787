"""The memory that Python fills for compiled code."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcards.model.fields import join_halves, layout
from simcards.support.arrays import aligned_zeros

Memory: TypeAlias = "Block | NDArray[np.generic]"
FieldValue: TypeAlias = "int | list[int] | Memory"


class Block:
    """The fields of a class in memory, with a row for each slot and a column for each lane. They start at 0."""

    def __init__(self, owner: type, width: int = 1, /, **fields: FieldValue) -> None:
        self._layout, self._slots = layout(owner), layout(owner).slots
        self._targets: dict[str, Memory] = {}  # all that its fields point to
        self.memory = aligned_zeros((layout(owner).size, width), np.int64)
        self.by_lane = self.memory.T
        self.address = self.memory.ctypes.data
        self.set(**fields)

    def set(self, /, **fields: FieldValue) -> None:
        """Sets fields in every lane. Given other memory, a field gets its address, and the block keeps it alive."""
        for name, value in fields.items():
            start = self._slots[name]
            if isinstance(value, list) or (name in self._layout.wide and isinstance(value, int)):
                slots = self._layout.as_slots(name, value if isinstance(value, list) else [value])
                self.by_lane[:, start : start + len(slots)] = slots
            elif isinstance(value, Block | np.ndarray):
                self._targets[name] = value
                self.memory[start] = address_of(value)
            else:
                self.memory[start] = value

    def __getitem__(self, name: str) -> int:
        """Reads a field of the first lane."""
        slot = self._slots[name]
        number = self.memory.item(slot, 0)
        return join_halves(number, self.memory.item(slot + 1, 0)) if name in self._layout.wide else number

    def slots(self, name: str) -> NDArray[np.int64]:
        """Gives the first lane's slots, from a field on."""
        return self.by_lane[0, self._slots[name] :]

    def sets(self, name: str, count: int) -> list[int]:
        """Reads the first so many cells of a wide row, in the first lane."""
        lower = self.slots(name)
        upper = lower[len(self._layout.cells(name)) :]
        return list(map(join_halves, lower[:count].tolist(), upper[:count].tolist()))

    def take(self, name: str) -> int:
        """Reads a field, and sets it back to 0."""
        value = self[name]
        self.set(**{name: 0})
        return value


def address_of(memory: Memory) -> int:
    """Gives the address of a block or an array. That of an empty array is 0, which compiled code takes for none."""
    if isinstance(memory, Block):
        return memory.address
    return memory.ctypes.data if memory.size else 0
