# SHIM
from simcards.query.tables import Stems as Stems
from simcards.query.tables import columns_with_hero as columns_with_hero
from simcards.query.tables import hero_columns_in as hero_columns_in
from simcards.query.tables import seen_from as seen_from
