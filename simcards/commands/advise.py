"""`advise`: what should I play here?"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Unpack

from simcards.analyses.advise.advice import advice_on
from simcards.analyses.advise.output import AdviseResult
from simcards.catalog.callables import Spec
from simcards.catalog.plugins import PluginFile, blaming
from simcards.catalog.registry import definition
from simcards.catalog.setup import MAX_NUMBER, Pairs, Setup, pairs, parse_players, parse_rules
from simcards.commands.deal_and_match import only_record
from simcards.commands.request import Number, Plugins, TableFlags, check_flags, either, names_a_game, plugins_of
from simcards.model.roles import pack_of
from simcards.records import reading
from simcards.records.positions import read_position, with_moves
from simcards.records.typed_moves import pieces
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number


class PositionFlags(TableFlags, total=False):
    """The keys of a position. `field` is another name for `fields`."""

    moves: str | Iterable[object] | None
    dealer: Number | None
    seen: str | Iterable[str] | None
    totals: str | Iterable[int] | None
    deals_played: Number | None
    fields: Pairs
    field: Pairs
    open: str | Iterable[str] | None


def _only_deal(source: reading.Records) -> reading.Record:
    record = only_record(source)
    if record.get("deals") is not None:
        raise InputError("advise reads one unfinished deal. For a match, give that deal with the `totals` so far.")
    return record


def _numbers(given: object) -> object:
    """Splits a text of several numbers. Everything else is left for the record's reader to judge."""
    if not isinstance(given, str):
        return given
    return [int(piece) if re.fullmatch(r"[+-]?[0-9]{1,18}", piece) else piece for piece in pieces(given)]


def _hands(given: Pairs, seat: Number | None, players: int) -> list[object]:
    """Returns the hands by seat. Cards without a seat are those of the seat that asks."""
    texts = [given] if isinstance(given, str) else given or []
    if not isinstance(texts, Mapping):
        texts = [text if "=" in str(text) else f"{0 if seat is None else seat}={text}" for text in texts]
    hands = dict[int, object]()
    for key, cards in pairs("--hand", "SEAT=CARDS", texts):
        owner = whole_number("the seat in --hand", key, 0, players - 1)
        if owner in hands:
            raise InputError(f"--hand gives the cards of seat {owner} twice. Put them all in one.")
        hands[owner] = cards
    if not any(hands.values()):
        raise InputError('say which cards you hold, as in --hand "0=AS KS 10H".')
    return [hands.get(owner) for owner in range(players)]


def _fields(given: Pairs) -> dict[str, object]:
    found = {str(name): _numbers(value) for name, value in pairs("--field", "NAME=VALUES", given)}
    return {name: value[0] if isinstance(value, list) and len(value) == 1 else value for name, value in found.items()}


def _position(
    game: str, given: Mapping[str, object], seat: Number | None, files: tuple[PluginFile, ...]
) -> reading.Record:
    """Returns the position that the flags give, without its moves."""
    kind = definition(game, files).game
    players = parse_players(kind, given.get("players"))
    still_open, seen = given.get("open"), given.get("seen")
    position = {
        "game": kind.name,
        "players": players,
        "rules": parse_rules(kind, either(given, "rules"), None),
        "hands": _hands(either(given, "hands"), seat, players),
        "seat": None if seat is None else whole_number("--seat", seat, 0, players - 1),
        "fields": _fields(either(given, "fields")) or None,
        "totals": _numbers(given.get("totals")),
        "open": pieces(still_open) if isinstance(still_open, str) else still_open,
        "seen": pack_of(kind).spelled_out(seen) if isinstance(seen, str) else seen,
        **{key: given.get(key) for key in ("dealer", "deals_played")},
    }
    return {key: value for key, value in position.items() if value is not None}


def _setup(record: reading.Record, bot: Spec, aim: str | None, seed: Number, files: tuple[PluginFile, ...]) -> Setup:
    in_match = any(record.get(key) is not None for key in ("totals", "open", "fields"))
    setup = reading.setup_of(record, "match" if in_match else "deal", files, aim).with_bots([bot])
    return replace(setup, seed=whole_number("--seed", seed, 0, MAX_NUMBER))


def advise(
    source: reading.Records,
    *,
    bot: Spec = "expert",
    aim: str | None = None,
    seat: Number | None = None,
    seed: Number = 0,
    plugins: Plugins = None,
    plugin: Plugins = None,
    **position: Unpack[PositionFlags],
) -> AdviseResult:
    """Finds the best move, the reasons for it, and each move's value.

    `source` is a deal's record that stops where a seat must move, or the name of a game, whose position is then given
    by `hand`, `moves` and the like.
    """
    check_flags(position, PositionFlags)
    files = plugins_of({"plugins": plugins, "plugin": plugin})
    flags = [name for name, value in position.items() if value not in (None, (), [])]
    is_typed = names_a_game(source, files)
    if flags and not is_typed:
        raise InputError(f"--{flags[0].replace('_', '-')} goes with the name of a game. A record holds its own.")
    record = _position(str(source), position, seat, files) if is_typed else _only_deal(source)
    setup = _setup(record, bot, aim, seed, files)
    with blaming():
        if is_typed:
            record = with_moves(setup, record, position.get("moves") or [])
        referee = read_position(setup, record if seat is None else {**record, "seat": seat})
        return AdviseResult(advice_on(setup, referee), record if is_typed else None)
