"""The functions of the engine that are compiled by themselves, and the parts of a kernel that they make up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from simcards.compiler.unsafe import given
from simcards.engine import bot_play, dealing, random_play, rounds, running, searching
from simcards.engine import job as codes
from simcards.engine.checks import fail
from simcards.engine.job import Job, Lane
from simcards.engine.rounds import OneBot, play_with_one_bot
from simcards.model.game import Game

Rule = Callable[[Job, Lane, Game], None]


@dataclass(frozen=True)
class Part:
    """What one kind of request needs: these routines, and all that they call."""

    name: str
    entries: tuple[Rule, ...]
    plain: bool | None  # what `Job.plain` is taken to be; None if it is read
    one_bot: OneBot | None = None  # it then takes the place of random play
    registers: int = 0  # that its lanes fill, where the usual number would be too many


RANDOM = Part("random play", (running.play_games,), plain=True)
BOTS = Part("bots", (running.play_games,), plain=False)
POLICY = Part("learned", (running.play_games,), plain=False, registers=1)
ONE_BY_ONE = Part("bots", (running.play_games, searching.suggest), plain=False)
PLAYOUTS = Part("playouts", (searching.enter, searching.step, searching.play_out), plain=True)
WORLDS = Part("worlds", (searching.enter, searching.weigh), plain=None)
TREES = Part("searches", (*PLAYOUTS.entries, searching.suggest, searching.weigh), plain=None)

HEED_PLAIN = ("play_games", "step", "play_out")  # only these have a copy for each value of `Part.plain`


@cache
def for_one_bot(one_bot: OneBot) -> Part:
    return Part("one bot", (running.play_games,), plain=True, one_bot=one_bot, registers=2)


def play_move_by_move(job: Job, lane: Lane, watched: Game) -> None:
    """What `play_at_random` does, in a fraction of its code. For the scalar path only."""
    game = given(watched, "watching", False)
    while not game.over and lane.moves < codes.MAX_MOVES:
        rounds.step(job, lane, game, random_play.random_move)
    if lane.moves >= codes.MAX_MOVES:
        fail(lane, game, codes.ENDLESS_DEAL)


_CALLED = (dealing.deal, random_play.play_at_random, bot_play.play_with_bots, running.score, running.finish_deal)
_BY_NAME = {rule.__name__: rule for rule in (*_CALLED, *ONE_BY_ONE.entries, *TREES.entries)}


PLAYS_PLAINLY = random_play.play_at_random.__name__


def rule_for(name: str, is_draft: bool, one_bot: OneBot | None) -> Callable[..., None]:
    """The source of a routine."""
    if one_bot:
        return play_with_one_bot
    return play_move_by_move if is_draft and name == PLAYS_PLAINLY else _BY_NAME[name]
