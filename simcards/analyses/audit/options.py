"""The options of a game's decisions, which are its words and numbers: how often a bot takes each, how that fares, and
how often another policy finds it clearly better. Audits, reports and comparisons all count them here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from simcards.analyses.replicates import Run
from simcards.catalog.referee import Deal, Move, Referee, move_text, pending_decision
from simcards.catalog.setup import Setup
from simcards.learning.training import BARRIER
from simcards.model.bits import each
from simcards.model.sides import deal_winners
from simcards.scheduler.logs import logged_deals, logged_games, replaying
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import SHARE, Estimate, Limits, RatioSums
from simcards.stats.replicates import pooled
from simcards.stepping.bot_query import BotQuery
from simcards.support.arrays import Int64s

# An option is neglected if it is missed in this share of the positions, and once for so many times that it is taken.
LEAST_BETTER, TAKEN_FOR_A_MISS = 0.005, 4
DEAD = 1 / 20  # an option is dead if it is taken less than this times as often as a random player would take it
DOMINANT = 1 / 3  # and dominant if all the others together are
TALLYING_CHUNK = 512

# What is summed for an option: the positions in which it is legal, and their numbers of legal moves; those in which it
# is taken, with the chooser's scores and wins in those deals; those in which it would have been better; and those of a
# seat that took it in an earlier deal, by whether it is open again.
MARKS = LEGAL, CHOICES, TAKEN, SCORE, WON, BETTER, REOPENED, SPENT = range(8)
Tally = Counter[tuple[str, int]]  # of one game, by a move's text and one of those


@dataclass(frozen=True)
class Option:
    """One word of one decision, in the positions where a seat could take it or another."""

    move: str
    positions: int
    even: float  # the share of them in which a random player would take it, roughly
    taken: Estimate  # the share in which the bot does
    score: Estimate  # of whoever took it, in that deal
    won: Estimate  # the share of those deals that they won, alone or not
    better: Estimate  # the share in which the bot does not take it, and the judge clearly would
    is_used_up: bool  # a seat may take it once in a match, so the choice is only of when
    is_mostly_dominant: bool = False  # with most policies, where it was counted over several

    @property
    def share(self) -> float | None:
        return self.taken.mean if self.positions else None

    @property
    def is_dead(self) -> bool:
        return not self.is_used_up and self.taken.high < DEAD * self.even

    @property
    def is_dominant(self) -> bool:
        return not self.is_used_up and 1 - self.taken.low < DOMINANT * (1 - self.even)

    @property
    def is_neglected(self) -> bool:
        return self.better.mean >= max(LEAST_BETTER, (self.share or 0) / TAKEN_FOR_A_MISS)


def words_of(setup: Setup) -> list[str]:
    game = setup.definition.game
    return [move_text(game, kind.name, word) for kind in game.decisions if not kind.chance for word in each(kind.any)]


@dataclass(frozen=True)
class _Tallying:
    """A task that follows each game in Python, since a log does not tell which moves were legal."""

    setup: Setup
    judge: str  # a policy that is asked about each choice, or ""

    @property
    def setups(self) -> tuple[Setup, ...]:
        return (self.setup, self.setup.with_bots([self.judge])) if self.judge else (self.setup,)

    def __call__(self, numbers: range) -> list[Tally]:
        query = BotQuery(self.setups[1]) if self.judge else None
        if self.setup.in_match:
            games = logged_games(self.setup, numbers)
        else:
            games = [[deal] for deal in logged_deals(self.setup, numbers)]
        with replaying(self.setup):
            return [self._tally(query, deals) for deals in games]

    def _tally(self, query: BotQuery | None, deals: list[Deal]) -> Tally:
        game, tally = self.setup.new_game(), Tally()
        game.watching = bool(query)  # only a judge needs to know what the moves gave away
        referee, used = Referee(game), Counter[tuple[int, str]]()  # the words of each seat and decision
        for deal in deals:
            referee.start(deal)
            choices = []
            for move in deal.moves:
                kind = pending_decision(game)
                if kind.words and not kind.chance and move.choices > 1:
                    choices.append(move)
                    for word, mark, amount in _marks(query, referee, move, used[move.seat, move.decision]):
                        tally[move_text(type(game), move.decision, word), mark] += amount
                referee.force(move)
            scores, winners = referee.finish(), deal_winners(game)
            for move in choices:
                text = move.text(type(game))
                tally.update({(text, SCORE): scores[move.seat], (text, WON): winners >> move.seat & 1})
                used[move.seat, move.decision] |= move.bit
        return tally


def _marks(query: BotQuery | None, referee: Referee, made: Move, used: int) -> Iterator[tuple[int, int, int]]:
    """Yields a word, a mark and an amount for all that one choice adds to a tally.

    The judge's favourite is clearly better if the move made is beyond the barrier, which is as good as never.
    """
    for word in each(referee.legal()):
        yield from ((word, LEGAL, 1), (word, CHOICES, made.choices))
    for word in each(used):
        yield word, REOPENED if word & referee.legal() else SPENT, 1
    yield made.bit, TAKEN, 1
    if query:
        logits = query.logits(referee)
        favourite = max(logits, key=logits.__getitem__)
        yield favourite, BETTER, int(logits[favourite] - logits[made.bit] > BARRIER)


def _option(move: str, tallies: list[Tally], score_limits: Limits) -> Option:
    """Sums up one word. The choices of one game are not independent, so a game is one observation."""
    sums: Int64s = np.array([[tally[move, mark] for tally in tallies] for mark in MARKS])

    def mean(top: int, bottom: int, limits: Limits = SHARE) -> Estimate:
        return RatioSums.of(sums[top], sums[bottom]).estimate(limits)

    positions = int(sums[LEGAL].sum())
    return Option(
        move,
        positions,
        even=positions / max(int(sums[CHOICES].sum()), 1),
        taken=mean(TAKEN, LEGAL),
        score=mean(SCORE, TAKEN, score_limits),
        won=mean(WON, TAKEN),
        better=mean(BETTER, LEGAL),
        is_used_up=any(sums[SPENT]) and not any(sums[REOPENED]),
    )


def count_options(setup: Setup, numbers: range, schedule: Schedule, judge: str = "") -> list[Option]:
    """Counts every word of every decision in these games. A game without such decisions is not played."""
    if not (words := words_of(setup)):
        return []
    chunks = schedule.results(_Tallying(setup, judge), numbers, "Counting options", TALLYING_CHUNK)
    tallies = list(chain.from_iterable(chunks))
    return [_option(move, tallies, setup.score_range()) for move in words]


def _pooled_option(by_policy: tuple[Option, ...]) -> Option:
    return replace(
        by_policy[0],
        positions=sum(one.positions for one in by_policy),
        even=max(one.even for one in by_policy),
        taken=pooled([one.taken for one in by_policy], SHARE),
        score=pooled([one.score for one in by_policy]),
        won=pooled([one.won for one in by_policy], SHARE),
        is_mostly_dominant=2 * sum(one.is_dominant for one in by_policy) > len(by_policy),
    )


def options_over(runs: list[Run], schedule: Schedule) -> list[Option]:
    """Counts the options with each policy, so that their intervals include the luck of training."""
    return list(map(_pooled_option, zip(*(count_options(*run, schedule) for run in runs), strict=True)))
