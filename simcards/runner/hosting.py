"""Seats bots in ordinary Python at a compiled game."""

from array import array

import numpy as np

from simcards.catalog.callables import Function
from simcards.catalog.decoder import decoder_of
from simcards.catalog.movement import movement
from simcards.catalog.referee import Referee
from simcards.catalog.setup import Setup
from simcards.catalog.views import View
from simcards.engine import knowledge, stepping
from simcards.engine.history import FULL_ROOM, History
from simcards.engine.job import GAME, JOB, LANE
from simcards.engine.kernel import Kernel
from simcards.model.decisions import Moves
from simcards.model.fields import layout
from simcards.model.places import EVENT_SLOTS, MAX_EVENTS
from simcards.runner.asking import Asker
from simcards.runner.jobs import settings_for
from simcards.support.arrays import Int64s


def new_histories(count: int, room: int) -> Int64s:
    """A row for each. `room` is a power of two."""
    slots = layout(History).slots
    histories = np.zeros((count, slots["entries"] + room), dtype=np.int64)
    histories[:, slots["room"]] = room
    return histories


def new_card_events(count: int) -> Int64s:
    return np.empty((count, MAX_EVENTS * EVENT_SLOTS), dtype=np.int64)


class Host:
    """Shows each Python bot what the engine has told of its position, and takes its move."""

    def __init__(self, setup: Setup, job: Int64s) -> None:
        self._setup, self._job, self._decoder = setup, job, decoder_of(setup)
        self._knowledge = array("q", [0]) * (self._decoder.first_move + FULL_ROOM)
        self._asker = Asker(self._decoder, self._where, self._referee)
        self._bots: dict[tuple[int, str], tuple[str, Function]] = {}
        self._lane = self._game = np.empty(0, dtype=np.int64)
        job[JOB.knowledge], job[JOB.face_down] = self._knowledge.buffer_info()[0], movement(setup).face_down

    def seat(self, line_up: Setup) -> None:
        self._bots = {
            (seat, kind.name): (chooser.python, line_up.python_bot(chooser.python))
            for seat, player in enumerate(line_up.seated)
            for kind, chooser in zip(self._decoder.game.decisions, player.choosers, strict=True)
            if chooser.python
        }

    def attend(self, lane: Int64s, game: Int64s) -> None:
        """Says in which memory the game is being played."""
        self._lane, self._game = lane, game

    def view(self) -> View:
        return View(self._decoder, self._knowledge[: self._decoder.first_move + self._knowledge[knowledge.MOVES_MADE]])

    def move(self) -> Moves:
        slots = self._knowledge
        decision = self._decoder.decisions[slots[knowledge.FIELDS + GAME.decision]]
        name, function = self._bots[slots[knowledge.SEAT], decision]
        return self._asker.move(name, function, self.view(), decision, slots[knowledge.LEGAL])

    def _where(self) -> str:
        return self._setup.game_in_words(self._job[JOB.first] + self._lane[LANE.index], self._game[GAME.deals])

    def _referee(self) -> Referee:
        game, shape, words = self._setup.new_game(), layout(self._decoder.game), self._decoder.words
        for name, spec in shape.fields.items():
            values = [words.get(slot, slot) for slot in self._game[shape.span(name)].tolist()]
            setattr(game, name, values[: game.players if spec.by_seat else spec.size] if spec.size else values[0])
        return Referee(game)


class HostedGames:
    """Plays a rig's games, where some seats are Python bots."""

    def __init__(self, setup: Setup, kernel: Kernel, job: Int64s, lane: Int64s, game: Int64s) -> None:
        self.kernel, self.host = kernel, Host(setup, job)
        self.host.attend(lane, game)
        self._history, self._card_events = new_histories(1, FULL_ROOM), new_card_events(1)
        lane[LANE.history], lane[LANE.card_events] = (
            self._history.ctypes.data,
            lane[LANE.card_events] or self._card_events.ctypes.data,
        )
        self._memory = job, lane, game, settings_for(setup, recording=True)  # a bot may read any public fact

    def play(self, line_up: Setup) -> None:
        self.host.seat(line_up)
        job, lane = (block.data for block in self._memory[:2])  # quicker to index than the arrays
        resume = self.kernel.bound(stepping.resume, *self._memory)
        lane[LANE.index], lane[LANE.logged], lane[LANE.waiting] = 0, 1, False  # a log starts with its length
        resume()
        while lane[LANE.waiting] and not job[JOB.failed_check]:
            lane[LANE.move] = self.host.move()
            resume()
