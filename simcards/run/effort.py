"""How much work a game is."""

from simcards.engine import job as codes
from simcards.run.setup import Setup

# Rough costs, in random moves. A search's is for each unit of its budget and each move of the deal.
RULES_OF_THUMB_COST, MIND_COST = 6, 60
SEARCH_COSTS = {codes.MC: 2, codes.PEEK: 1, codes.ISMCTS: 12, codes.EXPERT: 1}
FEWEST_DEALS_IN_A_MATCH, POINTS_A_DEAL = 10, 12


def effort(setup: Setup) -> int:
    """A rough cost of one game, in random moves. It sizes chunks, and no result depends on it."""
    game = setup.new_game()

    def cost_of_a_move(bot: int, budget: int) -> int:
        if bot in SEARCH_COSTS:
            return SEARCH_COSTS[bot] * budget * game.cards_each * game.players
        if bot in codes.MINDS:
            return MIND_COST
        return 1 if bot == codes.RANDOM else RULES_OF_THUMB_COST

    seats = [max(cost_of_a_move(one.bot, one.budget) for one in player.choosers) for player in setup.seated]
    deals = max(FEWEST_DEALS_IN_A_MATCH, game.target // POINTS_A_DEAL) if setup.in_match else 1
    return sum(seats) * game.cards_each * deals
