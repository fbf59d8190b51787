"""Finds, before any game is played, those that a condition could keep, so that no others need be played.

The condition is evaluated with only the game's number, and so its cards. What depends on the play is then a fault. A
game is left out if the condition still has an answer, and that is not true: no play could change it, or make it fail.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup
from simcards.query.evaluation import Expression
from simcards.query.tables import HERO, hero_columns_in, seen_from
from simcards.query.tree import DEAL
from simcards.support.arrays import Int64s

SAMPLE = 1024  # games, which show roughly how many a condition rules out
LARGEST_SHARE = 0.5  # if more than this must be played anyway, screening does not pay
LEAST_EFFORT = 1 << 21  # nor does it in a run of fewer random moves, which takes some milliseconds


@dataclass(frozen=True)
class Screen:
    """A test that all games pass which `where` keeps or has no answer for, with a hero in any seat."""

    where: Expression | None = None
    hero_seats: int = 0  # how many seats the hero may take, if `where` names it
    unit: str = DEAL
    share: float = 1  # of the games that pass, roughly

    @staticmethod
    def of(where: Expression | None, setups: tuple[Setup, ...], games: float = math.inf) -> "Screen":
        """Makes the screen for a run of these line-ups. A Python bot may keep state, so it plays every game."""
        setup = setups[0]
        if where is None or not (where.reads_cards or setup.unit in where.columns):
            return Screen()
        is_short = games * sum(map(effort, setups)) < LEAST_EFFORT
        if is_short or any(line_up.python_bots for line_up in setups):
            return Screen()
        screen = Screen(where, setup.players if HERO in hero_columns_in(where, setup) else 0, setup.unit)
        share = (len(screen.passing(range(SAMPLE))) + 1) / SAMPLE
        return replace(screen, share=share) if share <= LARGEST_SHARE else Screen()

    def passing(self, chunk: range) -> Int64s:
        """Returns the numbers of the games of a chunk that must be played."""
        numbers = np.arange(chunk.start, chunk.stop, dtype=np.int64)
        if self.where is None:
            return numbers
        rows = pl.DataFrame({self.unit: numbers})
        views = [seen_from(seat, rows, {HERO: ""}) for seat in range(self.hero_seats)] or [rows]
        passes = np.zeros(len(chunk), np.bool_)
        for kept, unanswered in map(self.where.select, views):
            passes |= kept | unanswered
        return numbers[passes]


def numbered_rows(setup: Setup, numbers: Int64s) -> pl.DataFrame:
    """Returns rows of games that are not played. They serve an expression that asks only about the cards."""
    return pl.DataFrame({setup.unit: numbers})
