"""A PettingZoo environment, which plays one game at a time."""

from numbers import Integral
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from simcards.commands.deal_and_match import Seating, SetupFlags
from simcards.engine.batching import LARGEST
from simcards.envs.batches import Environment, Step
from simcards.support.errors import InputError, brief
from simcards.support.parsing import named

RENDER_MODES = ["ansi", "human"]


class CardGameEnv(Environment, AECEnv):
    _RESTARTS = False

    def __init__(self, game: str, bots: Seating, unit: str, render_mode: str | None, flags: SetupFlags) -> None:
        self.render_mode = None if render_mode is None else named("render mode", render_mode, RENDER_MODES)
        super().__init__(game, 1, bots, unit, flags)
        name = f"simcards_{self._games.setup.game.replace('-', '_')}_v0"
        self.metadata = {"name": name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self._seats = {f"player_{seat}": seat for seat in self._games.learners}
        self.possible_agents = list(self._seats)
        self.action_spaces = {agent: spaces.Discrete(len(self.actions)) for agent in self._seats}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self._seats}
        self._next = self._start
        self._latest: Step | None = None

    def _new_observation_space(self) -> spaces.Dict:
        observation = spaces.Box(-LARGEST, LARGEST, (self._games.spaces.plan.size,), np.int16)
        return spaces.Dict({"observation": observation, "action_mask": spaces.Box(0, 1, (len(self.actions),), np.int8)})

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals the next game, or the first of a new seed."""
        if seed is not None or self.np_random_seed is None:
            self.np_random_seed = self._reseed(seed)
            self._next = self._start
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {"number": self._next} for agent in self.agents}
        self._follow(self._games.start(self.np_random_seed, self._next))
        self._next += 1

    def _follow(self, step: Step) -> None:
        self._latest, self.agent_selection = step, f"player_{step.turn[0]}"
        if self.render_mode == "human":
            self.render()

    def _current(self) -> Step:
        if self._latest is None:
            raise InputError("call `reset` first.")
        return self._latest

    def step(self, action: int | None) -> None:
        self._current()
        if not self.agents:
            raise InputError("the game is over; call `reset`.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            # A wrapper may have ended one agent's game early, and the others cannot go on without it.
            self.truncations |= {agent: True for agent in self.agents if not self.terminations[agent]}
            self._was_dead_step(action)
            return
        if not isinstance(action, Integral | np.ndarray):
            raise InputError(f"an action is a whole number, not {brief(action)}.")
        step = self._games.step(np.reshape(action, -1))
        self.rewards = {agent: float(step.reward[0, seat]) for agent, seat in self._seats.items()}
        if step.done[0]:
            self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()
        self._follow(step)

    def observe(self, agent: str) -> dict[str, NDArray[np.integer]]:
        step, seat = self._current(), self._seats[agent]
        is_to_move = seat == step.turn[0] and not step.done[0]
        return {"observation": self._games.observe(seat), "action_mask": (step.mask[0] & is_to_move).astype(np.int8)}

    def render(self) -> str | None:
        """Shows what the agent to move knows."""
        if self.render_mode is None:
            return None
        observation = self.observe(self.agent_selection)["observation"]
        hand = [card for card, held in zip(self.cards, observation[self.layout["hand"]], strict=True) if held]
        codes = np.roll(observation[self.layout["moves"]], -int(observation[self.layout["moves_made"]][0]))
        moves = [self.moves[code - 1] for code in codes if code]
        text = f"Moves: {' '.join(moves) or 'none'}\n{self.agent_selection} holds {' '.join(hand) or 'no card'}"
        if self.render_mode == "ansi":
            return text
        print(text)
        return None
