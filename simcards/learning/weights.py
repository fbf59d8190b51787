# SHIM
from simcards.learning.training import untrained_policy as untrained_policy
