# SHIM
from simcards.compiler.frontend.loops import UNROLLED_ITEMS as UNROLLED_ITEMS
from simcards.compiler.frontend.loops import Body as Body
from simcards.compiler.frontend.loops import Span as Span
from simcards.compiler.frontend.loops import Step as Step
from simcards.compiler.frontend.loops import Stream as Stream
from simcards.compiler.frontend.loops import each_member as each_member
from simcards.compiler.frontend.loops import fold as fold
from simcards.compiler.frontend.loops import iterate as iterate
from simcards.compiler.frontend.loops import mapped as mapped
from simcards.compiler.frontend.loops import numbered as numbered
from simcards.compiler.frontend.loops import repeat as repeat
from simcards.compiler.frontend.loops import resume as resume
from simcards.compiler.frontend.loops import run_loop as run_loop
from simcards.compiler.frontend.loops import span as span
from simcards.compiler.frontend.loops import stream as stream
