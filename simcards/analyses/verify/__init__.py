"""The checks of `simcards verify`, which test that a game's rules keep the engine's contract.

A check that fails raises an `InputError` that says what it found.
"""
