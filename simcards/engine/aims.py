# SHIM
from simcards.engine.searching import LEAST_SPREAD as LEAST_SPREAD
from simcards.engine.searching import RANGE_PART as RANGE_PART
from simcards.engine.searching import TARGET_PART as TARGET_PART
from simcards.engine.searching import TO_GO_PART as TO_GO_PART
from simcards.engine.searching import aim as aim
from simcards.engine.searching import match_chance as match_chance
from simcards.engine.searching import plain_outlook as plain_outlook
from simcards.engine.searching import safe_lead as safe_lead
