"""`report` tells whether a game is fair, and whether it rewards skill."""

from dataclasses import replace
from typing import Unpack

from simcards.analyses.counts import FRESH
from simcards.analyses.report.report import USUAL_BOT, Report, report_on, studies_of
from simcards.analyses.report.study import DEFAULT, QUICK, THOROUGH, Counts, Preset
from simcards.catalog import registry
from simcards.catalog.callables import Spec
from simcards.catalog.setup import Bots, Setup, listed_bots, make_setup
from simcards.commands.request import (
    Flags,
    Number,
    check_flags,
    count_of,
    either,
    plugins_of,
    policies_of,
    schedule_of,
    start_of,
)
from simcards.present.result import check_plot, keeping
from simcards.support.errors import InputError
from simcards.support.files import REPORT, PathLike

FEWEST_GAMES, MOST_GAMES = 20, 10_000_000
ROOM = FRESH + 10**9  # game numbers that must remain after `--start`


def _counts(usual: Counts, asked: int | None) -> Counts:
    if asked is None:
        return usual
    if not FEWEST_GAMES <= asked <= MOST_GAMES:
        raise InputError(f"a report takes {FEWEST_GAMES} to {MOST_GAMES:,} --deals or --matches.")
    return usual.capped(asked)


def _preset(flags: Flags, policies: Number | None, *, quick: bool, thorough: bool) -> Preset:
    if quick and thorough:
        raise InputError("give --quick or --thorough, not both.")
    preset = DEFAULT
    if quick:
        preset = QUICK
    elif thorough:
        preset = THOROUGH
    if policies is not None:
        preset = replace(preset, policies=policies_of(policies), extra_policies=policies_of(policies))
    deals, matches = count_of(flags, "deal"), count_of(flags, "match")
    return replace(preset, deals=_counts(preset.deals, deals), matches=_counts(preset.matches, matches))


def _setups(game: str | None, flags: Flags, *, all_games: bool) -> list[Setup]:
    plugins, rules, players = plugins_of(flags), either(flags, "rules"), flags.get("players")
    if all_games == (game is not None):
        raise InputError("name one game, or give --all.")
    if either(flags, "hands"):
        raise InputError("a report is about all deals, so it takes no --hand.")
    if all_games and (rules or players):
        raise InputError("--all shows each game as it stands, so it takes no --rule or --players.")
    names = list(registry.definitions(plugins)) if game is None else [game]
    seed, aim = flags.get("seed", 0), flags.get("aim")
    return [
        make_setup(name, unit=None, players=players, rules=rules, seed=seed, aim=aim, plugins=plugins) for name in names
    ]


def _main_bot(bots: Bots | None) -> Spec:
    names = [USUAL_BOT] if bots is None else listed_bots(bots)
    if not names or any(name != names[0] for name in names):
        raise InputError("a report measures one bot in every seat, so give --bots just one.")
    return names[0]


def report(
    game: str | None = None,
    *,
    all: bool = False,
    bots: Bots | None = None,
    out: PathLike | None = None,
    quick: bool = False,
    thorough: bool = False,
    policies: Number | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> Report:
    """Studies one game's fairness, skill, luck, choices and suspense, or sets all the games side by side.

    `bots` is the bot whose play is measured, and `policies` the number of trainings that stand behind `learned`.
    """
    check_flags(flags, Flags)
    setups = _setups(game, flags, all_games=all)
    preset = _preset(flags, policies, quick=quick, thorough=thorough)
    schedule, start = schedule_of(flags), start_of(flags, ROOM)
    studies = studies_of(setups, schedule, preset, start, _main_bot(bots))
    check_plot(plot)
    if out is not None:
        REPORT.check(out)
    result = report_on(studies, schedule, flags, all_games=all)
    if out is not None:
        with keeping(result):
            REPORT.save(out, result.to_html().encode())
    return result.plot(plot)
