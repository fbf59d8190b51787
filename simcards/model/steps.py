"""The steps of a deal and a match, in the order in which the engine and the referee both call a game's rules."""

from simcards.model.bits import position
from simcards.model.decisions import Moves, Seat, Seats
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game, hand_size_of
from simcards.model.sides import NO_WINNER, all_seats, has_rule, is_cooperative, take_sides, with_partners

# The *words* of a deal are its bids, bets and the like, as a policy reads them. Each has the seat, the number of the
# kind of decision, and the word's own number, from 1. A slot holds four, the latest in the lowest bits. The first slots
# have the words that all have heard, the latest first. Then comes a slot for each seat's own sealed words.
WORDS_A_SLOT, WORD_BITS, KIND_PLACE, WORD_PLACE = 4, 14, 4, 7
SPEAKER_BITS = (1 << KIND_PLACE) - 1
HEARD_SLOTS = 8
WORD_SLOTS = HEARD_SLOTS + MAX_SEATS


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


def _shifted_in(slot: int, word: int) -> int:
    return (slot << WORD_BITS | word) & (1 << WORDS_A_SLOT * WORD_BITS) - 1


def note_word(words: list[int], game: Game, move: Moves) -> None:
    """Adds a move that is about to be made to the deal's words, if it is one."""
    word, is_sealed = 0, False
    for number, kind in enumerate(game.decisions):
        if kind.words and game.decision == kind.name:
            word = (position(move) & 63) + 1 << WORD_PLACE | number << KIND_PLACE | game.turn & SPEAKER_BITS
            is_sealed = kind.sealed
    slot = HEARD_SLOTS + game.turn if is_sealed else 0
    while word:  # the oldest word of a full slot moves on to the next
        word, words[slot] = words[slot] >> (WORDS_A_SLOT - 1) * WORD_BITS, _shifted_in(words[slot], word)
        slot += 1
        word = word if slot < HEARD_SLOTS else 0


def score_deal(game: Game) -> None:
    game.tally()
    for seat in game.seats:
        game.scores[seat] = game.score(seat)
    game.note_facts()
    if is_cooperative(game):
        game._has_succeeded = bool(game.succeeded())


def _settle_without_rivals(game: Game) -> Seats:
    is_lost = not (has_rule(game.__class__, "match_succeeded") or game._has_succeeded)
    game.deals += 1
    if not (game.settle() or is_lost):
        return 0
    return all_seats(game) if game.match_succeeded() and not is_lost else NO_WINNER


def settle_deal(game: Game) -> Seats:
    """Adds a scored deal to its match. If that ends it, gives the winners, or else NO_WINNER."""
    if is_cooperative(game):
        return _settle_without_rivals(game)
    game.deals += 1
    return with_partners(game, game.settle(), in_match=True)
