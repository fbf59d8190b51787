"""What `check` found, as JSON and text."""

from simcards.analyses.replay.checking import Ruling
from simcards.catalog.setup import SCHEMA
from simcards.support.json_types import JsonObject


def as_json(ruling: Ruling) -> JsonObject:
    setup = ruling.setup
    found: JsonObject = {
        "record": ruling.record,
        "schema": SCHEMA,
        "game": setup.game,
        "players": setup.players,
        "rules": dict(setup.rules),
        "unit": setup.unit,
        "legal": ruling.error is None,
    }
    if ruling.error is not None:
        return found | {"error": ruling.error}
    if setup.in_match:
        found |= {"totals": ruling.scores, "winners": ruling.winners}
    return found | {"scores": ruling.scores}


def _listed(numbers: list[int] | None) -> str:
    return ", ".join(map(str, numbers or []))


def as_text(ruling: Ruling) -> str:
    subject = f"record {ruling.record} ({ruling.setup.game} {ruling.setup.unit})"
    if ruling.error is not None:
        return f"{subject} breaks a rule: {ruling.error}."
    if ruling.setup.in_match:
        return f"{subject} is legal: totals {_listed(ruling.scores)}; winners {_listed(ruling.winners)}."
    return f"{subject} is legal: scores {_listed(ruling.scores)}."
