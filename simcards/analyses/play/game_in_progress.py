"""A game in progress: a deal or match that Python steps through, from its start or from where a record stops."""

import logging
from collections.abc import Collection
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

from simcards.analyses.replay.checking import checked_deals
from simcards.catalog.callables import Callables, Spec
from simcards.catalog.plugins import PluginFile, blaming
from simcards.catalog.referee import UNSEEN, Move, Referee, RuleBrokenError
from simcards.catalog.setup import MAX_NUMBER, Setup
from simcards.catalog.views import View
from simcards.model.decisions import Moves
from simcards.records import reading
from simcards.records.reading import Record
from simcards.records.typed_moves import read_move
from simcards.stepping.bot_query import BotQuery
from simcards.stepping.cursor import Cursor
from simcards.stepping.game_state import GameState, end_of_script
from simcards.stepping.tiering import FaultError, Tiers
from simcards.support.errors import InputError, brief
from simcards.support.json_types import JsonObject
from simcards.support.parsing import whole_number

if TYPE_CHECKING:
    import polars as pl

    from simcards.analyses.advise.output import AdviseResult


WORK_OF_A_STEP = 10  # of a `GameState`, as `Tiers` counts work

log = logging.getLogger("simcards")


def has_unheard_talk(record: Record) -> bool:
    """Tells whether a record has talk without its `remarks`. Such talk cannot be taken up."""
    return any(
        deal.get("talk") and not deal.get("remarks") for deal in cast(list[Record], record.get("deals") or [record])
    )


def seed_and_number(setup: Setup, record: Record, seed: object, number: object) -> tuple[int, int]:
    """Gives a record's own, or these if it has none."""
    given = {key: value for key, value in record.items() if value is not None}
    return (
        whole_number("`seed`", given.get("seed", seed), 0, MAX_NUMBER),
        whole_number(f"`{setup.unit}`", given.get(setup.unit, number), 0, MAX_NUMBER),
    )


def resumed(
    record: Record, plugins: tuple[PluginFile, ...], seed: object, start: object = 0, aim: object = None
) -> GameState:
    """Checks a record, and gives the state where it stops.

    Later chance moves and deals follow the record's own seed and number, or these if it has none.
    """
    setup = reading.setup_of(record, "deal" if record.get("deals") is None else "match", plugins, aim)
    try:
        with blaming():
            deals = [deal for deal, _ in checked_deals(Referee(setup.new_game()), record, may_stop=True)]
    except RuleBrokenError as error:
        raise InputError(f"{str(error).rstrip('.')}.") from None
    if has_unheard_talk(record):
        log.warning("The record has `talk` but no `remarks`, so no bot hears that talk.")
    own_seed, number = seed_and_number(setup, record, seed, start)
    return end_of_script(replace(setup, seed=own_seed), number, deals)


def record_so_far(state: GameState, line_up: Setup, own_seats: Collection[int], source: Record | None) -> JsonObject:
    """Returns the record of a game, which was taken up from `source` if that is given."""
    record = reading.record_of(line_up, state.number, state.deals)
    record["bots"] = [None if seat in own_seats else bot for seat, bot in enumerate(line_up.bots)]
    if source and source.get("seed") is None:  # its cards are not those of any seed
        del record["seed"], record[line_up.unit]
    return record


class Advised(str):
    """A bot's move, as text. The values of all the moves are worked out when they are first asked for."""

    seat: int
    _move: Move
    _line_up: Setup
    _state: GameState

    @property
    def move(self) -> str:
        return str(self)

    @cached_property
    def why(self) -> "AdviseResult":
        """What `simcards.advise` says of this position."""
        from simcards.analyses.advise.advice import advice_on
        from simcards.analyses.advise.output import AdviseResult

        return AdviseResult(advice_on(self._line_up, self._state.referee, self.move))

    @property
    def values(self) -> "pl.DataFrame":
        return self.why.values

    @property
    def within_noise(self) -> bool:
        return self.why.within_noise

    def to_dict(self) -> JsonObject:
        return self.why.to_dict()


class _GameInProgress:
    """A game is its seed, its number and the caller's moves.

    Once compiled code is due, a `Cursor` follows those moves. The `GameState` then lags behind, and catches up only for
    what a cursor cannot give: records, advice, the views of other seats, and the reason for any error.
    """

    _source: Record | None = None
    _cursor: Cursor | None = None
    _lagging: GameState | None = None  # it has followed `_followed` of the moves
    _followed = 0
    _remark = 0  # to go with the next move
    _is_scripted = False  # by a record or by the caller's talk, of which a cursor knows nothing

    def __init__(
        self, tiers: Tiers, seed: int, number: int, state: GameState | None = None, source: Record | None = None
    ) -> None:
        """Starts a game, or takes it up at the `state` where the record `source` stops."""
        self._tiers, self._seed, self._number = tiers, seed, number
        self._moves: list[Moves] = []
        self._queries: dict[tuple[str, ...], BotQuery] = {}  # by line-up
        if state and source:
            self._source, self._source_deals, self._is_scripted = dict(source), state.deals, True
            self._lagging = self._after_bots(state)
        self._seek()

    def __getstate__(self) -> dict[str, object]:
        self._catch_up(self._followed)  # so that there is a state, which checks the rules when it is unpickled
        return vars(self) | {"_cursor": None}

    def __setstate__(self, attributes: dict[str, object]) -> None:
        vars(self).update(attributes)
        self._seek()

    @cached_property
    def _line_up(self) -> Setup:
        """The set-up with its seed. It has its own `callables`, which `advise` may add to."""
        shared = self._tiers.line_up
        return replace(shared, seed=self._seed, callables=shared.callables if shared.python_bots else Callables())

    def _bot_move(self, state: GameState, line_up: Setup) -> Move:
        if line_up.bots not in self._queries:
            policies = self._tiers.policies if line_up is self._line_up else None
            self._queries[line_up.bots] = BotQuery(line_up, policies=policies, games=1)
        return self._queries[line_up.bots].move_in_game(state.referee, state.number)

    def _after_bots(self, state: GameState) -> GameState:
        """Lets the bots move until it is the caller's turn."""
        while not state.over and state.turn not in self._tiers.own_seats:
            state = state.after(self._bot_move(state, self._line_up))
        return state

    def _catch_up(self, moves: int) -> GameState:
        """Gives the state in Python after so many of the caller's moves, which are at least those it has followed."""
        state = self._lagging or self._after_bots(GameState(self._line_up, self._number))
        for bit in self._moves[self._followed : moves]:
            state = self._after_bots(state.after(Move(state.game.turn, state.game.decision, bit)))
        self._lagging, self._followed = state, moves
        return state

    @property
    def _state(self) -> GameState:
        return self._catch_up(len(self._moves))

    def _shown(self) -> tuple[object, ...]:
        return self.turn, self.legal_moves, self.scores, self.view(self.turn or 0)

    def _seek(self) -> None:
        """Brings a cursor to the end of the moves, if compiled code is due. Otherwise Python goes there."""
        cursor, tiers, self._cursor = self._cursor, self._tiers, None
        if self._is_scripted or self._remark:
            return
        if not cursor and (machine := tiers.machine()):
            cursor = Cursor(machine, self._seed, self._number)
        if not cursor:
            self._catch_up(len(self._moves))
            tiers.count(WORK_OF_A_STEP)
            return
        try:
            cursor.seek(self._moves)
        except FaultError:
            self._catch_up(len(self._moves))  # which raises the error, if Python has one too
            tiers.confirm(0, agrees=False)
            return
        if tiers.is_trusted:
            self._cursor = cursor
            return
        expected, self._cursor = self._shown(), cursor
        tiers.confirm(WORK_OF_A_STEP, agrees=self._shown() == expected)
        self._cursor = None

    def _unfinished(self) -> GameState:
        if self.over:
            raise InputError(f"the {self._line_up.unit} is over.")
        return self._state

    def _legal_move(self, text: object) -> Move:
        state = self._unfinished()
        if isinstance(text, Advised) and text._state is state:
            return text._move  # with what the bot would say
        game = state.game
        move = state.referee.one_copy(Move(game.turn, *read_move(type(game), game.decision, text)))
        with blaming():
            objection = "it names no move" if move.bit == UNSEEN else state.referee.objection(move)
        if objection:
            raise InputError(f"{brief(text)} is not legal: {objection}.")
        return move

    @property
    def game(self) -> str:
        return self._tiers.line_up.game

    @property
    def players(self) -> int:
        return self._tiers.line_up.players

    @property
    def over(self) -> bool:
        return not self._cursor.legal if self._cursor else self._state.over

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the game is over."""
        return (self._cursor or self._state).turn

    @property
    def scores(self) -> list[int] | None:
        """The scores by seat, once the deal is over."""
        return list((self._cursor or self._state).scores[0]) if self.over else None

    @property
    def winners(self) -> list[int] | None:
        """The seats that won, once the game is over. Without rivals, that is all of them or none."""
        return list((self._cursor or self._state.referee).winners) if self.over else None

    @property
    def legal_moves(self) -> list[str]:
        if cursor := self._cursor:
            return [*cursor.names[cursor.legal]] if cursor.legal else []
        state = self._state
        return [] if state.over else state.decoder.moves(state.game.decision, state.referee.legal())

    def push(self, move: str) -> None:
        """Makes a move, and then those of chance and of the seated bots. After an error, nothing has changed."""
        cursor = self._cursor
        if cursor and type(move) is str and cursor.legal and (copies := cursor.names.bits.get(move, 0) & cursor.legal):
            bit = copies & -copies
            try:
                cursor.push(bit)
                self._moves.append(bit)
                return
            except BaseException as error:  # even Ctrl-C may leave it half way through the move
                self._cursor = None
                if not isinstance(error, FaultError):
                    raise
        legal = self._legal_move(move)
        legal = replace(legal, remark=legal.remark or self._remark)
        self._lagging = self._after_bots(self._state.after(legal))
        self._moves.append(legal.bit)
        self._followed, self._remark = len(self._moves), 0
        self._is_scripted |= legal.remark != 0
        self._seek()

    def say(self, words: str) -> None:
        """Has the seat to move say this with its next move. The words are those of `say` in `play`."""
        self._remark = self._unfinished().remark_for(str(words))
        self._cursor = None

    @property
    def talk(self) -> list[tuple[int, str]]:
        """What has been said in the deal under way, each with its seat."""
        record = self.record()
        deal = cast(list[JsonObject], record.get("deals", [record]))[-1]
        return [(seat, sentence) for _, seat, sentence in cast(list[tuple[int, int, str]], deal.get("talk", []))]

    def pop(self) -> str:
        """Takes back the last move of a seat without a bot, and all that followed it. Gives that move."""
        if (cursor := self._cursor) and len(self._moves) > self._followed:
            bit = self._moves.pop()
            self._seek()
            return cursor.names.texts[bit]
        state, move = self._state.before()
        while move.seat not in self._tiers.own_seats:
            state, move = state.before()
        del self._moves[-1:]  # there is none, if it was a record's
        self._lagging, self._followed, self._remark = state, len(self._moves), 0
        self._seek()
        return state.text_of(move)

    def copy(self) -> Self:
        """Returns an independent branch. It shares any Python bots, which `deepcopy` would copy."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _moves=self._moves[:], _cursor=self._cursor and self._cursor.twin())
        return twin

    __copy__ = copy

    def view(self, seat: int | None = None) -> View:
        """Returns all that a seat knows. If none is named, that is the seat to move."""
        if seat is None and self.over:
            raise InputError("the game is over, so say whose view you want.")
        seat = whole_number("the seat", self.turn if seat is None else seat, 0, self.players - 1)
        return (self._cursor and self._cursor.view(seat)) or self._state.view(seat)

    def advise(self, bot: Spec = "expert") -> Advised:
        """Returns the move that a bot makes here, with the random bits that it has in `replay`."""
        state, line_up = self._unfinished(), self._line_up.with_bots([bot])
        move = self._bot_move(state, line_up)
        advised = Advised(state.text_of(move))
        advised.seat, advised._move, advised._line_up, advised._state = move.seat, move, line_up, state
        return advised

    def record(self) -> JsonObject:
        """Returns the game so far. It holds every seat's cards."""
        own_seats = self._tiers.own_seats
        record = record_so_far(self._state, self._line_up, own_seats, self._source)
        if len(own_seats) == self.players:
            del record["bots"]
        if self._source and self._state.deals == self._source_deals:
            players = {key: copy(value) for key, value in self._source.items() if key in ("bots", "cheats")}
            record |= cast(JsonObject, players)
        return record

    def __repr__(self) -> str:
        stage = "over" if self.over else f"seat {self.turn} to choose from {' '.join(self.legal_moves)}"
        return f"<{self._line_up.title} {self._line_up.unit}, {stage}>"


class Deal(_GameInProgress):
    """A single deal."""


class Match(_GameInProgress):
    @property
    def totals(self) -> list[int]:
        """The totals so far, by seat."""
        return [int(total) for total in (self._cursor or self._state.game).totals]

    @property
    def scores(self) -> list[int] | None:
        """The totals, once the match is over."""
        return self.totals if self.over else None

    @property
    def deal_scores(self) -> list[list[int]]:
        """The scores of each finished deal."""
        return list(map(list, (self._cursor or self._state).scores))
