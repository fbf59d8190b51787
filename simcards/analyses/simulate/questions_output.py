# SHIM
from simcards.analyses.counts import precision_json as precision_json
from simcards.analyses.counts import precision_lines as precision_lines
from simcards.analyses.simulate.answers import means_json as means_json
from simcards.analyses.simulate.answers import one_line as one_line
