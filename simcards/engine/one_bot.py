"""Playing a deal out with one bot of rules, which shares the decisions only with `random`.

The bot is compiled anew for each place in a round, where much of it folds away. That takes some seconds.
"""

from dataclasses import replace
from typing import NamedTuple

from simcards.compiler.unsafe import for_players, given
from simcards.engine import job as codes
from simcards.engine.bot_play import choose, for_chooser
from simcards.engine.checks import check_turn
from simcards.engine.job import Job, Lane
from simcards.engine.playing import is_chance, luck_for
from simcards.engine.rounds import play_in_rounds
from simcards.model.cards import Cards
from simcards.model.game import Game
from simcards.model.steps import make_move
from simcards.model.strategy import GameDefinition


class OneBot(NamedTuple):
    number: int  # in the edition
    players: int
    is_alone: bool  # or else `random` makes some decisions


class OneBotsLane(Lane):
    one_bot: OneBot  # a constant, which the compiler is given


def with_only(definition: GameDefinition, number: int) -> GameDefinition:
    """That bot's number is then 1."""
    return replace(definition, bots=(definition.bots[number - 1],), habits=())


def chooser_now(lane: OneBotsLane, game: Game) -> int:
    """1 for the bot, or else RANDOM."""
    return int(not is_chance(game) if lane.one_bot.is_alone else for_chooser(lane.choosers, game) != codes.RANDOM)


def bots_move(job: Job, lane: Lane, game: Game, hand: Cards, number: int) -> None:
    chooser = chooser_now(lane, game)  # type: ignore[arg-type]
    legal = game.legal(hand)
    check_turn(lane, game, legal)
    if chooser == codes.RANDOM or lane.definition.bots_use_luck:
        game.luck = luck_for(lane, game, number)
    if not (lane.definition.checked and game.over):
        move = choose(job, lane, game, hand, legal, chooser)
        if not (lane.definition.checked and game.over):
            make_move(game, move)


def play_with_one_bot(job: Job, lane: OneBotsLane, game: Game) -> None:
    """For lanes only."""
    narrowed = given(lane, "definition", with_only(lane.definition, lane.one_bot.number))
    play_in_rounds(given(job, "policy", 0), narrowed, for_players(game, lane.one_bot.players), bots_move)
