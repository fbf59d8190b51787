"""Refuses a search where a secret outlasts the deal that it could replay."""

from simcards.catalog.setup import Setup
from simcards.engine.secrecy import secrets_in_play
from simcards.model.fields import layout
from simcards.support.errors import InputError


class SecretError(InputError):
    """A search is refused, since it could not guess a secret."""


def refuse_lasting_secrets(setup: Setup) -> None:
    game = setup.definition.game
    for name in secrets_in_play(game) if setup.in_match else ():
        spec = layout(game).fields[name]
        if spec.lasts_match:
            raise SecretError(
                f"{spec.place}: `{name}` is secret and lasts a match, but a search can guess only the secrets of one "
                "deal. Play single deals, or seat bots that do not search, such as `learned`."
            )
