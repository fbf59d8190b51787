# SHIM
from simcards.model.fields import Measure as Measure
from simcards.model.fields import shares as shares
