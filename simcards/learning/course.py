# SHIM
from simcards.learning.training import TrainingConfig as Course  # noqa: F401
