"""The memory that one thread searches in, for one kind of search."""

from typing import Annotated

from simcards.engine.job import MAX_MOVES, Job, Lane, Replay, SetsByEvent
from simcards.engine.policy_state import PolicyState
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS, Moves
from simcards.model.fields import MAX_SEATS, Record, layout, row
from simcards.model.game import Game
from simcards.model.packs import MAX_CARDS, MOST_BITS
from simcards.model.places import MAX_PLACES
from simcards.model.steps import WORD_SLOTS

MAX_CAPS = 16  # on one place
ABSENT = -1  # in place of a slot or a seat
MOVES = MOST_BITS  # the most that can be legal at once
BATCH = 16  # worlds that the expert plays between two tests of its race
PROPOSALS = 32  # worlds that it weighs together
QUEUE = BATCH + PROPOSALS
LATEST = QUEUE  # in place of the number of a world in the queue, or of a lane: the one just sampled
MOST_CLUES = 16  # moves of the others that it draws inferences from
MAX_WAYS = 9**7  # seven kinds of holder with eight cards each
BIG_PACK_WAYS = 2**14  # its deals are long, and counting more takes longer than swapping cards for a small search
MAX_DEPTH = 2048  # of a path down the tree
MOST_MISFITS = 1000  # worlds in a row that a replay may reject. A world of the walk costs about a tenth as much.
JUST_SAMPLE = 0  # in place of a bot: leave one world in the workspace

Address = int
Word = str  # which memory holds as its code

# A field of one of these types is a pointer, unless it is a `row`. So is a field whose type is a record, or a game.
Slots = list[int]
Doubles = list[float]
Sets = list[Cards]  # always a row, which is followed by a row of their upper halves; see `sets`

ByPlace = Annotated[Slots, row(MAX_PLACES)]
ByHolder = Annotated[Slots, row(MAX_CARDS)]  # or by group; each has a card at least
SetsByPlace = Annotated[Sets, row(MAX_PLACES)]
SetsByHolder = Annotated[Sets, row(MAX_CARDS)]
ByMove = Annotated[Slots, row(MOVES)]  # the legal moves are numbered from the lowest bit up
ByWorld = Annotated[Slots, row(QUEUE)]  # or by lane


class Node(Record):
    """A node of the tree of ISMCTS."""

    move: Moves
    seat: int
    child: Address  # its first, or 0
    sibling: Address
    visits: int
    available: int
    total: int


NODE_BYTES = 8 * layout(Node).size


class Routines(Record):
    """The game's compiled routines, and the memory that they work on."""

    job: Job
    settings: Slots

    # The scalar kernel, for one world at a time.
    game: Game
    lane: Lane
    enter: Address
    step: Address
    play_out: Address
    weigh: Address
    retrace: Address
    replay_world: Address
    deep_search: Address  # these two are functions of entry.py
    sample_world: Address

    # The kernel that plays many worlds out at once: at random, or for the expert by the policy.
    width: int
    wide_game: Slots
    wide_lane: Slots
    wide_enter: Address
    wide_step: Address
    wide_play_out: Address
    wide_next_move: Address
    loaded_worlds: ByWorld  # the row of `secrets` that each lane has


class GameFacts(Record):
    """What stays the same for all searches in a game."""

    bot: int  # the kind of search, or JUST_SAMPLE
    game_slots: int  # the size of its memory
    public: Slots  # for each of those slots, all ones if everyone may see it, and otherwise 0
    players: int
    place_count: int
    place_slot: ByPlace  # where in the game's memory its cards are
    place_cells: ByPlace  # how many cells that field has, or 0 if no hidden place has this number
    place_owner: ByPlace  # the seat that sees into it
    stop: Moves
    copied: Cards  # the cards of which the pack has several copies
    copies: Sets = row(MOST_BITS)  # for each of those, by its bit's number, all its copies
    memory_slot: int  # where the cards that each seat remembers are
    has_chance: int  # some of the game's moves are made by chance
    tests_worlds: int  # the game has a `fits` of its own
    infers: int  # the game has a `plausibility` adviser
    policy_state: PolicyState  # that of the policy which guides the expert
    play_word: Word  # what `decision` holds for a card's play
    heard_words: list[Word] = row(MAX_DECISIONS)  # and for each kind of decision in which a seat chooses a word
    sealed: Slots = row(MAX_DECISIONS)
    trusts_lacks: int  # or else the game's `lacks` has been seen to rule out true hands


class Query(Record):
    """What is being asked, and of whom."""

    observer: int  # the seat to move
    moves: Sets = row(MOVES)
    exhaustive: int  # every move gets an equal share of the search, so that their values can be compared
    peeks: int  # the true cards stand in for every sampled world
    truth: SetsByPlace  # those cards, if it peeks
    fault: int

    # The search's own stream of random bits, and how much of it is used.
    a: int
    b: int
    drawn: int


class InformationSet(Record):
    """What the observer knows of each place; see `information_set`."""

    known: SetsByPlace
    lacks: SetsByPlace
    room: ByPlace  # the number of its unknown cards
    caps: ByPlace  # how many it has
    cap_cards: Sets = row(MAX_PLACES * MAX_CAPS)  # place by place, the oldest first
    cap_most: Slots = row(MAX_PLACES * MAX_CAPS)


class Sampling(Record):
    """The state of `sampler`."""

    world: SetsByPlace  # the latest sample
    filled: int  # how many places hold cards
    filled_place: ByPlace  # and which
    cards: SetsByHolder  # the unknown cards: first the `bound` ones, which some holder lacks, and then the `free` ones
    bound: int
    free: int
    swaps: int  # to try before the next world; 0 if the ways are counted
    card_place: ByHolder  # where the swaps have left each of `cards`

    holders: int
    holder_place: ByHolder
    holder_group: ByHolder
    holder_room: ByHolder
    holder_spare: ByHolder  # the room that is left while a world is dealt

    groups: int
    group_lacks: SetsByHolder
    group_elder: ByHolder  # the group of the next older holder in the same place
    group_room: ByHolder
    group_spare: ByHolder
    states: int  # the combinations of room left in the groups
    stride: ByHolder  # what one more card in a group adds to the number of a state
    most_states: int  # that may be counted; no more than MAX_WAYS
    ways: Doubles  # for each state, the ways to deal the rest


class Replays(Record):
    """The state of `replays` and `secrets`, in a game whose worlds are replayed."""

    replays: int  # it is such a game
    pack: Cards
    settled: SetsByEvent  # for each event, the cards that the observer knew to be in its target already
    places: SetsByPlace  # the cards of each, at some time
    misfits: int  # in a row
    most_misfits: int  # after which the walk takes over
    walks: int  # the walk has begun
    repairs: int  # steps of the search for a first past
    kept_cards: SetsByEvent  # these two are the past before a step
    kept_luck: Slots = row(MAX_MOVES)

    secret_count: int  # of slots in the game's memory
    secret_slots: Slots
    secrets: Address


class Results(Record):
    """What the playouts of each move came to."""

    tries: ByMove
    sums: ByMove  # of the values that the bot maximises
    squares: ByMove
    points: ByMove
    point_squares: ByMove
    lane_moves: ByMove  # which move each lane is playing out


class Racing(Record):
    """The state of the race in `expert`."""

    running: ByMove  # whether a move is still in the race
    logit_gaps: ByMove  # by how much the policy likes each less than its favourite
    values: Slots = row(BATCH * MOVES)  # of each move in each of the latest worlds
    stream_keys: Slots = row(2 * BATCH)  # of the random bits in those worlds
    effort: int  # the positions that the policy has been through
    products: Slots = row(MOVES * MOVES)  # of two moves' values, summed over all worlds


class Inference(Record):
    """What `expert` weighs worlds by."""

    clues: Address  # snapshots of the game before the others' moves, without their secrets
    clue_count: int
    known_words: Slots = row(WORD_SLOTS)  # the slots of words that the observer knows of
    worlds: Sets = row(QUEUE * MAX_PLACES)  # first those that are accepted, and then the proposals
    queued: int  # how many are accepted
    rejected: int  # in a row
    lane_worlds: ByWorld  # which of them each lane is to have
    seat_likelihoods: Slots = row(QUEUE * MAX_SEATS)  # of each seat's moves in each, out of CERTAIN
    likelihoods: ByWorld  # the product of those
    thresholds: ByWorld  # that it must exceed


class Tree(Record):
    """The tree of ISMCTS."""

    nodes: Address  # the root, and then the others
    path: Slots = row(MAX_DEPTH)  # the nodes that this iteration went through


class Workspace(
    Routines, GameFacts, Query, InformationSet, Sampling, Replays, Results, Racing, Inference, Tree, Replay
):
    """All of those. The `Replay` lies first, so the engine finds it at the workspace's own address."""
