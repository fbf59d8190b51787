"""A mind in plain Python, for looking at the positions in which seats have a choice."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from simcards.catalog.setup import Setup
from simcards.engine.job import LANE
from simcards.engine.policy_buffers import PolicyBuffers
from simcards.learning.resources import SURVEYED
from simcards.model import rng
from simcards.runner.jobs import settings_for
from simcards.runner.runner import Runner, StoppedError

GAMES = 2000
WATCHER = "learned:watcher"

_ROUTINE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 4)


class Watcher:
    """It sits in every seat of the same games each time, until they are over or it has seen enough positions."""

    def __init__(self, subject: Setup, enough: int) -> None:
        self.positions, self._enough = 0, enough
        self._routine = _ROUTINE(self._answer)
        self._failure: Exception | None = None
        self.runner = Runner(replace(subject, lanes=False).with_bots([WATCHER]), {WATCHER: self})

    def choose(self, at_random: int) -> int:
        """The move to make in the rig's game, given one at random."""
        raise NotImplementedError

    def buffers(self, setup: Setup) -> PolicyBuffers:
        return PolicyBuffers(ctypes.cast(self._routine, ctypes.c_void_p).value or 0)

    def consult(self, buffers: PolicyBuffers, routine: Callable[..., None]) -> bool:
        """Has another mind look at the position, and says whether it could."""
        assert buffers.kernel
        runner, settings = self.runner, settings_for(self.runner.setup, recording=False)
        for imagines in (True, False):
            buffers.set(imagines=imagines)
            runner.lanes[LANE.policy_state], runner.lanes[LANE.failed] = buffers.address, 0
            buffers.kernel.call(routine, runner.job, runner.lanes, runner.game, settings)
            if not runner.lanes[LANE.failed, 0]:
                return True
        return False

    def _answer(self, *addresses: int) -> int:
        self.positions += 1
        lane = self.runner.lanes[:, 0]
        lane[LANE.move] = at_random = rng.pick(int(lane[LANE.legal]), rng.luck_at(0, 0, self.positions))
        try:
            lane[LANE.move] = self.choose(at_random)
        except Exception as error:  # it cannot be raised through compiled code
            self._failure = error
        self.runner.stop[0] |= self.positions >= self._enough or self._failure is not None
        return 0

    def watch(self) -> None:
        with ThreadPoolExecutor(1) as pool, suppress(StoppedError):  # a callback in this thread would swallow Ctrl-C
            pool.submit(self.runner.play, SURVEYED, GAMES).result()
        if self._failure:
            raise self._failure
