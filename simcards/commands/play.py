"""`play`: let me play against the bots."""

import json
import logging
import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack, cast

from simcards.analyses.advise.advice import STAND_IN
from simcards.analyses.play.dialogue import Dialogue, QuitError
from simcards.analyses.play.resuming import only_record, taken_up
from simcards.analyses.play.saved_games import SavedGame, check_out
from simcards.catalog.referee import move_text
from simcards.catalog.registry import blaming
from simcards.catalog.setup import Bots, Setup, listed, listed_bots
from simcards.commands.request import Flags, Number, check_flags, is_game, plugins_of, request
from simcards.commands.result import Result, frame
from simcards.model.decisions import Seat
from simcards.records.reading import KEYS, Record, as_list, record_of
from simcards.stepping.in_hand import GameInHand
from simcards.support.errors import InputError
from simcards.support.files import STANDARD_INPUT, PathLike
from simcards.support.json_types import JsonObject
from simcards.support.parsing import whole_number
from simcards.support.shell import command_line

if TYPE_CHECKING:
    import polars as pl

FRESH_SEEDS = 10**9  # few enough digits to tell a friend
SET_BY_A_RECORD = ("players", "rules", "rule", "hands", "hand", "deals", "matches", "start")

Seats = Number | Iterable[Number] | None

log = logging.getLogger("simcards")


@dataclass(frozen=True, repr=False)
class PlayResult(Result):
    record: JsonObject
    over: bool
    scores: list[int] | None  # once it is over; of a match, the totals
    file: PathLike | None  # where the record is kept
    interrupted: bool  # by Ctrl-C
    _costly_moves: list[JsonObject]
    _closing: str

    @property
    def costly_moves(self) -> "pl.DataFrame":
        """A row for each move that a review named."""
        return frame(self._costly_moves)

    def to_dict(self) -> JsonObject:
        return self.record

    def to_json(self) -> str:
        return json.dumps(self.record)

    def __str__(self) -> str:
        return self._closing


class _Sitting:
    """One stretch of play at the keyboard. `source` is the record that it goes on from. If that `is_in_out`, the file
    stays as it is until a move is made."""

    def __init__(
        self,
        game: GameInHand,
        people: tuple[Seat, ...],
        out: PathLike | None,
        source: Record | None,
        *,
        is_in_out: bool,
    ) -> None:
        self._game, self._people, self._out, self._source = game, people, out, source
        self._saved = SavedGame(f"{game.setup.game}-{game.setup.seed}", out)
        self._as_saved = game.choices_made if out is None or is_in_out else None
        self._saved.file = out if is_in_out else None
        self._is_untouched = is_in_out
        self._has_seed = source is None or source.get("seed") is not None

    def _record(self) -> JsonObject:
        game = self._game
        record = record_of(game.setup, game.number, game.deals)
        record["bots"] = [None if seat in self._people else bot for seat, bot in enumerate(game.setup.bots)]
        if not self._has_seed:
            del record["seed"], record[game.setup.unit]
        notes = {key: value for key, value in (self._source or {}).items() if key not in KEYS}
        return record | cast(JsonObject, notes)

    def _is_worth_keeping(self) -> bool:
        has_moved = any(move.seat in self._people for move in self._game.choices_made)
        return has_moved or self._out is not None or self._saved.file is not None

    def _save(self) -> None:
        if self._game.choices_made != self._as_saved and self._is_worth_keeping():
            self._saved.keep(self._record(), is_over=self._game.over)
            self._as_saved, self._is_untouched = self._game.choices_made, False

    def _closing(self, record: JsonObject) -> str:
        file, setup = self._saved.file, self._game.setup
        if file is None and self._is_worth_keeping() and (self._out is not None or not self._game.over):
            return f"The game could not be saved. This is its record:\n{json.dumps(record)}"
        if file is None:
            return ""
        if self._game.over:
            return f"The record is in {file}."
        plugins = [word for plugin in setup.plugins for word in ("--plugin", plugin.path)]
        command = ["simcards", "play", os.fspath(file), *plugins]
        return f"The game so far is saved. Go on with it by\n  {command_line(command)}"

    def play(self, *, review: bool) -> PlayResult:
        game, interrupted = self._game, False
        dialogue = Dialogue(game, self._people, self._save, review=review)
        try:
            with blaming(game.setup.plugins):
                dialogue.run(has_seed=self._has_seed)
        except QuitError:
            pass
        except KeyboardInterrupt:
            interrupted = True
        except Exception:
            if self._saved.file is not None:
                log.warning("The game so far is in %s.", self._saved.file)
            raise
        record = self._record()
        if self._is_worth_keeping() and not (self._is_untouched and game.choices_made == self._as_saved):
            self._saved.keep(record, is_last=True, is_over=game.over)
        ended = game.referee.game
        scores = list(map(int, ended.totals if ended.in_match else ended.scores)) if game.over else None
        costly = list(_costly_moves(dialogue))
        return PlayResult(record, game.over, scores, self._saved.file, interrupted, costly, self._closing(record))


def _costly_moves(dialogue: Dialogue) -> Iterable[JsonObject]:
    game = dialogue.game.setup.definition.game
    for place, review in dialogue.reviews:
        for costly in review.costly:
            yield {
                "deal_of_match": place,
                "seat": review.seat,
                "moves_before": costly.made,
                "move": move_text(game, costly.move.decision, costly.move.bit),
                "better": move_text(game, costly.move.decision, costly.better),
                "measure": review.stake.key,
                **costly.cost.to_dict(),
            }


def _people(given: Seats, players: int) -> tuple[Seat, ...]:
    entries = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    texts = [
        one for entry in entries if entry is not None for one in (listed(entry) if isinstance(entry, str) else [entry])
    ]
    return tuple(sorted({whole_number("--seat", text, 0, players - 1) for text in texts}))


def _seated(setup: Setup, bots: Bots | None, people: Sequence[Seat], recorded: Sequence[object]) -> Setup:
    """The people's seats get `random`, which is never asked."""
    others = [seat for seat in range(setup.players) if seat not in people]
    given = [STAND_IN if bot is None else str(bot) for bot in recorded] if bots is None else listed_bots(bots)
    if len(given) == 1:
        setup.bot_name(given[0])  # a wrong name is refused even where it gets no seat
        given *= setup.players
    if len(given) not in (setup.players, len(others)):
        raise InputError(
            f"give one bot for all the other seats, or one for each of those {len(others)}, not {len(given)}."
        )
    by_seat = dict(enumerate(given) if len(given) == setup.players else zip(others, given, strict=True))
    return setup.with_bots([by_seat[seat] if seat in others else "random" for seat in range(setup.players)])


def _new_game(name: str, flags: Flags) -> GameInHand:
    if flags.get("seed") is None:
        flags = {**flags, "seed": secrets.randbelow(FRESH_SEEDS) if flags.get("start") is None else 0}
    asked = request(name, {**flags, "start": flags.get("start") or 0})
    numbers = asked.numbers(1)
    if len(numbers) > 1:
        raise InputError("play is for one deal, or with --matches 1 for one match.")
    return GameInHand(asked.setup, numbers[0])


def _recorded_game(record: Record, flags: Flags) -> GameInHand:
    fixed = [*SET_BY_A_RECORD, *["seed"] * (record.get("seed") is not None)]
    if given := [name for name in fixed if flags.get(name) not in (None, (), [])]:
        raise InputError(f"a record has its own set-up and cards, so leave out --{given[0]}.")
    seed = secrets.randbelow(FRESH_SEEDS) if flags.get("seed") is None else flags["seed"]
    try:
        return taken_up(record, plugins_of(flags), seed)
    except InputError as error:
        hands = record.get("hands")
        if isinstance(hands, list) and not all(hands):
            raise InputError(f"{error}\nFor a position in which hands are unknown, use `simcards advise`.") from None
        raise


def _is_a_name(game: object, flags: Flags) -> bool:
    """What is neither a game nor a file is taken for a misspelt name, unless it looks like a path."""
    if not isinstance(game, str) or game == STANDARD_INPUT:
        return False
    looks_like_a_file = os.path.exists(os.path.expanduser(game)) or any(mark in game for mark in (".", "/", os.sep))
    return is_game(game, plugins_of(flags)) or not looks_like_a_file


def play(
    game: PathLike | Record,
    *,
    seat: Seats = None,
    bots: Bots | None = None,
    out: PathLike | None = None,
    review: bool = True,
    **flags: Unpack[Flags],
) -> PlayResult:
    """Plays a deal, or with `matches=1` a match, by `input` and `print`. `game` may be a record to go on with.

    Without a `seed`, the cards are new each time. It returns at the end of the game or of the input, and at Ctrl-C."""
    check_flags(flags, Flags)
    if game == STANDARD_INPUT:
        raise InputError("standard input is for the moves, so the record must be in a file.")
    source = None if _is_a_name(game, flags) else only_record(game)
    in_hand = _new_game(str(game), flags) if source is None else _recorded_game(source, flags)
    players = in_hand.setup.players
    recorded = as_list("bots", source["bots"], players) if source and source.get("bots") else [STAND_IN] * players
    open_seats = tuple(place for place, bot in enumerate(recorded) if bot is None)
    people = _people(seat, players) or open_seats or (0,)
    try:
        in_hand.setup = _seated(in_hand.setup, bots, people, recorded)
    except InputError as error:
        if source is None or bots is not None:
            raise
        raise InputError(
            f"{error}\nThe record names that bot. Give its --plugin, or seat others with --bots."
        ) from None
    file = game if source is not None and isinstance(game, str | os.PathLike) else None
    is_on_disk = file is not None and os.path.isfile(os.path.expanduser(file))
    is_in_out = out is None and is_on_disk and bool(open_seats) and not in_hand.over
    if out is not None:
        check_out(out, file)
    return _Sitting(in_hand, people, file if is_in_out else out, source, is_in_out=is_in_out).play(review=review)
