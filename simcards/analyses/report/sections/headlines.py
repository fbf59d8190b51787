"""Words for the measures on which games and variants are set side by side."""

from dataclasses import dataclass
from typing import Literal

from simcards.analyses.report.presets import APPRAISAL_WORLDS, PEEKING_PROBE, PROBE
from simcards.catalog.specs import label

Scale = Literal["share", "sd", "plain"]


@dataclass(frozen=True)
class Topic:
    """What several measures have in common."""

    question: str
    bots: str  # {main} is the bot whose play is measured, and {second} the other competent one
    reading: str


@dataclass(frozen=True)
class Wording:
    name: str  # also its key in JSON
    topic: Topic
    scale: Scale

    @property
    def label(self) -> str:
        """For people. The bot that is measured need not be one of rules of thumb."""
        return self.name.replace("rules of thumb", "sensible play")


GAP = Topic(
    "Is it fair?",
    "{main} in every seat",
    "The smaller, the more even the seats or sides. The interval allows for picking the widest pair.",
)
SENSE = Topic("Does skill pay?", "one {main} among random players", "What sensible play gains in a seat or side.")
SEARCH = Topic("Does skill pay?", f"one {PROBE} among random players", "What a search gains in a seat or side.")
VARIANCE = Topic(
    "Luck or skill?",
    "{main} or {second} for a player or side, and either for its rivals",
    "A share of the variance of a score, when two competent bots play the same deals. Where the bot's share is large, "
    "they are ill matched, and the deal would count for more among equals.",
)
PEEK = Topic(
    "Luck or skill?",
    f"{label(PEEKING_PROBE)} in place of {PROBE}, among random players",
    "What the hidden cards are worth to a search.",
)
FORCED = Topic("Do choices matter?", "{main} in every seat", "How often only one move is legal.")
BEST_MOVE = Topic(
    "Do choices matter?",
    f"positions from {{main}} play, valued by mc:{APPRAISAL_WORLDS}",
    "Chosen on one sample of playouts, and measured on a fresh one.",
)
MATCHES = Topic("Does it stay exciting?", "{main} in every seat", "Matches to each game's usual end.")

# For each of the experiments' `HEADLINES`, in the order of the overview's page.
WORDINGS = {
    "deal_gap": Wording("gap in deals won between best and worst seat", GAP, "share"),
    "match_gap": Wording("gap in matches won between best and worst seat", GAP, "share"),
    "sensible_edge": Wording("edge of rules of thumb over random play, in sd", SENSE, "sd"),
    "match_edge": Wording("gain in matches won by rules of thumb over random play", SENSE, "share"),
    "search_edge": Wording("edge of search over random play, in sd", SEARCH, "sd"),
    "deal_variance": Wording("variance due to the deal", VARIANCE, "share"),
    "bot_variance": Wording("variance due to the bot", VARIANCE, "share"),
    "peeking": Wording("gain from seeing all cards (peek cheats), in sd", PEEK, "sd"),
    "forced": Wording("forced moves", FORCED, "share"),
    "best_move": Wording("gain of the best move over an average one, in sd", BEST_MOVE, "sd"),
    "match_length": Wording("deals in a match", MATCHES, "plain"),
    "lead_changes": Wording("lead changes in a match", MATCHES, "plain"),
    "settled": Wording("share of a match played when its winner leads for good", MATCHES, "share"),
    "comebacks": Wording("matches won from last place", MATCHES, "share"),
    "shared_wins": Wording("shared wins", MATCHES, "share"),
}
