"""A sampled world has 0 in a plugin's secret fields, so a search is refused wherever that would change its result."""

from pathlib import Path

import pytest

import simcards

pytestmark = pytest.mark.slow

GAME = {"game": "secretive", "plugin": Path(__file__).with_name("secret_games.py")}
REFUSAL = r"secret_games.py:\d+: the secret field `secret` bears on .* without secret=True"


def advice(kept, moves, bot="mc:50", hands=("QC QD QH KS", "AC AD AH AS")):
    position = {"game": "secretive", "rules": {"kept": kept}, "hands": list(hands), "moves": moves}
    return simcards.advise(position, plugin=GAME["plugin"], bot=bot)


@pytest.mark.parametrize("bot", ["mc:50", "peek:50", "ismcts:50", "expert:64"])
def test_every_search_is_refused_where_the_score_is_a_secret_tally(bot):
    with pytest.raises(simcards.InputError, match=REFUSAL):
        advice("tally", [[1, "AC"], [0, "QC"], [1, "AD"], [0, "QD"]], bot)
    with pytest.raises(simcards.InputError, match=REFUSAL):
        simcards.simulate(**GAME, bots=[bot, "random"], deals=5)


def test_a_secret_that_happens_to_be_0_is_refused_too():
    with pytest.raises(simcards.InputError, match=REFUSAL):
        advice("partner", [], hands=("AC AD AH KS", "QC QD QH QS"))


@pytest.mark.parametrize(
    ("kept", "moves"), [("bid", [[1, "bid:2"], [0, "bid:1"]]), ("counted-bid", [[1, "bid:2"]])], ids=["kept", "counted"]
)
def test_a_sealed_bid_that_a_playout_would_not_make_again_is_refused(kept, moves):
    with pytest.raises(simcards.InputError, match=REFUSAL):
        advice(kept, moves, hands=("AC AD AH AS", "QC QD QH KS"))


def test_a_secret_that_bears_on_nothing_leaves_the_search_its_right_value():
    values = advice("statistic", [[1, "AC"], [0, "QC"], [1, "AD"], [0, "QD"]]).values
    assert values["mean"].to_list() == [4, 4]


@pytest.mark.parametrize("bot", ["mc:20", "ismcts:50"])
def test_sealed_bids_that_are_shown_can_be_searched(bot):
    assert simcards.duel(**GAME, rules={"kept": "shown-bid"}, hero=bot, deals=400).edge.low > 0
