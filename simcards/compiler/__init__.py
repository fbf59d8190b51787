"""Turns rules written in plain Python into machine code, for one game at a time or for many in vector lanes."""
