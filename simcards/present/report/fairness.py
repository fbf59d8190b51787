"""Is it fair?"""

from simcards.experiments.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE, WIN
from simcards.experiments.report.fairness import SeatResult, Seats
from simcards.experiments.report.game import GameReport
from simcards.present import seating, text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Figure, Section, finding_of, games_each, in_every_seat, in_part
from simcards.present.simulation import even_share
from simcards.run.setup import PLURAL, Setup


def _subject(seats: Seats) -> str:
    if seats.outcome == WIN:
        return f"share of {PLURAL[seats.unit]} won"
    return "mean total in a match" if seats.unit == "match" else "mean score in a deal"


def _noun(seats: Seats) -> str:
    return seating.noun(result.side for result in seats.results)


def _title(seats: Seats) -> str:
    subject, uneven, compared = _subject(seats), seats.most_uneven, f"{_noun(seats)}s"
    if uneven:
        size = text.quoted(uneven.advantage * 100 if seats.outcome == WIN else uneven.advantage, signed=True)
        return (
            f"{compared.capitalize()} differ materially in {subject}: "
            f"among {uneven.bot} players{in_part(uneven.part)}, "
            f"{seating.subject(uneven.side)} is {size} points from the table's mean"
        )
    if seats.all_negligible:
        return f"{compared.capitalize()} differ only negligibly in {subject}"
    return f"No material difference between {compared} is shown in {subject}, though this sample cannot rule one out"


def _point(result: SeatResult) -> Point:
    seats = seating.seats(result.side)
    label = f"{result.part}: {seats}" if result.part else seats
    return Point(label, result.estimate, result.bot, result.verdict)


def _chart(seats: Seats, setup: Setup) -> Chart:
    points = tuple(map(_point, seats.results))
    if seats.outcome == WIN:
        unit = f"% of {PLURAL[seats.unit]} won (dashed: an even share)"
        return Chart(_title(seats), unit, points, percent=True, reference=even_share(points))
    scored = "penalty points" if setup.edition.game.low_wins else "points"
    return Chart(_title(seats), f"{scored} a {seats.unit}", points)


def _reading(seats: Seats, looks: int) -> str:
    if seats.outcome == WIN:
        threshold = f"{100 * MATERIAL_SHARE:g} point of win share"
    else:
        threshold = f"{MATERIAL_DEVIATIONS} standard deviations"
    return (
        f"Each {_noun(seats)}'s {_subject(seats)}; seat 0 deals first. A {_noun(seats)}'s difference from the table's "
        f"mean is material only if its interval, widened for all {looks} such differences on this page, clears "
        f"{threshold}, and negligible only if it stays within that."
    )


def fairness_section(report: GameReport) -> Section:
    figures, about_wins = [], []
    for seats in report.fairness.seats:
        figure = Figure(
            key=f"{seats.unit}-{seats.outcome}",
            chart=_chart(seats, report.setup),
            reading=_reading(seats, report.fairness.looks),
            bots=in_every_seat(*seats.counts),
            count=games_each(seats.counts.values(), seats.unit),
        )
        figures.append(figure)
        if seats.outcome == WIN:
            about_wins.append(figure)
    return Section("Is it fair?", finding_of(*about_wins), figures)
