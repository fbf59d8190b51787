"""A referee that follows whole deals in compiled code. It gives no reasons, and so leaves any doubt to `Referee`."""

import contextlib
from array import array
from collections.abc import Callable, Iterator
from copy import copy
from functools import lru_cache
from itertools import chain
from typing import TypeVar

from simcards.catalog.effort import effort
from simcards.catalog.referee import Deal, Referee
from simcards.catalog.setup import Setup
from simcards.compiler.frontend.intrinsics import given, load
from simcards.engine import job as codes
from simcards.engine.bot_play import decision_number
from simcards.engine.checks import check_scores, check_sides, check_turn
from simcards.engine.dealing import clear
from simcards.engine.job import (
    DECISION_BITS,
    GAME,
    JOB,
    LANE,
    LOG_DECISION,
    LOG_REMARK,
    LOG_SEAT,
    MOVE_BITS,
    SEAT_BITS,
    Job,
    Lane,
)
from simcards.engine.move_helpers import is_among_words
from simcards.model.bits import count, lowest, position, shift_up
from simcards.model.decisions import Moves
from simcards.model.fields import join_halves
from simcards.model.game import Game, hand_size_of
from simcards.model.roles import pack_of
from simcards.model.steps import begin_deal, dealer_to_come, make_move, score_deal, settle_deal, size_hands
from simcards.records.reading import deal_record
from simcards.stepping.tiering import GAME_AT, LANE_AT, FaultError, Machine, Memory, Tiers
from simcards.support.json_types import Json, JsonObject

Outcome = TypeVar("Outcome")

WORK_OF_A_CARD = 3  # that is dealt, as `Tiers` counts work

_LOGGED = LANE_AT + LANE.logged


# These three are compiled.


def _next_entry(job: Job, lane: Lane) -> int:
    """Past the end of the log this gives -1, which is no hand and no move."""
    lane.logged += 1
    return load(job.log + 8 * lane.logged - 8) if lane.logged <= job.log_room else -1


def _legal_move(game: Game, entry: int) -> Moves:
    """Gives the move of an entry, or a legal copy of its card. Gives none if it is illegal, or comes with a remark."""
    has_remark = entry >> LOG_REMARK & codes.REMARK_BITS
    seat, decision = entry >> LOG_SEAT & SEAT_BITS, entry >> LOG_DECISION & DECISION_BITS
    if has_remark or seat != game.turn or decision != decision_number(game):
        return 0
    legal, move, pack = game.legal(game.hands[seat]), shift_up(1, entry & MOVE_BITS), pack_of(game.__class__)
    if legal & move:
        return move
    if pack.has_copies and not is_among_words(game):
        return lowest(legal & pack.same_rank(move) & pack.suit_of(move))
    return 0


def follow_deal(job: Job, lane: Lane, watched: Game) -> None:
    """Reads a deal's hands and moves from the log, plays them, and scores it."""
    game = given(watched, "watching", False)
    dealer = dealer_to_come(game) if game.in_match else game.dealer
    clear(game, lasting=False)
    game.dealer = dealer
    size_hands(game)
    for seat in game.seats:
        lane.room[seat] = hand_size_of(game, seat) if game._hands_vary else game.cards_each
    game.undealt = game.cards
    for seat in game.seats:
        hand = _next_entry(job, lane)
        game.hands[seat] = join_halves(hand, _next_entry(job, lane)) if pack_of(game.__class__).is_big else hand
        game.undealt &= ~game.hands[seat]
        if count(game.hands[seat]) != lane.room[seat]:
            lane.fault = codes.BAD_HAND_SIZE
    begin_deal(game)
    while not (game.over or lane.fault):
        move = _legal_move(game, _next_entry(job, lane))
        check_turn(lane, game, move)
        if move:
            make_move(game, move)
        else:
            lane.fault = codes.ILLEGAL_MOVE
    if not lane.fault:
        score_deal(game)
        check_scores(job, lane, game)
        check_sides(lane, game)
        lane.winners = settle_deal(game) if game.in_match else 0


class CompiledReferee(Referee):
    """Of its `game`, it keeps only `dealer`, `deals` and `totals` up to date."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(copy(machine.game))
        self._machine, self._memory = machine, machine.blank[:]
        self._follow_deal = machine.bound(follow_deal, self._memory)

    def _follow(self, log: Memory, start: int) -> tuple[int, list[int]]:
        """Plays the deal that starts there. Gives where it ends, and its scores."""
        memory, game = self._memory, self.game
        memory[JOB.log], memory[JOB.log_room] = log.buffer_info()
        memory[_LOGGED] = start
        self._follow_deal()
        self._machine.check(memory)
        game.dealer = memory[GAME_AT + GAME.dealer]
        if game.in_match:
            game.deals, game.totals = game.deals + 1, self._machine.by_seat(memory, GAME_AT + GAME.totals)
            self._note_outcome(memory[LANE_AT + LANE.winners])
        return memory[_LOGGED], self._machine.by_seat(memory, GAME_AT + GAME.scores)

    def play_through(self, deal: Deal) -> list[int]:
        kinds = {kind.name: number << LOG_DECISION for number, kind in enumerate(self.game.decisions)}
        entries = [
            position(move.bit) | move.seat << LOG_SEAT | move.remark << LOG_REMARK | kinds[move.decision]
            for move in deal.moves
        ]
        log = array("q", [*chain(*map(self._machine.decoder.pack.as_int64s, deal.hands)), *entries])
        if not self.game.in_match:  # where the rules choose the dealer, and may ask who dealt last
            self._memory[GAME_AT + GAME.dealer] = deal.dealer
        end, scores = self._follow(log, 0)
        if (end, self.game.dealer) != (len(log), deal.dealer):
            raise FaultError
        return scores

    def deal_records(self, log: Memory) -> Iterator[JsonObject]:
        """Gives the record of each deal in the engine's log of a game."""
        texts = [names.texts for names in self._machine.decoder.names.values()]
        pack, start = self._machine.decoder.pack, 1  # a log starts with its length
        while start < len(log):
            end, scores = self._follow(log, start)
            first_move = start + pack.int64s * self.game.players
            moves: list[Json] = [
                [entry >> LOG_SEAT & SEAT_BITS, texts[entry >> LOG_DECISION & DECISION_BITS][1 << (entry & MOVE_BITS)]]
                for entry in log[first_move:end]
            ]
            hands = pack.from_int64s(log[start:first_move])
            yield deal_record(self.game, self.game.dealer, hands, moves) | {"scores": scores}
            start = end


@lru_cache(maxsize=64)
def _tiers(setup: Setup) -> tuple[Tiers, int]:
    """Gives the tiers of a set-up's referee, and the work of one game."""
    plain = setup.with_bots("random")
    return Tiers(plain, range(setup.players), follow_deal), WORK_OF_A_CARD * effort(plain)


def refereed(setup: Setup, compiled: Callable[[CompiledReferee], Outcome], in_python: Callable[[], Outcome]) -> Outcome:
    """Gives what either function makes of a game. Python has the last word wherever the compiled one fails."""
    (tiers, work), outcome = _tiers(setup), None
    if machine := tiers.machine():
        with contextlib.suppress(Exception):  # a narrator, for one, can make no sense of that referee's game
            outcome = compiled(CompiledReferee(machine))
    if outcome is not None and tiers.is_trusted:
        return outcome
    expected = in_python()
    tiers.count(work)
    if outcome is not None:
        tiers.confirm(work, agrees=outcome == expected)
    return expected
