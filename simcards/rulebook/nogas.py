import simcards.plugin as sc

CONTRACT = sc.Decision("contract", ("kings", "queens", "hearts", "tricks", "fun"))
NAME = sc.Decision("name")
DEALS_EACH = len(CONTRACT.words)  # in a match
KING_OF_SPADES, QUEENS, ACES = sc.card("KS"), sc.ranks("Q"), sc.ranks("A")


class Nogas(sc.TrickGame):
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
    decisions = (sc.PLAY, CONTRACT, NAME)

    king: int = sc.option(40, "lost for taking the king of spades in `kings`")
    queen: int = sc.option(10, "lost for each queen in `queens`")
    heart: int = sc.option(5, "lost for each heart in `hearts`")
    trick_option: int = sc.option(5, "lost for each trick in `tricks`", name="trick")
    first: int = sc.option(100, "won by the first player out in `fun`")
    second: int = sc.option(60, "won by the second player out in `fun`")
    ace: str = sc.option("chain", "what an Ace allows in `fun`", choices=("chain", "once", "forced", "off"))
    contract_option: str = sc.option(
        "any",
        "the contract open to the dealer",
        choices=("any", *CONTRACT.words),
        only="deal",
        strict=True,
        name="contract",
    )
    order: str = sc.option(
        "choice", "`fixed` opens the contracts one at a time", choices=("choice", "fixed"), only="match", strict=True
    )
    target = 0

    contract: str = sc.field(fact="the contract", labels=CONTRACT.words)
    used: sc.Moves = sc.field(lasts_match=True)  # the contracts that this dealer has had
    dealt_sum: list[int] = sc.by_seat(
        lasts_match=True, fact="all scores together in the five deals that the seat dealt"
    )
    dealer_score: int = sc.field(fact="the dealer's score")
    costly: sc.Cards = sc.field()  # the cards that cost `price` each under this contract
    price: int = sc.field()
    taken: list[sc.Cards] = sc.by_seat()

    openers: sc.Cards = sc.field()  # in Fun, the four cards of the named rank
    allowed: sc.Moves = sc.field()  # what the seat to move may play, if they have it
    going_on: bool = sc.field()  # after an Ace
    out_first: sc.Seats = sc.field()
    out_second: sc.Seats = sc.field()
    shed: list[sc.Cards] = sc.by_seat()
    stops: int = sc.field(fact="in Fun, times that a player said stop")
    stopper: list[sc.Seat] = sc.row(4)  # each stop needs an Ace, so there are at most four
    withheld: list[sc.Cards] = sc.row(4)  # the stopper held one of these

    turns: list[int] = sc.by_seat(secret=True, fact="in Fun, turns that the seat handed on")
    left_open: list[int] = sc.by_seat(secret=True, fact="playable cards then held by the seat on its left, all told")
    choices_removed: int = sc.field(secret=True, fact="in Fun, times that a card made another one unplayable")

    measures = (
        *sc.shares("Contracts", "contract", CONTRACT.words),
        *(
            sc.Measure("Dealer's score", word, of="dealer_score", when=("contract", word), unit="points")
            for word in CONTRACT.words
        ),
        *(
            sc.Measure("Any player's score", word, of="scores", when=("contract", word), unit="points")
            for word in CONTRACT.words
        ),
    )

    def pack(self) -> sc.Cards:
        return sc.ranks("789TJQKA" if self.players == 4 else "6789TJQKA")

    def score_range(self) -> tuple[int, int]:
        ranges = {
            "kings": (-self.king, 0),
            "queens": (-sc.count(QUEENS) * self.queen, 0),
            "hearts": (-sc.count(self.cards & sc.HEARTS) * self.heart, 0),
            "tricks": (-self.cards_each * self.trick_option, 0),
            "fun": (0, max(self.first, self.second)),
        }
        possible = CONTRACT.any if self.in_match else self.open_contracts()
        lows, highs = zip(*(ranges[word] for word in CONTRACT.words if CONTRACT.move(word) & possible), strict=True)
        return min(lows), max(highs)

    def start(self) -> None:
        self.turn, self.decision = self.dealer, "contract"

    @property
    def in_fun(self) -> bool:
        """Whether the contract is Fun, and its card is named."""
        return self.openers != 0

    def open_contracts(self) -> sc.Moves:
        if not self.in_match:
            return CONTRACT.move(self.contract_option) or CONTRACT.any
        unused = CONTRACT.any & ~self.used
        return sc.lowest(unused) if self.order == "fixed" else unused

    def legal(self, hand: sc.Cards) -> sc.Moves:
        if self.decision == "contract":
            return self.open_contracts()
        if self.decision == "name":
            return self.cards & ~hand
        return (hand | sc.STOP) & self.allowed if self.in_fun else super().legal(hand)

    def play(self, move: sc.Moves) -> None:
        if self.decision == "contract":
            self.declare(move)
        elif self.decision == "name":
            self.openers, self.allowed = sc.of_ranks(sc.ranks_of(move)), move
            self.turn, self.decision = self.holder(move), "play"
        elif self.in_fun:
            self.play_fun(move)
        else:
            super().play(move)

    def declare(self, contract: sc.Moves) -> None:
        self.contract = CONTRACT.word(contract)
        self.decision = "name" if self.contract == "fun" else "play"
        self.costly = (KING_OF_SPADES, QUEENS, sc.HEARTS, 0, 0)[sc.position(contract)]
        self.price = (self.king, self.queen, self.heart, 0, 0)[sc.position(contract)]
        if self.in_match:
            self.used |= contract

    def collect(self, seat: sc.Seat) -> None:
        self.taken[seat] |= self.trick

    def penalty(self, cards: sc.Cards) -> int:
        return self.price * sc.count(cards & self.costly)

    def trick_price(self) -> int:
        return self.trick_option if self.contract == "tricks" else 0

    def playable(self, table: sc.Cards) -> sc.Cards:
        return (self.openers | table << 1 | table >> 1) & self.cards & ~table

    def play_fun(self, move: sc.Moves) -> None:
        if move == sc.STOP:
            self.note_stop()
        else:
            self.note_card(move)
            self.discard(move)
            hand = self.hands[self.turn]
            if not hand:
                self.go_out()
            if self.going_on or (move & ACES and self.ace != "off"):
                further = self.playable(self.played)
                if self.going_on and self.ace == "once":
                    further = self.allowed & ~sc.STOP & ~move
                if hand & further:
                    self.going_on, self.allowed = True, further | (0 if self.ace == "forced" else sc.STOP)
                    return
                self.rule_out(self.turn, further)
        self.pass_turn()

    def go_out(self) -> None:
        if self.out_first:
            self.out_second, self.over = 1 << self.turn, True
        else:
            self.out_first = 1 << self.turn

    def pass_turn(self) -> None:
        """Passes the turn to the next player round the table who has a playable card, which can be the same player."""
        playable = self.playable(self.played)
        able = sum((self.hands[seat] & playable != 0) << seat for seat in self.seats)
        later = -2 << self.turn  # the seats with higher numbers
        following = sc.lowest(able & later or able)
        if self.watching and not self.over:
            earlier = following - 1
            skipped = later & earlier if able & later else later | earlier
            for seat in self.seats:
                self.rule_out(seat, playable if skipped >> seat & 1 else 0)
        if self.recording and not self.over:
            self.turns[self.turn] += 1
            self.left_open[self.turn] += sc.count(self.hands[self.left(self.turn)] & playable)
        self.going_on, self.allowed, self.turn = False, playable, sc.position(following)

    def rule_out(self, seat: sc.Seat, cards: sc.Cards) -> None:
        if self.watching:
            self.lacks[seat] |= cards

    def note_card(self, card: sc.Cards) -> None:
        if self.watching:
            self.shed[self.turn] |= card
        if self.recording:
            self.choices_removed += self.playable(self.played) & ~card & ~self.playable(self.played | card) != 0

    def note_stop(self) -> None:
        if self.watching:
            self.stopper[self.stops], self.withheld[self.stops] = self.turn, self.allowed
        self.stops += 1

    def fits(self) -> bool:
        """Says whether each seat that said stop had a card to go on with."""
        for stop in range(self.stops):
            seat = self.stopper[stop]
            if not (self.hands[seat] | self.shed[seat]) & self.withheld[stop]:
                return False
        return True

    def score(self, seat: sc.Seat) -> int:
        won = self.first * (self.out_first >> seat & 1) + self.second * (self.out_second >> seat & 1)
        return won - self.penalty(self.taken[seat]) - self.trick_price() * self.tricks[seat]

    def note_facts(self) -> None:
        self.dealer_score = self.scores[self.dealer]

    def next_dealer(self) -> sc.Seat:
        return self.deals // DEALS_EACH

    def settle(self) -> sc.Seats:
        self.dealt_sum[self.dealer] += sum(self.scores)
        if self.used == CONTRACT.any:
            self.used = 0
        return super().settle()

    def match_over(self) -> bool:
        return self.deals == DEALS_EACH * self.players


sc.hints(Nogas, reveal=sc.reveal_void, round_start={"openers": 0}, detour="in_fun")


@sc.narrator(Nogas, shows=())
class NogasNarrator(sc.TrickNarrator[Nogas]):
    def objection(self, move: sc.Moves, hand: sc.Cards) -> str:
        game = self.game
        if game.decision == "contract":
            open_now = [word for word in CONTRACT.words if CONTRACT.move(word) & game.open_contracts()]
            return f"that contract is not open; the dealer may declare {', '.join(open_now)}"
        if game.decision == "name":
            return "the dealer must name a card of the pack that they do not hold"
        if move == sc.STOP:
            return "`stop` is a move only in Fun, after an Ace, where going on is optional"
        if not game.in_fun:
            return super().objection(move, hand)
        if not game.played:
            return f"the holder of the named card must play it, and it is {sc.card_name(game.allowed)}"
        if move & game.playable(game.played):
            return "with ace=once, only the cards that were playable just after the Ace may follow it"
        return "a card is playable only if it has the named rank, or is next to a card of its suit on the table"

    def heading(self) -> str:
        return "turn" if self.game.in_fun else super().heading()

    def outcome(self, move: sc.Moves, before: Nogas) -> str | None:
        game = self.game
        if not before.in_fun:
            return super().outcome(move, before)
        if game.going_on:
            return None
        notes = []
        if (game.out_first, game.out_second) != (before.out_first, before.out_second):
            notes.append(f"seat {before.turn} is out {'second' if game.over else 'first'}")
        skipped = game.left(before.turn)
        while skipped != game.turn and not game.over:
            if game.hands[skipped]:
                notes.append(f"seat {skipped} cannot play")
            skipped = game.left(skipped)
        return "; ".join(notes)

    def score(self, seat: sc.Seat) -> str:
        game = self.game
        if game.contract == "tricks":
            return f"tricks {game.tricks[seat]} × {game.trick_option}"
        if game.contract != "fun":
            costly = " ".join(sc.card_names(game.taken[seat] & game.costly))
            return f"took {costly or 'nothing that costs'}"
        if game.out_first >> seat & 1:
            return "out first"
        return "out second" if game.out_second >> seat & 1 else "not out"

    def resume_match(self, open_moves: list[str] | None, made: list[str]) -> None:
        game = self.game
        if open_moves is not None:
            declared = [move for move in made if move.startswith("contract:")]
            unused = 0
            for text in open_moves + declared:
                unused |= CONTRACT.read(text)
            if not unused:
                raise sc.InputError("`open` must name at least one contract.")
            game.used = CONTRACT.any & ~unused
        game.deals = DEALS_EACH * game.dealer + sc.count(game.used)
