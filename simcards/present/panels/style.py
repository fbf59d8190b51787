# SHIM
from simcards.present.axes import NARROW as NARROW
