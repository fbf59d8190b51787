# SHIM
from simcards.compiler.backend.native import log as log
from simcards.compiler.backend.native import lock as lock
from simcards.compiler.backend.native import PATHS as PATHS
from simcards.compiler.backend.native import DRAFT as DRAFT
from simcards.compiler.backend.native import target as target
from simcards.compiler.backend.native import narrow_target as narrow_target
from simcards.compiler.backend.native import chosen_path as chosen_path
from simcards.compiler.backend.native import use_lanes as use_lanes
from simcards.compiler.backend.native import compile_text as compile_text
from simcards.compiler.backend.native import Library as Library
from simcards.compiler.backend.native import ObjectFile as ObjectFile
from simcards.compiler.backend.native import link as link
from simcards.compiler.backend.native import cached as cached
from simcards.compiler.backend.native import announce as announce
from simcards.compiler.backend.native import make as make
from simcards.compiler.backend.native import load as load
