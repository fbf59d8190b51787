"""The blocks of memory that the engine shares with its callers, besides the game's own: a job, and each lane's state.

A *lane* is one position of a SIMD vector, and plays one game at a time. Scalar code has a single lane.
"""

import math
from collections import namedtuple
from typing import Annotated, NamedTuple, Protocol, cast

from simcards.compiler.frontend.intrinsics import seldom, struct_at
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS, Moves
from simcards.model.fields import MAX_SEATS, BySeat, Record, SetsBySeat, by_class, layout, row
from simcards.model.game import Game
from simcards.model.packs import MAX_CARDS
from simcards.model.places import EVENT_SLOTS, MAX_EVENTS, MAX_PLACES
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
ByChooser = Annotated[list[int], row(CHOOSERS)]
MovesByChooser = Annotated[list[Moves], row(CHOOSERS)]

MAX_SNAPSHOTS = 128  # move m of the deal is in snapshot m % this
EVENT_CELLS = MAX_EVENTS * EVENT_SLOTS  # the card events of a deal are a row of so many sets

ROOMS = 12  # the most seats, rounded up to whole passes of the dealing

# A trace holds the bit number of each move of a deal, and from this slot on the game as it was dealt.
TRACED_GAME = MAX_MOVES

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


class Job(Record):
    """What to play. It is the same for all lanes."""

    failed_check: int  # the key of the first of the compiler's run-time checks to fail, or 0
    seed: int
    first: int  # the number of the first game
    count: int
    numbers: int  # the address of the games' numbers, or 0 if they follow on from the first
    replica: int
    in_match: bool
    aims_at_lead: bool  # see `plain_aim`
    plain: bool  # a playout is at random, and nobody watches
    postpones: bool  # a deal may be left unfinished while other lanes start their next
    stop: int  # the address of a flag
    most_deals: int  # a match that goes on for longer is endless
    lowest_score: int  # as the game declares
    highest_score: int

    pack: list[int] = row(MAX_CARDS)  # the bit numbers of the cards to deal
    ends_quarter: list[int] = row(MAX_CARDS)  # for each, whether the next lies in another quarter of an int64, if any
    pack_size: int
    to_deal: int  # all of those, or else the first few, up to the end of a quarter
    fixed: list[Cards] = row(ROOMS)  # the cards that a seat is sure of
    room: list[int] = row(ROOMS)  # how many are dealt to this seat and those before it
    holders: int  # the seats, and one more if cards stay undealt

    budgets: ByChooser
    bot_states: ByChooser  # the address of a `PolicyState`, or of a search's workspace
    policy_routines: ByChooser  # each `PolicyState.routine`, which lanes would be slow to fetch from there
    advised_moves: MovesByChooser  # these three are for the choosers that are ADVISED
    adviser_states: ByChooser
    adviser_routines: ByChooser
    has_policies: bool  # or else there is no need to keep `Lane.words`
    address: int  # its own, through which a policy sets `failed_check`
    learner: int  # in training, the address of the `PolicyState` that learns
    after_deal: int  # the address of a routine to call once each deal is settled, as a learner needs, or 0
    search: int  # the address of the function that searching bots call
    knowledge: int  # the address at which `stepping` tells what a seat knows
    batch: int  # and that of an environment's `Batch`
    seen: int  # in a search, the address of the game as the observer sees it
    words_seen: list[int] = row(WORD_SLOTS)  # and the words that it knows of

    rows: int  # the address of an array of columns, or 0
    payoffs: int  # and of another, for `write_payoffs`
    log: int  # the address of an array with `log_room` entries for each game, or 0
    log_room: int
    deal_rows: int  # the address of an array of columns, in which each lane has `deal_room` rows
    deal_room: int


class PlayState(Record):
    """What a lane needs in order to deal, and to ask its bots for moves."""

    index: int  # of the game within the job
    active: bool  # the lane has a game to play
    fault: int
    culprit: int  # the seat that made an illegal move, or whose score is out of range
    culprits_score: int
    a: int  # `a` and `b` are the key of the stream of random play
    b: int
    chance_a: int  # and these of the stream of the shuffle and the chance moves
    chance_b: int
    moves: int  # in this deal
    room: list[int] = row(ROOMS)  # as in `Job`, for a game whose hands vary
    choosers: ByChooser
    forced: MovesByChooser  # the moves that each makes whenever it can

    # The arguments and the results of a call to a bot.
    chooser: int
    legal: Moves
    move: Moves
    remark: int


class LogState(Record):
    """The entry of its game's log that a lane is building."""

    logged: int  # entries so far
    entry: int  # the next one, until its move is made
    earlier_tricks: BySeat  # before that move


class Statistics(Record):
    """The course of a lane's match, and the sums of its finished games."""

    deal_rows: int  # so far, for `write_deal_row`
    match_moves: int
    leaders: int
    lead_changes: int
    trailed: int  # the seats that have been alone in last place
    led_since: BySeat
    deals: int  # these four are set when the match ends
    decided_at: int
    comeback: bool
    tied: bool

    move_sum: int
    score_sums: BySeat
    score_squares: BySeat
    win_sums: BySeat
    win_squares: BySeat
    measure_sums: list[int] = row(SUMS_OF_A_MEASURE * MAX_MEASURES)


class Slots(Record):
    """Any array of int64s."""

    slots: list[int] = row(1 << 32)


@by_class
def row_of_sets(cells: int) -> type[Slots]:
    """Gives an array that has room for the sets of a big pack, as a wide field has."""
    return type("Sets", (Slots,), {"slots": row(cells), "__annotations__": {"slots": list[Cards]}})


def card_events_of(lane: "SearchState") -> list[int]:
    return struct_at(row_of_sets(EVENT_CELLS), lane.card_events).slots


class Snapshot(Record):
    """A move, with the words that were heard before it. The game as it stood follows in memory."""

    move: Moves
    words: list[int] = row(HEARD_SLOTS)
    plays: SetsBySeat  # the cards that each seat had played


SNAPSHOT_GAME = layout(Snapshot).size


class SearchState(PlayState):
    """The past of the true deal, for the searches; or in a search's own lane, a determinization."""

    card_events: int  # the address of this deal's, or 0 if nothing will read them
    events: int  # how many there are
    snapshots: int  # the address of those of the latest moves, or 0 if no expert will read them
    snapshots_taken: int  # in this deal
    plays: SetsBySeat  # the cards that each seat has played
    trace: int  # the address of this deal's, or 0 if no search will replay it
    traced: int  # how many moves it holds
    workspace: int  # the address of the memory of the search that is called
    budget: int
    open_cards: bool  # for `verify`: any search is shown the true cards

    observer: int  # the seat that searches
    world: list[Cards] = row(MAX_PLACES)  # the sampled cards of each place
    replay: int  # the address of its `Replay`
    infers: int  # worlds are weighed by how plausible they are
    move_unseen: bool  # the observer does not know which card the last move was
    by_chance: bool  # the next move is the shuffle's
    value: int  # what a playout or a world is worth
    points: int  # the observer's score in a playout
    aims: BySeat  # what each seat tries to make large

    def note(self, cards: int, code: int, source_lacks: int, target_lacks: int) -> None:
        """Adds a card event. This is the engine's `places.EventSink`."""
        if self.card_events and self.events >= MAX_EVENTS:
            self.fault = self.fault or TOO_MANY_EVENTS
        elif self.card_events:
            seldom()  # the address is sound only here
            for slot, value in enumerate((cards, code, source_lacks, target_lacks)):
                card_events_of(self)[EVENT_SLOTS * self.events + slot] = value
            self.events += 1


class PolicyCall(Record):
    """What the engine passes to a policy, as it plays or trains."""

    policy_state: int  # its address
    asks_policy: bool  # this lane wants a move of the routine that is called, which then resets this
    words: list[int] = row(WORD_SLOTS)  # see `note_word`
    advised_seats: int  # whose advisers play the rest of this deal
    tries_moves: bool  # on a copy of the public fields
    tried_check: int  # in the first lane, the key of a run-time check that the policy may recover from
    failure_mark: int  # which that leaves in the lane at fault
    outlook: BySeat  # in training, each seat's chance of the match before this deal
    winners: int  # of the match, for `Job.after_deal`


class SteppingState(Record):
    """What a lane needs where some moves come from Python, as in an environment."""

    history: int  # the address of this deal's `History`
    waiting: bool  # for a move from outside
    has_acted: bool  # an environment's learner has had a turn in this game
    batch_row: int


class Constants:
    """What the compiler is told of a lane, and no memory holds."""

    definition: GameDefinition
    is_checked: bool  # as the definition says
    is_optimised: bool
    one_bot: OneBot | None = None
    is_hasty = False  # see `checks.fail`


class Lane(Constants, SteppingState, PolicyCall, Statistics, LogState, SearchState):
    """All of a lane's state in one block, so that every routine takes the same four addresses."""


EVENT_ROOM, STAGES = MAX_EVENTS + MAX_PLACES, MAX_MOVES + 1
ByEvent = Annotated[list[int], row(EVENT_ROOM)]
SetsByEvent = Annotated[list[Cards], row(EVENT_ROOM)]


class Replay(Record):
    """A deal as the observer saw it, with a guess at the rest; see `replaying`."""

    trace: int  # the address of the true deal's, see `Lane.trace`
    length: int  # in moves
    stages: int  # the address of the true stages, of which only the public fields are read
    offers: list[Moves] = row(STAGES)  # at each stage, the observer's legal moves
    event_counts: list[int] = row(STAGES)  # and the events so far

    # The card events that the observer knows of. The first ones deal the hands and the stock, out of PLAYED.
    events: int
    sources: ByEvent
    targets: ByEvent
    sizes: ByEvent
    is_seen: ByEvent
    event_cards: SetsByEvent  # a guess, unless it is seen

    # A move that the observer did not see is the card of an event, its *carrier*. Or else it is *free*, as a sealed
    # word is, and some random bits pick it from the legal moves.
    seen_moves: list[Moves] = row(MAX_MOVES)
    carriers: list[int] = row(MAX_MOVES)  # 0 for none
    free_moves: int
    luck: list[int] = row(MAX_MOVES)  # for each of those

    # How far the latest world got.
    passed: int  # tests: one of each stage, and one of each move
    followed: int  # events
    past_moves: list[Moves] = row(MAX_MOVES)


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


JOB, LANE = slot_numbers(Job), slot_numbers(Lane)
GAME = slot_numbers(Game)  # these fields come first in every game
