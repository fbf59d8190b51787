"""Each mechanism of the contract from end to end, in the games that the docs give as recipes."""

import re

import pytest
from conftest import ROOT

import simcards
import simcards.plugin as sc
from simcards.catalog.plugins import read_plugins
from simcards.catalog.referee import Deal, Move, Referee
from simcards.catalog.setup import make_setup


def page_as_plugin(page, folder):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    path = folder / page.replace("-", "_").replace(".md", ".py")
    path.write_text("\n".join(blocks))
    return path


@pytest.fixture(scope="module")
def recipes(tmp_path_factory):
    return page_as_plugin("plugins.md", tmp_path_factory.mktemp("recipes"))


def new_game(name, plugin):
    return make_setup(name, plugins=read_plugins([plugin])).new_game()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "hand"),
    [
        ("handicap", "AS KS"),
        ("solo", "AS KS"),
        ("gifts", "AS KS"),
        ("stock", "AS"),
        ("cabal", "AS"),
        ("fools", "OB OB Fool"),
    ],
)
def test_a_recipe_from_end_to_end(recipes, game, hand):
    """`verify` plays on both paths and with each search."""
    verified = simcards.verify(game, plugins=recipes, deals=16)
    assert verified.passed, verified
    matches = simcards.replay(game, plugins=recipes, matches=2, bots="mc:4")
    assert simcards.check(matches.records, plugins=recipes).legal
    assert "The match goes to" in str(matches)
    deals = simcards.replay(game, plugins=recipes, deals=20, hands={1: hand}).records
    assert simcards.check(deals, plugins=recipes).legal
    assert all(deal["hands"][1].count(card) >= hand.split().count(card) for deal in deals for card in hand.split())


@pytest.mark.parametrize(("page", "game"), [("plugins.md", "runs"), ("plugin-reference.md", "queens")])
def test_the_other_games_of_the_docs(tmp_path, page, game):
    plugin = page_as_plugin(page, tmp_path)
    whole = new_game(game, plugin).score_range()[1]
    assert [sum(record["scores"]) for record in simcards.replay(game, plugins=plugin, deals=5).records] == [whole] * 5


@pytest.mark.slow
def test_a_variant_and_a_habit(recipes):
    rows = simcards.simulate("clean-sweep", plugins=recipes, bots="random+save-spades", deals=500).rows
    assert rows.filter(tricks_0=0, moon=0)["score_0"].unique().to_list() == [-5]


@pytest.mark.slow
def test_talk_and_a_narrator(tmp_path):
    story = str(simcards.replay("plain", plugins=page_as_plugin("plugin-reference.md", tmp_path), bots="loud"))
    assert 'says: "Aces in my hand: ' in story and "of the 13 tricks" in story


def test_hands_follow_the_deal_and_the_totals_and_partners_win_together(recipes):
    for match in simcards.replay("handicap", plugins=recipes, matches=10, rules={"length": 6}).records:
        totals = [0] * 4
        for deal, size in zip(match["deals"], (10, 9, 8, 7, 7, 7), strict=True):
            assert [len(hand) for hand in deal["hands"]] == [size + (total < max(totals)) for total in totals]
            assert len(deal["moves"]) == 4 * size
            totals = [total + score for total, score in zip(totals, deal["scores"], strict=True)]
        assert match["winners"] == [seat for seat in range(4) if totals[seat] == max(totals)]


def test_the_dealer_sits_out_and_changing_partners_share_a_win(recipes):
    for deal in simcards.replay("solo", plugins=recipes, deals=20).records:
        assert not deal["hands"][0] and 0 not in {seat for seat, _ in deal["moves"]}
    rows = simcards.simulate("solo", plugins=recipes, deals=500).rows.filter(contract=3)
    wins = {tuple(sorted(row)) for row in rows.select("win_0", "win_1", "win_2", "win_3").rows()}
    assert wins == {(0, 0, 0, 1), (0, 0, 1, 1)}


def test_a_replay_needs_no_narration(recipes):
    shown = re.search(r"```\n(start .*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)[1]
    assert shown in str(simcards.replay("solo", plugins=recipes))
    gifts = str(simcards.replay("gifts", plugins=recipes))
    assert "0:AH   JS seen by seat 0 and seat 2; AH to seat 1; KH to seat 2; KD to seat 0\n" in gifts
    assert "start     trumps: bells\n" in str(simcards.replay("fools", plugins=recipes))


def test_a_seat_knows_what_it_passed_and_was_shown_and_no_more(recipes):
    referee = Referee(game := new_game("gifts", recipes))
    hands = [sc.cards(hand) for hand in ("AD JH AH JS AS", "AC JD QD QH KH", "QC KC KD QS KS")]
    referee.start(Deal(0, hands, sc.card("JC")))
    for name in ("JD", "KH", "QS", "KD", "AS", "AH"):
        referee.play(Move(game.turn, game.decision, sc.card(name)))
    known = {}
    for asker in game.seats:
        game.turn = asker
        known[asker] = [" ".join(sc.card_names(game.known("hands", seat))) for seat in game.seats if seat != asker]
    assert known == {0: ["AH", ""], 1: ["", "KH"], 2: ["KD JS", ""]}
    assert (game.known("grave"), game.known("undealt")) == (sc.card("QS"), 0)
    assert [game.size_of("grave"), game.size_of("gifts", 1), game.size_of("hands", 1)] == [3, 0, 4]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("peek", "cause"),
    [("view.grave", "may not see `grave`"), ("view.gifts[0]", "may not see `gifts`"), ('view.known("gift")', "gifts")],
)
def test_a_bot_cannot_read_more(recipes, tmp_path, peek, cause):
    bot = f'@sc.bot(Gifts, "spy")\ndef spy(view, hand, legal):\n    return sc.lowest(legal & {peek} or legal)\n'
    (tmp_path / "spy.py").write_text(recipes.read_text() + bot)
    with pytest.raises(simcards.InputError, match=rf"spy.py:\d+: .*{cause}"):
        simcards.simulate("gifts", plugins=tmp_path / "spy.py", bots="spy", deals=10)


def test_copies_extras_trumps_and_cards_won_against_plain_python(recipes):
    for deal in simcards.replay("fools", plugins=recipes, deals=100).records:
        scores, leader = [0] * 3, 1
        for first in range(0, 36, 3):
            seats, cards = zip(*deal["moves"][first : first + 3], strict=True)
            assert seats[0] == leader
            if cards[0] != "Fool":
                power = [(card[1] == "B", card[1] == cards[0][1], "9UOKXD".find(card[0])) for card in cards]
                leader = seats[power.index(max(power))]
            scores[leader] += sum({"D": 11, "X": 10, "F": -5}.get(card[0], 0) for card in cards)
        assert deal["scores"] == scores
