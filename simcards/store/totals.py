"""Sums of stored rows, as the engine would have given them."""

import logging

import polars as pl

from simcards.catalog.description import Description
from simcards.runner.sums import OddScore

log = logging.getLogger("simcards")


def first_odd_score(rows: pl.DataFrame, about: Description) -> OddScore | None:
    """The first score outside the game's `score_range`. The rows of matches do not show the scores of their deals."""
    if about.score_range is None or about.unit != "deal":
        return None
    least, most = about.score_range
    found = []
    for seat in range(about.players):
        scores = rows[f"score_{seat}"].to_numpy()
        outside = (scores < least) | (scores > most)
        if outside.any():
            place = int(outside.argmax())
            found.append(OddScore(rows[place, "deal"], seat, int(scores[place])))
    return min(found, default=None)


def warn_of(odd: OddScore | None) -> None:
    if odd is not None:
        log.warning(f"Seat {odd.seat} scores {odd.score} in the stored deal {odd.number}, outside `score_range`.")
