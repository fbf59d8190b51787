"""The training of `allied`, which has a policy for each line-up."""

from dataclasses import replace

from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import ALLIED, LEARNED, Player
from simcards.learning.budget import deals_to_go_on, usual_deals
from simcards.learning.resources import training_setup
from simcards.learning.trainer import LEARNER, TrainingConfig
from simcards.support.errors import InputError


def _in_training(player: Player) -> str:
    """`learned` stands in for a bot that is too slow to train among."""
    if any(one.policy == ALLIED for one in player.choosers):
        return LEARNER
    return LEARNED if player.searches or any(one.python for one in player.choosers) else player.name


def line_up_of(setup: Setup) -> tuple[str, ...]:
    """Gives the line-up in which a set-up's allies are trained."""
    bots = tuple(map(_in_training, setup.seated))
    has_rival = any(all(bots[seat] != LEARNER for seat in side) for side in setup.sides)
    if not has_rival and setup.stake in (Stake.LEAD, Stake.MATCH):
        raise InputError("every side has an `allied` bot, so they have nobody to gang up on. Leave one side without.")
    return bots


def config_for(line_up: Setup) -> TrainingConfig:
    plain = training_setup(line_up)
    return TrainingConfig(plain, deals_to_go_on(plain, usual_deals(plain)), plain.training_seed, alliance=line_up.bots)


def before_allying(config: TrainingConfig) -> Setup:
    """Gives the line-up with `learned` in the allies' seats."""
    return replace(config.setup, bots=tuple(LEARNED if bot == LEARNER else bot for bot in config.alliance))
