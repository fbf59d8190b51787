# SHIM
from simcards.present.result import Plottable as Plottable
from simcards.present.result import Result as Result
from simcards.present.result import frame as frame
from simcards.present.result import keeping as keeping
