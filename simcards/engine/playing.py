"""What every way of playing a deal out needs: luck, checks, the log and copying."""

from simcards.compiler.unsafe import store
from simcards.engine import job as codes
from simcards.engine.job import Job, Lane
from simcards.model import rng
from simcards.model.fields import layout
from simcards.model.game import Game, Moves

CHANCE_WORDS = 64  # dealing uses the words of its stream below this one


def fail(lane: Lane, game: Game, fault: int) -> None:
    lane.fault = lane.fault or fault
    game.over = True


def log(job: Job, lane: Lane, entry: int) -> None:
    if lane.logged < job.log_room:
        store(job.log, lane.index * job.log_room + lane.logged, entry)
    lane.logged += 1


def is_chance(game: Game) -> bool:
    return any(game.decision == kind.name for kind in game.decisions if kind.chance)


def random_word(lane: Lane, game: Game, number: int) -> int:
    if is_chance(game):
        return rng.word(lane.chance_a, lane.chance_b, CHANCE_WORDS + number)
    return rng.word(lane.a, lane.b, number)


def check_turn(lane: Lane, game: Game, legal: Moves) -> None:
    """Catches a plugin's rules going astray. Ours are tested instead, and pay nothing for this."""
    if lane.edition.checked:
        if not 0 <= game.turn < game.players:
            fail(lane, game, codes.NO_SUCH_SEAT)
        if legal <= 0:
            fail(lane, game, codes.NO_MOVE)


def copy(source: Game, target: Game) -> None:
    for name, spec in layout(source.__class__).fields.items():
        if spec.size is None:
            setattr(target, name, getattr(source, name))
        else:
            for place in source.seats if spec.by_seat else range(spec.size):
                getattr(target, name)[place] = getattr(source, name)[place]
