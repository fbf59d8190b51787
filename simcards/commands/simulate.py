"""`simulate` plays many deals or matches."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.simulate.runs import Run, SimulateResult
from simcards.catalog import callables
from simcards.catalog.setup import Bots
from simcards.commands.request import Flags, Number, request
from simcards.present.result import check_plot
from simcards.support.errors import InputError
from simcards.support.files import PathLike


def simulate(
    game: str,
    *,
    bots: Bots = "random",
    where: str | None = None,
    by: str | None = None,
    mean: str | Iterable[str] | None = None,
    per: str | None = None,
    precision: Number | None = None,
    plot: PathLike | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    **flags: Unpack[Flags],
) -> SimulateResult:
    """Plays many deals or matches, and sums them up by seat. With `per="deal"`, it sums up the deals of the matches."""
    asked = request(game, flags, bots)
    setup, questions = asked.setup.with_rows_per(per), None
    if resume and out is not None and setup.has_aiming_bots and flags.get("aim") is None:
        from simcards.store.manifest import stored_aim

        setup = replace(setup, aim=stored_aim(out) or setup.aim)
    size = asked.size([setup], usual_count([setup]), precision)
    is_asked = where is not None or by is not None or mean not in (None, (), [])
    if is_asked or setup.per_deal:  # or else Polars is not even imported
        from simcards.analyses.simulate.questions import Questions
        from simcards.query import setup_columns

        questions = Questions.parse(setup_columns(setup), where, by, mean)
    if resume and out is None:
        raise InputError("--resume finishes a stored run; name its folder with --out DIR.")
    if resume and (given := [bot for bot in setup.python_bots if bot.startswith(callables.PREFIX)]):
        raise InputError(
            f"nothing shows that {given[0]} plays as it did before, so its run cannot be resumed. "
            "Declare it in a plugin with `python_bot`."
        )
    if precision is not None and out is not None:
        raise InputError(
            "a stored run has a set count, so --out cannot go with --precision. Find the count without it."
        )
    check_plot(plot)
    run = Run(setup, size, questions, asked.schedule)
    return (run.played() if out is None else run.stored(out, resume)).plot(plot)
