# SHIM
from simcards.compiler.frontend.purity import Fingerprint as Fingerprint
from simcards.compiler.frontend.purity import is_from_library as is_from_library
