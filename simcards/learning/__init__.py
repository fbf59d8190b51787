"""Trains the bots `learned` and `tips` for a set-up, and keeps the results. `training` has the whole training rule."""
