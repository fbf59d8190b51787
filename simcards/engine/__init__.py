"""The loops that deal and play any game.

`kernel`, `parts` and `settings` compile and load them. The other modules are rules, in the subset that is compiled.
"""
