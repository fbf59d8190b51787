# SHIM
from simcards.engine.batching import LARGEST as LARGEST
from simcards.engine.batching import SHORT as SHORT
from simcards.engine.batching import Cell as Cell
from simcards.engine.batching import Plan as Plan
from simcards.engine.batching import Sources as Sources
from simcards.engine.batching import Stretch as Stretch
from simcards.engine.batching import observe as observe
from simcards.engine.batching import transcript_bytes as transcript_bytes
from simcards.engine.batching import write_set as write_set
