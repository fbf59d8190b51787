"""How much work a game is."""

from collections.abc import Callable

from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.engine import job as codes

# Rough costs, in random moves. A search's is for each unit of its budget and each move of the deal.
RULES_OF_THUMB_COST, POLICY_COST, PYTHON_COST = 6, 60, 6000
SEARCH_COSTS = {codes.MC: 2, codes.PEEK: 1, codes.ISMCTS: 12, codes.EXPERT: 1}
FEWEST_DEALS_IN_A_MATCH, POINTS_A_DEAL = 10, 12


def effort(setup: Setup, mind_cost: int = POLICY_COST, counts: Callable[[Chooser], bool] = lambda _: True) -> int:
    """A rough cost of one game, in random moves. It sizes chunks, and no result depends on it. The moves of a chooser
    that `counts` refuses cost nothing."""
    game = setup.new_game()

    def cost_of_a_move(chooser: Chooser) -> int:
        if not counts(chooser):
            return 0
        if chooser.searches:
            return SEARCH_COSTS[chooser.bot] * chooser.budget * game.cards_each * game.players
        if chooser.python:
            return PYTHON_COST
        if chooser.bot in codes.POLICY_BOTS:
            return mind_cost
        return 1 if chooser.bot == codes.RANDOM else RULES_OF_THUMB_COST

    seats = [max(map(cost_of_a_move, player.choosers)) for player in setup.seated]
    deals = max(FEWEST_DEALS_IN_A_MATCH, game.target // POINTS_A_DEAL) if setup.in_match else 1
    return sum(seats) * game.cards_each * deals
