"""Finds, in a game whose worlds are replayed, a whole past that the observer cannot tell from the true one.

A *past* gives the cards of each card event, the deal included, and random bits for each free move; see
`engine.replaying`. All the pasts that fit are to be equally likely.

The usual way is rejection sampling, which is exact. A world of the sampler is taken back to the deal, with random cards
for each event that was not seen. Every world has equally many ways back, so each past is proposed equally often.

Where hardly any of those fit, local search finds one past that does, and the Metropolis algorithm (1953) walks on from
it among those that fit. Its steps are symmetric, so it tends to the same distribution, but its worlds are correlated.
It starts from no part of the true past, so however slowly it mixes, it cannot peek.
"""

from simcards.engine.job import NO_WORLD, Lane
from simcards.model.cards import Cards
from simcards.model.places import PLAYED
from simcards.search.jitting import halted, next_random_bits, random_below, random_index, random_member, run_scalar
from simcards.search.secrets import keep_secrets
from simcards.search.sets import as_set, count
from simcards.search.workspace import ABSENT, Sets, Slots, Workspace

MOST_REPAIRS = 5_000_000  # steps of the search for a first past
BURN_IN, THINNING = 2000, 100  # steps of the walk before its first world, and before each
CHANGES_END = 3  # after each change, a step makes another with a chance of 1 in this, so that it can reach any past


def random_cards(work: Workspace, cards: Cards, number: int) -> Cards:
    chosen = as_set(0)
    for _ in range(number):
        chosen |= random_member(work, cards & ~chosen)
    return chosen


def shift(work: Workspace, cards: Cards, source: int, target: int) -> None:
    work.places[source] &= ~cards
    work.places[target] |= cards


def lay_out(work: Workspace, time: int) -> None:
    """Sets `work.places` to where the cards are after so many events."""
    for place in range(work.place_count):
        work.places[place] = work.pack if place == PLAYED else 0
    for event in range(time):
        shift(work, work.event_cards[event], work.sources[event], work.targets[event])


def start_replays(work: Workspace, lane: Lane) -> None:
    """Reads what the observer saw of the deal, and notes for each event the cards that it knew to be in the target."""
    work.trace, work.length = lane.trace, lane.traced
    run_scalar(work, work.retrace)
    work.misfits = work.repairs = work.walks = 0
    lay_out(work, 0)
    for event in range(work.events):
        work.settled[event] = work.places[work.targets[event]] if work.targets[event] != PLAYED else 0
        if work.is_seen[event]:
            shift(work, work.event_cards[event], work.sources[event], work.targets[event])
        else:
            work.places[work.sources[event]] = 0


def tests_left(work: Workspace) -> int:
    """Replays the past, and says how many tests it falls short by. It fits if none are left."""
    run_scalar(work, work.replay_world)
    return 2 * work.length + 1 - work.passed


def draw_luck(work: Workspace) -> None:
    for number in range(work.free_moves):
        work.luck[number] = next_random_bits(work)


def unwind(work: Workspace) -> bool:
    """Takes `work.world` back to the deal. It fails if a card is then not where the observer saw it."""
    lay_out(work, 0)
    for number in range(work.filled):
        shift(work, work.world[work.filled_place[number]], PLAYED, work.filled_place[number])
    for event in range(work.events - 1, -1, -1):
        there = work.places[work.targets[event]]
        if not work.is_seen[event]:
            takes_all = count(there) == work.sizes[event]
            arrivals = there if takes_all else random_cards(work, there & ~work.settled[event], work.sizes[event])
            work.event_cards[event] = arrivals
        if work.event_cards[event] & ~there:
            return False
        shift(work, work.event_cards[event], work.targets[event], work.sources[event])
    return True


def world_has_a_past(work: Workspace) -> bool:
    """Tries one past for `work.world`."""
    draw_luck(work)
    fits = unwind(work) and not tests_left(work)
    work.misfits = 0 if fits else work.misfits + 1
    keep_secrets(work, work.game, work.lane)
    return fits


# The walk.


def meeting(work: Workspace, pair: Cards, places: int, events: range, origins: Slots, ends: Slots) -> int:
    """Follows two cards through these events, and gives the one that brings them together, or else the last. It is
    ABSENT if one is seen on the way. `places` is the sum of the numbers of their places."""
    for event in events:
        if work.event_cards[event] & pair:
            if work.is_seen[event]:
                return ABSENT
            places -= origins[event]
            if places == ends[event]:
                return event
            places += ends[event]
    return events.stop - 1


def exchange(work: Workspace, pair: Cards, time: int, stop: int) -> bool:
    """Has two cards that lie apart at this time change roles, from when they last shared a place until they next do.
    `work.places` must be laid out for that time. The events from `stop` on are not yet filled in."""
    places = 0
    for place in range(work.place_count):
        places += place * count(work.places[place] & pair)
    first = meeting(work, pair, places, range(time - 1, -1, -1), work.targets, work.sources)
    last = meeting(work, pair, places, range(time, stop), work.sources, work.targets)
    if first == ABSENT or last == ABSENT:
        return False
    for event in range(first, last + 1):
        if work.event_cards[event] & pair:
            work.event_cards[event] ^= pair
    return True


def exchange_at_random(work: Workspace, time: int, stop: int) -> bool:
    """Picks two places that the observer cannot see into, and a card of each. So a large stock does not crowd out
    the hands."""
    lay_out(work, time)
    hidden = 0
    for place in range(work.place_count):
        if work.places[place] and place != PLAYED and work.place_owner[place] != work.observer:
            hidden |= as_set(1 << place)
    if count(hidden) < 2:
        return False
    pair = 0
    for _ in range(2):
        chosen = random_member(work, hidden)
        hidden ^= chosen
        pair |= random_member(work, work.places[count(chosen - 1)])
    return exchange(work, pair, time, stop)


def may_repair(work: Workspace) -> bool:
    work.repairs += 1
    if work.repairs > MOST_REPAIRS:
        work.fault = NO_WORLD
    return not halted(work)


def invent_past(work: Workspace) -> None:
    """Fills in the events one by one, so that each card is where the observer saw it. The rules are not yet asked."""
    draw_luck(work)
    for event in range(work.events):
        source = work.sources[event]
        lay_out(work, event)
        if not work.is_seen[event]:
            work.event_cards[event] = random_cards(work, work.places[source], work.sizes[event])
        cards = work.event_cards[event]
        while cards & ~work.places[source] and may_repair(work):
            missing = random_member(work, cards & ~work.places[source])
            if not exchange(work, missing | random_member(work, work.places[source] & ~cards), event, event):
                exchange_at_random(work, 1 + random_index(work, event), event)
            lay_out(work, event)


def change_past(work: Workspace, focus: int) -> bool:
    """Makes some random changes, half of them at the time in `focus`, and says whether any could be made."""
    changed, goes_on = False, True
    while goes_on:
        if work.free_moves and random_below(work, 2):
            work.luck[random_index(work, work.free_moves)], changed = next_random_bits(work), True
        else:
            time = focus if random_below(work, 2) else 1 + random_index(work, work.events)
            changed |= exchange_at_random(work, time, work.events)
        goes_on = random_below(work, CHANGES_END) == 0
    return changed


def copy_past(work: Workspace, cards: Sets, luck: Slots, to_cards: Sets, to_luck: Slots) -> None:
    for event in range(work.events):
        to_cards[event] = cards[event]
    for number in range(work.free_moves):
        to_luck[number] = luck[number]


def take_step(work: Workspace, focus: int, left: int) -> tuple[int, int]:
    """Changes a past that has so many tests `left`, and keeps the change unless more are left after it. Gives the time
    at which the past then goes wrong, and the tests that it has left."""
    copy_past(work, work.event_cards, work.luck, work.kept_cards, work.kept_luck)
    if change_past(work, focus):
        now_left = tests_left(work)
        if now_left <= left:
            return min(work.followed, work.events) if now_left else work.events, now_left
        copy_past(work, work.kept_cards, work.kept_luck, work.event_cards, work.luck)
    return focus, left


def find_first_past(work: Workspace) -> None:
    """Finds a past that fits, by hill climbing with sideways moves."""
    invent_past(work)
    focus, left = work.events, 0 if halted(work) else tests_left(work)
    while left and may_repair(work):
        focus, left = take_step(work, focus, left)


def walk_on(work: Workspace) -> None:
    """Walks among the pasts that fit, and leaves the last one's world in `work.world`."""
    steps = THINNING if work.walks else BURN_IN
    if not work.walks:
        find_first_past(work)
    work.walks = True
    if halted(work):
        return
    for _ in range(steps):
        take_step(work, work.events, 0)
    tests_left(work)
    keep_secrets(work, work.game, work.lane)
    lay_out(work, work.events)
    for number in range(work.filled):
        work.world[work.filled_place[number]] = work.places[work.filled_place[number]]
