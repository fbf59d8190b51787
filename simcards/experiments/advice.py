"""What should I play here?"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from simcards.engine import job as codes
from simcards.formats.positions import History
from simcards.model.bits import each
from simcards.model.decisions import Moves
from simcards.model.game import decision_named
from simcards.model.sides import AIM_SCALE, has_sides
from simcards.model.strategy import CERTAIN
from simcards.run import specs
from simcards.run.consultant import Consultant, Playouts
from simcards.run.referee import Referee, move_text
from simcards.run.setup import Setup
from simcards.stats.estimates import Moments, critical

STAND_IN = "expert"  # values the moves for a bot that does not search


@dataclass(frozen=True)
class MoveValue:
    move: str
    points: Moments  # the asker's score in this deal, over the playouts
    lead: float | None  # where bots aim at their side's score less their rivals', the mean of that
    win_chance: float | None  # in a match, as the expert sees it
    close: bool  # within noise of the best move, or that move itself


@dataclass(frozen=True)
class Advice:
    setup: Setup
    seat: int
    move: str
    values: tuple[MoveValue, ...]  # best first
    valued_by: str

    @property
    def close(self) -> list[str]:
        return [value.move for value in self.values if value.close]

    @property
    def within_noise(self) -> bool:
        return len(self.close) > 1


def _points(found: Playouts) -> Moments:
    return Moments.summed(found.tries, found.points, found.point_squares)


def _within_noise(best: Playouts, other: Playouts) -> bool:
    if best.tries < 2:
        return True
    if best.products:  # both were played in the same worlds
        squares = best.products[best.move] - 2 * best.products[other.move] + other.products[other.move]
        noise = Moments.summed(best.tries, best.value - other.value, squares).stderr
    else:
        noise = math.hypot(*(Moments.summed(one.tries, one.value, one.squares).stderr for one in (best, other)))
    return (best.value - other.value) / best.tries <= critical(best.tries) * noise


def _chosen(consultant: Consultant, referee: Referee, chooser: specs.Chooser, found: list[Playouts]) -> Moves:
    """A search takes the best of the moves that its habits allow. Any other bot is simply asked."""
    if not chooser.searches:
        return consultant.move(referee)[0]
    allowed = consultant.move(referee)[1] if chooser.habits else referee.legal()
    return next(playouts.move for playouts in found if playouts.move & allowed)


def _distinct_moves(referee: Referee) -> Moves:
    """The legal moves, with only one copy of each card."""
    game = referee.game
    by_text = {move_text(type(game), game.decision, move): move for move in reversed(list(each(referee.legal())))}
    return sum(by_text.values())


def _advice(consultant: Consultant, position: Callable[[Consultant], Referee], move: str | None) -> Advice:
    setup, referee = consultant.setup, position(consultant)
    game = setup.edition.game
    decision = decision_named(game, referee.game.decision)
    chooser = setup.seated[0].choosers[game.decisions.index(decision)]
    valuer = chooser if chooser.searches else specs.player(setup.edition, STAND_IN).choosers[0]
    found = sorted(consultant.values(referee, valuer, _distinct_moves(referee)), key=lambda playouts: -playouts.value)
    plays_for_match = setup.in_match and valuer.bot == codes.EXPERT
    plays_for_side = has_sides(game) and not plays_for_match and not setup.edition.adviser("aim")
    values = tuple(
        MoveValue(
            move=move_text(game, decision.name, playouts.move),
            points=_points(playouts),
            lead=playouts.value / playouts.tries / AIM_SCALE if plays_for_side else None,
            win_chance=playouts.value / playouts.tries / CERTAIN if plays_for_match else None,
            close=_within_noise(found[0], playouts),
        )
        for playouts in found
    )
    move = move or move_text(game, decision.name, _chosen(consultant, referee, chooser, found))
    return Advice(setup, referee.game.turn, move, values, setup.bots[0] if chooser.searches else STAND_IN)


def _in_thread(setup: Setup, position: Callable[[Consultant], Referee], move: str | None) -> Advice:
    """Asks the set-up's first bot. The search runs in a thread of its own, so that Ctrl-C can stop it."""
    consultant = Consultant(setup, with_expert=not all(one.searches for one in setup.seated[0].choosers))
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(_advice, consultant, position, move).result()
        finally:
            consultant.stop[0] = 1


def find_advice(setup: Setup, history: History) -> Advice:
    return _in_thread(setup, history.position, None)


def advice_on(setup: Setup, referee: Referee, move: str) -> Advice:
    """For a game in hand, in which the bot has already chosen its move."""
    return _in_thread(setup, lambda consultant: referee, move)
