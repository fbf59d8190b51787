"""The sections on a game that is played together or alone: how hard it is, what makes it harder, and which deals are
hopeless."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product, takewhile

import numpy as np

from simcards.analyses.balance import WIN
from simcards.analyses.duel.contests import Payoffs
from simcards.analyses.replicates import Run, with_policy
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, Finding, Reading, Section
from simcards.analyses.report.study import PEEKING_PROBE, PROBE, Study, untrained_bot
from simcards.catalog.referee import Deal
from simcards.catalog.setup import Setup, make_setup
from simcards.catalog.specs import LEARNED, label
from simcards.learning import library
from simcards.learning.policy.trained import weights_shape
from simcards.learning.resources import training_setup
from simcards.model.bits import each
from simcards.model.game import options_of
from simcards.model.options import Option, Unit, Value, show
from simcards.present import text
from simcards.scheduler.logs import logged_deals
from simcards.stats.estimates import ALPHA, Estimate, proportion
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

HARDER = "What makes it harder?"
ANSWERS = {0.1: "Very hard.", 0.35: "Hard.", 0.65: "Middling.", 0.9: "Easy.", 1: "Very easy."}  # up to these rates
SLIGHT = 0.05  # of the games: a smaller difference between two bots is none
MOST_VALUES = 12  # of an option, if each is to be tried
TRIES = {"random": 200, PROBE: 2, PEEKING_PROBE: 8}  # at each deal, besides one of each competent bot and policy
MOST_MARKS, MOST_NAMED = 6, 3  # signs of a hopeless deal, and such deals, that are shown


def success(study: Study, setup: Setup, bot: str) -> Estimate:
    return study.balance(setup, bot).seat(WIN, 0)


def _by_skill(study: Study, unit: Unit) -> Figure:
    setup = study.parts_of(unit)[""]
    searches = [*study.preset.searches, PEEKING_PROBE] if unit == "deal" else []
    bots = dict.fromkeys(["random", *searches, *study.judges(unit)[::-1]])
    cells = {(bot, "success"): success(study, setup, bot) for bot in bots}
    chart = wording.chart_of(f"{setup.units}, by skill", f"% of {setup.units} won", cells, percent=True)
    return Figure(f"success-{unit}", chart, "", {bot: study.count(setup, bot) for bot in bots}, unit, is_table=True)


def difficulty_section(study: Study) -> Section:
    setup = study.parts_of(study.units[0])[""]
    rates = {
        bot: success(study, setup, bot) for bot in (study.bots.main, study.challenger(setup.unit) or study.bots.main)
    }
    readings = {
        bot: Reading(next(answer for most, answer in ANSWERS.items() if rate.mean <= most), rate)
        for bot, rate in rates.items()
    }
    skilled, careless = (text.rough(success(study, setup, bot), percent=True) for bot in (study.bots.main, "random"))
    detail = f"{label(study.bots.main)} succeeds in {skilled} of {setup.units}, and random play in {careless}"
    figures = [_by_skill(study, unit) for unit in study.units]
    return Section("How hard is it?", Finding.tried(readings, detail, SLIGHT), figures)


def _values(option: Option, now: Value) -> list[Value]:
    """Lists the values to try. Of a number with a wide range, those are the present one, half of it and twice it."""
    if isinstance(now, str | bool):
        return list(option.choices or (False, True))
    values = range(option.low, option.high + 1)
    return list(values if len(values) <= MOST_VALUES else filter(values.__contains__, sorted({now // 2, now, 2 * now})))


def _variants(setup: Setup, name: str, values: Iterable[Value]) -> Iterator[tuple[str, Setup]]:
    """Yields those that the game allows, and that have no rivals."""
    for value in values:
        rules = dict(setup.rules) | {name: value}
        players = rules.pop("players", setup.players)
        with suppress(InputError):
            variant = make_setup(setup.game, players=players, rules=rules, plugins=setup.plugins)
            if variant.is_cooperative:
                yield f"{name}={show(value)}", replace(setup, players=variant.players, rules=variant.rules)


def _lent(study: Study, variants: Collection[Setup]) -> library.Policies:
    """Lends the policies of `learned` to other values of an option, unless they fit only some of those."""
    lent = {}
    for run, variant in product(study.table_runs(study.deals, LEARNED) * study.has_learned, variants):
        policy = library.usual_policy(training_setup(run.setup), study.schedule.resources)
        borrower = with_policy(training_setup(variant), run.setup.training_seed)
        fits = weights_shape(borrower, policy.feature_spec) == weights_shape(study.deals, policy.feature_spec)
        if variant.players != study.deals.players or not fits:
            return {}
        lent[borrower, LEARNED] = policy
    return lent


def variants_section(study: Study) -> Section:
    """Ranks the values of each option, the easiest first. Training for each would take too long."""
    setup, figures, spans = study.deals, [], []
    options = {name: option for name, option in options_of(study.game).items() if option.only != "match"}
    tried = {name: _values(option, dict(setup.rules)[name]) for name, option in options.items()}
    for name, values in [*tried.items(), ("players", study.game.player_counts)]:
        variants = dict(_variants(setup, name, values))
        if len(variants) < 2:
            continue
        with library.providing(lent := _lent(study, variants.values())):
            bots = LEARNED if lent else PROBE, untrained_bot(setup)
            rates = {(row, bot): success(study, variants[row], bot) for row, bot in product(variants, bots)}
        order = sorted(variants, key=lambda row: -max(rates[row, bot].low for bot in bots))
        cells = {cell: rates[cell] for cell in product(order, bots)}
        chart = wording.chart_of("success, with no further training", "% of deals won", cells, percent=True)
        reading = f"No bot was trained anew for each, as `simcards compare --vary {name}=… --bots learned` would do."
        counts = {bot: study.count(setup, bot) for bot in bots}
        figures.append(Figure(f"by-{name}", chart, reading, counts, is_table=True))
        spans.append((rates[order[0], bots[0]] - rates[order[-1], bots[0]], name, order[0], order[-1], bots[0]))
    if not spans:
        return Section(HARDER, None)
    span, name, easiest, hardest, bot = max(spans, key=lambda one: one[0].low)
    detail = f"{bot} succeeds in {text.rough(span * 100)} fewer deals in 100 with {hardest} than with {easiest}"
    return Section(HARDER, Finding(f"Above all, {name}." if span.low > 0 else wording.NOT_KNOWN, detail), figures)


def _successes(setup: Setup, numbers: range) -> Int64s:
    successes: Int64s = Payoffs(numbers).successes(setup)[0]
    return successes


def _marks(setup: Setup, deal: Deal) -> set[str]:
    """Describes what chance settled before anybody chose: the ranks that were dealt, and its first moves."""

    def rank(card: int) -> str:
        return setup.pack.name(card) if card & setup.pack.extras else f"rank {setup.pack.rank_name(card)}"

    marks = {f"dealt {rank(card)}" for hand in deal.hands for card in each(hand)}
    kinds = ((move.kind(setup.definition.game), move.bit) for move in deal.moves)
    for kind, bit in takewhile(lambda made: made[0].chance, kinds):
        marks.add(f"“{kind.name}” gave {kind.word(bit) if kind.words else rank(bit)}")
    return marks


def hopeless_section(study: Study) -> Section:
    """Finds the deals that no try wins. Each try has the same cards and chance moves, and random bits of its own."""
    setup, bots = study.deals, study.quick_judges("deal")
    count = min(study.count(setup, bot) for bot in (PROBE, *bots))
    numbers, unwon = range(study.start, study.start + count), np.ones(count, bool)
    tables = [run.setup for bot in bots for run in study.table_runs(setup, bot)]
    tables += [replace(setup.with_bots(bot), replica=replica) for bot in TRIES for replica in range(TRIES[bot])]
    for table in tables:
        unwon &= np.hstack(list(study.play(_successes, Run(table, numbers)))) == 0
    marks = [_marks(setup, deal) for deal in logged_deals(setup, numbers)]
    seen = Counter(mark for own in marks for mark in sorted(own))
    lost = Counter(mark for own, is_unwon in zip(marks, unwon, strict=True) if is_unwon for mark in own)
    overall = proportion(int(unwon.sum()), count)
    telling = [mark for mark in seen if proportion(lost[mark], seen[mark], ALPHA / len(seen)).low > overall.mean]
    telling.sort(key=lambda mark: -lost[mark] / seen[mark])
    rows = {"any deal": overall} | {mark: proportion(lost[mark], seen[mark]) for mark in telling[:MOST_MARKS]}
    cells = {(name, "won by no try"): share for name, share in rows.items()}
    examples = text.listing([str(numbers[place]) for place in np.flatnonzero(unwon)[:MOST_NAMED]])
    detail = f"All {len(tables)} tries failed in {text.rough(overall, percent=True)} of deals"
    detail += f", such as number {examples}" * bool(examples)
    reading = "Some tries see all the cards, yet a better player might win more. A row is a sign that surely tells."
    figure = Figure(
        "hopeless",
        wording.chart_of("deal", "% of deals", cells, percent=True),
        reading,
        {"each try": count},
        line_up=f"{text.listing([label(bot) for bot in (*bots, *TRIES)], 'or')} in every seat",
        is_table=True,
    )
    return Section("Which deals are hopeless?", Finding(f"At most {math.ceil(100 * overall.high)}%.", detail), [figure])
