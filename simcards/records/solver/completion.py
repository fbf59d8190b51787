"""Turns a draft that holds into whole deals."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from simcards.catalog.referee import Deal, Referee, RuleBrokenError, snapshot
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Seat
from simcards.records.solver.blanks import BLANKS, Trail, Veil, substitute
from simcards.records.solver.clues import Clues
from simcards.records.solver.drafts import Draft

TRIAL_DEALS = 30
SWAPS = 4000  # that are tried in all
PATIENCE = 400  # swaps without progress, after which the blanks are given new cards


@dataclass(frozen=True)
class Attempt:
    deal: Deal
    progress: int  # how many moves come before the fault
    fault: RuleBrokenError | None


class Completer:
    """A trail does not catch all that moves show, such as that a hand holds some seven. So cards given to the blanks
    may not fit. They are then swapped at random, keeping each swap that does not bring the first fault forward."""

    def __init__(self, clues: Clues, draft: Draft, asker: Seat | None) -> None:
        self.clues, self.draft, self.asker = clues, draft, asker
        self.trail = self._follow(draft.deal, draft.veils)
        self._movable = list(each(clues.start.cards & ~sum(clues.hands.values())))
        self._swaps_left = SWAPS

    def deals(self) -> Iterator[Deal]:
        """Without end, unless there are none. Raises the best attempt's fault when the swaps run out."""
        failures = []
        for luck in count():
            deal = self.draft.completed(self.trail.barred, luck)
            if deal is None:
                return
            attempt = self._improved(self._judged(deal), random.Random(luck))
            if attempt.fault is None:
                yield attempt.deal
                continue
            failures.append((attempt.progress, str(attempt.fault)))
            if not self._swaps_left:
                raise RuleBrokenError(f"in the closest of those tried, {max(failures)[1]}")

    def may_show_more(self) -> bool:
        """Whether, in a few deals, a rule shows the asker a card that it passed over as a blank."""
        deals = (self.draft.completed({}, luck) for luck in range(TRIAL_DEALS))
        hidden = self.draft.unplaced & ~self.trail.seen
        unnamed = (self.trail.seen & BLANKS).bit_count()
        return any((self._follow(deal).seen & hidden).bit_count() > unnamed for deal in deals if deal)

    def _follow(self, deal: Deal, veils: Sequence[Veil] = ()) -> Trail:
        return Trail(Referee(snapshot(self.clues.start)), deal, self.asker, veils=veils)

    def _judged(self, deal: Deal) -> Attempt:
        trail = self._follow(deal)
        for made, (seen, expected) in enumerate(zip(trail.seen_after, self.trail.seen_after, strict=False)):
            if seen != expected:
                name = self.clues.name(seen ^ expected)
                fault = f"what seat {self.asker} sees of {name} after {made} moves is not what the position says"
                return Attempt(deal, made - 1, RuleBrokenError(f"{fault}; list all that it saw in `seen`"))
        return Attempt(deal, trail.referee.made, trail.objection or self._fault_at_the_end(trail))

    def _fault_at_the_end(self, trail: Trail) -> RuleBrokenError | None:
        if trail.game.over:
            return RuleBrokenError("the deal is over")
        if (trail.game.turn, trail.game.decision) != (self.trail.game.turn, self.trail.game.decision):
            return RuleBrokenError(f"seat {trail.game.turn} is next, to `{trail.game.decision}`")
        for seat in self.clues.hands:
            if self.trail.game.hands[seat] & self.clues.start.cards & ~trail.game.hands[seat]:
                return RuleBrokenError(f"seat {seat} is left with other cards")
        return None

    def _improved(self, attempt: Attempt, luck: random.Random) -> Attempt:
        patience = PATIENCE
        while attempt.fault and patience and self._swaps_left:
            self._swaps_left -= 1
            other = self._judged(self._swapped(attempt.deal, luck))
            patience = PATIENCE if other.progress > attempt.progress else patience - 1
            if other.progress >= attempt.progress:
                attempt = other
        return attempt

    def _swapped(self, deal: Deal, luck: random.Random) -> Deal:
        """Two cards change places in the deal and in the guessed moves. The position's own moves stay."""
        cards: list[Cards] = luck.sample(self._movable, min(2, len(self._movable)))
        swapped = substitute(type(self.clues.start), deal, dict(zip(cards, reversed(cards), strict=True)))
        moves = list(deal.moves)
        for index in self.draft.guesses:
            moves[index] = swapped.moves[index]
        return replace(swapped, moves=moves)
