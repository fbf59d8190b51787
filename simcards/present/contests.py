"""Phrases and headings for a contest between bots."""

from simcards.experiments.contests import Contest
from simcards.present import text
from simcards.run.setup import Setup
from simcards.run.specs import label
from simcards.stats.estimates import Estimate
from simcards.support.json_types import JsonObject


def gain_unit(setup: Setup) -> str:
    return "points of match win share" if setup.in_match else "points a deal"


def gain_words(estimate: Estimate, setup: Setup) -> str:
    """Like "3.4 (3.1 to 3.7) points a deal"."""
    return f"{text.quoted(estimate * (100 if setup.in_match else 1))} {gain_unit(setup)}"


def line_up(contest: Contest) -> str:
    """Who sits where."""
    phrase = f"{label(contest.hero)} in place of {label(contest.baseline)}"
    if contest.seat is not None:
        phrase += f" in seat {contest.seat}"
    if contest.ally:
        phrase += f", with one {label(contest.ally)} ally"
    if contest.ally or contest.baseline != contest.field:
        phrase += f", among {label(contest.field)} players"
    return phrase


def header(setup: Setup, numbers: range) -> JsonObject:
    return setup.header(len(numbers), numbers.start)


def heading(setup: Setup, numbers: range) -> str:
    """What was played. A gain is good when it is positive, so this does not say whether low scores win."""
    return text.heading(setup.title, header(setup, numbers), low_wins=False)
