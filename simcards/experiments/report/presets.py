"""How much a report plays."""

from dataclasses import dataclass

PROBE_WORLDS = 64
PROBE = f"mc:{PROBE_WORLDS}"  # the search that stands for skill outside the ladder
PEEKING_PROBE = f"peek:{PROBE_WORLDS}"
APPRAISAL_WORLDS = 4 * PROBE_WORLDS  # of the search that values the moves of a position
MATCH_BUDGETS = (16, PROBE_WORLDS)  # the searches of a ladder that are quick enough to play matches
MOST_KEPT = 20_000  # deals, for the measures that hold every deal in memory
MOST_REPLAYED = 2000  # deals, for counting the moves of a game with chance, which is done in Python
REPLICATED_FACTOR = 4  # the variance of a score is split on so many times the searches' count of deals


@dataclass(frozen=True)
class Counts:
    """Counts of games, by the slowest bot that plays."""

    fast: int
    search: int
    expert: int

    def capped(self, count: int) -> "Counts":
        """With `count` games for the fast bots, and no more than that for the others."""
        return Counts(count, min(self.search, count), min(self.expert, count))


@dataclass(frozen=True)
class Preset:
    name: str
    deals: Counts
    matches: Counts
    budgets: tuple[int, ...]  # the K of each `mc:K` in the ladder


QUICK = Preset(
    "quick",
    deals=Counts(fast=60_000, search=600, expert=0),
    matches=Counts(fast=12_000, search=100, expert=0),
    budgets=(4, 16, PROBE_WORLDS),
)
DEFAULT = Preset(
    "default",
    deals=Counts(fast=200_000, search=1_500, expert=100),
    matches=Counts(fast=120_000, search=400, expert=0),
    budgets=(4, 16, PROBE_WORLDS, 256),
)
THOROUGH = Preset(
    "thorough",
    deals=Counts(fast=2_000_000, search=20_000, expert=2_000),
    matches=Counts(fast=1_000_000, search=4_000, expert=300),
    budgets=(4, 16, PROBE_WORLDS, 256, 1024),
)
