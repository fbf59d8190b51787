# SHIM
from simcards.analyses.simulate.simulation import MeasureSums as MeasureSums
