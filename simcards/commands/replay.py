"""`replay` shows games move by move, and `check` holds recorded ones to the rules."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Unpack

from simcards.analyses.counts import check_replayed, usual_count
from simcards.analyses.replay.checking import CheckResult, rulings
from simcards.analyses.replay.replay import Played, ReplayResult, played_from, played_games
from simcards.catalog.setup import Bots
from simcards.commands.request import Flags, Plugins, Request, count_of, plugins_of, request
from simcards.present import text
from simcards.records.reading import Records
from simcards.scheduler.logs import DEALS_IN_A_LOG, LOG_ROOM
from simcards.scheduler.play import play

log = logging.getLogger("simcards")


def _kept_games(asked: Request, where: str) -> Iterator[Played]:
    """Yields the games that `where` keeps. Without a count, that is the first that a usual run would keep.

    Each is played again to log its moves, and must then still be one that `where` keeps.
    """
    from simcards.analyses.simulate.questions import kept_numbers
    from simcards.query import parse_condition, setup_columns
    from simcards.scheduler.frames import as_frame

    setup, numbers = asked.setup, asked.numbers(usual_count([asked.setup]))
    condition = parse_condition("--where", where, setup_columns(setup))
    most = count_of(asked.flags, setup.unit) or 1
    number = None
    for number in islice(kept_numbers(setup, condition, numbers, asked.schedule), most):
        game = range(number, number + 1)
        batch = play(setup, game, rows=True, log=LOG_ROOM * DEALS_IN_A_LOG)
        check_replayed([number], condition.matching(as_frame(setup, game, batch.rows))[setup.unit].to_list())
        yield from played_from(setup, number, batch.logs)
    if number is None:
        log.warning(f"--where keeps none of {text.games(len(numbers), setup.unit)}. Try more with --{setup.units}.")


def replayed(game: str, bots: Bots, where: str | None, flags: Flags) -> Iterator[Played]:
    """Yields the games one at a time, so that the command line can print any number of them."""
    asked = request(game, flags, bots)
    if where is not None:
        return _kept_games(asked, where)
    return played_games(asked.setup, asked.numbers(1), asked.schedule)


def replay(game: str, *, bots: Bots = "random", where: str | None = None, **flags: Unpack[Flags]) -> ReplayResult:
    """Shows the very games that `simulate` counts with the same arguments: one, unless more are asked for."""
    return ReplayResult(list(replayed(game, bots, where, flags)))


def check_each(source: Records, plugins: Plugins) -> Iterator[CheckResult]:
    """Yields a result for each record as it is read, so that the command line can check any number of them."""
    for ruling in rulings(source, plugins_of({"plugins": plugins})):
        yield CheckResult([ruling])


def check(source: Records, *, plugins: Plugins = None, plugin: Plugins = None) -> CheckResult:
    """Checks the records in a file, or a record, or a list of them, against the rules."""
    return CheckResult(list(rulings(source, plugins_of({"plugins": plugins, "plugin": plugin}))))
