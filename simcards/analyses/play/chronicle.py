"""A deal of a game in hand, as one seat has followed it."""

from dataclasses import dataclass

from simcards.analyses.play.board import Board, board_of
from simcards.analyses.replay.redaction import Seated
from simcards.analyses.replay.replay import Line, Remark, Scoring, deal_events, scorings_of
from simcards.catalog.referee import Deal, Referee, snapshot
from simcards.catalog.witness import Witness
from simcards.model.bits import each
from simcards.model.decisions import Seat
from simcards.model.game import Game
from simcards.model.sides import deal_winners
from simcards.stepping.in_hand import GameInHand


@dataclass(frozen=True)
class Telling:
    events: list[Remark | Line]  # those that are complete
    open_line: Line | None
    board: Board
    scorings: list[Scoring]  # none, until the deal is over
    winners: list[Seat]  # of the deal

    @property
    def standing_remarks(self) -> list[Remark]:
        """Each seat's latest."""
        latest = {event.seat: event for event in self.events if isinstance(event, Remark)}
        return [latest[seat] for seat in sorted(latest)]

    @property
    def headings(self) -> list[str]:
        """For each move."""
        return [event.heading for event in self.events if isinstance(event, Line) for _ in event.moves]


class Chronicle:
    """It takes a finished deal to be final, so moves may be taken back only within the deal under way."""

    def __init__(self, game: GameInHand) -> None:
        self._game = game
        self._starts = [game.setup.new_game()]

    def start_of(self, place: int) -> Game:
        """The game before one of its deals."""
        while len(self._starts) <= place:
            referee = Referee(snapshot(self._starts[-1]))
            referee.play_through(self._game.deals[len(self._starts) - 1])
            self._starts.append(referee.game)
        return snapshot(self._starts[place])

    def _seated(self, place: int, deal: Deal, seat: Seat) -> Seated:
        witness = Witness(self.start_of(place), self._game.referee.face_down)
        witness.start(deal)
        for move in deal.moves:
            witness.force(move)
        as_seen = witness.view(self._game.decoder, seat, legal=0, luck=0).moves
        return Seated(
            seat, [text == self._game.text_of(move) for move, (_, text) in zip(deal.moves, as_seen, strict=True)]
        )

    def telling(self, place: int, seat: Seat) -> Telling:
        deal, referee = self._game.deals[place], Referee(self.start_of(place))
        seated = self._seated(place, deal, seat)
        events = list(deal_events(referee, deal, seated))
        open_line = next((event for event in events if isinstance(event, Line) and event.is_open), None)
        moves = [seated.move(made, move) for made, move in enumerate(deal.moves)]
        board = board_of(self._game.setup, referee.game, moves, seat)
        scorings = scorings_of(referee) if referee.game.over else []
        winners = [won.bit_length() - 1 for won in each(deal_winners(referee.game))] if scorings else []
        return Telling([event for event in events if event is not open_line], open_line, board, scorings, winners)
