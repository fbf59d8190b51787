"""Finds a short list of tips: a first draft that imitates the policy, which games then improve by stepwise selection.

The candidates for a further tip are those that most reduce the list's regret against the policy's logits. The draft
takes the best of them unseen, so that it has tips that pay only together, such as a bid and the play that it needs.
After that, games among players who have the policy pick a candidate by successive halving (Karnin, Koren and Somekh,
2013), with three fixed heats in place of halves, and with the same deals for all the candidates of a heat.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from simcards.catalog.setup import Setup
from simcards.engine.policy_state import CHOICE, LOGIT_BITS, MOST_POLICY_MOVES, SCORED_MOVE, PolicyBuffers, moves_of
from simcards.learning.policy.network import choose_by_policy
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import TIPS_TRIED_ON, Resources
from simcards.learning.survey import watch
from simcards.learning.tip_phrases import NO_SUCH
from simcards.learning.tip_words import ENDLESS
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
    choose_by_tips,
    is_default,
    phrasebooks_of,
)
from simcards.runner.runner import Runner, Trained, stoppable_pool
from simcards.stats.estimates import Moments
from simcards.support.arrays import Int64s, StopFlag, new_stop_flag
from simcards.support.environment import progress_bar

POSITIONS, MOST_OF_A_KIND = 24_000, 5000
SLIPS = 7  # one move in so many is made at random, to meet a beginner's positions too
REGRET_BITS, MOST_REGRET = 4, 127  # a regret is a whole number of sixteenths of a logit, and no worse beyond this
RAREST = 100  # a condition must hold in one position in so many
CUTS = (10, 25, 50, 75, 90)  # the percentiles at which an amount may be cut
DISCOUNT = 7 / 8  # of a tip's gain, for each unit of its phrases' burden. Its powers are exact.
PAIRED = 3  # for each wish, so many of the best conditions are tried with a second

Truths = NDArray[np.bool_]
Likings = NDArray[np.uint8]


@dataclass(frozen=True)
class Suggestion:
    tip: Tip
    place: int  # in the list
    gain: float  # times its `_credit`


def _credit(tip: Tip, phrasebook: Phrasebook) -> float:
    """Gives the share of its gain that a tip is credited with, so that of two that gain alike the plainer is chosen."""
    phrases = [phrasebook.circumstances[condition.circumstance].burden for condition in tip.conditions]
    return DISCOUNT ** (phrasebook.traits[tip.wish.trait].burden + sum(phrases))


def _narrowed(moves: Truths, likings: Likings) -> Truths:
    """Does what a tip does in `follow_tips`, for all positions at once, and perhaps for many wishes."""
    liked = likings * moves
    return liked == liked.max(axis=-2, keepdims=True)


class Examples:
    """Positions of one kind of decision, with the policy's opinion of each move. The last axis of each array is the
    position, and the one before it the move. Sums of whole numbers are exact in floats of the sizes here, so every
    machine finds the same tips.
    """

    def __init__(self, kind: int, phrasebook: Phrasebook, noted: list[tuple[Int64s, Int64s, Int64s]]) -> None:
        self.kind, self.phrasebook = kind, phrasebook
        circumstances, traits, regrets = zip(*noted, strict=True)
        self.circumstances, sizes = np.array(circumstances).T, np.array([len(row) for row in regrets])
        self.legal = np.arange(sizes.max())[:, None] < sizes
        self.regrets = self._by_move(np.minimum(np.concatenate(regrets) >> LOGIT_BITS - REGRET_BITS, MOST_REGRET))
        likings = ((wish, self._by_move(liked)) for wish, liked in self._wishes(np.concatenate(traits).T))
        self.likings = {wish: liked for wish, liked in likings if (_narrowed(self.legal, liked) != self.legal).any()}
        distinct: dict[bytes, Condition] = {}  # of those that pick the same positions, the first is the plainest
        for condition in (ALWAYS, *self._conditions()):
            distinct.setdefault(self._holds(condition).tobytes(), condition)
        self.conditions = list(distinct.values())
        self._when = np.array([self._holds(condition) for condition in self.conditions], np.float32)
        numbers = np.array([-1, *(condition.circumstance for condition in self.conditions[1:])])
        credits = np.array([1, *(DISCOUNT ** phrasebook.circumstances[number].burden for number in numbers[1:])])
        may_pair = (self._when @ self._when.T * RAREST >= len(sizes)) & (numbers != numbers[:, None])
        self._credits = np.outer(credits, credits) * may_pair  # of each two conditions together

    def _by_move(self, values: Int64s) -> Likings:
        """Lays out a small number for each move of each position in turn."""
        table = np.zeros(self.legal.shape, np.uint8)
        table.T[self.legal.T] = values
        return table

    def _wishes(self, traits: Int64s) -> Iterator[tuple[Wish, Int64s]]:
        """Gives each wish with its liking for each move, from 1 up."""
        for number, (trait, values) in enumerate(zip(self.phrasebook.traits, traits, strict=True)):
            if trait.most or trait.least:
                levels, places = np.unique(values, return_inverse=True)
                for way, phrase, order in ((MOST, trait.most, places), (LEAST, trait.least, len(levels) - 1 - places)):
                    coarse = order * min(len(levels), 250) // len(levels)  # so as to fit a byte
                    if phrase:
                        yield Wish(number, way), np.where(values == NO_SUCH, 1, 2 + coarse)
            for value, _ in trait.values:
                yield Wish(number, SEEK, value), 1 + (values == value)
                yield Wish(number, SHUN, value), 1 + (values != value)

    def _conditions(self) -> Iterator[Condition]:
        for number, circumstance in enumerate(self.phrasebook.circumstances):
            yield from (Condition(number, low, high) for low, high, _ in circumstance.cases)
            if circumstance.amount:
                values = np.sort(self.circumstances[number])
                for cut in sorted({int(values[len(values) * percent // 100]) for percent in CUTS}):
                    yield from (Condition(number, -ENDLESS, cut), Condition(number, cut + 1, ENDLESS))

    def _holds(self, condition: Condition) -> Truths:
        values: Int64s = self.circumstances[condition.circumstance]
        return (condition.low <= values) & (values <= condition.high)

    def _followed(self, moves: Truths, tips: tuple[Tip, ...]) -> Truths:
        for tip in tips:
            if tip.kind == self.kind:
                applies = self._holds(tip.first) & self._holds(tip.second)
                moves = _narrowed(moves, self.likings[tip.wish] * applies + ~applies)
        return moves

    def _regret(self, moves: Truths) -> NDArray[np.float32]:
        total, count = ((table * moves).sum(axis=-2, dtype=np.int16) for table in (self.regrets, np.uint8(1)))
        return np.rint(total / count.astype(np.float32))

    def _occasions(self, wish: Wish, place: int, gains: NDArray[np.float32]) -> Iterator[Suggestion]:
        """Gives a wish with no condition, with the best one, and with the best two. `gains` are its own by position."""
        alone = self._when @ gains * self._credits[0]
        firsts = np.argsort(-alone, kind="stable")[:PAIRED]
        paired = (self._when[firsts] * gains) @ self._when.T * self._credits[firsts]
        row, second = divmod(int(paired.argmax()), len(self.conditions))
        for numbers, gain in (((), gains.sum()), (firsts[:1], alone.max()), ((firsts[row], second), paired.max())):
            if gain > 0:
                tip = Tip(self.kind, wish, *(self.conditions[number] for number in sorted(numbers) if number))
                yield Suggestion(tip, place, float(gain) * _credit(Tip(self.kind, wish), self.phrasebook))

    def suggestions(self, tips: tuple[Tip, ...]) -> list[Suggestion]:
        """Gives the tips that would bring the list nearest to the policy, the best first. A wish comes up to twice: at
        its best, and at its best without conditions."""
        before, found = self._regret(self._followed(self.legal, tips)), defaultdict[Wish, list[Suggestion]](list)
        for place in [*(place for place, tip in enumerate(tips) if tip.kind == self.kind), len(tips)][::-1]:
            left = self._followed(self.legal, tips[:place])
            for wish, liked in self.likings.items():
                gains = before - self._regret(self._followed(_narrowed(left, liked), tips[place:]))
                found[wish] += self._occasions(wish, place, gains)
        chosen: list[Suggestion] = []
        for alike in map(_best_first, found.values()):
            chosen += dict.fromkeys(alike[:1] + [one for one in alike if not one.tip.conditions][:1])
        return _best_first(chosen)


def _best_first(suggestions: list[Suggestion]) -> list[Suggestion]:
    return sorted(suggestions, key=lambda suggestion: -suggestion.gain)


def _consult(runner: Runner, buffers: PolicyBuffers, routine: Callable[..., None]) -> tuple[Int64s, Int64s]:
    """Has a policy or a list choose in the runner's position, and gives what it recorded."""
    runner.lanes.set(policy_state=buffers.address, asks_policy=True)
    buffers.kernel.call(routine, *runner.arguments)
    return buffers.latest_choice()


def examples_for(empty: TipList, policy: Policy) -> list[Examples]:
    """Notes the positions of games that the policy plays, with some slips."""
    books = phrasebooks_of(empty.setup, empty.feature_spec)
    describing, scoring = empty.buffers(empty.setup), policy.buffers(empty.setup)
    noted, positions = defaultdict[int, list[tuple[Int64s, Int64s, Int64s]]](list), count(1)

    def note(runner: Runner) -> int | None:
        if runner.lanes["moves"] >= MOST_POLICY_MOVES:
            return None
        choice, scored = _consult(runner, scoring, choose_by_policy)
        kind, logits = int(choice[CHOICE.kind]), scored[:, SCORED_MOVE.logit]
        if len(noted[kind]) < MOST_OF_A_KIND:
            position, described = _consult(runner, describing, choose_by_tips)
            circumstances = position[CHOICE.indices :][: len(books[kind].circumstances)].copy()
            traits = described[:, SCORED_MOVE.indices :][:, : len(books[kind].traits)].copy()
            noted[kind].append((circumstances, traits, logits.max() - logits))
        return moves_of(scored)[choice[CHOICE.chosen]] if next(positions) % SLIPS else None

    watch(empty.setup, POSITIONS, note)
    return [Examples(kind, books[kind], rows) for kind, rows in sorted(noted.items()) if rows]


MOST_TIPS = 8
DRAFTED_FOR_PLAY, DRAFTED_FOR_OTHERS = 6, 3  # tips on one kind of decision
ROUNDS = 7  # in each of which a tip may be added
SUGGESTIONS, FEWEST_OF_A_KIND = 20, 6  # that are tried in a round
HEATS = ((16, 6), (6, 2), (3, 1))  # each is played on this part of a trial's deals, and so many lists go on from it
DRAFT_PART, LAST_PART = 3, 1  # of a trial's deals, on which the draft and the finished list are pruned
CONFIDENCE = 2  # standard errors by which a tip must gain
SLIGHT = 0.01  # of the list's whole gain: a gain that is not worth remembering a tip for
FOLLOWER, RIVAL = "learned:tips", "learned:rival"


class _Trials:
    """Games of lists among players who have the policy. Lists that are compared get the same deals, and no deal is used
    again."""

    def __init__(self, setup: Setup, policy: Trained, deals: int, pool: ThreadPoolExecutor, stop: StopFlag) -> None:
        self.setup, self.policy, self.deals, self.pool, self.stop = setup, policy, deals, pool, stop
        self.line_ups = [setup.with_bots([RIVAL]).with_seats(dict.fromkeys(side, FOLLOWER)) for side in setup.sides]
        self._next = TIPS_TRIED_ON
        self.failed: set[Tip] = set()  # which did not seem to help, and so make way for other candidates

    def _scores(self, tips: TipList, first: int, count: int) -> Int64s:
        """Gives what each side gets of its aim, as it follows the tips in `count` deals of its own."""
        trained, found = {FOLLOWER: tips, RIVAL: self.policy}, []
        runner = Runner(self.line_ups[0], trained, self.stop, games=ROUNDS * self.deals)
        _, aims = payoffs = np.empty((2, self.setup.players, count), np.int64)
        runner.job.set(payoffs=payoffs)
        for turn, (side, line_up) in enumerate(zip(self.setup.sides, self.line_ups, strict=True)):
            runner.seat(line_up)
            runner.play(first + turn * count, count)
            found.append(aims[list(side)].sum(axis=0))
        return np.concatenate(found)

    def fresh_deals(self, part: int) -> range:
        """Gives this part of a trial's deals, with as many for each side."""
        first = self._next
        self._next += max(self.deals // part // len(self.line_ups), 2) * len(self.line_ups)
        return range(first, self._next)

    def scores(self, lists: Iterable[TipList], deals: range) -> list[Int64s]:
        return list(
            self.pool.map(lambda tips: self._scores(tips, deals.start, len(deals) // len(self.line_ups)), lists)
        )


def _is_clear(gains: Int64s, confidence: float = CONFIDENCE) -> bool:
    """Says whether some gains are above 0 by so many standard errors."""
    found = Moments.of(gains)
    return found.mean > confidence * found.stderr


def _pruned(tips: TipList, trials: _Trials, part: int, confidence: float) -> TipList:
    """Drops needless tips, the least useful first, and any beyond the most that a list may have.

    A tip seldom loses worth when another is dropped. So only the worst is measured again, as in lazy greedy selection
    (Minoux, 1978).
    """
    books, deals = phrasebooks_of(tips.setup, tips.feature_spec), trials.fresh_deals(part)
    whole, none, *without = trials.scores([tips, tips.with_tips(()), *map(tips.without, range(len(tips.tips)))], deals)
    slight = SLIGHT * (whole - none).mean()
    gains, is_fresh = [whole - scores for scores in without], [True] * len(without)

    def merit(place: int) -> tuple[bool, float]:
        tip, own = tips.tips[place], gains[place]
        if is_default(tip, books) and any(one.kind == tip.kind for one in tips.tips[:place]) and not _is_clear(-own):
            return True, math.inf  # "otherwise, pass" completes the tips before it, and a reader would miss it
        return own.mean() > slight and _is_clear(own, confidence), own.sum() * _credit(tip, books[tip.kind])

    while gains:
        worst = min(range(len(gains)), key=merit)
        if merit(worst)[0] and len(gains) <= MOST_TIPS:
            break
        if is_fresh[worst]:
            tips, whole, is_fresh = tips.without(worst), whole - gains.pop(worst), [False] * len(gains)
        else:
            gains[worst], is_fresh[worst] = whole - trials.scores([tips.without(worst)], deals)[0], True
    return tips


def _longer(tips: TipList, one: Suggestion) -> TipList:
    return tips.with_tips((*tips.tips[: one.place], one.tip, *tips.tips[one.place :]))


def _draft(tips: TipList, examples: list[Examples]) -> TipList:
    for some in examples:
        for _ in range(DRAFTED_FOR_PLAY if some.phrasebook.spec.decision == "play" else DRAFTED_FOR_OTHERS):
            for best in some.suggestions(tips.tips)[:1]:
                tips = _longer(tips, best)
    return tips


def _grown(tips: TipList, examples: list[Examples], trials: _Trials) -> TipList | None:
    """Gives the list with the best further tip, or None if no tip helps."""
    books = phrasebooks_of(tips.setup, tips.feature_spec)
    share = max(SUGGESTIONS // max(len(examples), 1), FEWEST_OF_A_KIND)
    suggested = trials.pool.map(lambda of_a_kind: of_a_kind.suggestions(tips.tips), examples)
    fresh = ([one for one in some if one.tip not in trials.failed][:share] for some in suggested)
    gains = {one: np.empty(0, np.int64) for some in fresh for one in some}
    for part, going_on in HEATS if gains else ():
        now, *scores = trials.scores([tips, *(_longer(tips, one) for one in gains)], trials.fresh_deals(part))
        gains = {one: np.concatenate([gains[one], own - now]) for one, own in zip(gains, scores, strict=True)}
        trials.failed |= {one.tip for one, own in gains.items() if own.sum() <= 0}
        ranking = sorted(gains, key=lambda one: -gains[one].sum() * _credit(one.tip, books[one.tip.kind]))
        gains = {one: gains[one] for one in ranking[:going_on]}
    return next((_longer(tips, one) for one, own in gains.items() if _is_clear(own)), None)


def find_tips(setup: Setup, policy: Policy, deals: int, resources: Resources) -> TipList:
    """Finds the list. `deals` is the size of a full trial."""
    tips = TipList(setup, policy.feature_spec)
    with (
        stoppable_pool(resources.threads, stop := new_stop_flag()) as pool,
        progress_bar("Finding tips", 1 + ROUNDS + 1, resources.progress) as advance,
    ):
        examples, trials = examples_for(tips, policy), _Trials(setup, policy, deals, pool, stop)
        tips = _pruned(_draft(tips, examples), trials, DRAFT_PART, confidence=0)
        advance(1)
        for _ in range(ROUNDS):
            tips = _grown(tips, examples, trials) or tips
            advance(1)
        return _pruned(tips, trials, LAST_PART, CONFIDENCE)
