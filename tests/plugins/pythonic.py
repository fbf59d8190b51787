"""Bots in ordinary Python, for a built-in game."""

import numpy as np

import simcards.plugin as sc
from simcards.rulebook.hearts import Hearts

RANKS = "23456789TJQKA"


@sc.python_bot(Hearts, "lowest")
def lowest(view):
    """Plays its lowest card."""
    return view.legal_moves[np.argmin([RANKS.index(card[-2]) for card in view.legal_moves])]


@sc.python_bot(Hearts, "clumsy")
def clumsy(view):
    worth = {}
    return worth[view.hand[0]]  # the mistake
