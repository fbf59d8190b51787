# SHIM
from simcards.support.environment import progress_bar as progress_bar
