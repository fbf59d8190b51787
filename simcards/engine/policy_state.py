"""The memory in which a policy or a list of tips chooses, and in which a learner records its choices."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simcards.compiler.frontend.vectors import BYTES, INT16
from simcards.engine.blocks import Block, address_of
from simcards.engine.job import slot_numbers
from simcards.engine.kernel import Kernel
from simcards.model.decisions import Moves
from simcards.model.fields import BySeat, Record, join_halves, layout, row
from simcards.support.arrays import Int64s, aligned_zeros

SLOT_BYTES = 8
VECTOR_SLOTS = BYTES[INT16] // SLOT_BYTES
MOST_MOVES = 128  # that can be legal at once
# These make each class fill whole cache lines.
MOST_POSITION_FEATURES, MOST_MOVE_FEATURES, MOST_CRITIC_FEATURES = 1024, 59, 23
MOST_POLICY_MOVES = 400  # in a deal. Then a policy plays at random, since it could go round in circles for ever.
MOST_LANES = 8  # that a policy plays in
REWARD_TERMS = 2

# Numbers are held in fixed point, with so many bits after it.
WEIGHT_BITS = 9
LOGIT_BITS = 2 * WEIGHT_BITS  # for a move's logit, and for a position's value
PROBABILITY_BITS = 15
COEFFICIENT_BITS = 16  # for the settings of training

Layer = Annotated[list[int], row(VECTOR_SLOTS)]
ByLane = Annotated[list[int], row(MOST_LANES)]
ByTerm = Annotated[list[int], row(REWARD_TERMS)]


class ScoredMove(Record):
    """The result of the forward pass for one legal move."""

    hidden: Layer  # the hidden layer
    move: Moves
    logit: int
    probability: int
    head: int  # the index of the embedding of its class
    indices: list[int] = row(MOST_MOVE_FEATURES)  # of its features' embeddings; for tips, its traits


class Choice(Record):
    """The result of the forward pass for a position. A `ScoredMove` for each legal move follows it in memory."""

    hidden: Layer  # what the position adds to the hidden layer
    gate: Layer
    critic_hidden: Layer
    earlier: int  # the address of the choice before it in this deal, or 0
    seat: int
    kind: int  # the number of its decision spec
    moves: int  # how many were legal
    chosen: int  # which of them was made
    is_exploring: bool  # that one is an exploratory move, and not the policy's
    importance: int  # its probability by the policy, over that with exploration
    value: int  # the reward that the critic expected
    index_count: int
    critic_indices: list[int] = row(MOST_CRITIC_FEATURES)  # of the embeddings that only the critic has
    indices: list[int] = row(MOST_POSITION_FEATURES)  # of its features' embeddings; for tips, its circumstances


SCORED_MOVE_BYTES, CHOICE_BYTES = SLOT_BYTES * layout(ScoredMove).size, SLOT_BYTES * layout(Choice).size
LARGEST_CHOICE_BYTES = CHOICE_BYTES + MOST_MOVES * SCORED_MOVE_BYTES


class PolicyState(Record):
    """The memory in which one thread plays by one policy, or list of tips."""

    routine: int  # the engine calls this address for a move
    weights: int  # the address of the embeddings, or of the tips
    mixes: bool  # it samples its bids, bets and sealed moves, so as not to be read
    learns: bool  # it samples all its moves, and records them
    allies: int  # the seats that play for the sum of their aims
    choice: ByLane  # the address at which each lane records its next `Choice`

    # The rest is for `learning.training`. First come the rollout buffers, which hold the choices of each lane's deal.
    first_choice: ByLane  # their addresses
    latest: ByLane  # the address of the last choice so far, or 0
    epsilon: int  # the chance of an exploratory move at a mixed decision

    # The rewards have two terms: a deal's aim, and the change in the chance of winning the match.
    seats: int  # in which the learner sits
    reward_means: ByTerm  # each term is measured from this,
    reward_scales: ByTerm  # and multiplied by this
    deals: int  # these four, in this order, count what has been played since Python last read them
    rewards: int
    reward_sums: ByTerm
    reward_squares: ByTerm

    # The backward pass. `Hyperparameters` describes the first five.
    ent_coef: int
    mixed_ent_coef: int
    barrier_coef: int
    gae_lambda: int
    mixed_gae_lambda: int
    next_value: BySeat
    next_advantage: BySeat
    next_mixed_advantage: BySeat
    importance: BySeat  # the weight of each seat's mixed choices in this deal
    gradient: int  # the address of this thread's gradient of each embedding
    position_gradient: int  # and of room for the gradients of one position's sums

    # The optimiser.
    master_weights: int  # the address of the embeddings as floats
    mean_squares: int  # and of the running mean of their squared gradients
    gradients: int  # and of all the threads' gradients, one after another
    threads: int
    embeddings: int  # how many there are
    first: int  # those from `first` up to `stop` are this thread's to update
    stop: int
    learning_rate: int


CHOICE, SCORED_MOVE = slot_numbers(Choice), slot_numbers(ScoredMove)


class PolicyBuffers(Block):
    """A `PolicyState` whose routine chooses by a table of embeddings or of tips. Each lane has room for so many
    choices."""

    def __init__(
        self, kernel: Kernel, routine: Callable[..., None], weights: NDArray[np.integer], choices: int = 1
    ) -> None:
        self.kernel = kernel
        self._choices = aligned_zeros((kernel.width, choices * LARGEST_CHOICE_BYTES // SLOT_BYTES), np.int64)
        addresses = list(map(address_of, self._choices))
        super().__init__(PolicyState, routine=kernel.address(routine), weights=weights)
        self.set(choice=addresses, first_choice=addresses)

    def latest_choice(self) -> tuple[Int64s, Int64s]:
        """Gives the slots of the `Choice`, and a row for each `ScoredMove`. The policy must not be learning."""
        choice, size = self._choices[0, : layout(Choice).size], layout(ScoredMove).size
        return choice, self._choices[0, len(choice) :][: size * choice[CHOICE.moves]].reshape(-1, size)


def moves_of(scored: Int64s) -> list[Moves]:
    """Gives the move of each row of `ScoredMove`s."""
    return list(map(join_halves, *scored[:, SCORED_MOVE.move :][:, :2].T.tolist()))
