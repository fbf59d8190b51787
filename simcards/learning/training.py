"""The training rule, from top to bottom: the settings, rewards, advantages, backward pass and optimiser.

It is synchronous advantage actor-critic (A2C; Mnih and others, 2016), in self-play or among fixed bots. Each step of
`trainer` plays some deals with the weights as they stand, and then climbs the sum over their choices of

    (A - ent_coef * L) * log pi(move)  -  (R - V)^2 / 2

A is the generalised advantage estimate (GAE; Schulman and others, 2016), and R = A + V. L is the move's logit less the
mean logit, so its term is the sampled gradient of the entropy. The optimiser is RMSProp (Tieleman and Hinton, 2012),
and the policy is the mean of the later weights (Polyak and Juditsky, 1992). `policy.network` has the forward pass.

An episode is one seat's choices in one deal, with no discount. Its reward is the seat's aim. In a match it is mostly
the change in the seat's chance of winning, which is potential-based shaping. The critic sees the hidden cards, as
in PerfectDou (Yang and others, 2022).

*Mixed* decisions (bids, bets and sealed moves) have a rule of their own, since a bid must be practised before it can be
judged, and since self-play cycles about the equilibrium where players bluff.

- They are ε-greedy. The gradient above then regresses ent_coef * L on A for every move, however rare, as in smooth
  Q-learning, whose fixed point is a quantal response equilibrium with that temperature.
- A seat's choices are weighted by the importance of the others' moves, as in outcome-sampling MCCFR (Lanctot and
  others, 2009), and its own later exploration cuts the trace, as in Watkins's Q(λ). So it learns to answer the policy,
  and not the exploration.
- The temperature is higher for a logit that trails by more than BARRIER. Such a move can then come back quickly, which
  damps the cycles.

The backward pass is written by hand, in fixed point. Integer sums are the same in any order, so a seed gives one policy
on any number of threads and lanes, and on any CPU. RMSProp touches only the embeddings that have a gradient.
"""

from typing import NamedTuple

from simcards.compiler.frontend import intrinsics, vectors
from simcards.compiler.frontend.intrinsics import for_players, seldom, struct_at
from simcards.compiler.frontend.vector_map import in_each_lane
from simcards.compiler.frontend.vectors import BYTES, FLOAT32, INT16, INT32, Vector, add, multiply
from simcards.engine.game_loop import aim
from simcards.engine.job import Job, Lane
from simcards.engine.policy_state import (
    COEFFICIENT_BITS,
    LOGIT_BITS,
    PROBABILITY_BITS,
    WEIGHT_BITS,
    Choice,
    PolicyState,
    ScoredMove,
)
from simcards.engine.searching import match_chance
from simcards.learning.policy.layout import CRITIC, GATE, HIDDEN, Network
from simcards.learning.policy.network import PolicyLane, embedding_at, scored_move_at
from simcards.model.decisions import Seat
from simcards.model.game import Game
from simcards.model.sides import count_sides
from simcards.model.strategy import CERTAIN

# The settings.


class LinearSchedule(NamedTuple):
    """A setting that changes evenly over a part of the training, and is constant before and after."""

    start: float
    end: float
    begins: float = 0.0
    ends: float = 1.0

    def at(self, progress: float) -> float:
        along = min(max((progress - self.begins) / (self.ends - self.begins), 0.0), 1.0)
        return self.start + (self.end - self.start) * along


class Hyperparameters(NamedTuple):
    """The settings of the rule, for rewards in standard deviations. `benchmarks/hyperparameters.py` tries others."""

    learning_rate: LinearSchedule = LinearSchedule(0.005, 0.001)
    ent_coef: LinearSchedule = LinearSchedule(0.04, 0.007)
    gae_lambda: LinearSchedule = LinearSchedule(0.6, 0.6)
    match_weight: LinearSchedule = LinearSchedule(0.75, 0.75)  # of the chance of winning, in a match's reward

    # For mixed decisions. `trainer` scales the first three to their part in the game, and the fourth to the steps.
    mixed_ent_coef: LinearSchedule = LinearSchedule(0.09, 0.018, ends=0.85)
    barrier_coef: LinearSchedule = LinearSchedule(0.45, 0.45)
    epsilon: LinearSchedule = LinearSchedule(0.3, 0.25)
    mixed_learning_rate: LinearSchedule = LinearSchedule(0.0012, 0.0001)
    mixed_gae_lambda: LinearSchedule = LinearSchedule(1.0, 1.0)  # a critic is slow to learn the worth of a rare bid
    # A number's own embeddings wait, so that what it shares with its neighbours is learned first.
    own_number_rate: LinearSchedule = LinearSchedule(0.0, 0.5, 0.45, 0.55)  # as a share of the learning rate


USUAL_HYPERPARAMETERS = Hyperparameters()

# Compiled code holds numbers in fixed point, with so many bits after it.
GRADIENT_BITS, RATE_BITS, SCALE_BITS = 12, 24, 32
REWARD_CLIP = 8 << LOGIT_BITS  # in standard deviations
BARRIER = 5 << LOGIT_BITS
IMPORTANCE_CLIP = 4 << PROBABILITY_BITS
ERROR_CLIP = (8 << GRADIENT_BITS) - 1
NEGLIGIBLE_ERROR = 1 << GRADIENT_BITS - 8  # a logit's error that is not worth passing back

WEIGHT_CLIP = 8.0
RMSPROP_NEW_WEIGHT = 0.02  # of the latest squared gradient in the running mean; 1 - alpha in PyTorch's terms
RMSPROP_EPSILON = (1 << GRADIENT_BITS) / 40
INITIAL_MEAN_SQUARE = float(1 << 2 * GRADIENT_BITS) / 16  # so that the first steps are not wild


# Rewards and advantages. From here on, the functions are rules, which are compiled with the game's.


def change_in_chance(job: Job, lane: Lane, game: Game, seat: Seat) -> int:
    """Gives what the deal has added to the seat's chance of winning the match."""
    if not game.in_match:
        return 0
    even_chance = CERTAIN // count_sides(game, (1 << game.players) - 1, in_match=True)
    before = even_chance if game.deals == 1 else lane.outlook[seat]
    lane.outlook[seat] = match_chance(job, lane, game, lane.winners, seat)
    return lane.outlook[seat] - before


def set_rewards(state: PolicyState, terms: tuple[tuple[int, ...], ...]) -> None:
    """Makes each seat's standardised reward the value that follows its last choice. Allies get the sum of theirs."""
    for seat in range(len(terms[0])):
        learns, reward = state.seats >> seat & 1, 0
        state.rewards += learns
        for number, term in enumerate(terms):
            own = sum(gets for other, gets in enumerate(term) if other == seat or state.allies >> other & 1)
            state.reward_sums[number] += learns * own
            state.reward_squares[number] += learns * own * own
            reward += (own - state.reward_means[number]) * state.reward_scales[number]
        state.next_value[seat] = min(max(reward >> SCALE_BITS - LOGIT_BITS, -REWARD_CLIP), REWARD_CLIP)
        state.next_advantage[seat] = state.next_mixed_advantage[seat] = 0


def advantage_of(state: PolicyState, choice: Choice, is_mixed: bool) -> int:
    """Takes one step of GAE's recursion, for both values of λ. A seat's choices must come last first."""
    seat = choice.seat
    delta, state.next_value[seat] = state.next_value[seat] - choice.value, choice.value
    near = delta + (state.gae_lambda * state.next_advantage[seat] >> COEFFICIENT_BITS)
    far = delta + (state.mixed_gae_lambda * state.next_mixed_advantage[seat] >> COEFFICIENT_BITS)
    cuts_trace = is_mixed and choice.is_exploring
    state.next_advantage[seat] = 0 if cuts_trace else near
    state.next_mixed_advantage[seat] = 0 if cuts_trace else far
    return far if is_mixed else near


def soft_advantage(state: PolicyState, network: Network, address: int, advantage: int) -> int:
    """Takes from the advantage what the chosen move's logit already claims for it."""
    choice, mean_logit = struct_at(Choice, address), 0
    for number in range(choice.moves):
        scored = scored_move_at(address, number)
        mean_logit += scored.logit * scored.probability
    lead = scored_move_at(address, choice.chosen).logit - (mean_logit >> PROBABILITY_BITS)
    if not network.mixed:
        return advantage - (lead * state.ent_coef >> COEFFICIENT_BITS)
    return advantage - (lead * state.mixed_ent_coef + min(lead + BARRIER, 0) * state.barrier_coef >> COEFFICIENT_BITS)


def set_importances(state: PolicyState, networks: tuple[Network, ...], players: int, address: int) -> None:
    """Gives each seat the product of the importances of the other seats' mixed choices, from this last one back."""
    for seat in range(players):
        state.importance[seat] = 1 << PROBABILITY_BITS
    while address:
        choice = struct_at(Choice, address)
        if any(choice.kind == network.number for network in networks if network.mixed):
            seldom()
            for seat in range(players):
                product = state.importance[seat] * choice.importance >> PROBABILITY_BITS
                if seat != choice.seat:
                    state.importance[seat] = min(product, IMPORTANCE_CLIP)
        address = choice.earlier


def learn_from_choice(state: PolicyState, network: Network, address: int) -> None:
    choice = struct_at(Choice, address)
    advantage = advantage_of(state, choice, network.mixed)
    weight = state.importance[choice.seat] if network.mixed else 1 << PROBABILITY_BITS
    surplus = soft_advantage(state, network, address, advantage)
    backward_moves(state, network, address, surplus * weight >> PROBABILITY_BITS)
    if not (network.mixed and choice.is_exploring):
        backward_critic(state, network, choice, advantage * weight >> PROBABILITY_BITS)


def learn_in_lane(state_address: int, networks: tuple[Network, ...], rewards: tuple[tuple[int, ...], ...]) -> int:
    """Adds the gradient of each choice of one lane's deal, and empties its rollout buffer."""
    state, own_lane = struct_at(PolicyState, state_address), intrinsics.lane()
    set_rewards(state, rewards)
    address = state.latest[own_lane]
    set_importances(state, networks, len(rewards[0]), address)
    while address:
        choice = struct_at(Choice, address)
        for network in networks:
            if choice.kind == network.number:
                learn_from_choice(state, network, address)
        address = choice.earlier
    state.latest[own_lane], state.choice[own_lane] = 0, state.first_choice[own_lane]
    state.deals += 1
    return 0


def learn_from_deal(job: Job, lane: PolicyLane, game: Game) -> None:
    """Learns in each lane that has finished a deal."""
    game = for_players(game, lane.feature_spec.players)
    if lane.asks_policy:
        aims = tuple([aim(job, lane, game, seat) for seat in game.seats])
        chances = tuple([change_in_chance(job, lane, game, seat) for seat in game.seats])
        in_each_lane(learn_in_lane, job.learner, lane.networks, (aims, chances))
        lane.asks_policy = False


# The backward pass. An *error* is the derivative of the objective by a logit or a value.


def times_error(vector: Vector, error: int) -> Vector:
    """Multiplies a vector of weights or of hidden units by a clipped error, and rounds that to a gradient."""
    product = multiply(vectors.cast(vector, INT32), min(max(error, -ERROR_CLIP), ERROR_CLIP))
    return vectors.shift_right(add(product, 1 << (WEIGHT_BITS - 1)), WEIGHT_BITS)


def gradient_at(table: int, index: int) -> int:
    return table + BYTES[INT32] * index


def accumulate(table: int, index: int, gradient: Vector) -> None:
    address = gradient_at(table, index)
    vectors.write(address, add(vectors.read(address, INT32), gradient))


def take_gradient(table: int, index: int) -> Vector:
    """Reads a gradient, and sets it back to 0."""
    gradient = vectors.read(gradient_at(table, index), INT32)
    vectors.write(gradient_at(table, index), vectors.full(0, INT32))
    return gradient


def backward_move(state: PolicyState, network: Network, choice: Choice, scored: ScoredMove, error: int) -> None:
    """Passes a logit's error back to its move's embeddings, and to the sums of the position's."""
    table, hidden = state.gradient, vectors.read(scored.hidden, INT16)
    gate = add(vectors.read(choice.gate, INT16), embedding_at(state, scored.head))
    active = add(hidden, vectors.is_zero(hidden))  # if all units are off, all get a gradient, or none could revive
    for_gate, for_hidden = times_error(hidden, error), times_error(vectors.where_positive(active, gate), error)
    accumulate(table, scored.head, for_gate)
    accumulate(state.position_gradient, GATE, for_gate)
    accumulate(state.position_gradient, HIDDEN, for_hidden)
    for feature in range(network.move_indices):
        accumulate(table, scored.indices[feature], for_hidden)


def backward_position(state: PolicyState, choice: Choice) -> None:
    """Passes the gradients of the position's sums back to its embeddings."""
    table = state.gradient
    for_hidden = take_gradient(state.position_gradient, HIDDEN)
    for_gate = take_gradient(state.position_gradient, GATE)
    for feature in range(choice.index_count):
        accumulate(table, choice.indices[feature] + HIDDEN, for_hidden)
        accumulate(table, choice.indices[feature] + GATE, for_gate)


def backward_moves(state: PolicyState, network: Network, address: int, advantage: int) -> None:
    """Passes back the gradient of `advantage * log pi(move)`. The errors of the logits add up to 0."""
    choice, of_chosen = struct_at(Choice, address), 0
    extra_bits = PROBABILITY_BITS + LOGIT_BITS - GRADIENT_BITS
    for number in range(choice.moves):
        scored = scored_move_at(address, number)
        error = (1 << extra_bits - 1) - scored.probability * advantage >> extra_bits  # rounded to the nearest
        if number != choice.chosen and abs(error) >= NEGLIGIBLE_ERROR:
            backward_move(state, network, choice, scored, error)
            of_chosen -= error
    if of_chosen:
        backward_move(state, network, choice, scored_move_at(address, choice.chosen), of_chosen)
        backward_position(state, choice)


def backward_critic(state: PolicyState, network: Network, choice: Choice, advantage: int) -> None:
    """Passes the critic's error, which is the advantage, back to the embeddings."""
    table, head, error = state.gradient, network.critic_head, advantage >> (LOGIT_BITS - GRADIENT_BITS)
    hidden = vectors.maximum(vectors.read(choice.critic_hidden, INT16), 0)
    accumulate(table, head, times_error(hidden, error))
    for_hidden = times_error(vectors.where_positive(hidden, embedding_at(state, head)), error)
    for feature in range(choice.index_count):
        accumulate(table, choice.indices[feature] + CRITIC, for_hidden)
    for feature in range(network.critic_indices):
        accumulate(table, choice.critic_indices[feature], for_hidden)


# The optimiser.


def rmsprop(state: PolicyState, index: int, gradient: Vector, learning_rate: Vector) -> None:
    """Updates one embedding, and its copy in fixed point."""
    square_at, weight_at = state.mean_squares + BYTES[FLOAT32] * index, state.master_weights + BYTES[FLOAT32] * index
    kept = multiply(vectors.read(square_at, FLOAT32), 1 - RMSPROP_NEW_WEIGHT)
    mean_square = add(kept, multiply(multiply(gradient, gradient), RMSPROP_NEW_WEIGHT))
    mean_square = vectors.maximum(mean_square, 1.0)  # some CPUs treat very small floats otherwise
    step = vectors.divide(multiply(gradient, learning_rate), add(vectors.sqrt(mean_square), RMSPROP_EPSILON))
    weight = add(vectors.read(weight_at, FLOAT32), step)
    weight = vectors.minimum(vectors.maximum(weight, -WEIGHT_CLIP), WEIGHT_CLIP)
    vectors.write(square_at, mean_square)
    vectors.write(weight_at, weight)
    vectors.write(state.weights + BYTES[INT16] * index, vectors.cast(multiply(weight, 1 << WEIGHT_BITS), INT16))


def update_embeddings(state_address: int) -> int:
    """Adds up the threads' gradients for some embeddings, updates those that have any, and leaves the gradients 0."""
    state = struct_at(PolicyState, state_address)
    learning_rate = multiply(vectors.full(state.learning_rate, FLOAT32), 1 / (1 << RATE_BITS))
    table = state.gradients
    for index in range(state.first, state.stop):
        for thread in range(1, state.threads):
            theirs = thread * state.embeddings + index
            if not vectors.is_zero(vectors.read(gradient_at(table, theirs), INT32)):
                accumulate(table, index, take_gradient(table, theirs))
        if not vectors.is_zero(vectors.read(gradient_at(table, index), INT32)):
            rmsprop(state, index, vectors.cast(take_gradient(table, index), FLOAT32), learning_rate)
    return 0


def optimiser_step(job: Job, lane: Lane, game: Game) -> None:
    if intrinsics.lane() == 0:
        in_each_lane(update_embeddings, job.learner)
