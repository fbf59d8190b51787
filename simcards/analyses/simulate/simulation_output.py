# SHIM
from simcards.analyses.simulate.simulation import as_json as as_json
from simcards.analyses.simulate.simulation import even_share as even_share
from simcards.analyses.simulate.simulation import fact_charts as fact_charts
from simcards.analyses.simulate.simulation import measure_axis as measure_axis
from simcards.analyses.simulate.simulation import points as points
from simcards.analyses.simulate.simulation import seats_json as seats_json
