"""Finds a short list of tips. In each round the policy suggests some, and games among random players pick one."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from simcards.catalog.setup import Setup
from simcards.engine.job import JOB
from simcards.learning.examples import Examples, examples_for
from simcards.learning.resources import TIPS_TRIED_ON, Resources
from simcards.learning.tip_lists import TipList
from simcards.learning.trained import Policy
from simcards.model.columns import columns
from simcards.runner.runner import Runner
from simcards.support.arrays import Int64s, new_stop_flag
from simcards.support.progress import progress_bar

MOST_TIPS = 8
ROUNDS = 11  # more than that, since a new tip can make an old one needless
SUGGESTIONS, FEWEST_OF_A_SCENE = 24, 8  # that are tried in a round
HEATS = ((16, 8), (4, 3), (1, 1))  # each is played on this part of a trial's deals, and so many lists go on from it
SURENESS = 2.5  # standard errors by which a tip must gain
SLIGHT = 0.01  # of the list's edge: a gain that is not worth remembering a tip for
FOLLOWER = "learned:tips"


class _Trials:
    """Plays lists among random players. Lists that are compared get the same deals, and no deal is used again."""

    def __init__(self, subject: Setup, deals: int, pool: ThreadPoolExecutor) -> None:
        self.subject, self.deals, self.pool = subject, deals, pool
        self.line_ups = [subject.with_seats(dict.fromkeys(side, FOLLOWER)) for side in subject.sides]
        self.stop, self._next = new_stop_flag(), TIPS_TRIED_ON

    def _scores(self, tips: TipList, first: int, count: int) -> Int64s:
        """Each side follows the tips in `count` deals of its own. More is better."""
        runner, found = Runner(self.line_ups[0], {FOLLOWER: tips}, self.stop), []
        cells = np.empty(
            (len(columns(self.subject.definition.game, self.subject.players, False)), count), dtype=np.int64
        )
        runner.job[JOB.rows] = cells.ctypes.data
        for turn, (side, line_up) in enumerate(zip(self.subject.sides, self.line_ups, strict=True)):
            runner.seat(line_up)
            runner.play(first + turn * count, count)
            found.append(cells[list(side)].sum(axis=0))
        return np.concatenate(found) * (-1 if self.subject.definition.game.low_wins else 1)

    def scores(self, lists: list[TipList], part: int = 1) -> list[Int64s]:
        first, count = self._next, max(self.deals // part // len(self.line_ups), 2)
        self._next += count * len(self.line_ups)
        return list(self.pool.map(lambda tips: self._scores(tips, first, count), lists))

    def winner(self, lists: list[TipList]) -> TipList:
        for part, going_on in HEATS:
            totals = [int(scores.sum()) for scores in self.scores(lists, part)]
            lists = [
                lists[number] for number in sorted(range(len(lists)), key=lambda number: -totals[number])[:going_on]
            ]
        return lists[0]


def _surplus(better: Int64s, worse: Int64s, edge: int) -> float:
    """By how much the gain of one list over another exceeds what luck could explain and what is too slight."""
    gains = (better - worse).tolist()
    total = sum(gains)
    noise = math.sqrt(max(sum(gain * gain for gain in gains) - total * total / len(gains), 0))
    return total - max(SURENESS * noise, SLIGHT * edge)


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
    """The list with the best further tip; None if no tip helps."""
    share = max(SUGGESTIONS // max(len(examples), 1), FEWEST_OF_A_SCENE)
    suggested = trials.pool.map(lambda scene: scene.suggestions(tips.tips)[:share], examples)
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


def find_tips(subject: Setup, policy: Policy, deals: int, resources: Resources) -> TipList:
    """`deals` is the size of a full trial. The search ends after two rounds in a row have found nothing."""
    tips, misses = TipList(subject, policy.sight), 0
    examples = examples_for(tips, policy)
    with (
        ThreadPoolExecutor(resources.threads) as pool,
        progress_bar("Finding tips", ROUNDS, resources.progress) as advance,
    ):
        trials = _Trials(subject, deals, pool)
        try:
            for _ in range(ROUNDS):
                longer = _grown(tips, examples, trials)
                tips, misses = (longer, 0) if longer else (tips, misses + 1)
                advance(1)
                if misses == 2:
                    break
            return _pruned(tips, trials)
        finally:
            trials.stop[0] = 1
