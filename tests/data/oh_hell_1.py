"""Oh Hell, and a bot for it. Try `simcards verify oh-hell --plugin examples/oh_hell.py`."""

import simcards.plugin as sc

TURN = sc.Decision("turn", chance=True)
BID = sc.numbers("bid", 0, 12)


class OhHell(sc.TrickGame):
    """A card is turned up for trumps. Each player in turn bids a number of tricks, and the dealer may not make the bids
    add up to the tricks that there are. A trick scores 1, and taking exactly your bid scores `bonus` more."""

    name, title, credit = "oh-hell", "Oh Hell", "traditional"
    player_counts = (3, 4)
    decisions = (sc.PLAY, TURN, BID)
    size: int = sc.option(10, "cards for each player", low=1, high=12)
    bonus: int = sc.option(10, "for taking exactly the tricks bid")
    countdown: bool = sc.option(False, "hands run from `size` down to 1, and then the match ends", only="match")
    trumps: sc.Cards = sc.trumps()
    bid: list[int] = sc.by_seat(fact="tricks bid")

    def hand_size(self) -> int:
        return self.size - self.deals if self.countdown else self.size

    def match_over(self) -> bool:
        return self.deals == self.size if self.countdown else super().match_over()

    def score_range(self) -> tuple[int, int]:
        return 0, self.size + self.bonus

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "turn"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "turn":
            return self.undealt
        if self.decision == "bid":
            barred = BID.just(self.cards_each - sum(self.bid)) if self.turn == self.dealer else 0
            return BID.between(0, self.cards_each) & ~barred
        return super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
            return
        if self.decision == "turn":
            self.discard(move)
            self.trumps, self.decision = sc.suit_of(move), "bid"
        else:
            self.bid[self.turn] = BID.number(move)
            self.decision = "play" if self.turn == self.dealer else "bid"
        self.turn = self.left(self.turn)

    def score(self, seat: sc.Seat) -> int:
        return self.tricks[seat] + (self.bonus if self.tricks[seat] == self.bid[seat] else 0)


@sc.bot(OhHell, "heuristic")
def heuristic(view: OhHell, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Bids its Aces, kings and high trumps. Wins tricks until it has its bid, and then ducks if that pays."""
    if view.decision == "bid":
        wanted = sc.count(hand & (sc.ranks("KA") | view.trumps & sc.ranks("89TJQ")))
        return legal & BID.just(wanted) or legal & BID.just(wanted - 1) or sc.lowest(legal)
    winners = sum(card for card in sc.each(legal) if view.laid == 0 or view.beats(card))
    if view.tricks[view.turn] == view.bid[view.turn] and view.bonus > view.tricks_left // view.players:
        return sc.highest_rank(legal & ~winners) or sc.lowest_rank(legal)
    return sc.highest_rank(winners) or sc.lowest_rank(legal)
