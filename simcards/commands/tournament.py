# SHIM
from simcards.commands.duel import tournament as tournament
