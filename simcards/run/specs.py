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
    """How one seat makes one kind of decision."""

    bot: int
    budget: int = 0
    habits: int = 0  # with the mute bit, as they lie in the chooser's code

    @property
    def code(self) -> int:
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
    bots = (part.rpartition("=")[2] for part in name.split("+"))
    return name + CHEATS if any(bot.startswith("peek:") for bot in bots) else name


def habit_bits(edition: Edition) -> dict[str, int]:
    bits = {habit.name: 1 << codes.HABIT_SHIFT + number for number, habit in enumerate(edition.habits)}
    if bits and "placebo" not in map(plain_name, bits):
        bits["placebo"] = codes.PLACEBO
    return bits | ({"mute": codes.MUTE} if any(bot.talk for bot in edition.bots) else {})


def _search(name: str, budget: str | None) -> tuple[str, Chooser]:
    search = SEARCHES[name]
    if budget is not None:
        size = whole_number(f"K in {name}:K", budget, 1, MAX_BUDGET)
        return f"{name}:{size}", Chooser(search.code, size)
    return name if name == "expert" else f"{name}:{search.default}", Chooser(search.code, search.default)


def _one_bot(edition: Edition, text: str) -> tuple[str, Chooser]:
    """The proper name and the chooser of a spec without a `+`."""
    typed, colon, budget = text.partition(":")
    if plain_name(typed) in SEARCHES:
        return _search(plain_name(typed), budget if colon else None)
    names = {plain_name(name): name for name in ("random", *(bot.name for bot in edition.bots))}
    if plain_name(typed) not in names:
        raise unknown(f"{edition.game.name} bot", text, [*names.values(), "mc:K", "ismcts:K", "expert", "peek:K"])
    name = names[plain_name(typed)]
    if colon:
        raise InputError(f"the bot {name} takes no number; write just `{name}`.")
    return name, Chooser(edition.bot_number(name))


@lru_cache(maxsize=256)
def player(edition: Edition, spec: str) -> Player:
    game, known_habits = edition.game, habit_bits(edition)
    first, *changes = spec.split("+")
    name, usual = _one_bot(edition, first)
    handed_over: dict[str, Chooser] = {}
    habits = 0
    for change in changes:
        kind, equals, other = change.partition("=")
        if equals:
            kind = named(f"{game.name} decision", kind, [one.name for one in game.decisions if not one.chance])
            if kind in handed_over:
                raise InputError(f"the bot {brief(spec)} hands over `{kind}` twice.")
            other, handed_over[kind] = _one_bot(edition, other)
            name += f"+{kind}={other}"
        else:
            habit = named(f"{game.name} habit", change, known_habits)
            habits |= known_habits[habit]
            name += f"+{habit}"
    if habits & ~codes.MUTE == codes.PLACEBO:
        raise InputError(f"the bot {brief(spec)} has no habit for `placebo` to stand in for; write A+HABIT+placebo.")
    return Player(name, tuple(replace(handed_over.get(kind.name, usual), habits=habits) for kind in game.decisions))


def placebo_of(edition: Edition, spec: str) -> str | None:
    """The same bot with its habits' placebo, or None if it has no habit that one could stand in for."""
    bot, bits = player(edition, spec), habit_bits(edition)
    held = bot.choosers[0].habits
    if bits.get("placebo") != codes.PLACEBO or held & codes.PLACEBO:
        return None
    return f"{bot.name}+placebo" if any(held & bits[habit.name] for habit in edition.habits) else None


def sensible(edition: Edition) -> str:
    """The bot that stands for ordinary good play: `heuristic`, or a small search in a game that has none."""
    return "heuristic" if edition.bot_number("heuristic") else "mc:8"
