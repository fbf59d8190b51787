# SHIM
from simcards.runner.runner import Sums as Sums
from simcards.runner.runner import Totals as Totals
