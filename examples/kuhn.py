"""Kuhn poker, whose best play is known exactly. Try `simcards learn kuhn --plugin examples/kuhn.py`."""

import simcards.plugin as sc

PACK = sc.Pack(suits=["S"], ranks="J Q K")
ACTION = sc.Decision("action", ("pass", "bet"))


class Kuhn(sc.Game):
    """Two players stake 1 and get one card each. From the dealer on, each passes or bets 1 more (`action:bet`). A pass
    in answer to a bet gives up the stake. After two passes, or a bet that is matched, the higher card wins.

    With best play the first to act loses 1/18 a deal.
    """

    name, title, credit = "kuhn", "Kuhn poker", "Harold W. Kuhn"
    player_counts = (2,)
    decisions = (sc.PLAY, ACTION)
    pack = PACK
    length: int = sc.match_deals(10)

    bet: list[bool] = sc.by_seat(fact="1 if the seat bet")
    actions: int = sc.field(fact="actions in the deal")

    def hand_size(self) -> int:
        return 1

    def score_range(self) -> tuple[int, int]:
        return -2, 2

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "action"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        return ACTION.any

    def play(self, move: sc.Moves) -> None:
        other = self.left(self.turn)
        self.bet[self.turn] = move == ACTION.move("bet")
        self.actions += 1
        self.over = self.bet[other] or (self.actions == 2 and not self.bet[self.turn])
        self.turn = other

    def score(self, seat: sc.Seat) -> int:
        other = self.left(seat)
        if self.bet[seat] != self.bet[other]:
            return 1 if self.bet[seat] else -1
        stake = 2 if self.bet[seat] else 1
        return stake if self.hands[seat] > self.hands[other] else -stake
