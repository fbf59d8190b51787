# SHIM
from simcards.present.axes import is_binned as is_binned
