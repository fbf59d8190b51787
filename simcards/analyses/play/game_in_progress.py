"""A game in progress: a deal or match that Python steps through, from its start or from where a record stops."""

import logging
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

from simcards.analyses.replay.checking import check_scores, dealer_of, whole_deal
from simcards.catalog import referee as refereeing
from simcards.catalog.callables import Spec
from simcards.catalog.plugins import PluginFile, blaming
from simcards.catalog.referee import UNSEEN, Move, Referee, RuleBrokenError
from simcards.catalog.setup import MAX_NUMBER, Setup, open_seats
from simcards.catalog.views import View
from simcards.records import reading
from simcards.records.reading import Record
from simcards.records.typed_moves import read_move
from simcards.stepping.bot_query import BotQuery
from simcards.stepping.game_state import GameState, end_of_script
from simcards.support.errors import InputError, brief
from simcards.support.json_types import JsonObject
from simcards.support.parsing import whole_number

if TYPE_CHECKING:
    import polars as pl

    from simcards.analyses.advise.output import AdviseResult


log = logging.getLogger("simcards")


def _checked_deal(referee: Referee, entry: object, *, is_last: bool) -> refereeing.Deal:
    record = reading.as_record(entry)
    written = reading.written_deal(referee.game, record)
    deal = whole_deal(referee, written, dealer_of(referee, written))
    if record.get("talk") and not record.get("remarks"):
        log.warning("The record has `talk` but no `remarks`, so no bot hears that talk.")
    referee.start(deal)
    for move in deal.moves:
        referee.play(move)
    if referee.game.over or not is_last:
        check_scores(referee, record, referee.finish())
    return deal


def resumed(
    record: Record, plugins: tuple[PluginFile, ...], seed: object, start: object = 0, aim: object = None
) -> GameState:
    """Checks a record, and gives the state where it stops.

    Later chance moves and deals follow the record's own seed and number, or these if it has none.
    """
    setup = reading.setup_of(record, "deal" if record.get("deals") is None else "match", plugins, aim)
    entries = reading.as_list("deals", record["deals"]) if setup.in_match else [record]
    referee, deals = Referee(setup.new_game()), []
    for place, entry in enumerate(entries, 1):
        try:
            with blaming():
                deals.append(_checked_deal(referee, entry, is_last=place == len(entries)))
        except (RuleBrokenError, InputError) as error:
            where = f"deal {place} of the match: " if setup.in_match else ""
            raise InputError(f"{where}{str(error).rstrip('.')}.") from None
    given = {key: value for key, value in record.items() if value is not None}
    setup = replace(setup, seed=whole_number("`seed`", given.get("seed", seed), 0, MAX_NUMBER))
    return end_of_script(setup, whole_number(f"`{setup.unit}`", given.get(setup.unit, start), 0, MAX_NUMBER), deals)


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
    def __init__(self, state: GameState, source: Record | None, bots: Spec | Sequence[Spec | None] | None) -> None:
        self._line_up, self._own_seats = open_seats(state.setup, bots)
        self._source = source and dict(source)
        self._source_deals = state.deals
        self._queries: dict[tuple[str, ...], BotQuery] = {}  # by line-up
        self._move_on_from(state)

    def _bot_move(self, state: GameState, line_up: Setup) -> Move:
        if line_up.bots not in self._queries:
            self._queries[line_up.bots] = BotQuery(line_up, games=1)
        return self._queries[line_up.bots].move_in_game(state.referee, state.number)

    def _move_on_from(self, state: GameState) -> None:
        """Lets the bots move until it is the caller's turn. If one fails, nothing has changed."""
        while not state.over and state.turn not in self._own_seats:
            state = state.after(self._bot_move(state, self._line_up))
        self._state = state
        self._remark = 0  # to go with the next move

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
        return self._line_up.game

    @property
    def players(self) -> int:
        return self._line_up.players

    @property
    def over(self) -> bool:
        return self._state.over

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the game is over."""
        return self._state.turn

    @property
    def legal_moves(self) -> list[str]:
        state = self._state
        return [] if state.over else state.decoder.moves(state.game.decision, state.referee.legal())

    def push(self, move: str) -> None:
        """Makes a move, and then those of chance and of the seated bots. After an error, nothing has changed."""
        legal = self._legal_move(move)
        self._move_on_from(self._state.after(replace(legal, remark=legal.remark or self._remark)))

    def say(self, words: str) -> None:
        """Has the seat to move say this with its next move. The words are those of `say` in `play`."""
        self._remark = self._unfinished().remark_for(str(words))

    @property
    def talk(self) -> list[tuple[int, str]]:
        """What has been said in the deal under way, each with its seat."""
        record = self.record()
        deal = cast(list[JsonObject], record.get("deals", [record]))[-1]
        return [(seat, sentence) for _, seat, sentence in cast(list[tuple[int, int, str]], deal.get("talk", []))]

    def pop(self) -> str:
        """Takes back the last move of a seat without a bot, and all that followed it. Gives that move."""
        state, move = self._state.before()
        while move.seat not in self._own_seats:
            state, move = state.before()
        self._move_on_from(state)
        return state.text_of(move)

    def copy(self) -> Self:
        """Returns an independent branch. It shares any Python bots, which `deepcopy` would copy."""
        return copy(self)

    def view(self, seat: int | None = None) -> View:
        """Returns all that a seat knows. If none is named, that is the seat to move."""
        if seat is None and self.over:
            raise InputError("the game is over, so say whose view you want.")
        return self._state.view(whole_number("the seat", self.turn if seat is None else seat, 0, self.players - 1))

    def advise(self, bot: Spec = "expert") -> Advised:
        """Returns the move that a bot makes here, with the random bits that it has in `replay`."""
        state, line_up = self._unfinished(), self._line_up.with_bots([bot])
        move = self._bot_move(state, line_up)
        advised = Advised(state.text_of(move))
        advised.seat, advised._move, advised._line_up, advised._state = move.seat, move, line_up, state
        return advised

    def record(self) -> JsonObject:
        """Returns the game so far. It holds every seat's cards."""
        record = record_so_far(self._state, self._line_up, self._own_seats, self._source)
        if len(self._own_seats) == self.players:
            del record["bots"]
        if self._source and self._state.deals == self._source_deals:
            players = {key: copy(value) for key, value in self._source.items() if key in ("bots", "cheats")}
            record |= cast(JsonObject, players)
        return record

    def __repr__(self) -> str:
        stage = "over" if self.over else f"seat {self.turn} to choose from {' '.join(self.legal_moves)}"
        return f"<{self._line_up.title} {self._line_up.unit}, {stage}>"


class Deal(_GameInProgress):
    @property
    def scores(self) -> list[int] | None:
        """The scores by seat, once the deal is over."""
        return list(self._state.scores[0]) if self.over else None


class Match(_GameInProgress):
    @property
    def totals(self) -> list[int]:
        """The totals so far, by seat."""
        return [int(total) for total in self._state.game.totals]

    @property
    def scores(self) -> list[int] | None:
        """The totals, once the match is over."""
        return self.totals if self.over else None

    @property
    def deal_scores(self) -> list[list[int]]:
        """The scores of each finished deal."""
        return list(map(list, self._state.scores))

    @property
    def winners(self) -> list[int] | None:
        return list(self._state.referee.winners) if self.over else None
