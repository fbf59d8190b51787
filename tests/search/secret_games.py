"""A game with every kind of secret, on a pack that is small enough to list all its deals. It has no `reveal`."""

import simcards.plugin as sc

BID = sc.numbers("bid", 0, 2, sealed=True)
PICK = sc.Decision("pick", sealed=True)
QUEEN = sc.card("QS")
BIDDING = ("bid", "shown-bid", "bid-total")


class Secretive(sc.TrickGame):
    """A trick scores 1. `kept` says what else there is.

    tally: the count of tricks is secret. partner: whoever holds QS scores with seat 0. bid: an exact sealed bid scores
    2 more; it is never shown, or shown to all, or only the total is. pick: after the first trick all choose a card at
    once, and throw it away. longest: a player must play from a longest suit, the lowest of several. told: all
    are told how many spades seat 1 has.
    """

    name = "secretive"
    player_counts = (3,)
    decisions = (sc.PLAY, BID, PICK)
    kept = sc.option("tally", "the secret", choices=("tally", "partner", *BIDDING, "pick", "longest", "told"))
    side = sc.sides(secret=True)
    points = sc.by_seat(secret=True)
    chosen = sc.by_seat(secret=True)
    shown = sc.by_seat()
    total = sc.field()

    def pack(self):
        return sc.ranks("QKA") & ~sc.cards("QC KC")

    def score_range(self):
        return 0, 5

    def start(self):
        self.turn, self.decision = 1, "bid" if self.kept in BIDDING else "play"
        if self.kept == "told":
            self.total = sc.count(self.hands[1] & sc.SPADES)
        if self.kept == "partner":
            self.side[self.holder(QUEEN)] = 0

    def legal(self, hand):
        if self.decision == "bid":
            return BID.any
        if self.kept == "longest":
            return hand & sc.suit_of(sc.best(hand, suit_length, self, hand))
        return super().legal(hand)

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            self.over = not any(self.hands)
            if self.kept == "pick" and self.tricks_done == 1 and not self.laid:
                self.decision = "pick"
            return
        self.chosen[self.turn] = move
        self.turn = self.left(self.turn)
        if self.chosen[self.turn]:
            for seat in self.seats:
                self.show_choice(seat)
            self.decision = "play"

    def show_choice(self, seat):
        if self.kept == "pick":
            self.discard(self.chosen[seat])
        elif self.kept == "shown-bid":
            self.shown[seat] = BID.number(self.chosen[seat])
        elif self.kept == "bid-total":
            self.total += BID.number(self.chosen[seat])

    def collect(self, seat):
        self.points[seat] += 1

    def score(self, seat):
        is_exact = self.kept in BIDDING and self.chosen[seat] == BID.just(self.points[seat])
        return sum(self.points[other] for other in self.seats if self.side[other] == self.side[seat]) + 2 * is_exact


def suit_length(game, card, hand):
    return sc.count(hand & sc.suit_of(card))


class Hoard(Secretive):
    """The tally lasts the match."""

    name = "hoard"
    points = sc.by_seat(secret=True, lasts_match=True)


NAME = sc.Decision("name", ("0", "1", "2"), sealed=True)


class Unmask(sc.TrickGame):
    """Each plays its one card, and scores 1 for naming the seat that had the queen: before the play, or after it."""

    name = "unmask"
    player_counts = (3,)
    decisions = (sc.PLAY, NAME)
    early = sc.option(False, "name the seat before the play")
    side = sc.sides(secret=True)
    is_right = sc.by_seat(secret=True, fact="1 if the seat named the right one")

    def pack(self):
        return sc.cards("QS KS AS")

    def score_range(self):
        return 0, 1

    def start(self):
        for seat in self.seats:
            self.side[seat] = int(self.hands[seat] == QUEEN)
        self.turn, self.decision = 0, "name" if self.early else "play"

    def legal(self, hand):
        return NAME.any if self.decision == "name" else hand

    def play(self, move):
        if self.decision == "play":
            super().play(move)
            if self.over:
                self.turn, self.decision, self.over = 0, "name", self.early
            return
        self.is_right[self.turn] = self.side[sc.position(move)]
        self.turn = self.left(self.turn)
        if self.turn == 0:
            self.decision, self.over = "play", not self.early

    def score(self, seat):
        return self.is_right[seat]


ROLE = sc.numbers("role", 0, 1, sealed=True, chance=True)


class Rounds(sc.HiddenCards):
    """Twice, all choose at once: a card to keep unseen, after which the hands go left; or a number that is paid in the
    open; or, by chance, a role."""

    name = "rounds"
    player_counts = (3,)
    decisions = (sc.PLAY, PICK, BID, ROLE)
    choice = sc.option("pick", "what is chosen", choices=("pick", "bid", "role"))
    chosen = sc.by_seat(secret=True)
    paid = sc.by_seat()
    kept, passed = sc.seat_piles(), sc.seat_piles()
    rounds = sc.field()

    def pack(self):
        return sc.ranks("QKA") & ~sc.CLUBS

    def score_range(self):
        return 0, 9

    def start(self):
        self.turn, self.decision = 0, self.choice

    def legal(self, hand):
        return BID.any if self.decision == "bid" else ROLE.any if self.decision == "role" else hand

    def play(self, move):
        if self.decision == "play":
            self.discard(move)
            self.over = True
            return
        self.chosen[self.turn], self.turn = move, self.left(self.turn)
        if self.turn == 0:
            self.end_round()

    def end_round(self):
        for seat in self.seats:
            if self.decision == "pick":
                self.transfer(self.chosen[seat], to="kept", seat=seat)
                self.transfer(self.hands[seat], to="passed", seat=seat)
            elif self.decision == "bid":
                self.paid[seat] += BID.number(self.chosen[seat])
        for seat in self.seats:
            self.transfer(self.passed[seat], to="hands", seat=self.left(seat))
        self.rounds += 1
        if self.rounds == 2:
            self.decision = "play"

    def score(self, seat):
        return sc.count(self.kept[seat] & sc.ranks("A")) + self.paid[seat]
