"""`audit` says how far a bot can be trusted."""

from typing import Unpack

from simcards.analyses.audit.challenge import USUAL_DEALS, run_audit
from simcards.analyses.audit.output import AuditResult
from simcards.analyses.counts import FRESH
from simcards.catalog.setup import Bots
from simcards.catalog.specs import ALLIED, LEARNED, RESPONSE
from simcards.commands.request import Flags, count_of, either, request, start_of
from simcards.present.result import check_plot
from simcards.support.errors import InputError
from simcards.support.files import PathLike


def audit(game: str, *, bots: Bots = LEARNED, plot: PathLike | None = None, **flags: Unpack[Flags]) -> AuditResult:
    """Sets challengers on one bot, which sits in all the other seats. `deals` or `matches` is how many each plays."""
    asked = request(game, flags, bots)
    setup, count = asked.setup, count_of(flags, asked.setup.unit)
    if len(set(setup.bots)) > 1:
        raise InputError("`audit` judges one bot at a time, so give just one in --bots.")
    if ALLIED in setup.policies:
        raise InputError("`allied` needs rivals of another kind, so it cannot be audited. Audit `learned`.")
    if RESPONSE in setup.policies:
        raise InputError(f"`{RESPONSE}` is one of the challengers, so it cannot be audited. Audit `learned`.")
    if either(flags, "hands"):
        raise InputError("a bot is judged on every hand, so `audit` takes no --hand.")
    start = start_of(flags, FRESH + (count or USUAL_DEALS))
    check_plot(plot)
    return AuditResult(run_audit(setup, start, count, asked.schedule)).plot(plot)
