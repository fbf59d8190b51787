"""Do choices matter?"""

from collections.abc import Callable

from simcards.analyses.report.choices import Branching, Carelessness, Freedom
from simcards.analyses.report.gains import Gain, foremost
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.presets import APPRAISAL_WORLDS
from simcards.analyses.report.sections import phrases
from simcards.analyses.report.sections.figures import Check, Figure, Finding, Section
from simcards.analyses.report.sections.phrases import competitor, in_every_seat, in_part
from simcards.analyses.report.sections.skill import ANSWERS
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate

ALONG = "move of the deal"
NO_CHOICE = "No deal offered a choice"


def _dearest(found: Carelessness, report: GameReport) -> tuple[Gain, str]:
    """And the bot whose loss it is. Random play has no care to lose."""
    main, second = report.bots
    return (foremost(found.losses[second]), second) if main == "random" else (found.checked.main, main)


def _carelessness_title(found: Carelessness, report: GameReport) -> str:
    (dearest, bot), unit = _dearest(found, report), found.unit
    does = "plays its cards" if dearest.subject == "play" else f"makes every “{dearest.subject}” decision"
    return (
        f"A {competitor(report.setup)} that {does} at random "
        f"{phrases.gains(dearest.estimate * -1, unit, report.setup)}{in_part(dearest.part)}"
        f"{phrases.caveat(dearest, unit)}{phrases.other_parts(dearest, found.losses[bot])}"
    )


def _check(found: Carelessness, report: GameReport) -> Check:
    if report.bots.main == "random":
        return phrases.only_second(report.bots)
    second = f"it {phrases.gains(found.checked.second.estimate * -1, found.unit, report.setup)}"
    return phrases.checked(report.bots, found.checked.agreement, second)


def _carelessness_figure(found: Carelessness, report: GameReport) -> Figure:
    unit, points = found.unit, []
    for bot, losses in found.losses.items():
        for loss in losses:
            name = f"{loss.part}: {loss.subject}" if loss.part else loss.subject
            points.append(Point(name, loss.estimate, label(bot), loss.verdict))
    axis = phrases.gain_axis(report.setup, unit, f"a careful {competitor(report.setup)}")
    return Figure(
        key=f"decisions-{unit}",
        chart=Chart(_carelessness_title(found, report), axis, tuple(points), percent=unit == "match", reference=0),
        reading="What it is worth to make one kind of decision as the bot would, and not at random.",
        bots=in_every_seat(*found.losses),
        count=phrases.counts_by_bot({bot: losses[0].count for bot, losses in found.losses.items()}, unit),
        check=_check(found, report),
    )


def _best_move_figure(report: GameReport) -> Figure:
    gains, setup = report.choices.best_move, report.setup
    valued = [gain for gain in gains if gain.count]
    verb = "saves" if setup.definition.game.low_wins else "gains"
    title = f"{NO_CHOICE}, so there was no best move to find"
    if valued:
        best = foremost(valued)
        title = (
            f"At one choice{in_part(best.part)}, the best move {verb} its player {text.rough(best.estimate)} "
            f"{phrases.points(setup)} over an average move{phrases.other_parts(best, valued)}"
        )
    points = tuple(Point(gain.part or "one choice", gain.estimate, verdict=gain.verdict) for gain in gains)
    return Figure(
        key="best-move",
        chart=Chart(title, f"{phrases.points(setup)} that the mover {verb} (more is better)", points, reference=0),
        reading="The move is chosen on one sample of random playouts and measured on a fresh one, so noise cannot "
        "pose as a gain.",
        bots=f"positions from {label(report.bots.main)} play, valued by mc:{APPRAISAL_WORLDS}",
        count=f"one real choice from each of {text.games(report.choices.appraised, 'deal')}",
        constant=not valued or len(points) == 1,
    )


def _curves(parts: dict[str, Branching], pick: Callable[[Freedom], Estimate]) -> tuple[Point, ...]:
    points = []
    for part, branching in parts.items():
        points += [Point(str(move), pick(freedom), part) for move, freedom in branching.by_move.items()]
    return tuple(points)


def _branching_figures(parts: dict[str, Branching], bot: str) -> list[Figure]:
    legal = phrases.over_parts({part: found.overall.legal for part, found in parts.items()})
    forced = phrases.over_parts({part: found.overall.forced for part, found in parts.items()}, percent=True)
    legal_curves, forced_curves = _curves(parts, lambda free: free.legal), _curves(parts, lambda free: free.forced)
    legal_chart = Chart(f"The mean number of legal moves is {legal}", "legal moves", legal_curves, along=ALONG)
    forced_chart = Chart(f"The share of forced moves is {forced}", "% forced", forced_curves, percent=True, along=ALONG)
    bots, count = in_every_seat(bot), text.games(min(found.count for found in parts.values()), "deal")
    constant = all(found.constant for found in parts.values())
    reading = "At each move that at least one deal in twenty reaches."
    return [
        Figure("legal-moves", legal_chart, reading, bots, count, constant=constant),
        Figure("forced-moves", forced_chart, "How often only one move is legal.", bots, count, constant=constant),
    ]


def _finding(report: GameReport) -> Finding:
    if not report.choices.carelessness:
        return Finding("No.", f"{NO_CHOICE}.")
    found = report.choices.carelessness[0]
    (dearest, _), detail = _dearest(found, report), f"{_carelessness_title(found, report)}."
    return phrases.finding(ANSWERS[dearest.sign], detail, _check(found, report), text.games(dearest.count, found.unit))


def choices_section(report: GameReport) -> Section:
    """A figure is left out if the game has no decision to make carelessly, or no move to count."""
    costs = [_carelessness_figure(found, report) for found in report.choices.carelessness]
    with_moves = {part: branching for part, branching in report.choices.branching.items() if branching.by_move}
    counts = _branching_figures(with_moves, report.bots.main) if with_moves else []
    return Section("Do choices matter?", _finding(report), [*costs, _best_move_figure(report), *counts])
