"""Games with one side or one player."""

import runpy

import polars as pl
import pytest
from conftest import ROOT

import simcards
from simcards.catalog.setup import make_setup
from simcards.model.columns import columns
from simcards.support.errors import InputError

TOYS = ROOT / "tests" / "plugins" / "together.py"
ERRANDS, BLACKJACK = ROOT / "examples" / "errands.py", ROOT / "examples" / "blackjack.py"


def rate(game, plugin, **flags):
    return simcards.simulate(game, plugins=plugin, **flags).to_dict()["seats"][0]["win_share"]


def test_the_win_share_is_the_rate_of_success():
    run = simcards.simulate("share", plugins=TOYS, deals=500)
    level = run.rows.select(pl.max_horizontal("tricks_0", "tricks_1", "tricks_2") == 2).to_series()
    assert 0 < level.sum() < 250
    assert all(run.rows[f"win_{seat}"].equals(level.cast(float), check_names=False) for seat in range(3))
    assert "success" in str(run) and "win share" not in str(run)


def test_one_game_may_be_solitaire_and_have_rivals_too():
    alone, two = (simcards.simulate("reds", plugins=TOYS, players=players, deals=200).rows for players in (1, 2))
    assert alone["win_0"].to_list() == alone["score_0"].to_list()
    assert set(two["win_0"]) == {0, 0.5, 1} and set(two["win_0"] + two["win_1"]) == {1}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def succeeded", "def won", "all its players on one side, so it needs a rule `succeeded"),
        ("side = sc.sides(1)", "", r"add `side = sc.sides\(1\)`"),
    ],
)
def test_half_a_declaration_is_refused(tmp_path, old, new, cause):
    (tmp_path / "half.py").write_text(TOYS.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        simcards.simulate("share", plugins=tmp_path / "half.py")


def test_what_needs_a_rival_or_a_second_seat_is_refused():
    with pytest.raises(InputError, match="names a rival"):
        simcards.learn("share", plugins=TOYS, against="random")
    with pytest.raises(InputError, match="no seat for an ally"):
        simcards.duel("reds", plugins=TOYS, hero="random", ally="random")


@pytest.mark.parametrize("kind", ["python", "compiled"])
def test_a_match_is_lost_at_the_first_failure(tier, kind):
    tier(kind)
    run, records = (ask("share", plugins=TOYS, matches=300) for ask in (simcards.simulate, simcards.replay))
    for row, record in zip(run.rows.to_dicts(), records.records, strict=True):
        level = [deal["scores"] == [2, 2, 2] for deal in record["deals"]]
        assert level in ([False], [True, False], [True, True])
        assert (row["win_0"], record["winners"]) == ((1, [0, 1, 2]) if all(level) else (0, []))
    assert set(run.rows["win_0"]) == {0, 1}
    assert [fact["label"] for fact in run.to_dict()["facts"]] == ["length in deals"]
    assert simcards.check(records.records, plugins=TOYS).legal
    lost = next(record for record in records.records if not record["winners"])
    for wrong in ({"winners": [0, 1, 2]}, {"deals": lost["deals"] * 2}):
        assert not simcards.check(lost | wrong, plugins=TOYS).legal
    assert simcards.match(lost, plugins=TOYS).winners == []


def test_a_deal_of_a_match_is_judged_before_it_is_settled():
    """`Share.succeeded` reads `deals`."""
    rows = simcards.simulate("share", plugins=TOYS, matches=300, per="deal").rows
    assert rows.filter(deal=1)["win_0"].sum() == 300 * rate("share", TOYS, matches=300) > 0


def test_a_game_may_judge_its_own_matches():
    rows = simcards.simulate("blackjack", plugins=BLACKJACK, matches=200, bots="heuristic").rows
    assert set(rows["deals"]) == {10}
    assert rows["win_0"].to_list() == (rows["score_0"] > 0).to_list()


@pytest.mark.parametrize("games", [{"deals": 400}, {"matches": 100}])
def test_duels_and_tournaments_measure_success(games):
    rates = {bot: rate("blackjack", BLACKJACK, bots=bot, **games) for bot in ("heuristic", "random")}
    for question in ({}, {"where": "true"}):
        duel = simcards.duel("blackjack", plugins=BLACKJACK, hero="heuristic", **question, **games)
        assert duel.success.mean == pytest.approx(rates["heuristic"] - rates["random"])
        assert 0 < duel.success.low < duel.success.mean < duel.success.high
        assert duel.gain == duel.edge and "lead" not in duel.to_dict()
    ranking = simcards.tournament("blackjack", plugins=BLACKJACK, bots=list(rates), **games).ranking
    assert dict(ranking.select("bot", "success").rows()) == pytest.approx(rates)


@pytest.mark.slow
def test_bots_try_to_succeed_where_the_scores_have_a_fixed_sum():
    duel = simcards.duel("share", plugins=TOYS, hero="mc:16", deals=200)
    assert duel.gain.mean == 0 and duel.success.low > 0.1
    assert "succeeds more often" in str(duel)


@pytest.mark.parametrize("kind", ["python", "compiled"])
def test_a_deal_tells_how_it_came_out(tier, kind, capsys, monkeypatch):
    tier(kind)
    for card, winners, word in (("AH", [0], "success"), ("AS", [], "failure")):
        deal = simcards.deal("reds", plugins=TOYS, hands={0: "AH AS"})
        deal.push(card)
        assert deal.winners == winners
        monkeypatch.setattr("builtins.input", lambda *_, card=card: card)
        simcards.play("reds", plugins=TOYS, hands={0: "AH AS"}, review=False)
        assert f"The deal is a {word}." in capsys.readouterr().out


@pytest.mark.parametrize("players", [3, 4, 5])
def test_errands(players):
    outcomes = set()
    for record in simcards.replay("errands", plugins=ERRANDS, players=players, deals=60, bots="heuristic").records:
        hands, named, taken, plays = record["hands"], record["moves"][:3], record["moves"][3:6], record["moves"][6:]
        leader = next(seat for seat, hand in enumerate(hands) if "9K" in hand)
        assert [seat for seat, _ in taken] == [(leader + step) % players for step in range(3)]
        owners = {move[5:]: seat for seat, move in taken}
        assert owners.keys() == {move[5:] for _, move in named} and not any("K" in card for card in owners)
        failed = False
        while owners and not failed:
            trick, plays = plays[:players], plays[players:]
            led = trick[0][1][1]
            assert trick[0][0] == leader
            for seat, card in trick:
                hands[seat].remove(card)
                assert card[1] == led or all(other[1] != led for other in hands[seat])
            leader = max((card[1] == "K", card[1] == led, card[0], seat) for seat, card in trick)[-1]
            failed = {owners.pop(card, leader) for _, card in trick} != {leader}
        assert not plays and record["scores"] == [1 - failed] * players
        outcomes.add(failed)
    assert outcomes == {False, True}


@pytest.mark.parametrize("vary", ["tasks=1,2,4,8", "players=3,5"])
def test_a_comparison_tells_what_is_harder(vary):
    compared = simcards.compare("errands", plugins=ERRANDS, bots="heuristic", vary=vary, deals=500)
    found = compared.to_dict()
    rates = [variant["success"]["mean"] for variant in found["variants"]]
    assert rates == sorted(set(rates), reverse=True)
    assert found["variants"][-1]["success_change"]["mean"] == pytest.approx(rates[-1] - rates[0])
    assert found["findings"][0].startswith("The rate of success runs from")
    assert "fairest" not in found and "gap" not in str(compared)


def test_solitaire_is_not_the_fairest_variant():
    compared = simcards.compare("reds", plugins=TOYS, vary="players=1,2", bots="random", deals=200)
    assert "rate of success" in str(compared) and "gap" not in str(compared)


def test_claims_about_success():
    claim = {"game": "blackjack", "hero": "heuristic", "measure": "success", "between": [0.1, 0.2]}
    (found,) = simcards.claims(claim, plugins=BLACKJACK, deals=5000).to_dict()
    assert found["verdict"] == "supported" and "% " in found["sentence"]
    for wrong in ({"measure": "lead"}, {"measure": "harm"}, {"game": "hearts"}, {"scale": "sd"}):
        with pytest.raises(InputError, match=r"measure|scale"):
            simcards.claims(claim | wrong, plugins=BLACKJACK)


@pytest.mark.slow
def test_blackjack_gives_the_basic_strategy_its_exact_value():
    exact = runpy.run_path(str(ROOT / "benchmarks" / "blackjack.py"))
    found = simcards.simulate("blackjack", plugins=BLACKJACK, bots="heuristic", deals=200_000).to_dict()["seats"][0]
    assert found["low"] < exact["exact_value"](exact["basic_strategy"]) < found["high"]


@pytest.mark.slow
def test_a_lone_player_learns_and_is_audited():
    learned = simcards.learn("blackjack", plugins=BLACKJACK).to_dict()
    assert learned["gain"]["low"] > 0.1 and learned["success"]["low"] > 0.05
    challengers = {one["bot"]: one for one in learned["audit"]["challengers"]}
    assert challengers["heuristic"]["success"]["mean"] > 0


def test_an_environment_pays_for_the_success_of_a_match():
    env, rewards = simcards.envs.batch("share", 64, unit="match", plugins=TOYS), []
    step = env.reset()
    for _ in range(200):
        step = env.step(step.mask.argmax(axis=1))
        rewards += step.reward[step.done].tolist()
    assert set(map(tuple, rewards)) == {(0, 0, 0), (1, 1, 1)}


@pytest.mark.slow
def test_tips_have_a_rate_of_success():
    found = simcards.strategy("blackjack", plugin=BLACKJACK, deals=500)
    for bot, success in found.success.items():
        assert (
            success.mean == simcards.simulate("blackjack", plugin=BLACKJACK, deals=500, bots=bot).seats["win_share"][0]
        )
    assert list(found.to_dict()["success"]) == ["random", "tips", "learned"]
    assert "rate of success" in str(found)


@pytest.mark.slow
def test_a_public_move_may_rest_on_words_that_were_not_seen():
    advice = simcards.advise("parity", plugins=TOYS, hands={1: "AS"}, moves="? ? odd", dealer=0, bot="mc:2000")
    assert advice.move == "guess:3"


def test_a_match_is_not_won_by_reaching_a_number_of_penalties():
    with pytest.raises(InputError, match="match_deals"):
        simcards.simulate("parity", plugins=TOYS, matches=10)


def test_the_end_of_a_deal_tells_its_secrets():
    replayed = simcards.replay("parity", plugins=TOYS)
    die, hidden = (int(move[-1]) for _, move in replayed.records[0]["moves"][:2])
    assert f"secret sum: {die + hidden}" in str(replayed)


def test_groups_of_words_are_in_their_declared_order():
    run = simcards.simulate("nogas", deals=300, by="contract")
    declared = make_setup("nogas").definition.game
    labels = next(column.labels for column in columns(declared, 4, in_match=False) if column.name == "contract")
    found = [group["value"] for group in run.to_dict()["groups"]]
    assert found == [word for word in labels if word in found] != sorted(found)
