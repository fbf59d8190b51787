"""The two records that the engine shares with whoever runs it, besides the game's own."""

from typing import Any

from simcards.model.fields import MAX_SEATS, by_seat, field, row
from simcards.model.game import MAX_DECISIONS

WHOLE_WIN = 420  # divides evenly among up to seven winners
MAX_MOVES = 2000  # in a deal
MAX_DEALS = 100_000  # in a match
MAX_MEASURES = 32

# A chooser says how one seat makes one kind of decision: a bot's number, its habits, and whether it is mute.
BOT_BITS, HABIT_SHIFT, MUTE = 0xFF, 9, 1 << 8
MC, ISMCTS, EXPERT, PEEK = SEARCHES = (0xF0, 0xF1, 0xF2, 0xF3)
MAX_BOTS, MAX_HABITS = MC - 1, 48

# What can go wrong in a lane.
ILLEGAL_MOVE, NO_MOVE, ENDLESS_DEAL, ENDLESS_MATCH, NO_WORLD, NO_SUCH_SEAT = range(1, 7)

# A word of the log: the move's bit number, the seat, how many moves were legal, and what was said.
LOG_SEAT, LOG_CHOICES, LOG_REMARK = 6, 9, 16


class Job:
    """What to play. It is the same for all lanes."""

    complaint: int = field()  # from `jit.statements.Checks`
    seed: int = field()
    first: int = field()
    count: int = field()
    replica: int = field()
    plain: bool = field()  # every seat plays at random, and nobody watches
    postpones: bool = field()  # and a deal may be left unfinished while other lanes start their next
    stop: int = field()  # the address of a flag

    pack: list[int] = row(56)  # the cards to deal, and zeros after them
    pack_size: int = field()
    fixed: list[int] = row(MAX_SEATS + 2)  # the cards that a seat is sure of
    room: list[int] = row(MAX_SEATS + 2)  # how many are dealt to this seat and those before it
    holders: int = field()  # the seats, and one more if cards stay undealt

    budgets: list[int] = row(MAX_SEATS * MAX_DECISIONS)
    search: int = field()  # the address of the function that searching bots call
    workspace: int = field()  # and of its memory
    view: int = field()  # in a search, the address of the game as the asker sees it

    rows: int = field()  # the address of an array of columns, or 0
    log: int = field()  # the address of an array with `log_room` words for each game, or 0
    log_room: int = field()


class Lane:
    """The engine's own state in one lane."""

    edition: Any

    index: int = field()  # of the game within the job
    active: bool = field()
    fault: int = field()
    culprit: int = field()  # the seat that made an illegal move
    a: int = field()  # the stream of random play
    b: int = field()
    chance_a: int = field()  # the stream that dealt the cards
    chance_b: int = field()
    moves: int = field()  # in this deal
    choosers: list[int] = row(MAX_SEATS * MAX_DECISIONS)
    logged: int = field()

    # Between the engine and the search.
    move: int = field()
    legal: int = field()
    chooser: int = field()
    budget: int = field()
    asker: int = field()
    value: int = field()
    points: int = field()
    world: list[int] = row(MAX_SEATS + 1)  # made-up hands, and last the undealt cards
    plays: list[int] = by_seat()  # the cards that each seat has played

    # About the match so far.
    match_moves: int = field()
    leaders: int = field()
    lead_changes: int = field()
    trailed: int = field()
    led_since: list[int] = by_seat()
    deals: int = field()  # these are set when it ends
    decided_at: int = field()
    comeback: bool = field()
    tied: bool = field()

    # Sums over all games of this lane.
    move_sum: int = field()
    score_sums: list[int] = by_seat()
    score_squares: list[int] = by_seat()
    win_sums: list[int] = by_seat()
    win_squares: list[int] = by_seat()
    measure_sums: list[int] = row(5 * MAX_MEASURES)
