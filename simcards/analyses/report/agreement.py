"""Whether what one competent bot shows is also what another does."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from simcards.analyses.report.presets import SMALL_SEARCH
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.stats.estimates import Estimate

# "joint" is for a measure that takes both bots at once.
Agreement = Literal["holds", "differs", "unsure", "joint"]


class Bots(NamedTuple):
    main: str  # whose play is measured
    second: str  # with which each finding is tried again


def competent_bots(setup: Setup, main: str) -> Bots:
    """The second bot is one that came by its play in another way. All bots that are taught share some quirks."""
    main = setup.bot_name(main)
    if not setup.with_bots([main]).policies:
        return Bots(main, LEARNED)
    return Bots(main, "heuristic" if setup.definition.bot_number("heuristic") else SMALL_SEARCH)


def of_answers(first: object | None, second: object | None) -> Agreement:
    """An answer is None where the games cannot tell."""
    if first is None or second is None:
        return "unsure"
    return "holds" if first == second else "differs"


def of_all(parts: Iterable[Agreement]) -> Agreement:
    """For a finding that says several things."""
    found = set(parts)
    if "differs" in found:
        return "differs"
    return "holds" if found == {"holds"} else "unsure"


def sure_sign(estimate: Estimate) -> int | None:
    if estimate.low > 0:
        return 1
    return -1 if estimate.high < 0 else None


def material_sign(estimate: Estimate, verdict: str) -> int | None:
    """From a verdict of `materiality`: 0 for a negligible difference, and None for one that is not resolved."""
    return {"material": sure_sign(estimate), "negligible": 0}.get(verdict)
