"""How many games to play, and which."""

from collections.abc import Iterable

from simcards.engine import job as codes
from simcards.run.setup import Setup

FRESH = 1 << 62  # added to a game's number for a sample that shares no game with the first

FAST_BOTS_DEALS, SEARCH_DEALS, LARGE_SEARCH_DEALS = 100_000, 2000, 200
LARGE_SEARCH = 2000  # a budget above this many playouts
TREE_ITERATION_COST = 10  # in playouts
DEALS_IN_A_MATCH = 10  # roughly


def usual_count(setups: Iterable[Setup], for_rules: int = FAST_BOTS_DEALS) -> int:
    """How many games to play when the user does not say: fewer for slower bots, and for matches."""
    setups = list(setups)
    budgets = [
        chooser.budget * (TREE_ITERATION_COST if chooser.bot == codes.ISMCTS else 1)
        for setup in setups
        for player in setup.seated
        for chooser in player.choosers
        if chooser.searches
    ]
    deals = for_rules
    if budgets:
        deals = LARGE_SEARCH_DEALS if max(budgets) > LARGE_SEARCH else SEARCH_DEALS
    return deals // DEALS_IN_A_MATCH if setups[0].in_match else deals
