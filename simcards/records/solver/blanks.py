# SHIM
from simcards.records.blanks import Trail as Trail
from simcards.records.blanks import match_cards as match_cards
from simcards.records.blanks import substitute as substitute
