# SHIM
from simcards.runner.jobs import Dealing as Dealing
