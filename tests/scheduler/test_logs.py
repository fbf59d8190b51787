"""What the engine's log says of a deal."""

import pytest

from simcards.catalog import plugins
from simcards.catalog.referee import Referee
from simcards.catalog.setup import make_setup
from simcards.scheduler.logs import choice_counts, logged_deals, logged_games, trick_takers

DEALS = 40
HEAD_START = """
import simcards.plugin as sc

class HeadStart(sc.TrickGame):
    name = "head-start"

    def start(self):
        super().start()
        self.tricks[self.dealer] = 1

    def score(self, seat):
        return self.tricks[seat]

    def score_range(self):
        return 0, 14
"""


def takers_in_python(setup, deal):
    referee, takers = Referee(setup.new_game()), []
    referee.start(deal)
    for move in deal.moves:
        before = list(referee.game.tricks)
        referee.play(move)
        takers += [seat for seat, tricks in enumerate(referee.game.tricks) if tricks > before[seat]]
    return list(enumerate(takers, 1))


@pytest.mark.parametrize(
    ("game", "bot"), [("gooseberry", "random"), ("collusion", "pact"), ("nogas", "random"), ("euchre", "random")]
)
def test_it_knows_who_took_each_trick(game, bot):
    """With a trick that is given away, with talk, with deals that have no tricks, and with seats that sit out."""
    setup = make_setup(game).with_bots([bot])
    expected = [take for (deal,) in logged_games(setup, range(DEALS)) for take in takers_in_python(setup, deal)]
    assert len(expected) > DEALS
    assert list(zip(*trick_takers(setup, range(DEALS)), strict=True)) == expected


@pytest.mark.parametrize(("game", "bot"), [("collusion", "pact"), ("euchre", "random"), ("crazy-eights", "random")])
def test_a_deal_can_be_read_without_its_rules(game, bot):
    setup = make_setup(game).with_bots([bot])
    assert logged_deals(setup, range(DEALS)) == [deal for (deal,) in logged_games(setup, range(DEALS))]


def test_a_head_start_in_tricks_is_no_trick(tmp_path):
    (tmp_path / "head_start.py").write_text(HEAD_START, "utf-8")
    numbers, _ = trick_takers(
        make_setup("head-start", plugins=plugins.read_plugins(tmp_path / "head_start.py")), range(1)
    )
    assert numbers.tolist() == list(range(1, 14))


def test_draws_are_left_out_of_the_counts_of_legal_moves():
    setup = make_setup("crazy-eights").with_bots(["random"])
    by_chance = {kind.name for kind in setup.definition.game.decisions if kind.chance}
    deals = [deal for (deal,) in logged_games(setup, range(DEALS))]
    rows = [[move.choices for move in deal.moves if move.decision not in by_chance] for deal in deals]
    assert sum(map(len, rows)) < sum(len(deal.moves) for deal in deals)
    assert [row[row > 0].tolist() for row in choice_counts(setup, range(DEALS))] == rows
