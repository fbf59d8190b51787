"""`deal` and `match`: a game to step through from Python."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypedDict, Unpack, cast

from simcards.analyses.play.resuming import only_record, taken_up
from simcards.catalog.callables import Spec
from simcards.catalog.referee import Move, Referee
from simcards.catalog.setup import MAX_NUMBER, Pairs, Setup, make_setup, open_seats
from simcards.catalog.views import View
from simcards.commands.request import Number, Plugins, check_flags, either, plugins_of
from simcards.model.options import Unit
from simcards.records.reading import Record, record_of
from simcards.stepping.in_hand import GameInHand
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.json_types import Json, JsonObject
from simcards.support.parsing import whole_number

if TYPE_CHECKING:
    import polars as pl

    from simcards.commands.advise import AdviseResult

Seating = Spec | Sequence[Spec | None] | None  # None leaves a seat, or all of them, to the caller


class SetupFlags(TypedDict, total=False):
    seed: Number
    start: Number
    players: Number | None
    rules: Pairs
    rule: Pairs
    hands: Pairs
    hand: Pairs
    plugins: Plugins
    plugin: Plugins


def setup_from(game: object, unit: Unit, flags: SetupFlags) -> tuple[Setup, int]:
    """With the number of its first game."""
    check_flags(flags, SetupFlags)
    setup = make_setup(
        game,
        unit=unit,
        players=flags.get("players"),
        rules=either(flags, "rules"),
        seed=flags.get("seed", 0),
        hands=either(flags, "hands"),
        plugins=plugins_of(flags),
    )
    return setup, whole_number("--start", flags.get("start", 0), 0, MAX_NUMBER)


class Advised(str):
    """A bot's move, as text. The values of all the moves are worked out when they are first asked for."""

    seat: int
    _move: Move
    _line_up: Setup
    _referee: Referee

    @classmethod
    def of(cls, game: GameInHand, line_up: Setup) -> "Advised":
        move = game.choice_of(line_up)
        advised = cls(game.text_of(move))
        advised.seat, advised._move, advised._line_up, advised._referee = move.seat, move, line_up, game.referee
        return advised

    def __reduce__(self) -> tuple[object, ...]:
        return str, (self.move,)

    @property
    def move(self) -> str:
        return str(self)

    @cached_property
    def why(self) -> "AdviseResult":
        """What `simcards.advise` says of this position."""
        from simcards.analyses.advise.advice import advice_on
        from simcards.commands.advise import AdviseResult

        return AdviseResult(advice_on(self._line_up, self._referee, self.move))

    @property
    def values(self) -> "pl.DataFrame":
        return self.why.values

    @property
    def within_noise(self) -> bool:
        return self.why.within_noise

    def to_dict(self) -> JsonObject:
        return self.why.to_dict()


class _InHand:
    def __init__(self, game: GameInHand, bots: Seating, source: Record | None = None) -> None:
        game.setup, self._own_seats = open_seats(game.setup, bots)
        self._game, self._source = game, source
        self._as_recorded = game.choices_made if source else None
        self._let_bots_move(game)

    def _let_bots_move(self, game: GameInHand) -> None:
        while not game.over and game.turn not in self._own_seats:
            game.bot_move()

    @property
    def game(self) -> str:
        return self._game.setup.game

    @property
    def players(self) -> int:
        return self._game.setup.players

    @property
    def over(self) -> bool:
        return self._game.over

    @property
    def turn(self) -> int | None:
        """The seat to move; None once the game is over."""
        return self._game.turn

    @property
    def legal_moves(self) -> list[str]:
        return self._game.legal_moves

    def push(self, move: str) -> None:
        """Makes a move, and then those of chance and of the seated bots. After an error, nothing has changed."""
        game = self._game.copy()
        is_current_advice = isinstance(move, Advised) and move._referee is game.referee
        game.make(move._move if isinstance(move, Advised) and is_current_advice else game.read(move))
        self._let_bots_move(game)
        self._game = game

    def say(self, words: str) -> None:
        """The seat to move says this with its next move. The words are those of `say` in `play`."""
        game = self._game.copy()
        game.say(game.remark_for(words))
        self._game = game

    @property
    def talk(self) -> list[tuple[int, str]]:
        """What has been said in the deal under way, each with its seat."""
        record = self.record()
        deal = cast(list[JsonObject], record["deals"])[-1] if self._game.setup.in_match else record
        return [(seat, sentence) for _, seat, sentence in cast(list[tuple[int, int, str]], deal.get("talk", []))]

    def pop(self) -> str:
        """Takes back the last move of a seat without a bot, and all that followed it. Gives that move."""
        game = self._game.copy()
        move = game.pop()
        while move.seat not in self._own_seats:
            move = game.pop()
        self._game = game
        return game.text_of(move)

    def copy(self) -> Self:
        """A branch, which goes its own way from here."""
        return copy(self)

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def view(self, seat: int | None = None) -> View:
        """All that a seat knows; if none is named, the seat to move."""
        if seat is None and self.over:
            raise InputError("the game is over, so say whose view you want.")
        return self._game.view(self.turn if seat is None else seat)

    def advise(self, bot: Spec = "expert") -> Advised:
        """The move that a bot makes here, with the luck that it has in `replay`."""
        return Advised.of(self._game, self._game.setup.with_bots([bot]))

    def record(self) -> JsonObject:
        """The game so far. It holds every seat's cards."""
        game, source = self._game, self._source
        record = record_of(game.setup, game.number, game.deals)
        record["bots"] = [None if seat in self._own_seats else bot for seat, bot in enumerate(game.setup.bots)]
        if len(self._own_seats) == self.players:
            del record["bots"]
        if source is not None and source.get("seed") is None:  # its cards are not those of any seed
            del record["seed"], record[game.setup.unit]
        if source is not None and game.choices_made == self._as_recorded:
            record |= {key: cast(Json, copy(source[key])) for key in ("bots", "cheats") if key in source}
        return record

    def __repr__(self) -> str:
        game = self._game
        stage = "over" if game.over else f"seat {game.turn} to choose from {' '.join(game.legal_moves)}"
        return f"<{game.setup.title} {game.setup.unit}, {stage}>"


class Deal(_InHand):
    @property
    def scores(self) -> list[int] | None:
        """By seat, once it is over."""
        return self._game.scores[0] if self.over else None


class Match(_InHand):
    @property
    def totals(self) -> list[int]:
        """By seat, so far."""
        return [int(total) for total in self._game.referee.game.totals]

    @property
    def scores(self) -> list[int] | None:
        """The totals, once it is over."""
        return self.totals if self.over else None

    @property
    def deal_scores(self) -> list[list[int]]:
        """The scores of each finished deal."""
        return self._game.scores

    @property
    def winners(self) -> list[int] | None:
        return list(self._game.referee.winners) if self.over else None


def _is_record(source: object) -> bool:
    """The name of a game has no dot or slash."""
    return not isinstance(source, str) or any(mark in source for mark in (".", "/", os.sep))


def _opened(source: PathLike | Record, unit: Unit, flags: SetupFlags) -> tuple[GameInHand, Record | None]:
    if not _is_record(source):
        return GameInHand(*setup_from(source, unit, flags)), None
    check_flags(flags, SetupFlags)
    if not isinstance(source, str | os.PathLike | Mapping | list):
        raise InputError(f"give the name of a game, a record or its file, not {type(source).__name__}.")
    if flags.get("players") or either(flags, "rules") or either(flags, "hands"):
        raise InputError("a record has its own players, rules and hands, so leave those out.")
    record = only_record(source)
    game = taken_up(record, plugins_of(flags), flags.get("seed", 0), flags.get("start", 0))
    if game.setup.unit != unit:
        raise InputError(f"this is the record of a {game.setup.unit}; open it with `simcards.{game.setup.unit}`.")
    return game, record


def deal(game: PathLike | Record, *, bots: Seating = None, **flags: Unpack[SetupFlags]) -> Deal:
    """The cards of deal `start` of `simulate`, or the deal of a record, to be played a move at a time."""
    opened, record = _opened(game, "deal", flags)
    return Deal(opened, bots, record)


def match(game: PathLike | Record, *, bots: Seating = None, **flags: Unpack[SetupFlags]) -> Match:
    """As `deal`, for a match. Each deal is dealt when the last is over."""
    opened, record = _opened(game, "match", flags)
    return Match(opened, bots, record)
