"""Small games of words alone, whose best play is plain."""

import simcards.plugin as sc

DIE = sc.numbers("die", 0, 2, chance=True)
SEAL = sc.Decision("seal", ("a", "b", "c"), sealed=True)
CHAT = sc.Decision("chat", ("hm", "ha"))
NAME_DIE = sc.Decision("name-die", ("nil", "one", "two"))
NAME_SEAL = sc.Decision("name-seal", ("first", "second", "third"))
CHATS = 6


class Parrot(sc.Game):
    """A die is rolled, and each seat seals a word. After some chat, each scores 1 for naming the die, and 1 for naming
    its own sealed word. No public field keeps either."""

    name = "parrot"
    player_counts = (2,)
    decisions = (sc.PLAY, DIE, SEAL, CHAT, NAME_DIE, NAME_SEAL)
    pack = sc.Pack(suits=["S"], ranks="Q K")

    die = sc.field(secret=True)
    sealed = sc.by_seat(secret=True)
    named_die = sc.by_seat(secret=True, fact="1 if the seat named the die")
    named_seal = sc.by_seat(secret=True, fact="1 if the seat named its own word")
    made = sc.field()

    def score_range(self):
        return 0, 2

    def start(self):
        self.turn, self.decision = self.dealer, "die"

    def legal(self, hand):
        return CHAT.any if self.decision == "chat" else SEAL.any

    def play(self, move):
        if self.decision == "die":
            self.die, self.decision = move, "seal"
            return
        if self.decision == "seal":
            self.sealed[self.turn] = move
        elif self.decision == "name-die":
            self.named_die[self.turn] = move == self.die
        elif self.decision == "name-seal":
            self.named_seal[self.turn] = move == self.sealed[self.turn]
        self.turn = self.left(self.turn)
        self.made += 1
        if self.made == 2:
            self.decision = "chat"
        elif self.made == 2 + CHATS:
            self.decision = "name-die"
        elif self.made == 4 + CHATS:
            self.decision = "name-seal"
        self.over = self.made == 6 + CHATS

    def score(self, seat):
        return self.named_die[seat] + self.named_seal[seat]


GIFT = sc.Decision("gift", ("keep", "left", "right"))


class Gifts(sc.Game):
    """Each of three seats keeps 2 points, or gives a neighbour 5."""

    name = "gifts"
    player_counts = (3,)
    decisions = (sc.PLAY, GIFT)
    pack = sc.Pack(suits=["S"], ranks="J Q K")
    points = sc.by_seat()

    def score_range(self):
        return 0, 12

    def start(self):
        self.turn, self.decision = self.left(self.dealer), "gift"

    def legal(self, hand):
        return GIFT.any

    def play(self, move):
        if move == GIFT.move("keep"):
            self.points[self.turn] += 2
        else:
            self.points[self.left(self.turn) if move == GIFT.move("left") else self.right(self.turn)] += 5
        self.over = self.turn == self.dealer
        self.turn = self.left(self.turn)

    def score(self, seat):
        return self.points[seat]
