"""The steps of a deal and a match, in the order in which the engine and the referee both call a game's rules."""

from simcards.model.decisions import Moves, Seats
from simcards.model.game import Game


def begin_deal(game: Game) -> None:
    """Once the cards are dealt."""
    game.decision = "play"
    game.start()


def make_move(game: Game, move: Moves) -> None:
    if game.watching:
        game.reveal(move)
    game.play(move)


def score_deal(game: Game) -> None:
    game.tally()
    for seat in game.seats:
        game.scores[seat] = game.score(seat)
    game.note_facts()


def settle_deal(game: Game) -> Seats:
    """Adds a scored deal to its match, and gives the winners if that ends it."""
    game.deals += 1
    return game.settle()
