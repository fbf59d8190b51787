"""Puts claims about games on trial.

`sources` finds the claims that were asked for, and `parsing` checks them. `plans` says which `quantities` to sample
for each part. `trial` plays the games for a verdict, and `judging` checks that against an audit. `wording`, `output`
and `scorecard` present the result.
"""
