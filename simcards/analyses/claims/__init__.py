"""This package tests claims about games.

`sources` finds the claims that were asked for, and `parsing` checks them into `statements`. `plans` turns each part
into `quantities` to sample. `trial` plays the games and gives `findings`, which `wording`, `output` and `scorecard`
present.
"""
