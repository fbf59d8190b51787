"""Finds a short list of tips, by greedy forward selection followed by backward elimination.

In each round the candidates are the tips that most reduce the list's regret against the policy's logits. Games among
random players pick one by successive halving (Karnin, Koren and Somekh, 2013), with three fixed heats in place of
halves, and with the same deals for all the candidates of a heat.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from simcards.catalog.setup import Setup
from simcards.engine.policy_state import CHOICE, LOGIT_BITS, SCORED_MOVE, PolicyBuffers
from simcards.learning.policy.network import forward_pass
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import TIPS_TRIED_ON, Resources
from simcards.learning.survey import watch
from simcards.learning.tip_phrases import ENDLESS, NO_SUCH
from simcards.learning.tips import (
    ALWAYS,
    LEAST,
    MOST,
    SEEK,
    SHUN,
    Condition,
    Phrasebook,
    Tip,
    TipList,
    Wish,
    describe_moves,
    phrasebooks_of,
)
from simcards.runner.runner import Runner, stoppable_pool
from simcards.support.arrays import Int64s, StopFlag, new_stop_flag
from simcards.support.environment import progress_bar

POSITIONS, MOST_OF_A_KIND = 30_000, 3000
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
    """Positions of one kind of decision, with the policy's opinion of each move. Each array has a row for each
    position, and then a column for each move.
    """

    def __init__(self, kind: int, phrasebook: Phrasebook, noted: list[tuple[Int64s, Int64s, Int64s]]) -> None:
        self.kind, self.phrasebook = kind, phrasebook
        shape = len(noted), max(len(logits) for _, _, logits in noted)
        self.circumstances = np.array([circumstances for circumstances, _, _ in noted])
        self.traits = np.zeros((len(phrasebook.traits), *shape), dtype=np.int64)
        self.regrets, self.legal = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=bool)
        for row, (_, traits, logits) in enumerate(noted):
            self.traits[:, row, : len(logits)], self.legal[row, : len(logits)] = traits.T, True
            self.regrets[row, : len(logits)] = np.minimum(logits.max() - logits, MOST_REGRET)
        self.wishes = [wish for wish in self._wishes() if (self._narrowed(self.legal, wish) != self.legal).any()]
        self.occasions = self._occasions()
        self._when = np.array([self._holds(*pair) for pair in self.occasions], dtype=float)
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

    def _holds(self, *conditions: Condition) -> Truths:
        holds = np.ones(len(self.legal), dtype=bool)
        for number, low, high in conditions:
            values = self.circumstances[:, number]
            holds &= (low <= values) & (values <= high)
        return holds

    def _occasions(self) -> list[tuple[Condition, Condition]]:
        """Lists the ways to have no condition, one or two. Of those that pick the same positions, the simplest is
        kept."""
        singles = [one for one in self._conditions() if not self._holds(one).all()]
        pairs = [pair for pair in combinations(singles, 2) if pair[0].circumstance != pair[1].circumstance]
        distinct: dict[bytes, tuple[Condition, Condition]] = {}
        for pair in [(ALWAYS, ALWAYS), *((one, ALWAYS) for one in singles), *pairs[:MOST_PAIRS]]:
            holds = self._holds(*pair)
            if holds.sum() * RAREST >= len(holds):
                distinct.setdefault(holds.tobytes(), pair)
        return list(distinct.values())

    def _narrowed(self, moves: Truths, wish: Wish) -> Truths:
        """Does what `tips.narrowed` does, for all positions at once."""
        trait = self.traits[wish.trait]
        if wish.way >= SEEK:
            liked = ((trait == wish.value) == (wish.way == SEEK)).astype(np.int64)
        else:
            liked = np.where(trait == NO_SUCH, NO_SUCH, -trait) if wish.way == LEAST else trait
        liked = np.where(moves, liked, -ENDLESS)
        return liked == liked.max(axis=1, keepdims=True)

    def _followed(self, moves: Truths, tips: tuple[Tip, ...]) -> Truths:
        for tip in tips:
            if tip.kind == self.kind:
                moves = np.where(self._holds(tip.first, tip.second)[:, None], self._narrowed(moves, tip.wish), moves)
        return moves

    def _regret(self, moves: Truths) -> Int64s:
        return (self.regrets * moves).sum(axis=1) // moves.sum(axis=1)

    def suggestions(self, tips: tuple[Tip, ...]) -> list[Suggestion]:
        """Gives the tips that would bring the list nearest to the policy, the best first. Sums of whole numbers are
        exact in floats of this size, so every machine finds the same."""
        before, found = self._regret(self._followed(self.legal, tips)), defaultdict[Wish, list[Suggestion]](list)
        for place in [*(place for place, tip in enumerate(tips) if tip.kind == self.kind), len(tips)][::-1]:
            left = self._followed(self.legal, tips[:place])
            after = [self._regret(self._followed(self._narrowed(left, wish), tips[place:])) for wish in self.wishes]
            gains = (before - np.array(after).reshape(-1, len(before))).astype(float) @ self._when.T * self._credit
            for wish, row in zip(self.wishes, gains.astype(np.int64), strict=True):
                for best in np.argsort(-row, kind="stable")[:ALIKE]:
                    found[wish].append(Suggestion(Tip(self.kind, wish, *self.occasions[best]), place, int(row[best])))
        chosen = (one for alike in found.values() for one in _best_first(alike)[:ALIKE] if one.gain > 0)
        return _best_first(list(chosen))


def _best_first(suggestions: list[Suggestion]) -> list[Suggestion]:
    return sorted(suggestions, key=lambda suggestion: -suggestion.gain)


def _consult(runner: Runner, buffers: PolicyBuffers, routine: Callable[..., None]) -> bool:
    """Does what `run_with_fallback` does, on the runner's position, and says whether the routine got through."""
    for tries_moves in (True, False):
        runner.lanes.set(policy_state=buffers, asks_policy=True, tries_moves=tries_moves, failure_mark=0)
        buffers.kernel.call(routine, *runner.arguments)
        if not runner.lanes.take("tried_check"):
            return True
    return False


def examples_for(empty: TipList, policy: Policy) -> list[Examples]:
    """Plays the policy's move in one game and at random in the next, to meet the positions of good and of poor play."""
    books = phrasebooks_of(empty.setup, empty.feature_spec)
    describing, scoring = empty.buffers(empty.setup), policy.buffers(empty.setup)
    noted = defaultdict[int, list[tuple[Int64s, Int64s, Int64s]]](list)

    def note(runner: Runner) -> int | None:
        if not _consult(runner, describing, describe_moves):
            return None
        choice, described = describing.latest_choice()
        kind = int(choice[CHOICE.kind])
        if len(noted[kind]) >= MOST_OF_A_KIND or not _consult(runner, scoring, forward_pass):
            return None
        _, scored = scoring.latest_choice()
        circumstances = choice[CHOICE.indices :][: len(books[kind].circumstances)].copy()
        traits = described[:, SCORED_MOVE.indices :][:, : len(books[kind].traits)].copy()
        logits = scored[:, SCORED_MOVE.logit].copy()
        noted[kind].append((circumstances, traits, logits))
        return int(scored[logits.argmax(), SCORED_MOVE.move]) if runner.lanes["index"] % 2 else None

    watch(empty.setup, POSITIONS, note)
    return [Examples(kind, books[kind], rows) for kind, rows in sorted(noted.items()) if rows]


MOST_TIPS = 8
ROUNDS = 11  # more than that, since a new tip can make an old one needless
SUGGESTIONS, FEWEST_OF_A_KIND = 24, 8  # that are tried in a round
HEATS = ((16, 8), (4, 3), (1, 1))  # each is played on this part of a trial's deals, and so many lists go on from it
CONFIDENCE = 2.5  # standard errors by which a tip must gain
SLIGHT = 0.01  # of the list's whole gain: a gain that is not worth remembering a tip for
FOLLOWER = "learned:tips"


class _Trials:
    """Games of lists among random players. Lists that are compared get the same deals, and no deal is used again."""

    def __init__(self, setup: Setup, deals: int, pool: ThreadPoolExecutor, stop: StopFlag) -> None:
        self.setup, self.deals, self.pool, self.stop = setup, deals, pool, stop
        self.line_ups = [replace(setup, lanes=False).with_seats(dict.fromkeys(side, FOLLOWER)) for side in setup.sides]
        self._next = TIPS_TRIED_ON

    def _scores(self, tips: TipList, first: int, count: int) -> Int64s:
        """Gives what each side gets of its aim, as it follows the tips in `count` deals of its own."""
        runner, found = Runner(self.line_ups[0], {FOLLOWER: tips}, self.stop, games=count), []
        _, aims = payoffs = np.empty((2, self.setup.players, count), dtype=np.int64)
        runner.job.set(payoffs=payoffs)
        for turn, (side, line_up) in enumerate(zip(self.setup.sides, self.line_ups, strict=True)):
            runner.seat(line_up)
            runner.play(first + turn * count, count)
            found.append(aims[list(side)].sum(axis=0))
        return np.concatenate(found)

    def scores(self, lists: list[TipList], part: int = 1) -> list[Int64s]:
        first, count = self._next, max(self.deals // part // len(self.line_ups), 2)
        self._next += count * len(self.line_ups)
        return list(self.pool.map(lambda tips: self._scores(tips, first, count), lists))

    def winner(self, lists: list[TipList]) -> TipList:
        for part, going_on in HEATS:
            totals = [int(scores.sum()) for scores in self.scores(lists, part)]
            ranking = sorted(range(len(lists)), key=lambda number: -totals[number])
            lists = [lists[number] for number in ranking[:going_on]]
        return lists[0]


def _surplus(better: Int64s, worse: Int64s, whole_gain: int) -> float:
    """Says by how much the gain of one list over another exceeds what chance could explain and what is too slight."""
    gains = (better - worse).tolist()
    total = sum(gains)
    noise = math.sqrt(max(sum(gain * gain for gain in gains) - total * total / len(gains), 0))
    return total - max(CONFIDENCE * noise, SLIGHT * whole_gain)


def _pruned(tips: TipList, trials: _Trials) -> TipList:
    """Drops needless tips, the least useful first, and any beyond the most that a list may have."""
    while tips.tips:
        shorter = [tips.without(place) for place in range(len(tips.tips))]
        whole, none, *without = trials.scores([tips, tips.with_tips(()), *shorter])
        surpluses = [_surplus(whole, scores, int((whole - none).sum())) for scores in without]
        if min(surpluses) > 0 and len(tips.tips) <= MOST_TIPS:
            break
        tips = shorter[surpluses.index(min(surpluses))]
    return tips


def _grown(tips: TipList, examples: list[Examples], trials: _Trials) -> TipList | None:
    """Gives the list with the best further tip, or None if no tip helps."""
    share = max(SUGGESTIONS // max(len(examples), 1), FEWEST_OF_A_KIND)
    suggested = trials.pool.map(lambda of_a_kind: of_a_kind.suggestions(tips.tips)[:share], examples)
    lists = [
        tips.with_tips((*tips.tips[: one.place], one.tip, *tips.tips[one.place :]))
        for some in suggested
        for one in some
    ]
    if not lists:
        return None
    best = trials.winner(lists)
    longer, whole, none = trials.scores([best, tips, tips.with_tips(())])
    return best if _surplus(longer, whole, int((longer - none).sum())) > 0 else None


def find_tips(setup: Setup, policy: Policy, deals: int, resources: Resources) -> TipList:
    """Adds tips until two rounds in a row find nothing, and then prunes them. `deals` is the size of a full trial."""
    tips, misses = TipList(setup, policy.feature_spec), 0
    examples, stop = examples_for(tips, policy), new_stop_flag()
    with (
        stoppable_pool(resources.threads, stop) as pool,
        progress_bar("Finding tips", ROUNDS, resources.progress) as advance,
    ):
        trials = _Trials(setup, deals, pool, stop)
        for _ in range(ROUNDS):
            longer = _grown(tips, examples, trials)
            tips, misses = (longer, 0) if longer else (tips, misses + 1)
            advance(1)
            if misses == 2:
                break
        return _pruned(tips, trials)
