# SHIM
from simcards.present.axes import printable as printable
