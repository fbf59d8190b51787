"""The flags that the commands share, as keyword arguments, and their checking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from simcards.model.options import Unit
from simcards.run.catalog import PluginFile, read_plugins
from simcards.run.schedule import Schedule, usable_cores
from simcards.run.setup import MAX_NUMBER, Pairs, Setup, make_setup
from simcards.support.errors import InputError
from simcards.support.files import PathLike, check_writable
from simcards.support.parsing import whole_number

Number = int | float | str
Plugins = PathLike | Iterable[PathLike] | None


class RunFlags(TypedDict, total=False):
    """`plugin` is another name for `plugins`, as `rule` is for `rules` and `hand` for `hands`."""

    seed: Number
    start: Number
    threads: Number | None
    plugins: Plugins
    plugin: Plugins
    scheduler: str | None
    progress: bool


class Flags(RunFlags, total=False):
    deals: Number | None
    matches: Number | None
    players: Number | None
    rules: Pairs
    rule: Pairs
    hands: Pairs
    hand: Pairs


def check_flags(flags: Any, known: Any) -> None:
    for name in flags:
        if name not in known.__annotations__:
            raise TypeError(
                f"unexpected keyword argument {name!r}; the shared ones are {', '.join(known.__annotations__)}"
            )


def either(flags: Any, name: str) -> Any:
    plural, singular = flags.get(name), flags.get(name[:-1])
    if plural and singular:
        raise InputError(f"give `{name}` or `{name[:-1]}`, not both.")
    return plural or singular


def plugins_of(flags: Any) -> tuple[PluginFile, ...]:
    return read_plugins(either(flags, "plugins"))


def schedule_of(flags: RunFlags) -> Schedule:
    threads = usable_cores() if flags.get("threads") is None else whole_number("--threads", flags["threads"], 1, 1024)
    return Schedule(threads, flags.get("scheduler"), flags.get("progress", False))


def start_of(flags: RunFlags, room: int) -> int:
    return whole_number("--start", flags.get("start", 0), 0, MAX_NUMBER - room)


def count_of(flags: Any, unit: Unit) -> int | None:
    name = "matches" if unit == "match" else "deals"
    return None if flags.get(name) is None else whole_number(f"--{name}", flags[name], 1, 10**15)


def check_plot(plot: PathLike | None) -> None:
    if plot is not None:
        check_writable(plot, ".png", ".svg")


@dataclass(frozen=True)
class Request:
    setup: Setup
    schedule: Schedule
    flags: Flags

    def numbers(self, default: int, room: int = 0) -> range:
        count = count_of(self.flags, self.setup.unit) or default
        start = start_of(self.flags, count + room)
        return range(start, start + count)


def request(game: str, flags: Flags, bots: str | Sequence[str] = "random", default_unit: Unit = "deal") -> Request:
    check_flags(flags, Flags)
    deals, matches = flags.get("deals") is not None, flags.get("matches") is not None
    if deals and matches:
        raise InputError("give --deals or --matches, not both.")
    setup = make_setup(
        game,
        unit="match" if matches else "deal" if deals else default_unit,
        players=flags.get("players"),
        rules=either(flags, "rules"),
        bots=bots,
        seed=flags.get("seed", 0),
        hands=either(flags, "hands"),
        plugins=plugins_of(flags),
    )
    return Request(setup, schedule_of(flags), flags)
