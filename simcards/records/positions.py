"""Reads a position, and rebuilds it by finding a deal in which all its moves are legal."""

from collections.abc import Iterator
from itertools import islice

from simcards.catalog.movement import movement
from simcards.catalog.referee import UNSEEN, Deal, Move, Referee, RuleBrokenError, move_text, snapshot
from simcards.catalog.witness import Witness
from simcards.engine.job import MAX_DEALS
from simcards.model.decisions import Seat
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.records import reading
from simcards.records.solver.clues import Clues
from simcards.records.solver.outlines import sampled_deals
from simcards.records.solver.retracing import traced_deals
from simcards.stepping.bot_query import BotQuery
from simcards.support.errors import InputError
from simcards.support.parsing import whole_number

ATTEMPTS = 300  # deals that are tried
NO_ROOM = "the other players cannot hold the unseen cards, given what their moves have shown"


def _resume_match(game: Game, record: reading.Record, written: reading.Written) -> None:
    game.dealer = written.dealer or 0
    game.totals = reading.numbers_in(record, "totals", game.players) or game.totals
    reading.restore_match_fields(game, record)
    still_open = None if record.get("open") is None else list(map(str, reading.as_list("open", record["open"])))
    game.resume_match(still_open, [move_text(type(game), move.decision, move.bit) for move in written.moves])
    if game.match_over():
        raise InputError(f"with totals {game.totals} after {game.deals} deals, the match is already over.")


def _deals_played(game: Game, record: reading.Record, dealer: Seat) -> int:
    """It may matter without `totals` too, as for the way in which cards are passed."""
    if record.get("deals_played") is None:
        return dealer if game.in_match else 0
    return whole_number("`deals_played`", record["deals_played"], 0, MAX_DEALS)


def _asker(game: Game, seat: object, given: list[Seat], sealed: list[Move]) -> Seat | None:
    if seat is not None:
        return whole_number("`seat`", seat, 0, game.players - 1)
    if len(given) == 1:
        return given[0]
    return game.left(sealed[-1].seat) if 0 < len(sealed) < game.players else None


def _read_clues(game: Game, record: reading.Record, seat: object) -> Clues:
    written = reading.written_deal(game, record, allow_unseen=True)
    dealer, moves, seen = written.dealer or 0, written.moves, reading.cards_seen(game, record)
    game.deals = _deals_played(game, record, dealer)
    if game.in_match:
        _resume_match(game, record, written)
    hands = {owner: hand for owner, hand in enumerate(written.hands) if hand}
    if not hands:
        raise InputError("`hands` must give the hand of the seat that asks.")
    sealed = [move for move in moves if decision_named(type(game), move.decision).sealed]
    if len(sealed) == len(moves) < game.players:  # bids that are not yet shown tell nobody anything
        moves = []
    asker = _asker(game, seat, list(hands), sealed)
    if seen and asker is None:
        raise InputError("with `seen` and several hands, `seat` must say who asks.")
    return Clues(game, dealer, Referee(game).hand_sizes(dealer), hands, moves, asker, seen)


class History:
    """A deal's record that stops where a seat must move."""

    def __init__(self, game: Game, record: reading.Record, seat: object) -> None:
        self.clues = _read_clues(game, record, seat)

    @property
    def _names_every_card(self) -> bool:
        return all(move.bit != UNSEEN for move in self.clues.moves)

    @property
    def hides_nothing(self) -> bool:
        return len(self.clues.hands) == self.clues.start.players and self._names_every_card

    def position(self, query: BotQuery) -> Witness:
        """The game at the asker's turn, in some world that fits. An honest bot's answer is the same in all of them."""
        clues, moving = self.clues, movement(query.setup)
        all_in_the_open = self._names_every_card and not (moving.out_of_sight or clues.seen)
        try:
            if all_in_the_open and not pack_of(type(clues.start)).has_copies:
                return self._first_that_fits(sampled_deals(clues, query), moving.face_down)
            return self._first_that_fits(traced_deals(clues), moving.face_down)
        except RuleBrokenError as error:
            raise InputError(f"no deal fits this history: {error}.") from None

    def _first_that_fits(self, deals: Iterator[Deal], face_down: int) -> Witness:
        failure = RuleBrokenError(NO_ROOM)
        for deal in islice(deals, ATTEMPTS):
            try:
                return self._played_through(deal, face_down)
            except RuleBrokenError as error:
                failure = error
        raise failure

    def _played_through(self, deal: Deal, face_down: int) -> Witness:
        referee = Witness(snapshot(self.clues.start), face_down)
        referee.start(deal)
        for move in deal.moves:
            referee.play(move)
        self.clues.hand_over(referee.game)
        if not referee.legal():
            raise RuleBrokenError(f"seat {referee.game.turn} cannot be the one to move")
        return referee
