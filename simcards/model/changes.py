# SHIM
from simcards.model.narration import cards_moved as cards_moved
from simcards.model.narration import cards_text as cards_text
from simcards.model.narration import changes as changes
from simcards.model.narration import place_text as place_text
from simcards.model.narration import shown_fields as shown_fields
from simcards.model.narration import value_text as value_text
