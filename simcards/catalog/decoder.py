# SHIM
from simcards.catalog.views import Decoder as Decoder
from simcards.catalog.views import decoder_of as decoder_of
