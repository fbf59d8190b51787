"""Leduc poker, a yardstick for bluffing. Try `simcards learn leduc --plugin examples/leduc.py`."""

import simcards.plugin as sc

PACK = sc.Pack(suits="H S", ranks="J Q K")
ACTION = sc.Decision("action", ("fold", "call", "raise"))
BOARD = sc.Decision("board", chance=True)
FOLD, CALL, RAISE = map(ACTION.move, ACTION.words)
ANTE, FIRST_RAISE, SECOND_RAISE = 1, 2, 4
MOST_RAISES = 2  # in a round
PAIR = 3  # is worth more than any rank


class Leduc(sc.Game):
    """Two players stake 1 and get one card each, from two jacks, queens and kings. There are two rounds of betting,
    and between them one card is turned up. In each round, from the dealer on, a player calls, raises, or folds if there
    is a raise to answer (`action:call`). A raise is 2 in the first round and 4 in the second, and a round has at most
    two. It ends with a call, once both have acted.

    At the showdown, a pair with the board wins, and otherwise the higher card. Equal cards share the pot.

    With best play the first to act loses 0.086 a deal.
    """

    name, title, credit = "leduc", "Leduc poker", "Finnegan Southey and others"
    player_counts = (2,)
    decisions = (sc.PLAY, ACTION, BOARD)
    pack = PACK
    length: int = sc.match_deals(10)

    board: sc.Cards = sc.field()
    staked: list[int] = sc.by_seat(fact="chips put in the pot")
    folded: list[bool] = sc.by_seat(fact="1 if the seat folded")
    actions: int = sc.field()  # in this round
    raises: int = sc.field()

    def hand_size(self) -> int:
        return 1

    def score_range(self) -> tuple[int, int]:
        most = ANTE + MOST_RAISES * (FIRST_RAISE + SECOND_RAISE)
        return -most, most

    def start(self) -> None:
        for seat in self.seats:
            self.staked[seat] = ANTE
        self.turn, self.decision = self.dealer, "action"

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "board":
            return self.undealt
        return CALL | (FOLD if self.raises else 0) | (RAISE if self.raises < MOST_RAISES else 0)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "board":
            self.discard(move)
            self.board, self.decision = move, "action"
        elif move == FOLD:
            self.folded[self.turn] = self.over = True
        else:
            self.bet(move)

    def bet(self, move: sc.Moves) -> None:
        self.staked[self.turn] = max(self.staked)
        if move == RAISE:
            self.staked[self.turn] += SECOND_RAISE if self.board else FIRST_RAISE
            self.raises += 1
        self.actions += 1
        self.turn = self.left(self.turn)
        if move == CALL and self.actions > 1:
            self.over = self.board != 0
            self.turn, self.decision = self.dealer, "board"
            self.actions = self.raises = 0

    def strength(self, seat: sc.Seat) -> int:
        if self.folded[seat]:
            return -1
        return PAIR if self.hands[seat] & PACK.same_rank(self.board) else PACK.rank_of(self.hands[seat])

    def score(self, seat: sc.Seat) -> int:
        other = self.left(seat)
        if self.strength(seat) == self.strength(other):
            return 0
        return self.staked[other] if self.strength(seat) > self.strength(other) else -self.staked[seat]
