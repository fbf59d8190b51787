# SHIM
from simcards.analyses.counts import TRIAL_START as TRIAL_START
from simcards.analyses.counts import Precision as Precision
from simcards.analyses.counts import Sampling as Sampling
from simcards.analyses.counts import Size as Size
