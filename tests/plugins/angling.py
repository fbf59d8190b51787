"""Small games whose moves turn on cards that the asker cannot see."""

import simcards.plugin as sc

PACK = sc.Pack(suits="C D H S", ranks="2 3 4 5 6")
ASK, DRAW = sc.numbers("ask", 2, 6), sc.Decision("draw", chance=True)
RANKS = tuple(PACK.cards(rank) for rank in "23456")


class Fishing(sc.HiddenCards, sc.Game):
    """Ask for a rank that you hold. You are handed those cards and ask again, or else you draw. Fours score."""

    name = "fishing"
    player_counts = (2,)
    pack = PACK
    decisions = (sc.PLAY, ASK, DRAW)
    books = sc.by_seat()

    def hand_size(self):
        return 3

    def score_range(self):
        return 0, 5

    def start(self):
        self.turn, self.decision = self.left(self.dealer), "ask"

    def legal(self, hand):
        if self.decision == "draw":
            return self.undealt
        moves = 0
        for number in range(5):
            if hand & RANKS[number]:
                moves |= ASK.just(number + 2)
        return moves

    def play(self, move):
        me, you = self.turn, self.left(self.turn)
        if self.decision == "draw":
            self.transfer(move, to="hands", seat=me)
            self.turn, self.decision = you, "ask"
        elif self.hands[you] & RANKS[ASK.number(move) - 2]:
            self.transfer(self.hands[you] & RANKS[ASK.number(move) - 2], to="hands", seat=me, seen_by=sc.EVERYONE)
        else:
            self.decision = "draw"
        for rank in RANKS:
            if self.hands[me] & rank == rank:
                self.transfer(rank, to="played")
                self.books[me] += 1
        self.over = not self.hands[me] or not self.hands[you] or not self.undealt

    def score(self, seat):
        return self.books[seat]


class Careless(Fishing):
    """The same, but it wrongly says that its moves show nothing."""

    name = "careless"

    def reveal(self, move):
        pass


class Angling(Fishing):
    """The same, and it says what its moves show."""

    name = "angling"
    asked: list[sc.Cards] = sc.by_seat()  # the seat holds one of these, of each rank that is not laid down

    def reveal(self, move):
        if self.decision == "ask":
            rank, other = RANKS[ASK.number(move) - 2], self.left(self.turn)
            self.lacks[other] |= rank & ~self.hands[other]
            self.asked[other] &= ~rank
            if not self.asked[self.turn] & rank:
                self.asked[self.turn] |= rank
            self.asked[self.turn] &= ~(self.hands[other] & rank)

    def fits(self):
        for seat in self.seats:
            for rank in RANKS:
                some = self.asked[seat] & rank & ~self.played
                if self.hands[seat] & rank == rank or (some and not some & self.hands[seat]):
                    return False
        return True


class Couples(sc.HiddenCards, sc.TrickGame):
    """A two may be led only by showing the three of its suit."""

    name = "couples"
    player_counts = (2,)
    pack = PACK

    def hand_size(self):
        return 3

    def score_range(self):
        return 0, 3

    def legal(self, hand):
        unguarded = RANKS[0] & ~PACK.suit_of(hand & RANKS[1])
        return super().legal(hand) if self.laid else hand & ~unguarded

    def play(self, move):
        if not self.laid and move & RANKS[0]:
            self.show(PACK.suit_of(move) & RANKS[1])
        super().play(move)

    def score(self, seat):
        return self.tricks[seat]
