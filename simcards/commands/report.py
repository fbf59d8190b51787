"""`report` tells whether a game is fair, and whether it rewards skill."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import FRESH
from simcards.analyses.report import document
from simcards.analyses.report.document import Document, ReportChart
from simcards.analyses.report.game import SECTIONS, game_document
from simcards.analyses.report.overview import overview_document
from simcards.analyses.report.study import DEFAULT, QUICK, THOROUGH, Counts, Preset, Study, competent_bots
from simcards.catalog import registry
from simcards.catalog.callables import Spec
from simcards.catalog.setup import Bots, Setup, listed_bots, make_setup
from simcards.commands.request import Flags, check_flags, count_of, either, plugins_of, schedule_of, start_of
from simcards.learning import library
from simcards.present.blocks import Block
from simcards.present.result import Plottable, check_plot, frame, keeping
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import command_line, progress_bar
from simcards.support.errors import InputError
from simcards.support.files import REPORT, PathLike
from simcards.support.json_types import JsonObject
from simcards.support.parsing import named

if TYPE_CHECKING:
    import polars as pl

FEWEST_GAMES, MOST_GAMES = 20, 10_000_000
USUAL_BOT = "learned"
ROOM = FRESH + 10**9  # game numbers that must remain after `--start`


@dataclass(frozen=True, repr=False)
class Report(Plottable):
    _document: Document
    _header: JsonObject
    _command: str  # that makes it again
    _chosen: tuple[ReportChart, ...] = ()  # to plot

    @property
    def findings(self) -> list[str]:
        return self._document.findings

    @property
    def values(self) -> "pl.DataFrame":
        """The frame has a row for each number of each figure."""
        figures = self._document.figures
        return frame({"figure": one.key, **document.point_json(point)} for one in figures for point in one.points)

    def to_dict(self) -> JsonObject:
        return self._header | document.as_json(self._document)

    def to_html(self) -> str:
        return document.as_page(self._document, self._command)

    def figures(self, *keys: str) -> "Report":
        """Gives the same report, whose `plot` draws these figures. The column `figure` of `values` has their keys."""
        charts = {figure.key: figure.drawn for figure in self._document.figures}
        return replace(self, _chosen=tuple(charts[named("figure", key, charts)] for key in keys))

    def _blocks(self) -> list[Block]:
        return document.as_blocks(self._document)

    def _caption(self) -> str:
        return f"{self._document.title}. Intervals are 95%. The report's page names the bots and counts."

    def _charts(self) -> Sequence[ReportChart]:
        """Unless figures were chosen, these are the first of each section that is worth drawing."""
        drawn = ([one.drawn for one in section.figures if not one.constant] for section in self._document.sections)
        return self._chosen or [charts[0] for charts in drawn if charts]


def _counts(usual: Counts, asked: int | None) -> Counts:
    if asked is None:
        return usual
    if not FEWEST_GAMES <= asked <= MOST_GAMES:
        raise InputError(f"a report takes {FEWEST_GAMES} to {MOST_GAMES:,} --deals or --matches.")
    return usual.capped(asked)


def _preset(flags: Flags, *, quick: bool, thorough: bool) -> Preset:
    if quick and thorough:
        raise InputError("give --quick or --thorough, not both.")
    preset = DEFAULT
    if quick:
        preset = QUICK
    elif thorough:
        preset = THOROUGH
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
    seed = flags.get("seed", 0)
    return [make_setup(name, unit=None, players=players, rules=rules, seed=seed, plugins=plugins) for name in names]


def _main_bot(bots: Bots | None) -> Spec:
    names = [USUAL_BOT] if bots is None else listed_bots(bots)
    if not names or any(name != names[0] for name in names):
        raise InputError("a report measures one bot in every seat, so give --bots just one.")
    return names[0]


def _header(studies: list[Study], *, all_games: bool) -> JsonObject:
    first, preset = studies[0], studies[0].preset
    header: JsonObject = first.setup.header(preset.deals.fast, first.start)
    header |= {"matches": preset.matches.fast, "preset": preset.name}
    header |= {"bot": first.bots.main, "second_bot": None if all_games else first.bots.second}
    if all_games:
        header |= {"game": None, "players": None, "rules": None, "games": [study.setup.game for study in studies]}
    return header


def _command(study: Study, flags: Flags, *, all_games: bool) -> str:
    """Gives the command line that makes the same report."""
    game, *arguments = study.setup.flags()
    if study.bots.main != USUAL_BOT:
        arguments += ["--bots", study.bots.main]
    if study.preset.name != DEFAULT.name:
        arguments.append(f"--{study.preset.name}")
    for name in ("deals", "matches", "start"):
        if flags.get(name):
            arguments += [f"--{name}", str(flags.get(name))]
    return command_line(["simcards", "report", "--all" if all_games else game, *arguments, "--out", "report.html"])


def studies_of(setups: list[Setup], schedule: Schedule, preset: Preset, start: int, bot: Spec) -> list[Study]:
    quiet = replace(schedule, progress=False)
    return [Study(setup, quiet, preset, start, competent_bots(setup, setup.callables.spec_of(bot))) for setup in setups]


def report_on(studies: list[Study], schedule: Schedule, flags: Flags, *, all_games: bool) -> Report:
    """A study remembers its games, so an overview of studies that have each had their report plays none."""
    for study in studies:
        study.prepare(schedule)
        for part in [] if all_games else study.parts:  # ahead of the study, since the search shows its own progress
            library.usual_tips(part.setup, schedule.resources)
    with progress_bar("report", len(studies if all_games else SECTIONS), schedule.progress) as advance:
        found = overview_document(studies, advance) if all_games else game_document(studies[0], advance)
    return Report(found, _header(studies, all_games=all_games), _command(studies[0], flags, all_games=all_games))


def report(
    game: str | None = None,
    *,
    all: bool = False,
    bots: Bots | None = None,
    out: PathLike | None = None,
    quick: bool = False,
    thorough: bool = False,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> Report:
    """Studies one game's fairness, skill, luck, choices and suspense, or sets all the games side by side.

    `bots` is the bot whose play is measured.
    """
    check_flags(flags, Flags)
    setups = _setups(game, flags, all_games=all)
    preset = _preset(flags, quick=quick, thorough=thorough)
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
