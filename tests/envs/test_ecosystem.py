"""The environments work with Gymnasium's spaces, PettingZoo's tests and wrappers, and SuperSuit."""

import numpy as np
import pytest
import supersuit
from conftest import ALL_GAMES
from gymnasium.spaces import Discrete
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils import wrappers
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

from simcards.envs import aec, batch

pytestmark = pytest.mark.filterwarnings("ignore")  # PettingZoo advises against any observation with a mask, but its own


def play_out(env):
    """Gives what `last` said at each agent's end: its reward, and whether it was terminated and truncated."""
    env.reset()
    ends = {}
    for agent in env.agent_iter(1000):
        _, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            ends[agent] = reward, terminated, truncated
        env.step(None if agent in ends else env.unwrapped.observe(agent)["action_mask"].argmax())
    assert not env.agents
    return ends


@pytest.mark.parametrize("name", ALL_GAMES)
def test_pettingzoo_accepts_it(name):
    api_test(aec(name, render_mode="ansi"), num_cycles=30)
    seed_test(lambda: aec(name), num_cycles=15)


def test_gymnasium_samples_by_the_mask_of_a_batch():
    env = batch("hearts", 2)
    step, space = env.reset(), Discrete(len(env.actions))
    for _ in range(52):
        assert step.mask.dtype == bool and np.array_equal(step.mask, step.action_mask)
        step = env.step([space.sample(mask) for mask in step.action_mask])
    assert step.done.all()


@pytest.mark.parametrize("cut_off", [["player_2"], ["player_0", "player_1", "player_2", "player_3"]])
def test_a_wrapper_can_truncate_a_game(cut_off):
    class TimeLimit(wrappers.BaseWrapper):
        steps = 0

        def step(self, action):
            super().step(action)
            self.steps += 1
            if self.steps == 5:
                self.truncations.update(dict.fromkeys(cut_off, True))

    env = TimeLimit(aec("hearts", seed=1))
    assert play_out(env) == dict.fromkeys(env.possible_agents, (0, False, True))
    assert all(terminated for _, terminated, _ in play_out(env).values())


def as_box(env):
    return supersuit.observation_lambda_v0(env, lambda seen, _: seen["observation"], lambda space: space["observation"])


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.OrderEnforcingWrapper,
        wrappers.AssertOutOfBoundsWrapper,
        lambda env: wrappers.TerminateIllegalWrapper(env, -100),
        lambda env: supersuit.clip_reward_v0(env, -26, 26),
        supersuit.pad_action_space_v0,
        lambda env: supersuit.agent_indicator_v0(supersuit.frame_stack_v1(supersuit.dtype_v0(as_box(env), "float32"))),
    ],
)
def test_a_wrapper_leaves_the_game_as_it_is(wrap):
    assert play_out(wrap(aec("hearts", seed=1))) == play_out(aec("hearts", seed=1))


def test_an_illegal_move_can_end_the_game():
    env = wrappers.TerminateIllegalWrapper(aec("hearts", seed=1), -100)
    env.reset()
    env.step(env.actions.index("AS"))
    assert sorted(env.rewards.values()) == [-100, 0, 0, 0]
    for _ in env.agent_iter():
        env.step(None)
    assert len(play_out(env)) == 4


def test_vectorised_copies_play_different_games_to_their_ends():
    envs, finished = supersuit.vectorize_aec_env_v0(aec("hearts"), 3), 0
    envs.reset()
    assert len({seen["observation"].tobytes() for seen in envs.observe("player_0")}) == 3
    for _ in range(250):
        envs.step([seen["action_mask"].argmax() for seen in envs.observe(envs.agent_selection)])
        finished += envs.envs_dones.sum()
    assert finished >= 3


def test_it_can_become_a_gymnasium_vector():
    one = supersuit.pettingzoo_env_to_vec_env_v1(turn_based_aec_to_parallel(aec("hearts")))
    envs = supersuit.concat_vec_envs_v1(one, 2)
    seen, _ = envs.reset(seed=1)
    for _ in range(52):
        seen, rewards, terminated, _, _ = envs.step(seen["action_mask"].argmax(axis=1))
    assert terminated.all() and rewards.reshape(2, 4).sum(axis=1).tolist() == [-26, -26]
