import simcards.plugin as sc

BID = sc.Decision("bid", ("C", "D", "H", "S", "misere"), sealed=True)
BID_NAMES = dict(zip(BID.words, ("clubs", "diamonds", "hearts", "spades", "misère"), strict=True))
BUG_SUITS = (*sc.SUITS, 0)  # for each bid
SLAM, NO_TRICK, CLEAN_TRICK, BUGGED_TRICK = 100, 30, 20, 10  # scores; misère is worth a slam


def ordinary_score(tricks: int, bugs: int) -> int:
    if tricks == 0:
        return NO_TRICK
    return CLEAN_TRICK * tricks if bugs == 0 else BUGGED_TRICK * tricks // bugs


class Bugami(sc.TrickGame):
    """Three to seven players (the book stops at six; Parlett's site allows seven). The pack is 52 cards, or for three
    players 40, without the 8, 9 and T, plus the `jokers`. All get as many cards as can be dealt evenly, and the rest
    stay unseen.

    Everyone bids, at the same time, a bug suit or misère (`bid:C`, `bid:D`, `bid:H`, `bid:S`, `bid:misere`). The bids
    are shown, and plain tricks follow. The winner of the last trick also takes the undealt cards.

    **Reading**: undealt cards count as bugs there like any other card, and are not an extra trick.

    A Joker is a bug for whoever takes it. Led, it wins, and the others may play anything. Otherwise only a player who
    cannot follow suit may play one, need not, and does not win with it.

    A side is one player. With `shotgun`, all who bid the same suit are one side: they pool tricks and bugs, and each
    gets the side's whole score. Misère bidders always stand alone. The first line that fits gives the score:

    1. Bid misère: 100 for no trick, and otherwise 0.
    2. The side won every trick: 100.
    3. Another side won every trick, even a misère bidder: 0.
    4. No trick: 30.
    5. No bug: 20 a trick.
    6. Otherwise 10 × tricks ÷ bugs, rounded down. Four tricks with 1, 2 and 3 bugs score 40, 20 and 13.

    **Reading**: a misère bidder who wins every trick scores 0.

    **Reading**: the 100 for every trick goes to partnerships too, so with `shotgun`, if all bid one suit, all get it.

    A match ends after the deal in which a total reaches `target`, and the highest total wins.
    """

    name = "bugami"
    title = "Bugami"
    credit = "David Parlett"
    player_counts = (3, 4, 5, 6, 7)
    decisions = (sc.PLAY, BID)

    jokers: int = sc.option(0, "Jokers in the pack", high=4)
    shotgun: bool = sc.option(False, 'the "shotgun wedding": all who bid the same suit are partners')
    target: int = sc.target(250)

    sealed: list[sc.Moves] = sc.by_seat(secret=True)  # the bids, until all are made
    bid: list[str] = sc.by_seat(fact="the bid", labels=BID.words)
    bug_cards: list[sc.Cards] = sc.by_seat()
    taken: list[sc.Cards] = sc.by_seat()
    bugs: list[int] = sc.by_seat(fact="bugs taken")
    side_tricks: list[int] = sc.by_seat()
    side_bugs: list[int] = sc.by_seat()
    same_bid: list[int] = sc.by_seat(fact="other players who bid the same suit")
    partnered: list[bool] = sc.by_seat(fact="1 if the seat had a partner")
    no_trick: list[bool] = sc.by_seat(fact="1 if the seat took no trick")

    measures = (
        *sc.shares("Bids", "bid", BID_NAMES),
        *(
            sc.Measure("Score by bid", name, of="scores", when=("bid", word), unit="points")
            for word, name in BID_NAMES.items()
        ),
        sc.Measure("Misère", "bids that succeed", of="no_trick", when=("bid", "misere"), percent=True),
        sc.Measure("Shared bids", "others who bid a player's suit", of="same_bid", unit="players"),
        sc.Measure("Partnerships", "players with a partner", of="partnered", percent=True),
        sc.Measure("Partnerships", "score with a partner", of="scores", when=("partnered", 1), unit="points"),
        sc.Measure("Partnerships", "score alone", of="scores", when=("partnered", 0), unit="points"),
    )

    def pack(self) -> sc.Cards:
        return (sc.FULL_PACK & ~sc.ranks("89T") if self.players == 3 else sc.FULL_PACK) | sc.jokers(self.jokers)

    def score_range(self) -> tuple[int, int]:
        return 0, max(SLAM, CLEAN_TRICK * (self.cards_each - 1))

    def start(self) -> None:
        self.turn, self.decision = self.left(self.dealer), "bid"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return BID.any if self.decision == "bid" else super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
            return
        self.sealed[self.turn] = move
        self.turn = self.left(self.turn)
        if self.sealed[self.turn]:  # all have bid, so the bids are shown
            for seat in self.seats:
                self.bid[seat] = BID.word(self.sealed[seat])
                self.bug_cards[seat] = BUG_SUITS[sc.position(self.sealed[seat])] | sc.JOKERS
            self.turn, self.decision = self.left(self.dealer), "play"

    def collect(self, seat: sc.Seat) -> None:
        self.taken[seat] |= self.trick | (self.undealt if self.over else 0)

    def bid_alike(self, seat: sc.Seat, other: sc.Seat) -> bool:
        return self.bid[seat] == self.bid[other] != "misere"

    def same_side(self, seat: sc.Seat, other: sc.Seat) -> bool:
        return seat == other or (self.shotgun and self.bid_alike(seat, other))

    def side_has(self, seat: sc.Seat) -> tuple[int, int]:
        """Gives the tricks and the bugs of a seat's side."""
        tricks, taken = self.tricks[seat], self.taken[seat]
        if self.shotgun:
            for other in range(self.players):
                if other != seat and self.same_side(seat, other):
                    tricks, taken = tricks + self.tricks[other], taken | self.taken[other]
        return tricks, sc.count(taken & self.bug_cards[seat])

    def tally(self) -> None:
        for seat in range(self.players):
            self.side_tricks[seat], self.side_bugs[seat] = self.side_has(seat)

    def score(self, seat: sc.Seat) -> int:
        if self.bid[seat] == "misere":
            return SLAM if self.tricks[seat] == 0 else 0
        if self.side_tricks[seat] == self.cards_each:
            return SLAM
        if max(self.side_tricks) == self.cards_each:
            return 0
        return ordinary_score(self.side_tricks[seat], self.side_bugs[seat])

    def note_facts(self) -> None:
        for seat in range(self.players):
            self.bugs[seat] = sc.count(self.taken[seat] & self.bug_cards[seat])
            self.same_bid[seat] = sum(other != seat and self.bid_alike(seat, other) for other in self.seats)
            self.partnered[seat] = self.shotgun and self.same_bid[seat] > 0
            self.no_trick[seat] = self.tricks[seat] == 0


sc.hints(Bugami, reveal=sc.reveal_void)


@sc.narrator(Bugami, shows=())
class BugamiNarrator(sc.TrickNarrator[Bugami]):
    def outcome(self, move: sc.Moves, before: Bugami) -> str | None:
        game, told = self.game, super().outcome(move, before)
        if not told:
            return told
        if game.over and game.undealt:
            told += f"; with it go the undealt {' '.join(sc.card_names(game.undealt))}"
        bugs = game.taken[game.turn] & ~before.taken[game.turn] & game.bug_cards[game.turn]
        if bugs:
            told += f"; bugs: {' '.join(sc.card_names(bugs))}"
        return told

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        tricks = game.side_tricks[seat]
        if game.bid[seat] == "misere":
            return f"misère failed with tricks {tricks}" if tricks else "misère made"
        bid = f"bid {BID_NAMES[game.bid[seat]]}"
        partners = [str(other) for other in game.seats if other != seat and game.same_side(seat, other)]
        if partners:
            bid += f", with seat {' and '.join(partners)}"
        return f"{bid}: {self._side_result(tricks, game.side_bugs[seat])}"

    def _side_result(self, tricks: int, bugs: int) -> str:
        if max(self.game.side_tricks) == self.game.cards_each:
            return "won every trick" if tricks else "another side won every trick"
        if not tricks:
            return "no trick"
        if not bugs:
            return f"{CLEAN_TRICK} × tricks {tricks}, with no bug"
        return f"{BUGGED_TRICK} × tricks {tricks} ÷ bugs {bugs}"
