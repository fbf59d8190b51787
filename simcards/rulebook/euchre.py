import simcards.plugin as sc

TURN = sc.Decision("turn", chance=True)
CALL = sc.Decision("call", ("C", "D", "H", "S", "pass"))
DISCARD = sc.Decision("discard")
GO = sc.Decision("go", ("together", "alone"))
PASS = CALL.move("pass")
JACKS = sc.ranks("J")
MAJORITY = 3  # tricks


class Euchre(sc.HiddenCards, sc.TrickGame):
    """Four players in two sides, seats 0 and 2 against 1 and 3, get five cards each from the 9 to the Ace. The dealer
    turns up one of the other four (`turn:9H`).

    From the dealer's left, each may pass (`call:pass`) or make the turned card's suit trumps (`call:H`). If one does,
    the dealer takes that card and discards one of their dealt cards unseen (`discard:9C`), even if they will sit out.
    If all pass, the turned card stays out of play, and in a second round any other suit may be called. With `stick`
    the dealer may not pass twice. Without it, eight passes end the deal and all score 0.

    The caller says `go:together` or `go:alone`, and a lone player's partner sits out. The first player still in on the
    dealer's left leads. The jack of trumps is the highest card. Next comes the other jack of its colour, which is a
    trump in every way, and then A, K, Q, T and 9. Follow suit if you can.

    The caller's side scores 1 for three or four tricks, 2 for all five, and 4 for all five alone. If it takes fewer
    than three, the other side scores 2. A match ends when a total reaches `target`.
    """

    name = "euchre"
    title = "Euchre"
    credit = "traditional"
    decisions = (sc.PLAY, TURN, CALL, DISCARD, GO)

    stick: bool = sc.option(True, '"stick the dealer": the dealer may not pass twice')
    target: int = sc.target(10)

    side: list[int] = sc.sides(2)
    trumps: sc.Cards = sc.trumps()
    out: sc.Seats = sc.sitting_out()
    turned: sc.Cards = sc.field()
    kitty: sc.Cards = sc.pile()  # the turned card, or the dealer's discard in its place
    right_bower: sc.Cards = sc.field()  # the jack of trumps
    passes: int = sc.field(fact="passes before trumps were called; 8 if they never were")
    caller: sc.Seat = sc.field(fact="the seat that called trumps, or -1")
    alone: bool = sc.field(fact="1 if the caller went alone")
    result: str = sc.field(fact="how the callers did", labels=("made", "march", "euchred", "no call"))

    measures = (
        *sc.shares("The callers", "result", {"made": "take 3 or 4", "march": "take all 5", "euchred": "are euchred"}),
        sc.Measure("Calls", "passes before one", of="passes"),
        sc.Measure("Going alone", "deals with a lone player", of="alone", percent=True),
    )

    def pack(self) -> sc.Cards:
        return sc.ranks("9TJQKA")

    def hand_size(self) -> int:
        return 5

    def score_range(self) -> tuple[int, int]:
        return 0, 4

    def start(self) -> None:
        self.turn, self.decision, self.caller = self.dealer, "turn", -1

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "turn":
            return self.undealt
        if self.decision == "call":
            return self.open_calls()
        return GO.any if self.decision == "go" else super().legal(hand)

    def open_calls(self) -> sc.Moves:
        turned_suit = 1 << sc.suit_number(self.turned)
        if self.passes < self.players:
            return turned_suit | PASS
        stuck = self.stick and self.turn == self.dealer
        return CALL.any & ~turned_suit & ~(PASS if stuck else 0)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
        elif self.decision == "turn":
            self.transfer(move, to="kitty", seen_by=sc.EVERYONE)
            self.turned, self.turn, self.decision = move, self.left(self.dealer), "call"
        elif self.decision == "call":
            self.call(move)
        elif self.decision == "discard":
            self.transfer(move, to="kitty")
            self.transfer(self.turned, to="hands", seat=self.dealer, seen_by=sc.EVERYONE)
            self.turn, self.decision = self.caller, "go"
        else:
            self.alone = move == GO.move("alone")
            self.out = 1 << (self.caller + 2) % 4 if self.alone else 0
            self.turn, self.decision = self.next_in_play(self.dealer), "play"

    def call(self, move: sc.Moves) -> None:
        if move == PASS:
            self.passes += 1
            self.turn, self.over = self.left(self.turn), self.passes == 2 * self.players
            return
        suit = sc.SUITS[sc.position(move)]
        colour = sc.BLACK if suit & sc.BLACK else ~sc.BLACK
        self.caller, self.trumps, self.right_bower = self.turn, suit | colour & JACKS, suit & JACKS
        self.decision = "go"
        if self.passes < self.players:
            self.turn, self.decision = self.dealer, "discard"

    def lay(self, card: sc.Cards) -> None:
        super().lay(card)
        if self.laid == 1:
            self.led = self.trumps if card & self.trumps else self.led & ~self.trumps

    def beats(self, card: sc.Cards) -> bool:
        bowers = self.trumps & JACKS
        if (card | self.top) & bowers:
            return card == self.right_bower or not self.top & bowers
        return super().beats(card)

    def callers_tricks(self) -> int:
        return sum(self.tricks[seat] for seat in self.seats if self.side[seat] == self.caller % 2)

    def tally(self) -> None:
        tricks = self.callers_tricks()
        if self.caller < 0:
            self.result = "no call"
        elif tricks < MAJORITY:
            self.result = "euchred"
        else:
            self.result = "march" if tricks == self.cards_each else "made"

    def score(self, seat: sc.Seat) -> int:
        if self.side[seat] != self.caller % 2:
            return 2 if self.result == "euchred" else 0
        if self.result == "march":
            return 4 if self.alone else 2
        return 1 if self.result == "made" else 0


sc.hints(Euchre, reveal=sc.reveal_void, opening=("turn", "call", "discard", "go"), most_out=1)


@sc.narrator(Euchre, shows=("trumps", "out"))
class EuchreNarrator(sc.TrickNarrator[Euchre]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        game = self.game
        if game.decision == "turn":
            return "the card turned up must be one of the four that were not dealt"
        if game.decision == "discard":
            return "the dealer must discard one of their dealt cards"
        if game.decision == "play":
            return self.must_follow()
        if move == PASS:
            return "with `stick`, the dealer may not pass twice"
        if game.passes < game.players:
            return "in the first round only the suit of the turned card may be called"
        return "in the second round the suit of the turned card may not be called"

    def must_follow(self) -> str:
        game = self.game
        holds = "trumps" if game.led == game.trumps else self.pack.suit_name(game.led)
        rule = f"a player must follow suit, and this one holds {holds}"
        left_bower = game.trumps & JACKS & ~game.right_bower
        return f"{rule} ({self.pack.name(left_bower)} is a trump)" if left_bower else rule

    def outcome(self, move: sc.Moves, before: Euchre) -> str | None:
        if self.game.decision == "discard":
            return f"the dealer must discard, to take up {self.pack.name(self.game.turned)}"
        return super().outcome(move, before)

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        if game.result == "no call":
            return "all passed twice"
        how = "went alone" if game.alone else "called"
        return f"seat {game.caller} {how}, and that side took {game.callers_tricks()} of the 5 tricks"
