# SHIM
from simcards.analyses.duel.contests import gain_unit as gain_unit
from simcards.analyses.duel.contests import header as header
from simcards.analyses.duel.contests import heading as heading
from simcards.analyses.duel.contests import line_up as line_up
