"""Parses a bot spec, such as `random+name=mc:100+hold-king`, into a chooser for each kind of decision."""

import contextlib
import os
from dataclasses import dataclass, replace
from functools import lru_cache

from simcards.catalog import callables
from simcards.catalog.referee import move_text, parse_move
from simcards.engine import job as codes
from simcards.model.bits import lowest
from simcards.model.decisions import Moves
from simcards.model.game import Game, decision_named
from simcards.model.strategy import GameDefinition
from simcards.support.errors import InputError, brief, unknown
from simcards.support.parsing import named, plain_name, whole_number

MAX_BUDGET = 1_000_000
CHEATS = " (cheats)"
LEARNED, ALLIED, TIPS = "learned", "allied", "tips"
RESPONSE = f"{LEARNED}:response"  # the policy that is trained against `learned`, or against the bot of an audit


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
        "move that does best in its aim in this deal.",
    ),
    "ismcts": Search(codes.ISMCTS, 1000, "Information-set Monte Carlo tree search, with K iterations."),
    "expert": Search(
        codes.EXPERT,
        24_000,
        "Races the moves that `learned` likes best on the same sampled worlds, in up to K playouts with `learned` in "
        "every seat. It draws inferences from the others' moves, and in a match plays for the win.",
    ),
    "peek": Search(codes.PEEK, 100, "`mc:K` on the true cards. It cheats, to show what the hidden cards are worth."),
}
RANDOM = "Each legal move with equal chance."
TRAINED = {
    LEARNED: "Plays by a small network that has learned this set-up by self-play. The first use trains it.",
    f"{LEARNED}:FILE": "Plays by a policy that `simcards learn --out FILE` stored.",
    ALLIED: "Plays for the sum of the aims of all the seats that have it. It goes on from `learned`, in this line-up.",
    TIPS: "Follows the short list that `simcards strategy` prints, and otherwise plays at random.",
}
MUTE = "Plays alike, but neither talks nor listens."


@dataclass(frozen=True)
class Chooser:
    """How one seat makes one kind of decision."""

    bot: int
    budget: int = 0
    habits: int = 0  # with the mute bit, as they lie in the chooser's code
    policy: str = ""  # the policy that it needs: LEARNED, `learned:FILE`, ALLIED, TIPS or that of a trained bot
    forced: Moves = 0  # it makes one of these whenever it can
    python: str = ""  # the name of the Python bot that chooses
    adviser: str = ""  # a policy that plays the rest of the deal, from where it would make
    advised: Moves = 0  # this move

    @property
    def code(self) -> int:
        flags = {codes.FORCED: self.forced, codes.OUTSIDE: self.python, codes.ADVISED: self.adviser}
        return self.bot | self.habits | sum(bit for bit, holds in flags.items() if holds)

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
    """Returns a bot's name for people, with the warning that `peek` always carries."""
    bots = (part.rpartition("=")[2] for part in name.split("+"))
    return name + CHEATS if any(bot.startswith("peek:") for bot in bots) else name


def habit_bits(definition: GameDefinition) -> dict[str, int]:
    bits = {habit.name: 1 << codes.HABIT_SHIFT + number for number, habit in enumerate(definition.habits)}
    if bits and "placebo" not in map(plain_name, bits):
        bits["placebo"] = codes.PLACEBO
    return bits | ({"mute": codes.MUTE} if any(bot.talk for _, bot in definition.numbered_bots) else {})


def _search(name: str, budget: str | None) -> tuple[str, Chooser]:
    search, policy = SEARCHES[name], LEARNED if name == "expert" else ""
    size = search.default if budget is None else whole_number(f"K in {name}:K", budget, 1, MAX_BUDGET)
    proper_name = name if budget is None and name == "expert" else f"{name}:{size}"
    return proper_name, Chooser(search.code, size, policy=policy)


def _stored_policy(path: str) -> tuple[str, Chooser]:
    if not path.strip():
        raise InputError("`learned:` needs the name of a file that `simcards learn --out` wrote.")
    name = f"{LEARNED}:{path.strip()}"
    return name, Chooser(codes.LEARNED, policy=name)


def policy_path(policy: str) -> str:
    """Returns the file of `learned:FILE`, and an empty string for any other policy."""
    return "" if policy == RESPONSE else policy.partition(":")[2]


def _one_bot(definition: GameDefinition, text: str) -> tuple[str, Chooser]:
    """Parses a spec without a `+` into its proper name and its chooser. A game's own bot may hide a trained one."""
    typed, colon, detail = text.partition(":")
    if plain_name(typed) in SEARCHES:
        return _search(plain_name(typed), detail if colon else None)
    if plain_name(typed) == LEARNED and colon:
        return _stored_policy(detail)
    if typed.strip() + colon == callables.PREFIX:
        return text.strip(), Chooser(codes.RANDOM, python=text.strip())
    choosers = {"random": Chooser(codes.RANDOM)}
    choosers |= {
        bot.name: Chooser(number, policy=bot.name if bot.aim else "") for number, bot in definition.numbered_bots
    }
    choosers |= {bot.name: Chooser(codes.RANDOM, python=bot.name) for bot in definition.python_bots}
    for name, code in ((LEARNED, codes.LEARNED), (ALLIED, codes.LEARNED), (TIPS, codes.TIPS)):
        if name not in map(plain_name, choosers):
            choosers[name] = Chooser(code, policy=name)
    names = {plain_name(name): name for name in choosers}
    if plain_name(typed) not in names:
        raise unknown(f"{definition.game.name} bot", text, [*choosers, "mc:K", "ismcts:K", "expert", "peek:K"])
    name = names[plain_name(typed)]
    if colon:
        raise InputError(f"the bot {name} takes no number; write just `{name}`.")
    return name, choosers[name]


def _bot_for(definition: GameDefinition, kind: str, text: str) -> tuple[str, Chooser]:
    """Parses the bot to which a kind of decision is handed over."""
    try:
        return _one_bot(definition, text)
    except InputError:
        if plain_name(text) not in map(plain_name, decision_named(definition.game, kind).words):
            raise
    raise InputError(f"`{kind}=` takes a bot. To force that move, write {kind}:{text.strip()}.")


def _parts(spec: str) -> list[str]:
    """Splits a spec at each `+`, but for one in the name of a policy's file."""
    pieces, parts = spec.split("+"), []
    while pieces:
        bot, colon, _ = pieces[0].partition(":")
        may_join = len(pieces) if colon and plain_name(bot.rpartition("=")[2]) == LEARNED else 1
        paths = {size: "+".join(pieces[:size]).partition(":")[2] for size in range(2, may_join + 1)}
        size = max((size for size, path in paths.items() if os.path.isfile(os.path.expanduser(path))), default=1)
        parts.append("+".join(pieces[:size]))
        del pieces[:size]
    return parts


def _as_move(game: type[Game], text: str) -> str | None:
    """Spells a move as a record does, if the text names one. A word that only one decision has may stand alone."""
    kinds = [kind for kind in game.decisions if plain_name(text) in map(plain_name, kind.words)]
    with contextlib.suppress(InputError):
        if ":" in text or parse_move(game, text)[1]:
            return text
    return f"{kinds[0].name}:{text}" if len(kinds) == 1 else None


def _forced_move(game: type[Game], text: str) -> tuple[str, Moves]:
    decision, move = parse_move(game, text.strip())
    if decision_named(game, decision).chance:
        raise InputError(f"`{decision}` is left to chance, so no bot can be made to choose {brief(text)}.")
    if not move:
        raise InputError(f"{brief(text)} names no move.")
    return decision, move


def _advice(definition: GameDefinition, move: str, policy: str) -> tuple[str, Moves, str]:
    """Parses the two halves of MOVE@POLICY into the kind of decision, the move, and the policy's proper name."""
    name, adviser = _one_bot(definition, policy)
    if adviser.bot != codes.LEARNED or adviser.policy == ALLIED:
        raise InputError(f"`{move.strip()}@` takes `learned` or `learned:FILE`, and not {brief(policy)}.")
    return *_forced_move(definition.game, move), name


@lru_cache(maxsize=256)
def player(definition: GameDefinition, spec: str) -> Player:
    game, known_habits = definition.game, habit_bits(definition)
    first, *changes = _parts(spec)
    name, usual = _one_bot(definition, first)
    handed_over: dict[str, Chooser] = {}
    habits, forced, advised, adviser = 0, dict[str, Moves](), dict[str, Moves](), ""
    for change in changes:
        kind, equals, other = change.partition("=")
        before, at, policy = change.partition("@")
        if at and "=" not in before and (written := _as_move(game, before)):
            if adviser:
                raise InputError(f"the bot {brief(spec)} has two advisers, and may have one.")
            kind, move, adviser = _advice(definition, written, policy)
            advised[kind] = move
            name += f"+{move_text(game, kind, lowest(move))}@{adviser}"
        elif equals:
            kind = named(f"{game.name} decision", kind, [one.name for one in game.decisions if not one.chance])
            if kind in handed_over:
                raise InputError(f"the bot {brief(spec)} hands over `{kind}` twice.")
            other, handed_over[kind] = _bot_for(definition, kind, other)
            name += f"+{kind}={other}"
        elif plain_name(change) not in map(plain_name, known_habits) and (written := _as_move(game, change)):
            kind, move = _forced_move(game, written)
            forced[kind] = forced.get(kind, 0) | move
            name += f"+{move_text(game, kind, lowest(move))}"
        elif plain_name(change) == "placebo" and not definition.habits:
            habits |= codes.PLACEBO
        else:
            habit = named(f"{game.name} habit", change, known_habits)
            habits |= known_habits[habit]
            name += f"+{habit}"
    if habits & ~codes.MUTE == codes.PLACEBO:
        remedy = "a forced move has no placebo" if forced else "write A+HABIT+placebo"
        raise InputError(f"the bot {brief(spec)} has no habit for `placebo` to stand in for; {remedy}.")
    choosers = []
    for decision in game.decisions:
        chooser = replace(handed_over.get(decision.name, usual), adviser=adviser, advised=advised.get(decision.name, 0))
        if adviser and chooser.python:
            raise InputError(f"the bot {brief(spec)} is in Python, and so can take no adviser.")
        choosers.append(replace(chooser, habits=habits, forced=forced.get(decision.name, 0)))
    return Player(name, tuple(choosers))


def placebo_of(definition: GameDefinition, spec: str) -> str | None:
    """Returns the same bot with its habits' placebo, or None if it has no habit that one could stand in for."""
    bot, bits = player(definition, spec), habit_bits(definition)
    held = bot.choosers[0].habits
    if bits.get("placebo") != codes.PLACEBO or held & codes.PLACEBO:
        return None
    return f"{bot.name}+placebo" if any(held & bits[habit.name] for habit in definition.habits) else None


def sensible(definition: GameDefinition) -> str:
    """Names the bot that stands for ordinary good play: `heuristic`, or `learned` in a game that has none."""
    return "heuristic" if definition.bot_number("heuristic") else LEARNED
