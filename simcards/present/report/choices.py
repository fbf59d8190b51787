"""Do choices matter?"""

from collections.abc import Callable

from simcards.experiments.report.choices import Branching, Carelessness, Freedom
from simcards.experiments.report.game import GameReport
from simcards.experiments.report.presets import APPRAISAL_WORLDS
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.contests import gain_unit
from simcards.present.report.figures import (
    Figure,
    Section,
    competitor,
    finding_of,
    gain_phrase,
    in_every_seat,
    in_part,
)
from simcards.run.setup import PLURAL, Setup
from simcards.stats.estimates import Estimate

ALONG = "move of the deal"


def _carelessness_figure(found: Carelessness, bot: str, setup: Setup) -> Figure:
    unit, dearest = found.unit, found.losses.material
    title = f"No kind of decision shows a material cost in {PLURAL[unit]} when it is made at random"
    if dearest:
        cost = gain_phrase(dearest.estimate, unit)
        title = f"Making every “{dearest.subject}” decision at random costs {cost}{in_part(dearest.part)}"
    points = tuple(Point(loss.subject, loss.estimate, loss.part, loss.verdict) for loss in found.losses.each)
    return Figure(
        key=f"decisions-{unit}",
        chart=Chart(title, f"edge lost, in {gain_unit(unit)}", points, percent=unit == "match", reference=0),
        reading=f"What one {bot} {competitor(setup)} loses by making one kind of decision at random.",
        bots=f"{bot} in every other seat",
        count=text.games(found.count, unit),
    )


def _best_move_figure(report: GameReport) -> Figure:
    gains = report.choices.best_move
    best = gains.material or gains.positive
    title = "The best move shows no clear gain over an average one"
    if not any(gain.count for gain in gains.each):
        title = "No deal offered a choice, so there was no best move to find"
    elif best:
        gain = text.quoted(best.estimate)
        title = f"At one choice{in_part(best.part)}, the best move gains {gain} points over an average one"
    points = tuple(Point(gain.part or "one choice", gain.estimate, verdict=gain.verdict) for gain in gains.each)
    return Figure(
        key="best-move",
        chart=Chart(title, "points gained", points, reference=0),
        reading="The move is chosen on one sample of random playouts and measured on a fresh one, so noise cannot "
        "pose as a gain.",
        bots=f"positions from {report.sensible} play, valued by mc:{APPRAISAL_WORLDS}",
        count=f"one real choice from each of {text.games(report.choices.appraised, 'deal')}",
    )


def _curves(parts: dict[str, Branching], pick: Callable[[Freedom], Estimate]) -> tuple[Point, ...]:
    points = []
    for part, branching in parts.items():
        points += [Point(str(move), pick(freedom), part) for move, freedom in branching.by_move.items()]
    return tuple(points)


def _legal_figure(parts: dict[str, Branching], bot: str) -> Figure:
    part, last = list(parts.items())[-1]
    title = f"A player has {text.quoted(last.overall.legal)} legal moves on average{in_part(part)}"
    return Figure(
        key="legal-moves",
        chart=Chart(title, "legal moves", _curves(parts, lambda freedom: freedom.legal), along=ALONG),
        reading="The mean number of legal moves at each move that at least one deal in twenty reaches.",
        bots=in_every_seat(bot),
        count=text.games(last.count, "deal"),
    )


def _forced_figure(parts: dict[str, Branching], bot: str) -> Figure:
    part, last = list(parts.items())[-1]
    title = f"Forced moves are {text.quoted(last.overall.forced, percent=True)} of all{in_part(part)}"
    return Figure(
        key="forced-moves",
        chart=Chart(title, "% forced", _curves(parts, lambda freedom: freedom.forced), percent=True, along=ALONG),
        reading="How often only one move is legal.",
        bots=in_every_seat(bot),
        count=text.games(last.count, "deal"),
    )


def choices_section(report: GameReport) -> Section:
    """A figure is left out if the game has no decision to make carelessly, or no move to count."""
    choices, bot = report.choices, report.sensible
    costs = [_carelessness_figure(found, bot, report.setup) for found in choices.carelessness if found.losses.each]
    best_move = _best_move_figure(report)
    with_moves = {part: branching for part, branching in choices.branching.items() if branching.by_move}
    counts = [_legal_figure(with_moves, bot), _forced_figure(with_moves, bot)] if with_moves else []
    lead = costs[0] if costs else best_move
    return Section("Do choices matter?", finding_of(lead, *counts[-1:]), [*costs, best_move, *counts])
