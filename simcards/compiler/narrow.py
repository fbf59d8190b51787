# SHIM
from simcards.compiler.frontend.intrinsics import BITS_AT_ONCE as BITS_AT_ONCE
from simcards.compiler.frontend.intrinsics import clear_bytes as clear_bytes
from simcards.compiler.frontend.intrinsics import copy_bytes as copy_bytes
from simcards.compiler.frontend.intrinsics import store_bits as store_bits
from simcards.compiler.frontend.intrinsics import store_narrow as store_narrow
