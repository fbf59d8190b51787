"""Reads records of games, one at a time, as programs write them and as people type them."""

import difflib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from simcards.model import cards
from simcards.model.game import Game
from simcards.model.options import Unit
from simcards.run.catalog import PluginFile
from simcards.run.referee import Move, parse_move
from simcards.run.setup import SCHEMA, Setup, make_setup
from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike, open_text
from simcards.support.parsing import whole_number

MAX_SIZE = 16_000_000  # characters in a record
MAX_DEPTH = 16
KEYS = (
    *("schema", "game", "players", "rules", "dealer", "hands", "undealt", "moves", "scores", "talk", "deals", "totals"),
    *("winners", "seat", "open", "deals_played", "deal", "match", "seed", "bots", "cheats"),
)
Records = PathLike | Mapping[str, Any] | Iterable[Mapping[str, Any]]

_NOT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++')


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {key.strip().lower(): value for key, value in pairs}
    if len(found) < len(pairs):
        keys = [key.strip().lower() for key, _ in pairs]
        raise InputError(f"the key {brief(next(key for key in found if keys.count(key) > 1))} is given twice.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _decode(text: str, first_line: int) -> Iterator[Any]:
    while text.strip():
        first_line += text[: len(text) - len(text.lstrip())].count("\n")
        text = text.lstrip()
        try:
            value, end = _DECODER.raw_decode(text)
        except json.JSONDecodeError as error:
            hint = " Use straight double quotes." if text[error.pos : error.pos + 1] in tuple("“”‘’'") else ""
            line, rest = first_line + error.lineno - 1, brief(text[error.pos : error.pos + 20])
            raise InputError(f"line {line} is not valid JSON at {rest}: {error.msg}.{hint}") from None
        except ValueError as error:
            cause = error if isinstance(error, InputError) else "a number is too long."
            raise InputError(f"line {first_line}: {cause}") from None
        yield from value if isinstance(value, list) else [value]
        first_line, text = first_line + text[:end].count("\n"), text[end:]


def _stream(path: PathLike) -> Iterator[tuple[int, Any]]:
    with open_text(path) as file:
        lines, size, depth, first = list[str](), 0, 0, 1
        for number, line in enumerate(iter(lambda: file.readline(MAX_SIZE + 1), ""), 1):
            first, size = first if lines else number, size + len(line)
            if size > MAX_SIZE:
                raise InputError(f"the record at line {first} is too large: the limit is {MAX_SIZE:,} characters.")
            lines.append(line.lstrip("\ufeff").replace("\xa0", " "))
            for bracket in _NOT_BRACKETS.sub("", line):
                depth += 1 if bracket in "[{" else -1
                if depth > MAX_DEPTH:
                    raise InputError(
                        f"the record at line {first} is nested too deeply, or lacks a closing bracket: the limit is "
                        f"{MAX_DEPTH} levels."
                    )
            if depth <= 0:
                yield from ((first, record) for record in _decode("".join(lines), first))
                lines, size, depth = [], 0, 0
        yield from ((first, record) for record in _decode("".join(lines), first))


def read_records(source: Records) -> Iterator[tuple[int | None, Any]]:
    """Each record, with the line on which it starts."""
    found: Iterable[tuple[int | None, Any]]
    if isinstance(source, str | os.PathLike):
        found = _stream(source)
    else:
        found = ((None, record) for record in ([source] if isinstance(source, Mapping) else source))
    empty = True
    for item in found:
        empty = False
        yield item
    if empty:
        raise InputError("there is no record to read. `simcards replay GAME --json` shows what one looks like.")


def required(record: Any, *keys: str) -> None:
    if not isinstance(record, Mapping):
        raise InputError(f"a record is a JSON object, not {brief(record)}.")
    for key in record:
        if key not in KEYS and (near := difflib.get_close_matches(str(key)[:60], KEYS, 1, 0.8)):
            raise InputError(f"unknown key {brief(key)}. Did you mean '{near[0]}'?")
    for key in keys:
        if record.get(key) is None:
            raise InputError(f"`{key}` is missing.")


def as_list(name: str, value: Any, length: int | None = None) -> list[Any]:
    if not isinstance(value, list | tuple) or length not in (None, len(value)):
        raise InputError(
            f"`{name}` must be a list{f' of {length}, one for each seat' if length else ''}, not {brief(value)}."
        )
    return list(value)


def numbers(name: str, value: Any, length: int | None = None) -> list[int]:
    return [whole_number(f"each of `{name}`", item, -(10**9), 10**9) for item in as_list(name, value, length)]


def setup_of(record: Any, unit: Unit, plugins: tuple[PluginFile, ...]) -> Setup:
    required(record, "game")
    if (schema := whole_number("`schema`", record.get("schema", SCHEMA), 1, 10**9)) > SCHEMA:
        raise InputError(f"the record has schema {schema}, and this simcards reads {SCHEMA}. Upgrade simcards.")
    rules = {} if record.get("rules") is None else record["rules"]
    if not isinstance(rules, Mapping):
        raise InputError(f"`rules` must be an object of options, not {brief(rules)}.")
    first: Any = next(iter(as_list("deals", record["deals"])), None) if record.get("deals") is not None else record
    hands = first.get("hands") if isinstance(first, Mapping) else None
    players = record.get("players", len(hands) if isinstance(hands, list) else None)
    return make_setup(record["game"], unit=unit, players=players, rules=rules, plugins=plugins)


@dataclass(frozen=True)
class Written:
    """A deal as a record gives it. A hand is None where the record keeps it back."""

    dealer: int | None
    hands: list[int | None]
    undealt: int | None
    moves: list[Move]


def _cards(name: str, value: Any) -> int | None:
    return None if value is None else cards.cards(value if isinstance(value, str) else as_list(name, value))


def _moves(game: Game, entries: Any) -> list[Move]:
    moves = []
    for place, entry in enumerate(as_list("moves", entries), 1):
        if not (
            isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[1], str) and len(entry[1]) < 80
        ):
            raise InputError(f'move {place} must look like [1, "AS"], not {brief(entry)}.')
        seat = entry[0]
        try:
            if type(seat) is not int or not 0 <= seat < game.players:
                seat = whole_number("the seat", seat, 0, game.players - 1)
            moves.append(Move(seat, *parse_move(type(game), entry[1])))
        except InputError as error:
            raise InputError(f"move {place}: {error}") from None
    return moves


def written_deal(game: Game, record: Any) -> Written:
    required(record, "hands")
    dealer = None if record.get("dealer") is None else whole_number("`dealer`", record["dealer"], 0, game.players - 1)
    hands = [_cards("hands", hand) for hand in as_list("hands", record["hands"], game.players)]
    undealt, seen = _cards("undealt", record.get("undealt")), 0
    for held in filter(None, (*hands, undealt)):
        if held & seen:
            raise InputError(f"the card {cards.names(held & seen)[0]} is given twice.")
        if held & ~game.cards:
            raise InputError(f"{cards.names(held & ~game.cards)[0]} is not in the pack of this game.")
        seen |= held
    moves = _moves(game, record.get("moves") or [])
    for entry in as_list("talk", record.get("talk") or []):
        if not (isinstance(entry, list | tuple) and len(entry) == 3 and isinstance(entry[2], str)):
            raise InputError(f"each of `talk` must be [moves made so far, seat, text], not {brief(entry)}.")
        whole_number("the number of moves in `talk`", entry[0], 0, len(moves))
        whole_number("the seat in `talk`", entry[1], 0, game.players - 1)
    return Written(dealer, hands, undealt, moves)


def check_hand_size(game: Game, seat: int, hand: int | None) -> int:
    if hand is None or hand.bit_count() != game.cards_each:
        found = "is missing" if hand is None else f"has {hand.bit_count()} cards"
        raise InputError(f"the hand of seat {seat} {found}; each player is dealt {game.cards_each}.")
    return hand
