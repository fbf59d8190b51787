"""Oh Hell, and a bot for it. Try `simcards verify oh-hell --plugin examples/oh_hell.py`."""

import simcards.plugin as sc

TURN = sc.Decision("turn", chance=True)
BID = sc.Decision("bid", tuple(str(tricks) for tricks in range(13)))


class OhHell(sc.TrickGame):
    """A card is turned up for trumps. Each player in turn bids a number of tricks, and the dealer may not make the bids
    add up to the tricks that there are. A trick scores 1, and taking exactly your bid scores `bonus` more."""

    name, title, credit = "oh-hell", "Oh Hell", "traditional"
    player_counts = (3, 4)
    decisions = (sc.PLAY, TURN, BID)
    size: int = sc.option(10, "cards for each player", low=1, high=12)
    bonus: int = sc.option(10, "for taking exactly the tricks bid")
    trumps: int = sc.field()
    bid: list[int] = sc.by_seat(fact="tricks bid")

    def hand_size(self) -> int:
        return self.size

    def score_range(self) -> tuple[int, int]:
        return 0, self.size + self.bonus

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "turn"

    def legal(self, hand: int) -> int:
        if self.decision == "turn":
            return self.undealt
        if self.decision == "bid":
            bids, rest = (2 << self.size) - 1, self.size - sum(self.bid)
            return bids & ~(1 << rest) if self.turn == self.dealer and rest >= 0 else bids
        return super().legal(hand)

    def play(self, move: int) -> None:
        if self.decision == "play":
            super().play(move)
            return
        if self.decision == "turn":
            self.discard(move)
            self.trumps, self.decision = sc.suit_of(move), "bid"
        else:
            self.bid[self.turn] = sc.position(move)
            self.decision = "play" if self.turn == self.dealer else "bid"
        self.turn = self.left(self.turn)

    def beats(self, card: int) -> bool:
        return card > self.top if card & sc.suit_of(self.top) else card & self.trumps != 0

    def score(self, seat: int) -> int:
        return self.tricks[seat] + (self.bonus if self.tricks[seat] == self.bid[seat] else 0)


@sc.bot(OhHell, "heuristic")
def heuristic(view: OhHell, hand: int, legal: int) -> int:
    """Bids its Aces, kings and high trumps. Wins tricks until it has its bid, and then ducks."""
    if view.decision == "bid":
        wanted = 1 << sc.count(hand & (sc.ranks("KA") | view.trumps & sc.ranks("89TJQ")))
        return legal & wanted or legal & wanted >> 1 or sc.lowest(legal)
    winners = sum(card for card in sc.each(legal) if view.laid == 0 or view.beats(card))
    if view.tricks[view.turn] == view.bid[view.turn]:
        return sc.highest_rank(legal & ~winners) or sc.lowest_rank(legal)
    return sc.highest_rank(winners) or sc.lowest_rank(legal)
