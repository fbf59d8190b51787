"""The headline measures, which set games side by side in `report --all`, and variants in `compare --measures`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from simcards.analyses.audit.output import summary_table
from simcards.analyses.balance import WIN
from simcards.analyses.matches import no_matches_notes
from simcards.analyses.report import excitement, luck, trust, wording
from simcards.analyses.report.document import Document, Figure, Finding, Section
from simcards.analyses.report.experiments import duel, in_deviations
from simcards.analyses.report.study import PEEKING_PROBE, PROBE, Study
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.scheduler.logs import choice_counts
from simcards.stats.estimates import NOTHING, SHARE, Estimate, RatioSums
from simcards.stats.replicates import pooled

PERCENT, DEVIATIONS = "%", "standard deviations"
FAIRNESS, SKILL, LUCK, CHOICES = "Is it fair?", "Does skill pay?", "Luck or skill?", "Do choices matter?"
MOST_COUNTED = 3000  # deals, for the forced moves

Measure = Callable[[Study, Setup], Estimate]


class Headline(NamedTuple):
    name: str  # also its key in JSON
    question: str
    scale: str  # what its axis shows
    unit: Unit  # what is played to measure it
    measure: Measure


def _win_gap(study: Study, setup: Setup) -> Estimate:
    return NOTHING if setup.is_cooperative else study.balance(setup, study.bots.main).gap(WIN)


def _gain(hero: str = "", baseline: str | None = None) -> Measure:
    """Measures a gain among random players, by default the main bot's. In a deal it is in standard deviations."""

    def measure(study: Study, setup: Setup) -> Estimate:
        gain = duel(study, setup, hero or study.bots.main, "random", baseline)
        return gain.estimate() if setup.in_match else in_deviations(study, setup, gain)

    return measure


def forced_moves(study: Study, setup: Setup) -> Estimate:
    """Measures the share of a player's moves at which only one is legal."""
    by_policy = []
    for run in study.table_runs(setup, study.bots.main, MOST_COUNTED):
        chunks = [((counts == 1).sum(1), (counts > 0).sum(1)) for counts in study.play(choice_counts, run)]
        by_policy.append(RatioSums.of(*np.hstack(chunks)).estimate(SHARE))
    return pooled(by_policy, limits=SHARE)


def _luck(study: Study, setup: Setup) -> Estimate:
    return luck.split_variance(study, setup, study.bots.main).shares[luck.CHANCE]


def _of_matches(name: str, scale: str = PERCENT) -> Headline:
    def measure(study: Study, setup: Setup) -> Estimate:
        if setup.is_cooperative:
            return NOTHING
        found = excitement.excitement(study, setup, study.bots.main)
        return (found.shares | found.means).get(name, NOTHING)

    return Headline(name, excitement.QUESTION, scale, "match", measure)


HEADLINES = (
    Headline("gap in deals won between best and worst seat", FAIRNESS, PERCENT, "deal", _win_gap),
    Headline("gap in matches won between best and worst seat", FAIRNESS, PERCENT, "match", _win_gap),
    Headline("gain of sensible play over random play, in sd", SKILL, DEVIATIONS, "deal", _gain()),
    Headline("gain in matches won by sensible play over random play", SKILL, PERCENT, "match", _gain()),
    Headline("gain of search over random play, in sd", SKILL, DEVIATIONS, "deal", _gain(PROBE)),
    Headline("variance due to chance", LUCK, PERCENT, "deal", _luck),
    Headline("gain from seeing all cards (peek cheats), in sd", LUCK, DEVIATIONS, "deal", _gain(PEEKING_PROBE, PROBE)),
    Headline("forced moves", CHOICES, PERCENT, "deal", forced_moves),
    *map(_of_matches, (excitement.OPEN, excitement.SETTLED, excitement.COMEBACKS, excitement.FROM_BEHIND)),
    _of_matches(excitement.SHARED_WINS),
    _of_matches(excitement.LENGTH, "deals"),
    _of_matches(excitement.LEAD_CHANGES, "lead changes"),
)


def measure_headlines(study: Study) -> dict[tuple[Headline, str], Estimate]:
    """Measures each headline in each part that has it. The keys have the part's name."""
    cases = ((one, part, setup) for one in HEADLINES for part, setup in study.parts_of(one.unit).items())
    return {(one, part): found for one, part, setup in cases if (found := one.measure(study, setup)).is_known}


def _figure(headline: Headline, by_game: dict[str, Estimate], line_up: str) -> Figure:
    cells = {(game, ""): by_game[game] for game in sorted(by_game, key=lambda game: -by_game[game].mean)}
    chart = wording.chart_of(headline.name, headline.scale, cells, percent=headline.scale == PERCENT)
    reading = "An sd is the standard deviation of what the bots aim at, among random players."
    return Figure(headline.name, chart, reading * (headline.scale == DEVIATIONS), {}, headline.unit, line_up)


def _section(question: str, figures: list[Figure]) -> Section:
    first = figures[0]
    most, least = (
        f"{text.rough(one.estimate, first.is_share)} in {one.label}" for one in (first.points[0], first.points[-1])
    )
    return Section(question, Finding("", f"{wording.capitalized(first.chart.title)}: from {least} to {most}"), figures)


def overview_document(studies: Sequence[Study], advance: Callable[[int], None]) -> Document:
    """Sets the games side by side. `advance` is told of each game that is done."""
    measured: dict[Headline, dict[str, Estimate]] = {headline: {} for headline in HEADLINES}
    notes, first, bot = [], studies[0].setup, label(studies[0].bots.main)
    for study in studies:
        title = study.setup.title
        for (headline, part), estimate in study.run(measure_headlines).items():
            measured[headline][f"{title}: {part}" if part else title] = estimate
        notes += no_matches_notes(study.no_matches, f"Matches of {title}")
        advance(1)
    by_question = defaultdict(list)
    for headline, by_game in measured.items():
        if by_game:
            by_question[headline.question].append(_figure(headline, by_game, f"{bot}, or the search that is named"))
    audits = summary_table([audit for study in studies for audit in study.all_audits], "  ")
    sections = [*map(_section, by_question, by_question.values()), Section(trust.QUESTION, None, audits=audits)]
    about = (
        f"Default rules and players, seed {first.seed}{text.aim_note(first.aim)}. The bot {bot} is measured. "
        "A game's own report says which of its findings hold with other bots."
    )
    return Document("All games", notes, about, sections)
