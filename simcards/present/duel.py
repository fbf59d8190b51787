"""A duel as JSON, text and a chart."""

from simcards.experiments.duel import Duel
from simcards.present import contests, seating, text
from simcards.present.charts import Chart, Point
from simcards.run.specs import label
from simcards.stats.estimates import Estimate
from simcards.support.json_types import JsonObject


def _edge_by_seat(duel: Duel) -> list[tuple[int, Estimate]]:
    by_seat = {seat: edge for seats, edge in duel.edge_by_seats.items() for seat in seats}
    return sorted(by_seat.items())


def seat_rows(duel: Duel) -> list[JsonObject]:
    return [{"seat": seat, **edge.to_dict()} for seat, edge in _edge_by_seat(duel)]


def as_json(duel: Duel) -> JsonObject:
    played = duel.contest
    bots = {"hero": played.hero, "field": played.field, "baseline": played.baseline, "ally": played.ally}
    return {
        **contests.header(played.setup, duel.numbers),
        **bots,
        "seat": played.seat,
        "cheats": [name for name in dict.fromkeys(bots.values()) if name and label(name) != name],
        "edge": duel.edge.to_dict(),
        "lead": duel.lead.to_dict(),
        "seats": [{"seat": seat, "edge": edge.to_dict(), **edge.to_dict()} for seat, edge in _edge_by_seat(duel)],
    }


def heading(duel: Duel) -> str:
    return contests.heading(duel.contest.setup, duel.numbers)


def _verdict(duel: Duel) -> str:
    if duel.edge.low > 0:
        return "gains"
    if duel.edge.high < 0:
        return "loses"
    return "shows no clear difference"


def _finding(duel: Duel) -> str:
    subject = contests.line_up(duel.contest)
    closing_comma = "," if "," in subject else ""
    return f"{subject}{closing_comma} {_verdict(duel)}"


def _points(duel: Duel) -> tuple[Point, ...]:
    sides = duel.contest.setup.sides
    rivals = "side" if len(sides) == 2 and seating.has_partners(sides) else f"{seating.noun(sides)}s"
    by_seats = (Point(f"edge in {seating.seats(seats)}", edge) for seats, edge in duel.edge_by_seats.items())
    return Point("edge", duel.edge), Point(f"lead over the other {rivals}", duel.lead), *by_seats


def as_text(duel: Duel) -> str:
    in_match = duel.contest.setup.in_match
    head = ["positive is better", "win share" if in_match else "points a deal", "95% interval"]
    rows = [
        [point.label, *text.mean_and_range(point.estimate, percent=in_match, signed=True)] for point in _points(duel)
    ]
    return f"{heading(duel)}\n\n{_finding(duel)}.\n\n{text.table(head, rows)}"


def chart(duel: Duel) -> Chart:
    setup = duel.contest.setup
    unit = f"{contests.gain_unit(setup.unit)}, with 95% intervals"
    return Chart(_finding(duel), unit, _points(duel), percent=setup.in_match, reference=0)
