"""The flags that the commands share, as keyword arguments, and their checking."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, overload

from simcards.analyses.counts import MAX_COUNT, Size, most_games
from simcards.analyses.replicates import MOST_POLICIES, USUAL_POLICIES
from simcards.catalog.callables import Callables
from simcards.catalog.plugins import PluginFile, read_plugins
from simcards.catalog.registry import definitions
from simcards.catalog.setup import MAX_NUMBER, Bots, Pairs, Setup, make_setup
from simcards.model.options import Unit
from simcards.scheduler.schedule import Schedule
from simcards.support.environment import usable_cores
from simcards.support.errors import InputError, brief
from simcards.support.files import STANDARD_INPUT, PathLike
from simcards.support.parsing import plain_name, whole_number

Number = int | float | str
Plugins = PathLike | Iterable[PathLike] | None

MAX_THREADS = 1024


class PluginFlags(TypedDict, total=False):
    """`plugin` is another name for `plugins`, as `rule` is for `rules` and `hand` for `hands`."""

    plugins: Plugins
    plugin: Plugins


class TableFlags(TypedDict, total=False):
    players: Number | None
    rules: Pairs
    rule: Pairs
    hands: Pairs
    hand: Pairs


class RunFlags(PluginFlags, total=False):
    aim: str | None
    seed: Number
    start: Number
    threads: Number | None
    scheduler: str | None
    progress: bool


class Flags(RunFlags, TableFlags, total=False):
    """The flags of a command that plays one game."""

    deals: Number | None
    matches: Number | None


def check_flags(flags: Mapping[str, object], known: type) -> None:
    """Refuses a keyword that the TypedDict `known` lacks, as Python would for an ordinary function."""
    for name in flags:
        if name not in known.__annotations__:
            raise TypeError(
                f"unexpected keyword argument {name!r}; the shared ones are {', '.join(known.__annotations__)}"
            )


@overload
def either(flags: Mapping[str, object], name: Literal["plugins"]) -> Plugins: ...
@overload
def either(flags: Mapping[str, object], name: Literal["rules", "hands", "fields"]) -> Pairs: ...
def either(flags: Mapping[str, object], name: str) -> object:
    """Returns a repeatable flag, whether it was given by its plural `name` or by the singular."""
    plural, singular = flags.get(name), flags.get(name[:-1])
    if plural and singular:
        raise InputError(f"give `{name}` or `{name[:-1]}`, not both.")
    return singular if plural is None or singular else plural


def plugins_of(flags: Mapping[str, object]) -> tuple[PluginFile, ...]:
    return read_plugins(either(flags, "plugins"))


def looks_like_a_path(name: str) -> bool:
    """Tells whether a name has a dot or a slash, as no game's has."""
    return any(mark in name for mark in (".", "/", os.sep))


def names_a_game(source: object, plugins: tuple[PluginFile, ...]) -> bool:
    """Tells a game's name from a record or its file. What is neither, and is unlike a path, is a misspelt name."""
    if not isinstance(source, str) or source == STANDARD_INPUT or looks_like_a_path(source):
        return False
    return plain_name(source) in definitions(plugins) or not os.path.exists(source)


def schedule_of(flags: RunFlags) -> Schedule:
    given = flags.get("threads")
    threads = usable_cores() if given is None else whole_number("--threads", given, 1, MAX_THREADS)
    return Schedule(threads, flags.get("scheduler"), flags.get("progress", False))


def start_of(flags: RunFlags, room: int) -> int:
    """Returns the number of the first game, which must leave `room` numbers free from there on."""
    return whole_number("--start", flags.get("start", 0), 0, MAX_NUMBER - room)


def count_of(flags: Mapping[str, object], unit: Unit) -> int | None:
    name = "matches" if unit == "match" else "deals"
    return None if flags.get(name) is None else whole_number(f"--{name}", flags[name], 1, MAX_COUNT)


def policies_of(given: Number | None) -> int:
    return USUAL_POLICIES if given is None else whole_number("--policies", given, 1, MOST_POLICIES)


def real_number(what: str, given: object) -> float:
    """Reads a number like 0.05, 5e-2 or 5%."""
    typed = str(given).strip().replace("−", "-")
    try:
        value = float(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{what} must be a number, like 0.05 or 5%, not {brief(given)}.")
    return value


@dataclass(frozen=True)
class Request:
    """What to play and where, already checked."""

    setup: Setup
    schedule: Schedule
    flags: Flags

    def numbers(self, default: int, room: int = 0) -> range:
        """Returns the games to play: `default` of them unless a count was given, with `room` for more after them."""
        count = count_of(self.flags, self.setup.unit) or default
        start = start_of(self.flags, count + room)
        return range(start, start + count)

    def size(self, setups: Sequence[Setup], default: int, precision: Number | None, room: int = 0) -> Size:
        """Returns the size of a run that may ask for a precision. A count is then the most to play."""
        if precision is None:
            return Size(self.numbers(default, room))
        wanted = real_number("--precision", precision)
        if wanted <= 0:
            raise InputError(f"--precision must be above 0, not {brief(precision)}.")
        is_given = count_of(self.flags, self.setup.unit) is not None
        return Size(self.numbers(most_games(setups), room), wanted, is_given)


def _unit_of(flags: Flags, default: Unit) -> Unit:
    if flags.get("matches") is None:
        return default if flags.get("deals") is None else "deal"
    if flags.get("deals") is not None:
        raise InputError("give --deals or --matches, not both.")
    return "match"


def request(
    game: str, flags: Flags, bots: Bots = "random", default_unit: Unit = "deal", callables: Callables | None = None
) -> Request:
    check_flags(flags, Flags)
    setup = make_setup(
        game,
        unit=_unit_of(flags, default_unit),
        players=flags.get("players"),
        rules=either(flags, "rules"),
        bots=bots,
        seed=flags.get("seed", 0),
        hands=either(flags, "hands"),
        aim=flags.get("aim"),
        plugins=plugins_of(flags),
        callables=callables,
    )
    return Request(setup, schedule_of(flags), flags)
