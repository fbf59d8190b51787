"""The section "Do choices matter?": what each kind of decision is worth, and how each of its options fares."""

from dataclasses import replace
from itertools import product

from simcards.analyses.audit.options import Option, options_over
from simcards.analyses.balance import judged
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, Finding, Reading, Section
from simcards.analyses.report.experiments import duel, negligible_gain, pilot
from simcards.analyses.report.study import Study, once, with_change
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.stats.estimates import Moments, exactly

QUESTION = "Do choices matter?"
FOLLOWED = {"deal": 3000, "match": 300}  # games, in which options are counted


# Options


def _options_setup(study: Study) -> Setup:
    """Options are counted in the unit that the game is judged by, and in all its parts at once."""
    return study.parts_of(study.units[0]).get("", study.deals)


@once
def options(study: Study, bot: str) -> dict[str, Option]:
    """Counts the options that were ever open to choose."""
    setup = _options_setup(study)
    runs = study.table_runs(setup, bot, FOLLOWED[setup.unit])
    return {one.move: one for one in options_over(runs, study.schedule) if one.positions}


def _options_that(study: Study, trait: str) -> list[str]:
    """Lists the options that are surely so with the main bot, and also seem so with any that beat `learned`."""
    main = study.bots.main
    theirs = options(study, study.challenger(study.units[0]) or main).values()
    unlike = {one.move for one in theirs if not getattr(replace(one, taken=exactly(one.taken.mean)), trait)}
    return [move for move, one in options(study, main).items() if getattr(one, trait) and move not in unlike]


def dominant_options(study: Study) -> list[str]:
    return _options_that(study, "is_dominant")


def _option_warnings(study: Study) -> list[str]:
    ours, bot = options(study, study.bots.main), label(study.bots.main)
    warnings = [
        f"Dominant: {bot} chooses {move} {text.rough(ours[move].taken, percent=True)} of the times that it can."
        for move in dominant_options(study)
    ]
    if dead := _options_that(study, "is_dead"):
        warnings.append(f"Dead: {bot} all but never chooses {text.listing(dead, 'or')}.")
    return warnings


def _option_figures(study: Study) -> list[Figure]:
    setup, main = _options_setup(study), study.bots.main
    if not (ours := options(study, main)):
        return []
    bots = study.judges(setup.unit)
    taken = {
        (move, bot): options(study, bot)[move].taken for move in ours for bot in bots if move in options(study, bot)
    }
    scores, wins = ({(move, main): getattr(ours[move], name) for move in ours} for name in ("score", "won"))
    charts = {
        "options": wording.chart_of("chosen", "% of the times that it is open", taken, percent=True),
        "option-scores": wording.chart_of("chooser's score", wording.score_axis(study.deals), scores),
        "option-wins": wording.chart_of("wins the deal", "% of deals won, alone or not", wins, percent=True),
    }
    reading = "An option is chosen with the hands that suit it, so how it fares is partly their doing."
    counts = {bot: min(study.count(setup, bot), FOLLOWED[setup.unit]) for bot in bots}
    return [Figure(key, chart, reading, counts, setup.unit, is_table=True) for key, chart in charts.items()]


# Decisions


def _cost(study: Study, setup: Setup, bot: str, kind: str) -> Moments:
    """Measures what a bot loses by making one kind of decision at random, among the main bot's kind."""
    return duel(study, setup, bot, study.bots.main, baseline=with_change(bot, f"{kind}=random"))


def _decisions(study: Study, unit: Unit) -> list[tuple[str, str]]:
    """Lists each kind of decision that offers a choice, with the part in which it does.

    A kind that the pilot did not see may only be rare, unless it belongs to another part.
    """
    found = []
    for (part, setup), kind in product(study.parts_of(unit).items(), study.game.decisions):
        moves = (move for deal in pilot(study, study.parts.get(part, study.deals)) for move in deal.moves)
        is_seen = any(move.decision == kind.name and move.choices > 1 for move in moves)
        if not kind.chance and (is_seen or (not part and _cost(study, setup, study.bots.main, kind.name).squares)):
            found.append((kind.name, part))
    return found


def _named(kind: str, part: str) -> str:
    return ("card play" if kind == "play" else f"“{kind}”") + wording.in_part(part)


def choices_section(study: Study) -> Section:
    """A bot that searches is slow, so it tries only the decision that costs the first bot most."""
    unit = study.units[0]
    parts, decisions = study.parts_of(unit), _decisions(study, unit)
    if not decisions:
        return Section(QUESTION, Finding("No.", "No deal offered a choice"))
    bots = [bot for bot in study.judges(unit) if bot != "random"]  # which has no care to lose

    def cost_of(case: tuple[str, str], bot: str) -> Moments:
        return _cost(study, parts[case[1]], bot, case[0])

    dearest = max(decisions, key=lambda case: cost_of(case, bots[0]).estimate().low)
    tried = {bot: [dearest] if study.setup.with_bots([bot]).searches else decisions for bot in bots[1:]}
    costs = {(case, bot): cost_of(case, bot) for bot in bots for case in tried.get(bot, decisions)}
    least = {case: negligible_gain(study, parts[case[1]]) for case in decisions}
    verdicts = {(case, bot): judged(cost.estimate, len(decisions), least[case]) for (case, bot), cost in costs.items()}
    mattering = {case for (case, _), verdict in verdicts.items() if verdict != "negligible"}
    idle = [_named(*case) for case in decisions if case not in mattering]

    def reading(bot: str) -> Reading:
        cost, answer = costs[dearest, bot].estimate(), wording.NOT_KNOWN
        if all(verdicts[case, bot] == "negligible" for case in tried.get(bot, decisions)):
            answer = "Hardly."
        elif verdicts[dearest, bot] == "material" and cost.low > 0:
            answer = "Yes."
        return Reading(answer, cost)

    setup, readings = parts[dearest[1]], {bot: reading(bot) for bot in bots}
    cost = wording.amount(setup, readings[bots[0]].estimate)
    detail = f"A {wording.competitor(setup)} that leaves {_named(*dearest)} to chance loses {cost}"
    finding = Finding.tried(readings, detail, least[dearest])
    warnings = _option_warnings(study)
    if idle:
        warnings.append(f"Idle: it costs next to nothing to leave {text.listing(idle, 'or')} to chance.")
    if finding.answer == "Yes.":
        finding = replace(finding, answer="Yes, but not all." if warnings else f"Yes, {_named(*dearest)} most.")
    cells = {(_named(*case), bot): cost.estimate() for (case, bot), cost in costs.items()}
    figure = Figure(
        key=f"decisions-{unit}",
        chart=wording.gain_chart("cost of choosing at random", setup, cells),
        reading="",
        counts={bot: cost.count for (_, bot), cost in costs.items()},
        unit=unit,
        is_table=True,
    )
    return Section(QUESTION, finding, [figure, *_option_figures(study)], warnings)
