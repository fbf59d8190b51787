"""Asks bots about one position: for their move, for each move's value, or for a world that fits."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from simcards.catalog.referee import Deal, Move, Referee, field_values
from simcards.catalog.setup import Setup
from simcards.catalog.specs import Chooser
from simcards.catalog.views import Witness, decoder_of
from simcards.compiler.frontend.intrinsics import slot_of
from simcards.engine import job as codes
from simcards.engine.blocks import Block
from simcards.engine.bot_play import decision_number, next_move
from simcards.engine.history import random_bits_of_view
from simcards.engine.job import Lane
from simcards.engine.policy_state import SCORED_MOVE, PolicyBuffers, moves_of
from simcards.learning.library import policies_for
from simcards.model import rng
from simcards.model.bits import each, position
from simcards.model.cards import Cards
from simcards.model.decisions import Moves
from simcards.model.fields import MAX_SEATS, as_int64, layout, wide_row
from simcards.model.game import Game
from simcards.model.places import EVENT_SLOTS, MAX_PLACES, hidden_places
from simcards.model.roles import pack_of
from simcards.runner.builds import Build
from simcards.runner.hosting import Asker
from simcards.runner.jobs import new_snapshots, seating_of
from simcards.runner.runner import A_POSITION, Runner, Trained, stoppable_pool
from simcards.runner.searcher import Searcher
from simcards.search.workspace import JUST_SAMPLE, MOVES
from simcards.support.arrays import Int64s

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
    past: Deal | None  # the deal and the moves that lead to it, in a game whose worlds are replayed


def _slots(game: type[Game], fields: Mapping[str, list[int | str]]) -> Int64s:
    """Lays a game's fields out as its memory. For so many, a list is quicker to fill than a `Block`."""
    shape, is_big = layout(game), pack_of(game).is_big
    slots = [0] * shape.size
    for name, values in fields.items():
        start, numbers = shape.slots[name], list(map(slot_of, values))
        filled = shape.as_slots(name, numbers) if is_big else numbers
        slots[start : start + len(filled)] = filled
    return np.array(slots, np.int64)


def _game_memory(game: Game) -> Int64s:
    return _slots(type(game), field_values(game))


def _snapshots(referee: Referee) -> Int64s:
    game = type(referee.game)
    memory = new_snapshots(game, len(referee.snapshots))
    for slots, earlier in zip(memory, referee.snapshots, strict=True):
        slots[: codes.SNAPSHOT_GAME] = *wide_row([earlier.move], 1), *earlier.heard, *wide_row(earlier.plays, MAX_SEATS)
        slots[codes.SNAPSHOT_GAME :] = _slots(game, earlier.fields)
    return memory


def _card_events(referee: Referee) -> Int64s:
    events = referee.card_events
    return np.array(wide_row(events, codes.EVENT_CELLS) if pack_of(type(referee.game)).is_big else events, np.int64)


def _trace(referee: Witness) -> Int64s:
    moves = np.zeros(codes.TRACED_GAME, np.int64)
    moves[: referee.made] = [position(move.bit) for move in referee.moves]
    return np.hstack([moves, _game_memory(referee.as_dealt)])


class BotQuery:
    """The bots of a set-up, ready to be asked on one thread. The same `sample`, any number, gives the same answer."""

    def __init__(
        self,
        setup: Setup,
        policies: Mapping[str, Trained] | None = None,
        *,
        with_expert: bool = False,
        games: float = A_POSITION,
    ) -> None:
        """Loads the bots for about so many `games`. `with_expert` lets an unseated `expert` be asked for `values`."""
        self.setup = setup
        self._policies = dict(policies or policies_for(setup))
        if with_expert:
            self._policies |= policies_for(setup.with_bots(["expert"]))
        self.runner = Runner(replace(setup, lanes=False), self._policies, games=games, engine=Build.for_one_move)
        self.stop = self.runner.stop
        self._lock = threading.Lock()  # the branches of a game share their queries, and may be on different threads

    def __reduce__(self) -> tuple[object, ...]:
        """Gives a copy the same policies, even where their files are changed or missing."""
        return BotQuery, (self.setup, self._policies)

    def searcher(self, bot: int = JUST_SAMPLE) -> Searcher:
        return self.runner.searcher_for(bot)

    def referee(self) -> Witness:
        """Gives a referee that notes all that a search needs to know about its game."""
        return Witness(self.setup.new_game())

    def _lane(self, referee: Referee, sample: int, deals: int = 0) -> Block:
        """Gives a lane that has followed the deal so far, as the engine's would have."""
        a, b = rng.stream(self.setup.seed, sample, rng.RANDOM_PLAY, deals)
        lane = Block(Lane, a=as_int64(a), b=as_int64(b), plays=referee.plays, words=referee.words)
        lane.set(card_events=_card_events(referee), events=len(referee.card_events) // EVENT_SLOTS)
        if self.runner.lanes["snapshots"]:
            lane.set(snapshots=_snapshots(referee), snapshots_taken=len(referee.snapshots))
        if self.runner.lanes["trace"]:
            assert isinstance(referee, Witness)
            lane.set(trace=_trace(referee), traced=referee.made)
        return lane

    def move(self, referee: Referee, sample: int = 0) -> tuple[Moves, Moves]:
        """Gives the move of the bot in the seat to move, and the moves that its habits allowed."""
        lane = self._lane(referee, sample)
        self._decide(referee, lane, HERE)
        return lane["move"], lane["legal"]

    def logits(self, referee: Referee) -> dict[Moves, int]:
        """Gives the logit of each legal move. The bot must be a policy, and must have a choice."""
        self.move(referee)
        buffers = self.runner.policy_buffers[self._chooser(referee.game).policy]
        assert isinstance(buffers, PolicyBuffers)
        _, scored = buffers.latest_choice()
        return dict(zip(moves_of(scored), scored[:, SCORED_MOVE.logit].tolist(), strict=True))

    def move_in_game(self, referee: Referee, number: int) -> Move:
        """Gives what that bot says and does, with the random bits that it has at this point of game `number`."""
        game = referee.game
        lane, where = self._lane(referee, number, game.deals), self.setup.game_in_words(number, game.deals)
        lane.set(moves=referee.made)
        with self._lock:
            self.stop[0] = 0  # an earlier search may have been stopped
            if self._chooser(game).searches:
                with stoppable_pool(1, self.stop) as pool:  # so that Ctrl-C can stop a long one
                    pool.submit(self._decide, referee, lane, where).result()
            else:
                self._decide(referee, lane, where)
        return Move(game.turn, game.decision, lane["move"], remark=lane["remark"])

    def _chooser(self, game: Game) -> Chooser:
        return self.setup.seated[game.turn].choosers[decision_number(game)]

    def _decide(self, referee: Referee, lane: Block, where: str) -> None:
        runner, game, chooser = self.runner, referee.game, self._chooser(referee.game)
        lane.set(**seating_of(self.setup))
        runner.engine.call(next_move, runner.job, lane, _game_memory(game), runner.settings)
        runner.build.count_move(game, chooser)
        runner.check_lane(lane.by_lane[0], where)
        if chooser.python:  # the engine has only found which moves its habits allow
            assert isinstance(referee, Witness)
            lane.set(move=self._ask_python(referee, chooser, lane, where))

    def _ask_python(self, referee: Witness, chooser: Chooser, lane: Block, where: str) -> Moves:
        game, decoder, allowed = referee.game, decoder_of(self.setup), lane["legal"]
        random_bits = random_bits_of_view(lane["a"], lane["b"], lane["moves"], game.turn)
        view = referee.view(decoder, game.turn, allowed, random_bits, is_deaf=bool(chooser.habits & codes.MUTE))
        asker = Asker(decoder, lambda: where, lambda: referee)
        return asker.move(chooser.python, self.setup.python_bot(chooser.python), view, game.decision, allowed)

    def _search(
        self, referee: Referee, chooser: Chooser, moves: Moves, sample: int, open_cards: bool = False
    ) -> Int64s:
        """Runs a search in which every move gets an equal share, and gives the slots of the lane that asked."""
        searcher = self.searcher(chooser.bot)
        lane = self._lane(referee, sample)
        lane.set(budget=chooser.budget, legal=moves, open_cards=open_cards)
        searcher.work.set(exhaustive=True)
        searcher.ask(lane, _game_memory(referee.game))
        searcher.work.set(exhaustive=False)
        return lane.by_lane[0]

    def values(
        self, referee: Referee, chooser: Chooser, moves: Moves, sample: int = 0, open_cards: bool = False
    ) -> list[Playouts]:
        """Gives every move an equal share of the search, so that their values can be compared.

        With `open_cards`, the search is shown the true cards, as `peek` is.
        """
        if chooser.bot == codes.ISMCTS and moves.bit_count() > 1:
            return [self.values(referee, chooser, move, sample, open_cards)[0] for move in each(moves)]
        self.runner.build.count_move(referee.game, chooser)  # first, since this may be what loads the search's code
        self.runner.check_lane(self._search(referee, chooser, moves, sample, open_cards), HERE)
        work, listed, found = self.searcher(chooser.bot).work, list(each(moves)), []
        others = listed if chooser.bot == codes.EXPERT else []
        for choice, move in enumerate(listed):
            sums = [work.slots(name).item(choice) for name in ("tries", "sums", "squares", "points", "point_squares")]
            products = dict(zip(others, work.slots("products")[choice * MOVES :][:MOVES].tolist(), strict=False))
            tries, value, squares, points, point_squares = sums
            found.append(Playouts(move, tries, value, squares, points, point_squares, products))
        return found

    def world(self, referee: Witness, sample: int = 0) -> World | None:
        """Samples a determinization: hidden cards that fit all that the seat to move has seen, if any do."""
        lane = self._search(referee, Chooser(JUST_SAMPLE), 1, sample)
        if lane[codes.LANE.fault] == codes.NO_WORLD:
            return None
        self.runner.check_lane(lane, HERE)
        cards, game = self.searcher().work.sets("world", MAX_PLACES), referee.game
        places = {
            place.name: [cards[place.number + seat] for seat in place.owners(game)]
            for place in hidden_places(type(game))
        }
        return World(places.pop("hands"), places.pop("undealt")[0], places, self._past(referee))

    def _past(self, referee: Witness) -> Deal | None:
        """Gives the past of the latest world. Its seats and decisions are those of the true one, as all can see."""
        game, work = referee.game, self.searcher().work
        if not work["replays"]:
            return None
        *hands, undealt = work.sets("event_cards", game.players + 1)
        bits = work.sets("past_moves", referee.made)
        moves = [replace(move, bit=bit) for move, bit in zip(referee.moves, bits, strict=True)]
        return Deal(game.dealer, hands, undealt, moves)
