"""What the summary of a stored run adds to its answers: some JSON, and CSV."""

import re

import polars as pl

from simcards.analyses.simulate import answers_output as shown
from simcards.analyses.simulate import simulation_output
from simcards.analyses.simulate.answers import Answers
from simcards.support.json_types import JsonObject

_FORMULA_START = r"^([=+@\t\r-])"


def seats_json(answers: Answers) -> list[JsonObject]:
    """A row for each seat, or for each group and seat."""
    if answers.by is None:
        whole = answers.whole
        return [{"count": whole.count} | seat for seat in simulation_output.seats_json(whole)] if whole else []
    rows: list[JsonObject] = []
    for row in shown.group_rows(answers):
        value = row.pop("value")
        name = f"by_{answers.by}" if answers.by in row else answers.by  # a game may have a fact named `count`
        rows.append({name: value, **row})
    return rows


def as_json(answers: Answers) -> JsonObject:
    stored = {"stored": answers.played, "complete": answers.played == answers.about.count}
    return shown.as_json(answers) | {"where": answers.where, "by": answers.by, **stored}


def as_csv(rows: pl.DataFrame, *, header: bool) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe, in the header too."""
    harmless = rows.with_columns(pl.col(pl.String).str.replace(_FORMULA_START, "'$1"))
    return harmless.rename(lambda name: re.sub(_FORMULA_START, r"'\1", name)).write_csv(include_header=header).encode()
