# SHIM
from simcards.model.narration import LARGEST_REMARK as LARGEST_REMARK
from simcards.model.narration import Talk as Talk
