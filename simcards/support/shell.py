# SHIM
from simcards.support.environment import command_line as command_line
