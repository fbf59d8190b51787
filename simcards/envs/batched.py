"""Many games at once, stepped in compiled code."""

from numpy.typing import ArrayLike

from simcards.commands.in_hand import Seating, SetupFlags
from simcards.envs.batches import MAX_SIZE, Step
from simcards.envs.described import Described
from simcards.support.parsing import whole_number


class BatchEnv(Described):
    def __init__(self, game: str, size: object, bots: Seating, unit: str, flags: SetupFlags) -> None:
        self.size = whole_number("the size of a batch", size, 1, MAX_SIZE)
        super().__init__(game, self.size, bots, unit, flags, restarts=True)

    def reset(self, seed: int | None = None) -> Step:
        """Starts again from the first games: those of this seed, or else of the last that was given."""
        if seed is not None:
            self._reseed(seed)
        return self._games.start(self._seed, self._start)

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action in each game. Chance and the seated bots then move, until it is the learner's turn again."""
        return self._games.step(actions)

    def close(self) -> None:
        """For trainers that call it. A batch holds nothing but memory."""
