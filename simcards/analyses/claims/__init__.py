"""Puts claims on trial.

`choosing` finds the claims that were asked for. `plans` turns each part into `quantities` to sample, and `reach`
refuses a threshold that these cannot reach. `trial` plays the games, and gives `findings`.
"""
