# SHIM
from simcards.stats.estimates import are_finite as are_finite
from simcards.stats.estimates import difference as difference
from simcards.stats.sequential import filled_in as filled_in
from simcards.stats.sequential import hold_for as hold_for
from simcards.stats.sequential import overlap as overlap
from simcards.stats.sequential import presumed as presumed
from simcards.stats.sequential import tells_nothing as tells_nothing
