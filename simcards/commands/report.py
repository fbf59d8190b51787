"""Makes a report: its sections, its JSON, and one self-contained page."""

import base64
import shlex
import textwrap
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

from simcards.commands.request import (
    Flags,
    check_flags,
    check_plot,
    count_of,
    either,
    plugins_of,
    schedule_of,
    start_of,
)
from simcards.commands.result import Plottable, frame
from simcards.experiments.counts import FRESH
from simcards.experiments.report.study import DEFAULT, QUICK, THOROUGH, Preset, Study
from simcards.present import text
from simcards.present.charts import Chart
from simcards.present.report import fairness, flavour, skill
from simcards.present.report.figures import Section
from simcards.present.report.overview import overview
from simcards.run import catalog
from simcards.run.play import kernel_for
from simcards.run.setup import SCHEMA, Setup, make_setup
from simcards.support.errors import PACKAGE, InputError
from simcards.support.files import PathLike, check_writable, save
from simcards.support.progress import progress_bar

if TYPE_CHECKING:
    import polars as pl

SECTIONS = (fairness.fairness, skill.skill, skill.luck, skill.choices, flavour.excitement, flavour.special)


@dataclass(frozen=True, repr=False)
class Report(Plottable):
    _title: str
    _about: str
    _header: dict[str, Any]
    _sections: list[Section]
    _command: str

    @property
    def findings(self) -> list[str]:
        return [f"{section.question} {section.finding}" for section in self._sections if section.finding]

    @property
    def values(self) -> "pl.DataFrame":
        """Every number of every figure."""
        figures = (figure for section in self._sections for figure in section.figures)
        return frame({"figure": figure.key} | value for figure in figures for value in figure.to_dict()["values"])

    def to_dict(self) -> dict[str, Any]:
        sections = [
            {
                "question": section.question,
                "finding": section.finding,
                "figures": [figure.to_dict() for figure in section.figures],
            }
            for section in self._sections
        ]
        return self._header | {"findings": self.findings, "sections": sections}

    def __str__(self) -> str:
        findings = (textwrap.fill(finding, 110, subsequent_indent="  ") for finding in self.findings)
        return "\n".join([f"{self._title}: balance report", self._about, "", *findings])

    def _caption(self) -> str:
        return f"{self._title}. Lines are 95% intervals. The report's page names the bots and counts."

    def _charts(self) -> list[Chart]:
        return [section.figures[0].chart for section in self._sections]

    def to_html(self) -> str:
        import jinja2

        from simcards.present.drawing import picture

        def encoded(chart: Chart) -> str:
            return base64.b64encode(picture([chart], "svg")).decode()

        template = jinja2.Template(
            (PACKAGE / "present/report/page.html").read_text("utf-8"), autoescape=True, trim_blocks=True
        )
        return template.render(
            title=self._title, about=self._about, sections=self._sections, command=self._command, picture=encoded
        )


def _preset(quick: bool, thorough: bool, flags: Flags) -> Preset:
    """`deals` and `matches` set the counts for the fast bots, and cap those for the slow ones."""
    if quick and thorough:
        raise InputError("give --quick or --thorough, not both.")
    preset = QUICK if quick else THOROUGH if thorough else DEFAULT

    def counts(usual: tuple[int, int, int], asked: int | None) -> tuple[int, int, int]:
        if asked is not None and not 20 <= asked <= 10_000_000:
            raise InputError("a report takes 20 to 10,000,000 --deals or --matches.")
        return usual if asked is None else (asked, min(usual[1], asked), min(usual[2], asked))

    return replace(
        preset,
        deals=counts(preset.deals, count_of(flags, "deal")),
        matches=counts(preset.matches, count_of(flags, "match")),
    )


def _setups(game: str | None, every: bool, flags: Flags) -> list[Setup]:
    plugins, rules, seed = plugins_of(flags), either(flags, "rules"), flags.get("seed", 0)
    if every == (game is not None):
        raise InputError("name one game, or give --all.")
    if either(flags, "hands"):
        raise InputError("a report is about all deals, so it takes no --hand.")
    if every and (rules or flags.get("players")):
        raise InputError("--all shows each game as it stands, so it takes no --rule or --players.")
    names = list(catalog.editions(plugins)) if every else [game]
    return [
        make_setup(name, unit=None, players=flags.get("players"), rules=rules, seed=seed, plugins=plugins)
        for name in names
    ]


def report(
    game: str | None = None,
    *,
    all: bool = False,
    out: PathLike | None = None,
    quick: bool = False,
    thorough: bool = False,
    plot: PathLike | None = None,
    **flags: Unpack[Flags],
) -> Report:
    """Studies one game's fairness, skill, luck, choices and suspense, or sets all the games side by side."""
    check_flags(flags, Flags)
    setups, preset, schedule, start = (
        _setups(game, all, flags),
        _preset(quick, thorough, flags),
        schedule_of(flags),
        start_of(flags, FRESH + 10**9),
    )
    check_plot(plot)
    if out is not None:
        check_writable(out, ".html", ".htm")
    for setup in setups:
        kernel_for(setup.with_bots("mc"))
    studies, setup = [Study(setup, replace(schedule, progress=False), preset, start) for setup in setups], setups[0]
    header = setup.header(preset.deals[0], start) | {"matches": preset.matches[0], "preset": preset.name}
    words = setup.flags() + [f"--{preset.name}"] * (quick or thorough)
    words += [
        word
        for name in ("deals", "matches", "start")
        if flags.get(name)
        for word in (f"--{name}", str(flags.get(name)))
    ]
    with progress_bar("report", (len(studies) if all else len(SECTIONS)) + 1, schedule.progress) as advance:
        if all:
            title, about, sections = (
                "All games",
                f"Default rules and players, seed {setup.seed}",
                overview(studies, advance),
            )
            header |= {
                "schema": SCHEMA,
                "game": None,
                "players": None,
                "rules": None,
                "games": [one.game for one in setups],
            }
            words[0] = "--all"
        else:
            game_class, sections = setup.edition.game, []
            title, about = (
                setup.title,
                f"{setup.players} players, seed {setup.seed}. Rules: {text.settings(dict(setup.rules))}.",
            )
            about += " Scores are penalties, but a positive edge is always a gain." * game_class.low_wins
            about += f"\nOrigin: {game_class.credit}." * bool(game_class.credit)
            for section in SECTIONS:
                sections.append(section(studies[0]))
                advance(1)
        command = shlex.join(["simcards", "report", *words, "--out", "report.html"])
        result = Report(title, about, header, [section for section in sections if section.figures], command)
        if out is not None:
            save(out, result.to_html().encode())
    return result.plot(plot)
