"""A duel as JSON, text and charts."""

from simcards.analyses import seating
from simcards.analyses.duel import contests_output
from simcards.analyses.duel.duel import Duel, Gains, Sorting
from simcards.analyses.simulate import questions_output
from simcards.analyses.simulate.questions_output import cell, one_line
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate
from simcards.support.json_types import JsonObject


def _edge_by_seat(gains: Gains) -> list[tuple[int, Estimate]]:
    by_seat = {seat: edge for seats, edge in gains.edge_by_seats.items() for seat in seats}
    return sorted(by_seat.items())


def seat_rows(duel: Duel) -> list[JsonObject]:
    return [{"seat": seat, **edge.to_dict()} for seat, edge in _edge_by_seat(duel.gains)]


def group_rows(duel: Duel) -> list[JsonObject]:
    """The edge in each."""
    return [{"value": value, "count": gains.count, **gains.edge.to_dict()} for value, gains in duel.groups]


def _gains_json(gains: Gains) -> JsonObject:
    return {
        "count": gains.count,
        "edge": gains.edge.to_dict(),
        "lead": gains.lead.to_dict(),
        "seats": [{"seat": seat, "edge": edge.to_dict(), **edge.to_dict()} for seat, edge in _edge_by_seat(gains)],
    }


def _questions_json(duel: Duel) -> JsonObject:
    found = questions_output.precision_json(duel.precision)
    if duel.where:
        found |= {"where": duel.where.text, "played": len(duel.numbers)}
    if duel.by:
        found |= {
            "by": duel.by.text,
            "groups": [{"value": value, **_gains_json(gains)} for value, gains in duel.groups],
        }
    if duel.sortings:
        found |= {"swayed": {one.flag.removeprefix("--"): one.swayed for one in duel.sortings}, "notes": notes(duel)}
    return found


def as_json(duel: Duel) -> JsonObject:
    played = duel.contest
    bots = {"hero": played.hero, "field": played.field, "baseline": played.baseline, "ally": played.ally}
    return {
        **contests_output.header(played.setup, duel.numbers),
        **bots,
        "seat": played.seat,
        "cheats": [name for name in dict.fromkeys(bots.values()) if name and label(name) != name],
        **_gains_json(duel.gains),
        **_questions_json(duel),
    }


def heading(duel: Duel) -> str:
    lines = [contests_output.heading(duel.contest.setup, duel.numbers)]
    if duel.where:
        lines.append(questions_output.kept_line(duel.where.text, duel.gains.count))
    return "\n".join(lines + questions_output.precision_lines(duel.precision, "the interval of the edge"))


def _what_it_saw(duel: Duel, sorting: Sorting) -> str:
    contest = duel.contest
    if not sorting.reads_play:
        return f"{sorting.flag} saw only what was dealt, which is the same for the hero and the baseline."
    saw = f"{sorting.flag} saw the game with {label(contest.field)} in every seat"
    if not sorting.swayed:
        return f"{saw}. The games that were measured always gave it the same answer."
    edge = "edges of the groups" if sorting is duel.by else "edge"
    return (
        f"{saw}, not the hero's own. In {text.games(sorting.swayed, contest.setup.unit)} the games that were measured "
        f"gave it another answer, so the {edge} may be biased: where "
        "one game went badly any other tends to go better, and the other way round. For a fair split, ask about "
        "what comes before the hero's first move, as held() does."
    )


def notes(duel: Duel) -> list[str]:
    """Whose game `--where` and `--by` saw, and what follows from that."""
    found = []
    for sorting in duel.sortings:
        found.append(_what_it_saw(duel, sorting))
        if sorting.reads_cards and not sorting.names_hero and len(duel.contest.hero_seats) > 1:
            found.append(f"The hero took each seat in turn. For its own hand, write held(hero, …) in {sorting.flag}.")
    if len(duel.contest.hero_seats) > 1 and any(sorting.names_hero for sorting in duel.sortings):
        found.append(
            f"A count is of the {duel.contest.setup.units} that fit with the hero in at least one of its seats."
        )
    return found


def _verdict(duel: Duel) -> str:
    if duel.may_be_biased:
        return "gets no verdict, since --where depends on the play"
    if duel.gains.edge.low > 0:
        return "gains"
    if duel.gains.edge.high < 0:
        return "loses"
    return "shows no clear difference"


def _finding(duel: Duel) -> str:
    subject = contests_output.line_up(duel.contest)
    closing_comma = "," if "," in subject else ""
    scope = " on average over the groups" if duel.by and not duel.may_be_biased else ""
    return f"{subject}{closing_comma} {_verdict(duel)}{scope}"


def _points(duel: Duel) -> tuple[Point, ...]:
    sides, gains = duel.contest.setup.sides, duel.gains
    rivals = "side" if len(sides) == 2 and seating.has_partners(sides) else f"{seating.noun(sides)}s"
    by_seats = (Point(f"edge in {seating.seats(seats)}", edge) for seats, edge in gains.edge_by_seats.items())
    return Point("edge", gains.edge), Point(f"lead over the other {rivals}", gains.lead), *by_seats


def _figures(duel: Duel, estimate: Estimate) -> tuple[str, str]:
    return text.mean_and_range(estimate, percent=duel.contest.setup.in_match, signed=True)


def _group_table(duel: Duel, by: Sorting) -> str:
    head = [one_line(by.text), duel.contest.setup.units, "edge", "95% interval"]
    rows = [[cell(value), f"{gains.count:,}", *_figures(duel, gains.edge)] for value, gains in duel.groups]
    return text.table(head, rows)


def as_text(duel: Duel) -> str:
    if not duel.gains.count:
        return f"{heading(duel)}\n\nNo {duel.contest.setup.unit} matches."
    unit = "win share" if duel.contest.setup.in_match else "points a deal"
    rows = [[point.label, *_figures(duel, point.estimate)] for point in _points(duel)]
    parts = [heading(duel), f"{_finding(duel)}."]
    if duel.gains.never_differed and duel.contest.hero != duel.contest.baseline:
        parts.append(contests_output.NEVER_DIFFERED)
    if duel.by:
        parts.append(_group_table(duel, duel.by))
    parts.append(text.table(["positive is better for the hero", unit, "95% interval"], rows))
    if duel.sortings:
        parts.append("\n".join(notes(duel)))
    return "\n\n".join(parts)


def caption(duel: Duel) -> str:
    return "\n".join([heading(duel), *notes(duel), "Lines are 95% intervals."])


def charts(duel: Duel) -> list[Chart]:
    """None if no game is kept."""
    setup = duel.contest.setup
    unit = f"the hero's gain in {contests_output.gain_unit(setup.unit)} (more is better)"
    drawn = [Chart(_finding(duel), unit, _points(duel), percent=setup.in_match, reference=0)]
    if duel.by:
        groups, aside = questions_output.plotted(duel.groups, lambda group: group[1].count)
        points = tuple(Point(cell(value), gains.edge) for value, gains in groups)
        title = f"The edge by {one_line(duel.by.text)}{aside}{', which may be biased' if duel.by.swayed else ''}"
        drawn.append(Chart(title, unit, points, percent=setup.in_match, reference=0))
    return drawn if duel.gains.count else []
