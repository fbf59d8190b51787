"""The memory in which a policy or a list of tips chooses, and in which a learner records its choices."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from simcards.compiler.vectors import BYTES, SHORT
from simcards.engine.job import slot_numbers
from simcards.engine.kernel import Kernel
from simcards.model.fields import by_seat, field, layout, row
from simcards.support.arrays import Int64s, aligned_zeros

SLOT_BYTES = 8
VECTOR_SLOTS = BYTES[SHORT] // SLOT_BYTES
MOST_MOVES = 64  # that can be legal at once
MOST_POSITION_CELLS, MOST_MOVE_CELLS = 512, 60  # these make each class fill whole cache lines
PATIENCE = 400  # moves into a deal. Then it plays at random, since a firm policy could go round in circles for ever.

POSITION_EFFORT = 2  # weighing a position is as much work as weighing this many moves

# Numbers are held in fixed point, with so many bits after it.
WEIGHT_BITS = 9
LOGIT_BITS = 2 * WEIGHT_BITS  # for a move's logit, and for a position's value
CHANCE_BITS = 15
SETTING_BITS = 16  # for a mind's `curiosity`, `doubt` and `memory`


class Weighed:
    """A legal move, as the policy sees it."""

    units: list[int] = row(VECTOR_SLOTS)  # the hidden layer
    move: int = field()
    logit: int = field()  # the policy makes a move with a chance in proportion to e to this power
    chance: int = field()
    head: int = field()  # the cell of its class
    cells: list[int] = row(MOST_MOVE_CELLS)


class Choice:
    """One decision. Its `Weighed` moves follow it in memory."""

    units: list[int] = row(VECTOR_SLOTS)  # what the position adds to the hidden layer
    gate: list[int] = row(VECTOR_SLOTS)
    critic_units: list[int] = row(VECTOR_SLOTS)
    earlier: int = field()  # the address of the choice before it in this deal, or 0
    seat: int = field()
    scene: int = field()
    moves: int = field()  # how many were legal
    chosen: int = field()  # which of them was made
    value: int = field()  # the reward that the critic expected
    cell_count: int = field()
    move_cell_count: int = field()
    cells: list[int] = row(MOST_POSITION_CELLS)


WEIGHED_BYTES, CHOICE_BYTES = SLOT_BYTES * layout(Weighed).size, SLOT_BYTES * layout(Choice).size
LARGEST_CHOICE_BYTES = CHOICE_BYTES + MOST_MOVES * WEIGHED_BYTES


class PolicyState:
    learns: bool  # a constant, which the compiler is given

    routine: int = field()  # the engine calls this address for a move
    weights: int = field()  # the address of a vector for each cell, or of the tips
    mixes: bool = field()  # it bids, bets and makes sealed moves by chance, so as not to be read
    imagines: bool = field()  # it tries the moves out
    failed_check: int = field()  # the key of one that stopped it
    effort: int = field()  # counts each move weighed, and POSITION_EFFORT for each choice
    choice: int = field()  # the address at which to note the next `Choice`

    # The rest is for training.
    tape: int = field()  # the address of a deal's first choice
    latest: int = field()  # and of its last so far, or 0
    gradient: int = field()  # the address of a vector for each cell
    sums: int = field()  # and of room for those of a position
    seats: int = field()  # that it sits in
    mean: int = field()  # rewards are measured from this,
    scale: int = field()  # and multiplied by this
    curiosity: int = field()  # the reward for entropy
    bidding_curiosity: int = field()  # the same, where it `mixes`
    doubt: int = field()  # there, a pull towards equal chances, which does not fade for a move that is seldom made
    memory: int = field()  # the share of later surprises that a move is held to account for
    outlook: list[int] = by_seat()  # each seat's chance of the match before this deal
    expected: list[int] = by_seat()  # these two are passed back from choice to choice
    surprise: list[int] = by_seat()
    deals: int = field()
    rewards: int = field()  # how many there have been
    reward_sum: int = field()
    reward_squares: int = field()


class Update:
    """One step of the optimiser."""

    weights: int = field()  # these four are addresses of a vector for each cell
    exact_weights: int = field()
    squares: int = field()  # the running mean of the squared gradient
    gradients: int = field()  # several such tables, one after another
    tables: int = field()
    vectors: int = field()  # in each
    first: int = field()  # the vectors to update now
    stop: int = field()
    rate: int = field()


POLICY_STATE, CHOICE, WEIGHED = slot_numbers(PolicyState), slot_numbers(Choice), slot_numbers(Weighed)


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
