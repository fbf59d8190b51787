# SHIM
from simcards.store.shards import StoredRun as StoredRun
