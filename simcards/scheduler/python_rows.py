"""The rows that the engine would write for a game that is played in plain Python."""

from copy import copy
from types import SimpleNamespace
from typing import cast

from simcards.catalog.referee import Referee
from simcards.engine.game_loop import follow_lead, note_match, write_row
from simcards.engine.job import Job, Lane
from simcards.model.columns import columns
from simcards.model.decisions import Seats
from simcards.model.game import Game
from simcards.model.sides import deal_winners
from simcards.support.errors import InputError

Row = dict[str, int]  # by column. A word is its place among the labels, and a share of the win is out of WHOLE_WIN.


def _for_seats(name: str, values: list[int]) -> Row:
    return {f"{name}_{seat}": value for seat, value in enumerate(values)}


class PythonRows:
    """The rows of one deal or match, which must be told of each deal once a referee has finished it."""

    def __init__(self, players: int, has_facts: bool = True) -> None:
        self.deals: list[Row] = []  # with the columns of `deal_columns`
        self.game: Row = {}  # and this with those of `columns`, once the game is over
        self._has_facts, self._totals = has_facts, [0] * players
        course = {"leaders": 0, "lead_changes": 0, "trailed": 0, "led_since": [0] * players}
        self._lane = cast(Lane, SimpleNamespace(is_checked=False, match_moves=0, **course))

    def _row(self, game: Game, in_match: bool, winners: Seats) -> Row:
        """Runs the engine's `write_row` as Python."""
        cells, names = Row(), [column.name for column in columns(type(game), game.players, in_match)]

        def put(job: Job, lane: Lane, column: int, value: int | str) -> int:
            if isinstance(value, str):
                raise InputError(f"the fact `{names[column]}` holds the word {value!r}, so it needs `labels`")
            cells[names[column]] = value
            return column + 1

        written = copy(game)
        written.recording = self._has_facts
        write_row(Job(), self._lane, written, in_match, winners, put, 0)
        return cells

    def add_deal(self, referee: Referee) -> None:
        game, lane, winners = referee.game, self._lane, sum(1 << seat for seat in referee.winners)
        lane.moves = referee.made
        row = self._row(game, False, deal_winners(game))
        if not game.in_match:
            self.game = row
            return
        row |= {"deal": game.deals - 1, "dealer": game.dealer, "ends_match": referee.match_ended}
        self.deals.append(row | _for_seats("total_after", game.totals) | _for_seats("total", self._totals))
        self._totals = list(game.totals)
        lane.match_moves += lane.moves
        follow_lead(lane, game, winners)
        if referee.match_ended:
            note_match(lane, game, winners)
            self.game = self._row(game, True, winners)
