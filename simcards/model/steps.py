"""The steps of a deal and a match, in the order in which the engine and the referee both call a game's rules."""

from simcards.model.decisions import Moves, Seat, Seats
from simcards.model.game import Game, hand_size_of
from simcards.model.sides import take_sides, with_partners


def dealer_to_come(game: Game) -> Seat:
    """Asked while the last deal's fields still stand."""
    return game.next_dealer() if game.deals else 0


def size_hands(game: Game) -> None:
    """Where hands vary, sets `cards_each` to the smallest that any seat is dealt. The dealer must be known."""
    if game._hands_vary:
        smallest = 0
        for seat in game.seats:
            size = hand_size_of(game, seat)
            if size and (size < smallest or not smallest):
                smallest = size
        game.cards_each = smallest


def begin_deal(game: Game) -> None:
    """Once the cards are dealt."""
    take_sides(game)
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
    return with_partners(game, game.settle(), in_match=True)
