"""The training rule, from top to bottom: the settings, rewards, advantages, backward pass, optimiser and loop.

It is synchronous advantage actor-critic (A2C; Mnih and others, 2016), in self-play or among fixed bots. Each step plays
some deals with the weights as they stand, and then climbs the sum over their choices of

    A * log pi(move)  +  ent_coef * H(pi)  -  uniform_kl_coef * KL(uniform || pi)  -  (R - V)^2 / 2

A is the generalised advantage estimate (GAE; Schulman and others, 2016) and R = A + V. The optimiser is RMSProp
(Tieleman and Hinton, 2012). `policy.network` has the forward pass. The departures are these.

- An episode is one seat's choices in one deal, with no discount. In a match, its reward is the change in the seat's
  chance of winning, which is potential-based shaping. Rewards are standardised by their running mean and variance.
- Where players bluff, self-play cycles about the equilibrium instead of converging on it. So *mixed* decisions (bids,
  bets and sealed moves) have the KL term and a learning rate that falls faster, and the policy is the mean of the later
  weights (Polyak and Juditsky, 1992).
- The backward pass is written by hand, in fixed point. Integer sums are the same in any order, so a seed gives one
  policy on any number of threads and on any CPU.
- RMSProp is lazy: it touches only the embeddings that have a gradient.
"""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcards.catalog.setup import Setup
from simcards.compiler.frontend import vectors
from simcards.compiler.frontend.intrinsics import for_players, struct_at
from simcards.compiler.frontend.vectors import BYTES, FLOAT32, INT16, INT32, LENGTH, Vector, add, multiply
from simcards.engine.game_loop import aim
from simcards.engine.job import Job, Lane
from simcards.engine.policy_state import (
    LOGIT_BITS,
    MOST_POLICY_MOVES,
    PROBABILITY_BITS,
    WEIGHT_BITS,
    Choice,
    PolicyBuffers,
    PolicyState,
)
from simcards.engine.searching import match_chance
from simcards.learning.policy.network import (
    CRITIC,
    GATE,
    HIDDEN,
    LAYERS,
    PolicyLane,
    choose_by_policy,
    embedding_at,
    is_mixed,
    scored_move_at,
)
from simcards.learning.policy.trained import Policy, networks_of, policy_kernel, weights_shape
from simcards.learning.resources import TRAINED_ON, Resources
from simcards.learning.survey import feature_spec_of
from simcards.model import rng
from simcards.model.game import Game
from simcards.model.sides import count_sides
from simcards.model.strategy import CERTAIN
from simcards.runner.runner import Runner, Trained, stoppable_pool
from simcards.support.arrays import aligned_zeros, new_stop_flag
from simcards.support.environment import progress_bar

# The settings.

LEARNER = "learned:learner"  # the policy in training, as a bot

STEPS = 1000  # the deals are divided into this many steps, as far as the next two limits allow
FEWEST_DEALS_A_STEP = 16
MOST_DEALS_A_STEP = 256
CHECKPOINTS = (1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1)  # the shares of training after which the policy is kept
AVERAGED_FROM = 0.6  # the share of training from which weights are averaged
STEPS_A_SAMPLE = 8  # the weights of one step in so many go into that average
MOST_THREADS = 8  # beyond these, adding up their gradients costs more than they save
INITIAL_RANGE = 0.06  # the first weights are uniform within this of 0
REWARD_DECAY = 0.98  # what is kept, at each step, of the running mean and variance of rewards
LEAST_REWARD_DEVIATION = 0.25  # rewards are whole numbers

# Compiled code holds numbers in fixed point, with so many bits after it.
GRADIENT_BITS, COEFFICIENT_BITS, RATE_BITS, SCALE_BITS = 12, 16, 24, 32
REWARD_CLIP = 8 << LOGIT_BITS  # in standard deviations
ERROR_CLIP = (8 << GRADIENT_BITS) - 1
NEGLIGIBLE_ERROR = 4  # a logit's error that is not worth passing back

WEIGHT_CLIP = 8.0
RMSPROP_NEW_WEIGHT = 0.01  # of the latest squared gradient in the running mean; 1 - alpha in PyTorch's terms
RMSPROP_EPSILON = 0.25 * (1 << GRADIENT_BITS)  # it is large, so that an embedding which is seldom met moves slowly
INITIAL_MEAN_SQUARE = float(1 << (2 * GRADIENT_BITS))  # as after gradients of 1, so that the first steps are not wild


class LinearSchedule(NamedTuple):
    """A setting that changes evenly from the start of training to its end, but stops at 0."""

    start: float
    end: float

    def at(self, progress: float) -> float:
        return max(self.start + (self.end - self.start) * progress, 0.0)


class Hyperparameters(NamedTuple):
    """The settings of the rule, for rewards in standard deviations. `benchmarks/hyperparameters.py` tries others."""

    learning_rate: LinearSchedule = LinearSchedule(0.01, 0.0)
    ent_coef: LinearSchedule = LinearSchedule(0.03, 0.002)
    mixed_ent_coef: LinearSchedule = LinearSchedule(0.04, 0.02)  # takes its place at mixed decisions
    # Unlike entropy, the KL term still lifts a move that is rare. A schedule stops at 0, so ending below 0 switches the
    # term off early: at 60% of training, where the averaging of weights starts.
    uniform_kl_coef: LinearSchedule = LinearSchedule(0.15, -0.1)
    gae_lambda: LinearSchedule = LinearSchedule(0.9, 0.9)


USUAL_HYPERPARAMETERS = Hyperparameters()


@dataclass(frozen=True)
class TrainingConfig:
    """All that decides how a policy comes out."""

    setup: Setup
    deals: int
    seed: int = 0
    against: str | None = None  # the bot in the other seats; without one, the learner sits in all
    hyperparameters: Hyperparameters = USUAL_HYPERPARAMETERS

    @property
    def line_ups(self) -> list[Setup]:
        """The line-ups that the steps take in turn."""
        field = replace(self.setup, seed=self.seed, lanes=False).with_bots([self.against or LEARNER])
        return [field.with_seats(dict.fromkeys(side, LEARNER)) for side in field.sides] if self.against else [field]


# Rewards and advantages. From here to the loop, the functions are rules, which are compiled with the game's.


def reward_of(job: Job, lane: Lane, game: Game, state: PolicyState, seat: int) -> int:
    """Gives what the seat aims at, or in a match the change in its chance of winning."""
    if not game.in_match:
        return aim(job, lane, game, seat)
    even_chance = CERTAIN // count_sides(game, (1 << game.players) - 1, in_match=True)
    before = even_chance if game.deals == 1 else state.outlook[seat]
    state.outlook[seat] = match_chance(job, lane, game, lane.winners, seat)
    return state.outlook[seat] - before


def set_rewards(job: Job, lane: Lane, game: Game, state: PolicyState) -> None:
    """Makes each seat's standardised reward the value that follows its last choice."""
    for seat in game.seats:
        reward = reward_of(job, lane, game, state, seat)
        if state.seats >> seat & 1:
            state.rewards += 1
            state.reward_sum += reward
            state.reward_squares += reward * reward
        standardised = ((reward - state.reward_mean) * state.reward_scale) >> (SCALE_BITS - LOGIT_BITS)
        state.next_value[seat] = min(max(standardised, -REWARD_CLIP), REWARD_CLIP)
        state.next_advantage[seat] = 0


def advantage_of(state: PolicyState, choice: Choice) -> int:
    """Takes one step of GAE's recursion. A seat's choices must come last first."""
    delta = state.next_value[choice.seat] - choice.value
    advantage = delta + ((state.gae_lambda * state.next_advantage[choice.seat]) >> COEFFICIENT_BITS)
    state.next_value[choice.seat], state.next_advantage[choice.seat] = choice.value, advantage
    return advantage


def learn_from_deal(job: Job, lane: PolicyLane, game: Game) -> None:
    """Adds the gradient of each choice of a finished deal, and empties the rollout buffer."""
    state = struct_at(PolicyState, job.learner)
    set_rewards(job, lane, for_players(game, lane.feature_spec.players), state)
    address = state.latest
    while address:
        choice = struct_at(Choice, address)
        advantage, mixed = advantage_of(state, choice), is_mixed(lane, choice.kind)
        ent_coef = state.mixed_ent_coef if mixed else state.ent_coef
        backward_moves(state, address, advantage, ent_coef, state.uniform_kl_coef if mixed else 0)
        backward_position(state, lane, choice, advantage)
        address = choice.earlier
    state.latest, state.choice = 0, state.first_choice
    state.deals += 1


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


def backward_moves(state: PolicyState, address: int, advantage: int, ent_coef: int, kl_coef: int) -> None:
    """Passes each logit's error back to its move's embeddings, and to the sums of the position's."""
    choice, table, mean_logit = struct_at(Choice, address), state.gradient, 0
    for number in range(choice.moves):
        move = scored_move_at(address, number)
        mean_logit += move.logit * move.probability
    mean_logit >>= PROBABILITY_BITS
    uniform, extra_bits = (1 << PROBABILITY_BITS) // choice.moves, PROBABILITY_BITS + LOGIT_BITS - GRADIENT_BITS
    for number in range(choice.moves):
        scored = scored_move_at(address, number)
        one_hot = 1 << PROBABILITY_BITS if number == choice.chosen else 0
        of_policy = (one_hot - scored.probability) * advantage
        of_entropy = -scored.probability * (((scored.logit - mean_logit) * ent_coef) >> COEFFICIENT_BITS)
        of_kl = (uniform - scored.probability) * (kl_coef << (LOGIT_BITS - COEFFICIENT_BITS))
        error = (of_policy + of_entropy + of_kl + (1 << (extra_bits - 1))) >> extra_bits  # rounded to the nearest
        if abs(error) >= NEGLIGIBLE_ERROR:
            hidden = vectors.read(scored.hidden, INT16)
            gate = add(vectors.read(choice.gate, INT16), embedding_at(state, scored.head))
            for_gate, for_hidden = times_error(hidden, error), times_error(vectors.where_positive(hidden, gate), error)
            accumulate(table, scored.head, for_gate)
            accumulate(state.position_gradient, GATE, for_gate)
            accumulate(state.position_gradient, HIDDEN, for_hidden)
            for feature in range(choice.move_index_count):
                accumulate(table, scored.indices[feature], for_hidden)


def backward_position(state: PolicyState, lane: PolicyLane, choice: Choice, advantage: int) -> None:
    """Passes the critic's error, which is the advantage, and the moves' errors back to the position's embeddings."""
    table, error = state.gradient, advantage >> (LOGIT_BITS - GRADIENT_BITS)
    critic_heads = tuple(network.critic_head for network in lane.networks)
    head = critic_heads[choice.kind]
    hidden = vectors.maximum(vectors.read(choice.critic_hidden, INT16), 0)
    accumulate(table, head, times_error(hidden, error))
    for_critic = times_error(vectors.where_positive(hidden, embedding_at(state, head)), error)
    for_hidden = take_gradient(state.position_gradient, HIDDEN)
    for_gate = take_gradient(state.position_gradient, GATE)
    for feature in range(choice.index_count):
        index = choice.indices[feature]
        accumulate(table, index + HIDDEN, for_hidden)
        accumulate(table, index + GATE, for_gate)
        accumulate(table, index + CRITIC, for_critic)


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


def optimiser_step(job: Job, lane: Lane, game: Game) -> None:
    """Adds up the threads' gradients for some embeddings, updates those that have any, and leaves the gradients 0."""
    state = struct_at(PolicyState, job.learner)
    learning_rate = multiply(vectors.full(state.learning_rate, FLOAT32), 1 / (1 << RATE_BITS))
    table = state.gradients
    for index in range(state.first, state.stop):
        for thread in range(1, state.threads):
            theirs = thread * state.embeddings + index
            if not vectors.is_zero(vectors.read(gradient_at(table, theirs), INT32)):
                accumulate(table, index, take_gradient(table, theirs))
        if not vectors.is_zero(vectors.read(gradient_at(table, index), INT32)):
            rmsprop(state, index, vectors.cast(take_gradient(table, index), FLOAT32), learning_rate)


# The loop.


def _initial_weights(shape: tuple[int, int], seed: int) -> NDArray[np.float32]:
    """Draws the first weights from our own random numbers, which no release of NumPy can change."""
    a, b = (np.uint64(part) for part in rng.stream(seed, TRAINED_ON - 1, rng.DEALING, 0))
    hashed = (a + np.arange(math.prod(shape), dtype=np.uint64) * np.uint64(rng.GOLDEN % 2**64)) ^ b
    for multiplier in (rng.MIX_1, rng.MIX_2):
        hashed = (hashed ^ (hashed >> np.uint64(31))) * np.uint64(multiplier % 2**64)
    top_16_bits = (hashed >> np.uint64(48)).astype(np.float32)
    return ((top_16_bits / np.float32(1 << 15) - 1) * np.float32(INITIAL_RANGE)).reshape(shape)


def untrained_policy(setup: Setup) -> Policy:
    feature_spec = feature_spec_of(setup)
    weights = _initial_weights(weights_shape(setup, feature_spec), seed=0) * (1 << WEIGHT_BITS)
    return Policy(feature_spec, weights.astype("<i2").tobytes(), mixes=False, deals=0)


class _Learner:
    """The weights in training, with a runner and a `PolicyState` for each thread."""

    def __init__(
        self, config: TrainingConfig, threads: int, others: Mapping[str, Trained], start: Policy | None
    ) -> None:
        self.config, self.line_ups = config, config.line_ups
        self.feature_spec = start.feature_spec if start else feature_spec_of(config.setup)
        self.kernel = policy_kernel(config.setup, self.feature_spec, (learn_from_deal, optimiser_step))
        self.networks = networks_of(config.setup, self.feature_spec)
        self.steps = self.games = self.deals = self.samples = 0
        self.reward_moments = [0.0, 0.0, 0.0]  # the decayed count, sum, and sum of squares

        shape = weights_shape(config.setup, self.feature_spec)
        self.initial, self.weight_sums = _initial_weights(shape, config.seed), np.zeros(shape, dtype=np.int64)
        self.weights, self.master_weights = aligned_zeros(shape, np.int16), aligned_zeros(shape, np.float32)
        self.master_weights[:] = self.initial
        if start:
            learned = start.embeddings.any(axis=1)
            self.master_weights[learned] = start.embeddings[learned] / (1 << WEIGHT_BITS)
        self.weights[:] = self.master_weights * (1 << WEIGHT_BITS)
        gradients, mean_squares = aligned_zeros((threads, *shape), np.int32), aligned_zeros(shape, np.float32)
        mean_squares[:] = INITIAL_MEAN_SQUARE

        self.stop = new_stop_flag()
        trained = {**others, LEARNER: self}
        self.runners = [Runner(self.line_ups[0], trained, self.stop, games=config.deals) for _ in range(threads)]
        self.states = [runner.policy_buffers[LEARNER] for runner in self.runners]
        for runner, state, gradient in zip(self.runners, self.states, gradients, strict=True):
            state.set(gradient=gradient, position_gradient=aligned_zeros((LAYERS, LENGTH), np.int32))
            state.set(master_weights=self.master_weights, mean_squares=mean_squares)
            state.set(gradients=gradients, threads=threads, embeddings=len(gradient))
            runner.job.set(learner=state, learn_from_deal=self.kernel.address(learn_from_deal))

    def buffers(self, setup: Setup) -> PolicyBuffers:
        return PolicyBuffers(self.kernel, choose_by_policy, self.weights, MOST_POLICY_MOVES + 1)

    def step(self, pool: ThreadPoolExecutor) -> int:
        """Plays a batch of games and updates the weights. Gives the number of deals that it played."""
        progress, games = self.deals / self.config.deals, self._batch_size()
        self._configure(progress)
        self._in_each_thread(partial(self._play, games), pool, is_brief=not self.line_ups[0].searches)
        self._in_each_thread(partial(self._update, progress), pool, is_brief=True)
        counts = ("deals", "rewards", "reward_sum", "reward_squares")
        deals, *moments = (sum(state.take(count) for state in self.states) for count in counts)
        self.reward_moments = [REWARD_DECAY * old + new for old, new in zip(self.reward_moments, moments, strict=True)]
        if progress >= AVERAGED_FROM and self.steps % STEPS_A_SAMPLE == 0:
            self.weight_sums += self.weights
            self.samples += 1
        self.steps += 1
        self.games += games
        self.deals += deals
        return deals

    def _batch_size(self) -> int:
        """Gives the games of the next step. Matches are counted by the deals that they have taken so far."""
        deals = min(max(self.config.deals // STEPS, FEWEST_DEALS_A_STEP), MOST_DEALS_A_STEP)
        if not self.config.setup.in_match:
            return min(deals, self.config.deals - self.deals)
        return max(deals * self.games // self.deals, 1) if self.deals else 1

    def _configure(self, progress: float) -> None:
        """Seats the learner and sets the coefficients. Until there are rewards to go by, they all count as 0."""
        line_up = self.line_ups[self.steps % len(self.line_ups)]
        schedules = self.config.hyperparameters._asdict().items()
        settings = {name: round(schedule.at(progress) * (1 << COEFFICIENT_BITS)) for name, schedule in schedules}
        settings["seats"] = sum(1 << seat for seat, bot in enumerate(line_up.bots) if bot == LEARNER)
        count, total, squares = self.reward_moments
        if count:
            mean = total / count
            deviation = max(math.sqrt(max(squares / count - mean * mean, 0.0)), LEAST_REWARD_DEVIATION)
            settings |= {"reward_mean": round(mean), "reward_scale": round((1 << SCALE_BITS) / deviation)}
        for runner, state in zip(self.runners, self.states, strict=True):
            state.set(**settings)
            if len(self.line_ups) > 1:
                runner.seat(line_up)

    def _in_each_thread(self, work: Callable[[int], None], pool: ThreadPoolExecutor, *, is_brief: bool) -> None:
        """Does each share of some work. Waking a thread takes a good part of a step, so this one does the first share
        itself, unless that would keep Ctrl-C waiting.
        """
        others = [pool.submit(work, thread) for thread in range(1 if is_brief else 0, len(self.runners))]
        if is_brief:
            work(0)
        for working in others:
            working.result()

    def _share(self, thread: int, first: int, count: int) -> tuple[int, int]:
        """Gives where a thread's part of a range starts and stops."""
        threads = len(self.runners)
        return first + count * thread // threads, first + count * (thread + 1) // threads

    def _play(self, games: int, thread: int) -> None:
        first, stop = self._share(thread, TRAINED_ON + self.games, games)
        self.runners[thread].play(first, stop - first)

    def _update(self, progress: float, thread: int) -> None:
        runner, rate = self.runners[thread], self.config.hyperparameters.learning_rate.at(progress)
        for network in self.networks:
            own_rate = rate * (1 - progress) if network.mixed else rate
            first, stop = self._share(thread, network.critic_head, network.end - network.critic_head)
            self.states[thread].set(first=first, stop=stop, learning_rate=round(own_rate * (1 << RATE_BITS)))
            self.kernel.call(optimiser_step, *runner.arguments)

    def policy(self) -> Policy:
        """Gives the policy so far. Embeddings that training never met are left 0, so that they sway no choice. A best
        response to fixed bots has no need to mix its moves.
        """
        weights = (self.weight_sums + self.samples // 2) // self.samples if self.samples else self.weights
        met = (self.master_weights != self.initial).any(axis=1, keepdims=True)
        stored = (weights * met).astype("<i2").tobytes()
        return Policy(self.feature_spec, stored, mixes=self.config.against is None, deals=self.deals)


def train(
    config: TrainingConfig, resources: Resources, others: Mapping[str, Trained], start: Policy | None = None
) -> list[Policy]:
    """Gives the policy at each checkpoint. `others` are the other bots' policies, and `start` is one to go on from."""
    threads = 1 if config.line_ups[0].python_bots else min(resources.threads, MOST_THREADS)
    learner, checkpoints = _Learner(config, threads, others, start), []
    progress = progress_bar(f"Learning {config.setup.game}", config.deals, resources.progress)
    with stoppable_pool(threads, learner.stop) as pool, progress as advance:
        for share in CHECKPOINTS:
            if learner.deals < share * config.deals:
                while learner.deals < share * config.deals:
                    advance(learner.step(pool))
                checkpoints.append(learner.policy())
    return checkpoints
