"""A condition on the cards spares the play of other deals, and changes nothing that a user sees."""

import pytest
from conftest import OH_HELL

import simcards
from simcards.catalog.setup import make_setup
from simcards.query import parse_condition, screening, setup_columns
from simcards.query.screening import Screen
from simcards.runner.runner import Runner

RARE = "held(0, 'H') >= 6"


@pytest.fixture
def both_ways(monkeypatch):
    """Checks that a call gives the same with a screen as without, and that it then plays far fewer games."""
    counts, play = [], Runner.play
    monkeypatch.setattr(
        Runner, "play", lambda self, *games, **only: counts.append(games[1]) or play(self, *games, **only)
    )

    def check(call):
        outcomes, played = [], []
        monkeypatch.setattr(screening, "LEAST_EFFORT", 0)
        for share in (0, 1):
            monkeypatch.setattr(screening, "LARGEST_SHARE", share)
            counts.clear()
            try:
                outcomes.append(call())
            except simcards.InputError as error:
                outcomes.append(str(error))
            played.append(sum(counts))
        assert outcomes[0] == outcomes[1]
        assert played[1] < played[0] / 2, outcomes[0]
        return outcomes[0]

    return check


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        ("deal % 5 = 0 AND score_0 > 3", [0, 5]),
        ("NOT (contract = 'fun' OR deal > 1)", [0, 1]),
        ("deal = 2 AND win_0 > 0.5 OR deal = 4 AND length(contract) > 3", [2, 4]),
        ("CASE WHEN deal < 2 THEN coalesce(score_0, 1) > 0 END", [0, 1]),
        ("1 / (deal - 3) = 1", [3, 4]),
        ("nullif(deal, 7) < 1 AND 1 / score_0 > 0", [0, 7]),
        ("deal = 1 OR score_0 IS NULL", list(range(8))),
        ("held(score_0, 'H') > 12", list(range(8))),
    ],
)
def test_a_game_is_left_out_only_if_no_play_could_matter(text, passing):
    setup = make_setup("nogas")
    screen = Screen.of(parse_condition("--where", text, setup_columns(setup)), (setup,))
    assert screen.passing(range(8)).tolist() == passing


@pytest.mark.parametrize(
    "asked",
    [
        {"game": "hearts", "where": f"{RARE} AND score_1 > 0", "by": "held(1, 'QS')", "mean": "score_0", "deals": 400},
        {"game": "hearts", "where": "held(0, 'H') = 13", "deals": 200},
        {"game": "hearts", "where": "match % 9 = 2", "matches": 40},
        {"game": "oh-hell", "where": "held(0, 'A') >= 2", "plugins": OH_HELL, "deals": 300},
    ],
)
def test_simulate(both_ways, asked):
    def call():
        result = simcards.simulate(**asked, seed=3)
        return result.to_dict(), result.rows.rows()

    both_ways(call)


def test_a_fault_in_the_expression_is_named_as_ever(both_ways):
    said = both_ways(lambda: simcards.simulate("hearts", where=f"{RARE} AND 1 / score_1 > 0", deals=400, threads=1))
    assert "has no value in deal" in said


def test_a_duel_and_a_replay(both_ways):
    asked = {"where": "held(hero, 'H') >= 6", "by": "held(hero, 'QS')", "deals": 300}
    assert both_ways(lambda: simcards.duel("hearts", hero="heuristic", **asked).to_dict())["count"] > 20
    assert both_ways(lambda: simcards.replay("hearts", where=f"{RARE} AND score_0 > 9", deals=300).records)


def test_a_claim(both_ways, tmp_path):
    claims = f"""
    [[claim]]\nid = "long"\ngame = "hearts"\nmean = "score_0"\nwhere = "{RARE}"\nbetween = [1, 20]
    [[claim]]\nid = "edge"\ngame = "hearts"\nhero = "heuristic"\nfield = "random"\nwhere = "held(hero, 'H') >= 7"
    between = [0, 20]
    """
    (tmp_path / "c.toml").write_text(claims, "utf-8")
    assert len(both_ways(lambda: simcards.claims(tmp_path / "c.toml", deals=300).verdicts.rows())) == 2


def test_a_python_bot_plays_every_game(monkeypatch):
    monkeypatch.setattr(screening, "LEAST_EFFORT", 0)
    seen = set()

    def bot(view):
        seen.add(tuple(view.hand) if len(view.hand) == 13 else ())
        return view.legal_moves[0]

    assert simcards.simulate("hearts", bots=[bot, *["random"] * 3], where="deal = 3", deals=30).count == 1
    assert len(seen) > 30
