"""Steps many games at once in compiled code, each until it waits for a learner's move."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simcards.catalog import registry
from simcards.catalog.callables import CALLER
from simcards.catalog.setup import MAX_NUMBER, Setup, open_seats
from simcards.catalog.views import decoder_of
from simcards.commands.deal_and_match import Seating, SetupFlags, setup_from
from simcards.engine import batching, outside_moves
from simcards.engine import job as codes
from simcards.engine.batching import Batch, transcript_bytes
from simcards.engine.blocks import Block
from simcards.engine.job import LANE, WHOLE_WIN, Lane, slot_numbers
from simcards.engine.kernel import Kernel
from simcards.envs.spaces import Spaces
from simcards.learning.library import policies_for
from simcards.model.fields import layout
from simcards.model.options import Unit
from simcards.runner.builds import Build
from simcards.runner.fingerprint import check_same_rules, rules_fingerprint
from simcards.runner.jobs import choosers_of, new_card_events, new_histories, new_snapshots, new_traces
from simcards.runner.runner import Runner
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError, brief
from simcards.support.parsing import named, whole_number

BATCH = slot_numbers(Batch)
MAX_SIZE, MAX_SIZE_WITH_SEARCHES = 1 << 16, 1 << 10  # a search needs a third of a megabyte for each game
SMALL_BATCH = 8  # games; for so few, the call from Python takes longer than even their unoptimised code
LONG_RUN = 10**9  # the games that a larger batch is taken to play, which gets it optimised code
LAST_START = MAX_NUMBER // 2  # which leaves numbers enough for any run


@dataclass(frozen=True)
class Step:
    """The outcome of a step, in arrays with a row for each game. They are new at every step, so they may be kept."""

    observation: NDArray[np.int16]  # of the seat to move
    mask: NDArray[np.bool_]  # its legal actions
    turn: Int64s
    reward: NDArray[np.float32]  # by seat, for a game that this step finished; more is better
    done: NDArray[np.bool_]  # it finished one, and the rest is about the next
    number: Int64s  # of the game, as `start` counts them

    @property
    def action_mask(self) -> NDArray[np.int8]:
        """The mask in the type that Gymnasium's `Discrete.sample` and PettingZoo use."""
        return self.mask.view(np.int8)


def _addresses(rows: NDArray[Any]) -> Int64s:
    return rows.ctypes.data + rows.strides[0] * np.arange(len(rows))


class Games:
    """The games of an environment. The set-up seats CALLER where the moves are the caller's. Without `restarts`, a
    finished game stays so.

    All the games' state is in the arrays of `_memory`. A copy gets those, and `_connect` makes the rest anew.
    """

    _COPIED = ("setup", "learners", "size", "_restarts", "_policies", "_memory", "_origin", "_is_ready")

    def __init__(self, setup: Setup, learners: list[int], size: int, restarts: bool) -> None:
        if not learners:
            raise InputError("`bots` leaves no seat to the learner; give None for one at least.")
        if setup.searches and size > MAX_SIZE_WITH_SEARCHES:
            raise InputError(f"with bots that search, a batch may have {MAX_SIZE_WITH_SEARCHES:,} games, not {size:,}.")
        self.setup = setup
        self.learners = learners
        self.size = size
        self.spaces = Spaces(decoder_of(setup))
        self._restarts = restarts
        self._policies = policies_for(setup)
        self._origin = {"seed": 0, "first": 0}
        self._is_ready = False
        self._memory = self._new_memory()
        self._connect()

    def __getstate__(self) -> tuple[dict[str, object], object]:
        return {name: getattr(self, name) for name in self._COPIED}, rules_fingerprint(self.setup)

    def __setstate__(self, state: tuple[dict[str, object], object]) -> None:
        attributes, rules = state
        vars(self).update(attributes)
        check_same_rules(self.setup, rules)
        self.spaces = Spaces(decoder_of(self.setup))
        self._memory = {name: array.copy() for name, array in self._memory.items()}  # they may have come read-only
        self._connect()

    def _new_memory(self) -> dict[str, NDArray[Any]]:
        size, plan = self.size, self.spaces.plan
        game = self.setup.definition.game
        kept = codes.MAX_SNAPSHOTS if codes.EXPERT in self.setup.searches else 0
        event_rows = size if self.setup.searches else 1  # only a search reads them, so otherwise all rows share one
        return {
            "lanes": np.zeros((size, layout(Lane).size), np.int64),
            "games": np.zeros((size, layout(game).size), np.int64),
            "transcripts": np.zeros((size, transcript_bytes(plan)), np.uint8),
            "offers": np.zeros(size, np.int64),
            "actions": np.zeros(size, np.int64),
            "history": new_histories(self.setup, size, 1 << (plan.room - 1).bit_length()),
            "card_events": new_card_events(game, event_rows),
            "snapshots": new_snapshots(game, size, kept),
            "trace": new_traces(self.setup, event_rows),
        }

    def _compile(self, build: Build) -> Kernel:
        """Leaves out the game's own bots and habits, unless any is seated."""
        choosers = choosers_of(self.setup)
        needs_own = any(codes.RANDOM < chooser.bot <= codes.MAX_BOTS or chooser.habits for chooser in choosers)
        definition = build.definition if needs_own else registry.bare(build.definition)
        plan, actions = self.spaces.plan, self.spaces.actions
        return outside_moves.outside_moves_kernel(
            definition, build.target, batching.ROUTINES, plan=plan, actions=actions
        )

    def _connect(self) -> None:
        """Loads the compiled code, and gives it the addresses of the arrays."""
        setup, memory = self.setup, self._memory
        games = self.size if self.size <= SMALL_BATCH else LONG_RUN
        self._runner = runner = Runner(setup, self._policies, games=games, engine=self._compile)
        self._lanes, self._games = memory["lanes"], memory["games"]
        self._has_python_bots = setup.python_bots != [CALLER]

        arrays = {name: memory[name] for name in ("lanes", "games", "transcripts", "offers", "actions")}
        self._batch = Block(Batch, **arrays, **self.spaces.tables())
        self._batch.set(lane_bytes=self._lanes.strides[0], game_bytes=self._games.strides[0])
        self._batch.set(size=self.size, learners=sum(1 << seat for seat in self.learners), restarts=self._restarts)
        self._outputs = self._batch.by_lane[0, BATCH.observation : BATCH.number + 1]  # their addresses
        runner.job.set(batch=self._batch)
        self._connect_rows()

        self._start_all = runner.engine.bound(batching.start_all, *runner.arguments)
        self._check_actions = runner.engine.bound(batching.check_actions, *runner.arguments)
        self._step_all = runner.engine.bound(batching.step_all, *runner.arguments)

    def _connect_rows(self) -> None:
        lanes, memory = self._lanes, self._memory
        for name in ("history", "card_events", "snapshots", "trace"):
            lanes[:, getattr(LANE, name)] = _addresses(memory[name]) if memory[name].size else 0
        self._runner.job.set(**self._origin)

    def start(self, seed: int, first: int) -> Step:
        """Starts the games. Row r plays the games first + r, first + r + size, and so on."""
        self._origin = {"seed": seed, "first": first}
        self._games[:] = 0
        self._lanes[:] = self._runner.lanes.by_lane[0]
        self._lanes[:, LANE.index] = self._lanes[:, LANE.batch_row] = np.arange(self.size)
        self._connect_rows()
        return self._run(self._start_all)

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action in each row, or none at all if any is illegal."""
        if not self._is_ready:
            raise InputError("call `reset` first.")
        try:
            given = np.asarray(actions)
        except ValueError:
            raise InputError(f"give {self.size:,} whole numbers as actions, not {brief(actions)}.") from None
        if given.shape != (self.size,) or given.dtype.kind not in "iu":
            raise InputError(f"give {self.size:,} whole numbers as actions, not {given.dtype} of shape {given.shape}.")
        self._memory["actions"][:] = given
        self._check_actions()
        if self._batch["failed"]:
            row = self._batch.take("failed") - 1
            raise self._illegal(row, int(given[row]))
        return self._run(self._step_all)

    def observe(self, seat: int) -> NDArray[np.int16]:
        """Gives any seat's observation of the first row."""
        observation = np.empty(self.spaces.plan.size, np.int16)
        self._batch.set(observation=observation, seat=seat)
        self._call(batching.observe_seat, 0)
        return observation

    def _illegal(self, row: int, action: int) -> InputError:
        count, whose = self.spaces.actions.size, f"row {row}" if self.size > 1 else "the agent"
        if not 0 <= action < count:
            return InputError(f"{whose} has the action {action}, but actions run from 0 to {count - 1}.")
        return InputError(f"{whose} has the action {action}, {self.spaces.moves[action]}, which its mask rules out.")

    def _call(self, routine: outside_moves.Rule, row: int) -> None:
        self._runner.engine.call(routine, self._runner.job, self._lanes[row], self._games[row], self._runner.settings)

    def _run(self, routine: Callable[[], int]) -> Step:
        size, plan = self.size, self.spaces.plan
        observation = np.empty((size, plan.size), np.int16)
        mask = np.empty((size, self.spaces.actions.size), np.bool_)
        turn, number = np.empty(size, np.int64), np.empty(size, np.int64)
        reward, done = np.zeros((size, plan.players), np.int64), np.zeros(size, np.bool_)
        outputs = observation, mask, turn, reward, done, number
        self._outputs[:] = [array.ctypes.data for array in outputs]
        self._is_ready = False
        routine()
        self._check()
        if self._has_python_bots:
            self._ask_python_bots(turn)
        self._is_ready = True
        payoff = (reward / WHOLE_WIN if self.setup.in_match else reward).astype(np.float32)
        return Step(observation, mask, turn, payoff, done, number)

    def _check(self) -> None:
        if self._batch["failed"]:
            self._runner.check_lane(self._lanes[self._batch.take("failed") - 1])
        elif self._policies or self._runner.searchers:
            self._runner.check_lane(self._lanes[0])

    def _ask_python_bots(self, turn: Int64s) -> None:
        host = self._runner.host
        assert host
        for row in range(self.size):
            host.attend(self._lanes[row], self._games[row])
            while turn[row] not in self.learners:
                self._call(outside_moves.tell, row)
                host.move()
                self._call(outside_moves.play_on, row)
                self._call(batching.show, row)
                self._check()


class Environment:
    """The members of both kinds of environment, which describe their actions and observations."""

    _RESTARTS = True

    def __init__(self, game: str, size: int, bots: Seating, unit: str, flags: SetupFlags) -> None:
        played: Unit = "match" if named("unit", unit, ("deal", "match")) == "match" else "deal"
        seed = flags.get("seed", 0 if "start" in flags else None)
        setup, start = setup_from(game, played, {**flags, "seed": 0 if seed is None else seed})
        self._is_seeded = seed is not None
        self._start = whole_number("`start`", start, 0, LAST_START)
        self._games = Games(*open_seats(setup, bots, CALLER), size, self._RESTARTS)
        spaces = self._games.spaces
        self.np_random_seed = setup.seed if self._is_seeded else None  # that of the games under way
        self.players = setup.players
        self.actions = spaces.moves[: spaces.actions.size]  # the move that each action makes
        self.moves = list(spaces.moves)  # the actions, and then the other moves that an observation can hold
        self.cards = spaces.cards
        self.places = spaces.places
        self.words = spaces.words  # for each field that holds words
        self.layout = spaces.layout  # the parts of an observation
        self.shapes = spaces.shapes  # of those parts

    def _reseed(self, seed: object) -> int:
        """Takes the seed that is given, or else draws one if none ever was.

        As in Gymnasium, only the first draw is from the system's entropy, and not before the first `reset`. So copies
        that are made before it play different games, and those made after it go on alike.
        """
        self._is_seeded |= seed is not None
        if not self._is_seeded:
            seed = random.Random(self.np_random_seed).randrange(MAX_NUMBER)
        self.np_random_seed = whole_number("`seed`", self.np_random_seed if seed is None else seed, 0, MAX_NUMBER)
        return self.np_random_seed

    def close(self) -> None:
        """Does nothing, since an environment holds only memory. Trainers call it."""


class BatchEnv(Environment):
    """An environment of many games at once."""

    @property
    def size(self) -> int:
        return self._games.size

    def reset(self, seed: int | None = None) -> Step:
        """Starts the first games of this seed, or else of the last that was given. If none was, the games are new."""
        return self._games.start(self._reseed(seed), self._start)

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action in each game. Chance and the seated bots then move, until it is the learner's turn again."""
        return self._games.step(actions)
