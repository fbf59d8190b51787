# SHIM
from simcards.compiler.frontend.structs import OUT_OF_RANGE as OUT_OF_RANGE
from simcards.compiler.frontend.structs import Item as Item
from simcards.compiler.frontend.structs import Row as Row
from simcards.compiler.frontend.structs import Scratch as Scratch
from simcards.compiler.frontend.structs import Seats as Seats
from simcards.compiler.frontend.structs import Struct as Struct
from simcards.compiler.frontend.structs import by_bits as by_bits
from simcards.compiler.frontend.structs import checked_index as checked_index
