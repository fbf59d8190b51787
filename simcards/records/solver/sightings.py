"""Finds the unknown cards that a move brought to light, as when a seat asks for sevens and is handed two.

The rule that picks such cards passes over blanks, so they must be named before it can pick them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from simcards.catalog.referee import Referee, snapshot
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.records.solver.blanks import BLANKS, Trail, hidden_holdings
from simcards.records.solver.clues import Clues
from simcards.records.solver.drafts import Draft

MOST_FROM_A_PILE = 4  # blanks that are tried in a place other than a hand, where they are all alike


@dataclass(frozen=True)
class Sighting:
    """A draft in which the last move shows the asker some cards, perhaps none."""

    draft: Draft
    trail: Trail
    listed: int = 0  # how many cards of `seen` this accounts for


@dataclass
class Choices:
    """Which sighting to take, at each move that allows several. Each run through the position takes a new way."""

    newest_first: bool  # whether a card is first tried as the blank that came last into a hand
    _way: list[int] = field(default_factory=list)
    _offered: list[int] = field(default_factory=list)  # how many there were to choose from, so far in this run

    def pick(self, sightings: Sequence[Sighting]) -> Sighting:
        step = len(self._offered)
        self._offered.append(len(sightings))
        if step == len(self._way):
            self._way.append(0)
        return sightings[self._way[step]]

    def take_another_way(self) -> bool:
        """Changes the latest choice that can be changed; False if every way has been taken."""
        offered, self._offered = self._offered, []
        while self._way and self._way[-1] + 1 == offered[len(self._way) - 1]:
            self._way.pop()
        if self._way:
            self._way[-1] += 1
        return bool(self._way)


def _with_card(clues: Clues, before: Sighting, copies: Cards, blanks: list[Cards]) -> Sighting | None:
    """With the first of some blanks that can be this card; None if none can."""
    card = lowest(copies & before.draft.unplaced)
    for blank in blanks:
        if not blank & before.draft.blanks_for(card):
            continue
        draft = before.draft.naming(blank, card)
        trail = Trail(Referee(snapshot(clues.start)), draft.deal, clues.asker, veils=draft.veils)
        if trail.objection is None and trail.seen_after[:-1] == before.trail.seen_after[:-1]:
            return Sighting(draft, trail, before.listed)
    return None


def _from_the_list(
    clues: Clues, sighting: Sighting, listed: Sequence[Cards], blanks: list[Cards]
) -> Iterator[Sighting]:
    """With more and more of the cards of `seen`. A set of cards may come to light only once it is complete."""
    named = 0
    for number, copies in enumerate(listed, 1):
        if card := lowest(copies & sighting.draft.unplaced):
            further = _with_card(clues, sighting, card, blanks)
            if further is None:
                return
            sighting, named = further, named | card
        if named and not named & ~sighting.trail.seen and copies & sighting.trail.seen:
            yield Sighting(sighting.draft, sighting.trail, number)


def _from_the_hand(clues: Clues, sighting: Sighting, hand: Cards, blanks: list[Cards]) -> Iterator[Sighting]:
    """With more and more of the cards that the asker holds now."""
    for card in each(hand & sighting.draft.unplaced):
        further = _with_card(clues, sighting, card, blanks)
        if further and card & further.trail.seen:
            sighting = further
            yield sighting


def sightings(
    clues: Clues, nothing: Sighting, listed: Sequence[Cards], hand_now: Cards, *, newest_first: bool
) -> list[Sighting]:
    """What the last move may have shown, of the `listed` cards or the asker's hand: the most first, and `nothing` last.
    Those are left out after which the wrong seat or decision is due, unless that is so of them all."""
    trail, found = nothing.trail, list[Sighting]()
    for held in hidden_holdings(trail.game):
        unseen = held & BLANKS & ~trail.seen
        blanks = [blank for blank in trail.barred if blank & unseen] or list(each(unseen))[:MOST_FROM_A_PILE]
        if newest_first:
            blanks.reverse()
        found += reversed(list(_from_the_list(clues, nothing, listed, blanks)))
        found += reversed(list(_from_the_hand(clues, nothing, hand_now, blanks)))
    return [sighting for sighting in (*found, nothing) if _can_go_on(clues, sighting.trail)] or [nothing]


def _can_go_on(clues: Clues, trail: Trail) -> bool:
    game, coming = trail.game, clues.moves[trail.referee.made :]
    return not coming or (not game.over and (game.turn, game.decision) == (coming[0].seat, coming[0].decision))
