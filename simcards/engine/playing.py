"""What every way of playing a deal out needs: luck, the log and copying."""

from simcards.compiler.unsafe import is_changed, store
from simcards.engine.job import Job, Lane
from simcards.model import rng
from simcards.model.fields import layout
from simcards.model.game import Game


def log(job: Job, lane: Lane, entry: int) -> None:
    if lane.logged < job.log_room:
        store(job.log, lane.index * job.log_room + lane.logged, entry)
    lane.logged += 1


def is_chance(game: Game) -> bool:
    """Whether the shuffle makes the next move."""
    return any(game.decision == kind.name for kind in game.decisions if kind.chance)


def luck_for(lane: Lane, game: Game, move_number: int) -> int:
    a, b, index = lane.a, lane.b, move_number
    if is_chance(game):
        a, b, index = lane.chance_a, lane.chance_b, rng.FIRST_CHANCE + move_number
    return rng.luck_at(a, b, index)


def copy(source: Game, target: Game) -> None:
    """From a `scratch` copy back to its original, only what may have changed."""
    for name, spec in layout(source.__class__).fields.items():
        if not is_changed(source, name):
            continue
        if spec.size is None:
            setattr(target, name, getattr(source, name))
        else:
            for place in source.seats if spec.by_seat else range(spec.size):
                getattr(target, name)[place] = getattr(source, name)[place]
