"""Deals the hidden cards, uniformly among all the worlds that fit what a seat has seen.

Holders that lack the same cards form a group. A table counts, for every amount of room left in each group, the ways to
place the remaining cards. Giving each card to a group in proportion to the ways that this leaves is exactly uniform.
"""

from simcards.engine.job import LANE, MAX_CARDS, NO_WORLD
from simcards.model import rng
from simcards.model.bits import lowest, shift_down
from simcards.model.strategy import CERTAIN
from simcards.search.raw import count, doubles_at, halted, jitted, next_luck, random_below, run_scalar, slots_at
from simcards.search.workspace import HOLDERS, Workspace

MAX_TRIES = 2_000_000
MAX_IMPLAUSIBLE = 16


@jitted
def form_groups(work: Workspace, pool: int) -> int:
    """Gives the cards that some holder cannot have."""
    work.groups = 0
    barred = 0
    for holder in range(HOLDERS):
        work.group[holder] = -1
        if work.room[holder]:
            lacks, group = work.lacks[holder] & pool, 0
            while group < work.groups and work.group_lacks[group] != lacks:
                group += 1
            if group == work.groups:
                work.group_lacks[group], work.group_room[group] = lacks, 0
                work.groups += 1
            work.group[holder] = group
            work.group_room[group] += work.room[holder]
            barred |= lacks
    return barred


@jitted
def count_ways(work: Workspace) -> None:
    ways, total = doubles_at(work.ways), work.bound + work.free
    work.states = 1
    for group in range(work.groups):
        work.stride[group], work.group_spare[group] = work.states, 0
        work.states *= work.group_room[group] + 1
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
            if work.group_spare[group] and not work.group_lacks[group] & card:
                found += ways[state - work.stride[group]]
        ways[state] = found


@jitted
def prepare(work: Workspace, pool: int) -> None:
    """Gets ready to deal `pool` by `work.room` and `work.lacks`."""
    barred, placed, room = form_groups(work, pool), 0, 0
    for holder in range(HOLDERS):
        room += work.room[holder]
    if room != count(pool) or room > MAX_CARDS:  # a plugin has put a card in two places, or made one up
        work.fault = NO_WORLD
        return
    for part in (barred, pool & ~barred):
        work.bound = placed
        while part:
            work.cards[placed] = lowest(part)
            part ^= lowest(part)
            placed += 1
    work.free = placed - work.bound
    if barred:
        count_ways(work)
        if doubles_at(work.ways)[work.states - 1] == 0:
            work.fault = NO_WORLD


@jitted
def deal_bound_cards(work: Workspace) -> None:
    ways, state = doubles_at(work.ways), work.states - 1
    for group in range(work.groups):
        work.group_spare[group] = work.group_room[group]
    for place in range(work.bound):
        card, chosen = work.cards[place], 0
        point = shift_down(next_luck(work), 11) * 2.0**-53 * ways[state]
        for group in range(work.groups):
            if work.group_spare[group] and not work.group_lacks[group] & card:
                share = ways[state - work.stride[group]]
                chosen = group if (point >= 0) & (share > 0) else chosen
                point -= share
        slot, taker = random_below(work, work.group_spare[chosen]), 0
        for holder in range(HOLDERS):
            spare = work.spare[holder] if work.group[holder] == chosen else 0
            taker += slot >= spare
            slot -= spare
        work.world[taker] |= card
        work.spare[taker] -= 1
        work.group_spare[chosen] -= 1
        state -= work.stride[chosen]


@jitted
def deal_free_cards(work: Workspace) -> None:
    """A shuffle, four cards to a random word."""
    place, end, fraction = work.bound, work.bound + work.free, 0
    for holder in range(HOLDERS):
        hand, last = 0, work.spare[holder] == end - place
        for _ in range(work.spare[holder]):
            other = place
            if not last:
                if (place - work.bound) & 3 == 0:
                    fraction = rng.as_fraction(next_luck(work))
                draw, fraction = rng.draw_from(fraction, end - place)
                other += draw
            card = work.cards[other]
            work.cards[other], work.cards[place] = work.cards[place], card
            hand |= card
            place += 1
        work.world[holder] |= hand


@jitted
def enter_world(work: Workspace) -> None:
    """Sets the scalar game to `work.world`."""
    for holder in range(HOLDERS):
        slots_at(work.lane)[LANE.world + holder] = work.world[holder]
    run_scalar(work, work.enter)


@jitted
def sample(work: Workspace, infer: int) -> None:
    """Leaves a world in `work.world`. With `infer`, worlds that make the others' bids look odd are the rarer."""
    if work.peeks:
        for holder in range(HOLDERS):
            work.world[holder] = work.truth[holder]
        return
    lane, implausible = slots_at(work.lane), 0
    for _ in range(MAX_TRIES):
        for holder in range(HOLDERS):
            work.world[holder], work.spare[holder] = 0, work.room[holder]
        work.world[work.asker] = work.hand
        if work.bound:
            deal_bound_cards(work)
        deal_free_cards(work)
        if not (work.tests_worlds or infer):
            return
        enter_world(work)
        lane[LANE.infers] = infer
        run_scalar(work, work.weigh)
        weight = lane[LANE.value]
        implausible += weight > 0
        if shift_down(next_luck(work), 1) % CERTAIN < weight or implausible == MAX_IMPLAUSIBLE or halted(work):
            return
    work.fault = NO_WORLD
