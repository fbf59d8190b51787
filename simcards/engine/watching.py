# SHIM
from simcards.engine.playing import bots_view as bots_view
from simcards.engine.playing import remember_move as remember_move
