"""Asks bots about one position: for their move, for each move's value, or for a world that fits."""

from dataclasses import dataclass

import numpy as np

from simcards.compiler.words import code_of
from simcards.engine import job as codes
from simcards.engine import searching
from simcards.engine.job import JOB, LANE, Lane
from simcards.engine.kernel import kernel
from simcards.model import rng
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game
from simcards.model.places import EVENT_SLOTS, hidden_places
from simcards.run.faults import fault_error
from simcards.run.jobs import chooser_codes, face_down_for_search, fill, new_job, settings_for, tree_size
from simcards.run.play import StoppedError, complaint_error
from simcards.run.referee import Referee
from simcards.run.setup import Setup
from simcards.run.specs import Chooser
from simcards.search.searcher import Searcher
from simcards.search.workspace import JUST_SAMPLE, MOVES
from simcards.support.arrays import Int64s, StopFlag, new_stop_flag


@dataclass(frozen=True)
class Playouts:
    """What a search found for one move."""

    move: Moves
    tries: int
    value: int  # the sum of what the bot maximises
    squares: int
    points: int
    point_squares: int
    products: dict[Moves, int]  # of its values with each other move's, where all were played in the same worlds


@dataclass(frozen=True)
class World:
    hands: list[Cards]
    undealt: Cards
    piles: dict[str, list[Cards]]  # each by seat, or with one member


def _game_memory(game: Game) -> Int64s:
    shape = layout(type(game))
    memory = np.zeros(shape.size, dtype=np.int64)
    for name, spec in shape.fields.items():
        values = getattr(game, name) if spec.size else [getattr(game, name)]
        fill(memory, type(game), {name: [code_of(value) if isinstance(value, str) else value for value in values]})
    return memory


class Consultant:
    """One thread's means of asking the bots of a set-up. The same `luck`, any number, gives the same answer."""

    def __init__(self, setup: Setup, stop: StopFlag | None = None) -> None:
        self.setup, self.engine = setup, kernel(setup.edition, False)
        self.stop = new_stop_flag() if stop is None else stop
        self.searcher = Searcher(setup.edition, setup.new_game(), tree_size(setup), self.stop)
        self.job = new_job(setup)
        self.face_down = face_down_for_search(setup)
        self.searcher.attach(self.job)

    def referee(self) -> Referee:
        """One that notes all that a search needs to know about its game."""
        return Referee(self.setup.new_game(), self.face_down)

    def _lane(self, referee: Referee, luck: int) -> Int64s:
        lane = np.zeros(layout(Lane).size, dtype=np.int64)
        a, b = rng.stream(self.setup.seed, luck, rng.RANDOM_PLAY, 0)
        fill(lane, Lane, {"a": as_int64(a), "b": as_int64(b), "plays": referee.plays})
        self._journal = np.array(referee.journal, dtype=np.int64)
        fill(lane, Lane, {"journal": self._journal.ctypes.data, "events": len(self._journal) // EVENT_SLOTS})
        return lane

    def _check(self, lane: Int64s) -> None:
        if self.stop[0]:
            raise StoppedError
        if complaint := self.job[JOB.complaint] or self.searcher.job[JOB.complaint]:
            raise complaint_error(self.engine, complaint, "in this position")
        if lane[LANE.fault]:
            raise fault_error(self.setup, lane[LANE.fault], lane[LANE.culprit], "in this position")

    def move(self, referee: Referee, luck: int = 0) -> tuple[Moves, Moves]:
        """The move of the bot in the seat to move, and the moves that its habits allowed."""
        lane = self._lane(referee, luck)
        fill(lane, Lane, {"choosers": chooser_codes(self.setup)})
        self.engine.call(
            searching.suggest, self.job, lane, _game_memory(referee.game), settings_for(self.setup, recording=False)
        )
        self._check(lane)
        return int(lane[LANE.move]), int(lane[LANE.legal])

    def _search(self, referee: Referee, chooser: Chooser, moves: Moves, luck: int, open_cards: bool = False) -> Int64s:
        lane = self._lane(referee, luck)
        fill(lane, Lane, {"chooser": chooser.bot, "budget": chooser.budget, "legal": moves, "open_cards": open_cards})
        self.searcher.ask(self.job, lane, _game_memory(referee.game))
        return lane

    def values(
        self, referee: Referee, chooser: Chooser, moves: Moves, luck: int = 0, open_cards: bool = False
    ) -> list[Playouts]:
        """Every move gets an equal share of the search, so that their values can be compared. With `open_cards`, the
        search is shown the true cards, as `peek` is."""
        if chooser.bot == codes.ISMCTS and moves.bit_count() > 1:
            return [self.values(referee, chooser, move, luck, open_cards)[0] for move in each(moves)]
        work, listed, found = self.searcher.work, list(each(moves)), []
        work.exhaustive = True
        self._check(self._search(referee, chooser, moves, luck, open_cards))
        work.exhaustive = False
        for choice, move in enumerate(listed):
            tries, value = int(work.tries[choice]), int(work.sums[choice])
            points, point_squares = int(work.points[choice]), int(work.point_squares[choice])
            products = {}
            if chooser.bot == codes.EXPERT:
                products = {other: int(work.products[choice * MOVES + place]) for place, other in enumerate(listed)}
            found.append(Playouts(move, tries, value, int(work.squares[choice]), points, point_squares, products))
        return found

    def world(self, referee: Referee, luck: int = 0) -> World | None:
        """Hands and undealt cards that fit all that the seat to move has seen; None if there are none."""
        lane = self._search(referee, Chooser(JUST_SAMPLE), 1, luck)
        if lane[LANE.fault] == codes.NO_WORLD:
            return None
        self._check(lane)
        cards, seats = self.searcher.work.world, referee.game.seats
        places = {
            place.name: [int(cards[place.number + seat]) for seat in (seats if place.by_seat else (0,))]
            for place in hidden_places(self.setup.edition.game)
        }
        return World(places.pop("hands"), places.pop("undealt")[0], places)
