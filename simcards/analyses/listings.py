"""The games, their rules and their bots, as JSON and text."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from inspect import cleandoc

from simcards.catalog import specs
from simcards.catalog.setup import PLURAL, SCHEMA, default_players, title_of
from simcards.model.columns import columns
from simcards.model.game import Game, options_of
from simcards.model.options import Option, show
from simcards.model.strategy import GameDefinition
from simcards.present import text
from simcards.support.json_types import JsonObject

HONEST = "its own hand and all that has happened face up"
PAGE_WIDTH, NAME_WIDTH = 110, 17


@dataclass(frozen=True)
class Listing:
    data: JsonObject | list[JsonObject]
    rows: list[JsonObject]
    lay_out: Callable[[], str]  # a notebook shows the tables that are laid out while it asks for the text

    @property
    def text(self) -> str:
        return self.lay_out()


def _player_range(game: type[Game]) -> str:
    counts = list(game.player_counts)
    if len(counts) > 2 and counts == list(range(counts[0], counts[-1] + 1)):
        return f"{counts[0]} to {counts[-1]}"
    return " or ".join(map(str, counts))


def _about(game: type[Game]) -> JsonObject:
    return {
        "name": game.name,
        "game": game.name,
        "title": title_of(game),
        "credit": game.credit,
        "players": list(game.player_counts),
        "default_players": default_players(game),
        "low_wins": game.low_wins,
    }


def games(found: Sequence[type[Game]]) -> Listing:
    rows = [_about(game) | {"options": list(options_of(game))} for game in found]
    lines = [[game.name, title_of(game), _player_range(game), game.credit] for game in found]
    return Listing(rows, rows, lambda: text.table(["game", "title", "players", "origin"], lines, left=4))


def rules_text(game: type[Game]) -> str:
    """A variant's own docstring comes first, and then that of the game that it varies."""
    return "\n\n".join(cleandoc(base.__doc__) for base in game.__mro__ if "name" in vars(base) and base.__doc__)


def _markdown(head: list[str], rows: list[list[str]]) -> str:
    """Nothing, if there are no rows."""
    if not rows:
        return ""
    head, *rows = ([f"| {cell}" for cell in row] for row in [head, ["---"] * len(head), *rows])
    return "\n".join(f"{line} |" for line in text.table(head, rows, left=len(head)).splitlines())


def _option_line(name: str, option: Option) -> list[str]:
    meaning = f"{option.meaning} ({PLURAL[option.only]} only)" if option.only else option.meaning
    return [f"`{name}`", show(option.default), option.allowed, meaning]


def _own_column_lines(game: type[Game]) -> list[list[str]]:
    lines = []
    for unit in PLURAL:
        shared = {column.name for column in columns(Game, 1, unit == "match")}
        for column in columns(game, 1, unit == "match"):
            if column.name not in shared:
                meaning = f"{column.meaning}: {', '.join(column.labels)}" if column.labels else column.meaning
                lines.append([f"`{column.name.replace('_0', '_0…')}`", unit, meaning])
    return lines


def _rules_page(game: type[Game]) -> str:
    origin = f" Origin: {game.credit}." if game.credit else ""
    options = [_option_line(name, option) for name, option in options_of(game).items()]
    parts = (
        f"## {title_of(game)}",
        f"`{game.name}`, for {_player_range(game)} players.{origin}",
        rules_text(game),
        _markdown(["Option", "Default", "Values", "Meaning"], options),
        _markdown(["Own column", "One row a", "Meaning"], _own_column_lines(game)),
    )
    return "\n\n".join(filter(None, parts))


def _option_json(name: str, option: Option) -> JsonObject:
    return {
        "name": name,
        "default": option.default,
        "values": option.allowed,
        "only": option.only,
        "meaning": option.meaning,
    }


def rules(game: type[Game]) -> Listing:
    prose, options = rules_text(game), options_of(game)
    paragraphs = prose.split("\n\n")
    data: JsonObject = {
        "schema": SCHEMA,
        **_about(game),
        "text": prose,
        "readings": [" ".join(part.split()[1:]) for part in paragraphs if part.startswith("**Reading**")],
        "options": [_option_json(name, option) for name, option in options.items()],
        "rules": {name: option.default for name, option in options.items()},
        "decisions": [kind.name for kind in game.decisions],
        "columns": {
            unit: {column.name: column.meaning for column in columns(game, 1, unit == "match")} for unit in PLURAL
        },
    }
    rows = [_option_json(name, option) | {"default": show(option.default)} for name, option in options.items()]
    return Listing(data, rows, lambda: _rules_page(game))


@dataclass(frozen=True)
class _Entry:
    name: str
    kind: str  # "bot" or "habit"
    game: str | None  # None if every game has it
    plays: str


def _general_bots() -> list[_Entry]:
    entries = [_Entry("random", "bot", None, specs.RANDOM)]
    entries += [_Entry(name, "bot", None, plays) for name, plays in specs.TAUGHT.items()]
    for name, search in specs.SEARCHES.items():
        entries.append(_Entry(f"{name}:K", "bot", None, f"{search.plays} K is {search.default:,} if left out."))
    return entries


def _own_entries(definition: GameDefinition) -> list[_Entry]:
    game = definition.game.name
    entries = [_Entry(bot.name, "bot", game, bot.description) for bot in (*definition.bots, *definition.python_bots)]
    entries += [_Entry(habit.name, "habit", game, habit.description) for habit in definition.habits]
    if "mute" in specs.habit_bits(definition):
        entries.append(_Entry("mute", "habit", game, specs.MUTE))
    return entries


def _entry_json(entry: _Entry) -> JsonObject:
    cheats = specs.label(entry.name) != entry.name
    return {**asdict(entry), "cheats": cheats, "sees": "every card" if cheats else HONEST}


def _entry_text(entry: _Entry) -> str:
    name = f"+{entry.name}" if entry.kind == "habit" else specs.label(entry.name)
    first, later = f"  {name:<{NAME_WIDTH}} ", f"  {'':<{NAME_WIDTH}} "
    return textwrap.fill(entry.plays or "-", PAGE_WIDTH, initial_indent=first, subsequent_indent=later)


def bots(definitions: Sequence[GameDefinition]) -> Listing:
    sections = {"Every game": _general_bots()}
    for definition in definitions:
        kinds = ", ".join(kind.name for kind in definition.game.decisions)
        sections[f"{definition.game.name} (decisions: {kinds})"] = _own_entries(definition)
    lines = [
        f"A bot sees {HONEST}; only peek sees more. K is from 1 to {specs.MAX_BUDGET:,}.",
        "A+DECISION=B is A with B making one kind of decision. A+HABIT is A among the moves that the habit allows.",
        "A+MOVE is A making that move whenever it is legal, as in learned+bid:misere.",
        "A+HABIT+placebo is A with as many moves ruled out as the habit would rule out, but random ones.",
    ]
    for title, entries in sections.items():
        if entries:
            lines += ["", title, *map(_entry_text, entries)]
    rows = [_entry_json(entry) for entries in sections.values() for entry in entries]
    return Listing(rows, rows, lambda: "\n".join(lines))
