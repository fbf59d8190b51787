"""This module puts the sections together into the report on one game."""

from collections.abc import Callable

from simcards.analyses import seating
from simcards.analyses.balance.matches import no_matches_notes
from simcards.analyses.report.choices import choices_section
from simcards.analyses.report.document import Document, Section
from simcards.analyses.report.excitement import excitement_section
from simcards.analyses.report.fairness import fairness_section
from simcards.analyses.report.luck import luck_section
from simcards.analyses.report.playing import playing_section
from simcards.analyses.report.portrait import portrait_section, special_section
from simcards.analyses.report.skill import skill_section
from simcards.analyses.report.study import SMALL_SEARCH, Study
from simcards.catalog.specs import label
from simcards.present import text

SECTIONS = (
    fairness_section,
    skill_section,
    luck_section,
    choices_section,
    excitement_section,
    playing_section,
    portrait_section,
    special_section,
)
ORIGINS = {
    "learned": "learned taught itself this game by playing it",
    "heuristic": "heuristic follows rules of thumb",
    SMALL_SEARCH: f"{SMALL_SEARCH} is a small search",
}


def _about(study: Study) -> str:
    setup, game = study.setup, study.game
    about = f"{setup.players} players, seed {setup.seed}."
    if setup.rules:
        about += f" Rules: {text.settings(dict(setup.rules))}."
    if seating.has_partners(setup.sides):
        about += f" {seating.sides_line(setup.sides)}"
    if game.low_wins:
        about += " Scores are penalties: low is good."
    if game.credit:
        about += f" Origin: {game.credit}."
    origins = "; ".join(ORIGINS[bot] for bot in study.bots if bot in ORIGINS)
    main, second = map(label, study.bots)
    return f"{about}\nThe bot “{main}” is measured, and findings are tried again with “{second}” ({origins})."


def game_document(study: Study, advance: Callable[[int], None]) -> Document:
    """`advance` is told of each section that is done. One that has no figure is left out."""

    def measure(study: Study) -> list[Section]:
        sections = []
        for section in SECTIONS:
            sections.append(section(study))
            advance(1)
        return [section for section in sections if section.figures]

    sections = study.run(measure)
    notes = no_matches_notes(study.no_matches)
    return Document(study.setup.title, _about(study), notes, sections, list(map(label, study.bots)))
