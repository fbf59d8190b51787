"""The command line's arguments. Numbers stay text here, since the library reads them as people type them."""

from collections.abc import Callable
from typing import Annotated

import typer

Completion = Callable[[str], list[str]]

_USUAL_BOTS = ("random", "heuristic", "learned", "tips", "mc:100", "ismcts:1000", "expert", "peek:100")


def _games(incomplete: str) -> list[str]:
    from simcards.catalog.registry import definitions

    return [name for name in definitions() if name.startswith(incomplete)]


def _bots(incomplete: str) -> list[str]:
    return [name for name in _USUAL_BOTS if name.startswith(incomplete)]


def option(name: str, metavar: str, meaning: str, *, hidden: bool = False) -> object:
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False, hidden=hidden)


def bot_option(name: str, meaning: str, metavar: str = "BOT") -> object:
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False, autocompletion=_bots)


def switch(name: str, meaning: str) -> object:
    return typer.Option(name, help=meaning)


def argument(metavar: str, meaning: str, autocompletion: Completion | None = None) -> object:
    return typer.Argument(metavar=metavar, help=meaning, show_default=False, autocompletion=autocompletion)


_GAME = argument("GAME", "A game, as `simcards games` lists them.", autocompletion=_games)
Game = Annotated[str, _GAME]
AnyGame = Annotated[str | None, _GAME]
File = Annotated[str, argument("FILE", "A file of records, or - for standard input.")]
Json = Annotated[bool, switch("--json", "Print JSON.")]
Deals = Annotated[str | None, option("--deals", "N", "Play this many single deals: 1000000, 1e6, 1M or 250k.")]
Matches = Annotated[str | None, option("--matches", "N", "Play this many whole matches.")]
Players = Annotated[str | None, option("--players", "N", "The number of players.")]
Rule = Annotated[list[str] | None, option("--rule", "KEY=VALUE", "Set an option of the game. Repeatable.")]
Bots = Annotated[str, bot_option("--bots", "One bot for all seats, or one a seat. Default: random.", "A[,B,…]")]
Seed = Annotated[str, option("--seed", "S", "0 to 2^63-1. Default: 0.")]
Start = Annotated[str, option("--start", "K", "The number of the first deal or match. Default: 0.")]
Threads = Annotated[str | None, option("--threads", "T", "Default: the cores that this process may use.")]
Hand = Annotated[
    list[str] | None, option("--hand", "SEAT=CARDS", 'Cards that a seat always gets: 0="AS KS 10H". Repeatable.')
]
Plugin = Annotated[
    list[str] | None, option("--plugin", "FILE.py", "Add your own games and bots. It runs as code. Repeatable.")
]
Plot = Annotated[str | None, option("--plot", "FILE", "Draw the result, as PNG or SVG.")]
Where = Annotated[
    list[str] | None,
    option("--where", "SQL", """Keep only the games for which this is true: "held(0, 'QS') = 1". Repeatable."""),
]
By = Annotated[list[str] | None, option("--by", "SQL", """A line for each value of this: "held(0, 'A K')".""")]
Mean = Annotated[
    list[str] | None, option("--mean", "SQL", 'Also estimate the mean of this: "tricks_0 = 0". Repeatable.')
]
Vary = Annotated[
    list[str],
    option(
        "--vary", "KEY=A,B,…", "An option, `players` or `bots`. 1..5 and 10..50:10 are ranges. Several make a grid."
    ),
]
Goal = Annotated[
    list[str] | None,
    option("--goal", "SQL=X", 'Find the variant where the mean of SQL is nearest X: "score_0 > 0 = 60%".'),
]
Precision = Annotated[
    str | None, option("--precision", "X", "Play until the main 95% intervals are within ±X. A count is then the most.")
]
Scheduler = Annotated[str | None, option("--scheduler", "ADDRESS", "Run on this Dask cluster, which you must trust.")]
