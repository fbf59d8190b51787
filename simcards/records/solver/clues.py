"""All that a position tells about its deal."""

from dataclasses import dataclass

from simcards.catalog.referee import Move, RuleBrokenError
from simcards.model.cards import Cards
from simcards.model.decisions import Seat
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.support.errors import InputError


@dataclass(frozen=True)
class Clues:
    start: Game  # as it was before this deal
    dealer: Seat
    sizes: list[int]  # of the hands as dealt
    hands: dict[Seat, Cards]  # those that are given: each as dealt, or as it is now
    moves: list[Move]
    asker: Seat | None  # None for whoever is to move
    seen: list[Cards]  # what the asker saw though no move names it, in order; each has every copy of its card

    def name(self, card: Cards) -> str:
        return pack_of(type(self.start)).names(card)[0]

    def hand_over(self, game: Game) -> None:
        """Requires that the asker is to move in this game. Where all decide at once, anyone may ask first."""
        if game.over:
            raise InputError("the deal is over, so there is no move to advise on. `check` scores a finished deal.")
        decision = decision_named(type(game), game.decision)
        if decision.chance and self.asker in (None, game.turn):
            raise InputError(f"the next move, `{decision.name}`, is made by the shuffle. Add it to the moves.")
        if self.asker is not None and decision.sealed:
            game.turn = self.asker
        if self.asker not in (None, game.turn):
            raise RuleBrokenError(f"it is the turn of seat {game.turn}, not of seat {self.asker}")
        if game.turn not in self.hands:
            raise InputError(f"it is the turn of seat {game.turn}, whose hand is not given.")
