"""What is taught, and with what means."""

from dataclasses import dataclass, field, replace

from simcards.catalog.setup import Setup
from simcards.model.game import options_of
from simcards.support.environment import usable_cores

# Bots are taught on games with numbers from here on, so that no command measures them on the same cards.
SURVEYED, TRAINED_ON, TIPS_TRIED_ON = (1 << 61) + (1 << 58), (1 << 61) + (2 << 58), (1 << 61) + (3 << 58)


@dataclass(frozen=True)
class Resources:
    """No result depends on it."""

    threads: int = field(default_factory=usable_cores)
    progress: bool = False


def subject_of(setup: Setup) -> Setup:
    """The set-up, less all that makes no difference to what is learned."""
    rules = dict(setup.rules)
    for name, option in options_of(setup.definition.game).items():
        if option.only not in (None, setup.unit):
            rules[name] = option.default
    anyone = ("random",) * setup.players
    subject = Setup(setup.game, setup.players, tuple(rules.items()), setup.unit, anyone, plugins=setup.plugins)
    return replace(subject, callables=setup.callables)
