"""Whether a game has matches to study."""

from simcards.run.setup import Setup


def has_matches(setup: Setup) -> bool:
    """Whether a command about this set-up's deals may also play matches that nobody asked for."""
    return setup.suits("match")
