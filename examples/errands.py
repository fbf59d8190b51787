"""A co-operative trick game. Try `simcards compare errands --plugin examples/errands.py --vary tasks=1,3,5`."""

import simcards.plugin as sc

PACK = sc.Pack(suits={"B": "blue", "G": "green", "Y": "yellow", "K": "black"}, ranks="1 2 3 4 5 6 7 8 9")
TRUMPS, LOWEST_TRUMP, HIGHEST_TRUMP = PACK.cards("K"), PACK.cards("1K"), PACK.cards("9K")
NAME, TAKE = sc.Decision("name", chance=True), sc.Decision("take")


class Errands(sc.TrickGame):
    """Black is trumps, and whoever holds the highest is the captain. Chance names `tasks` cards of the other suits.
    From the captain on, the players each take one of those tasks in turn, until none is left. The captain then leads,
    and all must follow suit. All win if each task's card falls in a trick of the player who took that task. Nobody may
    talk. Five play without the lowest trump."""

    name, title, credit = "errands", "Errands", "after an idea of Thomas Sing's"
    player_counts = (3, 4, 5)
    decisions = (sc.PLAY, NAME, TAKE)
    split_by = "tasks"
    side: list[int] = sc.sides(1)
    tasks: int = sc.option(3, "cards that must go to a given player", low=1, high=8)
    trumps: sc.Cards = sc.trumps()
    offered: sc.Cards = sc.field()  # the tasks that nobody has taken yet
    wanted: list[sc.Cards] = sc.by_seat()  # the tasks that a seat has still to do
    done: int = sc.field(fact="tasks done")
    failed: bool = sc.field()
    measures = (sc.Measure("Tasks", "done in a deal", of="done"),)

    def pack(self) -> sc.Cards:
        return PACK.all & ~LOWEST_TRUMP if self.players == 5 else PACK.all

    def score_range(self) -> tuple[int, int]:
        return 0, 1

    def start(self) -> None:
        self.turn, self.decision, self.trumps = self.dealer, "name", TRUMPS

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "name":
            return self.cards & ~TRUMPS & ~self.offered
        return self.offered if self.decision == "take" else super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "play":
            super().play(move)
            self.over = self.failed or self.succeeded()
        elif self.decision == "name":
            self.offered |= move
            if sc.count(self.offered) == self.tasks:
                self.turn, self.decision = self.find_captain(), "take"
        else:
            self.offered &= ~move
            self.wanted[self.turn] |= move
            self.turn = self.left(self.turn)
            if not self.offered:
                self.turn, self.decision = self.taker, "play"

    def find_captain(self) -> sc.Seat:
        self.taker = self.holder(HIGHEST_TRUMP)
        for seat in self.seats:
            if seat != self.taker:
                self.lacks[seat] |= HIGHEST_TRUMP
        return self.taker

    def collect(self, seat: sc.Seat) -> None:
        self.done += sc.count(self.trick & self.wanted[seat])
        self.wanted[seat] &= ~self.trick
        self.failed = self.trick & sum(self.wanted) != 0

    def succeeded(self) -> bool:
        return self.done == self.tasks

    def score(self, seat: sc.Seat) -> int:
        return int(self.succeeded())


def claimant(view: Errands, cards: sc.Cards) -> int:
    """Says who needs these cards: 0 for nobody, 1 for the seat to move, 2 for a seat that is winning the trick, 3 for
    one that is still to play to it, and 4 if the need cannot be met."""
    seats = sum(1 << seat for seat in view.seats if view.wanted[seat] & cards)
    if sc.count(seats) != 1:
        return 4 if seats else 0
    steps = (sc.position(seats) - view.turn + view.players) % view.players
    if steps + view.laid < view.players:
        return 3 if steps else 1
    return 2 if sc.position(seats) == view.taker else 4


@sc.feature(Errands, "need", values=5 * 5 * 2)
def need(view: Errands, hand: sc.Cards, move: sc.Moves) -> int:
    """Crosses who needs the trick, who needs the rest of its suit, and whether this card would be winning."""
    rest = (view.led or PACK.suit_of(move)) & ~view.trick & ~move
    is_winning = view.laid == 0 or view.beats(move)
    return (claimant(view, view.trick | move) * 5 + claimant(view, rest)) * 2 + is_winning


def worth(view: Errands, card: sc.Cards, hand: sc.Cards) -> int:
    """Likes a card that sends the trick to whoever needs it, and otherwise plays low."""
    rank, needs = PACK.rank_of(card), claimant(view, view.trick | card)
    if view.decision == "take":
        return rank if hand & card else sc.count(hand & PACK.above(card)) + 4
    is_winning = view.laid == 0 or view.beats(card)
    is_safe = is_winning and (view.last_to_play or not view.unseen(hand) & PACK.above(card))
    if needs == 1:
        return 20 + rank if is_safe else rank - 20 - 20 * (not is_winning)
    if needs == 2:
        return -60 if is_winning else 20 + 10 * (claimant(view, card) == 2)
    if needs == 0:
        return rank if is_winning and claimant(view, PACK.suit_of(card)) == 1 else -rank
    return -80 if needs == 4 else -rank - 20 * is_safe


@sc.bot(Errands, "heuristic")
def heuristic(view: Errands, hand: sc.Cards, legal: sc.Moves) -> sc.Moves:
    """Takes tasks in which it holds high cards, wins its own tasks, and gives the others theirs."""
    return sc.best(legal, worth, view, hand)
