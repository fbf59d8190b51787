"""How many games to play, and which."""

from collections.abc import Iterable

from simcards.catalog.setup import Setup
from simcards.engine import job as codes

FRESH = 1 << 62  # added to a game's number for a sample that shares no game with the first

FAST_BOTS_DEALS = 100_000
SEARCH_DEALS = 2000
LARGE_SEARCH_DEALS = 200
LARGE_SEARCH = 2000  # a budget above this many playouts
TREE_ITERATION_COST = 10  # in playouts
DEALS_IN_A_MATCH = 10  # roughly


def _largest_budget(setup: Setup) -> int:
    """The most playouts that any seat spends on a move, or 0 if none searches."""
    searches = [chooser for player in setup.seated for chooser in player.choosers if chooser.searches]
    costs = [search.budget * (TREE_ITERATION_COST if search.bot == codes.ISMCTS else 1) for search in searches]
    return max(costs, default=0)


def usual_count(setups: Iterable[Setup], for_rules: int = FAST_BOTS_DEALS) -> int:
    """How many games to play when the user does not say: fewer for slower bots, and for matches.

    `for_rules` is the number of deals where no bot searches or is in Python.
    """
    setups = list(setups)
    budget = max(map(_largest_budget, setups))
    if budget > LARGE_SEARCH:
        deals = LARGE_SEARCH_DEALS
    elif budget or any(setup.python_bots for setup in setups):
        deals = SEARCH_DEALS
    else:
        deals = for_rules
    return deals // DEALS_IN_A_MATCH if setups[0].in_match else deals
