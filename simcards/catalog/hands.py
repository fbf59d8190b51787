"""The cards that seats are dealt in single deals, worked out from the seed alone. Nothing is compiled or played."""

from dataclasses import dataclass
from itertools import accumulate
from typing import cast

import numpy as np

from simcards.catalog.referee import Referee
from simcards.catalog.registry import blaming
from simcards.catalog.setup import Setup
from simcards.engine.dealing import CARDS_A_NUMBER
from simcards.model import rng
from simcards.model.cards import Cards
from simcards.support.arrays import Int64s

BLOCK = 1 << 13  # deals that are shuffled together; their arrays fit in the CPU's cache


@dataclass(frozen=True)
class Dealing:
    """All that decides the cards of deal K. It shuffles as `engine.dealing` does, on arrays of deals."""

    seed: int
    shuffled: tuple[Cards, ...]  # the cards that `--hand` does not fix, in the order of a new pack
    fixed: tuple[Cards, ...]  # by seat
    sizes: tuple[int, ...]  # of the hands, with their fixed cards

    @staticmethod
    def of(setup: Setup) -> "Dealing":
        game, fixed = setup.new_game(), dict(setup.hands)
        with blaming(setup.plugins):
            sizes = Referee(game).hand_sizes(dealer=0)
        shuffled = setup.pack.in_order(game.cards & ~sum(fixed.values()))
        return Dealing(setup.seed, tuple(shuffled), tuple(fixed.get(seat, 0) for seat in game.seats), tuple(sizes))

    @property
    def _rooms(self) -> list[int]:
        """How many of the shuffled cards each seat gets."""
        return [size - fixed.bit_count() for size, fixed in zip(self.sizes, self.fixed, strict=True)]

    def limits(self, cards: Cards, seat: int) -> tuple[int, int]:
        """The fewest and the most of these cards that a seat could be dealt."""
        certain, room = (self.fixed[seat] & cards).bit_count(), self._rooms[seat]
        wanted = (sum(self.shuffled) & cards).bit_count()
        return certain + max(room - (len(self.shuffled) - wanted), 0), certain + min(room, wanted)

    def held(self, cards: Cards, numbers: Int64s) -> Int64s:
        """How many of these cards each seat is dealt: a row for each seat, and a column for each of the deals."""
        blocks = [self._shuffled_to(cards, numbers[first : first + BLOCK]) for first in range(0, len(numbers), BLOCK)]
        certain = np.array([[(fixed & cards).bit_count()] for fixed in self.fixed], dtype=np.int64)
        return certain + np.concatenate(blocks, axis=1)

    def _shuffled_to(self, cards: Cards, numbers: Int64s) -> Int64s:
        """A card goes to the first seat whose cumulative room exceeds its draw."""
        room = np.repeat(np.array(list(accumulate(self._rooms)), dtype=np.int8)[:, None], len(numbers), axis=1)
        up_to_seat = np.zeros_like(room)  # how many of the cards went to this seat or an earlier one
        a, b = rng.stream(self.seed, _as_number(numbers), rng.DEALING, 0)
        last = max((place for place, card in enumerate(self.shuffled) if card & cards), default=-1)
        for place, card in enumerate(self.shuffled[: last + 1]):
            if place % CARDS_A_NUMBER == 0:
                fraction = rng.as_fraction(rng.luck_at(a, b, _as_number(np.array([place // CARDS_A_NUMBER]))))
            draw, fraction = rng.draw_from(fraction, len(self.shuffled) - place)
            taken = np.asarray(draw, dtype=np.int8) < room
            room -= taken
            if card & cards:
                up_to_seat += taken
        return np.diff(up_to_seat, axis=0, prepend=0).astype(np.int64)


def _as_number(values: Int64s) -> int:
    """The functions of `rng` are typed for one number, and work on an array, whose int64s wrap as compiled ones do."""
    return cast(int, values)
