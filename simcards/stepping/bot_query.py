"""Asks bots about one position: for their move, for each move's value, or for a world that fits."""

import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from simcards.catalog.referee import Move, Referee, field_values
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.catalog.views import Witness, decoder_of
from simcards.compiler.frontend.intrinsics import slot_of
from simcards.engine import job as codes
from simcards.engine import searching
from simcards.engine.bot_play import decision_number
from simcards.engine.history import random_bits_of_view
from simcards.engine.job import LANE, Lane
from simcards.learning.library import policies_for
from simcards.model import rng
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.fields import as_int64, layout
from simcards.model.game import Game
from simcards.model.places import EVENT_SLOTS, hidden_places
from simcards.runner.builds import Build
from simcards.runner.hosting import Asker
from simcards.runner.jobs import fill, seating_of, settings_for
from simcards.runner.runner import A_POSITION, Runner, Trained
from simcards.search.searcher import Searcher
from simcards.search.workspace import JUST_SAMPLE, MOVES
from simcards.support.arrays import Int64s, StopFlag

HERE = "in this position"  # where a fault is said to be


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


def _memory(game: type[Game], fields: Mapping[str, list[int | str]]) -> Int64s:
    memory = np.zeros(layout(game).size, dtype=np.int64)
    fill(memory, game, {name: list(map(slot_of, values)) for name, values in fields.items()})
    return memory


def _game_memory(game: Game) -> Int64s:
    return _memory(type(game), field_values(game))


def _snapshots(referee: Referee) -> Int64s:
    game = type(referee.game)
    memory = np.zeros((len(referee.snapshots), codes.SNAPSHOT_GAME + layout(game).size), dtype=np.int64)
    for slots, earlier in zip(memory, referee.snapshots, strict=True):
        slots[: codes.SNAPSHOT_PLAYS + len(earlier.plays)] = earlier.move, earlier.recent, *earlier.plays
        slots[codes.SNAPSHOT_GAME :] = _memory(game, earlier.fields)
    return memory


class BotQuery:
    """Asks the bots of a set-up, on one thread. The same `sample`, which may be any number, gives the same answer."""

    def __init__(
        self,
        setup: Setup,
        stop: StopFlag | None = None,
        policies: Mapping[str, Trained] | None = None,
        *,
        with_expert: bool = False,
        games: float = A_POSITION,
    ) -> None:
        """`with_expert` lets `expert` be asked for `values`, even if it has no seat. `games` is the expected work."""
        self.setup = setup
        self._policies = dict(policies or policies_for(setup))
        if with_expert:
            self._policies |= policies_for(setup.with_bots(["expert"]))
        self.runner = Runner(replace(setup, lanes=False), self._policies, stop, games=games, engine=Build.for_playing)
        self.stop = self.runner.stop
        self._lock = threading.Lock()  # the branches of a game share their queries, and may be on different threads

    def __reduce__(self) -> tuple[object, ...]:
        """A copy plays by the same policies, even where their files are changed or missing."""
        return BotQuery, (self.setup, None, self._policies)

    def searcher(self, bot: int = JUST_SAMPLE) -> Searcher:
        return self.runner.searcher_for(frozenset(() if bot == JUST_SAMPLE else (bot,)))

    def referee(self) -> Referee:
        """Gives a referee that notes all that a search needs to know about its game."""
        return Referee(self.setup.new_game(), keeps_snapshots=True)

    def _lane(self, referee: Referee, sample: int, deals: int = 0) -> Int64s:
        """The lane points into arrays that last until the next call."""
        lane = np.zeros(layout(Lane).size, dtype=np.int64)
        a, b = rng.stream(self.setup.seed, sample, rng.RANDOM_PLAY, deals)
        fill(lane, Lane, {"a": as_int64(a), "b": as_int64(b), "plays": referee.plays, "recent": referee.recent})
        self._card_events = np.array(referee.card_events, dtype=np.int64)
        lane[LANE.card_events] = self._card_events.ctypes.data
        lane[LANE.events] = len(self._card_events) // EVENT_SLOTS
        if self.runner.lanes[LANE.snapshots, 0]:
            self._snapshots = _snapshots(referee)
            lane[LANE.snapshots] = self._snapshots.ctypes.data
            lane[LANE.snapshots_taken] = len(self._snapshots)
        return lane

    def move(self, referee: Referee, sample: int = 0) -> tuple[Moves, Moves]:
        """Gives the move of the bot in the seat to move, and the moves that its habits allowed."""
        lane = self._lane(referee, sample)
        self._decide(referee, lane, HERE)
        return int(lane[LANE.move]), int(lane[LANE.legal])

    def move_in_game(self, referee: Referee, number: int) -> Move:
        """Gives what that bot says and does, with the random bits that it has at this point of game `number`."""
        game = referee.game
        decide = self._decide_stoppably if self._chooser(game).searches else self._decide
        with self._lock:
            lane = self._lane(referee, number, game.deals)
            lane[LANE.moves] = referee.made
            decide(referee, lane, self.setup.game_in_words(number, game.deals))
        return Move(game.turn, game.decision, int(lane[LANE.move]), remark=int(lane[LANE.remark]))

    def _chooser(self, game: Game) -> Chooser:
        return self.setup.seated[game.turn].choosers[decision_number(game)]

    def _decide(self, referee: Referee, lane: Int64s, where: str) -> None:
        chooser = self._chooser(referee.game)
        fill(lane, Lane, seating_of(self.setup))
        settings = settings_for(self.setup, recording=False)
        self.runner.engine.call(searching.suggest, self.runner.job, lane, _game_memory(referee.game), settings)
        self.runner.build.count_move(chooser)
        self.runner.check_lane(lane, where)
        if chooser.python:  # the engine has only found which moves its habits allow
            assert isinstance(referee, Witness)
            lane[LANE.move] = self._ask_python(referee, chooser, lane.tolist(), where)

    def _decide_stoppably(self, referee: Referee, lane: Int64s, where: str) -> None:
        """Decides in a thread of its own, so that Ctrl-C can stop a long search."""
        self.stop[0] = 0
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(self._decide, referee, lane, where).result()
            except BaseException:
                self.stop[0] = 1
                raise

    def _ask_python(self, referee: Witness, chooser: Chooser, lane: list[int], where: str) -> Moves:
        game, decoder, allowed = referee.game, decoder_of(self.setup), lane[LANE.legal]
        random_bits = random_bits_of_view(lane[LANE.a], lane[LANE.b], lane[LANE.moves], game.turn)
        view = referee.view(decoder, game.turn, allowed, random_bits, is_deaf=bool(chooser.habits & codes.MUTE))
        asker = Asker(decoder, lambda: where, lambda: referee)
        return asker.move(chooser.python, self.setup.python_bot(chooser.python), view, game.decision, allowed)

    def _search(
        self, referee: Referee, chooser: Chooser, moves: Moves, sample: int, open_cards: bool = False
    ) -> Int64s:
        searcher = self.searcher(chooser.bot)
        lane = self._lane(referee, sample)
        fill(lane, Lane, {"chooser": chooser.bot, "budget": chooser.budget, "legal": moves, "open_cards": open_cards})
        searcher.ask(self.runner.job, lane, _game_memory(referee.game))
        return lane

    def values(
        self, referee: Referee, chooser: Chooser, moves: Moves, sample: int = 0, open_cards: bool = False
    ) -> list[Playouts]:
        """Gives every move an equal share of the search, so that their values can be compared.

        With `open_cards`, the search is shown the true cards, as `peek` is.
        """
        if chooser.bot == codes.ISMCTS and moves.bit_count() > 1:
            return [self.values(referee, chooser, move, sample, open_cards)[0] for move in each(moves)]
        work, listed, found = self.searcher(chooser.bot).work, list(each(moves)), []
        work.exhaustive = True
        self.runner.check_lane(self._search(referee, chooser, moves, sample, open_cards), HERE)
        self.runner.build.count_move(chooser)
        work.exhaustive = False
        for choice, move in enumerate(listed):
            tries, value = int(work.tries[choice]), int(work.sums[choice])
            points, point_squares = int(work.points[choice]), int(work.point_squares[choice])
            products = {}
            if chooser.bot == codes.EXPERT:
                products = {other: int(work.products[choice * MOVES + place]) for place, other in enumerate(listed)}
            found.append(Playouts(move, tries, value, int(work.squares[choice]), points, point_squares, products))
        return found

    def world(self, referee: Referee, sample: int = 0) -> World | None:
        """Samples a determinization: hidden cards that fit all that the seat to move has seen, if any do."""
        lane = self._search(referee, Chooser(JUST_SAMPLE), 1, sample)
        if lane[LANE.fault] == codes.NO_WORLD:
            return None
        self.runner.check_lane(lane, HERE)
        cards, seats = self.searcher().work.world, referee.game.seats
        places = {
            place.name: [int(cards[place.number + seat]) for seat in (seats if place.by_seat else (0,))]
            for place in hidden_places(self.setup.definition.game)
        }
        return World(places.pop("hands"), places.pop("undealt")[0], places)
