# SHIM
from simcards.engine.history import DEALT as DEALT
from simcards.engine.history import FIELDS as FIELDS
from simcards.engine.history import FIRST_LUCK as FIRST_LUCK
from simcards.engine.history import KNOWN as KNOWN
from simcards.engine.history import LEGAL as LEGAL
from simcards.engine.history import LUCK as LUCK
from simcards.engine.history import MOVES_MADE as MOVES_MADE
from simcards.engine.history import SEAT as SEAT
from simcards.engine.history import SEEN as SEEN
from simcards.engine.history import SIZES as SIZES
from simcards.engine.history import first_move as first_move
from simcards.engine.history import glimpsed as glimpsed
from simcards.engine.history import luck_of_view as luck_of_view
from simcards.engine.history import public_fields as public_fields
from simcards.engine.history import write_knowledge as write_knowledge
