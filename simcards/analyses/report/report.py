"""Puts the sections together into the report on one game, or the overview of all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from simcards.analyses import seating
from simcards.analyses.audit.output import summary_json
from simcards.analyses.duel.contests import AIM_NOTES
from simcards.analyses.matches import excusing_endless_match, no_matches_notes
from simcards.analyses.report import document
from simcards.analyses.report.allies import alliances, allies_section
from simcards.analyses.report.choices import choices_section
from simcards.analyses.report.difficulty import difficulty_section, hopeless_section, variants_section
from simcards.analyses.report.document import Document, Section
from simcards.analyses.report.excitement import excitement_section
from simcards.analyses.report.fairness import fairness_section
from simcards.analyses.report.luck import luck_section
from simcards.analyses.report.overview import overview_document
from simcards.analyses.report.playing import playing_section
from simcards.analyses.report.portrait import portrait_section, special_section
from simcards.analyses.report.skill import skill_section
from simcards.analyses.report.study import DEFAULT, Preset, Study, competent_bots
from simcards.analyses.report.trust import trust_section
from simcards.catalog.callables import Spec
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.learning import library
from simcards.present import text
from simcards.present.blocks import Block
from simcards.present.charts import AnyChart
from simcards.present.result import Frame, Plottable, frame
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import command_line, progress_bar
from simcards.support.json_types import JsonObject
from simcards.support.parsing import named

USUAL_BOT = "learned"
AMONG_RIVALS = (fairness_section, skill_section, luck_section, choices_section, excitement_section, allies_section)
WITHOUT_RIVALS = (difficulty_section, variants_section, hopeless_section, luck_section, choices_section)
FOR_ANY_GAME = (trust_section, playing_section, portrait_section, special_section)


def _sections(study: Study) -> Sequence[Callable[[Study], Section]]:
    return (*(WITHOUT_RIVALS if study.setup.is_cooperative else AMONG_RIVALS), *FOR_ANY_GAME)


def _on_training(study: Study) -> str:
    """Says which intervals allow for the luck of training."""
    if study.preset.policies == 1:
        return "They rest on one policy, and so leave out the luck of training."
    exception = f", but not those of a single {study.game.split_by}" * (study.policies(study.deals) == 1)
    return f"They include the luck of training, from {study.preset.policies} policies{exception}."


def _about(study: Study) -> str:
    setup, game = study.setup, study.game
    main, second = map(label, study.bots)
    sentences = [
        f"{setup.players} player{'s' * (setup.players > 1)}, seed {setup.seed}{text.aim_note(setup.aim)}.",
        f"Rules: {text.settings(dict(setup.rules))}." * bool(setup.rules),
        seating.sides_line(setup.sides),
        "Scores are penalties: low is good." * game.low_wins,
        f"Origin: {game.credit}." * bool(game.credit),
        f"The bot {main} is measured, and findings are tried again with {second}.",
        AIM_NOTES.get(study.deals.stake),
        "Brackets are 95% intervals.",
        _on_training(study) * study.has_learned,
    ]
    return " ".join(filter(None, sentences))


def game_document(study: Study, advance: Callable[[int], None]) -> Document:
    """Measures every section. `advance` is told of each section that is done. One with nothing to say is left out."""

    def measure(study: Study) -> list[Section]:
        sections = []
        for section in _sections(study):
            sections.append(section(study))
            advance(1)
        return [section for section in sections if section.finding or section.figures or section.advice]

    sections = study.run(measure)
    return Document(study.setup.title, no_matches_notes(study.no_matches), _about(study), sections)


class Report(Plottable):
    _document: Document
    _header: JsonObject
    _command: str  # that makes it again
    _chosen: tuple[AnyChart, ...] = ()  # to plot

    @property
    def findings(self) -> list[str]:
        return self._document.findings

    @property
    def warnings(self) -> list[str]:
        """Of the options and decisions that are dead, dominant or idle."""
        return self._document.warnings

    @property
    def values(self) -> Frame:
        """A row for each number of each figure."""
        figures = self._document.figures
        return frame({"figure": one.key, **document.point_json(point)} for one in figures for point in one.points)

    def to_dict(self) -> JsonObject:
        return self._header | document.as_json(self._document)

    def to_html(self) -> str:
        return document.as_page(self._document, self._command)

    def figures(self, *keys: str) -> "Report":
        """Returns the same report, whose `plot` draws these figures. The column `figure` of `values` has their keys."""
        charts = {figure.key: figure.chart for figure in self._document.figures}
        return replace(self, _chosen=tuple(charts[named("figure", key, charts)] for key in keys))

    def _blocks(self) -> list[Block]:
        return document.as_blocks(self._document)

    def _caption(self) -> str:
        return f"{self._document.title}. Intervals are 95%. The report's page names the bots and counts."

    def _charts(self) -> Sequence[AnyChart]:
        """Unless figures were chosen, these are the first of each section."""
        return self._chosen or [section.figures[0].chart for section in self._document.sections if section.figures]


def _header(studies: list[Study], *, all_games: bool) -> JsonObject:
    first, preset = studies[0], studies[0].preset
    header: JsonObject = first.setup.header(preset.deals.fast, first.start)
    header |= {"matches": preset.matches.fast, "preset": preset.name, "policies": preset.policies}
    header |= {"bot": first.bots.main, "second_bot": None if all_games else first.bots.second}
    header["audits"] = [summary_json(audit) for study in studies for audit in study.all_audits]
    if all_games:
        header |= {"game": None, "players": None, "rules": None, "games": [study.setup.game for study in studies]}
    return header


def _command(study: Study, flags: Mapping[str, object], *, all_games: bool) -> str:
    """Returns the command line that makes the same report."""
    game, *arguments = study.setup.flags()
    if study.bots.main != USUAL_BOT:
        arguments += ["--bots", study.bots.main]
    if study.preset.name != DEFAULT.name:
        arguments.append(f"--{study.preset.name}")
    for name in ("deals", "matches", "start", "policies"):
        if flags.get(name):
            arguments += [f"--{name}", str(flags.get(name))]
    return command_line(["simcards", "report", "--all" if all_games else game, *arguments, "--out", "report.html"])


def studies_of(setups: list[Setup], schedule: Schedule, preset: Preset, start: int, bot: Spec) -> list[Study]:
    quiet = replace(schedule, progress=False)
    return [Study(setup, quiet, preset, start, competent_bots(setup, setup.callables.spec_of(bot))) for setup in setups]


def _train_for_page(study: Study, schedule: Schedule) -> None:
    """Finds the allies and the tips ahead of the study, since that shows its own progress."""
    with excusing_endless_match(study.setup):
        schedule.train(setup for task in alliances(study) for setup in task.setups)
    for part in study.parts.values():
        library.usual_tips(part, schedule.resources)


def report_on(studies: list[Study], schedule: Schedule, flags: Mapping[str, object], *, all_games: bool) -> Report:
    """Makes the report.

    A study remembers its games, so an overview of studies that have each had their report plays none.
    """
    for study in studies:
        study.prepare(schedule)
    if not all_games:
        _train_for_page(studies[0], schedule)
    with progress_bar("report", len(studies if all_games else _sections(studies[0])), schedule.progress) as advance:
        found = overview_document(studies, advance) if all_games else game_document(studies[0], advance)
    return Report(found, _header(studies, all_games=all_games), _command(studies[0], flags, all_games=all_games))
