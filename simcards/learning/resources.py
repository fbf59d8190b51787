"""The training set-up, and the machine's resources for training on it."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from simcards.catalog.setup import Setup
from simcards.model.game import options_of
from simcards.model.sides import has_sides
from simcards.support.environment import usable_cores

# Bots are trained on games with numbers from here on, so that no command measures them on the same cards.
SURVEYED, TRAINED_ON, TIPS_TRIED_ON = (1 << 61) + (1 << 58), (1 << 61) + (2 << 58), (1 << 61) + (3 << 58)


@dataclass(frozen=True)
class Resources:
    """The threads to train on, and whether to show progress. No result depends on them."""

    threads: int = field(default_factory=usable_cores)
    progress: bool = False


def training_setup(setup: Setup) -> Setup:
    """Gives the set-up without all that makes no difference to what is learned: its bots, seed, hands and idle
    options."""
    rules = dict(setup.rules)
    for name, option in options_of(setup.definition.game).items():
        if option.only not in (None, setup.unit):
            rules[name] = option.default
    anyone = ("random",) * setup.players
    plain = Setup(setup.game, setup.players, tuple(rules.items()), setup.unit, anyone, plugins=setup.plugins)
    has_one_aim = setup.in_match or has_sides(setup.definition.game) or setup.definition.adviser("aim")
    aim = "lead" if has_one_aim else setup.aim
    return replace(plain, aim=aim, training_seed=setup.training_seed, callables=setup.callables)


def deals_of(setup: Setup) -> Setup:
    """Gives the training set-up of the same game's single deals."""
    return training_setup(replace(setup, unit="deal"))


def in_words(setup: Setup) -> str:
    flags = takewhile(lambda flag: flag not in ("--plugin", "--seed"), setup.flags())
    policy = f" (policy {setup.training_seed + 1})" if setup.training_seed else ""
    return " ".join(flags) + (" in matches" if setup.in_match else "") + policy
