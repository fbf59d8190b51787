# SHIM
from simcards.commands.simulate import summarize as summarize
