"""The memory that one thread searches in. The classes here only name its fields; `WORKSPACE` is its NumPy type."""

from typing import Annotated, Protocol, get_args, get_type_hints

import numpy as np

from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS, Moves
from simcards.model.fields import MAX_SEATS
from simcards.model.packs import MAX_CARDS, MOST_BITS
from simcards.model.places import MAX_PLACES

MAX_CAPS = 16  # on one place
ABSENT = -1  # in place of a slot or a seat
MOVES = MOST_BITS  # the most that can be legal at once
BATCH = 16  # worlds that the expert plays between two tests of its race
PROPOSALS = 32  # worlds that it weighs together
QUEUE = BATCH + PROPOSALS
LATEST = QUEUE  # in place of the number of a world in the queue, or of a lane: the one just sampled
MOST_CLUES = 16  # moves of the others that it draws inferences from
MAX_WAYS = 9**7  # seven kinds of holder with eight cards each
MAX_DEPTH = 2048  # of a path down the tree
MOST_MISFITS = 1000  # worlds in a row that a replay may reject. A world of the walk costs about a tenth as much.
JUST_SAMPLE = 0  # in place of a bot: leave one world in the workspace

# The slots of a node of the tree. Its move is a set, and so has two.
MOVE, _, SEAT, CHILD, SIBLING, VISITS, AVAILABLE, TOTAL = range(8)
NODE_SLOTS = 8

Address = int


class Slots(Protocol):
    """Some int64s in a row."""

    def __getitem__(self, index: int) -> int: ...
    def __setitem__(self, index: int, value: int) -> None: ...


class Sets(Protocol):
    """Some sets in a row, which is followed by a row of their upper halves; see `sets`."""

    def __getitem__(self, index: int) -> Cards: ...
    def __setitem__(self, index: int, value: Cards) -> None: ...


class Doubles(Protocol):
    def __getitem__(self, index: int) -> float: ...
    def __setitem__(self, index: int, value: float) -> None: ...


# In a workspace, plain `Slots` or `Doubles` are a pointer to other memory, and plain `Sets` a pointer and a length.
# With a length, they lie in the workspace.
ByPlace = Annotated[Slots, MAX_PLACES]
ByHolder = Annotated[Slots, MAX_CARDS]  # or by group; each has a card at least
SetsByPlace = Annotated[Sets, MAX_PLACES]
SetsByHolder = Annotated[Sets, MAX_CARDS]
ByMove = Annotated[Slots, MOVES]  # the legal moves are numbered from the lowest bit up


class Routines:
    """The game's compiled routines, and the memory that they work on."""

    job: Slots
    settings: Slots

    # The scalar kernel, for one world at a time.
    game: Slots
    lane: Slots
    enter: Address
    step: Address
    play_out: Address
    weigh: Address
    retrace: Address
    replay_world: Address
    deep_search: Address  # these two are functions of entry.py
    sample_world: Address

    # The kernel that plays many worlds out at once.
    width: int
    wide_game: Slots
    wide_lane: Slots
    wide_enter: Address
    wide_step: Address
    wide_play_out: Address

    # The kernel in which the policy plays for the expert.
    guided_width: int
    guided_game: Slots
    guided_lane: Slots
    guided_enter: Address
    guided_step: Address
    guided_play_out: Address
    guided_next_move: Address


class GameFacts:
    """What stays the same for all searches in a game."""

    game_slots: int  # the size of its memory
    public: Slots  # for each of those slots, all ones if everyone may see it, and otherwise 0
    players: int
    place_count: int
    place_slot: ByPlace  # where in the game's memory its cards are
    place_cells: ByPlace  # how many cells that field has
    place_owner: ByPlace  # the seat that sees into it
    stop: Moves
    copied: Cards  # the cards of which the pack has several copies
    copies: Annotated[Sets, MOST_BITS]  # for each of those, by its bit's number, all its copies
    memory_slot: int  # where the cards that each seat remembers are
    has_chance: int  # some of the game's moves are made by chance
    tests_worlds: int  # the game has a `fits` of its own
    infers: int  # the game has a `plausibility` adviser
    policy_state: Slots  # that of the policy which guides the expert
    play_code: int  # what `decision` holds for a card's play
    heard_codes: Annotated[Slots, MAX_DECISIONS]  # and for each kind of decision in which a seat chooses a word
    sealed: Annotated[Slots, MAX_DECISIONS]
    trusts_lacks: int  # or else the game's `lacks` has been seen to rule out true hands


class Query:
    """What is being asked, and of whom."""

    observer: int  # the seat to move
    seen: Slots  # the game with its secret fields zeroed
    moves: Annotated[Sets, MOVES]
    exhaustive: int  # every move gets an equal share of the search, so that their values can be compared
    peeks: int  # the true cards stand in for every sampled world
    truth: SetsByPlace  # those cards, if it peeks
    fault: int

    # The search's own stream of random bits, and how much of it is used.
    a: int
    b: int
    drawn: int


class InformationSet:
    """What the observer knows of each place; see `information_set`."""

    known: SetsByPlace
    lacks: SetsByPlace
    room: ByPlace  # the number of its unknown cards
    caps: ByPlace  # how many it has
    cap_cards: Annotated[Sets, MAX_PLACES * MAX_CAPS]  # place by place, the oldest first
    cap_most: Annotated[Slots, MAX_PLACES * MAX_CAPS]


class Sampling:
    """The state of `sampler`."""

    world: SetsByPlace  # the latest sample
    filled: int  # how many places hold cards
    filled_place: ByPlace  # and which
    cards: SetsByHolder  # the unknown cards: first the `bound` ones, which some holder lacks, and then the `free` ones
    bound: int
    free: int
    waived: ByPlace  # how many of its caps are left out of the count
    any_waived: int

    holders: int
    holder_place: ByHolder
    holder_group: ByHolder
    holder_room: ByHolder
    holder_spare: ByHolder  # the room that is left while a world is dealt

    groups: int
    group_lacks: SetsByHolder
    group_elder: ByHolder  # the group of the next older holder in the same place
    any_elders: int
    group_room: ByHolder
    group_spare: ByHolder
    states: int  # the combinations of room left in the groups
    stride: ByHolder  # what one more card in a group adds to the number of a state
    most_states: int  # that may be counted; no more than MAX_WAYS
    ways: Doubles  # for each state, the ways to deal the rest


class Replays:
    """The state of `replays` and `secrets`, in a game whose worlds are replayed."""

    replays: int  # it is such a game
    pack: Cards
    replay: Slots  # a `Replay`, and these are some of its rows
    sources: Slots
    targets: Slots
    sizes: Slots
    is_seen: Slots
    event_cards: Sets
    luck: Slots
    events: int
    settled: Sets  # for each event, the cards that the observer knew to be in its target already
    places: SetsByPlace  # the cards of each, at some time
    misfits: int  # in a row
    most_misfits: int  # after which the walk takes over
    walks: int  # the walk has begun
    repairs: int  # steps of the search for a first past
    kept_cards: Sets  # these two are the past before a step
    kept_luck: Slots

    secret_count: int  # of slots in the game's memory
    secret_slots: Slots
    secrets: Address


class Results:
    """What the playouts of each move came to."""

    tries: ByMove
    sums: ByMove  # of the values that the bot maximises
    squares: ByMove
    points: ByMove
    point_squares: ByMove
    lane_moves: ByMove  # which move each lane is playing out


class Racing:
    """The state of the race in `expert`."""

    running: ByMove  # whether a move is still in the race
    logit_gaps: ByMove  # by how much the policy likes each less than its favourite
    values: Annotated[Slots, BATCH * MOVES]  # of each move in each of the latest worlds
    stream_keys: Annotated[Slots, 2 * BATCH]  # of the random bits in those worlds
    effort: int  # the positions that the policy has been through
    products: Annotated[Slots, MOVES * MOVES]  # of two moves' values, summed over all worlds


class Inference:
    """What `expert` weighs worlds by."""

    clues: Address  # snapshots of the game before the others' moves, without their secrets
    clue_count: int
    known_words: Address  # the slots of words that the observer knows of
    worlds: Annotated[Sets, QUEUE * MAX_PLACES]  # first those that are accepted, and then the proposals
    queued: int  # how many are accepted
    rejected: int  # in a row
    lane_worlds: Annotated[Slots, BATCH]  # which of them each lane is to have
    loaded_worlds: Annotated[Slots, BATCH]  # and which it has, counting the lanes that only repeat the first
    seat_likelihoods: Annotated[Slots, QUEUE * MAX_SEATS]  # of each seat's moves in each, out of CERTAIN
    likelihoods: Annotated[Slots, QUEUE]  # the product of those
    thresholds: Annotated[Slots, QUEUE]  # that it must exceed


class Tree:
    """The tree of ISMCTS."""

    nodes: Slots
    path: Annotated[Slots, MAX_DEPTH]  # the nodes that this iteration went through


class Workspace(Routines, GameFacts, Query, InformationSet, Sampling, Replays, Results, Racing, Inference, Tree):
    pass


def _shape(hint: object) -> tuple[int, ...]:
    """Gives the shape of a field's slots."""
    if hint in (Cards, Moves):
        return 2, 1
    kind, *length = get_args(hint) or (hint,)
    return (2, *length) if kind is Sets else tuple(length)


FIELDS = get_type_hints(Workspace, include_extras=True)
WORKSPACE = np.dtype([(name, np.int64, _shape(hint)) for name, hint in FIELDS.items()])
