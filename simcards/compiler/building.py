# SHIM
from simcards.compiler.driver import PATIENCE as PATIENCE
from simcards.compiler.driver import Builder as Builder
from simcards.compiler.driver import Code as Code
from simcards.compiler.driver import Written as Written
from simcards.compiler.driver import call_rule as call_rule
from simcards.compiler.driver import log as log
from simcards.compiler.driver import without_collection as without_collection
