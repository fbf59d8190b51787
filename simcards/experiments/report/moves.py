"""Tasks that look at single moves: how many were legal, and what the best one was worth."""

from dataclasses import dataclass

import numpy as np

from simcards.engine import job as codes
from simcards.model import rng
from simcards.run.consultant import Consultant
from simcards.run.logs import choice_counts, logged_games
from simcards.run.referee import Deal, Referee, decision_named
from simcards.run.setup import Setup
from simcards.run.specs import Chooser
from simcards.stats.estimates import Moments
from simcards.support.arrays import Int64s, StopFlag


@dataclass(frozen=True)
class Counting:
    """A task: a row for each deal, with how many moves were legal at each of its moves, and 0 once it is over."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        return choice_counts(self.setups[0], first, count, stop)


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
        luck = rng.word(number, self.setup.seed, 0) % 2**64
        referee = consultant.referee()
        referee.start(deal)
        for move in deal.moves[: real_choices[luck % len(real_choices)]]:
            referee.force(move)
        return referee

    def _gain(self, consultant: Consultant, position: Referee, number: int) -> float:
        """The move is picked on one sample of playouts and measured on another, so noise cannot pose as a gain."""

        def totals(luck: int) -> list[int]:
            found = consultant.values(position, Chooser(codes.MC, self.worlds), position.legal(), luck)
            return [playouts.value for playouts in found]

        picking, fresh = totals(2 * number), totals(2 * number + 1)
        best = picking.index(max(picking))
        return (len(fresh) * fresh[best] - sum(fresh)) / (len(fresh) * self.worlds)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Moments:
        consultant, gains = Consultant(self.setup, stop), []
        for number, (deal,) in enumerate(logged_games(self.setup, first, count, stop), first):
            position = self._position(consultant, deal, number)
            if position:
                gains.append(self._gain(consultant, position, number))
        return Moments.of(np.array(gains))
