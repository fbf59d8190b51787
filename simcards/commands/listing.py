"""What is there? The games, their rules, and their bots."""

import textwrap
from dataclasses import dataclass
from inspect import cleandoc
from typing import TYPE_CHECKING, Any

from simcards.commands.request import Plugins, plugins_of
from simcards.commands.result import Result, frame
from simcards.model.columns import columns
from simcards.model.game import Game, options_of
from simcards.model.options import show
from simcards.model.strategy import Edition
from simcards.present import text
from simcards.run import catalog, specs
from simcards.run.setup import PLURAL, SCHEMA, default_players, title_of

if TYPE_CHECKING:
    import polars as pl

HONEST = "its own hand and all that has happened face up"


@dataclass(frozen=True, repr=False)
class Listing(Result):
    _data: Any
    _rows: list[dict[str, Any]]
    _text: str

    @property
    def table(self) -> "pl.DataFrame":
        """The games, the options, or the bots and habits."""
        return frame(self._rows)

    def to_dict(self) -> Any:
        return self._data

    def __str__(self) -> str:
        return self._text


def _player_range(game: type[Game]) -> str:
    counts = list(game.player_counts)
    return (
        f"{counts[0]} to {counts[-1]}"
        if counts[2:] and counts == list(range(counts[0], counts[-1] + 1))
        else " or ".join(map(str, counts))
    )


def _about(game: type[Game]) -> dict[str, Any]:
    names = {"name": game.name, "game": game.name, "title": title_of(game), "credit": game.credit}
    return names | {
        "players": list(game.player_counts),
        "default_players": default_players(game),
        "low_wins": game.low_wins,
    }


def games(*, plugins: Plugins = None, plugin: Plugins = None) -> Listing:
    """The games that there are."""
    found = [edition.game for edition in catalog.editions(plugins_of({"plugins": plugins, "plugin": plugin})).values()]
    rows = [_about(game) | {"options": list(options_of(game))} for game in found]
    lines = ([game.name, title_of(game), _player_range(game), game.credit] for game in found)
    return Listing(rows, rows, text.table(["game", "title", "players", "origin"], lines, left=4))


def _rules_text(game: type[Game]) -> str:
    """A variant's own words come first, and then those of the game that it varies."""
    return "\n\n".join(cleandoc(base.__doc__) for base in game.__mro__ if "name" in vars(base) and base.__doc__)


def _markdown(head: list[str], rows: list[list[str]]) -> str:
    lines = text.table(
        [f"| {cell}" for cell in head],
        [[f"| {cell}" for cell in row] for row in [["---"] * len(head), *rows]],
        len(head),
    )
    return "\n".join(f"{line} |" for line in lines.splitlines())


def rules(game: str, *, plugins: Plugins = None, plugin: Plugins = None) -> Listing:
    """A game's rules, with every option and Reading, and the columns of its tables. The text is Markdown."""
    kind = catalog.edition(game, plugins_of({"plugins": plugins, "plugin": plugin})).game
    words, options = _rules_text(kind), options_of(kind)
    rows: list[dict[str, Any]] = [
        {
            "name": name,
            "default": option.default,
            "values": option.allowed,
            "only": option.only,
            "meaning": option.meaning,
        }
        for name, option in options.items()
    ]
    readings = [" ".join(part.split()[1:]) for part in words.split("\n\n") if part.startswith("**Reading**")]
    option_lines = [
        [
            f"`{name}`",
            show(option.default),
            option.allowed,
            option.meaning + (f" ({PLURAL[option.only]} only)" if option.only else ""),
        ]
        for name, option in options.items()
    ]
    tables = {unit: columns(kind, 1, unit == "match") for unit in PLURAL}
    shared = {unit: {column.name for column in columns(Game, 1, unit == "match")} for unit in PLURAL}
    column_lines = [
        [
            f"`{column.name.replace('_0', '_0…')}`",
            unit,
            column.meaning + (f": {', '.join(column.labels)}" if column.labels else ""),
        ]
        for unit, found in tables.items()
        for column in found
        if column.name not in shared[unit]
    ]
    origin = f" Origin: {kind.credit}." if kind.credit else ""
    parts = [f"## {title_of(kind)}", f"`{kind.name}`, for {_player_range(kind)} players.{origin}", words]
    parts += [_markdown(["Option", "Default", "Values", "Meaning"], option_lines)] * bool(option_lines)
    parts += [_markdown(["Own column", "One row a", "Meaning"], column_lines)] * bool(column_lines)
    data = {"schema": SCHEMA, **_about(kind), "text": words, "readings": readings, "options": rows}
    data |= {
        "rules": {name: option.default for name, option in options.items()},
        "decisions": [one.name for one in kind.decisions],
    }
    data["columns"] = {unit: {column.name: column.meaning for column in found} for unit, found in tables.items()}
    return Listing(data, [row | {"default": show(row["default"])} for row in rows], "\n\n".join(filter(None, parts)))


def _own_strategies(edition: Edition) -> list[dict[str, Any]]:
    found = [("bot", bot.name, bot.description) for bot in edition.bots]
    found += [("habit", habit.name, habit.description) for habit in edition.habits]
    found += [("habit", "mute", specs.MUTE)] * ("mute" in specs.habit_bits(edition))
    return [{"name": name, "kind": kind, "game": edition.game.name, "plays": plays} for kind, name, plays in found]


def bots(game: str | None = None, *, plugins: Plugins = None, plugin: Plugins = None) -> Listing:
    """The bots and habits of one game or of all, with what each does and may see."""
    sources = plugins_of({"plugins": plugins, "plugin": plugin})
    editions = list(catalog.editions(sources).values()) if game is None else [catalog.edition(game, sources)]
    general = {"random": specs.RANDOM} | {
        f"{name}:K": f"{search.plays} K is {search.default:,} if left out." for name, search in specs.SEARCHES.items()
    }
    rows: list[dict[str, Any]] = [
        {"name": name, "kind": "bot", "game": None, "plays": plays} for name, plays in general.items()
    ]
    rows += [row for edition in editions for row in _own_strategies(edition)]
    lines, section = [], ""
    for row in rows:
        row["cheats"] = specs.label(row["name"]) != row["name"]
        row["sees"] = "every card" if row["cheats"] else HONEST
        if section != (section := row["game"] or "Every game"):
            kinds = [
                kind.name for edition in editions if edition.game.name == section for kind in edition.game.decisions
            ]
            lines += ["", section + (f" (decisions: {', '.join(kinds)})" if kinds else "")]
        name = f"+{row['name']}" if row["kind"] == "habit" else specs.label(row["name"])
        lines += textwrap.wrap(row["plays"] or "-", 110, initial_indent=f"  {name:<17} ", subsequent_indent=" " * 20)
    intro = [
        f"A bot sees {HONEST}; only peek sees more. K is from 1 to {specs.MAX_BUDGET:,}.",
        "A+DECISION=B is A with B making one kind of decision. A+HABIT is A among the moves that the habit allows.",
    ]
    return Listing(rows, rows, "\n".join(intro + lines))
