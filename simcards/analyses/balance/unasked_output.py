"""Words for matches that were left out."""

from simcards.analyses.balance.unasked import NoMatches

CAUSES: dict[NoMatches, str] = {
    "single deals": "the rules or hands that were given are only for single deals",
    "endless": "nothing in the rules makes sure that a match ends",
}


def no_matches_note(cause: NoMatches, game: str = "") -> str:
    """`game` is its title, where there are several games."""
    subject = f"Matches of {game}" if game else "Matches"
    return f"{subject} are left out, because {CAUSES[cause]}."
