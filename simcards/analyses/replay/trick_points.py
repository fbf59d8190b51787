# SHIM
from simcards.analyses.advise.reasons import score_so_far as score_so_far
from simcards.analyses.advise.reasons import scores_by_trick as scores_by_trick
