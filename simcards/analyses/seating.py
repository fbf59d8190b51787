"""Phrases for seats and sides."""

from collections.abc import Iterable, Sequence

from simcards.catalog.description import Side
from simcards.present import text
from simcards.support.json_types import JsonObject


def seats(side: Side) -> str:
    """Like "seat 1" or "seats 0 and 2"."""
    return f"{'seat' if len(side) == 1 else 'seats'} {text.listing([str(seat) for seat in side])}"


def subject(side: Side) -> str:
    """The same in the singular, for a sentence: "seat 1" or "the side of seats 0 and 2"."""
    return seats(side) if len(side) == 1 else f"the side of {seats(side)}"


def has_partners(sides: Iterable[Side]) -> bool:
    return any(len(side) > 1 for side in sides)


def noun(sides: Iterable[Side]) -> str:
    """What is being compared."""
    return "side" if has_partners(sides) else "seat"


def sides_line(sides: Sequence[Side]) -> str:
    """Empty if no seat has a partner."""
    return f"Sides: {' against '.join(map(seats, sides))}." if has_partners(sides) else ""


def sides_json(sides: Sequence[Side]) -> JsonObject:
    """Empty if no seat has a partner."""
    return {"sides": [list(side) for side in sides]} if has_partners(sides) else {}


def with_sides(heading: str, sides: Sequence[Side]) -> str:
    return f"{heading}\n{sides_line(sides)}".rstrip()
