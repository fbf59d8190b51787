"""How much a report plays."""

from dataclasses import dataclass

PROBE_WORLDS = 64
PROBE = f"mc:{PROBE_WORLDS}"  # the search that stands for skill outside the ladder
PEEKING_PROBE = f"peek:{PROBE_WORLDS}"
SMALL_SEARCH = "mc:8"  # the second competent bot of a game that has no `heuristic`
APPRAISAL_WORLDS = 4 * PROBE_WORLDS  # of the search that values the moves of a position
MATCH_BUDGETS = (16, PROBE_WORLDS)  # the searches of a ladder that are quick enough to play matches
MOST_KEPT = 20_000  # games, for the measures that hold every game in memory
MOST_WITH_DRAWS = 2000  # deals whose legal moves are counted, where chance makes some moves


@dataclass(frozen=True)
class Counts:
    """Counts of games, by the slowest bot that plays."""

    fast: int
    learned: int
    search: int
    expert: int

    def capped(self, count: int) -> "Counts":
        """With `count` games for the fast bots, and no more than that for the others."""
        return Counts(count, min(self.learned, count), min(self.search, count), min(self.expert, count))


@dataclass(frozen=True)
class Preset:
    name: str
    deals: Counts
    matches: Counts
    budgets: tuple[int, ...]  # the K of each `mc:K` in the ladder


QUICK = Preset(
    "quick",
    deals=Counts(fast=60_000, learned=20_000, search=500, expert=0),
    matches=Counts(fast=12_000, learned=4_000, search=60, expert=0),
    budgets=(4, 16),
)
DEFAULT = Preset(
    "default",
    deals=Counts(fast=200_000, learned=100_000, search=1_000, expert=0),
    matches=Counts(fast=120_000, learned=50_000, search=150, expert=0),
    budgets=(4, 16, PROBE_WORLDS),
)
THOROUGH = Preset(
    "thorough",
    deals=Counts(fast=2_000_000, learned=1_000_000, search=20_000, expert=2_000),
    matches=Counts(fast=1_000_000, learned=500_000, search=4_000, expert=300),
    budgets=(4, 16, PROBE_WORLDS, 256, 1024),
)
