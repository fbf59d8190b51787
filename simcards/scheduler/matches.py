# SHIM
from simcards.runner.faults import EndlessMatchError as EndlessMatchError
from simcards.runner.faults import declares_match as declares_match
from simcards.scheduler.pilots import has_matches as has_matches
