# SHIM
from simcards.runner.hosting import MOVES_TOLD as MOVES_TOLD
from simcards.runner.hosting import Asker as Asker
