"""Phrases and headings for a contest between bots."""

from simcards.analyses import seating
from simcards.analyses.duel.contests import Contest
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.model.options import Unit
from simcards.present import text
from simcards.support.json_types import JsonObject

NEVER_DIFFERED = (
    "The hero gained exactly nothing in every game, so it may have played just like the bot that it replaced. "
    "Check that what sets it apart can apply with these rules."
)


def gain_unit(unit: Unit) -> str:
    return "points of match win share" if unit == "match" else "points a deal"


def line_up(contest: Contest) -> str:
    """Who sits where."""
    phrase = f"{label(contest.hero)} in place of {label(contest.baseline)}"
    partnered = seating.has_partners(contest.side_of(seats[0]) for seats in contest.hero_seats)
    if contest.seat is not None:
        phrase += f" in seat {contest.seat}"
    elif seating.has_partners(contest.hero_seats):
        phrase += " on a whole side"
    if partnered and (contest.ally or contest.seat is not None):
        phrase += f", with {label(contest.ally or contest.field)} as its partner"
    elif contest.ally:
        phrase += f", with one {label(contest.ally)} ally"
    if contest.ally or contest.baseline != contest.field:
        phrase += f", among {label(contest.field)} players"
    return phrase


def header(setup: Setup, numbers: range) -> JsonObject:
    return setup.header(len(numbers), numbers.start) | seating.sides_json(setup.sides)


def heading(setup: Setup, numbers: range) -> str:
    """What was played. A gain is good when it is positive, so this does not say whether low scores win."""
    return seating.with_sides(text.heading(setup.title, header(setup, numbers), low_wins=False), setup.sides)
