"""Asks bots about one position: for their move, for each move's value, or for a world that fits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simcards.engine import job as codes
from simcards.engine import searching
from simcards.engine.kernel import kernel, settings_of
from simcards.model import rng
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.fields import MAX_SEATS, as_int64, layout
from simcards.model.game import Moves
from simcards.run.play import JOB, LANE, StoppedError, chooser_words, raise_faults, tree_size
from simcards.run.referee import Referee
from simcards.run.setup import Setup
from simcards.run.specs import Chooser
from simcards.search.layout import JUST_SAMPLE, MOVES, J, T
from simcards.search.searcher import Searcher
from simcards.support.arrays import Int64s, StopFlag


@dataclass(frozen=True)
class Playouts:
    """What a search found for one move."""

    move: Moves
    tries: int
    value: int  # the sum of what the bot maximises
    points: int
    point_squares: int
    products: dict[Moves, int]  # of its values with each other move's, where all were played in the same worlds


class Consultant:
    """One thread's means of asking the bots of a set-up."""

    def __init__(self, setup: Setup, stop: StopFlag | None = None) -> None:
        self.setup, self.engine = setup, kernel(setup.edition, False)
        self.stop = np.zeros(1, dtype=np.int64) if stop is None else stop
        self.searcher = Searcher(setup.edition, setup.new_game(), tree_size(setup), self.stop)
        self.job = np.zeros(JOB.size, dtype=np.int64)
        self.job[JOB.span("budgets")] = chooser_words(setup, budgets=True)
        self.searcher.attach(self.job)

    def _frames(self, referee: Referee, luck: int) -> tuple[Int64s, Int64s]:
        game, shape = referee.game, layout(self.setup.edition.game)
        words = [0] * shape.size
        for name, spec in shape.fields.items():
            values = getattr(game, name) if spec.size else [getattr(game, name)]
            words[shape.slots[name] : shape.slots[name] + len(values)] = map(as_int64, values)
        table = np.zeros(LANE.size, dtype=np.int64)
        table[[T.a, T.b]] = [as_int64(word) for word in rng.stream(self.setup.seed, luck, rng.RANDOM_PLAY, 0)]
        table[T.plays : T.plays + game.players] = referee.plays
        return table, np.array(words, dtype=np.int64)

    def _check(self, table: Int64s) -> None:
        if self.stop[0]:
            raise StoppedError
        complaint = self.job[J.complaint] or self.searcher.job[J.complaint]
        raise_faults(self.setup, self.engine, complaint, table[T.fault], "in this position", table[T.culprit])

    def move(self, referee: Referee, luck: int = 0) -> tuple[Moves, Moves]:
        """The move of the bot in the seat to move, and the moves that its habits allowed."""
        table, game = self._frames(referee, luck)
        table[LANE.span("choosers")] = chooser_words(self.setup)
        self.engine.call(searching.suggest, self.job, table, game, settings_of(referee.game))
        self._check(table)
        return int(table[T.move]), int(table[T.legal])

    def _search(self, referee: Referee, chooser: Chooser, moves: Moves, luck: int) -> Int64s:
        table, game = self._frames(referee, luck)
        table[[T.chooser, T.budget, T.legal]] = chooser.bot, chooser.budget, moves
        self.searcher.ask(self.job, table, game)
        return table

    def values(self, referee: Referee, chooser: Chooser, moves: Moves, luck: int = 0) -> list[Playouts]:
        """Every move gets an equal share of the search, so that their values can be compared."""
        if chooser.bot == codes.ISMCTS and moves.bit_count() > 1:
            return [self.values(referee, chooser, move, luck)[0] for move in each(moves)]
        work: Any = self.searcher.work
        work["exhaustive"] = 1
        self._check(self._search(referee, chooser, moves, luck))
        work["exhaustive"] = 0
        listed = list(each(moves))
        rows = zip(*(work[name].tolist() for name in ("tries", "sums", "points", "point_squares")), strict=True)
        products = work["products"].reshape(MOVES, MOVES).tolist() if chooser.bot == codes.EXPERT else [[]] * MOVES
        return [
            Playouts(move, *sums, dict(zip(listed, row, strict=False)))  # type: ignore[call-arg]
            for move, sums, row in zip(listed, rows, products, strict=False)
        ]

    def world(self, referee: Referee, luck: int = 0) -> tuple[list[Cards], Cards] | None:
        """Hands and undealt cards that fit all that the seat to move has seen; None if there are none."""
        table = self._search(referee, Chooser(JUST_SAMPLE), 1, luck)
        if table[T.fault] == codes.NO_WORLD:
            return None
        self._check(table)
        world = self.searcher.work["world"].tolist()
        return world[: referee.game.players], world[MAX_SEATS]
