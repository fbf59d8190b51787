"""A tournament as JSON, text and charts."""

from simcards.analyses import seating
from simcards.analyses.duel import contests_output
from simcards.analyses.duel.tournament import Cell, Tournament
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, CrossTable, Point
from simcards.stats.estimates import Estimate
from simcards.support.json_types import JsonObject

OWN_FIELD = Estimate(0, 0, 0)  # a bot's edge over itself


def cell_rows(played: Tournament) -> list[JsonObject]:
    return [{"hero": hero, "field": field, **edge.to_dict()} for (hero, field), edge in played.cells.items()]


def ranking_rows(played: Tournament) -> list[JsonObject]:
    return [{"bot": bot, **edge.to_dict()} for bot, edge in played.ranking.items()]


def as_json(played: Tournament) -> JsonObject:
    cells: list[JsonObject] = [
        {"hero": hero, "field": field, "edge": edge.to_dict()} for (hero, field), edge in played.cells.items()
    ]
    ranking: list[JsonObject] = [
        {"rank": rank, "bot": bot, "cheats": label(bot) != bot, "edge": edge.to_dict()}
        for rank, (bot, edge) in enumerate(played.ranking.items(), 1)
    ]
    return contests_output.header(played.setup, played.numbers) | {
        "cells": cells,
        "ranking": ranking,
        "cycles": played.cycles,
    }


def heading(played: Tournament) -> str:
    return contests_output.heading(played.setup, played.numbers)


def _finding(played: Tournament) -> str:
    sentence = f"{label(next(iter(played.ranking)))} ranks first"
    if played.rivals:
        sentence += f", but is not clearly ahead of {text.listing([label(bot) for bot in played.rivals])}"
    return sentence


def _cross_table(played: Tournament) -> str:
    def shown(cell: Cell) -> str:
        if cell.hero == cell.field:
            return "-"
        return text.quoted(played.cells[cell], percent=played.setup.in_match, signed=True)

    bots = list(played.ranking)
    rows = []
    for hero in bots:
        rows.append([label(hero), *(shown(Cell(hero, field)) for field in bots)])
    return text.table(["", *map(label, bots)], rows)


def _ranking_table(played: Tournament) -> str:
    rows = [
        [rank, label(bot), *text.mean_and_range(edge, percent=played.setup.in_match, signed=True)]
        for rank, (bot, edge) in enumerate(played.ranking.items(), 1)
    ]
    return text.table(["rank", "bot", "mean edge", "95% interval"], rows, left=2)


def _cycle_line(cycle: list[str]) -> str:
    ring = " > ".join(label(bot) for bot in (*cycle, cycle[0]))
    return f"Cycle: each gains in a field of the next: {ring}"


def as_text(played: Tournament) -> str:
    unit = contests_output.gain_unit(played.setup.unit)
    seated = ", where a hero takes a whole side" if seating.has_partners(played.setup.sides) else ""
    paragraphs = [
        heading(played),
        f"Edge of each hero (row) in each field (column), in {unit}, with 95% intervals{seated}:",
        _cross_table(played),
        _ranking_table(played),
        "\n".join([f"{_finding(played)}.", *map(_cycle_line, played.cycles)]),
    ]
    return "\n\n".join(paragraphs)


def charts(played: Tournament) -> list[Chart | CrossTable]:
    unit, percent = contests_output.gain_unit(played.setup.unit), played.setup.in_match
    points = tuple(Point(label(bot), edge) for bot, edge in played.ranking.items())
    axis = f"mean edge over all fields, in {unit}, with 95% intervals"
    ranking = Chart(_finding(played), axis, points, percent=percent, reference=0)

    names = tuple(map(label, played.ranking))
    cells = {(label(hero), label(field)): edge for (hero, field), edge in played.cells.items()}
    hero, field = max(cells, key=lambda pair: cells[pair].mean)
    title = f"The largest edge measured is that of {hero} among {field} players"
    diagonal = {(name, name): OWN_FIELD for name in names}
    return [ranking, CrossTable(title, f"edge, in {unit}", names, cells | diagonal, percent=percent)]
