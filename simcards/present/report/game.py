"""The report on one game."""

from simcards.experiments.report.game import GameReport
from simcards.present import seating, text
from simcards.present.report.choices import choices_section
from simcards.present.report.excitement import excitement_section
from simcards.present.report.fairness import fairness_section
from simcards.present.report.figures import Document
from simcards.present.report.luck import luck_section
from simcards.present.report.skill import skill_section
from simcards.present.report.special import special_section
from simcards.present.unasked import no_matches_note

SECTIONS = (fairness_section, skill_section, luck_section, choices_section, excitement_section, special_section)


def _about(report: GameReport) -> str:
    setup, game = report.setup, report.setup.edition.game
    about = f"{setup.players} players, seed {setup.seed}."
    if setup.rules:
        about += f" Rules: {text.settings(dict(setup.rules))}."
    if seating.has_partners(setup.sides):
        about += f" {seating.sides_line(setup.sides)}"
    if game.low_wins:
        about += " Scores are penalties, but a positive edge is always a gain."
    if game.credit:
        about += f"\nOrigin: {game.credit}."
    return about


def game_document(report: GameReport) -> Document:
    """A section that has no figure is left out."""
    sections = [section(report) for section in SECTIONS]
    notes = [no_matches_note(report.no_matches)] if report.no_matches else []
    return Document(report.setup.title, _about(report), notes, [section for section in sections if section.figures])
