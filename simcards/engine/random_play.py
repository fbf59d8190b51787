"""Playing a deal out at random."""

from simcards.compiler.unsafe import given
from simcards.engine.checks import check_turn
from simcards.engine.job import Job, Lane
from simcards.engine.playing import luck_for
from simcards.engine.rounds import play_in_rounds
from simcards.model import rng
from simcards.model.cards import Cards
from simcards.model.game import Game


def random_move(job: Job, lane: Lane, game: Game, hand: Cards, number: int) -> None:
    legal = game.legal(hand)
    check_turn(lane, game, legal)
    if not (lane.definition.checked and game.over):
        game.play(rng.pick(legal, luck_for(lane, game, number)))


def play_at_random(job: Job, lane: Lane, game: Game) -> None:
    """The fast loop: no bots, no log, nobody watching."""
    play_in_rounds(job, lane, given(game, "watching", False), random_move)
