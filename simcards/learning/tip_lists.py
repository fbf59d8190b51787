# SHIM
from simcards.learning.tips import TipList as TipList
