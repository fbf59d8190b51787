"""Plays any game. Except for `kernel`, these modules are rules in the sense of `jit`, and only ever run compiled."""
