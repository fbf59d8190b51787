"""The games, their rules and their bots, as JSON and text."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import field
from inspect import cleandoc

from simcards.catalog import specs
from simcards.catalog.setup import PLURAL, SCHEMA, default_players, title_of
from simcards.model.columns import columns
from simcards.model.game import Game, options_of
from simcards.model.options import Option, show
from simcards.model.strategy import GameDefinition
from simcards.present.blocks import Block, Group, Heading, Preformatted, Table
from simcards.present.result import Frame, Result, frame
from simcards.support.json_types import JsonObject

HONEST = "its own hand and all that has happened face up"
PAGE_WIDTH, NAME_WIDTH = 110, 17


class Listing(Result):
    _data: JsonObject | list[JsonObject]
    _rows: list[JsonObject]
    _shown: Sequence[Block] = field(compare=False)

    @property
    def table(self) -> Frame:
        """The games, the options, or the bots and habits."""
        return frame(self._rows)

    def to_dict(self) -> JsonObject | list[JsonObject]:
        return self._data

    def _blocks(self) -> Sequence[Block]:
        return self._shown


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
    return Listing(rows, rows, [Table(["game", "title", "players", "origin"], lines, left=4)])


def rules_text(game: type[Game]) -> str:
    """Returns a game's rules. A variant's own docstring comes first, and then that of the game that it varies."""
    return "\n\n".join(cleandoc(base.__doc__) for base in game.__mro__ if "name" in vars(base) and base.__doc__)


def _markdown_table(head: list[str], rows: list[list[str]]) -> Preformatted:
    """Writes a table in Markdown, or nothing if there are no rows."""
    head, *body = ([f"| {cell}" for cell in row] for row in [head, ["---"] * len(head), *rows])
    lines = str(Table(head, body, left=len(head))).splitlines() if rows else []
    return Preformatted("\n".join(f"{line} |" for line in lines))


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


def _rules_page(game: type[Game]) -> list[Block]:
    origin = f" Origin: {game.credit}." if game.credit else ""
    options = [_option_line(name, option) for name, option in options_of(game).items()]
    return [
        f"## {title_of(game)}",
        f"`{game.name}`, for {_player_range(game)} player{'s' * (max(game.player_counts) > 1)}.{origin}",
        rules_text(game),
        _markdown_table(["Option", "Default", "Values", "Meaning"], options),
        _markdown_table(["Own column", "One row a", "Meaning"], _own_column_lines(game)),
    ]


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
    return Listing(data, rows, _rules_page(game))


_Entry = tuple[str, str, str]  # a name, "bot" or "habit", and how it plays


def _general_bots() -> list[_Entry]:
    entries = [(name, "bot", plays) for name, plays in {"random": specs.RANDOM, **specs.TRAINED}.items()]
    for name, search in specs.SEARCHES.items():
        entries.append((f"{name}:K", "bot", f"{search.plays} K is {search.default:,} if left out."))
    return entries


def _own_entries(definition: GameDefinition) -> list[_Entry]:
    own_bots = *definition.bots, *definition.trained_bots, *definition.python_bots
    entries = [(bot.name, "bot", bot.description) for bot in own_bots]
    entries += [(habit.name, "habit", habit.description) for habit in definition.habits]
    if "mute" in specs.habit_bits(definition):
        entries.append(("mute", "habit", specs.MUTE))
    return entries


def bots(definitions: Iterable[GameDefinition]) -> Listing:
    sections: list[tuple[str, str | None, list[_Entry]]] = [("Every game", None, _general_bots())]
    for definition in definitions:
        game, kinds = definition.game.name, ", ".join(kind.name for kind in definition.game.decisions)
        sections.append((f"{game} (decisions: {kinds})", game, _own_entries(definition)))
    blocks: list[Block] = [
        f"A bot sees {HONEST}; only peek sees more. K is from 1 to {specs.MAX_BUDGET:,}.\n"
        "A+DECISION=B is A with B making one kind of decision. A+HABIT is A among the moves that the habit allows.\n"
        "A+MOVE is A making that move whenever it is legal, as in learned+bid:misere.\n"
        "A+HABIT+placebo is A with as many moves ruled out as the habit would rule out, but random ones."
    ]
    rows: list[JsonObject] = []
    for title, owner, entries in sections:
        lines = []
        for name, kind, plays in entries:
            cheats = specs.label(name) != name
            sees = "every card" if cheats else HONEST
            rows.append({"name": name, "kind": kind, "game": owner, "plays": plays, "cheats": cheats, "sees": sees})
            shown = f"+{name}" if kind == "habit" else specs.label(name)
            first, later = f"  {shown:<{NAME_WIDTH}} ", f"  {'':<{NAME_WIDTH}} "
            lines.append(textwrap.fill(plays or "-", PAGE_WIDTH, initial_indent=first, subsequent_indent=later))
        if lines:
            blocks.append(Group(Heading(title), Preformatted("\n".join(lines))))
    return Listing(rows, rows, blocks)
