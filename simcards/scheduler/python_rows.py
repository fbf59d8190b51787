"""The rows that the engine would write for a game that is played in plain Python."""

from types import SimpleNamespace
from typing import cast

from simcards.catalog.referee import Referee
from simcards.engine.game_loop import follow_lead, label_number, note_match, win_share
from simcards.engine.job import Lane
from simcards.model.columns import MATCH_FACTS, fact_cell, fact_stems, facts
from simcards.model.decisions import Seats
from simcards.model.game import Game
from simcards.model.sides import deal_winners
from simcards.support.errors import InputError

Row = dict[str, int]  # by column. A word is its place among the labels, and a share of the win is out of WHOLE_WIN.


def _for_seats(name: str, values: list[int]) -> Row:
    return {f"{name}_{seat}": value for seat, value in enumerate(values)}


def _facts(game: Game, in_match: bool) -> Row:
    cells = {}
    for name, spec in facts(type(game), in_match):
        held = getattr(game, name)
        for part, stem in enumerate(fact_stems(type(game), name)):
            for column, value in (_for_seats(stem, held) if spec.by_seat else {stem: held}).items():
                if isinstance(value, str) and not spec.labels:
                    raise InputError(f"the fact `{name}` holds the word {value!r}, so it needs `labels`")
                cell = label_number(value, spec.labels) if spec.labels else fact_cell(type(game), name, value, part)
                cells[column] = cell
    return cells


class PythonRows:
    """The rows of one deal or match, which must be told of each deal once a referee has finished it."""

    def __init__(self, players: int, has_facts: bool = True) -> None:
        self.deals: list[Row] = []  # with the columns of `deal_columns`
        self.game: Row = {}  # and this with those of `columns`, once the game is over
        self._has_facts, self._totals = has_facts, [0] * players
        course = {"leaders": 0, "lead_changes": 0, "trailed": 0, "led_since": [0] * players}
        self._lane = cast(Lane, SimpleNamespace(definition=SimpleNamespace(checked=False), **course))

    def _row(self, game: Game, in_match: bool, winners: Seats, moves: int) -> Row:
        cells = _for_seats("score", game.totals if in_match else game.scores)
        cells |= _for_seats("win", [win_share(game, winners, seat, in_match) for seat in game.seats])
        return cells | {"moves": moves} | (_facts(game, in_match) if self._has_facts else {})

    def add_deal(self, referee: Referee) -> None:
        game, winners = referee.game, sum(1 << seat for seat in referee.winners)
        row = self._row(game, False, deal_winners(game), referee.made)
        if not game.in_match:
            self.game = row
            return
        row |= {"deal": game.deals - 1, "dealer": game.dealer, "ends_match": referee.match_ended}
        self.deals.append(row | _for_seats("total_after", game.totals) | _for_seats("total", self._totals))
        self._totals = list(game.totals)
        follow_lead(self._lane, game, winners)
        if referee.match_ended:
            note_match(self._lane, game, winners)
            self.game = self._row(game, True, winners, sum(deal["moves"] for deal in self.deals))
            self.game |= {name: getattr(self._lane, name) for name in MATCH_FACTS}
