# SHIM
from simcards.compiler.frontend.vector_map import Reader as Reader
from simcards.compiler.frontend.vector_map import in_each_lane as in_each_lane
