"""The loop that trains policies, on several threads. `training` has the rule that it follows."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import permutations, product, takewhile
from queue import Empty, Queue

import numpy as np
from numpy.typing import NDArray

from simcards.catalog.effort import FEWEST_DEALS_IN_A_MATCH
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.compiler.frontend.vectors import LENGTH
from simcards.engine.policy_state import COEFFICIENT_BITS, MOST_POLICY_MOVES, REWARD_TERMS, WEIGHT_BITS, PolicyBuffers
from simcards.learning.policy.layout import LAYERS, Network
from simcards.learning.policy.network import choose_by_policy
from simcards.learning.policy.observation import FeatureSpec
from simcards.learning.policy.trained import Policy, networks_of, packed, policy_kernel, weights_shape
from simcards.learning.resources import TRAINED_ON, Resources, in_words
from simcards.learning.survey import feature_spec_of, mixed_choices, surveyed_positions
from simcards.learning.training import (
    INITIAL_MEAN_SQUARE,
    RATE_BITS,
    SCALE_BITS,
    USUAL_HYPERPARAMETERS,
    Hyperparameters,
    learn_from_deal,
    optimiser_step,
)
from simcards.model import rng
from simcards.model.decisions import Seats
from simcards.model.strategy import Bot
from simcards.runner.runner import Runner, Trained, stoppable_pool
from simcards.support.arrays import StopFlag, aligned_zeros, new_stop_flag, release_freed_memory
from simcards.support.environment import progress_bar
from simcards.support.errors import InputError

LEARNER = "learned:learner"  # the policy in training, as a bot

STEPS = 2000  # the deals are divided into this many steps, as far as the next two limits allow
FEWEST_DEALS_A_STEP, MOST_DEALS_A_STEP = 32, 1024
MOST_HASTE = 4  # by which a short training's learning rate is raised
CHECKPOINTS = (1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1)  # the shares of training after which the policy is kept
AVERAGED_FROM = 0.6  # the share of training from which weights are averaged
STEPS_A_SAMPLE = 8  # the weights of one step in so many go into their average
STEPS_A_TURN = 32  # that a policy takes before it lets another have the thread
WAKING_SECONDS = 0.05  # Ctrl-C may reach another thread, and then the main one notices only when it wakes
MOST_THREADS = 8  # for one policy. Beyond these, adding up their gradients costs more than they save.
# Training that goes on from a policy starts so far through the schedules. A match's rewards are noisier.
RESUMED_AT = {"deal": 0.5, "match": 0.8}
INITIAL_RANGE = 0.06  # the first weights are uniform within this of 0
WEIGHTS_A_BLOCK = 1 << 15  # that are drawn at once, so that the steps stay in the cache
REWARD_DECAY = 0.98  # what is kept, at each step, of the running mean and variance of rewards
LEAST_REWARD_DEVIATION = 0.25  # rewards are whole numbers
FULLY_EXPLORED = 5  # mixed choices in a deal. With more, each explores less, or few deals would keep to the policy.


@dataclass(frozen=True)
class TrainingConfig:
    """All that decides how a policy comes out, besides the policies that its `Lesson` brings."""

    setup: Setup
    deals: int
    seed: int = 0
    against: str | None = None  # the bot in the other seats; without one, the learner sits in all
    hyperparameters: Hyperparameters = USUAL_HYPERPARAMETERS
    alliance: tuple[str, ...] = ()  # in place of `against`, a line-up. Its LEARNER seats are allies.
    bot: Bot | None = None  # in place of either, the trained bot as which the learner plays

    @property
    def learner(self) -> str:
        return self.bot.name if self.bot else LEARNER

    @property
    def company(self) -> list[str]:
        """The other bots that a trained bot learns among: `learned`, and the trained bots declared before it."""
        earlier = takewhile(lambda bot: bot.name != self.learner, self.setup.definition.trained_bots)
        return [LEARNED, *(bot.name for bot in earlier)]

    @property
    def deals_a_step(self) -> int:
        return min(max(self.deals // STEPS, FEWEST_DEALS_A_STEP), MOST_DEALS_A_STEP)

    @property
    def allies(self) -> Seats:
        return _seats_of(LEARNER, self.alliance)

    @property
    def line_ups(self) -> list[Setup]:
        """The line-ups that the steps take in turn."""
        seeded = replace(self.setup, seed=self.seed)
        if self.alliance:
            return [replace(seeded, bots=self.alliance)]
        if self.bot:  # it fills the table, or sits among `learned` with one other of its kind or of its company
            field, seats = seeded.with_bots([LEARNED]), permutations(range(seeded.players), 2)
            pairs = product(seats, [self.learner, *self.company])
            mixed = [field.with_seats({seat: self.learner, other: bot}) for (seat, other), bot in pairs]
            return list(dict.fromkeys([seeded.with_bots([self.learner]), *mixed]))
        others = seeded.with_bots([self.against or LEARNER])
        return [others.with_seats(dict.fromkeys(side, LEARNER)) for side in others.sides] if self.against else [others]


@dataclass(frozen=True)
class Lesson:
    """One policy to train."""

    config: TrainingConfig
    others: Mapping[str, Trained] = field(default_factory=dict)  # the policies of the other bots
    start: Policy | None = None  # to go on from


def _seats_of(learner: str, bots: Sequence[str]) -> Seats:
    return sum(1 << seat for seat, bot in enumerate(bots) if bot == learner)


def _initial_weights(shape: tuple[int, int], seed: int) -> NDArray[np.float32]:
    """Draws the first weights from our own random numbers, which no release of NumPy can change."""
    a, b = (np.uint64(part) for part in rng.stream(seed, TRAINED_ON - 1, rng.DEALING, 0))
    weights = aligned_zeros(shape, np.float32)
    for first in range(0, weights.size, WEIGHTS_A_BLOCK):
        block = weights.reshape(-1)[first : first + WEIGHTS_A_BLOCK]
        hashed = (a + np.arange(first, first + len(block), dtype=np.uint64) * np.uint64(rng.GOLDEN % 2**64)) ^ b
        for multiplier in (rng.MIX_1, rng.MIX_2):
            hashed = (hashed ^ (hashed >> np.uint64(31))) * np.uint64(multiplier % 2**64)
        top_16_bits = (hashed >> np.uint64(48)).astype(np.float32)
        block[:] = (top_16_bits / np.float32(1 << 15) - 1) * np.float32(INITIAL_RANGE)
    return weights


def untrained_policy(setup: Setup) -> Policy:
    feature_spec = feature_spec_of(setup)
    weights = _initial_weights(weights_shape(setup, feature_spec), seed=0) * (1 << WEIGHT_BITS)
    return Policy(feature_spec, packed(weights), mixes=False, deals=0)


@dataclass(frozen=True)
class _PolicyInTraining:
    """What a runner needs of a learner. If it held the learner itself, the cycle would keep its tables in memory."""

    config: TrainingConfig
    feature_spec: FeatureSpec
    weights: NDArray[np.int16]

    def buffers(self, setup: Setup) -> PolicyBuffers:
        kernel = policy_kernel(replace(self.config.setup, lanes=setup.lanes), self.feature_spec)
        buffers = PolicyBuffers(kernel, choose_by_policy, self.weights, MOST_POLICY_MOVES + 1)
        buffers.set(learns=True, allies=self.config.allies)
        return buffers


class _Learner:
    """The weights in training, with a runner and a `PolicyState` for each thread."""

    def __init__(self, lesson: Lesson, threads: int, stop: StopFlag) -> None:
        config, start = lesson.config, lesson.start
        self.config, self.line_ups, self.checkpoints = config, config.line_ups, list[Policy]()
        self.feature_spec = start.feature_spec if start else feature_spec_of(config.setup)
        self.mixed_choices = mixed_choices(config.setup)
        self.networks = networks_of(config.setup, self.feature_spec)
        self.first_progress = RESUMED_AT[config.setup.unit] if start else 0.0
        self.steps = self.games = self.deals = self.samples = 0
        self.reward_moments = np.zeros(1 + 2 * REWARD_TERMS)  # the decayed count, sums, and sums of squares
        self._set_weights(start)

        shape = self.weights.shape
        trained = {**lesson.others, config.learner: _PolicyInTraining(config, self.feature_spec, self.weights)}
        gradients, self.mean_squares = aligned_zeros((threads, *shape), np.int32), aligned_zeros(shape, np.float32)
        self.mean_squares[:] = INITIAL_MEAN_SQUARE
        games = config.deals / (FEWEST_DEALS_IN_A_MATCH if config.setup.in_match else 1)
        self.runners = [Runner(self.line_ups[0], trained, stop, games=games) for _ in range(threads)]
        self.states = [runner.policy_buffers[config.learner] for runner in self.runners]
        on_its_path = replace(config.setup, lanes=self.runners[0].engine.width > 1)
        self.kernel = policy_kernel(on_its_path, self.feature_spec, (learn_from_deal, optimiser_step), config.bot)
        for runner, state, gradient in zip(self.runners, self.states, gradients, strict=True):
            state.set(gradient=gradient, position_gradient=aligned_zeros((LAYERS, LENGTH), np.int32))
            state.set(master_weights=self.master_weights, mean_squares=self.mean_squares)
            state.set(gradients=gradients, threads=threads, embeddings=len(gradient))
            runner.job.set(learner=state, after_deal=self.kernel.address(learn_from_deal))

    def _set_weights(self, start: Policy | None) -> None:
        shape = weights_shape(self.config.setup, self.feature_spec)
        self.weights, self.master_weights = aligned_zeros(shape, np.int16), _initial_weights(shape, self.config.seed)
        for network in self.networks:
            self.master_weights[network.allied_seats : network.end] = 0
            if network.numeric:
                self.master_weights[network.moves : network.own_features] = 0
        self.inherited = np.full(len(self.weights), False)
        if start:
            self.inherited[:] = start.embeddings.any(axis=1)
            self.master_weights[self.inherited] = start.embeddings[self.inherited] / (1 << WEIGHT_BITS)
        np.multiply(self.master_weights, 1 << WEIGHT_BITS, out=self.weights, casting="unsafe")
        self.weight_sums = aligned_zeros(shape, np.int32)

    @property
    def is_done(self) -> bool:
        return self.deals >= self.config.deals

    def step(self, pool: ThreadPoolExecutor) -> int:
        """Plays a batch of games and updates the weights. Gives the number of deals that it played."""
        done, games = self.deals / self.config.deals, self._batch_size()
        progress = self.first_progress + (1 - self.first_progress) * done
        self._configure(progress)
        self._in_each_thread(partial(self._play, games), pool)
        self._in_each_thread(partial(self._update, progress), pool)
        counts = [state.slots("deals")[: 1 + len(self.reward_moments)] for state in self.states]
        deals, *moments = np.sum(counts, axis=0).tolist()
        for counted in counts:
            counted[:] = 0
        self.reward_moments = REWARD_DECAY * self.reward_moments + moments
        if done >= AVERAGED_FROM and self.steps % STEPS_A_SAMPLE == 0:
            self.weight_sums += self.weights
            self.samples += 1
        self.steps += 1
        self.games += games
        self.deals += deals
        if any(done < share <= self.deals / self.config.deals for share in CHECKPOINTS):
            self.checkpoints.append(self._policy())
        return int(deals)

    def _batch_size(self) -> int:
        """Gives the games of the next step. Matches are counted by the deals that they have taken so far."""
        deals = self.config.deals_a_step
        if not self.config.setup.in_match:
            return min(deals, self.config.deals - self.deals)
        return max(deals * self.games // self.deals, 1) if self.deals else 1

    def _coefficients(self, progress: float) -> dict[str, int]:
        """Gives the settings of the backward pass. If every choice adds alike to the variance of the rewards, the mixed
        ones account for the square root of their share of the standard deviation, and their temperature goes by that.
        The barrier is against cycles, which need choices that answer each other, so it goes by the share itself."""
        a_deal, share = self.mixed_choices
        factors = dict.fromkeys(("ent_coef", "gae_lambda", "mixed_gae_lambda"), 1.0)
        factors |= {"mixed_ent_coef": math.sqrt(share), "barrier_coef": share}
        factors["epsilon"] = FULLY_EXPLORED / max(a_deal, FULLY_EXPLORED)
        schedules = self.config.hyperparameters._asdict()
        return {
            name: round(factor * schedules[name].at(progress) * (1 << COEFFICIENT_BITS))
            for name, factor in factors.items()
        }

    def _standardisation(self, progress: float) -> tuple[list[int], list[int]]:
        """Gives the mean and the scale of each term of the rewards. Until there are any to go by, they count as 0."""
        count, *moments = self.reward_moments.tolist()
        of_match = self.config.hyperparameters.match_weight.at(progress) if self.config.setup.in_match else 0
        means, scales = [], []
        for term, weight in enumerate((1 - of_match, of_match) if count else ()):
            mean, mean_square = moments[term] / count, moments[REWARD_TERMS + term] / count
            deviation = max(math.sqrt(max(mean_square - mean * mean, 0.0)), LEAST_REWARD_DEVIATION)
            means.append(round(mean))
            scales.append(round(weight * (1 << SCALE_BITS) / deviation))
        return means, scales

    def _configure(self, progress: float) -> None:
        line_up = self.line_ups[self.steps % len(self.line_ups)]
        coefficients, (means, scales) = self._coefficients(progress), self._standardisation(progress)
        learners = _seats_of(self.config.learner, line_up.bots)
        for runner, state in zip(self.runners, self.states, strict=True):
            state.set(seats=learners, reward_means=means, reward_scales=scales, **coefficients)
            if len(self.line_ups) > 1:
                runner.seat(line_up)

    def _in_each_thread(self, work: Callable[[int], None], pool: ThreadPoolExecutor) -> None:
        """Does each share of some work. Waking a thread takes a good part of a step, so this one does the first."""
        others = [pool.submit(work, thread) for thread in range(1, len(self.runners))]
        work(0)
        for working in others:
            working.result()

    def _share(self, thread: int, first: int, count: int) -> tuple[int, int]:
        """Gives where a thread's part of a range starts and stops."""
        threads = len(self.runners)
        return first + count * thread // threads, first + count * (thread + 1) // threads

    def _play(self, games: int, thread: int) -> None:
        first, stop = self._share(thread, TRAINED_ON + self.games, games)
        try:
            self.runners[thread].play(first, stop - first)
        except InputError as error:
            raise InputError(f"{error}, while learning {in_words(self.config.setup)}") from None

    def _learning_rates(self, network: Network, progress: float) -> Iterator[tuple[range, float]]:
        """Gives the network's embeddings in runs, each with its learning rate."""
        settings = self.config.hyperparameters
        rate = settings.learning_rate.at(progress)
        if network.mixed:  # as in no-regret learning, it goes by one over the square root of the steps
            haste = math.sqrt(STEPS * self.config.deals_a_step / self.config.deals)
            rate = settings.mixed_learning_rate.at(progress) * min(haste, MOST_HASTE)
        if not network.numeric:
            yield range(network.critic_head, network.end), rate
            return
        yield range(network.critic_head, network.moves), rate
        yield range(network.moves, network.own_features), rate * settings.own_number_rate.at(progress)
        yield range(network.own_features, network.end), rate

    def _update(self, progress: float, thread: int) -> None:
        for network in self.networks:
            for embeddings, rate in self._learning_rates(network, progress):
                first, stop = self._share(thread, embeddings.start, len(embeddings))
                self.states[thread].set(first=first, stop=stop, learning_rate=round(rate * (1 << RATE_BITS)))
                self.kernel.call(optimiser_step, *self.runners[thread].arguments)

    def _policy(self) -> Policy:
        """Gives the policy so far. Embeddings that training never met are left 0, so that they sway no choice. A best
        response to fixed bots has no need to mix its moves, and nor has a policy without rivals.
        """
        met = self.inherited | (self.mean_squares[:, 0] != INITIAL_MEAN_SQUARE)
        weights, allies = np.zeros_like(self.weights), self.config.allies
        weights[met] = (
            (self.weight_sums[met] + self.samples // 2) // self.samples if self.samples else self.weights[met]
        )
        mixes = not (self.config.against or allies or self.config.setup.is_cooperative)
        return Policy(self.feature_spec, packed(weights), mixes, self.deals, allies)


def train_together(lessons: Sequence[Lesson], resources: Resources) -> list[list[Policy]]:
    """Gives each lesson's policy at each checkpoint. The policies take turns on the threads, so that none waits for
    another's steps, and all threads are busy to the end."""
    has_python = any(lesson.config.line_ups[0].python_bots for lesson in lessons)
    threads = 1 if has_python else resources.threads
    workers = min(threads, len(lessons))
    threads_each = min(threads // workers, MOST_THREADS)
    stop = new_stop_flag()
    learners = [_Learner(lesson, threads_each, stop) for lesson in lessons]
    if workers > 1:  # several learners are the peak of a command's memory
        surveyed_positions.cache_clear()
    waiting = Queue[_Learner]()
    waiting.queue.extend(learners)

    def take_turns() -> None:
        with suppress(Empty):
            while True:
                release_freed_memory()
                learner = waiting.get_nowait()
                advance(sum(learner.step(pool) for _ in range(STEPS_A_TURN) if not learner.is_done))
                if not learner.is_done:
                    waiting.put(learner)

    title, deals = f"Learning {lessons[0].config.setup.game}", sum(lesson.config.deals for lesson in lessons)
    with (
        stoppable_pool(workers * threads_each, stop) as pool,
        progress_bar(title, deals, resources.progress) as advance,
    ):
        if has_python:  # such bots may keep state, and Ctrl-C must reach them
            take_turns()
        working = {pool.submit(take_turns) for _ in range(workers)}
        while working:
            finished, working = wait(working, timeout=WAKING_SECONDS)
            for worker in finished:
                worker.result()
    return [learner.checkpoints for learner in learners]


def train(lesson: Lesson, resources: Resources) -> list[Policy]:
    return train_together([lesson], resources)[0]
