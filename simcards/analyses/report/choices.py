"""Do choices matter? How many a player has, what the best move is worth, and what carelessness costs."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from simcards.analyses.balance.balance import SCORE
from simcards.analyses.report.gains import Checked, Gain, Measured, duel, foremost, judge
from simcards.analyses.report.moves import Appraising, Counting
from simcards.analyses.report.pilot import pilot
from simcards.analyses.report.presets import APPRAISAL_WORLDS, MOST_KEPT, MOST_WITH_DRAWS, PROBE
from simcards.analyses.report.ratios import ratio_of_sums
from simcards.analyses.report.study import Part, Study, once, with_change
from simcards.catalog.setup import Setup
from simcards.model.game import has_chance
from simcards.model.options import Unit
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
    constant: bool  # every deal had the same numbers of legal moves


@dataclass(frozen=True)
class Carelessness:
    """What a competent player loses by making one kind of decision at random. That kind is the subject of a gain."""

    unit: Unit
    losses: dict[str, tuple[Gain, ...]]  # by bot
    checked: Checked


@dataclass(frozen=True)
class Choices:
    carelessness: tuple[Carelessness, ...]
    best_move: tuple[Gain, ...]
    appraised: int  # deals, from each of which one position was valued
    branching: dict[str, Branching]  # by part


def _legal_counts(study: Study, setup: Setup) -> Int64s:
    """All that `Counting` gives, with the shorter deals padded."""
    most = MOST_WITH_DRAWS if has_chance(setup.definition.game) else MOST_KEPT
    numbers = study.numbers(min(study.count(setup, study.bots.main), most))
    chunks = list(study.schedule.results(Counting((setup.with_bots([study.bots.main]),)), numbers, most=COUNTING_CHUNK))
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
    return Branching(len(counts), overall, by_move, constant=bool((counts == counts[0]).all()))


@once
def best_move_gain(study: Study, setup: Setup) -> Moments:
    """In points. It counts only the deals in which some move was a choice."""
    task = Appraising(setup.with_bots([study.bots.main]), APPRAISAL_WORLDS)
    chunks = study.schedule.results(task, study.numbers(study.count(setup, PROBE)), most=APPRAISING_CHUNK)
    width = study.balance(setup, "random").width(SCORE)  # the playouts are random play
    return replace(sum(chunks, Moments()), limits=(-width, width))


def _loss(study: Study, bot: str, kind: str, part: Part) -> Measured:
    return Measured(kind, part, duel(study, part.setup, bot, bot, baseline=with_change(bot, f"{kind}=random")).edge)


def _carelessness(study: Study, unit: Unit) -> Carelessness | None:
    """None if no kind of decision offers a choice. A second bot that searches is slow, and tries only the dearest."""
    (main, second), parts = study.bots, study.parts_of(unit)
    kinds = [kind.name for kind in study.game.decisions if not kind.chance]
    made = _made(study)
    # A kind that the pilot did not see may only be rare, unless it belongs to another part.
    tried = [(kind, part) for kind, part in product(kinds, parts) if (kind, part.name) in made or not part.name]
    measured = [_loss(study, main, kind, part) for kind, part in tried]
    measured = [loss for loss in measured if loss.moments.squares or (loss.subject, loss.part.name) in made]
    if not measured:
        return None
    losses = judge(study, measured)
    dearest = measured[losses.index(foremost(losses))]
    again = [dearest] if study.deals.with_bots([second]).searches else measured
    second_losses = judge(study, [_loss(study, second, loss.subject, loss.part) for loss in again])
    checked = Checked(foremost(losses), second_losses[again.index(dearest)])
    return Carelessness(unit, {main: losses, second: second_losses}, checked)


def _made(study: Study) -> set[tuple[str, str]]:
    """Each kind of decision that offers a choice, with the name of the part in which it does."""
    moves = ((move, part) for part in study.parts for deal in pilot(study, part.setup) for move in deal.moves)
    return {(move.decision, name) for move, part in moves if move.choices > 1 for name in (part.name, "")}


def measure_choices(study: Study) -> Choices:
    units = [unit for unit in study.units if unit in ("deal", study.game.judged_by)]
    return Choices(
        carelessness=tuple(found for unit in units if (found := _carelessness(study, unit))),
        best_move=judge(study, [Measured("", part, best_move_gain(study, part.setup)) for part in study.parts]),
        appraised=study.count(study.deals, PROBE),
        branching={part.name: branching(study, part.setup) for part in study.parts},
    )
