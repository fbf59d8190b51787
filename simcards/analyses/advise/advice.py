"""Values each legal move in a position by playouts, and says which a bot would choose."""

import math
from dataclasses import dataclass, field

from simcards.catalog import specs
from simcards.catalog.referee import Referee, move_text, pending_decision
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.views import Witness
from simcards.engine import job as codes
from simcards.model.bits import each
from simcards.model.decisions import Moves
from simcards.runner.runner import stoppable_pool
from simcards.stats.estimates import Moments, critical
from simcards.stepping.bot_query import BotQuery, Playouts

STAND_IN = "expert"  # values the moves for a bot that does not search


@dataclass(frozen=True)
class MoveValue:
    move: str
    points: Moments  # the asker's score in this deal, over the playouts
    mean: float  # of the advice's `stake`
    close: bool  # within noise of the best move, or that move itself


@dataclass(frozen=True)
class Advice:
    setup: Setup
    seat: int
    move: str
    values: tuple[MoveValue, ...]  # best first
    valued_by: str
    stake: Stake
    is_guided: bool  # `learned` played the playouts, and not `random`
    is_correlated: bool  # its worlds came from a Markov chain
    position: Witness = field(compare=False)

    @property
    def close(self) -> list[str]:
        return [value.move for value in self.values if value.close]

    @property
    def within_noise(self) -> bool:
        return len(self.close) > 1


def stake_of(setup: Setup, valuer: specs.Chooser) -> Stake:
    """Says what a search's values stand for. Only `expert` looks beyond the deal."""
    return setup.stake if valuer.bot == codes.EXPERT else setup.deal_stake


def paired_gain(one: Playouts, other: Playouts, scale: int = 1) -> Moments:
    """Returns the gain of one move over another that was played in the same worlds (common random numbers)."""
    squares = one.products[one.move] - 2 * one.products[other.move] + other.products[other.move]
    return Moments.summed(one.tries, one.value - other.value, squares, scale)


def _within_noise(best: Playouts, other: Playouts) -> bool:
    if best.tries < 2:
        return True
    if best.products:
        noise = paired_gain(best, other).stderr
    else:
        noise = math.hypot(*(Moments.summed(one.tries, one.value, one.squares).stderr for one in (best, other)))
    return (best.value - other.value) / best.tries <= critical(best.tries) * noise


def _chosen(query: BotQuery, referee: Referee, chooser: specs.Chooser, found: list[Playouts]) -> Moves:
    """Returns the bot's move.

    A search takes the best of the moves that its habits allow. Any other bot is simply asked.
    """
    if not chooser.searches:
        return query.move(referee)[0]
    allowed = query.move(referee)[1] if chooser.habits else referee.legal()
    return next(playouts.move for playouts in found if playouts.move & allowed)


def distinct_moves(referee: Referee) -> Moves:
    """Returns the legal moves, with only one copy of each card."""
    game = referee.game
    by_text = {move_text(type(game), game.decision, move): move for move in reversed(list(each(referee.legal())))}
    return sum(by_text.values())


def _advice(query: BotQuery, referee: Witness, move: str | None) -> Advice:
    setup = query.setup
    game = setup.definition.game
    decision = pending_decision(referee.game)
    chooser = setup.seated[0].choosers[game.decisions.index(decision)]
    valuer = chooser if chooser.searches else specs.player(setup.definition, STAND_IN).choosers[0]
    found = sorted(query.values(referee, valuer, distinct_moves(referee)), key=lambda playouts: -playouts.value)
    stake, work = stake_of(setup, valuer), query.searcher(valuer.bot).work
    walked = bool(work["walks"] or work["swaps"])
    values = tuple(
        MoveValue(
            move=move_text(game, decision.name, playouts.move),
            points=Moments.summed(playouts.tries, playouts.points, playouts.point_squares),
            mean=playouts.value / playouts.tries / stake.scale,
            close=_within_noise(found[0], playouts),
        )
        for playouts in found
    )
    move = move or move_text(game, decision.name, _chosen(query, referee, chooser, found))
    valued_by = setup.bots[0] if chooser.searches else STAND_IN
    return Advice(setup, referee.game.turn, move, values, valued_by, stake, valuer.bot == codes.EXPERT, walked, referee)


def advice_on(setup: Setup, referee: Witness, move: str | None = None) -> Advice:
    """Asks the set-up's first bot, unless it has already chosen its `move`, and values every legal move.

    The search runs in a thread of its own, so that Ctrl-C can stop it.
    """
    query = BotQuery(setup, with_expert=not all(one.searches for one in setup.seated[0].choosers))
    with stoppable_pool(1, query.stop) as pool:
        return pool.submit(_advice, query, referee, move).result()
