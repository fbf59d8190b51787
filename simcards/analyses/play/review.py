"""Which of a seat's moves cost most? The expert judges each from what the seat knew at the time."""

from collections.abc import Iterator
from typing import NamedTuple

from simcards.analyses.advise.advice import STAND_IN, distinct_moves, paired_gain, stake_of
from simcards.catalog import specs
from simcards.catalog.referee import Deal, Move, snapshot
from simcards.catalog.setup import Stake
from simcards.catalog.views import Witness
from simcards.model.decisions import Moves, Seat
from simcards.model.game import Game
from simcards.stats.estimates import ALPHA, Estimate
from simcards.stepping.bot_query import BotQuery
from simcards.stepping.game_state import GameState

FIRST_LOOK = 3000  # playouts for a position, shared among its moves
SECOND_LOOK = 8000  # for a suspect move and the one that seemed best, in new worlds
SUSPECTS = 5  # the moves that get a second look
MOST_NAMED = 3


class CostlyMove(NamedTuple):
    made: int  # moves of the deal before it
    move: Move
    better: Moves
    cost: Estimate  # its interval allows for all the suspects


class Review(NamedTuple):
    deal_index: int
    seat: Seat
    stake: Stake
    costly: list[CostlyMove]  # the worst first


def _choices(start: Game, deal: Deal, seat: Seat) -> Iterator[tuple[Witness, Move]]:
    referee = Witness(snapshot(start))
    referee.start(deal)
    for move in deal.moves:
        is_own = move.seat == seat and not move.kind(type(start)).chance
        if is_own and distinct_moves(referee).bit_count() > 1:
            yield referee.twin(), move
        referee.force(move)


def review_of(expert: BotQuery, state: GameState, deal_index: int, seat: Seat) -> Review:
    """Finds a seat's costliest moves in two looks. The first picks the suspects, and a better move for each.

    Both are picked for how they fare in its sampled worlds, so only a second look, in other worlds, says without bias
    what a move cost. By Bonferroni's correction, at most one review in twenty names a move that cost nothing.
    """
    first, second = (
        specs.player(expert.setup.definition, f"{STAND_IN}:{budget}").choosers[0]
        for budget in (FIRST_LOOK, SECOND_LOOK)
    )
    stake, looks, judged = stake_of(expert.setup, first), [], []
    for position, move in _choices(state.starts[deal_index], state.deals[deal_index], seat):
        found = expert.values(position, first, distinct_moves(position) | move.bit, 2 * position.made)
        best, own = max(found, key=lambda one: one.value), next(one for one in found if one.move == move.bit)
        if best.value > own.value:
            looks.append((paired_gain(best, own).mean, position, move, best.move))

    suspects = sorted(looks, key=lambda look: -look[0])[:SUSPECTS]
    for _, position, move, better in suspects:
        again = {one.move: one for one in expert.values(position, second, move.bit | better, 2 * position.made + 1)}
        cost = paired_gain(again[better], again[move.bit], stake.scale).estimate(ALPHA / len(suspects))
        if cost.low > 0:
            judged.append(CostlyMove(position.made, move, better, cost))
    return Review(deal_index, seat, stake, sorted(judged, key=lambda one: -one.cost.mean)[:MOST_NAMED])
