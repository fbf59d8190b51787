"""What a variant inherits."""

import simcards.plugin as sc
from simcards.model.game import options_of

PASS = sc.Decision("pass")


class Parent(sc.TrickGame):
    decisions = (sc.PLAY, PASS)
    passing = sc.option(False, "pass a card", rests_on=("play",))


def test_an_option_goes_with_the_rules_that_carry_it_out():
    class Rescored(Parent):
        def score(self, seat):
            return 0

    class Replayed(Parent):
        def play(self, move):
            pass

    class Insistent(Replayed):
        passing = Parent.passing

    assert ["passing" in options_of(game) for game in (Rescored, Replayed, Insistent)] == [True, False, True]
    assert Replayed(4, {}).passing is False


def test_a_match_ends_at_its_length_or_a_declared_target():
    class Timed(sc.TrickGame):
        length = sc.match_deals(3)

    class Both(Timed):
        target = sc.target(10)

    def ends(kind, deals, total):
        game = kind(4, {})
        game.deals, game.totals[0] = deals, total
        return game.match_over()

    assert [ends(Timed, 2, 500), ends(Timed, 3, 0)] == [False, True]
    assert [ends(Both, 2, 9), ends(Both, 2, 10), ends(Both, 3, 0)] == [False, True, True]


def test_a_plugins_wrong_hint_does_not_change_who_plays():
    class Lonely(sc.TrickGame):
        out = sc.sitting_out()

    sc.hints(Lonely, most_out=1)
    game = Lonely(4, {})
    game.out = 0b0110
    assert game.next_in_play(0) == 3
