"""The summary of a stored run as JSON, text, CSV and charts."""

import polars as pl

from simcards.experiments.summary import Group, RunSummary
from simcards.present import seating, simulation, text
from simcards.present.charts import Chart, Point
from simcards.run.description import Side
from simcards.support.json_types import JsonObject

MAX_PLOTTED = 30  # groups
_NO_GAMES: JsonObject = {"count": 0, "seats": [], "moves": None, "facts": []}
_FORMULA_START = r"^([=+@\t\r-])"


def seats_json(summary: RunSummary) -> list[JsonObject]:
    """A row for each seat, or for each group and seat."""
    if summary.by is None:
        whole = summary.whole
        return [{"count": whole.count} | seat for seat in simulation.seats_json(whole)] if whole else []
    rows: list[JsonObject] = []
    for group in summary.groups:
        figures = [{"count": group.games.count} | seat for seat in simulation.seats_json(group.games)]
        name = f"by_{summary.by}" if summary.by in figures[0] else summary.by  # a game may have a fact named `count`
        rows += [{name: group.value, **seat} for seat in figures]
    return rows


def _group_json(group: Group) -> JsonObject:
    figures = simulation.as_json(group.games)
    return {"value": group.value} | {key: figures[key] for key in _NO_GAMES}


def as_json(summary: RunSummary) -> JsonObject:
    found = simulation.as_json(summary.whole) if summary.whole else summary.about.header | _NO_GAMES
    found |= {"where": summary.where, "by": summary.by, "stored": summary.stored, "complete": summary.is_complete}
    if summary.by:
        found["groups"] = [_group_json(group) for group in summary.groups]
    return found


def heading(summary: RunSummary) -> str:
    about = summary.about
    played = text.heading(about.title, about.header | {"count": summary.stored}, about.low_wins)
    played = seating.with_sides(played, about.sides)
    return f"{played}\nWhere {summary.where}: {summary.count:,} of them" if summary.where else played


def as_text(summary: RunSummary) -> str:
    parts = [heading(summary)]
    for group in summary.groups:
        parts.append(f"{summary.by} = {group.value}: {text.games(group.games.count, summary.about.unit)}")
        parts.append(simulation.tables(group.games))
    if not summary.groups:
        parts.append(simulation.tables(summary.whole) if summary.whole else "No row matches.")
    return "\n\n".join(parts)


def as_csv(rows: pl.DataFrame, *, header: bool) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    harmless = rows.with_columns(pl.col(pl.String).str.replace(_FORMULA_START, "'$1"))
    return harmless.write_csv(include_header=header).encode()


def _group_chart(summary: RunSummary, competitors: tuple[Side, ...]) -> Chart:
    largest = sorted(summary.groups, key=lambda group: -group.games.count)[:MAX_PLOTTED]
    shown = {group.value for group in largest}
    points = tuple(
        Point(f"{summary.by} = {group.value}", group.games.seats[side[0]].score.estimate(), seating.seats(side))
        for group in summary.groups
        if group.value in shown
        for side in competitors
    )
    top = max(points, key=lambda point: point.estimate.mean)
    title = "No mean is clearly the highest"
    if all(point.estimate.high < top.estimate.low for point in points if point is not top):
        title = f"The highest mean is that of {top.series} where {top.label}"
    if len(summary.groups) > MAX_PLOTTED:
        title += f" (the {MAX_PLOTTED} largest groups)"
    return Chart(title, f"points a {summary.about.unit}, with 95% intervals", points)


def charts(summary: RunSummary) -> list[Chart]:
    """None if no row matches."""
    if summary.whole is None:
        return []
    return [_group_chart(summary, summary.whole.competitors)] if summary.by else simulation.charts(summary.whole)
