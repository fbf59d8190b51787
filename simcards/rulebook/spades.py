import simcards.plugin as sc

BID = sc.numbers("bid", 0, 13)
TRICK_BID = 10  # points for each trick of a contract
BAG_LIMIT, BAG_PENALTY = 10, 100


class Spades(sc.TrickGame):
    """Four players in two sides, seats 0 and 2 against 1 and 3, with 52 cards. From the dealer's left, each bids 0 to
    13 tricks (`bid:3`). Two partners' bids may total at most 13.

    Follow suit if you can. Spades are trumps, and one may not be led until one has been played, unless the leader
    holds nothing else.

    A side's contract is the sum of its bids. With at least that many tricks it scores 10 for each trick bid, and 1 for
    each trick over, which is called a bag. With fewer it loses 10 for each trick bid. A bid of 0 is nil: the side also
    gains `nil` if that player takes no trick, and otherwise loses as much. A nil bidder's tricks count for the side.

    In a match, whenever a side has collected ten bags, it gives them up along with 100 of its total; the deal's own
    score stays as it is. The match ends after the deal in which a total reaches `target` or falls to minus `floor`, and
    the higher total wins.
    """

    name = "spades"
    title = "Spades"
    credit = "traditional"
    decisions = (sc.PLAY, BID)

    nil: int = sc.option(100, "won or lost for a bid of 0")
    target: int = sc.target(500)
    floor: int = sc.option(200, "a total this far below 0 also ends a match", only="match")

    side: list[int] = sc.sides(2)
    trumps: sc.Cards = sc.trumps()
    bid: list[int] = sc.by_seat(fact="tricks bid")
    made: list[bool] = sc.by_seat(fact="1 if the seat's side made its contract")
    overtricks: list[int] = sc.by_seat(fact="the bags that the seat's side took")
    no_trick: list[bool] = sc.by_seat(fact="1 if the seat took no trick")
    bags: list[int] = sc.by_seat(lasts_match=True)  # those that the seat's side has not yet given up

    measures = (
        sc.Measure("Bids", "tricks bid", of="bid", unit="tricks"),
        sc.Measure("Bids", "bags of a side", of="overtricks", unit="tricks"),
        sc.Measure("Contracts", "made", of="made", percent=True),
        sc.Measure("Nil", "bids of 0", when=("bid", 0), percent=True),
        sc.Measure("Nil", "those that succeed", of="no_trick", when=("bid", 0), percent=True),
    )

    def score_range(self) -> tuple[int, int]:
        whole_contract = TRICK_BID * self.cards_each
        return min(-whole_contract - self.nil, -2 * self.nil), max(whole_contract + self.nil, 2 * self.nil)

    def partner(self, seat: sc.Seat) -> sc.Seat:
        return (seat + 2) % 4

    def start(self) -> None:
        self.turn, self.decision, self.trumps = self.left(self.dealer), "bid", sc.SPADES

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "bid":
            return BID.between(0, self.cards_each - self.bid[self.partner(self.turn)])
        if self.laid == 0 and not self.played & sc.SPADES:
            return hand & ~sc.SPADES or hand
        return super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
            return
        self.bid[self.turn] = BID.number(move)
        if self.turn == self.dealer:
            self.decision = "play"
        self.turn = self.left(self.turn)

    def contract(self, seat: sc.Seat) -> int:
        return self.bid[seat] + self.bid[self.partner(seat)]

    def tally(self) -> None:
        for seat in self.seats:
            spare = self.tricks[seat] + self.tricks[self.partner(seat)] - self.contract(seat)
            self.made[seat], self.overtricks[seat] = spare >= 0, max(spare, 0)
            self.no_trick[seat] = self.tricks[seat] == 0

    def nil_score(self, seat: sc.Seat) -> int:
        if self.bid[seat] > 0:
            return 0
        return self.nil if self.no_trick[seat] else -self.nil

    def score(self, seat: sc.Seat) -> int:
        stake = TRICK_BID * self.contract(seat)
        for_contract = stake + self.overtricks[seat] if self.made[seat] else -stake
        return for_contract + self.nil_score(seat) + self.nil_score(self.partner(seat))

    def settle(self) -> sc.Seats:
        for seat in self.seats:
            bags = self.bags[seat] + self.overtricks[seat]
            self.totals[seat] -= BAG_PENALTY * (bags // BAG_LIMIT)
            self.bags[seat] = bags % BAG_LIMIT
        return super().settle()

    def match_over(self) -> bool:
        return super().match_over() or min(self.totals) <= -self.floor


sc.hints(Spades, reveal=sc.reveal_ranked)


@sc.narrator(Spades, shows=())
class SpadesNarrator(sc.TrickNarrator[Spades]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        if self.game.decision == "bid":
            return "two partners' bids may total at most 13"
        if self.game.laid == 0:
            return "a spade may not be led until one has been played, unless the leader holds nothing else"
        return super().objection(move, hand)

    def score(self, seat: sc.Seat) -> str:
        game, partner = self.game, self.game.partner(seat)
        told = f"the side bid {game.contract(seat)} and took {game.tricks[seat] + game.tricks[partner]}"
        for bidder in sorted((seat, partner)):
            if game.bid[bidder] == 0:
                told += f"; the nil of seat {bidder} {'is made' if game.no_trick[bidder] else 'fails'}"
        return told
