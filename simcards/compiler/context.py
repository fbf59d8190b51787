# SHIM
from simcards.compiler.frontend.context import MAX_ALL_STEPS as MAX_ALL_STEPS
from simcards.compiler.frontend.context import MAX_STEPS as MAX_STEPS
from simcards.compiler.frontend.context import Alarm as Alarm
from simcards.compiler.frontend.context import CompilerError as CompilerError
from simcards.compiler.frontend.context import Context as Context
from simcards.compiler.frontend.context import DeadEnd as DeadEnd
from simcards.compiler.frontend.context import Inliner as Inliner
from simcards.compiler.frontend.context import Program as Program
from simcards.compiler.frontend.context import Region as Region
from simcards.compiler.frontend.context import Site as Site
