"""Reads records of games, as programs write them and as people type them, and writes them."""

import contextlib
import difflib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import starmap
from typing import cast

from simcards.catalog.plugins import PluginFile, blaming
from simcards.catalog.referee import UNSEEN, Deal, Move, Referee
from simcards.catalog.setup import EARLIER_AIM, SCHEMA, Setup, make_setup
from simcards.catalog.views import card_names
from simcards.engine.job import REMARK_BITS
from simcards.model.cards import Cards
from simcards.model.fields import by_class
from simcards.model.game import Game
from simcards.model.options import Unit
from simcards.model.roles import pack_of
from simcards.records.typed_moves import read_move
from simcards.support.errors import InputError, brief
from simcards.support.files import PathLike, open_text
from simcards.support.json_types import Json, JsonObject
from simcards.support.parsing import whole_number

KEYS = (
    "schema", "game", "players", "rules", "dealer", "hands", "undealt", "moves", "scores", "talk", "remarks", "deals",
    "totals", "winners", "seat", "open", "deals_played", "fields", "seen", "deal", "match", "seed", "bots", "cheats",
    "aim",
)  # fmt: skip
# A note like `"field": "random"` is no misspelling of a key that holds many values.
KEYS_OF_ANY_VALUE = tuple(key for key in KEYS if key not in ("fields", "seen", "remarks"))
_KNOWN = frozenset(KEYS)
MISSPELT = 0.8  # how alike an unknown key must be to a known one, to be refused
LONGEST_NAME = 80  # of a key or a move
LARGEST_NUMBER = 10**9
MAX_SIZE = 16_000_000  # characters in a record
READ_AHEAD = 1 << 18  # characters; up to this, the text is doubled each time that a value turns out to go on
MOVES_KEPT = 1 << 12  # enough for each seat's every move
EXCERPT = 20  # characters that a message quotes

Record = Mapping[str, object]
Records = PathLike | Record | Iterable[Record]


@dataclass(frozen=True)
class Written:
    """A deal as a record gives it. What the record leaves out is None."""

    dealer: int | None
    hands: list[Cards | None]
    undealt: Cards | None
    moves: list[Move]


# Files of JSON values, each on one line or laid out over many.


def _object(pairs: list[tuple[str, object]]) -> Record:
    """Builds a JSON object with its keys in small letters."""
    found = {}
    for key, value in pairs:
        if key.strip().lower() in found:
            raise InputError(f"the key {brief(key)} is given twice.")
        found[key.strip().lower()] = value
    return found


def _read_values(path: PathLike) -> Iterator[tuple[int, object]]:
    """Yields each value, or each member of a list, with the line on which the value starts."""
    decoder, text, line = json.JSONDecoder(object_pairs_hook=_object), "", 1
    with open_text(path) as file:
        while True:
            rest = text.lstrip(" \t\n\ufeff")  # files that were joined may each have a byte-order mark
            line += text.count("\n", 0, len(text) - len(rest))
            if len(rest) > MAX_SIZE:
                raise InputError(f"the record at line {line} is too large: the limit is {MAX_SIZE:,} characters.")
            try:
                value, end = decoder.raw_decode(rest)
            except json.JSONDecodeError as error:
                excerpt = rest[error.pos :].strip()[:EXCERPT]
                more = "" if excerpt else file.read(min(len(rest), READ_AHEAD)) + file.readline(MAX_SIZE + 1)
                if more:  # the value goes on
                    text = rest + more.replace("\xa0", " ")
                    continue
                if not rest:
                    return
                hint = " Use straight double quotes." if excerpt.startswith(tuple("“”‘’'")) else ""
                line += error.lineno - 1
                raise InputError(f"line {line} is not valid JSON at {brief(excerpt)}: {error.msg}.{hint}") from None
            except (ValueError, RecursionError) as error:
                cause = error if isinstance(error, InputError) else "a number is too long, or it is nested too deeply."
                raise InputError(f"line {line}: {cause}") from None
            for member in value if isinstance(value, list) else [value]:
                yield line, member
            line += rest.count("\n", 0, end)
            text = rest[end:]


# The parts of a record.


def read_records(source: Records) -> Iterator[tuple[int | None, object]]:
    """Yields each record, unchecked, with the line on which it starts if it comes from a file."""
    found: Iterator[tuple[int | None, object]]
    if isinstance(source, str | os.PathLike):
        found = _read_values(source)
    else:
        found = ((None, record) for record in ([source] if isinstance(source, Mapping) else source))
    if not (first := next(found, None)):
        raise InputError("there is no record to read. `simcards replay GAME --json` shows what one looks like.")
    yield first
    yield from found


def as_record(value: object, *required: str) -> Record:
    if not isinstance(value, Mapping):
        raise InputError(f"a record is a JSON object, not {brief(value)}.")
    for key in () if _KNOWN.issuperset(value) else value:
        meant = KEYS if isinstance(value[key], Mapping | list) else KEYS_OF_ANY_VALUE
        if key not in KEYS and (near := difflib.get_close_matches(str(key)[:LONGEST_NAME], meant, 1, MISSPELT)):
            raise InputError(f"unknown key {brief(key)}. Did you mean '{near[0]}'?")
    for key in required:
        if value.get(key) is None:
            raise InputError(f"`{key}` is missing.")
    return value


def as_list(key: str, value: object, seats: int | None = None) -> list[object]:
    """Returns the value of a key that holds a list. With `seats`, it must have a member for each."""
    if not isinstance(value, list | tuple) or seats not in (None, len(value)):
        wanted = f"a list of {seats}, one for each seat" if seats else "a list"
        raise InputError(f"`{key}` must be {wanted}, not {brief(value)}.")
    return list(value)


def as_object(key: str, value: object) -> Record:
    """Returns the value of an optional key that holds an object."""
    if not isinstance(value, Mapping | None):
        raise InputError(f"`{key}` must be an object, not {brief(value)}.")
    return value or {}


def numbers_in(record: Record, key: str, seats: int | None = None) -> list[int] | None:
    if record.get(key) is None:
        return None
    members = as_list(key, record[key], seats)
    return [whole_number(f"each of `{key}`", member, -LARGEST_NUMBER, LARGEST_NUMBER) for member in members]


def _players_shown(record: Record) -> int | None:
    """Returns the number of hands in a record's first deal."""
    deals = [record] if record.get("deals") is None else as_list("deals", record["deals"])
    hands = deals[0].get("hands") if deals and isinstance(deals[0], Mapping) else None
    return len(hands) if isinstance(hands, list) else None


def setup_of(
    record: Record,
    unit: Unit,
    plugins: tuple[PluginFile, ...],
    aim: object = None,
    make: Callable[..., Setup] = make_setup,
) -> Setup:
    """Returns a record's set-up, with this aim or else its own. Only earlier releases named bots but no aim."""
    as_record(record, "game")
    schema = whole_number("`schema`", record.get("schema", SCHEMA), 1, LARGEST_NUMBER)
    if schema > SCHEMA:
        raise InputError(f"the record has schema {schema}, and this simcards reads {SCHEMA}. Upgrade simcards.")
    rules = as_object("rules", record.get("rules"))
    players = record.get("players", _players_shown(record))
    if aim is None:
        aim = record.get("aim", EARLIER_AIM if record.get("bots") else None)
    return make(record["game"], unit=unit, players=players, rules=rules, aim=aim, plugins=plugins)


def _seat(game: Game, what: str, value: object) -> int:
    return whole_number(what, value, 0, game.players - 1)


def _move(game: type[Game], players: int, entry: object, place: int = 0) -> Move:
    match entry:
        case [seat, str(text)] if len(text) < LONGEST_NAME:
            try:
                return Move(whole_number("the seat", seat, 0, players - 1), *read_move(game, None, text))
            except InputError as error:
                raise InputError(f"move {place}: {error}") from None
    raise InputError(f'move {place} must look like [1, "AS"], not {brief(entry)}.')


@by_class
def _move_reader(game: type[Game], players: int) -> Callable[[object, object], Move]:
    """Gives a reader of a seat and a text that remembers the moves, since a file has the same ones again and again."""
    return lru_cache(MOVES_KEPT, typed=True)(lambda seat, text: _move(game, players, [seat, text]))


def _moves(game: Game, entries: list[object]) -> list[Move]:
    if set(map(type, entries)) <= {list, tuple}:
        with contextlib.suppress(InputError, TypeError):  # the slow way says which move is at fault
            return list(starmap(_move_reader(type(game), game.players), cast(list[list[object]], entries)))
    return [_move(type(game), game.players, entry, place) for place, entry in enumerate(entries, 1)]


def _moves_before_remark(game: Game, entry: object, moves: int) -> int:
    match entry:
        case [made, seat, str()]:
            _seat(game, "the seat in `talk`", seat)
            return whole_number("the number of moves in `talk`", made, 0, moves)
    raise InputError(f"each of `talk` must be [moves made so far, seat, text], not {brief(entry)}.")


def _with_remarks(game: Game, record: Record, moves: list[Move]) -> list[Move]:
    """Adds to the moves the number that bots heard for each line of `talk`. Anything else in `remarks` is a note."""
    talk, remarks = as_list("talk", record.get("talk") or []), record.get("remarks")
    places = [_moves_before_remark(game, entry, len(moves)) for entry in talk]
    if not isinstance(remarks, list) or len(remarks) != len(talk):
        return moves
    pairs = zip(places, remarks, strict=True)
    heard = {made: remark for made, remark in pairs if type(remark) is int and 0 < remark <= REMARK_BITS}
    return [replace(move, remark=heard[made]) if made in heard else move for made, move in enumerate(moves)]


def _plain_hand(game: type[Game], names: str | list[object], taken: Cards) -> Cards:
    """Reads at once a list of cards that are spelt as we write them, and have no copies. Gives 0 for anything else."""
    if isinstance(names, list) and not pack_of(game).has_copies:
        with contextlib.suppress(KeyError, TypeError):
            hand = sum(map(card_names(game).bits.__getitem__, cast(list[str], names)))
            if (hand & ~taken & pack_of(game).all).bit_count() == len(names):  # a card that is given twice would carry
                return hand
    return 0


def _holdings(game: Game, record: Record) -> list[Cards | None]:
    """Returns each hand, and last the undealt cards."""
    pack, holdings = pack_of(type(game)), list[Cards | None]()
    given = [("hands", hand) for hand in as_list("hands", record["hands"], game.players)]
    for key, value in (*given, ("undealt", record.get("undealt"))):
        if value is None:
            holdings.append(None)
            continue
        names, taken = value if isinstance(value, str) else as_list(key, value), sum(filter(None, holdings))
        held = _plain_hand(type(game), names, taken) or pack.read_hand(names, taken)
        if held & ~game.cards:
            raise InputError(f"{pack.names(held & ~game.cards)[0]} is not in the pack of this game.")
        holdings.append(held)
    return holdings


def written_deal(game: Game, record: Record, allow_unseen: bool = False) -> Written:
    as_record(record, "hands")
    dealer = None if record.get("dealer") is None else _seat(game, "`dealer`", record["dealer"])
    *hands, undealt = _holdings(game, record)
    moves = _moves(game, as_list("moves", record.get("moves") or []))
    for place, move in enumerate(moves, 1):
        if move.bit == UNSEEN and not allow_unseen:
            raise InputError(f"move {place}: a whole record names every card; `?` is only for `advise`.")
    return Written(dealer, hands, undealt, _with_remarks(game, record, moves))


def whole_hand(seat: int, hand: Cards | None, size: int) -> Cards:
    if hand is None or hand.bit_count() != size:
        noun = "card" if hand is not None and hand.bit_count() == 1 else "cards"
        found = "is missing" if hand is None else f"has {hand.bit_count()} {noun}"
        raise InputError(f"the hand of seat {seat} {found}; it is dealt {size}.")
    return hand


# Writing.


def deal_record(game: Game, dealer: int, hands: Sequence[Cards], moves: list[Json]) -> JsonObject:
    """Returns a deal's cards and its moves, which are already spelt."""
    names = card_names(type(game))
    undealt = names[game.cards & ~sum(hands)]
    return {"dealer": dealer, "hands": [[*names[hand]] for hand in hands], "undealt": [*undealt], "moves": moves}


def _played_record(referee: Referee, deal: Deal) -> JsonObject:
    game, talk = referee.game, list[Json]()
    referee.start(deal)
    for move in deal.moves:
        if move.remark:
            talk.append([referee.made, move.seat, game.wording(move.remark)])
        referee.force(move)
    moves: list[Json] = [[move.seat, move.text(type(game))] for move in deal.moves]
    record = deal_record(game, deal.dealer, deal.hands, moves)
    if game.over:
        record["scores"] = referee.finish()
    if talk:
        record |= {"talk": talk, "remarks": [move.remark for move in deal.moves if move.remark]}
    return record


@lru_cache(maxsize=64)
def _cheats(setup: Setup) -> list[int]:
    return [seat for seat, player in enumerate(setup.seated) if player.cheats]


def game_record(setup: Setup, number: int, played: list[JsonObject], referee: Referee) -> JsonObject:
    """Returns the record of a game from those of its deals, which the referee has followed."""
    record: JsonObject = {"schema": SCHEMA, "game": setup.game, "players": setup.players, "rules": dict(setup.rules)}
    if setup.in_match:
        record |= {"deals": played, "totals": referee.game.totals}
        record |= {"winners": referee.winners} if referee.match_ended else {}
    else:
        record |= played[0]
    record |= {"seed": setup.seed, setup.unit: number, "bots": list(setup.bots), "aim": setup.aim}
    if cheats := _cheats(setup):
        record["cheats"] = list(cheats)
    return record


def record_of(setup: Setup, number: int, deals: list[Deal]) -> JsonObject:
    """Returns the record of a game, as far as it has gone."""
    referee = Referee(setup.new_game())
    with blaming():
        return game_record(setup, number, [_played_record(referee, deal) for deal in deals], referee)
