"""Do choices matter? How many a player has, what the best move is worth, and what carelessness costs."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from simcards.experiments.balance import SCORE
from simcards.experiments.report.gains import Gains, Measured, duel, judge
from simcards.experiments.report.moves import Appraising, Counting, has_chance
from simcards.experiments.report.presets import APPRAISAL_WORLDS, MOST_KEPT, MOST_REPLAYED, PROBE
from simcards.experiments.report.ratios import ratio_of_sums
from simcards.experiments.report.study import Study, once
from simcards.model.options import Unit
from simcards.run.setup import Setup
from simcards.stats.estimates import SHARE, Estimate, Limits, Moments, proportion
from simcards.support.arrays import Int64s

RARELY_REACHED = 20  # a move that no more than one deal in so many reaches is not shown
COUNTING_CHUNK = 1 << 12
APPRAISING_CHUNK = 128


@dataclass(frozen=True)
class Freedom:
    """How much choice players have."""

    legal: Estimate  # the mean number of legal moves
    forced: Estimate  # the share of moves at which only one is legal


@dataclass(frozen=True)
class Branching:
    count: int  # of the deals played
    overall: Freedom
    by_move: dict[int, Freedom]  # the first move of a player is 1; those of chance are not counted


@dataclass(frozen=True)
class Carelessness:
    """What a sensible player loses by making one kind of decision at random. That kind is the subject of a gain."""

    unit: Unit
    count: int  # of the games played
    losses: Gains


@dataclass(frozen=True)
class Choices:
    carelessness: tuple[Carelessness, ...]
    best_move: Gains
    appraised: int  # deals, from each of which one position was valued
    branching: dict[str, Branching]  # by part


def _legal_counts(study: Study, setup: Setup) -> Int64s:
    """All that `Counting` gives, with the shorter deals padded."""
    most = MOST_REPLAYED if has_chance(setup) else MOST_KEPT
    numbers = study.numbers(min(study.count(setup, study.sensible), most))
    chunks = list(study.schedule.results(Counting((setup.with_bots(study.sensible),)), numbers, most=COUNTING_CHUNK))
    longest = max(chunk.shape[1] for chunk in chunks)
    return np.vstack([np.pad(chunk, ((0, 0), (0, longest - chunk.shape[1]))) for chunk in chunks])


def _legal_limits(setup: Setup, most_seen: int) -> Limits:
    """A move is a card in the hand or one of a decision's words, unless more were seen to be legal."""
    game = setup.new_game()
    usual = max(game.cards_each, *(len(kind.words) for kind in game.decisions))
    return 1, (usual if most_seen <= usual else math.inf)


@once
def branching(study: Study, setup: Setup) -> Branching:
    counts = _legal_counts(study, setup)
    moves, limits = (counts > 0).sum(axis=1), _legal_limits(setup, counts.max(initial=0))
    overall = Freedom(
        legal=ratio_of_sums(counts.sum(axis=1), moves, limits),
        forced=ratio_of_sums((counts == 1).sum(axis=1), moves, SHARE),
    )
    by_move = {}
    for move, column in enumerate(counts.T, 1):
        reached = column[column > 0]
        if RARELY_REACHED * len(reached) > len(column):
            forced = proportion(int((reached == 1).sum()), len(reached))
            by_move[move] = Freedom(Moments.of(reached, limits=limits).estimate(), forced)
    return Branching(len(counts), overall, by_move)


@once
def best_move_gain(study: Study, setup: Setup) -> Moments:
    """In points. It counts only the deals in which some move was a choice."""
    task = Appraising(setup.with_bots(study.sensible), APPRAISAL_WORLDS)
    chunks = study.schedule.results(task, study.numbers(study.count(setup, PROBE)), most=APPRAISING_CHUNK)
    width = study.balance(setup, "random").width(SCORE)  # the playouts are random play
    return replace(sum(chunks, Moments()), limits=(-width, width))


def _carelessness(study: Study, unit: Unit) -> Carelessness:
    bot, parts = study.sensible, study.parts_of(unit)
    kinds = [kind.name for kind in study.game.decisions if not kind.chance]
    losses = []
    for kind, part in product(kinds, parts):
        loss = duel(study, part.setup, bot, bot, baseline=f"{bot}+{kind}=random").edge
        absent_from_part = part.name and kind != "play" and not loss.squares
        if not absent_from_part:
            losses.append(Measured(kind, part, loss))
    return Carelessness(unit, study.count(parts[0].setup, bot, bot), judge(study, losses))


def measure_choices(study: Study) -> Choices:
    units = [unit for unit in study.units if unit in ("deal", study.game.judged_by)]
    return Choices(
        carelessness=tuple(_carelessness(study, unit) for unit in units),
        best_move=judge(study, [Measured("", part, best_move_gain(study, part.setup)) for part in study.parts]),
        appraised=study.count(study.deals, PROBE),
        branching={part.name: branching(study, part.setup) for part in study.parts},
    )
