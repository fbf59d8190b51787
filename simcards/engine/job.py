"""The blocks of memory that the engine shares with its callers, besides the game's own: a job, and each lane's state.

A *lane* is one position of a SIMD vector, and plays one game at a time. Scalar code has a single lane.
"""

import math
from collections import namedtuple
from typing import NamedTuple, Protocol, cast

from simcards.compiler.frontend.intrinsics import store
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS, Moves
from simcards.model.fields import MAX_SEATS, by_seat, field, layout, row
from simcards.model.game import Game
from simcards.model.packs import MAX_CARDS
from simcards.model.places import EVENT_SLOTS, MAX_EVENTS, MAX_PLACES
from simcards.model.roles import pack_of
from simcards.model.steps import HEARD_SLOTS, WORD_SLOTS
from simcards.model.strategy import GameDefinition

WHOLE_WIN = 2520  # divides evenly among up to ten winners
SHARED_SCALE = 256  # without rivals, a bot counts points in these parts, and success as one part more
MAX_MOVES = 2000  # in a deal
MAX_DEALS = 100_000  # in a match
MAX_SCORE = 1_000_000  # in size, so that the squares of a chunk's scores add up within an int64
MAX_TERM = 2_000_000  # the same, for a match's total and for what one deal adds to a measure
MAX_MEASURES = 32
SUMS_OF_A_MEASURE = 5  # top, bottom, top², top × bottom, bottom²

# A chooser says how one seat makes one kind of decision. Its code holds a bot's number, a bit that mutes the bot,
# a bit for each habit, and some more. Bot 0 plays at random, a game's own bots follow, and then the searches. Last come
# the bots that have a `PolicyState`.
MAX_HABITS = 48
BOT_BITS, MUTE, HABIT_SHIFT = 0xFF, 1 << 8, 9
PLACEBO = 1 << HABIT_SHIFT + MAX_HABITS  # swaps the habits for their placebo
FORCED = PLACEBO << 1  # it has forced moves
OUTSIDE = FORCED << 1  # in place of a bot's number: Python makes its moves, so only `stepping` can seat it
ADVISED = OUTSIDE << 1  # a policy takes over wherever that would make one of some moves
RANDOM = 0
MC, ISMCTS, EXPERT, PEEK = SEARCHES = (0xF0, 0xF1, 0xF2, 0xF3)
DEEP_SEARCHES = (ISMCTS, EXPERT)  # they play out one world at a time; the others are *flat*
LEARNED, TIPS = 0xF4, 0xF5
MAX_BOTS = MC - 1
CHOOSERS = MAX_SEATS * MAX_DECISIONS  # seat s makes kind k of decision by chooser s * MAX_DECISIONS + k


# A snapshot holds a move, the words heard before it, the cards that each seat had played, and the game as it stood.
# Move m of the deal is in snapshot m % MAX_SNAPSHOTS. Its sets have slots for their upper halves, as wide fields do.
MAX_SNAPSHOTS = 128
SNAPSHOT_MOVE, SNAPSHOT_WORDS, SNAPSHOT_PLAYS = 0, 2, 2 + HEARD_SLOTS
SNAPSHOT_GAME = SNAPSHOT_PLAYS + 2 * MAX_SEATS
EVENT_CELLS = MAX_EVENTS * EVENT_SLOTS  # the card events of a deal are such a row of sets too

ROOMS = 12  # the most seats, rounded up to whole passes of the dealing

TRACED_GAME = (
    MAX_MOVES  # a trace holds the bit number of each move of a deal, and from here on the game as it was dealt
)

# What can go wrong in a lane.
ILLEGAL_MOVE, NO_MOVE, ENDLESS_DEAL, ENDLESS_MATCH, NO_WORLD, NO_SUCH_SEAT = range(1, 7)
SCORE_OUT_OF_RANGE, HUGE_TERM, NO_SUCH_DECISION, NO_SUCH_WINNER = range(7, 11)
BAD_HAND_SIZE, NO_SUCH_SIDE, TOO_MANY_EVENTS, NO_SUCH_WORD, ONE_SIDE = range(11, 16)

# An entry of the log holds, from its lowest bit: the move's bit number, the seat, how many moves were legal, a remark,
# the number of the kind of decision, and the set of seats to which the move gave a trick.
LOG_SEAT, LOG_CHOICES, LOG_REMARK, LOG_DECISION, LOG_TAKERS = 7, 11, 18, 42, 45
MOVE_BITS, SEAT_BITS, CHOICES_BITS, REMARK_BITS, DECISION_BITS = 0x7F, 0xF, 0x7F, 0xFF_FFFF, 0x7


class OneBot(NamedTuple):
    """A line-up with a single rule-based bot, for which a long run gets code of its own."""

    number: int  # in the game's definition
    players: int
    is_alone: bool  # or else `random` makes some decisions


class Job:
    """What to play. It is the same for all lanes."""

    failed_check: int = field()  # the key of the first of the compiler's run-time checks to fail, or 0
    seed: int = field()
    first: int = field()  # the number of the first game
    count: int = field()
    numbers: int = field()  # the address of the games' numbers, or 0 if they follow on from the first
    replica: int = field()
    aims_at_lead: bool = field()  # see `plain_aim`
    plain: bool = field()  # a playout is at random, and nobody watches
    postpones: bool = field()  # a deal may be left unfinished while other lanes start their next
    stop: int = field()  # the address of a flag
    most_deals: int = field()  # a match that goes on for longer is endless
    lowest_score: int = field()  # as the game declares
    highest_score: int = field()

    pack: list[int] = row(MAX_CARDS)  # the bit numbers of the cards to deal
    ends_quarter: list[int] = row(MAX_CARDS)  # for each, whether the next lies in another quarter of an int64, if any
    pack_size: int = field()
    to_deal: int = field()  # all of those, or else the first few, up to the end of a quarter
    fixed: list[Cards] = row(ROOMS)  # the cards that a seat is sure of
    room: list[int] = row(ROOMS)  # how many are dealt to this seat and those before it
    holders: int = field()  # the seats, and one more if cards stay undealt

    budgets: list[int] = row(CHOOSERS)
    policy_states: list[int] = row(CHOOSERS)  # their addresses
    policy_routines: list[int] = row(CHOOSERS)  # and those of the routines that choose by them
    advised_moves: list[Moves] = row(CHOOSERS)  # these three are for the choosers that are ADVISED
    adviser_states: list[int] = row(CHOOSERS)
    adviser_routines: list[int] = row(CHOOSERS)
    has_policies: bool = field()  # or else there is no need to keep `Lane.words`
    address: int = field()  # its own, through which a policy sets `failed_check`
    learner: int = field()  # in training, the address of the `PolicyState` that learns
    after_deal: int = field()  # the address of a routine to call once each deal is settled, as a learner needs, or 0
    search: int = field()  # the address of the function that searching bots call
    workspace: int = field()  # and of its memory
    knowledge: int = field()  # the address at which `stepping` tells what a seat knows
    batch: int = field()  # and that of an environment's `Batch`
    seen: int = field()  # in a search, the address of the game as the observer sees it
    words_seen: list[int] = row(WORD_SLOTS)  # and the words that it knows of

    rows: int = field()  # the address of an array of columns, or 0
    payoffs: int = field()  # and of another, for `write_payoffs`
    log: int = field()  # the address of an array with `log_room` entries for each game, or 0
    log_room: int = field()
    deal_rows: int = field()  # the address of an array of columns, in which each lane has `deal_room` rows
    deal_room: int = field()


class PlayState:
    """What a lane needs in order to deal, and to ask its bots for moves."""

    index: int = field()  # of the game within the job
    active: bool = field()  # the lane has a game to play
    fault: int = field()
    culprit: int = field()  # the seat that made an illegal move, or whose score is out of range
    culprits_score: int = field()
    a: int = field()  # `a` and `b` are the key of the stream of random play
    b: int = field()
    chance_a: int = field()  # and these of the stream of the shuffle and the chance moves
    chance_b: int = field()
    moves: int = field()  # in this deal
    room: list[int] = row(ROOMS)  # as in `Job`, for a game whose hands vary
    choosers: list[int] = row(CHOOSERS)
    forced: list[Moves] = row(CHOOSERS)  # the moves that each makes whenever it can

    # The arguments and the results of a call to a bot.
    chooser: int = field()
    legal: Moves = field()
    move: Moves = field()
    remark: int = field()


class LogState:
    """The entry of its game's log that a lane is building."""

    logged: int = field()  # entries so far
    entry: int = field()  # the next one, until its move is made
    earlier_tricks: list[int] = by_seat()  # before that move


class Statistics:
    """The course of a lane's match, and the sums of its finished games."""

    deal_rows: int = field()  # so far, for `write_deal_row`
    match_moves: int = field()
    leaders: int = field()
    lead_changes: int = field()
    trailed: int = field()  # the seats that have been alone in last place
    led_since: list[int] = by_seat()
    deals: int = field()  # these four are set when the match ends
    decided_at: int = field()
    comeback: bool = field()
    tied: bool = field()

    move_sum: int = field()
    score_sums: list[int] = by_seat()
    score_squares: list[int] = by_seat()
    win_sums: list[int] = by_seat()
    win_squares: list[int] = by_seat()
    measure_sums: list[int] = row(SUMS_OF_A_MEASURE * MAX_MEASURES)


def store_set(game: type[Game], address: int, slot: int, cells: int, members: int) -> None:
    """Stores a set in a row of so many cells. For a big pack, a row of the upper halves follows that."""
    for half, number in enumerate(pack_of(game).as_int64s(members)):
        store(address, slot + half * cells, number)


class SearchState(PlayState):
    """The past of the true deal, for the searches; or in a search's own lane, a determinization."""

    definition: GameDefinition  # a constant, which the compiler is given

    card_events: int = field()  # the address of this deal's, or 0 if nothing will read them
    events: int = field()  # how many there are
    snapshots: int = field()  # the address of those of the latest moves, or 0 if no expert will read them
    snapshots_taken: int = field()  # in this deal
    plays: list[Cards] = by_seat()  # the cards that each seat has played
    trace: int = field()  # the address of this deal's, or 0 if no search will replay it
    traced: int = field()  # how many moves it holds
    budget: int = field()
    open_cards: bool = field()  # for `verify`: any search is shown the true cards

    observer: int = field()  # the seat that searches
    world: list[Cards] = row(MAX_PLACES)  # the sampled cards of each place
    replay: int = field()  # the address of its `Replay`
    infers: bool = field()  # worlds are weighed by how plausible they are
    move_unseen: bool = field()  # the observer does not know which card the last move was
    by_chance: bool = field()  # the next move is the shuffle's
    value: int = field()  # what a playout or a world is worth
    points: int = field()  # the observer's score in a playout
    aims: list[int] = by_seat()  # what each seat tries to make large

    def note(self, cards: int, code: int, source_lacks: int, target_lacks: int) -> None:
        """Adds a card event. This is the engine's `places.EventSink`."""
        if self.card_events and self.events >= MAX_EVENTS:
            self.fault = self.fault or TOO_MANY_EVENTS
        elif self.card_events:
            for slot, value in enumerate((cards, code, source_lacks, target_lacks)):
                store_set(self.definition.game, self.card_events, EVENT_SLOTS * self.events + slot, EVENT_CELLS, value)
            self.events += 1


class PolicyCall:
    """What the engine passes to a policy, as it plays or trains."""

    policy_state: int = field()  # its address
    asks_policy: bool = field()  # this lane wants a move of the routine that is called, which then resets this
    words: list[int] = row(WORD_SLOTS)  # see `note_word`
    advised_seats: int = field()  # whose advisers play the rest of this deal
    tries_moves: bool = field()  # on a copy of the public fields
    tried_check: int = field()  # in the first lane, the key of a run-time check that the policy may recover from
    failure_mark: int = field()  # which that leaves in the lane at fault
    outlook: list[int] = by_seat()  # in training, each seat's chance of the match before this deal
    winners: int = field()  # of the match, for `Job.after_deal`


class SteppingState:
    """What a lane needs where some moves come from Python, as in an environment."""

    history: int = field()  # the address of this deal's `History`
    waiting: bool = field()  # for a move from outside
    has_acted: bool = field()  # an environment's learner has had a turn in this game
    batch_row: int = field()


class Lane(SteppingState, PolicyCall, Statistics, LogState, SearchState):
    """All of a lane's state in one block, so that every routine takes the same four addresses."""

    # These are constants, which the compiler is given.
    is_optimised: bool
    one_bot: OneBot | None = None
    is_hasty = False  # see `checks.fail`


EVENT_ROOM, STAGES = MAX_EVENTS + MAX_PLACES, MAX_MOVES + 1


class Replay:
    """A deal as the observer saw it, with a guess at the rest; see `replaying`."""

    trace: int = field()  # the address of the true deal's, see `Lane.trace`
    length: int = field()  # in moves
    stages: int = field()  # the address of the true stages, of which only the public fields are read
    offers: list[Moves] = row(STAGES)  # at each stage, the observer's legal moves
    event_counts: list[int] = row(STAGES)  # and the events so far

    # The card events that the observer knows of. The first ones deal the hands and the stock, out of PLAYED.
    events: int = field()
    sources: list[int] = row(EVENT_ROOM)
    targets: list[int] = row(EVENT_ROOM)
    sizes: list[int] = row(EVENT_ROOM)
    is_seen: list[bool] = row(EVENT_ROOM)
    event_cards: list[Cards] = row(EVENT_ROOM)  # a guess, unless it is seen

    # A move that the observer did not see is the card of an event, its *carrier*. Or else it is *free*, as a sealed
    # word is, and some random bits pick it from the legal moves.
    seen_moves: list[Moves] = row(MAX_MOVES)
    carriers: list[int] = row(MAX_MOVES)  # 0 for none
    free_moves: int = field()
    luck: list[int] = row(MAX_MOVES)  # for each of those

    # How far the latest world got.
    passed: int = field()  # tests: one of each stage, and one of each move
    followed: int = field()  # events
    moves: list[Moves] = row(MAX_MOVES)


def snapshot_slots(game: type[Game]) -> int:
    return SNAPSHOT_GAME + layout(game).size


def score_limits(game: Game) -> tuple[int, int]:
    """Gives the game's `score_range`, as a job holds it."""
    low, high = game.score_range()
    return math.ceil(max(low, -MAX_SCORE)), math.floor(min(high, MAX_SCORE))


class SlotNumbers(Protocol):
    """The slot at which each field of a class starts, as an attribute of the field's name."""

    def __getattr__(self, name: str) -> int: ...


def slot_numbers(owner: type) -> SlotNumbers:
    """Gives the `SlotNumbers` of a class as a named tuple, which numba treats as constants."""
    slots = layout(owner).slots
    return cast(SlotNumbers, namedtuple(f"{owner.__name__}Slots", slots)(**slots))


JOB, LANE, REPLAY = slot_numbers(Job), slot_numbers(Lane), slot_numbers(Replay)
GAME = slot_numbers(Game)  # these fields come first in every game
