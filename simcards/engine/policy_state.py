"""The memory in which a policy or a list of tips chooses, and in which a learner records its choices."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from simcards.compiler.frontend.vectors import BYTES, INT16
from simcards.engine.blocks import Block
from simcards.engine.job import slot_numbers
from simcards.engine.kernel import Kernel
from simcards.model.fields import by_seat, field, layout, row
from simcards.support.arrays import Int64s, aligned_zeros

SLOT_BYTES = 8
VECTOR_SLOTS = BYTES[INT16] // SLOT_BYTES
MOST_MOVES = 64  # that can be legal at once
MOST_POSITION_FEATURES, MOST_MOVE_FEATURES = 512, 60  # these make each class fill whole cache lines
MOST_POLICY_MOVES = 400  # in a deal. Then a policy plays at random, since it could go round in circles for ever.
POSITION_EFFORT = 2  # embedding a position is as much work as scoring this many moves

# Numbers are held in fixed point, with so many bits after it.
WEIGHT_BITS = 9
LOGIT_BITS = 2 * WEIGHT_BITS  # for a move's logit, and for a position's value
PROBABILITY_BITS = 15


class ScoredMove:
    """The result of the forward pass for one legal move."""

    hidden: list[int] = row(VECTOR_SLOTS)  # the hidden layer
    move: int = field()
    logit: int = field()
    probability: int = field()
    head: int = field()  # the index of the embedding of its class
    indices: list[int] = row(MOST_MOVE_FEATURES)  # of its features' embeddings; for tips, its traits


class Choice:
    """The result of the forward pass for a position. A `ScoredMove` for each legal move follows it in memory."""

    hidden: list[int] = row(VECTOR_SLOTS)  # what the position adds to the hidden layer
    gate: list[int] = row(VECTOR_SLOTS)
    critic_hidden: list[int] = row(VECTOR_SLOTS)
    earlier: int = field()  # the address of the choice before it in this deal, or 0
    seat: int = field()
    kind: int = field()  # the number of its decision spec
    moves: int = field()  # how many were legal
    chosen: int = field()  # which of them was made
    value: int = field()  # the reward that the critic expected
    index_count: int = field()
    move_index_count: int = field()
    indices: list[int] = row(MOST_POSITION_FEATURES)  # of its features' embeddings; for tips, its circumstances


SCORED_MOVE_BYTES, CHOICE_BYTES = SLOT_BYTES * layout(ScoredMove).size, SLOT_BYTES * layout(Choice).size
LARGEST_CHOICE_BYTES = CHOICE_BYTES + MOST_MOVES * SCORED_MOVE_BYTES


class PolicyState:
    """The memory in which one thread plays by one policy, or list of tips."""

    learns: bool  # a constant, which the compiler is given

    routine: int = field()  # the engine calls this address for a move
    weights: int = field()  # the address of the embeddings, or of the tips
    mixes: bool = field()  # it samples its bids, bets and sealed moves, so as not to be read
    tries_moves: bool = field()  # on a copy of the public fields
    failed_check: int = field()  # the key of a run-time check that stopped it
    effort: int = field()  # counts each move scored, and POSITION_EFFORT for each choice
    choice: int = field()  # the address at which to record the next `Choice`
    deciding_tip: int = field()  # in the latest choice by tips, the first that narrowed the moves
    preferred: int = field()  # and those that it left, or 0 if none did

    # The rest is for `learning.training`. First comes the rollout buffer, which holds the choices of one deal.
    first_choice: int = field()  # its address
    latest: int = field()  # the address of the last choice so far, or 0

    # The rewards.
    seats: int = field()  # in which the learner sits
    reward_mean: int = field()  # rewards are measured from this,
    reward_scale: int = field()  # and multiplied by this
    outlook: list[int] = by_seat()  # each seat's chance of the match before this deal
    deals: int = field()  # these four count what has been played since Python last read them
    rewards: int = field()
    reward_sum: int = field()
    reward_squares: int = field()

    # The backward pass. `Hyperparameters` describes the first four.
    ent_coef: int = field()
    mixed_ent_coef: int = field()
    uniform_kl_coef: int = field()
    gae_lambda: int = field()
    next_value: list[int] = by_seat()
    next_advantage: list[int] = by_seat()
    gradient: int = field()  # the address of this thread's gradient of each embedding
    position_gradient: int = field()  # and of room for the gradients of one position's sums

    # The optimiser.
    master_weights: int = field()  # the address of the embeddings as floats
    mean_squares: int = field()  # and of the running mean of their squared gradients
    gradients: int = field()  # and of all the threads' gradients, one after another
    threads: int = field()
    embeddings: int = field()  # how many there are
    first: int = field()  # those from `first` up to `stop` are this thread's to update
    stop: int = field()
    learning_rate: int = field()


POLICY_STATE, CHOICE, SCORED_MOVE = slot_numbers(PolicyState), slot_numbers(Choice), slot_numbers(ScoredMove)


class PolicyBuffers(Block):
    """A `PolicyState` whose routine chooses by a table of embeddings or of tips. It has room for so many choices."""

    def __init__(
        self, kernel: Kernel, routine: Callable[..., None], weights: NDArray[np.integer], choices: int = 1
    ) -> None:
        self.kernel = kernel
        self._choices = aligned_zeros((choices * LARGEST_CHOICE_BYTES // SLOT_BYTES,), np.int64)
        super().__init__(PolicyState, routine=kernel.address(routine), weights=weights)
        self.set(choice=self._choices, first_choice=self._choices)

    def latest_choice(self) -> tuple[Int64s, Int64s]:
        """Gives the slots of the `Choice`, and a row for each `ScoredMove`. The policy must not be learning."""
        choice, size = self._choices[: layout(Choice).size], layout(ScoredMove).size
        return choice, self._choices[len(choice) :][: size * choice[CHOICE.moves]].reshape(-1, size)
