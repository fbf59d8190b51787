# SHIM
from simcards.compiler.frontend.vector_map import Reader as Reader
from simcards.compiler.frontend.vector_map import Result as Result
from simcards.compiler.frontend.vector_map import each_with as each_with
