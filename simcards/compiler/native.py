# SHIM
from simcards.compiler.backend.native import DRAFT as DRAFT
from simcards.compiler.backend.native import PATHS as PATHS
from simcards.compiler.backend.native import Library as Library
from simcards.compiler.backend.native import Source as Source
from simcards.compiler.backend.native import chosen_path as chosen_path
from simcards.compiler.backend.native import compile_text as compile_text
from simcards.compiler.backend.native import link as link
from simcards.compiler.backend.native import lock as lock
from simcards.compiler.backend.native import log as log
from simcards.compiler.backend.native import narrow_target as narrow_target
from simcards.compiler.backend.native import object_file as object_file
from simcards.compiler.backend.native import target as target
from simcards.compiler.backend.native import use_lanes as use_lanes
