# SHIM
from simcards.analyses.seating import common_size as common_size
from simcards.analyses.seating import competitors as competitors
from simcards.analyses.seating import mean_over as mean_over
