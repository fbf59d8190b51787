from typing import Any

from simcards.model.bits import count, lowest, position
from simcards.model.cards import CARD_NAMES, HEARTS, Cards, card, names, of_ranks, ranks, ranks_of
from simcards.model.fields import by_seat, field, row
from simcards.model.game import PLAY, STOP, Decision, Moves, Seat, Seats
from simcards.model.measures import Measure, shares
from simcards.model.options import option
from simcards.model.tricks import TrickGame
from simcards.support.errors import InputError
from simcards.support.parsing import named

CONTRACT = Decision("contract", ("kings", "queens", "hearts", "tricks", "fun"))
NAME = Decision("name")
KING_OF_SPADES, QUEENS, ACES = card("KS"), ranks("Q"), ranks("A")


class Nogas(TrickGame):
    """Four players get 8 cards each from the 7 to the Ace; three get 12 each from the 6 to the Ace. The dealer looks at
    their hand and declares a contract (`contract:kings`, …), even when only one is open. In the first four the dealer
    leads to plain tricks, and all tricks are played out.

    - `kings`: minus `king` for taking the king of spades.
    - `queens`: minus `queen` for each queen taken.
    - `hearts`: minus `heart` for each heart taken.
    - `tricks`: minus `trick` for each trick.
    - `fun`: plus `first` and `second` for the first two players out of cards.

    In Fun the dealer names a card that they do not hold (`name:JS`), and its holder plays it. After that a card is
    playable if it has the named rank, or is next in rank to a card of its suit on the table. A player with no playable
    card is skipped. The deal ends when a second player is out.

    **Reading**: playing the named card is its holder's turn in every way, and play goes on from the holder's left.

    **Reading**: the Ace is above the king, and nothing wraps round.

    **Reading**: a player who has a playable card must play one.

    Whoever plays an Ace may go on in the same turn, as `ace` says. With `chain` they may play any playable cards, those
    freed on the way too. With `once` they may play only what was playable just after that Ace, and a further Ace adds
    nothing. With `forced` they must go on while they can. With `off` they get nothing. Where going on is optional,
    `stop` ends the turn; with no such card left, it ends by itself.

    **Reading**: `chain` is the default, and everyone hears a `stop`.

    In a match seat 0 deals five times, once for each contract, then seat 1, and so on round the table. The highest
    total wins. Changing `contract` for matches, or `order` for single deals, is an error.
    """

    name = "nogas"
    title = "Nogas"
    credit = "a schoolyard game, reported in 2006 on Yehuda's blog, jergames.blogspot.com"
    player_counts = (3, 4)
    judged_by = "match"
    split_by = "contract"
    decisions = (PLAY, CONTRACT, NAME)
    round_start = (*TrickGame.round_start, ("openers", 0))

    king: int = option(40, "lost for taking the king of spades in `kings`")
    queen: int = option(10, "lost for each queen in `queens`")
    heart: int = option(5, "lost for each heart in `hearts`")
    trick_: int = option(5, "lost for each trick in `tricks`")
    first: int = option(100, "won by the first player out in `fun`")
    second: int = option(60, "won by the second player out in `fun`")
    ace: str = option("chain", "what an Ace allows in `fun`", choices=("chain", "once", "forced", "off"))
    contract_: str = option(
        "any", "the contract open to the dealer", choices=("any", *CONTRACT.words), only="deal", strict=True
    )
    order: str = option(
        "choice", "`fixed` opens the contracts one at a time", choices=("choice", "fixed"), only="match", strict=True
    )
    target = 0

    contract: str = field(fact="the contract", labels=CONTRACT.words)
    used: Moves = field(lasts_match=True)  # the contracts that this dealer has had
    dealt_sum: list[int] = by_seat(lasts_match=True, fact="all scores together in the five deals that the seat dealt")
    dealer_score: int = field(fact="the dealer's score")
    costly: Cards = field()  # the cards that cost `price` each under this contract
    price: int = field()
    taken: list[Cards] = by_seat()

    openers: Cards = field()  # in Fun, the four cards of the named rank
    allowed: Moves = field()  # what the seat to move may play, if they have it
    going_on: bool = field()  # after an Ace
    out_first: Seats = field()
    out_second: Seats = field()
    shed: list[Cards] = by_seat()
    stops: int = field(fact="in Fun, times that a player said stop")
    stopper: list[Seat] = row(4)  # each stop needs an Ace, so there are at most four
    withheld: list[Cards] = row(4)  # the stopper held one of these

    turns: list[int] = by_seat(secret=True, fact="in Fun, turns that the seat handed on")
    left_open: list[int] = by_seat(secret=True, fact="playable cards then held by the seat on its left, all told")
    choices_removed: int = field(secret=True, fact="in Fun, times that a card made another one unplayable")

    measures = (
        *shares("Contracts", "contract", CONTRACT.words),
        *(
            Measure("Dealer's score", word, of="dealer_score", when=("contract", word), unit="points")
            for word in CONTRACT.words
        ),
        *(
            Measure("Any player's score", word, of="scores", when=("contract", word), unit="points")
            for word in CONTRACT.words
        ),
    )

    def pack(self) -> Cards:
        return ranks("789TJQKA" if self.players == 4 else "6789TJQKA")

    def score_range(self) -> tuple[int, int]:
        worst = (self.king, 4 * self.queen, count(self.cards & HEARTS) * self.heart, self.cards_each * self.trick_, 0)
        open_now = [place for place in range(5) if self.in_match or self.open_contracts() >> place & 1]
        return -max(worst[place] for place in open_now), max(self.first, self.second) if 4 in open_now else 0

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "contract"

    @property
    def on_detour(self) -> bool:
        return self.openers != 0

    @property
    def in_fun(self) -> bool:
        """Once the card is named."""
        return self.on_detour

    def open_contracts(self) -> Moves:
        if not self.in_match:
            return CONTRACT.move(self.contract_) or CONTRACT.any
        unused = CONTRACT.any & ~self.used
        return lowest(unused) if self.order == "fixed" else unused

    def legal(self, hand: Cards) -> Moves:
        if self.decision == "contract":
            return self.open_contracts()
        if self.decision == "name":
            return self.cards & ~hand
        return (hand | STOP) & self.allowed if self.in_fun else super().legal(hand)

    def reveal(self, move: Moves) -> None:
        self.reveal_void(move)

    def play(self, move: Moves) -> None:
        if self.decision == "contract":
            self.declare(move)
        elif self.decision == "name":
            self.openers, self.allowed = of_ranks(ranks_of(move)), move
            self.turn, self.decision = self.holder(move), "play"
        elif self.in_fun:
            self.play_fun(move)
        else:
            super().play(move)

    def declare(self, contract: Moves) -> None:
        self.contract = CONTRACT.word(contract)
        self.decision = "name" if self.contract == "fun" else "play"
        self.costly = (KING_OF_SPADES, QUEENS, HEARTS, 0, 0)[position(contract)]
        self.price = (self.king, self.queen, self.heart, 0, 0)[position(contract)]
        if self.in_match:
            self.used |= contract

    def collect(self, seat: Seat) -> None:
        self.taken[seat] |= self.trick

    def penalty(self, cards: Cards) -> int:
        return self.price * count(cards & self.costly)

    def trick_price(self) -> int:
        return self.trick_ if self.contract == "tricks" else 0

    def playable(self, table: Cards) -> Cards:
        return (self.openers | table << 1 | table >> 1) & self.cards & ~table

    def play_fun(self, move: Moves) -> None:
        if move == STOP:
            self.note_stop()
        else:
            self.note_card(move)
            self.discard(move)
            hand = self.hands[self.turn]
            if not hand:
                self.go_out()
            if self.going_on or (move & ACES and self.ace != "off"):
                further = (
                    self.allowed & ~STOP ^ move if self.going_on and self.ace == "once" else self.playable(self.played)
                )
                if hand & further:
                    self.going_on, self.allowed = True, further | (0 if self.ace == "forced" else STOP)
                    return
                self.rule_out(self.turn, further)
        self.pass_turn()

    def go_out(self) -> None:
        if self.out_first:
            self.out_second, self.over = 1 << self.turn, True
        else:
            self.out_first = 1 << self.turn

    def pass_turn(self) -> None:
        """To the next player round the table who has a playable card, which can be the same player."""
        playable = self.playable(self.played)
        able = sum((self.hands[seat] & playable != 0) << seat for seat in self.seats)
        later = -2 << self.turn
        following = lowest(able & later or able)
        if self.watching and not self.over:
            skipped = later & following - 1 if able & later else later | following - 1
            for seat in self.seats:
                self.rule_out(seat, playable if skipped >> seat & 1 else 0)
        if self.recording and not self.over:
            self.turns[self.turn] += 1
            self.left_open[self.turn] += count(self.hands[self.left(self.turn)] & playable)
        self.going_on, self.allowed, self.turn = False, playable, position(following)

    def rule_out(self, seat: Seat, cards: Cards) -> None:
        if self.watching:
            self.lacks[seat] |= cards

    def note_card(self, card: Cards) -> None:
        if self.watching:
            self.shed[self.turn] |= card
        if self.recording:
            self.choices_removed += self.playable(self.played) & ~card & ~self.playable(self.played | card) != 0

    def note_stop(self) -> None:
        if self.watching:
            self.stopper[self.stops], self.withheld[self.stops] = self.turn, self.allowed
        self.stops += 1

    def fits(self) -> bool:
        """Whoever said stop had a card to go on with."""
        for stop in range(self.stops):
            seat = self.stopper[stop]
            if not (self.hands[seat] | self.shed[seat]) & self.withheld[stop]:
                return False
        return True

    def score(self, seat: Seat) -> int:
        won = self.first * (self.out_first >> seat & 1) + self.second * (self.out_second >> seat & 1)
        return won - self.penalty(self.taken[seat]) - self.trick_price() * self.tricks[seat]

    def note_facts(self) -> None:
        self.dealer_score = self.scores[self.dealer]

    def next_dealer(self) -> Seat:
        return self.deals // 5

    def settle(self) -> Seats:
        self.dealt_sum[self.dealer] += sum(self.scores)
        if self.used == CONTRACT.any:
            self.used = 0
        return super().settle()

    def match_over(self) -> bool:
        return self.deals == 5 * self.players

    def resume_match(self, open_moves: list[str] | None, made: list[str]) -> None:
        if open_moves is not None:
            open_moves = open_moves + [move for move in made if move.startswith("contract:")]
            words = {named("contract", word.lower().removeprefix("contract:"), CONTRACT.words) for word in open_moves}
            if not words:
                raise InputError("`open` must name at least one contract.")
            self.used = CONTRACT.any & ~sum(map(CONTRACT.move, words))
        self.deals = 5 * self.dealer + count(self.used)

    def objection(self, move: Moves, hand: Cards) -> str:
        if self.decision == "contract":
            open_now = [word for word in CONTRACT.words if CONTRACT.move(word) & self.open_contracts()]
            return f"that contract is not open; the dealer may declare {', '.join(open_now)}"
        if self.decision == "name":
            return "the dealer must name a card of the pack that they do not hold"
        if move == STOP:
            return "`stop` is a move only in Fun, after an Ace, where going on is optional"
        if not self.in_fun:
            return super().objection(move, hand)
        if not self.played:
            return f"the holder of the named card must play it, and it is {CARD_NAMES[self.allowed]}"
        if move & self.playable(self.played):
            return "with ace=once, only the cards that were playable just after the Ace may follow it"
        return "a card is playable only if it has the named rank, or is next to a card of its suit on the table"

    def heading(self) -> str:
        return "turn" if self.in_fun else super().heading()

    def explain_move(self, move: Moves, before: Any) -> str | None:
        if not before.in_fun:
            return super().explain_move(move, before)
        notes = []
        if (self.out_first, self.out_second) != (before.out_first, before.out_second):
            notes.append(f"seat {before.turn} is out {'second' if self.over else 'first'}")
        if self.going_on:
            return None
        if not self.over:
            between = range(before.turn + 1, before.turn + 1 + (self.turn - before.turn - 1) % self.players)
            notes += [f"seat {seat % self.players} cannot play" for seat in between if self.hands[seat % self.players]]
        return "; ".join(notes)

    def explain_score(self, seat: Seat) -> str:
        if self.contract == "fun":
            return (
                "out first"
                if self.out_first >> seat & 1
                else "out second"
                if self.out_second >> seat & 1
                else "not out"
            )
        if self.contract == "tricks":
            return f"tricks {self.tricks[seat]} × {self.trick_}"
        return "took " + (" ".join(names(self.taken[seat] & self.costly)) or "nothing that costs")
