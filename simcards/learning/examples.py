"""Positions in which the policy's opinion of each move is known. They suggest which tips are worth a trial."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from simcards.engine.job import LANE
from simcards.engine.policy_state import CHOICE, LOGIT_BITS, WEIGHED
from simcards.learning.policy.circumstances import ENDLESS
from simcards.learning.policy.network import weigh_moves
from simcards.learning.policy.tips import (
    ALWAYS,
    LEAST,
    MOST,
    SEEK,
    SHUN,
    Condition,
    Phrasebook,
    Tip,
    Wish,
    describe_moves,
)
from simcards.learning.policy.traits import NO_SUCH
from simcards.learning.tip_lists import TipList, phrasebooks_of
from simcards.learning.trained import Policy
from simcards.learning.watcher import Watcher
from simcards.support.arrays import Int64s

POSITIONS, MOST_OF_A_SCENE = 30_000, 3000
MOST_REGRET = 8 << LOGIT_BITS  # a move whose logit trails by more is no worse for that
RAREST = 50  # a condition must hold in one position in so many
CUTS = (10, 25, 50, 75, 90)  # the percentiles at which an amount may be cut
WORDINESS = (100, 96, 88)  # the percentage of its gain that a tip is credited with, by its number of conditions
MOST_PAIRS = 3000  # of conditions; those of the earlier circumstances are taken
ALIKE = 2  # the most suggestions with the same wish

Truths = NDArray[np.bool_]


@dataclass(frozen=True)
class Suggestion:
    tip: Tip
    place: int  # in the list
    gain: int


class Examples:
    """Those of one kind of decision. Each array has a row for each position, and then a column for each move."""

    def __init__(self, scene: int, phrasebook: Phrasebook, noted: list[tuple[Int64s, Int64s, Int64s]]) -> None:
        self.scene, self.phrasebook = scene, phrasebook
        shape = len(noted), max(len(logits) for _, _, logits in noted)
        self.circumstances = np.array([circumstances for circumstances, _, _ in noted])
        self.traits = np.zeros((len(phrasebook.traits), *shape), dtype=np.int64)
        self.regrets, self.legal = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=bool)
        for row, (_, traits, logits) in enumerate(noted):
            self.traits[:, row, : len(logits)], self.legal[row, : len(logits)] = traits.T, True
            self.regrets[row, : len(logits)] = np.minimum(logits.max() - logits, MOST_REGRET)
        self.wishes = [wish for wish in self._wishes() if (self._narrowed(self.legal, wish) != self.legal).any()]
        self.occasions = self._occasions()
        self._when = np.array([self._applies(Tip(scene, Wish(0, 0), *pair)) for pair in self.occasions], dtype=float)
        self._credit = np.array([WORDINESS[sum(one != ALWAYS for one in pair)] for pair in self.occasions])

    def _wishes(self) -> Iterator[Wish]:
        for number, trait in enumerate(self.phrasebook.traits):
            yield from (Wish(number, way) for way, phrase in ((MOST, trait.most), (LEAST, trait.least)) if phrase)
            yield from (Wish(number, way, value) for value, _ in trait.values for way in (SEEK, SHUN))

    def _conditions(self) -> Iterator[Condition]:
        for number, circumstance in enumerate(self.phrasebook.circumstances):
            yield from (Condition(number, low, high) for low, high, _ in circumstance.cases)
            if circumstance.amount:
                values = np.sort(self.circumstances[:, number])
                for cut in sorted({int(values[len(values) * percent // 100]) for percent in CUTS}):
                    yield from (Condition(number, -ENDLESS, cut), Condition(number, cut + 1, ENDLESS))

    def _holds(self, condition: Condition) -> Truths:
        values = self.circumstances[:, condition.circumstance]
        return (condition.low <= values) & (values <= condition.high)

    def _applies(self, tip: Tip) -> Truths:
        return self._holds(tip.first) & self._holds(tip.second)

    def _occasions(self) -> list[tuple[Condition, Condition]]:
        """No condition, one or two. Of those that pick the same positions, the simplest is kept."""
        singles = [one for one in self._conditions() if not self._holds(one).all()]
        pairs = [pair for pair in combinations(singles, 2) if pair[0].circumstance != pair[1].circumstance]
        distinct: dict[bytes, tuple[Condition, Condition]] = {}
        for first, second in [(ALWAYS, ALWAYS), *((one, ALWAYS) for one in singles), *pairs[:MOST_PAIRS]]:
            holds = self._holds(first) & self._holds(second)
            if holds.sum() * RAREST >= len(holds):
                distinct.setdefault(holds.tobytes(), (first, second))
        return list(distinct.values())

    def _narrowed(self, moves: Truths, wish: Wish) -> Truths:
        """As `tips.narrowed`, for all positions at once."""
        trait = self.traits[wish.trait]
        if wish.way >= SEEK:
            liked = ((trait == wish.value) == (wish.way == SEEK)).astype(np.int64)
        else:
            liked = np.where(trait == NO_SUCH, NO_SUCH, -trait) if wish.way == LEAST else trait
        liked = np.where(moves, liked, -ENDLESS)
        return liked == liked.max(axis=1, keepdims=True)

    def _followed(self, moves: Truths, tips: tuple[Tip, ...]) -> Truths:
        for tip in tips:
            if tip.scene == self.scene:
                moves = np.where(self._applies(tip)[:, None], self._narrowed(moves, tip.wish), moves)
        return moves

    def _regret(self, moves: Truths) -> Int64s:
        return (self.regrets * moves).sum(axis=1) // moves.sum(axis=1)

    def suggestions(self, tips: tuple[Tip, ...]) -> list[Suggestion]:
        """The tips that would bring the list nearest to the policy, the best first. Sums of whole numbers are exact
        in floats of this size, so every machine finds the same."""
        before, found = self._regret(self._followed(self.legal, tips)), defaultdict[Wish, list[Suggestion]](list)
        for place in [*(place for place, tip in enumerate(tips) if tip.scene == self.scene), len(tips)][::-1]:
            left = self._followed(self.legal, tips[:place])
            after = [self._regret(self._followed(self._narrowed(left, wish), tips[place:])) for wish in self.wishes]
            gains = (before - np.array(after).reshape(-1, len(before))).astype(float) @ self._when.T * self._credit
            for wish, row in zip(self.wishes, gains.astype(np.int64), strict=True):
                for best in np.argsort(-row, kind="stable")[:ALIKE]:
                    found[wish].append(Suggestion(Tip(self.scene, wish, *self.occasions[best]), place, int(row[best])))
        chosen = (one for alike in found.values() for one in _best_first(alike)[:ALIKE] if one.gain > 0)
        return _best_first(list(chosen))


def _best_first(suggestions: list[Suggestion]) -> list[Suggestion]:
    return sorted(suggestions, key=lambda suggestion: -suggestion.gain)


class _Noter(Watcher):
    """Plays the policy's move in one game and at random in the next, to meet the positions of good and of poor play."""

    def __init__(self, empty: TipList, policy: Policy) -> None:
        super().__init__(empty.subject, POSITIONS)
        self.phrasebooks = phrasebooks_of(empty.subject, empty.sight)
        self.describing, self.weighing = empty.buffers(empty.subject), policy.buffers(empty.subject)
        self.noted = defaultdict[int, list[tuple[Int64s, Int64s, Int64s]]](list)

    def choose(self, at_random: int) -> int:
        if not self.consult(self.describing, describe_moves):
            return at_random
        choice, described = self.describing.latest_choice()
        scene = int(choice[CHOICE.scene])
        if len(self.noted[scene]) >= MOST_OF_A_SCENE or not self.consult(self.weighing, weigh_moves):
            return at_random
        book, (_, weighed) = self.phrasebooks[scene], self.weighing.latest_choice()
        circumstances = choice[CHOICE.cells :][: len(book.circumstances)].copy()
        logits = weighed[:, WEIGHED.logit].copy()
        self.noted[scene].append((circumstances, described[:, WEIGHED.cells :][:, : len(book.traits)].copy(), logits))
        plays_well = self.runner.lanes[LANE.index, 0] % 2
        return int(weighed[logits.argmax(), WEIGHED.move]) if plays_well else at_random


def examples_for(empty: TipList, policy: Policy) -> list[Examples]:
    noter = _Noter(empty, policy)
    noter.watch()
    return [Examples(scene, noter.phrasebooks[scene], noted) for scene, noted in sorted(noter.noted.items()) if noted]
