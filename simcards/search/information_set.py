"""Works out the observer's information set: what the seat to move knows of each place that holds cards.

The searches get the true game only through `observe`, `gather_words` and `gather_clues`, and through the engine's
`retrace`. These pass on what the observer can see or remember, and how many cards each place holds.

Some of a place's cards are `known`. Its other cards are none of `lacks`, and obey its *caps*: at most so many of
them are in some set. A cap is what is left of `lacks` once unseen cards have arrived: a seat that had no heart, and
has drawn two cards since, has at most two hearts. An older cap's set includes every newer one's.

This is never more than the observer knows. It can be less in two cases, both when cards move unseen from a place of
which something is known. What ties the two places together is lost, and each keeps what holds of it alone. And where
the cards join others, what they lack is lost unless one of the two lots lacks all that the other does.
"""

from simcards.engine.job import EVENT_CELLS, MAX_SNAPSHOTS, SNAPSHOT_GAME, Lane, Snapshot
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS, Moves
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game
from simcards.model.places import BYTE, EVENT_SLOTS, PLAYED, SEEN_BY, SOURCE, SOURCE_SIZE, TARGET, TARGET_SIZE, UNDEALT
from simcards.model.steps import HEARD_SLOTS, WORD_SLOTS
from simcards.search.jitting import game_at, lowest, slots_at, snapshot_at, wide_worlds
from simcards.search.sampler import caps_of, prepare
from simcards.search.sets import as_set, count, sets_in
from simcards.search.workspace import ABSENT, MAX_CAPS, MOST_CLUES, Address, Slots, Workspace

EVERYTHING = -1


def forget(work: Workspace, place: int) -> None:
    work.known[place] = work.lacks[place] = work.caps[place] = 0


def rule_out(work: Workspace, place: int, absent: Cards) -> None:
    """Notes that none of the place's unknown cards is one of these."""
    work.lacks[place] |= absent
    for cap in caps_of(work, place):
        work.cap_cards[cap] |= absent


def with_copies(work: Workspace, cards: Cards) -> Cards:
    copied = cards & work.copied
    while copied:
        cards |= work.copies[count(lowest(copied) - 1)]
        copied &= copied - 1
    return cards


def swap_in_known_copies(work: Workspace, place: int, cards: Cards) -> None:
    """Takes a copy that leaves a place to be one that was known to be there, if any was, since copies look alike."""
    strangers = cards & work.copied & ~work.known[place]
    while strangers:
        card = lowest(strangers)
        familiar = lowest(with_copies(work, card) & work.known[place] & ~cards)
        if familiar:
            work.known[place] ^= familiar | card
        strangers ^= card


def see_leave(work: Workspace, place: int, cards: Cards) -> None:
    """Notes cards that are seen to leave a place. One that turns out to be in a cap's set uses one of that cap up."""
    swap_in_known_copies(work, place, cards)
    for cap in caps_of(work, place):
        work.cap_most[cap] -= count(cards & ~work.known[place] & work.cap_cards[cap])
    for cap in caps_of(work, place):
        if work.cap_most[cap] <= 0:
            rule_out(work, place, work.cap_cards[cap])
    work.known[place] &= ~cards


def merge_known_cards(work: Workspace, place: int, size: int) -> None:
    """Counts the place's known cards among its unknown ones. All that is still known of them is that no other place has
    any; and not even that of a card with copies, since one cannot be told from another.
    """
    for other in range(work.place_count):
        if other != place:
            rule_out(work, other, work.known[place] & ~work.copied)
    lost = with_copies(work, work.known[place])
    if count(work.known[place]) == size:
        work.lacks[place], work.caps[place] = EVERYTHING, 0
    for cap in caps_of(work, place):
        work.cap_cards[cap] &= ~lost
    work.lacks[place] &= ~lost
    work.known[place] = 0


def add_cap(work: Workspace, place: int) -> None:
    """Keeps `lacks` as the newest cap. A cap that says no more than that is dropped, and so is the oldest of too
    many."""
    first, kept = place * MAX_CAPS, 0
    crowded = work.caps[place] == MAX_CAPS
    for cap in range(first + crowded, first + work.caps[place]):
        if work.cap_cards[cap] != work.lacks[place]:
            work.cap_cards[first + kept] = work.cap_cards[cap]
            work.cap_most[first + kept] = work.cap_most[cap]
            kept += 1
    work.cap_cards[first + kept], work.cap_most[first + kept] = work.lacks[place], 0
    work.caps[place] = kept + 1


def add_oldest_cap(work: Workspace, place: int, cards: Cards, most: int) -> None:
    """Adds a cap before the others, unless there is no room for it or its set does not include theirs."""
    first, caps = place * MAX_CAPS, work.caps[place]
    widest = work.cap_cards[first] if caps else work.lacks[place]
    if caps == MAX_CAPS or widest & ~cards or widest == cards:
        return
    for cap in range(first + caps, first, -1):
        work.cap_cards[cap], work.cap_most[cap] = work.cap_cards[cap - 1], work.cap_most[cap - 1]
    work.cap_cards[first], work.cap_most[first] = cards, most
    work.caps[place] += 1


def arrive_unseen(work: Workspace, place: int, number: int, their_lacks: Cards) -> None:
    """Adds to a place so many unknown cards, which are none of `their_lacks`."""
    if work.lacks[place] & ~their_lacks:
        add_cap(work, place)
    for cap in caps_of(work, place):
        if work.cap_cards[cap] & ~their_lacks:
            work.cap_most[cap] += number
    work.lacks[place] &= their_lacks


def copy_caps(work: Workspace, source: int, target: int) -> None:
    work.lacks[target], work.caps[target] = work.lacks[source], work.caps[source]
    for cap in range(work.caps[source]):
        work.cap_cards[target * MAX_CAPS + cap] = work.cap_cards[source * MAX_CAPS + cap]
        work.cap_most[target * MAX_CAPS + cap] = work.cap_most[source * MAX_CAPS + cap]


def move_unseen(work: Workspace, code: int, number: int) -> None:
    source, target = code >> SOURCE & BYTE, code >> TARGET & BYTE
    source_size, target_size = code >> SOURCE_SIZE & BYTE, code >> TARGET_SIZE & BYTE
    unknown_there = target_size - count(work.known[target])
    if number < source_size:
        merge_known_cards(work, source, source_size)
    unknown = number - count(work.known[source])
    if not unknown_there:  # so all that is known of the source's cards holds for the target's
        copy_caps(work, source, target)
    elif unknown:
        arrive_unseen(work, target, unknown, work.lacks[source])
        add_oldest_cap(work, target, work.lacks[source], unknown_there)
    if number == source_size:
        work.known[target] |= work.known[source]
        forget(work, source)


def read_card_events(work: Workspace, card_events: Slots, events: int) -> None:
    """Works out what the observer knows from the card events that it saw."""
    for place in range(work.place_count):
        forget(work, place)
    sets, trusted = sets_in(card_events, 0, EVENT_CELLS), -as_set(work.trusts_lacks)
    for event in range(events):
        at = EVENT_SLOTS * event
        cards, code = sets[at], card_events[at + 1]
        source_lacks, target_lacks = sets[at + 2] & trusted, sets[at + 3] & trusted
        source, target = code >> SOURCE & BYTE, code >> TARGET & BYTE
        rule_out(work, source, source_lacks)
        rule_out(work, target, target_lacks)
        if code >> (SEEN_BY + work.observer) & 1:
            see_leave(work, source, cards)
            if target != PLAYED:
                work.known[target] |= cards
        elif source != target:
            move_unseen(work, code, count(cards))


# Reading the true game.


def copy_public_fields(work: Workspace, game: Game, address: Address) -> None:
    for slot in range(work.game_slots):
        slots_at(address)[slot] = slots_at(game)[slot] & work.public[slot]
    if work.memory_slot != ABSENT:  # in playouts the observer remembers what it saw, and the others what all have seen
        common, remembered = EVERYTHING, sets_in(game, work.memory_slot, MAX_SEATS)
        for seat in range(work.players):
            common &= remembered[seat]
        copied = sets_in(slots_at(address), work.memory_slot, MAX_SEATS)
        for seat in range(work.players):
            copied[seat] = remembered[seat] if seat == work.observer else common


def was_witnessed(work: Workspace, game: Game, then: Game, move: Moves) -> bool:
    """Says whether a move is a word that the observer has heard, or a card that it saw played."""
    if then.decision == work.play_word:
        return move & game.played != 0
    heard = False
    for kind in range(MAX_DECISIONS):
        if work.heard_words[kind] == then.decision:
            heard = not (work.sealed[kind] and game.decision == then.decision)
    return heard


def played_since(lane: Lane, game: Game, snapshot: Snapshot, seat: int) -> Cards:
    """Gives the cards that a seat has played face up since a snapshot."""
    return lane.plays[seat] & ~snapshot.plays[seat] & game.played


def hands_follow(work: Workspace, lane: Lane, game: Game, snapshot: Snapshot, then: Game) -> bool:
    """Says whether each hand has lost just as many cards since the snapshot as it has played, so that it can be put
    back."""
    follow = True
    for seat in range(work.players):
        since = played_since(lane, game, snapshot, seat)
        follow &= count(then.hands[seat]) == count(game.hands[seat]) + count(since)
    return follow


def gather_words(work: Workspace, lane: Lane) -> None:
    """Copies the words that all have heard, and the observer's own sealed ones."""
    for slot in range(WORD_SLOTS):
        is_known = slot < HEARD_SLOTS or slot == HEARD_SLOTS + work.observer
        work.known_words[slot] = lane.words[slot] if is_known else 0


def gather_clues(work: Workspace, lane: Lane, game: Game) -> None:
    """Copies the snapshots of the others' latest moves. In place of `plays`, a clue has the cards played since."""
    work.clue_count, snapshot_bytes = 0, 8 * (SNAPSHOT_GAME + work.game_slots)
    for age in range(min(lane.snapshots_taken, MAX_SNAPSHOTS)):
        address = lane.snapshots + snapshot_bytes * ((lane.snapshots_taken - 1 - age) % MAX_SNAPSHOTS)
        snapshot, then = snapshot_at(address), game_at(address + 8 * SNAPSHOT_GAME)
        is_clue = then.turn != work.observer and was_witnessed(work, game, then, snapshot.move)
        if is_clue and work.clue_count < MOST_CLUES and hands_follow(work, lane, game, snapshot, then):
            address = work.clues + snapshot_bytes * work.clue_count
            clue = snapshot_at(address)
            clue.move = snapshot.move
            for slot in range(HEARD_SLOTS):
                clue.words[slot] = snapshot.words[slot]
            for seat in range(work.players):
                clue.plays[seat] = played_since(lane, game, snapshot, seat)
            copy_public_fields(work, then, address + 8 * SNAPSHOT_GAME)
            work.clue_count += 1


def list_filled_places(work: Workspace) -> None:
    """Lists the places that hold cards. One that the last search filled, and this one will not, is emptied here."""
    for number in range(work.filled):
        place = work.filled_place[number]
        if not work.truth[place]:
            work.world[place] = work.lane.world[place] = 0
            for lane in range(work.width):
                wide_worlds(work)[place * work.width + lane] = 0
    work.filled = 0
    for place in range(work.place_count):
        if work.truth[place]:
            work.filled_place[work.filled] = place
            work.filled += 1


def observe(work: Workspace, lane: Lane, game: Game) -> None:
    """Fills the workspace with the information set of the seat to move, and readies the sampler."""
    work.observer = game.turn
    copy_public_fields(work, game, work.job.seen)
    read_card_events(work, slots_at(lane.card_events), lane.events)
    for place in range(work.place_count):
        cells = work.place_cells[place]
        work.truth[place] = sets_in(game, work.place_slot[place], cells)[0] if cells else 0
    list_filled_places(work)
    pool = 0
    for place in range(work.place_count):
        cards = work.truth[place]
        work.known[place] = cards if work.place_owner[place] == work.observer else cards & work.known[place]
        work.room[place] = count(cards & ~work.known[place])
        pool |= cards & ~work.known[place]
        if place < UNDEALT and work.trusts_lacks:
            rule_out(work, place, game.lacks[place])
        if not work.peeks:
            work.truth[place] = 0
    prepare(work, pool)
