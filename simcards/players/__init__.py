"""Bots that know no game: their names, the sampler of hidden cards, and the searches."""
