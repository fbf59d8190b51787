"""Many games in compiled code, each waiting for a learner's move."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simcards.catalog import callables, registry
from simcards.catalog.decoder import decoder_of
from simcards.catalog.setup import Setup
from simcards.compiler import native
from simcards.compiler.lanes import Target
from simcards.engine import batching, stepping
from simcards.engine import job as codes
from simcards.engine.batching import Actions, Batch
from simcards.engine.job import JOB, LANE, WHOLE_WIN, slot_numbers
from simcards.engine.kernel import Kernel
from simcards.engine.observing import Plan, transcript_bytes
from simcards.envs.spaces import spaces_of
from simcards.learning.library import policies_for
from simcards.model.fields import layout
from simcards.model.strategy import GameDefinition
from simcards.runner.builds import Build
from simcards.runner.hosting import Host, new_card_events, new_histories
from simcards.runner.jobs import fill, settings_for
from simcards.runner.runner import Runner
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

BATCH = slot_numbers(Batch)
LEARNER = f"{callables.PREFIX}the learner"  # no callable gets a name with a space
MAX_SIZE, MAX_SIZE_WITH_SEARCHES = 1 << 16, 1 << 10  # a search needs a third of a megabyte for each game
LARGEST_DRAFT = 8  # games; for so few, the call from Python takes longer than their unoptimised code


@dataclass(frozen=True)
class Step:
    """Each array has a row for each game of the batch. They are new at every step, so they may be kept."""

    observation: NDArray[np.int16]  # of the seat to move
    mask: NDArray[np.bool_]  # its legal actions
    turn: Int64s
    reward: NDArray[np.float32]  # by seat, for a game that this step finished; more is better
    done: NDArray[np.bool_]  # it finished one, and the rest is about the next
    number: Int64s  # of the game, as `start` counts them


@cache
def _kernel(definition: GameDefinition, target: Target, plan: Plan, actions: Actions) -> Kernel:
    return stepping.kernel_with(
        definition, target, "environment", batching.ROUTINES, {"plan": plan, "actions": actions}
    )


def _definition_for(setup: Setup, definition: GameDefinition) -> GameDefinition:
    """Without the game's own bots and habits, unless any is seated."""
    choosers = [chooser for player in setup.seated for chooser in player.choosers]
    needs_own = any(codes.RANDOM < chooser.bot <= codes.MAX_BOTS or chooser.habits for chooser in choosers)
    return definition if needs_own else registry.bare(definition)


class Games:
    """The set-up seats LEARNER where the moves are the caller's. Without `restarts`, a finished game stays so."""

    def __init__(self, setup: Setup, learners: list[int], size: int, *, restarts: bool) -> None:
        if not learners:
            raise InputError("`bots` leaves no seat to the learner; give None for one at least.")
        if setup.searches and size > MAX_SIZE_WITH_SEARCHES:
            raise InputError(f"with bots that search, a batch may have {MAX_SIZE_WITH_SEARCHES:,} games, not {size:,}.")
        self.setup, self.learners, self.size, self.spaces = setup, learners, size, spaces_of(decoder_of(setup))
        self._runner = runner = Runner(setup, policies_for(setup), games=size, engine=self._compile)
        self._kernel = runner.engine
        self._host = Host(setup, runner.job)
        self._host.seat(setup.with_seats(dict.fromkeys(learners, "random")))
        self._has_python_bots = setup.python_bots != [LEARNER]
        self._settings, self._is_ready = settings_for(setup, recording=True), False
        self._allocate(restarts)
        memory = runner.job, runner.lanes, runner.game, self._settings
        routines = batching.start_all, batching.check_actions, batching.step_all
        self._start_all, self._check_actions, self._step_all = (self._kernel.bound(one, *memory) for one in routines)

    def _compile(self, build: Build) -> Kernel:
        target = native.DRAFT if self.size <= LARGEST_DRAFT else native.target(lanes=False)
        return _kernel(_definition_for(self.setup, build.definition), target, self.spaces.plan, self.spaces.actions)

    def _allocate(self, restarts: bool) -> None:
        size, runner, plan = self.size, self._runner, self.spaces.plan
        self._lanes, self._games = (np.zeros((size, len(block)), np.int64) for block in (runner.lanes, runner.game))
        self._histories = new_histories(size, 1 << (plan.room - 1).bit_length())
        self._transcripts = np.zeros((size, transcript_bytes(plan)), np.uint8)
        self._offers, self._actions = np.zeros((size, 2), np.int64), np.zeros(size, np.int64)
        self._card_events = new_card_events(size if runner.searcher else 1)
        self._diaries = (
            [runner.searcher.new_snapshots() for _ in range(size)]
            if runner.searcher and runner.lanes[LANE.snapshots, 0]
            else 0
        )
        self._batch = np.zeros(layout(Batch).size, np.int64)
        arrays = {
            name: getattr(self, f"_{name}").ctypes.data
            for name in ("lanes", "games", "transcripts", "offers", "actions")
        }
        strides = {"lane_bytes": self._lanes.strides[0], "game_bytes": self._games.strides[0]}
        about = {"size": size, "learners": sum(1 << seat for seat in self.learners), "restarts": restarts}
        fill(self._batch, Batch, {**arrays, **strides, **about, **self.spaces.tables()})
        runner.job[JOB.batch] = self._batch.ctypes.data

    def start(self, seed: int, first: int) -> Step:
        """Row r plays the games first + r, first + r + size, and so on."""
        lanes, rows, job = self._lanes, np.arange(self.size), self._runner.job
        lanes[:], self._games[:] = self._runner.lanes[:, 0], 0
        lanes[:, LANE.index] = lanes[:, LANE.batch_row] = rows
        lanes[:, LANE.history] = self._histories.ctypes.data + self._histories.strides[0] * rows
        lanes[:, LANE.card_events] = self._card_events.ctypes.data + self._card_events.strides[0] * (
            rows % len(self._card_events)
        )
        lanes[:, LANE.snapshots] = self._diaries
        job[JOB.seed], job[JOB.first], job[JOB.failed_check], self._batch[BATCH.failed] = seed, first, 0, 0
        return self._run(self._start_all)

    def step(self, actions: ArrayLike) -> Step:
        """If any action is illegal, none is taken."""
        if not self._is_ready:
            raise InputError("call `reset` first.")
        given = np.asarray(actions)
        if given.shape != (self.size,) or given.dtype.kind not in "iu":
            raise InputError(f"give {self.size:,} whole numbers as actions, not {given.dtype} of shape {given.shape}.")
        self._actions[:] = given
        self._check_actions()
        if self._batch[BATCH.failed]:
            row, self._batch[BATCH.failed] = self._batch[BATCH.failed] - 1, 0
            raise self._illegal(row, int(given[row]))
        return self._run(self._step_all)

    def observe(self, seat: int) -> NDArray[np.int16]:
        """Of the first row, for any seat."""
        observation = np.empty(self.spaces.plan.size, np.int16)
        self._batch[BATCH.observation], self._batch[BATCH.seat] = observation.ctypes.data, seat
        self._call(batching.observe_seat, 0)
        return observation

    def _illegal(self, row: int, action: int) -> InputError:
        count, whose = self.spaces.actions.size, f"row {row}" if self.size > 1 else "the agent"
        if not 0 <= action < count:
            return InputError(f"{whose} has the action {action}, but actions run from 0 to {count - 1}.")
        return InputError(f"{whose} has the action {action}, {self.spaces.moves[action]}, which its mask rules out.")

    def _call(self, routine: stepping.Rule, row: int) -> None:
        self._kernel.call(routine, self._runner.job, self._lanes[row], self._games[row], self._settings)

    def _run(self, routine: Callable[[], int]) -> Step:
        size, plan = self.size, self.spaces.plan
        observation, mask = np.empty((size, plan.size), np.int16), np.empty((size, self.spaces.actions.size), np.bool_)
        turn, number, done = np.empty(size, np.int64), np.empty(size, np.int64), np.zeros(size, np.bool_)
        reward = np.zeros((size, plan.players), np.int64)
        self._batch[BATCH.observation : BATCH.number + 1] = [
            array.ctypes.data for array in (observation, mask, turn, reward, done, number)
        ]
        self._is_ready = False
        routine()
        self._check()
        if self._has_python_bots:
            self._ask_python_bots(turn)
        self._is_ready = True
        payoff = (reward / WHOLE_WIN if self.setup.in_match else reward).astype(np.float32)
        return Step(observation, mask, turn, payoff, done, number)

    def _check(self) -> None:
        if self._batch[BATCH.failed] or self._runner.policy_buffers or self._runner.searcher:
            lane = self._lanes[max(self._batch[BATCH.failed] - 1, 0)]
            where = f"in {self.setup.unit} {self._runner.job[JOB.first] + lane[LANE.index]}"
            self._runner.check(
                where if self._batch[BATCH.failed] else f"in {self.setup.game}", lane[LANE.fault], lane[LANE.culprit]
            )

    def _ask_python_bots(self, turn: Int64s) -> None:
        for row in range(self.size):
            self._host.attend(self._lanes[row], self._games[row])
            while turn[row] not in self.learners:
                self._call(stepping.tell, row)
                self._lanes[row, LANE.move] = self._host.move()
                self._call(stepping.play_on, row)
                self._call(batching.show, row)
                self._check()
