"""A shedding game with 108 cards. Try `simcards replay switchback --plugin examples/switchback.py`."""

import simcards.plugin as sc

PACK = sc.Pack(
    suits={"R": "red", "G": "green", "B": "blue", "Y": "yellow"},
    ranks="0 1 2 3 4 5 6 7 8 9 Skip Back Two",
    copies={"0": 1} | dict.fromkeys([*"123456789", "Skip", "Back", "Two"], 2),
    extras=["Wild"] * 4 + ["Four"] * 4,
)
SKIPS, BACKS, TWOS, FOURS = PACK.cards("Skip"), PACK.cards("Back"), PACK.cards("Two"), PACK.cards("Four")
NUMBERS = PACK.cards("0 1 2 3 4 5 6 7 8 9")
COST = PACK.values({"Skip Back Two": 20, "Wild Four": 50} | {rank: int(rank) for rank in "123456789"})

TURN = sc.Decision("turn", chance=True)
DRAW = sc.Decision("draw", chance=True)
COLOUR = sc.Decision("colour", ("R", "G", "B", "Y"))


class Switchback(sc.HiddenCards):
    """Each player has seven cards, and the dealer turns up a number card. From the dealer's left, each plays a card
    of the last card's colour or rank, or a Wild or a Four, and names the colour to follow after either of those.

    Whoever can play must. Whoever cannot draws one card, and then plays it if they can and want to, or says `stop`.
    A Skip makes the next player miss their turn. So does a Two or a Four, and they draw that many cards. A Back
    reverses the order of play. When the stock runs out, all the cards played but the last make a new one.

    The deal ends at once when a hand is empty. Each card left costs its number, or 50 for a Wild or a Four, or else 20.
    """

    name, title, credit = "switchback", "Switchback", "after the traditional Crazy Eights"
    player_counts = (2, 3, 4, 5, 6, 7, 8, 9, 10)
    low_wins = True
    pack = PACK
    decisions = (sc.PLAY, TURN, DRAW, COLOUR)
    target: int = sc.target(300)

    last: sc.Cards = sc.field()  # the card on top
    playable: sc.Cards = sc.field()
    backwards: bool = sc.field()
    owed: int = sc.field()  # the cards that the seat to move must still draw as a penalty
    has_drawn: bool = sc.field()  # for want of a card to play
    drawn: list[int] = sc.by_seat(fact="cards drawn")
    restocks: int = sc.field(fact="times that the stock ran out")

    measures = (sc.Measure("Drawing", "cards that a player draws", of="drawn", unit="cards"),)

    def hand_size(self) -> int:
        return 7

    def score_range(self) -> tuple[int, int]:
        return 0, COST.total(self.cards)

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "turn"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "play":
            return hand & self.playable | (sc.STOP if self.has_drawn else 0)
        if self.decision == "colour":
            return COLOUR.any
        return self.undealt & NUMBERS if self.decision == "turn" else self.undealt

    def play(self, move: sc.Moves) -> None:
        if self.decision == "draw":
            self.transfer(move, to="hands", seat=self.turn)
            self.drawn[self.turn] += 1
            self.has_drawn, self.owed = not self.owed, max(self.owed - 1, 0)
            if not (self.has_drawn or self.owed):
                self.turn = self.next_seat()
        elif move == sc.STOP:
            self.turn, self.has_drawn = self.next_seat(), False
        elif self.decision == "colour":
            self.follow(PACK.suits[sc.position(move)])
        else:
            self.discard(move)
            self.last, self.over = move, not self.hands[self.turn]
            if move & PACK.extras or self.over:
                self.decision = "colour"
                return
            self.follow(PACK.suit_of(move) | PACK.same_rank(move))
        self.prompt()

    def next_seat(self) -> sc.Seat:
        return self.right(self.turn) if self.backwards else self.left(self.turn)

    def follow(self, matching: sc.Cards) -> None:
        """Does what the last card says, and passes the turn."""
        self.playable, self.has_drawn = matching | PACK.extras, False
        if self.last & BACKS:
            self.backwards = not self.backwards
        self.owed = 2 if self.last & TWOS else 4 if self.last & FOURS else 0
        self.turn = self.next_seat()
        if self.last & SKIPS:
            self.turn = self.next_seat()

    def prompt(self) -> None:
        """Says whether the seat to move plays or draws. With no card left to draw, it can only play or stop."""
        self.decision = "play"
        if self.has_drawn or (self.hands[self.turn] & self.playable and not self.owed):
            return
        if not self.owed:
            self.lacks[self.turn] |= self.playable
        if not self.undealt and self.played != self.last:
            self.transfer(self.played & ~self.last, to="undealt")
            self.restocks += 1
        if self.undealt:
            self.decision = "draw"
        else:
            self.owed, self.has_drawn = 0, True

    def score(self, seat: sc.Seat) -> int:
        return COST.total(self.hands[seat])


sc.hints(Switchback, reveal=sc.reveal_nothing)  # `prompt` notes all that a seat is seen to lack


@sc.narrator(Switchback, shows=("backwards", "restocks"))
class SwitchbackNarrator(sc.Narrator[Switchback]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        return "a card must be wild, or have the colour or the rank that is due; and only a seat that drew may stop"


@sc.bot(Switchback, "heuristic")
def heuristic(view: Switchback, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Names the colour that it holds most of, and plays its dearest card of a colour before any wild one."""
    if view.decision == "colour":
        return max(sc.each(legal), key=lambda move: sc.count(hand & PACK.suits[sc.position(move)]))
    return max(sc.each(legal & ~PACK.extras & ~sc.STOP or legal & hand), key=COST.total)
