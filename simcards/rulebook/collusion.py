from typing import Any

from simcards.model.bits import count
from simcards.model.cards import SUIT_WORDS
from simcards.model.fields import by_seat, field
from simcards.model.game import Moves, Seat, Seats
from simcards.model.measures import Measure, shares
from simcards.model.options import option
from simcards.model.tricks import TrickGame

PATTERNS = {"pair": "two players equal", "fewest": "all different", "odd": "three players equal"}
NOBODY = 0  # in the fields of talk a seat is written as one more than its number


def remark(partner: int, aim: int, suit: int) -> int:
    """What a player says: whom they want as partner, for how many tricks, and which suit (from 1) they ask for."""
    return 1 << 12 | partner << 8 | aim << 4 | suit


def understand(said: int) -> tuple[int, int, int]:
    return said >> 8 & 15, said >> 4 & 15, said & 15


class Collusion(TrickGame):
    """Four players, 52 cards, plain tricks. A trick scores 1, and every deal pays exactly one kind of bonus:

    - Exactly two players have equal tricks: `pair_bonus` to each of them.
    - All four differ: `fewest_bonus` to the player with fewest.
    - Three are equal: `odd_bonus` to the fourth.

    In a match only a bonus can carry a player to the `target`. Whoever would reach it without one subtracts that
    deal's tricks instead: on 95, six tricks leave 89. A bonus that is set to 0 still counts as a bonus. The match ends
    when a total reaches the target. If just one player of a pair reaches it, that player wins alone, and the partner
    is then raised to exactly the target, in second place. Subtracting and raising touch only the match's totals: a
    deal's own score is always tricks plus bonus.

    **Reading**: if both players of a pair reach the target, the higher total wins.

    Players may state aims, propose partnerships and ask for suits, but not describe their cards. Talk binds nobody,
    and changes neither what is legal nor the score.
    """

    name = "collusion"
    title = "Collusion"
    credit = "David Parlett"
    judged_by = "match"

    pair_bonus: int = option(10, "to each of exactly two players with equal tricks")
    fewest_bonus: int = option(20, "to the player with fewest tricks, when all differ")
    odd_bonus: int = option(30, "to the fourth player, when three are equal")

    pattern: str = field(fact="which bonus was paid", labels=tuple(PATTERNS))
    bonus: list[bool] = by_seat(fact="1 if the seat earned a bonus")
    pacts: int = field(fact="times that two players agreed to be partners")
    pacts_kept: int = field(fact="pacts that stood at the end, with the partners on equal tricks")

    said: list[int] = by_seat(talk=True)  # each seat's latest remark

    measures = (
        *shares("Bonus patterns", "pattern", PATTERNS),
        Measure("Pacts", "made in a deal", of="pacts"),
        Measure("Pacts", "kept to the end", of="pacts_kept", per="pacts", percent=True),
    )

    def score_range(self) -> tuple[int, int]:
        return 0, 13 + max(self.pair_bonus, self.fewest_bonus, self.odd_bonus)

    def reveal(self, move: Moves) -> None:
        self.reveal_void(move)

    def bonus_for(self, tricks: Any) -> tuple[str, Seats, int]:
        """The pattern that four counts of tricks make, who earns its bonus, and how much that is."""
        equal = 0
        for seat in range(4):
            for other in range(seat):
                if tricks[seat] == tricks[other]:
                    equal |= 1 << seat | 1 << other
        if count(equal) == 2:
            return "pair", equal, self.pair_bonus
        if count(equal) == 3:
            return "odd", 0b1111 ^ equal, self.odd_bonus
        return "fewest", sum((tricks[seat] == min(tricks)) << seat for seat in range(4)), self.fewest_bonus

    def score(self, seat: Seat) -> int:
        _, earners, bonus = self.bonus_for(self.tricks)
        return self.tricks[seat] + (bonus if earners >> seat & 1 else 0)

    def note_facts(self) -> None:
        self.pattern, earners, _ = self.bonus_for(self.tricks)
        for seat in self.seats:
            self.bonus[seat] = earners >> seat & 1 != 0
            if self.watching and self.partner(seat) > seat + 1:
                self.pacts_kept += self.tricks[seat] == self.tricks[self.partner(seat) - 1]

    def total_after(self, total: int, score: int, bonus: bool) -> int:
        return total + score if bonus or total + score < self.target else total - score

    def settle(self) -> Seats:
        for seat in self.seats:
            self.totals[seat] = self.total_after(self.totals[seat], self.scores[seat], self.bonus[seat])
        if not self.match_over():
            return 0
        winners = self.leaders()
        for seat in self.seats:
            if self.bonus[seat]:
                self.totals[seat] = max(self.totals[seat], self.target)
        return winners

    def wanted(self, seat: Seat) -> int:
        """Whom a seat last asked to be its partner."""
        return understand(self.said[seat])[0]

    def partner(self, seat: Seat) -> int:
        """Two seats have a pact while each names the other."""
        wanted = self.wanted(seat)
        return wanted if wanted != NOBODY and self.wanted(wanted - 1 & 3) == seat + 1 else NOBODY

    def hear(self, remark: int) -> None:
        before = self.partner(self.turn)
        self.said[self.turn] = remark
        self.pacts += self.partner(self.turn) not in (NOBODY, before)

    def wording(self, remark: int) -> str:
        wanted, aim, suit = understand(remark)
        if wanted == NOBODY:
            words = f"I am on my own, going for {aim}."
        elif self.partner(self.turn) == wanted:
            words = f"Seat {wanted - 1}, I am going for {aim} with you."
        elif self.wanted(wanted - 1 & 3) == self.turn + 1:
            words = f"Agreed, seat {wanted - 1}: {aim} each."
        else:
            words = f"Seat {wanted - 1}, shall we take {aim} each?"
        return f"{words} Lead {SUIT_WORDS[suit - 1 & 3]}, please." if suit else words

    def explain_score(self, seat: Seat) -> str:
        pattern, earners, bonus = self.bonus_for(self.tricks)
        return f"tricks {self.tricks[seat]}" + (
            f" + bonus {bonus} ({PATTERNS[pattern]})" if earners >> seat & 1 else ""
        )
