"""Tasks that look at single moves: how many were legal, and what the best one was worth."""

from dataclasses import dataclass

import numpy as np

from simcards.engine import job as codes
from simcards.model import rng
from simcards.model.game import decision_named
from simcards.run.consultant import Consultant, Playouts
from simcards.run.logs import choice_counts, logged_games
from simcards.run.referee import Deal, Referee
from simcards.run.setup import Setup
from simcards.run.specs import Chooser
from simcards.stats.estimates import Moments
from simcards.support.arrays import Int64s, StopFlag


def has_chance(setup: Setup) -> bool:
    return any(kind.chance for kind in setup.edition.game.decisions)


def legal_counts(setup: Setup, first: int, count: int, stop: StopFlag | None = None) -> Int64s:
    """A row for each deal, with how many moves were legal at each move of a player, and 0 once it is over.

    The engine's log does not say which moves chance made, so the deals of a game that has any are replayed in Python.
    """
    if not has_chance(setup):
        return choice_counts(setup, first, count, stop)
    by_chance = {kind.name for kind in setup.edition.game.decisions if kind.chance}
    rows = []
    for (deal,) in logged_games(setup, first, count, stop):
        rows.append([move.choices for move in deal.moves if move.decision not in by_chance])
    counts = np.zeros((count, max(map(len, rows))), dtype=np.int64)
    for padded, row in zip(counts, rows, strict=True):
        padded[: len(row)] = row
    return counts


@dataclass(frozen=True)
class Counting:
    """A task that gives `legal_counts`."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        return legal_counts(self.setups[0], first, count, stop)


@dataclass(frozen=True)
class Appraising:
    """A task: at one real choice of each deal, the points that the best-looking move gains over an average one."""

    setup: Setup
    worlds: int

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.setup, self.setup.with_bots(f"mc:{self.worlds}")

    def _position(self, consultant: Consultant, deal: Deal, number: int) -> Referee | None:
        """The deal, played up to one of its real choices, picked at random. None if it had no choice."""
        game = self.setup.edition.game
        real_choices = [
            place
            for place, move in enumerate(deal.moves)
            if move.choices > 1 and not decision_named(game, move.decision).chance
        ]
        if not real_choices:
            return None
        luck = rng.luck_at(number, self.setup.seed, 0) % 2**64
        referee = consultant.referee()
        referee.start(deal)
        for move in deal.moves[: real_choices[luck % len(real_choices)]]:
            referee.force(move)
        return referee

    def _gain(self, consultant: Consultant, position: Referee, number: int) -> float:
        """The move is picked on one sample of playouts and measured on another, so noise cannot pose as a gain.

        It is picked by what the search aims at, and measured, like an edge, in the mover's own points.
        """

        def playouts(luck: int) -> list[Playouts]:
            return consultant.values(position, Chooser(codes.MC, self.worlds), position.legal(), luck)

        aims = [found.value for found in playouts(2 * number)]
        sign = -1 if self.setup.edition.game.low_wins else 1
        fresh = [sign * found.points for found in playouts(2 * number + 1)]
        best = aims.index(max(aims))
        return (len(fresh) * fresh[best] - sum(fresh)) / (len(fresh) * self.worlds)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Moments:
        consultant, gains = Consultant(self.setup, stop), []
        for number, (deal,) in enumerate(logged_games(self.setup, first, count, stop), first):
            position = self._position(consultant, deal, number)
            if position:
                gains.append(self._gain(consultant, position, number))
        return Moments.of(np.array(gains))
