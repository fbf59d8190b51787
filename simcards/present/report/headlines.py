"""Words for the measures on which games and variants are set side by side."""

from dataclasses import dataclass
from typing import Literal

from simcards.experiments.report.presets import APPRAISAL_WORLDS, PEEKING_PROBE, PROBE
from simcards.run.specs import label

Scale = Literal["share", "sd", "plain"]
Sample = Literal["deals", "matches", "searched", "replicated", "kept"]  # which of a preset's counts is played


@dataclass(frozen=True)
class Topic:
    """What several measures have in common."""

    question: str
    bots: str  # {sensible} is the bot that stands for ordinary good play
    reading: str


@dataclass(frozen=True)
class Wording:
    name: str  # also its key in JSON
    topic: Topic
    scale: Scale
    sample: Sample

    @property
    def label(self) -> str:
        """For people. A small search stands in for rules of thumb in a game that has none."""
        return self.name.replace("rules of thumb", "sensible play")


GAP = Topic(
    "Is it fair?",
    "{sensible} in every seat",
    "The smaller, the more even the seats or sides. The interval allows for picking the widest pair.",
)
SENSE = Topic("Does skill pay?", "one {sensible} among random players", "What sensible play gains in a seat or side.")
SEARCH = Topic("Does skill pay?", f"one {PROBE} among random players", "What a search gains in a seat or side.")
VARIANCE = Topic(
    "Luck or skill?",
    f"random, {{sensible}} and {PROBE} in seat 0 and any partner's, among random players",
    "A share of the variance of a score, with each deal played twice by each bot.",
)
PEEK = Topic(
    "Luck or skill?",
    f"{label(PEEKING_PROBE)} in place of {PROBE}, among random players",
    "What the hidden cards are worth to a search.",
)
FORCED = Topic("Do choices matter?", "{sensible} in every seat", "How often only one move is legal.")
BEST_MOVE = Topic(
    "Do choices matter?",
    f"positions from {{sensible}} play, valued by mc:{APPRAISAL_WORLDS}",
    "Chosen on one sample of playouts, and measured on a fresh one.",
)
MATCHES = Topic("Does it stay exciting?", "{sensible} in every seat", "Matches to each game's usual end.")

# For each of the experiments' `HEADLINES`, in the order of the overview's page.
WORDINGS = {
    "deal_gap": Wording("gap in deals won between best and worst seat", GAP, "share", "deals"),
    "match_gap": Wording("gap in matches won between best and worst seat", GAP, "share", "matches"),
    "sensible_edge": Wording("edge of rules of thumb over random play, in sd", SENSE, "sd", "deals"),
    "match_edge": Wording("gain in matches won by rules of thumb over random play", SENSE, "share", "matches"),
    "search_edge": Wording("edge of search over random play, in sd", SEARCH, "sd", "searched"),
    "deal_variance": Wording("variance due to the deal", VARIANCE, "share", "replicated"),
    "bot_variance": Wording("variance due to the bot", VARIANCE, "share", "replicated"),
    "peeking": Wording("gain from seeing all cards (peek cheats), in sd", PEEK, "sd", "searched"),
    "forced": Wording("forced moves", FORCED, "share", "kept"),
    "best_move": Wording("gain of the best move over an average one, in sd", BEST_MOVE, "sd", "searched"),
    "match_length": Wording("deals in a match", MATCHES, "plain", "matches"),
    "lead_changes": Wording("lead changes in a match", MATCHES, "plain", "matches"),
    "settled": Wording("share of a match played when its winner leads for good", MATCHES, "share", "matches"),
    "comebacks": Wording("matches won from last place", MATCHES, "share", "matches"),
    "shared_wins": Wording("shared wins", MATCHES, "share", "matches"),
}
