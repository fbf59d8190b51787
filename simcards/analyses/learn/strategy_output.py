# SHIM
from simcards.analyses.learn.strategy import finding as finding


from simcards.analyses.learn.strategy import HOW_TO_READ as HOW_TO_READ
