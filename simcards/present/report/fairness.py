"""Is it fair?"""

from simcards.experiments.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE, WIN
from simcards.experiments.report.fairness import SeatResult, Seats
from simcards.experiments.report.game import GameReport
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.present.report.figures import Figure, Section, finding_of, games_each, in_every_seat, in_part
from simcards.run.setup import PLURAL, Setup


def _subject(seats: Seats) -> str:
    if seats.outcome == WIN:
        return f"share of {PLURAL[seats.unit]} won"
    return "mean total in a match" if seats.unit == "match" else "mean score in a deal"


def _title(seats: Seats) -> str:
    subject, uneven = _subject(seats), seats.most_uneven
    if uneven:
        size = text.quoted(uneven.advantage * 100 if seats.outcome == WIN else uneven.advantage, signed=True)
        return (
            f"Seats differ materially in {subject}: among {uneven.bot} players{in_part(uneven.part)}, "
            f"seat {uneven.seat} is {size} points from the table's mean"
        )
    if seats.all_negligible:
        return f"Seats differ only negligibly in {subject}"
    return f"No material difference between seats is shown in {subject}, though this sample cannot rule one out"


def _point(result: SeatResult) -> Point:
    label = f"{result.part}: seat {result.seat}" if result.part else f"seat {result.seat}"
    return Point(label, result.estimate, result.bot, result.verdict)


def _chart(seats: Seats, setup: Setup) -> Chart:
    points = tuple(map(_point, seats.results))
    if seats.outcome == WIN:
        unit = f"% of {PLURAL[seats.unit]} won (dashed: an even share)"
        return Chart(_title(seats), unit, points, percent=True, reference=1 / setup.players)
    scored = "penalty points" if setup.edition.game.low_wins else "points"
    return Chart(_title(seats), f"{scored} a {seats.unit}", points)


def _reading(seats: Seats, looks: int) -> str:
    if seats.outcome == WIN:
        threshold = f"{100 * MATERIAL_SHARE:g} point of win share"
    else:
        threshold = f"{MATERIAL_DEVIATIONS} standard deviations"
    return (
        f"Each seat's {_subject(seats)}; seat 0 deals first. A seat's difference from the table's mean is material "
        f"only if its interval, widened for all {looks} such differences on this page, clears {threshold}, and "
        "negligible only if it stays within that."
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
