from collections.abc import Sequence

import simcards.plugin as sc
from simcards.rulebook.collusion_talk import PactTalk

EVERYONE = 0b1111
PATTERNS = {"pair": "two players equal", "fewest": "all different", "odd": "three players equal"}


class Collusion(PactTalk, sc.TrickGame):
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

    pair_bonus: int = sc.option(10, "to each of exactly two players with equal tricks")
    fewest_bonus: int = sc.option(20, "to the player with fewest tricks, when all differ")
    odd_bonus: int = sc.option(30, "to the fourth player, when three are equal")

    pattern: str = sc.field(fact="which bonus was paid", labels=tuple(PATTERNS))
    bonus: list[bool] = sc.by_seat(fact="1 if the seat earned a bonus")
    pacts: int = sc.field(fact="times that two players agreed to be partners")
    pacts_kept: int = sc.field(fact="pacts that stood at the end, with the partners on equal tricks")

    measures = (
        *sc.shares("Bonus patterns", "pattern", PATTERNS),
        sc.Measure("Pacts", "made in a deal", of="pacts"),
        sc.Measure("Pacts", "kept to the end", of="pacts_kept", per="pacts", percent=True),
    )

    def score_range(self) -> tuple[int, int]:
        return 0, self.cards_each + max(self.pair_bonus, self.fewest_bonus, self.odd_bonus)

    def bonus_for(self, tricks: Sequence[int]) -> tuple[str, sc.Seats, int]:
        """The pattern that four counts of tricks make, who earns its bonus, and how much that is."""
        equal = 0
        for seat in self.seats:
            for other in range(seat):
                if tricks[seat] == tricks[other]:
                    equal |= 1 << seat | 1 << other
        if sc.count(equal) == 2:
            return "pair", equal, self.pair_bonus
        if sc.count(equal) == 3:
            return "odd", EVERYONE ^ equal, self.odd_bonus
        fewest = sum((tricks[seat] == min(tricks)) << seat for seat in self.seats)
        return "fewest", fewest, self.fewest_bonus

    def score(self, seat: sc.Seat) -> int:
        _, earners, bonus = self.bonus_for(self.tricks)
        return self.tricks[seat] + (bonus if earners >> seat & 1 else 0)

    def note_facts(self) -> None:
        self.pattern, earners, _ = self.bonus_for(self.tricks)
        for seat in self.seats:
            self.bonus[seat] = earners >> seat & 1 != 0
        if self.watching:
            self.pacts_kept = self.count_kept_pacts()

    def total_after(self, total: int, score: int, bonus: bool) -> int:
        return total + score if bonus or total + score < self.target else total - score

    def settle(self) -> sc.Seats:
        for seat in self.seats:
            self.totals[seat] = self.total_after(self.totals[seat], self.scores[seat], self.bonus[seat])
        if not self.match_over():
            return 0
        winners = self.leaders()
        for seat in self.seats:
            if self.bonus[seat]:
                self.totals[seat] = max(self.totals[seat], self.target)
        return winners


sc.hints(Collusion, reveal=sc.reveal_void)
