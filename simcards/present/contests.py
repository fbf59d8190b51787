"""Words for a contest between bots."""

from simcards.experiments.contests import Contest
from simcards.present import text
from simcards.run.setup import Setup
from simcards.run.specs import label
from simcards.stats.estimates import Estimate


def gain_unit(setup: Setup) -> str:
    return "points of match win share" if setup.in_match else "points a deal"


def gain_words(estimate: Estimate, setup: Setup) -> str:
    return f"{text.quoted(estimate * (100 if setup.in_match else 1))} {gain_unit(setup)}"


def line_up(contest: Contest) -> str:
    """Who sits where."""
    words = f"{label(contest.hero)} in place of {label(contest.baseline)}"
    words += "" if contest.seat is None else f" in seat {contest.seat}"
    words += f", with one {label(contest.ally)} ally" if contest.ally else ""
    return words + (
        f", among {label(contest.table.bots[0])} players"
        if contest.ally or contest.baseline != contest.table.bots[0]
        else ""
    )
