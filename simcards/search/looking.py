"""The only code of the search that reads the true game.

What it passes on is what the asker can see or remember, and how many cards each place holds.
"""

from simcards.engine.job import GAME, LANE, MAX_SNAPSHOTS, PAGE_GAME, PAGE_MOVE, PAGE_PLAYS, PAGE_RECENT
from simcards.model.decisions import MAX_DECISIONS
from simcards.model.places import BYTE, EVENT_SLOTS, NOWHERE, TARGET, UNDEALT
from simcards.search.jitting import jitted
from simcards.search.knowledge import learn, read_card_events
from simcards.search.raw import count, set_in_lane, slots_at
from simcards.search.sampler import prepare
from simcards.search.workspace import ABSENT, MOST_CLUES, Slots, Workspace


@jitted
def copy_public_fields(work: Workspace, game: Slots, view: Slots) -> None:
    public = slots_at(work.public)
    for slot in range(work.game_slots):
        view[slot] = game[slot] & public[slot]
    if work.memory_slot != ABSENT:  # in playouts the asker remembers what it saw, and the others what all have seen
        common = -1
        for seat in range(work.players):
            common &= game[work.memory_slot + seat]
        for seat in range(work.players):
            view[work.memory_slot + seat] = game[work.memory_slot + seat] if seat == work.asker else common


@jitted
def was_witnessed(work: Workspace, game: Slots, then: Slots, move: int) -> bool:
    """Whether a move is a word that the asker has heard, or a card that it saw played."""
    if then[GAME.decision] == work.play_code:
        return move & game[GAME.played] != 0
    heard = False
    for kind in range(MAX_DECISIONS):
        if work.heard_codes[kind] == then[GAME.decision]:
            heard = not (work.sealed[kind] and game[GAME.decision] == then[GAME.decision])
    return heard


@jitted
def played_since(lane: Slots, game: Slots, page: Slots, seat: int) -> int:
    """The cards that a seat has played face up since a page of the diary."""
    return lane[LANE.plays + seat] & ~page[PAGE_PLAYS + seat] & game[GAME.played]


@jitted
def hands_follow(work: Workspace, lane: Slots, game: Slots, page: Slots) -> bool:
    """Whether each hand has lost just as many cards since then as it has played, so that it can be put back."""
    follow = True
    for seat in range(work.players):
        since = played_since(lane, game, page, seat)
        follow &= count(page[PAGE_GAME + GAME.hands + seat]) == count(game[GAME.hands + seat]) + count(since)
    return follow


@jitted
def gather_clues(work: Workspace, lane: Slots, game: Slots) -> None:
    """Copies from the diary the latest moves of the others. In place of `plays`, a clue has the cards played since."""
    work.clue_count, page_bytes = 0, 8 * (PAGE_GAME + work.game_slots)
    for age in range(min(lane[LANE.pages], MAX_SNAPSHOTS)):
        address = lane[LANE.snapshots] + page_bytes * ((lane[LANE.pages] - 1 - age) % MAX_SNAPSHOTS)
        page, then = slots_at(address), slots_at(address + 8 * PAGE_GAME)
        is_clue = then[GAME.turn] != work.asker and was_witnessed(work, game, then, page[PAGE_MOVE])
        if is_clue and work.clue_count < MOST_CLUES and hands_follow(work, lane, game, page):
            address = work.clues + page_bytes * work.clue_count
            clue = slots_at(address)
            clue[PAGE_MOVE], clue[PAGE_RECENT] = page[PAGE_MOVE], page[PAGE_RECENT]
            for seat in range(work.players):
                clue[PAGE_PLAYS + seat] = played_since(lane, game, page, seat)
            copy_public_fields(work, then, slots_at(address + 8 * PAGE_GAME))
            work.clue_count += 1


@jitted
def find_cards(work: Workspace, game: Slots, card_events: Slots, events: int) -> None:
    """Leaves each place's true cards in `work.truth`."""
    placed = game[GAME.played]
    for place in range(work.place_count):
        slot = work.place_slot[place]
        work.truth[place] = 0 if slot == ABSENT else game[slot] & ~placed  # an adopted pile may keep stale cards
        placed |= work.truth[place]
    for event in range(events):
        if card_events[EVENT_SLOTS * event + 1] >> TARGET & BYTE == NOWHERE:
            work.truth[NOWHERE] |= card_events[EVENT_SLOTS * event] & ~placed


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
    card_events, events = slots_at(lane[LANE.card_events]), lane[LANE.events]
    copy_public_fields(work, game, slots_at(work.seen))
    read_card_events(work, card_events, events)
    find_cards(work, game, card_events, events)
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
