"""The only code of the search that reads the true game.

What it passes on is what the asker can see or remember, and how many cards each place holds.
"""

from simcards.engine.job import GAME, LANE
from simcards.model.places import BYTE, EVENT_SLOTS, NOWHERE, TARGET, UNDEALT
from simcards.search.knowledge import learn, read_journal
from simcards.search.raw import count, jitted, set_in_lane, slots_at
from simcards.search.sampler import prepare
from simcards.search.workspace import ABSENT, Slots, Workspace


@jitted
def copy_public_fields(work: Workspace, game: Slots) -> None:
    view, public = slots_at(work.seen), slots_at(work.public)
    for slot in range(work.game_slots):
        view[slot] = game[slot] & public[slot]
    if work.memory_slot != ABSENT:  # in playouts the asker remembers what it saw, and the others what all have seen
        common = -1
        for seat in range(work.players):
            common &= game[work.memory_slot + seat]
        for seat in range(work.players):
            view[work.memory_slot + seat] = game[work.memory_slot + seat] if seat == work.asker else common


@jitted
def find_cards(work: Workspace, game: Slots, journal: Slots, events: int) -> None:
    """Leaves each place's true cards in `work.truth`."""
    placed = game[GAME.played]
    for place in range(work.place_count):
        slot = work.place_slot[place]
        work.truth[place] = 0 if slot == ABSENT else game[slot] & ~placed  # an adopted pile may keep stale cards
        placed |= work.truth[place]
    for event in range(events):
        if journal[EVENT_SLOTS * event + 1] >> TARGET & BYTE == NOWHERE:
            work.truth[NOWHERE] |= journal[EVENT_SLOTS * event] & ~placed


@jitted
def list_filled_places(work: Workspace) -> None:
    """Worlds differ only in those. One that the last search filled, and this one will not, is emptied here."""
    for number in range(work.filled):
        place = work.filled_place[number]
        if not work.truth[place]:
            work.world[place] = slots_at(work.lane)[LANE.world + place] = 0
            for lane in range(work.width):
                set_in_lane(work, LANE.world + place, lane, 0)
    work.filled = 0
    for place in range(work.place_count):
        if work.truth[place]:
            work.filled_place[work.filled] = place
            work.filled += 1


@jitted
def look(work: Workspace, lane: Slots, game: Slots) -> None:
    work.asker = game[GAME.turn]
    journal, events = slots_at(lane[LANE.journal]), lane[LANE.events]
    copy_public_fields(work, game)
    read_journal(work, journal, events)
    find_cards(work, game, journal, events)
    list_filled_places(work)
    pool = 0
    for place in range(work.place_count):
        cards = work.truth[place]
        work.known[place] = cards if work.place_owner[place] == work.asker else cards & work.known[place]
        work.room[place] = count(cards & ~work.known[place])
        pool |= cards & ~work.known[place]
        if place < UNDEALT:
            learn(work, place, game[GAME.lacks + place])
        if not work.peeks:
            work.truth[place] = 0
    prepare(work, pool)
