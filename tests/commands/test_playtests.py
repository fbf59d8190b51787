"""`summarize` of records, and `--beside`."""

import json

import numpy as np
import pytest

import simcards
from simcards.analyses.simulate.playtest import played_beside, read_playtest
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Moments
from simcards.stats.paired import Pairing, Terms
from simcards.support.errors import InputError

MODEST = "random+bid:3"


def records_of(game, **asked):
    return simcards.replay(game, **asked).records


def as_people_write(record):
    return {key: value for key, value in record.items() if key not in ("seed", "deal", "match", "bots", "aim")}


def saved(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize(("count", "per"), [({"deals": 20}, None), ({"matches": 4}, None), ({"matches": 4}, "deal")])
def test_records_give_what_their_run_gives(count, per):
    questions = {"per": per, "by": "score_0 > 0", "mean": "moves" if "matches" in count and not per else "held(1, 'S')"}
    run = simcards.simulate("spades", bots=MODEST, **count, **questions)
    found = simcards.summarize(records_of("spades", bots=MODEST, **count), **questions)
    assert found.rows.equals(run.rows)
    assert found.to_dict().items() >= (run.to_dict() | {"seed": None}).items()


def test_several_files_are_one_playtest_less_what_is_unfinished(cli, tmp_path):
    first, second, third = map(as_people_write, records_of("spades", deals=3))
    stopped = {key: value[:9] if key == "moves" else value for key, value in second.items() if key != "scores"}
    files = saved(tmp_path / "a.json", [first, stopped]), saved(tmp_path / "b.json", [third])
    found = cli("summarize", *files, files[0], "--json").json
    assert (found["count"], found["complete"], found["notes"]) == (2, False, ["Left out as unfinished: 1 deal."])
    assert (found["seats"][1]["bot"], found["seats"][1]["mean"]) == (
        "person",
        (first["scores"][1] + third["scores"][1]) / 2,
    )
    assert cli("summarize", *files, "--rows-csv", files[1]).status == 2


def test_records_that_cannot_be_summed_up_are_named():
    (deal,), (match,) = records_of("spades", deals=1), records_of("spades", matches=1)
    for other, cause in (
        (match, "a match of spades"),
        (deal | {"rules": {"nil": 50}}, "nil=50"),
        (deal | {"hands": [None, *deal["hands"][1:]]}, "the hand of seat 0 is missing"),
        (deal | {"scores": [1, 1, 1, 1]}, "the score of seat 0"),
    ):
        with pytest.raises(InputError, match=f"^record 2: .*{cause}"):
            simcards.summarize([deal, other])
    with pytest.raises(InputError, match="the totals are"):
        simcards.summarize(match | {"totals": [1, 1, 1, 1]})


def test_an_unfinished_match_counts_deal_by_deal_and_the_bot_stops_there_too():
    (match,) = records_of("spades", bots=MODEST, matches=1)
    stopped = {"game": "spades", "deals": match["deals"][:2]}
    with pytest.raises(InputError, match="--per deal"):
        simcards.summarize(stopped)
    found = simcards.summarize(stopped, per="deal", beside=MODEST, mean="held(0, 'A K')")
    assert found.count == found.beside.count == 2
    assert found.to_dict()["changes"]["means"]["held(0, 'A K')"]["mean"] == 0


@pytest.mark.parametrize(("game", "count"), [("crazy-eights", {"deals": 6}), ("spades", {"matches": 2})])
def test_a_bot_beside_its_own_games_plays_them_again(game, count):
    found = simcards.summarize(records_of(game, seed=5, start=3, **count), beside="random")
    assert found.beside.rows.equals(found.rows)
    assert all(seat["low"] is None or seat["low"] < 0 == seat["mean"] for seat in found.to_dict()["changes"]["seats"])


def test_the_same_cards_are_the_hands_the_dealer_and_the_order_of_the_stock():
    def turned_by_one(record):
        moves = [[(seat + 1) % record["players"], move] for seat, move in record["moves"]]
        return {
            "game": record["game"],
            "dealer": 1,
            "hands": record["hands"][-1:] + record["hands"][:-1],
            "moves": moves,
        }

    def stock(deal):
        return [(move.bit) for move in deal.moves if move.decision in ("turn", "draw")]

    people = read_playtest([list(map(turned_by_one, records_of("briscola", deals=4)))], (), None, seed=9)
    bots = played_beside(people, people.setup, Schedule())
    for (ours,), (theirs,) in zip(*([game.deals for game in side.games] for side in (people, bots)), strict=True):
        assert (theirs.dealer, theirs.hands, stock(theirs)) == (1, ours.hands, stock(ours))
        assert [move.bit for move in theirs.moves] != [move.bit for move in ours.moves]


@pytest.mark.parametrize("games", [12, 150])
def test_paired_intervals_cover_a_rare_difference_and_gain_by_pairing(games):
    """The two sides score alike, but for a disaster of 26 points in one game in 15."""
    rng, numbers, trials = np.random.default_rng(games), np.arange(games), 200
    covered = narrower = 0
    for _ in range(trials):
        theirs = rng.integers(0, 14, games)
        ours = np.where(rng.random(games) < 1 / 15, 26, theirs)
        estimates = [Moments.of(values, limits=(0, 26)).estimate() for values in (ours, theirs)]
        found = Pairing.of(Terms.of_mean(ours, numbers), Terms.of_mean(theirs, numbers)).difference(*estimates)
        covered += found.low <= (26 - 6.5) / 15 <= found.high
        narrower += found.width < (estimates[0] - estimates[1]).width
    assert covered >= 0.95 * trials
    assert games == 12 or narrower > 0.9 * trials
