"""Declared packs, and what a game that has one may use."""

import pytest
import reference

import simcards
import simcards.plugin as sc

PACKS = {
    "five suits": ("A B C D E", "1 2 3 4 5 6 7 8 9", 1, ""),
    "sixty": ("A B C D E F", "1 2 3 4 5 6 7 8 9 10", 1, ""),
    "pinochle": ("C D H S", "9 J Q K T A", 2, ""),
    "copies and extras": ("R G B Y P", "x y z", 3, "Wild Wild Skip"),
    "one long suit": ([""], range(1, 61), 1, ""),
}


@pytest.mark.parametrize("shape", PACKS.values(), ids=PACKS)
def test_a_pack_against_its_names(shape):
    suits, ranks, copies, extras = (part.split() if isinstance(part, str) else part for part in shape)
    pack = sc.Pack(*shape)
    listed = [
        (f"{rank}{suit}", suit, place) for suit in suits for place, rank in enumerate(ranks) for _ in range(copies)
    ]
    assert pack.names(pack.all) == [name for name, _, _ in listed] + extras
    assert not pack.all & sc.STOP
    cards = dict(zip(pack.in_order(pack.all), listed, strict=False))
    for card, (name, suit, rank) in cards.items():
        of_suit = {other: its_rank for other, (_, its_suit, its_rank) in cards.items() if its_suit == suit}
        assert pack.suit_of(card) == sum(of_suit)
        assert pack.above(card) == sum(other for other in of_suit if of_suit[other] > rank)
        assert pack.below(card) == sum(other for other in of_suit if of_suit[other] < rank)
        assert pack.same_rank(card) == sum(other for other in cards if cards[other][2] == rank)
        assert (pack.rank_of(card), sc.count(pack.read(name.lower()))) == (rank, copies)
        others = pack.above(card) | pack.extras
        assert pack.lowest_rank(card | others) == pack.highest_rank(card | pack.below(card) | pack.extras) == card
    for extra in sc.each(pack.extras):
        assert pack.suit_of(extra) == pack.above(extra) == pack.below(extra) == pack.same_rank(extra) == 0


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"copies": 3}, "1 to 120 cards, and this one has 156"),
        ({"suits": ""}, "this one has 0"),
        ({"copies": 0}, "`copies` must be"),
        ({"copies": "2"}, "`copies` must be"),
        ({"suits": "CDHS"}, "put spaces between a pack's suits"),
        ({"ranks": "9TJQKA"}, "put spaces between a pack's ranks"),
        ({"ranks": "2 3 3"}, "both be called 3C"),
        ({"suits": "r R"}, "both be called"),
        ({"extras": "AS"}, "both be called AS"),
        ({"extras": "stop"}, "cannot be the name"),
        ({"extras": ["Big Joker"]}, "cannot be the name"),
    ],
)
def test_a_bad_pack_is_refused(declared, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.Pack(**declared)


def test_a_name_with_two_meanings():
    pack = sc.Pack(suits={"A": "acorns", "B": "bells"}, ranks="K A")
    assert pack.names(pack.cards("acorns")) == ["KA", "AA"]
    with pytest.raises(sc.InputError, match="two meanings"):
        pack.cards("A")


GAME = """\
import simcards.plugin as sc
PACK = sc.Pack(suits="R G B", ranks="1 2 3")
class Mine(sc.TrickGame):
    name = "mine"
    player_counts = (2,)
    def pack(self):
        return PACK.all & ~PACK.cards("1R")
    def score_range(self):
        return 0, 4
    def score(self, seat):
        return sc.count(self.cards & PACK.above(PACK.cards("2R")))
"""


def test_a_part_of_a_declared_pack_has_its_names(tmp_path):
    (tmp_path / "mine.py").write_text(GAME)
    with pytest.raises(sc.InputError, match="1R is not in this pack of mine: 2R 3R 1G"):
        simcards.simulate("mine", plugins=tmp_path / "mine.py", hands={0: "1R"})


@pytest.mark.parametrize(
    ("extra", "name"),
    [
        ("    def beats(self, card):\n        return card & sc.above(self.top)\n", "above"),
        ("    def beats(self, card):\n        return card & sc.HEARTS\n", "HEARTS"),
        ('@sc.bot(Mine, "low")\ndef low(view, hand, legal): return sc.lowest_rank(legal)\n', "lowest_rank"),
    ],
)
def test_what_is_for_the_standard_pack_is_refused(tmp_path, extra, name):
    (tmp_path / "mine.py").write_text(GAME + extra)
    with pytest.raises(sc.InputError, match=f"mine.py:12: `{name}` is for the standard pack"):
        simcards.games(plugins=tmp_path / "mine.py")


SIXTY = """\
import simcards.plugin as sc
PACK = sc.Pack(suits="A B C D E F", ranks=range(1, 11))
class Sixty(sc.TrickGame):
    name = "sixty"
    player_counts = (2, 4, 5, 6, 7)
    default_players = 6
    pack = PACK
    def score_range(self):
        return 0, 60 // self.players
    def score(self, seat):
        return self.tricks[seat]
@sc.bot(Sixty, "high")
def high(view, hand, legal):
    return PACK.highest_rank(legal)
"""


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("sixty") / "sixty.py"
    path.write_text(SIXTY)
    return path


@pytest.mark.slow
def test_a_pack_of_sixty_from_end_to_end(plugin):
    records = simcards.replay("sixty", plugins=plugin, bots="high", hands={1: "10f"}, deals=20).records
    assert all("10F" in deal["hands"][1] and deal["moves"][0][1].startswith("10") for deal in records)
    assert all(len({card for _, card in deal["moves"]}) == 60 for deal in records)
    assert simcards.check(records, plugins=plugin).legal
    assert simcards.verify("sixty", plugins=plugin, players=6, deals=16).passed


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4, 5, 6, 7])
@pytest.mark.parametrize("fixed", [[], ["1A", "6B", "7B", "10F"]])
def test_suits_that_straddle_quarters_are_dealt_by_the_scheme(plugin, players, fixed):
    cards, hands = (
        [f"{rank}{suit}" for suit in "ABCDEF" for rank in range(1, 11)],
        {players - 1: fixed} if fixed else {},
    )
    asked = {"plugins": plugin, "players": players, "hands": hands, "seed": 3}
    for number, deal in enumerate(simcards.replay("sixty", deals=10, **asked).records):
        assert deal["hands"] == reference.shuffle(cards, players, reference.philox(3, number, 0, 0), hands)[0]


WITH_A_CONSTANT = """\
import simcards.plugin as sc
DECK = sc.Pack(suits="D H S C", ranks="{}")
{}
class Mine(sc.TrickGame):
    name = "mine"
    pack = DECK
    def score_range(self):
        return 0, 52
    def score(self, seat):
        return sc.count(self.played & TOP)
"""
SHORT, FULL = "7 8 9 Q K T A J", "2 3 4 5 6 7 8 9 T J Q K A"


@pytest.mark.parametrize(
    ("ranks", "lines", "advice"),
    [
        (SHORT, 'TOP = sc.ranks("JQ")', r'Write `DECK.cards\("J Q"\)`'),
        (SHORT, 'JACKS = sc.ranks("J")\nTOP = JACKS | DECK.suits[0]', r'Write `DECK.cards\("J"\)`'),
        (FULL, 'TOP = sc.card("QS")', r'Write `DECK.cards\("QS"\)`'),
        (FULL, "TOP = sc.HEARTS", "Use the methods"),
    ],
)
def test_a_constant_of_the_standard_pack_is_refused(tmp_path, ranks, lines, advice):
    (tmp_path / "mine.py").write_text(WITH_A_CONSTANT.format(ranks, lines))
    with pytest.raises(sc.InputError, match=f"mine.py:3: .* is made for the standard pack.*{advice}"):
        simcards.games(plugins=tmp_path / "mine.py")


@pytest.mark.parametrize(
    ("ranks", "lines"),
    [
        (FULL, 'TOP = sc.ranks("J")'),
        (SHORT, 'TOP = DECK.cards("J")\nUNUSED = sc.ranks("J")'),
        (SHORT, 'TOP = sc.count(sc.ranks("J"))'),
        (SHORT, 'TOP = sc.ranks("J")\nTOP = DECK.cards("J")'),
    ],
)
def test_a_constant_that_means_what_it_says_is_allowed(tmp_path, ranks, lines):
    (tmp_path / "mine.py").write_text(WITH_A_CONSTANT.format(ranks, lines))
    assert "mine" in str(simcards.games(plugins=tmp_path / "mine.py"))


def test_a_constant_of_a_parent_for_the_standard_pack_is_refused_too(tmp_path, cli):
    parent = WITH_A_CONSTANT.format(SHORT, 'TOP = sc.ranks("J")').replace("    pack = DECK\n", "")
    child = 'class Other(Mine):\n    name = "other"\n    pack = DECK\n    def score(self, seat):\n        return 0\n'
    (tmp_path / "mine.py").write_text(parent + child)
    assert cli("games", "--plugin", tmp_path / "mine.py").refused("`TOP` is made for the standard pack")


@pytest.mark.parametrize(
    "typed",
    [
        "AKQ.T98..5432",
        "akq.1098.-.5432",
        "♠AKQ ♥T98 ♣5432",
        "♠ A K Q ♥ 10 9 8 ♦ — ♣ 5 4 3 2",
        "♠\ufe0fAKQ♥\ufe0fT98♦♣5432",
        "♠AK Q♠, ♥T9 8H ♣ 5432",
        "SA SK SQ H10 H9 H8 C5 C4 C3 C2",
        "S:AKQ, H:T98, 5C 4♣ c3 ♣2",
        "AsKsQs Th9h8h 5♣4♣\ufe0f3♣2♣",
        "S AKQ H 1098 D - C: 5432",
        ["♠AKQ", "HT", "9H", "8H", "C5432"],
    ],
)
def test_a_hand_may_be_typed_suit_by_suit(typed):
    assert " ".join(sc.card_names(sc.cards(typed))) == "2C 3C 4C 5C 8H 9H TH QS KS AS"


@pytest.mark.parametrize(
    "typed", ["S", "AKQ.T98.765", "A.K.Q.J.T", "S1", "♠AZ", "A ♠", "AS S", "AS ♥", "S H", "S QH", "AsK"]
)
def test_what_is_no_hand_is_refused(typed):
    with pytest.raises(simcards.InputError, match=r"is not a card.* AKQ\.T98"):
        sc.cards(typed)


def test_one_card_may_have_its_suit_first_but_may_not_be_several():
    assert sc.card("SA") == sc.card("♠a") == sc.card("AS")
    with pytest.raises(simcards.InputError, match="is not a card"):
        sc.card("SAK")
    with pytest.raises(simcards.InputError, match="AS is given twice"):
        sc.cards("SA AS")


def test_a_spelling_that_a_pack_makes_ambiguous_is_refused():
    numbered, lettered = sc.Pack("R G", "1 2 3 12"), sc.Pack("A B", "A B C")
    assert numbered.names(numbered.read_hand("R13 G2")) == ["1R", "3R", "2G"]
    signed = sc.Pack("R G", "-1 1")
    assert signed.names(signed.read_hand("R-1 G-")) == ["-1R"]
    assert lettered.names(lettered.read_hand("AB")) == ["AB"]
    for pack, typed in ((numbered, "R12"), (lettered, "AC"), (numbered, "1.2.3.1")):
        with pytest.raises(simcards.InputError, match="is not a card"):
            pack.read_hand(typed)


def test_a_command_takes_a_hand_in_bridge_notation():
    (record,) = simcards.replay("hearts", hands={0: "AKQ.T98.765.5432"}).records
    assert " ".join(record["hands"][0]) == "2C 3C 4C 5C 5D 6D 7D 8H 9H TH QS KS AS"


def test_copies_may_go_by_rank():
    pack = sc.Pack(suits="R G", ranks="0 1 2 S", copies={"1": 2, "2": 3, "S": 2}, extras="Wild Wild")
    assert " ".join(pack.names(pack.suits[1] | pack.extras)) == "0G 1G 1G 2G 2G 2G SG SG Wild Wild"
    for card in sc.each(pack.cards("2G")):
        assert (pack.above(card), pack.below(card)) == (pack.cards("SG"), pack.cards("0G 1G"))
        assert (pack.rank_of(card), pack.same_rank(card)) == (2, pack.cards("2R 2G"))


@pytest.mark.parametrize("order", ["PBR", "RBP", "BRP"])
def test_ranks_may_go_by_suit(order):
    ranks = {"P": "3 4 5", "B": "1 2", "R": "2 5"}
    pack = sc.Pack(suits=" ".join(order), ranks=ranks)
    assert {name: pack.rank_of(pack.read(name)) for name in pack.names(pack.all)} == {
        rank + suit: int(rank) - 1 for suit, listed in ranks.items() for rank in listed.split()
    }
    assert (pack.same_rank(pack.read("5R")), pack.above(pack.read("2R"))) == (pack.cards("5P 5R"), pack.read("5R"))
    assert (pack.lowest_rank(pack.cards("3P 5R 2B")), pack.below(pack.read("3P"))) == (pack.read("2B"), 0)


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"ranks": {"A": "1 2"}}, "must give some for each of its suits, A B, and no others"),
        ({"ranks": {"A": "1 2", "B": "1 2", "C": "1 2"}}, "must give some for each of its suits"),
        ({"ranks": {"A": "1 2", "B": "2 1"}}, "must list the ranks that they share in one order"),
        ({"ranks": {"A": "1 2", "B": "1 1"}}, "two different cards of the pack would both be called 1B"),
        ({"ranks": "1 2", "copies": {"3": 2}}, "`copies` names '3', which is none of its ranks"),
        ({"ranks": "1 2", "copies": {"1": 0}}, "must be a whole number from 1, not 0"),
    ],
)
def test_an_uneven_pack_must_be_plain(declared, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.Pack(suits="A B", **declared)
