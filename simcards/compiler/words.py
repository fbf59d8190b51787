# SHIM
from simcards.compiler.frontend.values import MAX_WORDS as MAX_WORDS
from simcards.compiler.frontend.values import FieldName as FieldName
from simcards.compiler.frontend.values import Vocabulary as Vocabulary
from simcards.compiler.frontend.values import code_of as code_of
