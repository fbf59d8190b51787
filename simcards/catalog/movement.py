# SHIM
from typing import NamedTuple

from simcards.catalog.setup import Setup
from simcards.model.places import HiddenCards


class Movement(NamedTuple):
    out_of_sight: bool
    face_down: int = 0


def movement(setup: Setup) -> Movement:
    return Movement(issubclass(setup.definition.game, HiddenCards))
