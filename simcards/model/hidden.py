# SHIM
from simcards.model.places import HiddenCards as HiddenCards
from simcards.model.places import known_to as known_to
