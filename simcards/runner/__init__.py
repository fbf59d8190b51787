"""Loads a set-up's machine code, fills its memory and calls it, on one thread."""
