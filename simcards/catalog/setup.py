"""Set-ups: requests for games, which are checked once and then carried down as picklable values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Literal

from simcards.catalog import registry, specs
from simcards.catalog.callables import Callables, Function, Spec
from simcards.catalog.declarations import check_setup
from simcards.catalog.plugins import PluginFile, blaming
from simcards.engine.job import SHARED_SCALE
from simcards.model.columns import deal_columns
from simcards.model.game import Game, hand_size_of, options_of
from simcards.model.options import Unit, Value, show
from simcards.model.packs import Pack
from simcards.model.roles import pack_of
from simcards.model.sides import AIM_SCALE, fixed_sides, has_sides
from simcards.model.strategy import CERTAIN, GameDefinition
from simcards.support.errors import InputError, brief
from simcards.support.json_types import JsonObject
from simcards.support.parsing import named, whole_number

SCHEMA = 1
MAX_NUMBER = 2**63 - 1
PLURAL = {"deal": "deals", "match": "matches"}

# A mapping, or KEY=VALUE as on the command line.
Pairs = Mapping[str, object] | Mapping[int, object] | Iterable[str] | str | None
Bots = Spec | Sequence[Spec]  # one for all seats, or one for each
Aim = Literal["lead", "own"]
EARLIER_AIM: Aim = "own"  # that of the files which name none, since they were written before bots had any other


class Stake(Enum):
    """What searches and policies try to make large, with its key in JSON and the number that a search counts as 1."""

    POINTS = ("points", 1)  # the seat's own, with the sign turned where low scores win
    LEAD = ("lead", AIM_SCALE)  # those points less the mean of its rivals'
    SHARED = ("points", SHARED_SCALE)  # without rivals, the mean of all seats' points
    ADVISED = ("aim", 1)  # whatever the game's `aim` adviser says
    MATCH = ("win_chance", CERTAIN)

    def __init__(self, key: str, scale: int) -> None:
        self.key, self.scale = key, scale


@dataclass(frozen=True)
class Setup:
    """Everything that decides how game number K comes out."""

    game: str
    players: int
    rules: tuple[tuple[str, Value], ...]
    unit: Unit
    bots: tuple[str, ...]
    seed: int = 0
    hands: tuple[tuple[int, int], ...] = ()
    plugins: tuple[PluginFile, ...] = ()
    replica: int = 0  # the same cards, with other random moves
    training_seed: int = 0  # of `learned`, and of the bots that rest on it
    aim: Aim = "lead"  # of searches and policies, in a single deal
    lanes: bool | None = None  # forces a path
    per: Unit | None = None  # "deal" if the table of some matches has a row for each deal; see `with_rows_per`
    callables: Callables = field(default_factory=Callables, compare=False, repr=False)  # one for a whole command

    @property
    def definition(self) -> GameDefinition:
        return registry.definitions(self.plugins)[self.game]

    @property
    def in_match(self) -> bool:
        return self.unit == "match"

    @property
    def per_deal(self) -> bool:
        return self.in_match and self.per == "deal"

    @property
    def row_unit(self) -> Unit:
        return "deal" if self.per_deal else self.unit

    @property
    def deal_stake(self) -> Stake:
        """What `game_loop.aim` stands for. Partners play for their lead whatever the set-up's `aim`."""
        if self.definition.adviser("aim"):
            return Stake.ADVISED
        if self.is_cooperative:
            return Stake.SHARED
        return Stake.LEAD if self.aim == "lead" or has_sides(self.definition.game) else Stake.POINTS

    @property
    def stake(self) -> Stake:
        """What skill is measured in."""
        return Stake.MATCH if self.in_match else self.deal_stake

    @property
    def units(self) -> str:
        return PLURAL[self.unit]

    @property
    def seated(self) -> list[specs.Player]:
        definition = self.definition
        return [specs.player(definition, name) for name in self.bots]

    @property
    def searches(self) -> frozenset[int]:
        """The engine's numbers of those of its bots that search."""
        return frozenset(one.bot for player in self.seated for one in player.choosers if one.searches)

    @property
    def policies(self) -> list[str]:
        """The names of the policies and lists of tips that its bots need."""
        names = (name for player in self.seated for one in player.choosers for name in (one.policy, one.adviser))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def has_aiming_bots(self) -> bool:
        """Whether the aim bears on how any of its bots plays."""
        return bool(self.searches or self.policies)

    @property
    def python_bots(self) -> list[str]:
        return list(dict.fromkeys(one.python for player in self.seated for one in player.choosers if one.python))

    def python_bot(self, name: str) -> Function:
        declared = (bot.rule for bot in self.definition.python_bots if bot.name == name)
        return next(declared, None) or self.callables.function(name)

    @property
    def pack(self) -> Pack:
        return pack_of(self.definition.game)

    @property
    def sides(self) -> tuple[tuple[int, ...], ...]:
        """The seats of each side. Unless the game has sides that last a match, each seat is one."""
        side = fixed_sides(self.definition.game)[: self.players] or range(self.players)
        return tuple(tuple(seat for seat in range(self.players) if side[seat] == one) for one in dict.fromkeys(side))

    @property
    def is_cooperative(self) -> bool:
        """Whether there are no rivals: all play on one side, or one plays alone. A win is then a success."""
        return len(self.sides) == 1

    @property
    def title(self) -> str:
        return title_of(self.definition.game)

    @property
    def changed_rules(self) -> dict[str, Value]:
        options = options_of(self.definition.game)
        return {name: value for name, value in self.rules if value != options[name].default}

    def suits(self, unit: Unit) -> bool:
        """Says whether the same options and hands could be played as this unit."""
        options = options_of(self.definition.game)
        clash = any(options[name].strict and options[name].only not in (None, unit) for name in self.changed_rules)
        return not clash and not (self.hands and unit == "match")

    def new_game(self) -> Game:
        with blaming():
            return self.definition.game(self.players, dict(self.rules), self.in_match)

    def score_range(self) -> tuple[int, int]:
        """Returns the bounds that the game declares on one seat's score in one deal."""
        with blaming():
            return self.new_game().score_range()

    def bot_name(self, spec: object) -> str:
        return specs.player(self.definition, self.callables.spec_of(spec)).name

    @property
    def pilot(self) -> "Setup":
        """The same game at random and with a fixed seed, so that what a few games show of it is always the same."""
        return replace(self.with_bots("random"), seed=0)

    def with_bots(self, bots: Bots) -> "Setup":
        names = [self.bot_name(bot) for bot in listed_bots(bots)]
        if len(names) not in (1, self.players):
            raise InputError(f"give one bot for all seats, or one for each of the {self.players}, not {len(names)}.")
        return replace(self, bots=tuple(names * (self.players // len(names))))

    def with_seats(self, newcomers: Mapping[int, str]) -> "Setup":
        """Gives the set-up with other bots in some seats. Their names are already checked."""
        return replace(self, bots=tuple(newcomers.get(seat, bot) for seat, bot in enumerate(self.bots)))

    def game_in_words(self, number: int, deals_before: int) -> str:
        deal = f"deal {deals_before + 1} of " if self.in_match else ""
        return f"in {deal}{self.unit} {number} of seed {self.seed}"

    def with_rules(self, changes: Mapping[str, Value]) -> "Setup":
        """Gives the set-up with other values of options, which are already checked."""
        return replace(self, rules=tuple({**dict(self.rules), **changes}.items()))

    def with_rows_per(self, per: object) -> "Setup":
        """Gives the set-up with a row for each `per`, which is as the user gave it."""
        if per is not None and not self.in_match:
            raise InputError('`per` is for the deals of matches: give --matches N, or in a claim unit = "match".')
        if per is None or named("unit of --per", per, PLURAL) == "match":
            return self
        names = ["match", *(column.name for column in deal_columns(self.definition.game, self.players))]
        if clash := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"--per deal adds the column `{clash}`, which is a fact of {self.game}. Rename the fact.")
        return replace(self, per="deal")

    def header(self, count: int, start: int = 0) -> JsonObject:
        """Returns the keys that every result's JSON starts with."""
        header: JsonObject = {"schema": SCHEMA, "game": self.game, "players": self.players, "rules": dict(self.rules)}
        header |= {"unit": self.unit, "count": count, "seed": self.seed, "start": start, "aim": self.aim}
        if self.per_deal:
            header["per"] = self.per
        if self.hands:
            header["hands"] = {str(seat): self.pack.names(held) for seat, held in self.hands}
        return header

    def flags(self) -> list[str]:
        """Returns the arguments that make this set-up on the command line, less the unit."""
        arguments = [self.game]
        if self.players != default_players(self.definition.game):
            arguments += ["--players", str(self.players)]
        for name, value in self.changed_rules.items():
            arguments += ["--rule", f"{name}={show(value)}"]
        if self.aim != "lead":
            arguments += ["--aim", self.aim]
        if set(self.bots) != {"random"}:
            arguments += ["--bots", ",".join(self.bots if len(set(self.bots)) > 1 else self.bots[:1])]
        for source in self.plugins:
            arguments += ["--plugin", source.path]
        arguments += ["--seed", str(self.seed)]
        for seat, held in self.hands:
            arguments += ["--hand", f"{seat}={' '.join(self.pack.names(held))}"]
        return arguments


def listed(names: str | Iterable[object]) -> list[str]:
    return [name.strip() for name in (names.split(",") if isinstance(names, str) else map(str, names))]


def listed_bots(bots: Bots) -> list[Spec]:
    if isinstance(bots, str):
        return list(listed(bots))
    if callable(bots) or not isinstance(bots, Iterable):
        bots = [bots]
    return [bot if callable(bot) else str(bot).strip() for bot in bots]


def open_seats(
    setup: Setup, bots: Spec | Sequence[Spec | None] | None, stand_in: str = "random"
) -> tuple[Setup, list[int]]:
    """Returns the set-up with these bots, and the seats that None leaves open. Those get the stand-in."""
    given: Sequence[Spec | None] = [None]
    if bots is not None:
        given = bots if isinstance(bots, Sequence) and not isinstance(bots, str) else listed_bots(bots)
    setup = setup.with_bots([stand_in if bot is None else bot for bot in given])
    return setup, [seat for seat in range(setup.players) if given[seat % len(given)] is None]


def pairs(flag: str, shape: str, given: Pairs) -> list[tuple[object, object]]:
    if isinstance(given, Mapping):
        return list(given.items())
    found: list[tuple[object, object]] = []
    for text in [given] if isinstance(given, str) else given or []:
        key, equals, value = str(text).partition("=")
        if not equals:
            raise InputError(f"{flag} takes {shape}, not {brief(text)}.")
        found.append((key, re.sub(r"""^["'“‘](.*)["'”’]$""", r"\1", value.strip())))
    return found


def title_of(game: type[Game]) -> str:
    return vars(game).get("title") or game.name


def default_players(game: type[Game]) -> int:
    return game.default_players if game.default_players in game.player_counts else game.player_counts[0]


def parse_players(game: type[Game], players: object) -> int:
    if players is None:
        return default_players(game)
    number = whole_number(f"the players of {game.name}", players, min(game.player_counts), max(game.player_counts))
    return int(named("number of players", number, map(str, game.player_counts)))


def parse_rules(game: type[Game], rules: Pairs, unit: Unit | None) -> dict[str, Value]:
    """Returns the value of every option, which is its default unless `rules` gives another."""
    options, given = options_of(game), dict[str, Value]()
    for key, text in pairs("--rule", "KEY=VALUE", rules):
        name = named(f"{game.name} option", key, options)
        option, value = options[name], options[name].parse(name, text)
        if given.setdefault(name, value) != value:
            raise InputError(f"the option {name} is given twice, with different values.")
        if option.strict and option.only and unit not in (None, option.only) and value != option.default:
            units = PLURAL[option.only]
            raise InputError(
                f"the option {name} is only for {'single deals' if unit == 'match' else units}; use --{units}."
            )
    return {name: given.get(name, option.default) for name, option in options.items()}


def parse_aim(aim: object) -> Aim:
    return "lead" if aim is None or named("aim", aim, ("lead", "own")) == "lead" else "own"


def _parse_hands(game: Game, hands: Pairs) -> tuple[tuple[int, int], ...]:
    pack, fixed = pack_of(type(game)), dict[int, int]()
    for key, text in pairs("--hand", 'SEAT=CARDS, like 0="AS KS"', hands):
        seat = whole_number("the seat in --hand", key, 0, game.players - 1)
        held = pack.read_hand(text if isinstance(text, Iterable) else [text], taken=sum(fixed.values()))
        if game.in_match:
            raise InputError("--hand fixes the cards of single deals; it cannot go with --matches.")
        if not held:
            raise InputError(f"--hand names no cards for seat {seat}.")
        if held & ~game.cards:
            whole = " ".join(pack.names(game.cards))
            raise InputError(f"{pack.names(held & ~game.cards)[0]} is not in this pack of {game.name}: {whole}.")
        fixed[seat] = fixed.get(seat, 0) | held
        if fixed[seat].bit_count() > (size := hand_size_of(game, seat)):
            raise InputError(f"--hand gives seat {seat} {fixed[seat].bit_count()} cards; a hand has {size}.")
    return tuple(sorted(fixed.items()))


def make_setup(
    game: object,
    *,
    unit: Unit | None = "deal",  # None: single deals, but let options for matches pass
    players: object = None,
    rules: Pairs = None,
    bots: Bots = "random",
    seed: object = 0,
    hands: Pairs = None,
    aim: object = None,
    plugins: tuple[PluginFile, ...] = (),
    callables: Callables | None = None,  # for a command that makes several set-ups
) -> Setup:
    kind = registry.definition(game, plugins).game
    values = tuple(parse_rules(kind, rules, unit).items())
    setup = Setup(kind.name, parse_players(kind, players), values, unit or "deal", (), plugins=plugins)
    setup = replace(setup, aim=parse_aim(aim), callables=callables or Callables())
    sample = setup.new_game()
    with blaming():
        check_setup(sample)
    seed = whole_number("--seed", seed, 0, MAX_NUMBER)
    return replace(setup, seed=seed, hands=_parse_hands(sample, hands)).with_bots(bots)
