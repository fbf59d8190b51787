"""Asks bots about one position: for their move, for each move's value, or for a world that fits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simcards.core import job as codes
from simcards.core import rng
from simcards.core.bits import each
from simcards.core.cards import Cards
from simcards.core.engine import searching
from simcards.core.engine.kernel import Words, kernel, settings_of
from simcards.core.fields import MAX_SEATS, as_word, layout
from simcards.core.game import Moves
from simcards.players.layout import JUST_SAMPLE, MOVES, J, T
from simcards.players.searcher import Searcher
from simcards.players.specs import Policy
from simcards.run.play import JOB, TABLE, StoppedError, policy_words, raise_faults, tree_size
from simcards.run.referee import Referee
from simcards.run.setup import Setup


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

    def __init__(self, setup: Setup, stop: Words | None = None) -> None:
        self.setup, self.engine = setup, kernel(setup.edition, False)
        self.stop = np.zeros(1, dtype=np.int64) if stop is None else stop
        self.searcher = Searcher(setup.edition, setup.new_game(), tree_size(setup), self.stop)
        self.job = np.zeros(JOB.size, dtype=np.int64)
        self.job[JOB.span("budgets")] = policy_words(setup, budgets=True)
        self.searcher.attach(self.job)

    def _frames(self, referee: Referee, luck: int) -> tuple[Words, Words]:
        game, shape = referee.game, layout(self.setup.edition.game)
        words = [0] * shape.size
        for name, spec in shape.fields.items():
            values = getattr(game, name) if spec.size else [getattr(game, name)]
            words[shape.slots[name] : shape.slots[name] + len(values)] = map(as_word, values)
        table = np.zeros(TABLE.size, dtype=np.int64)
        table[[T.a, T.b]] = [as_word(word) for word in rng.stream(self.setup.seed, luck, rng.RANDOM_PLAY, 0)]
        table[T.plays : T.plays + game.players] = referee.plays
        return table, np.array(words, dtype=np.int64)

    def _check(self, table: Words) -> None:
        if self.stop[0]:
            raise StoppedError
        complaint = self.job[J.complaint] or self.searcher.job[J.complaint]
        raise_faults(self.setup, self.engine, complaint, table[T.fault], "in this position", table[T.culprit])

    def move(self, referee: Referee, luck: int = 0) -> tuple[Moves, Moves]:
        """The move of the bot in the seat to move, and the moves that its habits allowed."""
        table, game = self._frames(referee, luck)
        table[TABLE.span("policies")] = policy_words(self.setup)
        self.engine.call(searching.suggest, self.job, table, game, settings_of(referee.game))
        self._check(table)
        return int(table[T.move]), int(table[T.legal])

    def _search(self, referee: Referee, policy: Policy, moves: Moves, luck: int) -> Words:
        table, game = self._frames(referee, luck)
        table[[T.policy, T.budget, T.legal]] = policy.bot, policy.budget, moves
        self.searcher.ask(self.job, table, game)
        return table

    def values(self, referee: Referee, policy: Policy, moves: Moves, luck: int = 0) -> list[Playouts]:
        """Every move gets an equal share of the search, so that their values can be compared."""
        if policy.bot == codes.ISMCTS and moves.bit_count() > 1:
            return [self.values(referee, policy, move, luck)[0] for move in each(moves)]
        work: Any = self.searcher.work
        work["exhaustive"] = 1
        self._check(self._search(referee, policy, moves, luck))
        work["exhaustive"] = 0
        listed = list(each(moves))
        rows = zip(*(work[name].tolist() for name in ("tries", "sums", "points", "point_squares")), strict=True)
        products = work["products"].reshape(MOVES, MOVES).tolist() if policy.bot == codes.EXPERT else [[]] * MOVES
        return [
            Playouts(move, *sums, dict(zip(listed, row, strict=False)))  # type: ignore[call-arg]
            for move, sums, row in zip(listed, rows, products, strict=False)
        ]

    def world(self, referee: Referee, luck: int = 0) -> tuple[list[Cards], Cards] | None:
        """Hands and undealt cards that fit all that the seat to move has seen; None if there are none."""
        table = self._search(referee, Policy(JUST_SAMPLE), 1, luck)
        if table[T.fault] == codes.NO_WORLD:
            return None
        self._check(table)
        world = self.searcher.work["world"].tolist()
        return world[: referee.game.players], world[MAX_SEATS]
