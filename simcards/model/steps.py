"""The steps of a deal and a match, in the order in which the engine and the referee both call a game's rules."""

from simcards.model.bits import position
from simcards.model.decisions import Moves, Seat, Seats
from simcards.model.game import Game, hand_size_of
from simcards.model.sides import take_sides, with_partners

# The latest words of a deal fit in one number, the last in the lowest bits. Each has the seat, the number of the kind
# of decision, and the word's own number, from 1.
RECENT_WORDS, WORD_BITS, KIND_PLACE, WORD_PLACE = 4, 13, 3, 6


def dealer_to_come(game: Game) -> Seat:
    """Gives the next dealer. It is asked while the last deal's fields still stand."""
    return game.next_dealer() if game.deals else 0


def size_hands(game: Game) -> None:
    """Sets `cards_each`, where hands vary, to the smallest that any seat is dealt. The dealer must be known."""
    if game._hands_vary:
        smallest = 0
        for seat in game.seats:
            size = hand_size_of(game, seat)
            if size and (size < smallest or not smallest):
                smallest = size
        game.cards_each = smallest


def begin_deal(game: Game) -> None:
    """Starts a deal whose cards are dealt."""
    take_sides(game)
    game.decision = "play"
    game.start()


def make_move(game: Game, move: Moves) -> None:
    if game.watching:
        game.reveal(move)
    game.play(move)


def noting_word(recent: int, game: Game, move: Moves) -> int:
    """Gives the `recent` words, once a move that is about to be made is added to them, if it is a word that all
    hear."""
    for number, kind in enumerate(game.decisions):
        if kind.words and not kind.sealed and game.decision == kind.name:
            word = (position(move) & 63) + 1 << WORD_PLACE | number << KIND_PLACE | game.turn & 7
            recent = (recent << WORD_BITS | word) & (1 << RECENT_WORDS * WORD_BITS) - 1
    return recent


def score_deal(game: Game) -> None:
    game.tally()
    for seat in game.seats:
        game.scores[seat] = game.score(seat)
    game.note_facts()


def settle_deal(game: Game) -> Seats:
    """Adds a scored deal to its match, and gives the winners if that ends it."""
    game.deals += 1
    return with_partners(game, game.settle(), in_match=True)
