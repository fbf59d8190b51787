"""The report on one game."""

from simcards.analyses import seating
from simcards.analyses.balance.unasked_output import no_matches_note
from simcards.analyses.report.game import GameReport
from simcards.analyses.report.presets import SMALL_SEARCH
from simcards.analyses.report.sections.choices import choices_section
from simcards.analyses.report.sections.excitement import excitement_section
from simcards.analyses.report.sections.fairness import fairness_section
from simcards.analyses.report.sections.figures import Document
from simcards.analyses.report.sections.luck import luck_section
from simcards.analyses.report.sections.playing import playing_section
from simcards.analyses.report.sections.portrait import portrait_section
from simcards.analyses.report.sections.skill import skill_section
from simcards.analyses.report.sections.special import special_section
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


def _about(report: GameReport) -> str:
    setup, game = report.setup, report.setup.definition.game
    about = f"{setup.players} players, seed {setup.seed}."
    if setup.rules:
        about += f" Rules: {text.settings(dict(setup.rules))}."
    if seating.has_partners(setup.sides):
        about += f" {seating.sides_line(setup.sides)}"
    if game.low_wins:
        about += " Scores are penalties: low is good."
    if game.credit:
        about += f" Origin: {game.credit}."
    origins = "; ".join(ORIGINS[bot] for bot in report.bots if bot in ORIGINS)
    main, second = map(label, report.bots)
    return f"{about}\nThe bot “{main}” is measured, and findings are tried again with “{second}” ({origins})."


def game_document(report: GameReport) -> Document:
    """A section that has no figure is left out."""
    sections = [section(report) for section in SECTIONS]
    notes = [no_matches_note(report.no_matches)] if report.no_matches else []
    return Document(report.setup.title, _about(report), notes, [section for section in sections if section.figures])
