"""What the asker knows of each place, worked out from the journal of cards moving. It uses only what the asker saw.

Some of a place's cards are `known`. Its other cards are none of `lacks`, and obey its *caps*: at most so many of
them are in some set. A cap is what is left of `lacks` once unseen cards have arrived: a seat that had no heart, and
has drawn two cards since, has at most two hearts. An older cap's set includes every newer one's.

This is never more than the asker knows. It can be less in two cases, both when cards move unseen from a place of which
something is known. What ties the two places together is lost, and each keeps what holds of it alone. And where the
cards join others, what they lack is lost unless one of the two lots lacks all that the other does.
"""

from simcards.model.bits import lowest
from simcards.model.places import BYTE, EVENT_SLOTS, PLAYED, SEEN_BY, SOURCE, SOURCE_SIZE, TARGET, TARGET_SIZE
from simcards.search.jitting import jitted
from simcards.search.raw import count
from simcards.search.workspace import MAX_CAPS, Slots, Workspace

EVERYTHING = -1


@jitted
def forget(work: Workspace, place: int) -> None:
    work.known[place] = work.lacks[place] = work.caps[place] = 0


@jitted
def learn(work: Workspace, place: int, absent: int) -> None:
    """None of the place's unknown cards is one of these."""
    work.lacks[place] |= absent
    for cap in range(place * MAX_CAPS, place * MAX_CAPS + work.caps[place]):
        work.cap_cards[cap] |= absent


@jitted
def with_copies(work: Workspace, cards: int) -> int:
    copied = cards & work.copied
    while copied:
        cards |= work.copies[count(lowest(copied) - 1)]
        copied &= copied - 1
    return cards


@jitted
def mistake_copies(work: Workspace, place: int, cards: int) -> None:
    """Copies look alike. So where one leaves a place, it is taken to be one that was known to be there, if any was."""
    strangers = cards & work.copied & ~work.known[place]
    while strangers:
        card = lowest(strangers)
        familiar = lowest(with_copies(work, card) & work.known[place] & ~cards)
        if familiar:
            work.known[place] ^= familiar | card
        strangers ^= card


@jitted
def see_leave(work: Workspace, place: int, cards: int) -> None:
    """A card that turns out to be in a cap's set uses one of that cap up."""
    mistake_copies(work, place, cards)
    for cap in range(place * MAX_CAPS, place * MAX_CAPS + work.caps[place]):
        work.cap_most[cap] -= count(cards & ~work.known[place] & work.cap_cards[cap])
    for cap in range(place * MAX_CAPS, place * MAX_CAPS + work.caps[place]):
        if work.cap_most[cap] <= 0:
            learn(work, place, work.cap_cards[cap])
    work.known[place] &= ~cards


@jitted
def lose_track(work: Workspace, place: int, size: int) -> None:
    """The place's known cards join its unknown ones. All that is still known of them is that no other place has any;
    and not even that of a card with copies, since one cannot be told from another."""
    for other in range(work.place_count):
        if other != place:
            learn(work, other, work.known[place] & ~work.copied)
    lost = with_copies(work, work.known[place])
    if count(work.known[place]) == size:
        work.lacks[place], work.caps[place] = EVERYTHING, 0
    for cap in range(place * MAX_CAPS, place * MAX_CAPS + work.caps[place]):
        work.cap_cards[cap] &= ~lost
    work.lacks[place] &= ~lost
    work.known[place] = 0


@jitted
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


@jitted
def add_oldest_cap(work: Workspace, place: int, cards: int, most: int) -> None:
    """Unless there is no room for it, or its set does not include those of the others."""
    first, caps = place * MAX_CAPS, work.caps[place]
    widest = work.cap_cards[first] if caps else work.lacks[place]
    if caps == MAX_CAPS or widest & ~cards or widest == cards:
        return
    for cap in range(first + caps, first, -1):
        work.cap_cards[cap], work.cap_most[cap] = work.cap_cards[cap - 1], work.cap_most[cap - 1]
    work.cap_cards[first], work.cap_most[first] = cards, most
    work.caps[place] += 1


@jitted
def arrive_unseen(work: Workspace, place: int, number: int, their_lacks: int) -> None:
    """So many unknown cards, which are none of `their_lacks`, join those of a place."""
    if work.lacks[place] & ~their_lacks:
        add_cap(work, place)
    for cap in range(place * MAX_CAPS, place * MAX_CAPS + work.caps[place]):
        if work.cap_cards[cap] & ~their_lacks:
            work.cap_most[cap] += number
    work.lacks[place] &= their_lacks


@jitted
def copy_caps(work: Workspace, source: int, target: int) -> None:
    work.lacks[target], work.caps[target] = work.lacks[source], work.caps[source]
    for cap in range(work.caps[source]):
        work.cap_cards[target * MAX_CAPS + cap] = work.cap_cards[source * MAX_CAPS + cap]
        work.cap_most[target * MAX_CAPS + cap] = work.cap_most[source * MAX_CAPS + cap]


@jitted
def move_unseen(work: Workspace, code: int, number: int) -> None:
    source, target = code >> SOURCE & BYTE, code >> TARGET & BYTE
    source_size, target_size = code >> SOURCE_SIZE & BYTE, code >> TARGET_SIZE & BYTE
    unknown_there = target_size - count(work.known[target])
    if number < source_size:
        lose_track(work, source, source_size)
    unknown = number - count(work.known[source])
    if not unknown_there:  # so all that is known of the source's cards holds for the target's
        copy_caps(work, source, target)
    elif unknown:
        arrive_unseen(work, target, unknown, work.lacks[source])
        add_oldest_cap(work, target, work.lacks[source], unknown_there)
    if number == source_size:
        work.known[target] |= work.known[source]
        forget(work, source)


@jitted
def read_card_events(work: Workspace, card_events: Slots, events: int) -> None:
    for place in range(work.place_count):
        forget(work, place)
    for event in range(events):
        at = EVENT_SLOTS * event
        cards, code, source_lacks, target_lacks = (
            card_events[at],
            card_events[at + 1],
            card_events[at + 2],
            card_events[at + 3],
        )
        source, target = code >> SOURCE & BYTE, code >> TARGET & BYTE
        if target == PLAYED and not work.caps[source] and not work.copied:  # the usual case, made quick
            work.lacks[source] |= source_lacks
            work.known[source] &= ~cards
            continue
        learn(work, source, source_lacks)
        learn(work, target, target_lacks)
        if code >> (SEEN_BY + work.asker) & 1:
            see_leave(work, source, cards)
            if target != PLAYED:
                work.known[target] |= cards
        elif source != target:
            move_unseen(work, code, count(cards))
