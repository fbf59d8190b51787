"""Which of a seat's moves cost most? The expert judges each from what the seat knew at the time."""

from collections.abc import Iterator
from dataclasses import dataclass

from simcards.analyses.advise.advice import STAND_IN, distinct_moves, paired_gain, stake_of
from simcards.catalog import specs
from simcards.catalog.referee import Deal, Move, snapshot
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.views import Witness
from simcards.model.decisions import Moves, Seat
from simcards.model.game import Game, decision_named
from simcards.stats.estimates import ALPHA, Estimate
from simcards.stepping.bot_query import BotQuery

FIRST_LOOK = 3000  # playouts for a position, shared among its moves
SECOND_LOOK = 8000  # for a suspect move and the one that seemed best, in new worlds
SUSPECTS = 5  # the moves that get a second look
MOST_NAMED = 3


@dataclass(frozen=True)
class CostlyMove:
    made: int  # moves of the deal before it
    move: Move
    better: Moves
    cost: Estimate  # its interval allows for all the suspects


@dataclass(frozen=True)
class Review:
    seat: Seat
    choices: int  # moves of the seat's that were not forced
    stake: Stake
    costly: list[CostlyMove]  # the worst first


@dataclass(frozen=True)
class _Suspect:
    position: Witness
    move: Move
    better: Moves
    seeming_cost: float


class Reviewer:
    """Finds costly moves in two looks. The first picks the suspects, and a better move for each.

    Both are picked for how they fare in its sampled worlds, so only a second look, in other worlds, says without bias
    what a move cost. The intervals have the Bonferroni correction for the number of suspects.
    """

    def __init__(self, setup: Setup) -> None:
        self._query = BotQuery(setup.with_bots([STAND_IN]), games=1)
        self._first, self._second = (
            specs.player(setup.definition, f"{STAND_IN}:{budget}").choosers[0] for budget in (FIRST_LOOK, SECOND_LOOK)
        )
        self._stake = stake_of(setup, self._first)

    def _choices(self, start: Game, deal: Deal, seat: Seat) -> Iterator[tuple[Witness, Move]]:
        referee = Witness(snapshot(start))
        referee.start(deal)
        for move in deal.moves:
            is_own = move.seat == seat and not decision_named(type(start), move.decision).chance
            if is_own and distinct_moves(referee).bit_count() > 1:
                yield referee.twin(), move
            referee.force(move)

    def _suspect(self, position: Witness, move: Move) -> _Suspect:
        found = self._query.values(position, self._first, distinct_moves(position) | move.bit, 2 * position.made)
        best, own = max(found, key=lambda one: one.value), next(one for one in found if one.move == move.bit)
        return _Suspect(position, move, best.move, paired_gain(best, own).mean)

    def _second_look(self, suspect: _Suspect, alpha: float) -> CostlyMove:
        position, own = suspect.position, suspect.move.bit
        found = self._query.values(position, self._second, own | suspect.better, 2 * position.made + 1)
        better, made = sorted(found, key=lambda one: one.move == own)
        cost = paired_gain(better, made, self._stake.scale).estimate(alpha)
        return CostlyMove(position.made, suspect.move, suspect.better, cost)

    def review(self, start: Game, deal: Deal, seat: Seat) -> Review:
        """Finds the seat's costliest moves.

        `start` is the game before the deal. At most one review in twenty names a move that cost nothing.
        """
        looks = [self._suspect(position, move) for position, move in self._choices(start, deal, seat)]
        suspects = sorted((one for one in looks if one.seeming_cost > 0), key=lambda one: -one.seeming_cost)[:SUSPECTS]
        judged = [self._second_look(suspect, ALPHA / len(suspects)) for suspect in suspects]
        costly = sorted((one for one in judged if one.cost.low > 0), key=lambda one: -one.cost.mean)
        return Review(seat, len(looks), self._stake, costly[:MOST_NAMED])
