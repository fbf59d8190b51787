from collections.abc import Sequence

import simcards.plugin as sc

JOKER = sc.card("X1")
GIVE = sc.Decision("give", ("0", "1", "2"))
EVERYONE = 0b111
GIFTS = {"self": "kept", "left": "given to the left", "right": "given to the right"}


def goose(trick: sc.Cards) -> sc.Cards:
    """Gives the odd card out of three."""
    alone = trick & ~sc.suits_with(trick, 2)
    if not alone:
        return sc.lowest(trick ^ sc.lowest(trick))
    if sc.count(alone) == 1:
        return alone
    return trick & sc.BLACK if sc.count(trick & sc.BLACK) == 1 else trick & ~sc.BLACK


def raw_score(own_tricks: int, tricks_on_the_right: int) -> int:
    return own_tricks + 2 * tricks_on_the_right


def in_the_middle(own: int, other: int, third: int) -> bool:
    return min(other, third) < own < max(other, third)


class Gooseberry(sc.TrickGame):
    """Three players get 11 cards each from the 7 to the Ace of each suit and one Joker, `X1`. Follow suit if you can.
    A trick goes to its odd card out, the goose, whose player leads next:

    - One suit: the middle rank. `JS 9S QS` goes to `JS`.
    - Two suits: the card alone in its suit, which can be the card led. `QH AD 7H` goes to `AD`.
    - Three suits: the card alone in its colour. `JC 9S KH` goes to `KH`.

    The holder of the Joker must play it the first time they cannot follow suit, and never while they can. It may be led
    only as a last card. It always wins, and when the trick is complete its player gives the trick to any seat, their
    own included (`give:0`, `give:1`, `give:2`). That seat leads next.

    **Reading**: the last trick can be given away too.

    You score your own tricks plus twice those of the player on your right, and the middle score of the three earns
    `bonus` more. Tricks 5, 4, 2 make 9, 14, 10, and so score 9, 14, 20.

    A match ends after the deal in which a total reaches `target`. With `winner=odd-out`, as in the book, one player
    who reaches it wins, and if two do, the third wins. With `winner=middle`, as on Parlett's site, the middle total
    wins; if two totals tie, the third player; if all tie, all.

    **Reading**: the book does not say who wins when all three reach the target together. `middle` then decides.
    """

    name = "gooseberry"
    title = "Gooseberry Fool"
    credit = "David Parlett"
    player_counts = (3,)
    default_players = 3
    judged_by = "match"
    decisions = (sc.PLAY, GIVE)

    bonus: int = sc.option(10, "for the middle score")
    winner: str = sc.option("odd-out", "who wins a match", choices=("odd-out", "middle"), only="match")

    second: sc.Cards = sc.field()  # the second card of the trick
    raw: list[int] = sc.by_seat(fact="the score before the bonus")
    middle_geese: int = sc.field(fact="tricks of one suit")
    suit_geese: int = sc.field(fact="tricks of two suits")
    colour_geese: int = sc.field(fact="tricks of three suits")
    gift: str = sc.field(fact="where the Joker's trick went", labels=tuple(GIFTS))

    measures = (
        sc.Measure("Geese in a deal", "the middle rank", of="middle_geese"),
        sc.Measure("Geese in a deal", "alone in its suit", of="suit_geese"),
        sc.Measure("Geese in a deal", "alone in its colour", of="colour_geese"),
        *sc.shares("The Joker's trick", "gift", GIFTS),
    )

    def pack(self) -> sc.Cards:
        return sc.ranks("789TJQKA") | JOKER

    def score_range(self) -> tuple[int, int]:
        return 0, 22 + self.bonus

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "give":
            return GIVE.any
        if self.laid == 0:
            return hand & ~JOKER or hand
        return hand & self.led or hand & JOKER or hand

    def play(self, move: sc.Moves) -> None:
        if self.decision == "give":
            self.give_away(sc.position(move))
        else:
            if self.laid == 1:
                self.second = move
            super().play(move)

    def give_away(self, seat: sc.Seat) -> None:
        """Gives the Joker's trick to a seat."""
        neighbour = "left" if seat == self.left(self.turn) else "right"
        self.gift = "self" if seat == self.turn else neighbour
        self.decision = "play"
        self.give_trick(seat)

    def player_of(self, card: sc.Cards) -> sc.Seat:
        """Finds who played a card of the trick that has just been completed."""
        if card == self.top:
            return self.taker
        return self.left(self.taker) if card == self.second else self.turn

    def beats(self, card: sc.Cards) -> bool:
        """No card wins before the trick is complete, so `top` and `taker` stay the card led and its player."""
        return False

    def complete_trick(self) -> None:
        odd = self.trick & JOKER or goose(self.trick)
        self.turn = self.player_of(odd)
        if odd == JOKER:
            self.decision = "give"
        else:
            suits = sc.count_suits(self.trick)
            self.middle_geese += suits == 1
            self.suit_geese += suits == 2
            self.colour_geese += suits == 3
            self.give_trick(self.turn)

    def score_of(self, own: int, left: int, right: int) -> int:
        """Gives a seat's score, from its tricks and its neighbours'."""
        raw = raw_score(own, right)
        return raw + self.bonus if in_the_middle(raw, raw_score(left, own), raw_score(right, left)) else raw

    def score(self, seat: sc.Seat) -> int:
        return self.score_of(self.tricks[seat], self.tricks[self.left(seat)], self.tricks[self.right(seat)])

    def note_facts(self) -> None:
        for seat in self.seats:
            self.raw[seat] = raw_score(self.tricks[seat], self.tricks[self.right(seat)])

    def winners_with(self, totals: Sequence[int]) -> sc.Seats:
        """Says who wins with these totals. Short of the target, `odd-out` counts the highest as leading."""
        reached = sum((totals[seat] >= self.target) << seat for seat in range(3))
        if self.winner == "odd-out" and reached != EVERYONE:
            if sc.count(reached) == 2:
                return EVERYONE ^ reached
            return sum((totals[seat] == max(totals)) << seat for seat in range(3))
        winners = 0
        for seat in range(3):
            other, third = totals[(seat + 1) % 3], totals[(seat + 2) % 3]
            winners |= (other == third or in_the_middle(totals[seat], other, third)) << seat
        return winners

    def leaders(self) -> sc.Seats:
        return self.winners_with(self.totals)


sc.hints(Gooseberry, reveal=sc.reveal_ranked, after_round="give")


GEESE = {1: "the middle rank", 2: "alone in its suit", 3: "alone in its colour"}  # by the suits in the trick


@sc.narrator(Gooseberry, shows=())
class GooseberryNarrator(sc.TrickNarrator[Gooseberry]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.laid == 0:
            return "the Joker may be led only as its holder's last card"
        if hand & self.game.led:
            return super().objection(move, hand)
        return "the Joker must be played the first time that its holder cannot follow suit"

    def outcome(self, move: sc.Moves, before: Gooseberry) -> str | None:
        if before.decision == "give":
            return f"the Joker wins, and seat {before.turn} gives the trick to seat {self.game.turn}"
        return super().outcome(move, before)

    def trick(self) -> str:
        trick = self.game.trick
        return f"{sc.card_name(goose(trick))} is the goose, {GEESE[sc.count_suits(trick)]}"

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        told = f"own tricks {game.tricks[seat]} + 2 × {game.tricks[game.right(seat)]} on the right"
        if game.scores[seat] > game.raw[seat]:
            told += f" + {game.bonus} for the middle score"
        return told
