"""Gin Rummy. Try `simcards duel gin-rummy --plugin examples/gin_rummy.py --hero learned --field heuristic`."""

import simcards.plugin as sc

DRAW, END = sc.Decision("draw", ("stock", "upcard", "pass")), sc.Decision("end", ("turn", "knock"))
STOCK = sc.Decision("stock", chance=True)
TAKE, PASS, KNOCK = DRAW.move("upcard"), DRAW.move("pass"), END.move("knock")
MELDS = sc.Melds(sc.STANDARD, {"A": 1, "T J Q K": 10} | {str(pips): pips for pips in range(2, 10)}, ace_low=True)
WALL, MOST_TAKEN = 2, 50


class GinRummy(sc.HiddenCards, sc.Game):
    """Each has ten cards. A turn takes the upcard or a card from the stock, and discards the next upcard. The first
    upcard is offered to each in turn, and if both pass, the first draws from the stock. Melds are three or more of a
    rank, or in sequence in a suit, with aces low. The other cards are deadwood: an ace counts 1, and a picture 10.

    A player whose discard leaves at most `limit` may knock, and melds for the least deadwood. So does the other, who
    may also lay cards off on the knocker's melds, unless the knocker has no deadwood, which is gin. The lower deadwood
    scores the difference, so a tie scores nothing. Gin, or beating the knocker, scores `bonus` more.

    The stock's last two cards are never drawn: one may then only take the upcard to knock, or pass. Nobody scores after
    that pass, or if both in turn put back the upcard that they took, or once 50 discards have been taken."""

    name, title, credit = "gin-rummy", "Gin Rummy", "Elwood and Graham Baker"
    player_counts = (2,)
    decisions = (sc.PLAY, DRAW, END, STOCK)
    limit: int = sc.option(10, "the most deadwood with which one may knock", high=10)
    bonus: int = sc.option(25, "for gin, and for beating the knocker", high=100)
    upcard: sc.Cards = sc.field()
    knocked: bool = sc.field(fact="1 if the deal ended in a knock")
    _offers: int = sc.field()  # of the first upcard, that are still to come
    _taken: int = sc.field()
    _put_back: int = sc.field()  # in so many turns on end
    _at_wall: bool = sc.field()

    def hand_size(self) -> int:
        return 10

    def score_range(self) -> tuple[int, int]:
        return 0, 100 + self.bonus

    def start(self) -> None:
        self.turn, self.decision, self._offers = self.left(self.dealer), "stock", 2

    def knocking_discards(self, hand: sc.Cards) -> sc.Cards:
        return sum(card for card in sc.each(hand) if MELDS.deadwood(hand & ~card) <= self.limit)

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "stock":
            return self.undealt
        if self.decision == "play":
            return self.knocking_discards(hand) if self._at_wall else hand
        if self.decision == "end":
            return KNOCK if self._at_wall else END.any if MELDS.deadwood(hand) <= self.limit else END.move("turn")
        if self._at_wall:
            return PASS | TAKE if self.knocking_discards(hand | self.upcard) else PASS
        return TAKE | (PASS if self._offers else DRAW.move("stock"))

    def play(self, move: sc.Moves) -> None:
        if self.decision == "draw":
            self.draw(move)
        elif self.decision == "stock" and self._offers:
            self.discard(move)
            self.upcard, self.decision = move, "draw"
        elif self.decision == "stock":
            self.transfer(move, to="hands", seat=self.turn)
            self.decision = "play"
        elif self.decision == "play":
            self.discard(move)
            self._put_back = self._put_back + 1 if move == self.upcard else 0
            self.upcard, self.decision = move, "end"
        elif move == KNOCK:
            self.over = self.knocked = True
        else:
            self.over, self._at_wall = self._put_back == 2, self.size_of("undealt") == WALL
            self.turn, self.decision = self.left(self.turn), "draw"

    def draw(self, move: sc.Moves) -> None:
        if move == TAKE:
            self.transfer(self.upcard, to="hands", seat=self.turn)
            self._taken += not (self._offers or self._at_wall)
            self.over, self._offers, self.decision = self._taken == MOST_TAKEN, 0, "play"
        elif move == PASS:
            self.over, self._offers, self.turn = self._at_wall, self._offers - 1, self.left(self.turn)
            self.decision = "draw" if self._offers else "stock"
        else:
            self.decision = "stock"

    def score(self, seat: sc.Seat) -> int:
        if not self.knocked:
            return 0
        laid, other = MELDS.best(self.hands[self.turn]), self.hands[self.left(self.turn)]
        if laid.deadwood == 0:
            return MELDS.deadwood(other) + self.bonus if seat == self.turn else 0
        margin = MELDS.deadwood(other, onto=laid) - laid.deadwood
        if margin >= 0:
            return margin if seat == self.turn else 0
        return 0 if seat == self.turn else self.bonus - margin


sc.hints(GinRummy, reveal=sc.reveal_nothing)


def in_question(view: GinRummy, move: sc.Moves) -> sc.Cards:
    """Gives the card that a discard or a draw is about."""
    return move if view.decision == "play" else view.upcard


@sc.feature(GinRummy, "deadwood", values=64)
def deadwood(view: GinRummy, hand: sc.Cards, move: sc.Moves) -> int:
    """Gives what a discard leaves, or else what the hand has."""
    return MELDS.deadwood(hand & ~move if view.decision == "play" else hand)


@sc.feature(GinRummy, "use", values=42)
def use(view: GinRummy, hand: sc.Cards, move: sc.Moves) -> int:
    """Says by how much the hand's deadwood is lower with the card than without it, from -10 up."""
    card = in_question(view, move)
    return MELDS.deadwood(hand & ~card) - MELDS.deadwood(hand | card) + 10


def melds_with(card: sc.Cards, cards: sc.Cards) -> bool:
    return card & (MELDS.sets(cards | card) | MELDS.runs(cards | card)) != 0


@sc.feature(GinRummy, "prospects", values=6 * 2)
def prospects(view: GinRummy, hand: sc.Cards, move: sc.Moves) -> int:
    """Crosses the unseen cards that would meld it with whether it melds with cards that the rival is known to hold."""
    card, theirs = in_question(view, move), view.known("hands", view.left(view.turn))
    near = view.unseen(hand) & ~theirs & (sc.STANDARD.same_rank(card) | sc.suit_of(card))
    outs = sum(melds_with(card, hand | other) for other in sc.each(near))
    return 2 * min(outs, 5) + melds_with(card, theirs)


@sc.bot(GinRummy, "heuristic")
def heuristic(view: GinRummy, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Takes an upcard that lowers its deadwood, discards for the least deadwood, and knocks as soon as it can."""
    if view.decision == "play":
        return sc.best(legal, lambda view, card, hand: -MELDS.deadwood(hand & ~card), view, hand)
    if view.decision == "draw":
        return TAKE if MELDS.deadwood(hand | view.upcard) < MELDS.deadwood(hand) else legal & ~TAKE
    return KNOCK
