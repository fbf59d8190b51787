"""What both kinds of environment are made from, and what they say of their actions and observations."""

from typing import NoReturn

from simcards.catalog.setup import MAX_NUMBER, open_seats
from simcards.commands.in_hand import Seating, SetupFlags, setup_from
from simcards.envs.batches import LEARNER, Games
from simcards.model.options import Unit
from simcards.support.parsing import named, whole_number

LAST_START = MAX_NUMBER // 2  # which leaves numbers enough for any run


class Described:
    actions: list[str]  # the move that each action makes
    moves: list[str]  # the actions, and then the other moves that an observation can hold
    cards: list[str]
    places: list[str]
    words: dict[str, list[str]]  # for each field that holds words
    layout: dict[str, slice]  # the parts of an observation
    shapes: dict[str, tuple[int, ...]]  # of those parts

    def __init__(self, game: str, size: int, bots: Seating, unit: str, flags: SetupFlags, *, restarts: bool) -> None:
        played: Unit = "match" if named("unit", unit, ("deal", "match")) == "match" else "deal"
        setup, start = setup_from(game, played, flags)
        self._seed, self._start = setup.seed, whole_number("`start`", start, 0, LAST_START)
        self._games = Games(*open_seats(setup, bots, LEARNER), size, restarts=restarts)
        spaces, self.players = self._games.spaces, setup.players
        self.actions, self.moves = spaces.moves[: spaces.actions.size], list(spaces.moves)
        self.cards, self.places, self.layout = list(spaces.cards), list(spaces.places), dict(spaces.layout)
        self.shapes = dict(spaces.shapes)
        self.words = {name: list(words) for name, words in spaces.words.items()}

    def _reseed(self, seed: object) -> None:
        self._seed = whole_number("`seed`", seed, 0, MAX_NUMBER)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "an environment cannot be copied or pickled. Make one in each process, or branch with `simcards.deal`."
        )
