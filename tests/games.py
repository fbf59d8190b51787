"""Writes random whole games from the parts that docs/plugins.md describes. Each ends, and keeps the contract."""

from dataclasses import dataclass
from textwrap import indent

PACKS = {  # the declaration in the class, the number of cards, and the module whose `suit_of` suits them
    "standard": ("", 52, "sc"),
    "short": ('def pack(self):\n    return sc.ranks("9TJQKA")', 24, "sc"),
    "jokers": ('def pack(self):\n    return sc.ranks("89TJQKA") | sc.jokers(2)', 30, "sc"),
    'sc.Pack(suits="R G B", ranks="1 2 3 4", copies=2, extras="Fool Fool")': ("pack = PACK", 26, "PACK"),
    'sc.Pack(suits="A B C D E", ranks="1 2 3 4 5 6 7 8 9 X Y Z")': ("pack = PACK", 60, "PACK"),
    'sc.Pack(suits=["S"], ranks="1 2 3 4 5 6 7 8 9 X Y", copies=3)': ("pack = PACK", 33, "PACK"),
    'sc.Pack(suits="R G B", ranks=range(15), copies={3: 9, 7: 4}, extras="Fool Fool")': ("pack = PACK", 80, "PACK"),
    'sc.Pack(suits="A B C", ranks={"A": range(70), "B": range(40), "C": "3 5"})': ("pack = PACK", 112, "PACK"),
}
SPARE_CARDS = 2  # that stay undealt, for turning up
MOST_DRAWN = 60  # cards; a search that replays a deal of twice the length takes eight times as long
FIELDS = """\
bonus = sc.option(2, "a number", low=0, high=9)
twist = sc.option(False, "a truth")
mood = sc.option("calm", "a word", choices=("calm", "wild"))
stage = sc.field()
made = sc.field()
pot = sc.field(fact="a number")
said = sc.field(fact="a word", labels=("hi", "lo", "pass"))
bid = sc.by_seat(fact="a number for each seat")
cells = sc.row(3)
last: sc.Cards = sc.field()
carried = sc.field(lasts_match=True, fact="outlives a deal")
streak = sc.by_seat(lasts_match=True)
unread = sc.row(2, secret=True)
measures = (sc.Measure("Pot", "a trick", of="pot", per="tricks"), *sc.shares("Said", "said", ("hi", "lo")))
"""
NUMBERS = (
    *("self.pot", "self.carried", "self.bonus", "self.players", "self.deals", "self.dealer", "self.cards_each", "3"),
    *("self.bid[seat]", "self.streak[seat]", "self.tricks[seat]", "self.totals[seat]", "self.cells[seat % 3]", "seat"),
    *("sum(self.bid)", "max(self.streak)", "sc.count(self.played)", 'self.size_of("hands", seat)', "self.left(seat)"),
)
TRUTHS = ("self.twist", 'self.mood == "wild"', 'self.said == "hi"', "self.in_match", "seat == self.dealer", "self.last")
OPERATIONS = ("{} + {}", "{} - {}", "{} * {}", "{} ^ {}", "max({}, {})", "{} // (1 + abs({}))", "{} % (2 + abs({}))")
TARGETS = ("self.pot", "self.carried", "self.streak[seat]", "self.cells[seat % 3]", "self.unread[seat % 2]")


@dataclass(frozen=True)
class Stage:
    """A decision that comes before the card play."""

    declaration: str
    legal: str
    play: str
    ending: str = "pass"  # once every seat has moved
    fields: str = ""
    hides_cards: bool = False
    cards_lost: int = 0  # from each hand


STAGES = {
    "seal": Stage(
        'sc.Decision("seal", ("a", "b", "c"), sealed=True)',
        "SEAL.any",
        "self.sealed[seat] = move",
        "for other in self.seats:\n    self.bid[other] = sc.position(self.sealed[other])",
        "sealed = sc.by_seat(secret=True)",
    ),
    "bid": Stage('sc.numbers("bid", 0, 5)', "BID.between(0, 2 + self.pot % 4)", "self.bid[seat] = BID.number(move)"),
    "call": Stage('sc.Decision("call", ("hi", "lo", "pass"))', "CALL.any", "self.said = CALL.word(move)"),
    "roll": Stage('sc.numbers("roll", 1, 6, chance=True)', "ROLL.any", "self.pot += ROLL.number(move)"),
    "bury": Stage(
        'sc.Decision("bury")', "hand", 'self.transfer(move, to="grave")', "pass", "grave = sc.pile()", True, 1
    ),
    "give": Stage(
        'sc.Decision("give")',
        "hand",
        'self.transfer(move, to="gifts", seat=seat)',
        'for other in self.seats:\n    self.transfer(self.gifts[other], to="hands", seat=self.left(other))\n'
        "self.show(self.hands[self.dealer], seen_by=1 << self.right(self.dealer))",
        "gifts = sc.seat_piles()",
        hides_cards=True,
    ),
}
MATCHES = (
    "length = sc.match_deals(3)",
    "length = sc.match_deals(6)\ntarget = sc.target(12)",
    "def match_over(self):\n    return self.deals >= 2 + self.carried % 3",
    "length = sc.match_deals(4)\ndef next_dealer(self):\n    return self.pot % self.players",
    "length = sc.match_deals(3)\ndef settle(self):\n    self.totals[self.dealer] -= 1\n    return super().settle()",
)


def method(head, *lines):
    return f"def {head}:\n" + indent("\n".join(filter(None, lines)), "    ")


def under(condition, *lines):
    return f"if {condition}:\n" + indent("\n".join(filter(None, lines)), "    ")


class Writer:
    """Writes one game, named "generated", with the bot `heuristic`, the habit `shy` and a feature."""

    def __init__(self, chance, most_cards=60):
        self.chance = chance
        self.pack = chance.choice([pack for pack, (_, size, _) in PACKS.items() if size <= most_cards])
        self.suits = PACKS[self.pack][2]
        self.stop = "sc.STOP" if self.suits == "sc" else "PACK.stop"
        self.counts = tuple(
            sorted(chance.sample(range(2, 11 if PACKS[self.pack][1] > 60 else 8), chance.randint(1, 2)))
        )
        self.stages = [name for name in STAGES if self.maybe(0.35)][:4]
        self.has_tricks, self.draws = self.maybe(0.6), self.maybe(0.3)
        self.sides = chance.choice(("", "sc.sides(2)", "sc.sides()"))
        self.sides = (
            self.sides if min(self.counts) > 2 or self.sides != "sc.sides()" else ""
        )  # or one side could be all
        self.has_trumps, self.sits_out = self.has_tricks and self.maybe(), self.has_tricks and self.maybe(0.3)
        self.sits_out = self.sits_out and min(self.counts) > 2

    def maybe(self, odds=0.5):
        return self.chance.random() < odds

    def number(self, depth=2):
        if not depth or self.maybe(0.2):
            return self.chance.choice(NUMBERS)
        one, other = self.number(depth - 1), self.number(depth - 1)
        if self.maybe(0.25):
            return f"({one} if {self.truth()} else {other})"
        return f"({self.chance.choice(OPERATIONS).format(one, other)})"

    def truth(self):
        return self.chance.choice((*TRUTHS, f"{self.number(0)} > {self.number(0)}", f"{self.number(0)} % 2"))

    def update(self):
        statement = f"{self.chance.choice(TARGETS)} = {self.number()} % {self.chance.randint(3, 11)}"
        return under(self.truth(), statement) if self.maybe(0.4) else statement

    def set_up(self):
        most = min((PACKS[self.pack][1] - SPARE_CARDS) // max(self.counts) - 1, 6)
        size = self.chance.randint(2, max(most, 2))
        hand_size = self.chance.choice(
            (
                method("hand_size(self)", f"return {size}"),
                method("hand_size(self)", f"return {size} + (self.deals + self.carried) % 2"),
                method("hand_size(self, seat)", f"return {size} + (seat == self.dealer or self.totals[seat] > 3)"),
            )
        )
        decisions = ", ".join(["sc.PLAY", *(name.upper() for name in self.stages), *["DRAW"] * self.draws])
        yield f'name = "generated"\nplayer_counts = {self.counts}\ndecisions = ({decisions},)'
        yield f"low_wins = {self.maybe()}\n{FIELDS}"
        yield from (STAGES[name].fields for name in self.stages)
        yield f"side = {self.sides}" if self.sides else ""
        yield "trumps = sc.trumps()\nwon = sc.cards_won()" if self.has_trumps else ""
        yield "out = sc.sitting_out()" if self.sits_out else ""
        yield from (PACKS[self.pack][0], hand_size, self.chance.choice(MATCHES))
        yield method("score_range(self)", "return -4, 12")

    def opening(self):
        starts = [
            under(f"self.stage == {number}", f'self.decision = "{name}"') for number, name in enumerate(self.stages)
        ]
        card_play = [
            self.sides == "sc.sides()" and "self.side[self.pot % self.players] = self.dealer",
            self.has_trumps and f"self.trumps = {self.suits}.suit_of(sc.highest(self.cards >> self.pot << self.pot))",
            self.sits_out and "self.out = 1 << self.dealer if self.pot % 2 else 0",
            'self.decision = "play"',
        ]
        yield method("start(self)", "seat = self.dealer", self.update(), "self.begin_stage()")
        yield method(
            "begin_stage(self)",
            "self.turn, self.made = self.left(self.dealer), 0",
            *starts,
            under(f"self.stage == {len(self.stages)}", *card_play),
            "self.stage += 1",
        )

    def moves(self):
        legal = [under(f'self.decision == "{name}"', f"return {STAGES[name].legal}") for name in self.stages]
        legal.append(self.draws and under('self.decision == "draw"', "return self.undealt"))
        shedding = f"return hand & {self.suits}.suit_of(self.last) or hand | ({self.stop} if self.last else 0)"
        yield method("legal(self, hand)", *legal, "return super().legal(hand)" if self.has_tricks else shedding)
        stages = [
            under(
                f'self.decision == "{name}"',
                STAGES[name].play,
                name != "seal" and self.update(),
                "self.made += 1\nself.turn = self.left(seat)",
                under(
                    "all(self.sealed)" if name == "seal" else "self.made == self.players",
                    STAGES[name].ending,
                    "self.begin_stage()",
                ),
                "return",
            )
            for name in self.stages
        ]
        draw = under(
            'self.decision == "draw"', 'self.transfer(move, to="hands", seat=seat)\nself.decision = "play"\nreturn'
        )
        can_draw = f"sc.count(self.undealt) > {max(PACKS[self.pack][1] - MOST_DRAWN, 0)}"
        wants_card = under(f"{can_draw} and not self.over and {self.truth()}", 'self.decision = "draw"')
        yield method(
            "play(self, move)",
            "seat = self.turn",
            *stages,
            self.draws and draw,
            self.update(),
            self.card_play(),
            self.draws and wants_card,
        )

    def card_play(self):
        if self.has_tricks:
            lost = sum(STAGES[name].cards_lost for name in self.stages)
            return f"super().play(move)\nself.over = self.tricks_done == self.cards_each - {lost}"
        return "\n".join(
            (
                f"self.last = 0 if move == {self.stop} else move",
                under("self.last", "self.discard(move)"),
                "self.over = not self.hands[seat]",
                f"self.turn = self.left(seat) if {self.truth()} or not self.last else self.right(seat)",
            )
        )

    def scoring(self):
        cards = ["sc.count(self.hands[seat])", *["sc.count(self.won[seat] & self.trumps)"] * self.has_trumps]
        cards += ["sc.position(sc.lowest(self.grave))"] * ("bury" in self.stages)
        yield method("collect(self, seat)", self.update()) if self.has_tricks else ""
        yield method("tally(self)", "for seat in self.seats:", indent(self.update(), "    "))
        yield method("score(self, seat)", f"return ({self.number(3)} + {self.chance.choice(cards)}) % 17 - 4")

    def strategies(self):
        def on_view(text):
            return "seat = view.turn\n" + text.replace("self.", "view.")

        other_move = self.chance.choice(("sc.highest(legal)", "sc.pick(legal, view.luck)"))
        bot = on_view(f"return sc.lowest(legal) if {self.truth()} else {other_move}")
        habit = on_view(f"return legal & ~sc.lowest(legal) if {self.truth()} else legal")
        yield '@sc.bot(Generated, "heuristic")\n' + method("heuristic(view, hand, legal)", bot)
        yield '@sc.habit(Generated, "shy")\n' + method("shy(view, hand, legal)", habit)
        feature = on_view(f"return sc.count(hand & move - 1) + {self.number(1)} % 3")
        yield '@sc.feature(Generated, "lower", values=6)\n' + method("lower(view, hand, move)", feature)

    def text(self):
        hides_cards = self.draws or any(STAGES[name].hides_cards for name in self.stages)
        bases = ", ".join([*["sc.HiddenCards"] * hides_cards, "sc.TrickGame" if self.has_tricks else "sc.Game"])
        top = ["import simcards.plugin as sc", f"PACK = {self.pack}" if self.suits == "PACK" else ""]
        top += [f"{name.upper()} = {STAGES[name].declaration}" for name in self.stages]
        top.append('DRAW = sc.Decision("draw", chance=True)')
        body = "\n".join(filter(None, (*self.set_up(), *self.opening(), *self.moves(), *self.scoring())))
        return "\n".join([*top, f"class Generated({bases}):", indent(body, "    "), *self.strategies(), ""])
