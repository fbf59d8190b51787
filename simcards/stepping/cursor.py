"""A deal or match that is played a move at a time in compiled code. `GameState` is its reference."""

from typing import Self

from simcards.catalog.views import View
from simcards.engine.job import GAME, JOB, LANE
from simcards.engine.outside_moves import play_on, tell
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import join_halves, split_halves
from simcards.stepping.tiering import GAME_AT, HISTORY_ROOM, LANE_AT, Machine, Memory

# The slots that every move uses.
_MOVE, _LEGAL, _WAITING = LANE_AT + LANE.move, LANE_AT + LANE.legal, LANE_AT + LANE.waiting
_DECISION = GAME_AT + GAME.decision


class Cursor:
    """A game that waits for the move of a seat without a bot, or is over. It must `seek` before any other use.

    Where the engine objects to the rules, it raises `FaultError` and is of no more use.
    """

    legal: Moves  # none at the end

    def __init__(self, machine: Machine, seed: int, number: int) -> None:
        self._machine, self._names, self._is_big = machine, machine.decoder.names_by_code, machine.decoder.pack.is_big
        start = machine.blank[:]
        start[JOB.seed], start[JOB.first] = seed, number
        self._checkpoints = [(0, start)]  # and one after each deal, with the number of moves that were pushed by then

    def _attach(self, memory: Memory) -> None:
        self._memory = memory[:]
        self._play_on = self._machine.bound(play_on, self._memory)

    def seek(self, moves: list[Moves]) -> None:
        """Goes to where these moves lead, from the start of that deal. They extend or cut short those pushed so far."""
        self._pushed, checkpoint = self._checkpoints.pop()
        while self._pushed > len(moves):
            self._pushed, checkpoint = self._checkpoints.pop()
        self._attach(checkpoint)
        self._deal_on()
        for move in moves[self._pushed :]:
            self.push(move)

    def _deal_on(self) -> None:
        """Starts deals until one waits for a move, or the game is over."""
        memory = self._memory
        while not memory[_WAITING]:
            self._machine.check(memory)
            self._checkpoints.append((self._pushed, memory[:]))
            if memory[LANE_AT + LANE.index]:
                self.legal = 0
                return
            self._play_on()
        self.legal, self.names = join_halves(*memory[_LEGAL : _LEGAL + 2]), self._names[memory[_DECISION]]

    def push(self, move: Moves) -> None:
        """Makes a legal move, and those of chance and of the bots that follow it."""
        memory = self._memory
        if self._is_big:
            memory[_MOVE], memory[_MOVE + 1] = split_halves(move)
        else:
            memory[_MOVE] = move
        self._pushed += 1
        self._play_on()
        if memory[_WAITING] and not self._is_big:  # the usual case, made quick
            self.legal, self.names = memory[_LEGAL], self._names[memory[_DECISION]]
        else:
            self._deal_on()

    def twin(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _checkpoints=self._checkpoints[:])
        twin._attach(self._memory)
        return twin

    @property
    def turn(self) -> Seat | None:
        return self._memory[GAME_AT + GAME.turn] if self.legal else None

    @property
    def scores(self) -> list[list[int]]:
        """The scores of each finished deal."""
        return [self._machine.by_seat(memory, GAME_AT + GAME.scores) for _, memory in self._checkpoints[1:]]

    @property
    def totals(self) -> list[int]:
        """The totals of a match. At its end, the engine has moved them to its sums."""
        return self._machine.by_seat(self._memory, GAME_AT + GAME.totals if self.legal else LANE_AT + LANE.score_sums)

    @property
    def winners(self) -> list[Seat]:
        return [
            seat for seat, share in enumerate(self._machine.by_seat(self._memory, LANE_AT + LANE.win_sums)) if share
        ]

    def view(self, seat: Seat) -> View | None:
        """Gives None unless it is that seat's turn, and the history holds all the deal's moves."""
        memory, machine = self._memory[:], self._machine  # a copy, since other threads may be asking too
        made = memory[LANE_AT + LANE.moves]
        if seat != self.turn or made > HISTORY_ROOM:
            return None
        slots = machine.decoder.new_knowledge(made)
        memory[JOB.knowledge] = slots.buffer_info()[0]
        machine.bound(tell, memory)()
        return None if memory[JOB.failed_check] else machine.decoder.view_of(slots)
