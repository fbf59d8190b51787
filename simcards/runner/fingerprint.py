"""Tells whether a set-up has the same rules in two processes, each of which runs its plugins for itself."""

from simcards.catalog import registry
from simcards.catalog.setup import Setup
from simcards.engine.parts import code_digest
from simcards.runner.jobs import settings_for
from simcards.support.errors import InputError

_SINCE_PICKLING = (
    "than when this was pickled. Restore the plugin's installed packages, data files and environment variables."
)


def compiled_rules(setup: Setup) -> list[object]:
    """Gives the digest of a set-up's code, and the settings that the code is given, as JSON."""
    return [code_digest(setup.definition), settings_for(setup, recording=True).tolist()]


def rules_fingerprint(setup: Setup) -> object:
    """Gives what a plugin's game comes to in this process, whatever data files or variables it reads."""
    definition = registry.definitions(setup.plugins).get(setup.game)
    if definition is None:
        return "missing"
    compiled = None if definition.built_in else compiled_rules(setup)
    return compiled, registry.installed_digests(definition)


def check_same_rules(setup: Setup, fingerprint: object, explanation: str = _SINCE_PICKLING) -> None:
    """Refuses a set-up whose rules are not those that another process found."""
    if rules_fingerprint(setup) != fingerprint:
        raise InputError(f"{setup.game} has other rules {explanation}")
