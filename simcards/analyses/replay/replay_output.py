# SHIM
from simcards.analyses.replay.replay import reason_in_match as reason_in_match
