"""Counts how often a bot takes each word or number, and how often another policy finds that clearly better."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simcards.catalog.referee import Deal, Move, Referee, move_text
from simcards.catalog.setup import Setup
from simcards.learning.training import BARRIER
from simcards.model.bits import each
from simcards.model.game import decision_named
from simcards.scheduler.logs import logged_games, replaying
from simcards.stats.estimates import SHARE, Estimate, RatioSums
from simcards.stepping.bot_query import BotQuery
from simcards.support.arrays import StopFlag

# An option is neglected if it is missed in this share of the positions, and once for so many times that it is taken.
LEAST_BETTER, TAKEN_FOR_A_MISS = 0.005, 4
LEGAL, TAKEN, BETTER = range(3)
Tally = Counter[tuple[str, int]]  # of one game, by a move's text and one of those three


@dataclass(frozen=True)
class Option:
    """One word of one decision, in the positions where a seat could take it or another."""

    move: str
    positions: int
    share: float | None  # in which the bot takes it
    better: Estimate  # the share in which the bot does not, and the judge clearly would

    @property
    def is_neglected(self) -> bool:
        return self.better.mean >= max(LEAST_BETTER, (self.share or 0) / TAKEN_FOR_A_MISS)


def words_of(setup: Setup) -> list[str]:
    game = setup.definition.game
    kinds = [kind for kind in game.decisions if not kind.chance]
    return [move_text(game, kind.name, word) for kind in kinds for word in each(kind.any)]


@dataclass(frozen=True)
class Tallying:
    """A task that plays games, and asks the `judge`, which is a policy, about each choice among words."""

    setup: Setup
    judge: str

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.setup, self.setup.with_bots([self.judge])

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Tally]:
        query, played = BotQuery(self.setups[1], stop), logged_games(self.setup, first, count, stop)
        with replaying(self.setup):
            return [Counter(self._marks(query, deals)) for deals in played]

    def _marks(self, query: BotQuery, deals: list[Deal]) -> Iterator[tuple[str, int]]:
        referee = Referee(self.setup.new_game())
        for deal in deals:
            referee.start(deal)
            for move in deal.moves:
                kind = decision_named(type(referee.game), move.decision)
                if kind.words and not kind.chance and referee.legal().bit_count() > 1:
                    yield from self._marks_of_choice(query, referee, move)
                referee.force(move)
            referee.finish()

    @staticmethod
    def _marks_of_choice(query: BotQuery, referee: Referee, made: Move) -> Iterator[tuple[str, int]]:
        """The judge's favourite is clearly better if the move made is beyond the barrier, which is as good as never."""
        game, logits = type(referee.game), query.logits(referee)
        yield from ((move_text(game, made.decision, word), LEGAL) for word in logits)
        yield move_text(game, made.decision, made.bit), TAKEN
        favourite = max(logits, key=logits.__getitem__)
        if logits[favourite] - logits[made.bit] > BARRIER:
            yield move_text(game, made.decision, favourite), BETTER


def options_in(setup: Setup, tallies: list[Tally]) -> list[Option]:
    """Sums up each word. The choices of one game are not independent, so a game is one observation."""
    found = []
    for move in words_of(setup):
        legal, taken, better = (np.array([one[move, mark] for one in tallies]) for mark in (LEGAL, TAKEN, BETTER))
        positions = int(legal.sum())
        share = int(taken.sum()) / positions if positions else None
        found.append(Option(move, positions, share, RatioSums.of(better, legal).estimate(SHARE)))
    return found
