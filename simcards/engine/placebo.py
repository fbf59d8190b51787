"""A habit's placebo: a restriction of the same shape, with no idea behind it."""

from simcards.engine.job import Lane
from simcards.model import rng
from simcards.model.bits import count, each, position
from simcards.model.decisions import Moves


def _liking(lane: Lane, move: Moves) -> int:
    """A random number for the move, which lasts the deal. Play itself uses no negative place of this stream."""
    return rng.as_fraction(rng.luck_at(lane.a, lane.b, -1 - position(move)))


def placebo(lane: Lane, legal: Moves, allowed: Moves) -> Moves:
    """As many of the legal moves as a habit `allowed`. Like a habit, it tends to shun the same ones all deal long."""
    while count(legal) > count(allowed):
        shunned, least = 0, 1 << rng.FRACTION_BITS
        for move in each(legal):
            liking = _liking(lane, move)
            if liking < least:
                shunned, least = move, liking
        legal &= ~shunned
    return legal
