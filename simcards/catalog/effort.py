"""Estimates of how much work a game is, in random moves. They size chunks, and choose the machine code."""

from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.engine import job as codes
from simcards.model.game import Game

# The rough cost of a move. A search's is for each unit of its budget and each move of the deal.
RULES_OF_THUMB_COST, POLICY_COST, PYTHON_COST = 6, 60, 6000
SEARCH_COSTS = {codes.MC: 2, codes.PEEK: 1, codes.ISMCTS: 12, codes.EXPERT: 1}
FEWEST_DEALS_IN_A_MATCH, POINTS_A_DEAL = 10, 12


def _cards_of_a_seat(game: Game) -> int:
    """Counts at least one, since a seat that is dealt no cards has moves too."""
    return max(game.cards_each, 1)


def move_cost(game: Game, chooser: Chooser) -> int:
    if chooser.searches:
        return SEARCH_COSTS[chooser.bot] * chooser.budget * _cards_of_a_seat(game) * game.players
    if chooser.python:
        return PYTHON_COST
    if chooser.policy:
        return POLICY_COST
    return 1 if chooser.bot == codes.RANDOM else RULES_OF_THUMB_COST


def typical_deals(game: Game) -> int:
    return max(FEWEST_DEALS_IN_A_MATCH, game.target // POINTS_A_DEAL) if game.in_match else 1


def moves_of_a_seat(game: Game) -> int:
    """Counts a move for each card that a seat is dealt, in a deal or in a typical match."""
    return _cards_of_a_seat(game) * typical_deals(game)


def effort(setup: Setup) -> int:
    """Gives the cost of one deal or match, taking each seat's dearest kind of decision for all its moves."""
    game = setup.new_game()
    seats = [max(move_cost(game, chooser) for chooser in player.choosers) for player in setup.seated]
    return sum(seats) * moves_of_a_seat(game)
