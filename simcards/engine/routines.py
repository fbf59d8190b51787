# SHIM
from simcards.engine.parts import BOTS as BOTS
from simcards.engine.parts import ONE_BY_ONE as ONE_BY_ONE
from simcards.engine.parts import PLAYOUTS as PLAYOUTS
from simcards.engine.parts import POLICY as POLICY
from simcards.engine.parts import RANDOM as RANDOM
from simcards.engine.parts import TREES as TREES
from simcards.engine.parts import WORLDS as WORLDS
from simcards.engine.parts import Part as Part
