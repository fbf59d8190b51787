import re
from collections.abc import Sequence

import simcards.plugin as sc

EVERYONE = 0b1111
NOBODY = -1  # in place of a partner
ANYBODY = 4  # in an offer that is open to all
NO_SUIT = -1  # in place of a suit's number
SPOKEN = 1 << 12  # set in every remark, since 0 is silence
PART = 15  # each of a remark's three parts takes four bits


def remark(partner: sc.Seat, aim: int, suit: int) -> int:
    """Encodes what a player says: whom they want as partner, for how many tricks, and which suit they ask for."""
    return SPOKEN | partner + 1 << 8 | aim << 4 | suit + 1


def partner_in(said: int) -> sc.Seat:
    return (said >> 8 & PART) - 1


def aim_in(said: int) -> int:
    return said >> 4 & PART


def suit_in(said: int) -> int:
    return (said & PART) - 1


class PactTalk(sc.Talk):
    """Two seats have a pact while each names the other."""

    # The three parts of each seat's latest remark.
    invited: list[sc.Seats] = sc.by_seat(talk=True)  # one seat, or EVERYONE, or none
    aims: list[int] = sc.by_seat(talk=True)
    asked: list[sc.Cards] = sc.by_seat(talk=True)  # a suit, or none
    behind: list[int] = sc.by_seat(talk=True)  # the tricks by which a seat trails its partner
    pacts: int  # a fact of the game

    def wanted(self, seat: sc.Seat) -> sc.Seat:
        """Says whom a seat last asked to be its partner."""
        invited = self.invited[seat]
        if invited == EVERYONE:
            return ANYBODY
        return sc.position(invited) if invited else NOBODY

    def last_remark(self, seat: sc.Seat) -> int:
        suit = sc.suit_number(sc.lowest(self.asked[seat])) if self.asked[seat] else NO_SUIT
        return remark(self.wanted(seat), self.aims[seat], suit)

    def partner(self, seat: sc.Seat) -> sc.Seat:
        wanted = self.wanted(seat)
        return wanted if 0 <= wanted < ANYBODY and self.wanted(wanted % self.players) == seat else NOBODY

    def has_kept_pact(self, seat: sc.Seat) -> bool:
        """Says whether a seat has a partner, and as many tricks as they have."""
        partner = self.partner(seat)
        return partner != NOBODY and self.tricks[seat] == self.tricks[partner]

    def hear(self, remark: int) -> None:
        before, wanted, suit = self.partner(self.turn), partner_in(remark), suit_in(remark)
        self.invited[self.turn] = EVERYONE if wanted == ANYBODY else 1 << wanted + 1 >> 1
        self.aims[self.turn] = aim_in(remark)
        self.asked[self.turn] = 0 if suit == NO_SUIT else sc.SUITS[suit % len(sc.SUITS)]
        self.pacts += self.partner(self.turn) not in (NOBODY, before)
        self.compare_partners()

    def compare_partners(self) -> None:
        """Keeps `behind` up to date. A policy learns a pact far sooner from that than from the tricks."""
        for seat in self.seats:
            partner = self.partner(seat)
            self.behind[seat] = 0 if partner == NOBODY else self.tricks[partner] - self.tricks[seat]

    def wording(self, remark: int) -> str:
        wanted, aim, suit = partner_in(remark), aim_in(remark), suit_in(remark)
        if wanted == NOBODY:
            return "I am on my own now."
        if wanted == ANYBODY:
            return f"Who will take {aim} each with me?"
        to_take = 2 * aim - self.tricks[self.turn] - self.tricks[wanted]
        if to_take > self.cards_each - sum(self.tricks):  # too many for both
            sentence = f"Seat {wanted}, I am heading for {aim}."
        elif self.wanted(wanted) not in (self.turn, ANYBODY):
            sentence = f"Seat {wanted}, shall we take {aim} each?"
        elif self.wanted(self.turn) == wanted and aim == self.aims[self.turn]:
            sentence = f"Still {aim} each, seat {wanted}."
        elif aim == self.aims[wanted]:
            sentence = f"Agreed, seat {wanted}: {aim} each."
        elif self.partner(self.turn) == wanted:
            sentence = f"Seat {wanted}, make it {aim} each."
        else:
            sentence = f"Seat {wanted}, shall we take {aim} each instead?"
        if suit == NO_SUIT:
            return f"{sentence} Any suit will do." if self.asked[self.turn] else sentence
        return f"{sentence} Lead {sc.suit_name(sc.SUITS[suit % len(sc.SUITS)])}, please."

    def remark_for(self, said: str) -> int:
        """Picks a seat, a number of tricks and a suit out of any sentence, so the bots' own will do."""
        words = re.findall(r"(?:seat|with) ?[0-9]{1,9}|[0-9]{1,9}|[a-z]+", said.lower())
        seats = [int(word[len("seat") :]) for word in words if word[0].isalpha() and word[-1].isdigit()]
        aims = [int(word) for word in words if word.isdigit()]
        suits = [number for number, suit in enumerate(sc.SUITS) if sc.suit_name(suit) in words]
        if not aims and {"alone", "own"} & set(words):
            return remark(NOBODY, 0, NO_SUIT)
        if len(aims) != 1 or len(seats) > 1 or len(suits) > len(seats):
            raise sc.InputError(f"the table does not follow that. {self.how_to_talk()}")
        if seats and (seats[0] == self.turn or seats[0] not in self.seats):
            raise sc.InputError("a partner must be one of the other seats.")
        if aims[0] > self.cards_each:
            raise sc.InputError(f"there are only {self.cards_each} tricks.")
        return remark(seats[0] if seats else ANYBODY, aims[0], suits[0] if suits else NO_SUIT)

    def how_to_talk(self) -> str:
        return (
            "`say 4` offers to take 4 tricks each with anyone, and `say 4 with 2` offers that to seat 2, or accepts. "
            "`say 4 with 2, lead hearts` also asks for a suit, and `say alone` ends a pact."
        )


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

    def collect(self, seat: sc.Seat) -> None:
        if self.watching and self.pacts:
            self.compare_partners()

    def bonus_for(self, tricks: Sequence[int]) -> tuple[str, sc.Seats, int]:
        """Gives the pattern that four counts of tricks make, who earns its bonus, and how much that is."""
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
            self.pacts_kept = sum(self.has_kept_pact(seat) for seat in self.seats) // 2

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


@sc.narrator(Collusion, shows=())
class CollusionNarrator(sc.TrickNarrator[Collusion]):
    def score(self, seat: sc.Seat) -> str:
        pattern, earners, bonus = self.game.bonus_for(self.game.tricks)
        tricks = f"tricks {self.game.tricks[seat]}"
        return f"{tricks} + bonus {bonus} ({PATTERNS[pattern]})" if earners >> seat & 1 else tricks
