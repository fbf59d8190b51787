"""Tells which cards deals start with, without playing them."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from simcards.catalog.plugins import blaming
from simcards.catalog.setup import Setup
from simcards.compiler.backend import native
from simcards.engine import parts
from simcards.engine.blocks import Block
from simcards.engine.dealing import write_hands
from simcards.engine.job import Lane
from simcards.model.bits import count
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.scanning import functions_reached, names_used
from simcards.runner.builds import Build
from simcards.runner.jobs import new_job, next_deal, settings_for
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

COMPILED_FROM = 1 << 13  # deals at once. NumPy shuffles fewer, since they would not repay the compiling.


@dataclass(frozen=True)
class Dealing:
    """The cards that the seats are dealt in a set-up's deals, as the seed alone tells them."""

    setup: Setup
    sizes: tuple[int, ...]  # of the hands, with their fixed cards

    @staticmethod
    def of(setup: Setup) -> "Dealing":
        game = setup.definition.game
        read = {name for rule in functions_reached(game, "hand_size") for name in names_used(rule)}
        if setup.in_match and game._hands_vary and (fields := read & layout(game).fields.keys() - {"deals"}):
            raise InputError(
                f"held() cannot deal a match's cards again, since their number depends on `{min(fields)}`."
            )
        with blaming():
            return Dealing(setup, tuple(map(int.bit_count, next_deal(setup, setup.new_game(), 0).hands)))

    def limits(self, cards: Cards, seat: int) -> tuple[int, int]:
        """Gives the fewest and the most of these cards that a seat could be dealt."""
        if self.setup.in_match and self.setup.definition.game._hands_vary:
            return 0, count(cards)
        fixed = dict(self.setup.hands)
        own, shuffled = fixed.get(seat, 0), self.setup.new_game().cards & ~sum(fixed.values())
        certain, room = count(own & cards), self.sizes[seat] - count(own)
        return certain + max(room - count(shuffled & ~cards), 0), certain + min(room, count(shuffled & cards))

    def held(self, cards: Cards, numbers: Int64s, deals_before: Int64s) -> Int64s:
        """Counts how many of these cards each seat is dealt, in a row for each seat and a column for each deal. A deal
        is given by the number of its game, and by how many deals that had before it."""
        pack = self.setup.pack
        hands = np.empty((len(self.sizes), pack.int64s, len(numbers)), np.int64)
        if len(numbers) >= COMPILED_FROM and not self.setup.in_match:
            self._write_hands(hands, np.ascontiguousarray(numbers, np.int64))
        else:
            game, numbers = self.setup.new_game(), numbers.astype(object) if pack.is_big else numbers
            for game.deals in np.unique(deals_before).tolist():
                alike = deals_before == game.deals
                for seat, dealt in enumerate(next_deal(self.setup, game, cast(int, numbers[alike]), cards).hands):
                    for half, members in enumerate(pack.as_int64s(dealt)):
                        hands[seat, half, alike] = members
        hands &= np.array(pack.as_int64s(cards))[:, None]
        held: Int64s = np.bitwise_count(hands.view(np.uint64)).sum(axis=1, dtype=np.int64)
        return held

    def _write_hands(self, hands: Int64s, numbers: Int64s) -> None:
        definition, job = Build(self.setup, games=0).definition, new_job(self.setup)
        kernel = parts.kernel(definition, parts.HANDS, native.target(native.use_lanes()))
        job.set(numbers=numbers, count=len(numbers), rows=hands)
        lanes, game = Block(Lane, kernel.width), Block(definition.game, kernel.width)
        kernel.call(write_hands, job, lanes, game, settings_for(self.setup, recording=False))
