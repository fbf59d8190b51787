"""`envs.batch` and `envs.aec` play the games that everything else plays."""

import numpy as np
import pytest
from conftest import ROOT

import simcards
from simcards import InputError
from simcards.envs import aec, batch

KUHN = ROOT / "examples" / "kuhn.py"


def finished_games(env, count):
    """The rewards of the first games by their numbers, where the learner always takes its first legal action."""
    step, rewards = env.reset(), {}
    while not rewards.keys() >= set(range(count)):
        numbers, step = step.number, env.step(step.mask.argmax(axis=1))
        rewards |= dict(zip(numbers[step.done].tolist(), step.reward[step.done].tolist(), strict=True))
        assert not step.reward[~step.done].any()
    return [rewards[number] for number in range(count)]


def first_action(env):
    return lambda view: min(view.legal_moves, key=env.actions.index)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "bots"),
    [
        (50, [None] * 4),
        (5, [None, "heuristic", "random", "learned"]),
        (3, ["mc:3", None, "expert:20", lambda view: view.rng.choice(view.legal_moves)]),
    ],
)
def test_the_rewards_are_the_scores_of_simulate(size, bots):
    env = batch("hearts", size, bots=bots, seed=8)
    rows = simcards.simulate("hearts", bots=[bot or first_action(env) for bot in bots], seed=8, deals=2 * size).rows
    penalties = rows.select(f"score_{seat}" for seat in range(4)).to_numpy()
    assert finished_games(env, 2 * size) == (-penalties).tolist()


@pytest.mark.slow
def test_a_match_pays_the_share_of_the_win():
    flags = {"rules": {"target": 40}, "seed": 2}
    env = batch("hearts", 4, unit="match", **flags)
    rows = simcards.simulate("hearts", bots=first_action(env), matches=8, **flags).rows
    assert finished_games(env, 8) == rows.select(f"win_{seat}" for seat in range(4)).to_numpy().tolist()


def test_a_batch_shows_what_single_games_show():
    env, alone = batch("hearts", 50, start=10), aec("hearts", start=17)
    step = env.reset()
    alone.reset()
    kept, copies = step, (step.observation.copy(), step.mask.copy())
    while not step.done[7]:
        observed = alone.observe(alone.agent_selection)
        assert step.observation[7].tolist() == observed["observation"].tolist()
        assert step.mask[7].tolist() == observed["action_mask"].tolist()
        alone.step(step.mask[7].argmax())
        step = env.step(step.mask.argmax(axis=1))
    assert step.number.tolist() == list(range(60, 110))
    assert np.array_equal(kept.observation, copies[0]) and np.array_equal(kept.mask, copies[1])
    assert np.array_equal(env.reset().observation, kept.observation)
    assert not np.array_equal(env.reset(seed=1).observation, kept.observation)


def test_a_deal_in_which_the_learner_has_no_turn_is_still_paid():
    bots = ["random", "random", "random", None]  # its partner may go alone before it can speak
    env = batch("euchre", 4, bots=bots, seed=0)
    rows = simcards.simulate("euchre", bots=[bot or first_action(env) for bot in bots], deals=60).rows
    assert finished_games(env, 60) == rows.select(f"score_{seat}" for seat in range(4)).to_numpy().tolist()
    step, waits = env.reset(), 0
    for _ in range(100):
        waits += step.mask[:, env.actions.index("wait")].sum()
        step = env.step(step.mask.argmax(axis=1))
    assert waits > 0


def test_an_illegal_action_changes_no_game():
    env, twin = batch("hearts", 3, seed=0), batch("hearts", 3, seed=0)
    with pytest.raises(InputError, match="`reset` first"):
        env.step([0, 0, 0])
    step, _ = env.reset(), twin.reset()
    legal = step.mask.argmax(axis=1)
    mistakes = {
        "row 2 has the action .*, AS, which its mask rules out": [*legal[:2], env.actions.index("AS")],
        "row 0 has the action -1, but actions run from 0": [-1, *legal[1:]],
        "give 3 whole numbers": legal[:2],
        "not float64": legal / 1,
        r"as actions, not \[1, \[2, 3\], 4\]": [1, [2, 3], 4],
    }
    for cause, actions in mistakes.items():
        with pytest.raises(InputError, match=cause):
            env.step(actions)
    assert np.array_equal(env.step(legal).observation, twin.step(legal).observation)


def test_bad_requests():
    mistakes = {
        "from 1 to 65,536": lambda: batch("hearts", 0),
        "no seat to the learner": lambda: batch("hearts", 2, bots="random"),
        "may have 1,024 games": lambda: batch("hearts", 2000, bots=[None, "mc", "mc", "mc"]),
        "Did you mean 'match'": lambda: aec("hearts", unit="mach"),
    }
    for cause, call in mistakes.items():
        with pytest.raises(InputError, match=cause):
            call()


@pytest.mark.parametrize(("name", "plugin", "longest"), [("nogas", None, 40), ("kuhn", KUHN, 4), ("hearts", None, 52)])
def test_an_observation_has_room_for_a_long_deal(name, plugin, longest):
    assert aec(name, plugin=plugin).shapes["moves"][0] >= longest


@pytest.mark.parametrize("flags", [{}, {"seed": None}])
def test_without_a_seed_the_games_are_fresh(flags):
    env, other = batch("hearts", 2, **flags), batch("hearts", 2, **flags)
    openings = [one.reset().observation.tolist() for one in (env, env, other)]
    assert openings[0] != openings[1] != openings[2] != openings[0]
    assert other.reset(seed=env.np_random_seed).observation.tolist() == openings[1]
    assert other.reset().observation.tolist() == openings[1]
