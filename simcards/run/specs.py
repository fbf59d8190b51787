"""From a name such as `random+name=mc:100+hold-king` to the engine's chooser for each kind of decision."""

from dataclasses import dataclass, replace
from functools import lru_cache

from simcards.engine import job as codes
from simcards.model.strategy import Edition
from simcards.support.errors import InputError, brief, unknown
from simcards.support.parsing import named, plain_name, whole_number

MAX_BUDGET = 1_000_000
CHEATS = " (cheats)"


@dataclass(frozen=True)
class Search:
    code: int
    default: int
    plays: str


SEARCHES = {
    "mc": Search(
        codes.MC,
        100,
        "Samples K worlds that fit all it has seen, plays each legal move out once in each at random, and takes the "
        "best mean score of its own in this deal.",
    ),
    "ismcts": Search(codes.ISMCTS, 1000, "Information-set Monte Carlo tree search, with K iterations."),
    "expert": Search(
        codes.EXPERT,
        24_000,
        "Races the legal moves on the same sampled worlds, for up to K playouts in which all play as `heuristic` does. "
        "It draws inferences from bids, and in a match plays for the win.",
    ),
    "peek": Search(codes.PEEK, 100, "`mc:K` on the true cards. It cheats, to show what the hidden cards are worth."),
}
RANDOM = "Each legal move with equal chance."
MUTE = "Plays alike, but neither talks nor listens."


@dataclass(frozen=True)
class Chooser:
    bot: int
    budget: int = 0
    habits: int = 0  # with the mute bit, as they lie in the engine's word

    @property
    def word(self) -> int:
        return self.bot | self.habits

    @property
    def searches(self) -> bool:
        return self.bot in codes.SEARCHES


@dataclass(frozen=True)
class Player:
    """A bot as it sits in one seat."""

    name: str
    choosers: tuple[Chooser, ...]  # in the order of the game's decisions

    @property
    def cheats(self) -> bool:
        return any(chooser.bot == codes.PEEK for chooser in self.choosers)

    @property
    def searches(self) -> bool:
        return any(chooser.searches for chooser in self.choosers)


def label(name: str) -> str:
    """A bot's name for people, with the warning that `peek` always carries."""
    return name + CHEATS if any(part.rpartition("=")[2].startswith("peek:") for part in name.split("+")) else name


def habit_bits(edition: Edition) -> dict[str, int]:
    bits = {habit.name: 1 << codes.HABIT_SHIFT + number for number, habit in enumerate(edition.habits)}
    return bits | ({"mute": codes.MUTE} if any(bot.talk for bot in edition.bots) else {})


def _simple(edition: Edition, text: str) -> tuple[str, Chooser]:
    name, colon, budget = text.partition(":")
    name = plain_name(name)
    if name in SEARCHES:
        size = whole_number(f"K in {name}:K", budget, 1, MAX_BUDGET) if colon else SEARCHES[name].default
        return name if name == "expert" and not colon else f"{name}:{size}", Chooser(SEARCHES[name].code, size)
    choices = ["random", *(bot.name for bot in edition.bots)]
    if name not in choices:
        raise unknown(f"{edition.game.name} bot", text, [*choices, "mc:K", "ismcts:K", "expert", "peek:K"])
    if colon:
        raise InputError(f"the bot {name} takes no number; write just `{name}`.")
    return name, Chooser(edition.bot_number(name))


@lru_cache(maxsize=256)
def player(edition: Edition, spec: str) -> Player:
    first, *changes = spec.split("+")
    name, chooser = _simple(edition, first)
    decisions = edition.game.decisions
    choosers, habits, known = dict.fromkeys((kind.name for kind in decisions), chooser), 0, habit_bits(edition)
    changed = set()
    for change in changes:
        kind, equals, other = change.partition("=")
        if equals:
            kind = named(f"{edition.game.name} decision", kind, [kind.name for kind in decisions if not kind.chance])
            if kind in changed:
                raise InputError(f"the bot {brief(spec)} hands over `{kind}` twice.")
            changed.add(kind)
            other, choosers[kind] = _simple(edition, other)
            name += f"+{kind}={other}"
        else:
            habit = named(f"{edition.game.name} habit", change, known)
            habits |= known[habit]
            name += f"+{habit}"
    return Player(name, tuple(replace(chooser, habits=habits) for chooser in choosers.values()))


def sensible(edition: Edition) -> str:
    """The bot that stands for ordinary good play: `heuristic`, or a small search in a game that has none."""
    return "heuristic" if edition.bot_number("heuristic") else "mc:8"
