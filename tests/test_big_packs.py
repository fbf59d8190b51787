"""A pack of more than 60 cards, and ten players, in every interface and with every kind of bot."""

import numpy as np
import pytest
from conftest import ROOT, SWITCHBACK

import simcards
import simcards.plugin as sc
from simcards.catalog.plugins import read_plugins
from simcards.catalog.setup import make_setup
from simcards.runner.hands import COMPILED_FROM, Dealing

pytestmark = pytest.mark.slow
TALL = {"plugins": str(ROOT / "tests" / "plugins" / "big_packs.py"), "seed": 3}
LAST = [f"{rank}C" for rank in (33, 34, 35)]  # the highest cards in play


def last_move(view):
    return view.legal_moves[-1]


@pytest.mark.parametrize("sizes", [(25, 25, 25, 25), (30, 30, 30, 30), (14,) * 5, (104,), (40, 40, 40)])
def test_a_suit_is_a_run_of_bits_and_stop_is_no_card(sizes):
    ranks = {"ABCDE"[place]: range(size) for place, size in enumerate(sizes)}
    pack = sc.Pack(suits=list(ranks), ranks=ranks, extras=["W"] * (120 - sum(sizes)))
    assert [suit // sc.lowest(suit) + 1 for suit in pack.suits] == [1 << size for size in sizes]
    assert sc.count(pack.all) == 120 and not pack.all & pack.stop
    assert (pack.stop == sc.STOP) == (max(sizes) < 40)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("PACK.stop if", "sc.STOP if", "`STOP` is one of the cards of this pack"),
        ("first: sc.Cards =", "first =", "a fact must fit in 64 bits, unless its field is annotated as `sc.Cards`"),
        ("self.over = True", "self.turn = move", r"tall.py:\d+: a number here does not fit in 64 bits"),
        ("(40, 42, 36)", "(40, 42, 39)", "a pack has 1 to 120 cards, and this one has 121"),
    ],
)
def test_no_set_is_cut_short(tmp_path, old, new, cause):
    (tmp_path / "tall.py").write_text((ROOT / TALL["plugins"]).read_text().replace(old, new))
    with pytest.raises(sc.InputError, match=cause):
        simcards.simulate("tall", plugins=tmp_path / "tall.py", deals=50, out=tmp_path / "run")


def test_every_card_is_dealt_to_every_seat_equally_often():
    setup = make_setup("tall", plugins=read_plugins(TALL["plugins"]))
    dealing, numbers = Dealing.of(setup), np.arange(COMPILED_FROM)
    cards = list(sc.each(setup.new_game().cards))
    held = np.array([dealing.held(card, numbers, 0 * numbers) for card in cards])
    assert (held.sum(axis=0) == 3).all() and held.sum(axis=1).max() == 1
    expected = len(numbers) * 3 / len(cards)
    chi_squared = ((held.sum(axis=2) - expected) ** 2 / expected).sum()
    assert 0.8 < chi_squared / held[:, :, 0].size < 1.15
    in_python = dealing.held(sum(cards[50:]), numbers[:20], 0 * numbers[:20])
    assert (in_python == held[50:, :, :20].sum(axis=0)).all()


def test_a_stored_run_has_both_halves_of_a_set(tmp_path):
    asked = TALL | {"deals": 30, "hands": {9: LAST}}
    records, rows = simcards.replay("tall", **asked).records, simcards.simulate("tall", out=tmp_path, **asked).rows
    assert simcards.check(records, plugins=TALL["plugins"]).legal
    assert all(record["hands"][9] == LAST for record in records)
    pack = make_setup("tall", plugins=read_plugins(TALL["plugins"])).pack
    firsts = [pack.name(high * 2**64 + low % 2**64) for low, high in rows.select("first_low", "first_high").rows()]
    assert firsts == [record["moves"][10][1] for record in records]
    holding = simcards.summarize(tmp_path, where="held(0, 'C') > 1", plugins=TALL["plugins"])
    assert holding.count == sum(sum(card[-1] == "C" for card in record["hands"][0]) > 1 for record in records) > 0
    assert rows.select(r"^win_\d$").sum_horizontal().round(9).to_list() == [1] * 30


@pytest.mark.parametrize("name", ["python", "compiled"])
def test_stepping_and_environments_play_the_engines_game(tier, name):
    tier(name)
    record = simcards.replay("tall", bots=last_move, **TALL).records[0]
    deal, many = simcards.deal("tall", **TALL), simcards.envs.batch("tall", 1, **TALL)
    step = many.reset()
    for seat, move in record["moves"]:
        held = np.flatnonzero(step.observation[0][many.layout["hand"]])
        assert [many.cards[card] for card in held] == deal.view(seat).hand
        assert [many.actions[action] for action in np.flatnonzero(step.mask[0])] == deal.legal_moves
        deal.push(move)
        step = many.step([many.actions.index(move)])
    assert (move, deal.scores, step.reward[0].tolist()) == ("stop", record["scores"], record["scores"])
    assert simcards.check([record], plugins=TALL["plugins"]).legal


def test_every_kind_of_bot_keeps_to_the_rules():
    bots = ["mc:4", "ismcts:8", "learned", "expert:32", "peek:2", *["random"] * 4, "learned"]
    records = simcards.replay("tall", bots=bots, deals=4, **TALL).records
    assert simcards.check(records, plugins=TALL["plugins"]).legal


def test_a_search_follows_cards_that_move_out_of_sight():
    verified = simcards.verify("switchback", plugins=SWITCHBACK, players=9, deals=4)
    assert verified.passed, verified
