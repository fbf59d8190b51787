"""The section "Do choices matter?".

It measures what it costs to choose at random, what the best move is worth, and how many moves are legal.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from simcards.analyses.duel import contests
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, ReportFinding, Section
from simcards.analyses.report.experiments import RARELY_REACHED, duel, foremost, judge, pilot
from simcards.analyses.report.study import MOST_KEPT, PROBE, PROBE_WORLDS, Study, StudyPart, once, with_change
from simcards.catalog.referee import Deal, Referee
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser, label
from simcards.engine import job as codes
from simcards.model import rng
from simcards.model.game import decision_named, has_chance
from simcards.model.options import Unit
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.scheduler.logs import choice_counts, logged_deals, replaying
from simcards.stats.estimates import SHARE, Estimate, Limits, Moments, RatioSums, proportion
from simcards.stepping.bot_query import BotQuery
from simcards.support.arrays import Int64s, StopFlag

APPRAISAL_WORLDS = 4 * PROBE_WORLDS  # of the search that values the moves of a position
MOST_WITH_DRAWS = 2000  # deals whose legal moves are counted, where chance makes some moves
COUNTING_CHUNK = 1 << 12
APPRAISING_CHUNK = 128
NO_CHOICE = "No deal offered a choice"


# The cost of choosing at random


def _decisions_made(study: Study) -> set[tuple[str, str]]:
    """Returns each kind of decision that offers a choice, with the name of the part in which it does."""
    moves = ((move, part) for part in study.parts for deal in pilot(study, part.setup) for move in deal.moves)
    return {(move.decision, name) for move, part in moves if move.choices > 1 for name in (part.name, "")}


def _carelessness(study: Study, unit: Unit) -> tuple[ReportFinding, Figure] | None:
    """Measures what each bot loses by making one kind of decision at random, unless none offers a choice.

    A second bot that searches is slow, so it tries only the kind that costs the main bot most.
    """
    (main, second), made = study.bots, _decisions_made(study)

    def loss(bot: str, kind: str, part: StudyPart) -> Moments:
        return duel(study, part.setup, bot, bot, baseline=with_change(bot, f"{kind}=random")).gain

    measured = {}
    for kind, part in product((kind.name for kind in study.game.decisions if not kind.chance), study.parts_of(unit)):
        # A kind that the pilot did not see may only be rare, unless it belongs to another part.
        if (kind, part.name) in made or (not part.name and loss(main, kind, part).squares):
            measured[kind, part] = loss(main, kind, part)
    if not measured:
        return None
    ours = judge(study, measured)
    dearest = foremost(ours)
    again = [(dearest.subject, dearest.part)] if study.deals.with_bots([second]).searches else list(measured)
    theirs = judge(study, {case: loss(second, *case) for case in again})
    twin = theirs[again.index((dearest.subject, dearest.part))]

    quoted = foremost(theirs) if main == "random" else dearest  # random play has no care to lose
    setup, losses = quoted.part.setup, {main: ours, second: theirs}
    does = "plays its cards" if quoted.subject == "play" else f"makes every “{quoted.subject}” decision"
    title = f"A {wording.competitor(setup)} that {does} at random {wording.gains(quoted, -1)}"
    check = wording.gain_check(study.bots, dearest, twin)
    rows = [
        (f"{one.part.name}: {one.subject}".removeprefix(": "), label(bot), one) for bot in losses for one in losses[bot]
    ]
    figure = Figure(
        key=f"decisions-{unit}",
        chart=wording.gain_chart(title, setup, f"a careful {wording.competitor(setup)}", rows),
        reading="What it is worth to make one kind of decision as the bot would, and not at random.",
        counts={bot: losses[bot][0].count for bot in losses},
        unit=unit,
        check=check,
    )
    evidence = wording.gain_evidence(f"cost of a random “{dearest.subject}”", dearest, twin)
    return ReportFinding(wording.ANSWERS[quoted.sign], title, check, evidence), figure


# The best move


@dataclass(frozen=True)
class Appraising:
    """A task that values one real choice of each deal: what the best-looking move gains over an average one."""

    setup: Setup
    worlds: int

    @property
    def setups(self) -> tuple[Setup, ...]:
        return self.setup, self.setup.with_bots(f"mc:{self.worlds}")

    def _position(self, query: BotQuery, deal: Deal, number: int) -> Referee | None:
        """Plays the deal up to one of its real choices, picked at random. It gives None if there was no choice."""
        game = self.setup.definition.game
        real_choices = [
            place
            for place, move in enumerate(deal.moves)
            if move.choices > 1 and not decision_named(game, move.decision).chance
        ]
        if not real_choices:
            return None
        random_bits = rng.random_bits_at(number, self.setup.seed, 0) % 2**64
        referee = query.referee()
        with replaying(self.setup):
            referee.start(deal)
            for move in deal.moves[: real_choices[random_bits % len(real_choices)]]:
                referee.play(move)
        return referee

    def _gain(self, query: BotQuery, position: Referee, number: int) -> float:
        """Returns what the best-looking move gains over an average one.

        The move is picked on one sample of playouts and measured on another, so noise cannot pose as a gain.
        """

        def aims(stream: int) -> list[int]:
            playouts = query.values(position, Chooser(codes.MC, self.worlds), position.legal(), stream)
            return [found.value for found in playouts]

        first, fresh = aims(2 * number), aims(2 * number + 1)
        best = first.index(max(first))
        return (len(fresh) * fresh[best] - sum(fresh)) / (len(fresh) * self.worlds * self.setup.stake.scale)

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Moments:
        query, gains = BotQuery(self.setup, stop), []
        for number, deal in enumerate(logged_deals(self.setup, first, count, stop), first):
            position = self._position(query, deal, number)
            if position:
                gains.append(self._gain(query, position, number))
        return Moments.of(np.array(gains))


@once
def best_move_gain(study: Study, setup: Setup) -> Moments:
    """Measures it in what the bots aim at, in the deals in which some move was a choice."""
    task = Appraising(setup.with_bots([study.bots.main]), APPRAISAL_WORLDS)
    chunks = study.schedule.results(task, study.numbers(study.count(setup, PROBE)), most=APPRAISING_CHUNK)
    return replace(sum(chunks, Moments()), limits=contests.gain_limits(setup))


def _best_move_figure(study: Study) -> Figure:
    gains = judge(study, {("", part): best_move_gain(study, part.setup) for part in study.parts})
    unit = f"{wording.gain_unit(study.deals, 'the mover')} (more is better)"
    title = f"{NO_CHOICE}, so there was no best move to find"
    if valued := [gain for gain in gains if gain.count]:
        best = foremost(valued)
        where = wording.in_part(best.part.name)
        size = f"{text.rough(best.estimate)} {contests.gain_unit(study.deals).removesuffix(' a deal')}"
        title = f"At one choice{where}, the best move is {size} better than an average one"
    points = tuple(Point(gain.part.name or "one choice", gain.estimate, verdict=gain.verdict) for gain in gains)
    return Figure(
        key="best-move",
        chart=Chart(title, unit, points, reference=0),
        reading="One real choice is taken from each deal. The move is chosen on one sample of random playouts and "
        "measured on a fresh one, so noise cannot pose as a gain.",
        counts={study.bots.main: study.count(study.deals, PROBE)},
        line_up=f"positions from {label(study.bots.main)} play, valued by mc:{APPRAISAL_WORLDS}",
        constant=not valued or len(points) == 1,
    )


# The branching factor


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


def _legal_counts(study: Study, setup: Setup) -> Int64s:
    """Joins the `choice_counts` of all chunks, with the shorter deals padded."""
    most = MOST_WITH_DRAWS if has_chance(setup.definition.game) else MOST_KEPT
    count = min(study.count(setup, study.bots.main), most)
    chunks = list(study.play(choice_counts, setup.with_bots([study.bots.main]), count, COUNTING_CHUNK))
    longest = max(chunk.shape[1] for chunk in chunks)
    return np.vstack([np.pad(chunk, ((0, 0), (0, longest - chunk.shape[1]))) for chunk in chunks])


def _legal_limits(setup: Setup, most_seen: int) -> Limits:
    """Returns the limits of the number of legal moves.

    A move is a card in the hand or one of a decision's words, unless more were seen to be legal.
    """
    game = setup.new_game()
    usual = max(game.cards_each, *(len(kind.words) for kind in game.decisions))
    return 1, (usual if most_seen <= usual else math.inf)


@once
def branching(study: Study, setup: Setup) -> Branching:
    counts = _legal_counts(study, setup)
    moves, limits = (counts > 0).sum(axis=1), _legal_limits(setup, counts.max(initial=0))
    overall = Freedom(
        legal=RatioSums.of(counts.sum(axis=1), moves).estimate(limits),
        forced=RatioSums.of((counts == 1).sum(axis=1), moves).estimate(SHARE),
    )
    by_move = {}
    for move, column in enumerate(counts.T, 1):
        reached = column[column > 0]
        if RARELY_REACHED * len(reached) > len(column):
            forced = proportion(int((reached == 1).sum()), len(reached))
            by_move[move] = Freedom(Moments.of(reached, limits=limits).estimate(), forced)
    return Branching(len(counts), overall, by_move, constant=bool((counts == counts[0]).all()))


def _branching_figures(study: Study) -> list[Figure]:
    parts = {part.name: found for part in study.parts if (found := branching(study, part.setup)).by_move}
    if not parts:
        return []

    def figure(key: str, name: str, unit: str, pick: Callable[[Freedom], Estimate], *, percent: bool) -> Figure:
        overall = wording.over_parts({part: pick(found.overall) for part, found in parts.items()}, percent=percent)
        points = [Point(str(move), pick(one), part) for part in parts for move, one in parts[part].by_move.items()]
        return Figure(
            key=key,
            chart=Chart(f"The {name} is {overall}", unit, points, percent=percent, along="move of the deal"),
            reading="A move is forced if no other is legal. Moves that few deals reach are left out.",
            counts={study.bots.main: min(found.count for found in parts.values())},
            constant=all(found.constant for found in parts.values()),
        )

    return [
        figure("legal-moves", "mean number of legal moves", "legal moves", lambda one: one.legal, percent=False),
        figure("forced-moves", "share of forced moves", "% forced", lambda one: one.forced, percent=True),
    ]


def choices_section(study: Study) -> Section:
    units = [unit for unit in study.units if unit in ("deal", study.game.judged_by)]
    costs = [found for unit in units if (found := _carelessness(study, unit))]
    figures = [*(figure for _, figure in costs), _best_move_figure(study), *_branching_figures(study)]
    return Section("Do choices matter?", costs[0][0] if costs else ReportFinding("No.", NO_CHOICE), figures)
