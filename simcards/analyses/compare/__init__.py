"""This package measures what a change of rules does.

`variants` plays the games and ranks the variants for a goal, and `comparison` sets each against the first. `findings`
and `output` present the result.
"""
