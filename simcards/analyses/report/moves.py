"""Tasks that look at single moves: how many were legal, and what the best one was worth."""

from dataclasses import dataclass

import numpy as np

from simcards.catalog.referee import Deal, Referee
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.engine import job as codes
from simcards.model import rng
from simcards.model.game import decision_named
from simcards.scheduler.logs import choice_counts, logged_deals, replaying
from simcards.stats.estimates import Moments
from simcards.stepping.bot_query import BotQuery, Playouts
from simcards.support.arrays import Int64s, StopFlag


@dataclass(frozen=True)
class Counting:
    """A task that gives `choice_counts`."""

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

    def _position(self, query: BotQuery, deal: Deal, number: int) -> Referee | None:
        """The deal, played up to one of its real choices, picked at random. None if it had no choice."""
        game = self.setup.definition.game
        real_choices = [
            place
            for place, move in enumerate(deal.moves)
            if move.choices > 1 and not decision_named(game, move.decision).chance
        ]
        if not real_choices:
            return None
        luck = rng.luck_at(number, self.setup.seed, 0) % 2**64
        referee = query.referee()
        with replaying(self.setup):
            referee.start(deal)
            for move in deal.moves[: real_choices[luck % len(real_choices)]]:
                referee.play(move)
        return referee

    def _gain(self, query: BotQuery, position: Referee, number: int) -> float:
        """The move is picked on one sample of playouts and measured on another, so noise cannot pose as a gain.

        It is picked by what the search aims at, and measured, like an edge, in the mover's own points.
        """

        def playouts(luck: int) -> list[Playouts]:
            return query.values(position, Chooser(codes.MC, self.worlds), position.legal(), luck)

        aims = [found.value for found in playouts(2 * number)]
        sign = -1 if self.setup.definition.game.low_wins else 1
        fresh = [sign * found.points for found in playouts(2 * number + 1)]
        best = aims.index(max(aims))
        return (len(fresh) * fresh[best] - sum(fresh)) / (len(fresh) * self.worlds)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Moments:
        query, gains = BotQuery(self.setup, stop), []
        for number, deal in enumerate(logged_deals(self.setup, first, count, stop), first):
            position = self._position(query, deal, number)
            if position:
                gains.append(self._gain(query, position, number))
        return Moments.of(np.array(gains))
