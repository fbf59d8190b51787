"""Puts claims about games on trial.

`sources` finds the claims that were asked for, and `parsing` checks them. `plans` says which `quantities` to sample
for each part. `trial` plays the games and reaches the verdicts, which `wording`, `output` and `scorecard` present.
"""
