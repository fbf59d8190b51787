# SHIM
from simcards.catalog.views import Witness as Witness
