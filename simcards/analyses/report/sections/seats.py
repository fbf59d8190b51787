"""Seats as players know them: the dealer, the leader, and so on. In a match they are those of the first deal."""

from dataclasses import dataclass

from simcards.analyses import seating
from simcards.catalog.description import Side
from simcards.model.options import Unit

DEALER = 0
ORDINALS = {2: "2nd", 3: "3rd"}


@dataclass(frozen=True)
class SeatNames:
    players: int
    leader: int | None  # the seat that always plays the first card
    unit: Unit = "deal"

    def _role(self, role: str) -> str:
        return f"first {role}" if self.unit == "match" else role

    def _names(self, seat: int) -> tuple[str, str]:
        """One for a chart, and one for a sentence."""
        dealer, leader = self._role("dealer"), self._role("leader")
        if seat == DEALER:
            return dealer, f"the {dealer}"
        if seat == self.leader:
            return leader, f"the {leader}"
        if self.players == 2:
            return f"{dealer}'s rival", f"the {dealer}'s rival"
        if seat in (1, self.players - 1):
            place = f"{dealer}'s {'left' if seat == 1 else 'right'}"
            return place, f"the player on the {place}"
        if 2 * seat == self.players:
            return f"opposite {dealer}", f"the player opposite the {dealer}"
        ordinal = ORDINALS.get(seat, f"{seat}th")
        return f"{ordinal} after {dealer}", f"the {ordinal} player after the {dealer}"

    def _side(self, side: Side) -> str:
        if DEALER in side:
            return f"{self._role('dealer')}'s side"
        if self.leader in side:
            return f"{self._role('leader')}'s side"
        return f"side on the {self._role('dealer')}'s left" if 1 in side else f"side of seat {side[0]}"

    def name(self, side: Side) -> str:
        """Like "dealer" or "leader's side"."""
        return self._names(side[0])[0] if len(side) == 1 else self._side(side)

    def label(self, side: Side) -> str:
        """With the numbers that other commands use: "dealer (seat 0)"."""
        return f"{self.name(side)} ({seating.seats(side)})"

    def subject(self, side: Side) -> str:
        """For a sentence: "the player on the dealer's left"."""
        return self._names(side[0])[1] if len(side) == 1 else f"the {self._side(side)}"
