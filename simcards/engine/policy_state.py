"""The memory in which a policy chooses, and notes its choices in order to learn from them."""

from simcards.compiler.vectors import BYTES, SHORT
from simcards.engine.job import slot_numbers
from simcards.model.fields import by_seat, field, layout, row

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
