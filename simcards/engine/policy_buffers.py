# SHIM
from simcards.engine.policy_state import PolicyBuffers as PolicyBuffers
