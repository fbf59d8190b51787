"""Samples determinizations: deals the hidden cards, uniformly among all the worlds in the observer's information set.

This is the recursive method of Nijenhuis and Wilf (1978): count the completions, and draw each step in proportion to
them. Cards that any place can take get a Fisher-Yates shuffle, and a game's own `fits` is met by rejection.
So is the replay of the deal, in a game that needs one; see `replays`.

These words are used throughout.

- A *place* is a hand or a pile. Its *room* is the number of unknown cards that it must be dealt, and its *lacks* are
  the cards that it is known not to hold.
- A *cap* says that a place holds at most so many cards of some set. One arises when a player who had none of a suit
  draws cards: at most that many can now be of the suit.
- A *holder* is a share of one place's room, with a set of cards that it cannot take. A place without caps is one
  holder. Each cap adds a holder for the cards that must be outside its set. The holders of older caps are its *elders*.
- A *group* is the holders that are counted as one, because they are whole places that lack the same cards. Any other
  holder is a group by itself. The room of a holder or a group that is not yet filled is *spare*.
- A card is *bound* if some group cannot take it, and otherwise *free*.

For every amount of spare room in each group (a *state*), we count the ways to place the remaining cards. Giving each
card to a group in proportion to the ways that this leaves is exactly uniform. Within a place a card goes to the oldest
holder that can take it, so that no world is counted twice.

Where there are too many states to count, the Metropolis algorithm swaps pairs of cards instead. That is nearly uniform.
"""

from simcards.engine.job import NO_WORLD
from simcards.model import rng
from simcards.model.bits import shift_down
from simcards.model.cards import Cards
from simcards.model.packs import MAX_CARDS
from simcards.model.strategy import CERTAIN
from simcards.search.jitting import halted, lowest, next_random_bits, random_below, random_index, run_scalar, slots_at
from simcards.search.replays import walk_on, world_has_a_past
from simcards.search.secrets import give_secrets
from simcards.search.sets import as_set, count, is_big
from simcards.search.workspace import LATEST, MAX_CAPS, Workspace

MAX_TRIES = 2_000_000
MAX_IMPLAUSIBLE = 16  # worlds in a row that may be turned down only for being unlikely
DOUBLE_BITS = 53
DOUBLE_STEP = 2.0**-DOUBLE_BITS
CARDS_A_NUMBER = 4  # one random number shuffles this many
FIRST_SWAPS, LATER_SWAPS = 20, 4  # that are tried for each card, before the first world and before each other

# `group_elder` gives the group of the next older holder in the same place, or one of these where there is none.
ALONE = -2  # the group's holders are whole places
OLDEST = -1  # the group's holder is the first of several in its place


def caps_of(work: Workspace, place: int) -> range:
    """Gives the numbers of a place's caps, the oldest first."""
    return range(place * MAX_CAPS, place * MAX_CAPS + work.caps[place])


def add_holder(work: Workspace, place: int, room: int, lacks: Cards, elder: int) -> int:
    """Adds a holder, and gives its group."""
    holder, group = work.holders, 0
    while group < work.groups and not (elder == work.group_elder[group] == ALONE and work.group_lacks[group] == lacks):
        group += 1
    if group == work.groups:
        work.group_lacks[group], work.group_room[group], work.group_elder[group] = lacks, 0, elder
        work.groups += 1
    work.group_room[group] += room
    work.holder_place[holder], work.holder_room[holder], work.holder_group[holder] = place, room, group
    work.holders += 1
    return group


def add_place(work: Workspace, place: int, pool: Cards) -> None:
    """Adds a place's holders."""
    room, lacks, placed, elder = work.room[place], work.lacks[place] & pool, 0, OLDEST
    for cap in caps_of(work, place):
        outside, barred = min(room - work.cap_most[cap], room), work.cap_cards[cap] & pool
        if outside > placed and barred != lacks:
            elder = add_holder(work, place, outside - placed, barred, elder)
            placed = outside
    if placed < room:
        add_holder(work, place, room - placed, lacks, elder if placed else ALONE)


def form_groups(work: Workspace, pool: Cards) -> None:
    work.holders = work.groups = 0
    for place in range(work.place_count):
        if work.room[place]:
            add_place(work, place, pool)
    work.states = 1
    for group in range(work.groups):
        work.stride[group] = work.states
        work.states = min(work.states * (work.group_room[group] + 1), work.most_states + 1)  # so as not to overflow


def may_take(work: Workspace, group: int, card: Cards) -> bool:
    if not work.group_spare[group] or work.group_lacks[group] & card:
        return False
    elder = work.group_elder[group]
    while elder > OLDEST:
        if work.group_spare[elder] and not work.group_lacks[elder] & card:
            return False
        elder = work.group_elder[elder]
    return True


def count_ways(work: Workspace) -> None:
    """Goes through the states in order, counting `group_spare` up like an odometer."""
    ways, total = work.ways, work.bound + work.free
    for group in range(work.groups):
        work.group_spare[group] = 0
    ways[0], left = 1.0, 0
    for state in range(1, work.states):
        group = 0
        while work.group_spare[group] == work.group_room[group]:
            left -= work.group_spare[group]
            work.group_spare[group] = 0
            group += 1
        work.group_spare[group] += 1
        left += 1
        card, found = work.cards[total - left], 0.0
        for group in range(work.groups):
            if may_take(work, group, card):
                found += ways[state - work.stride[group]]
        ways[state] = found


def place_in_order(work: Workspace) -> None:
    """Gives the swaps a start that owes nothing to the true deal."""
    number = 0
    for place in range(work.place_count):
        for _ in range(work.room[place]):
            work.card_place[number] = place
            number += 1


def prepare(work: Workspace, pool: Cards) -> None:
    """Gets ready to deal `pool`, the cards whose place the observer does not know."""
    room, barred, placed = 0, as_set(0), 0
    for place in range(work.place_count):
        room += work.room[place]
    if room != count(pool) or room > MAX_CARDS:  # a plugin has put a card in two places, or made one up
        work.fault = NO_WORLD
        return
    form_groups(work, pool)
    work.swaps = FIRST_SWAPS * room if work.states > work.most_states else 0
    for group in range(work.groups):
        barred |= work.group_lacks[group]
    work.bound = count(barred)
    work.free = room - work.bound
    for part in (barred, pool & ~barred):  # `work.cards` lists the bound cards first
        while part:
            work.cards[placed] = lowest(part)
            part ^= lowest(part)
            placed += 1
    if work.swaps:
        place_in_order(work)
    elif barred:
        count_ways(work)
        if work.ways[work.states - 1] == 0:
            work.fault = NO_WORLD


def pick_group(work: Workspace, card: Cards, state: int) -> int:
    ways, chosen = work.ways, 0
    point = shift_down(next_random_bits(work), 64 - DOUBLE_BITS) * DOUBLE_STEP * ways[state]
    for group in range(work.groups):
        if may_take(work, group, card):
            share = ways[state - work.stride[group]]
            chosen = group if (point >= 0) & (share > 0) else chosen
            point -= share
    return chosen


def pick_holder(work: Workspace, group: int) -> int:
    """Draws one of a group's holders, in proportion to its spare room."""
    slot, taker = random_below(work, work.group_spare[group]), 0
    for holder in range(work.holders):
        spare = work.holder_spare[holder] if work.holder_group[holder] == group else 0
        taker += slot >= spare
        slot -= spare
    return taker


def deal_bound_cards(work: Workspace) -> None:
    state = work.states - 1
    for group in range(work.groups):
        work.group_spare[group] = work.group_room[group]
    for number in range(work.bound):
        card = work.cards[number]
        group = pick_group(work, card, state)
        holder = pick_holder(work, group)
        work.world[work.holder_place[holder]] |= card
        work.holder_spare[holder] -= 1
        work.group_spare[group] -= 1
        state -= work.stride[group]


def deal_free_cards(work: Workspace) -> None:
    """Shuffles the cards that any holder can take. The last holder simply gets the rest."""
    top, end, fraction = work.bound, work.bound + work.free, 0
    for holder in range(work.holders):
        dealt, takes_rest = 0, work.holder_spare[holder] == end - top
        for _ in range(work.holder_spare[holder]):
            other = top
            if not takes_rest:
                if (top - work.bound) % CARDS_A_NUMBER == 0:
                    fraction = rng.as_fraction(next_random_bits(work))
                draw, fraction = rng.draw_from(fraction, end - top, is_big())
                other += draw
            card = work.cards[other]
            work.cards[other], work.cards[top] = work.cards[top], card
            dealt |= card
            top += 1
        work.world[work.holder_place[holder]] |= dealt


def misplaced(work: Workspace, place: int, swapped: Cards) -> int:
    """Counts the cards that would break a place's lacks and caps after a swap."""
    unknown = (work.world[place] ^ swapped) & ~work.known[place]
    found = count(unknown & work.lacks[place])
    for cap in caps_of(work, place):
        found += max(count(unknown & work.cap_cards[cap]) - work.cap_most[cap], 0)
    return found


def try_swap(work: Workspace) -> int:
    """Swaps two random cards, unless more would then be misplaced. Gives how many fewer are."""
    first, second = random_index(work, work.bound + work.free), random_index(work, work.bound + work.free)
    here, there, pair = work.card_place[first], work.card_place[second], work.cards[first] | work.cards[second]
    gain = misplaced(work, here, 0) + misplaced(work, there, 0)
    gain -= misplaced(work, here, pair) + misplaced(work, there, pair)
    if here == there or gain < 0:
        return 0
    work.world[here] ^= pair
    work.world[there] ^= pair
    work.card_place[first], work.card_place[second] = there, here
    return gain


def deal_by_swaps(work: Workspace) -> None:
    """Goes on from the last world. Swaps count only once no card is misplaced."""
    for number in range(work.bound + work.free):
        work.world[work.card_place[number]] |= work.cards[number]
    wrong = 0
    for number in range(work.filled):
        wrong += misplaced(work, work.filled_place[number], 0)
    for _ in range(MAX_TRIES):
        wrong -= try_swap(work)
        work.swaps -= wrong == 0
        if not work.swaps:
            work.swaps = LATER_SWAPS * (work.bound + work.free)
            return
    work.fault = NO_WORLD


def deal_world(work: Workspace) -> None:
    for number in range(work.filled):
        work.world[work.filled_place[number]] = work.known[work.filled_place[number]]
    if work.swaps:
        deal_by_swaps(work)
        return
    for holder in range(work.holders):
        work.holder_spare[holder] = work.holder_room[holder]
    if work.bound:
        deal_bound_cards(work)
    deal_free_cards(work)


def enter_world(work: Workspace) -> None:
    """Sets the scalar game to `work.world`."""
    for number in range(work.filled):
        work.lane.world[work.filled_place[number]] = work.world[work.filled_place[number]]
    run_scalar(work, work.enter)
    give_secrets(work, LATEST, slots_at(work.game), slots_at(work.lane), 1, 0)


def weight_of_world(work: Workspace, infer: int) -> int:
    """Gives the world's weight out of CERTAIN, as the game's `fits` and its adviser judge it."""
    enter_world(work)
    work.lane.infers = infer
    run_scalar(work, work.weigh)
    return work.lane.value


def propose_world(work: Workspace) -> bool:
    """Leaves a world in `work.world`, and says whether it fits all but the game's own `fits`."""
    if work.replays and work.misfits == work.most_misfits:
        walk_on(work)
        return True
    deal_world(work)
    return not work.replays or world_has_a_past(work)


def sample(work: Workspace, infer: int) -> None:
    """Draws a world into `work.world`, by rejection sampling.

    A world is accepted with a chance of its weight out of CERTAIN. The weight is 0 if the game's `fits` rules it out.
    With `infer`, it is also lower the less likely the other players were to bid as they did with those cards.
    """
    if work.peeks:
        for place in range(work.place_count):
            work.world[place] = work.truth[place]
        return
    implausible = 0
    for _ in range(MAX_TRIES):
        if not propose_world(work):
            continue
        if not (work.tests_worlds or infer):
            return
        weight = weight_of_world(work, infer)
        if random_index(work, CERTAIN) < weight:
            return  # it is accepted
        if weight > 0:  # it is possible, and was rejected only for being unlikely
            implausible += 1
        if implausible == MAX_IMPLAUSIBLE:
            return  # it will have to do
        if halted(work):
            return
    work.fault = NO_WORLD
