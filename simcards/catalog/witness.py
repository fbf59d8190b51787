"""A referee who also notes who saw each move, and so can give any seat its view."""

from array import array
from copy import copy
from typing import Self, cast

from simcards.catalog.decoder import Decoder
from simcards.catalog.referee import Deal, Move, Referee, snapshot
from simcards.catalog.views import View
from simcards.engine.history import FULL_ROOM, History, before_move, note_hands, note_move, note_start
from simcards.engine.knowledge import write_knowledge
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game
from simcards.model.hidden import HiddenCards
from simcards.model.places import EVENT_SLOTS


def _new_history(players: int) -> History:
    history = History()
    vars(history).update({name: spec.blank(players) for name, spec in layout(History).fields.items()})
    history.room, history.entries = FULL_ROOM, cast(list[int], {})  # quicker to copy than a list of that length
    return history


class Witness(Referee):
    def __init__(self, game: Game, face_down: int) -> None:
        super().__init__(game, face_down)
        self.history = _new_history(game.players)

    @property
    def _events(self) -> int:
        return len(self.card_events) // EVENT_SLOTS

    def hand_out(self, deal: Deal) -> None:
        super().hand_out(deal)
        note_hands(self.history, self.game)

    def start(self, deal: Deal) -> None:
        super().start(deal)
        note_start(self.history, self.game, self.card_events, self._events)

    def force(self, move: Move) -> None:
        before = before_move(self.game, move.bit, self._events)
        super().force(move)
        note_move(self.history, self.game, before, move.bit, self.card_events, self._events)

    def view(self, decoder: Decoder, seat: Seat, legal: Moves, luck: int, is_deaf: bool = False) -> View:
        slots = [0] * (decoder.first_move + self.made)
        write_knowledge(slots, self.game, self.history, seat, legal, luck, is_deaf)
        return View(decoder, array("q", map(as_int64, slots)))

    def twin(self) -> Self:
        """A copy that can be played on by itself."""
        twin = copy(self)
        twin.game, twin.card_events, twin.plays = snapshot(self.game), copy(self.card_events), list(self.plays)
        if isinstance(twin.game, HiddenCards):
            twin.game._scribe = twin.card_events
        twin.history = History()
        vars(twin.history).update({name: copy(value) for name, value in vars(self.history).items()})
        return twin
