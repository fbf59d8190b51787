"""What every way of playing a deal needs: random bits, the log, bots' views, and the notes that searches read."""

from simcards.compiler.frontend.intrinsics import dump, given, is_changed, seldom, store, struct_at, view_of, width
from simcards.engine import job as codes
from simcards.engine.job import Job, Lane, Snapshot
from simcards.engine.secrecy import is_replayed
from simcards.model import rng
from simcards.model.bits import position
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.roles import pack_of
from simcards.model.steps import HEARD_SLOTS, note_word


def log(job: Job, lane: Lane, entry: int) -> None:
    if lane.logged < job.log_room:
        store(job.log, lane.index * job.log_room + lane.logged, entry)
    lane.logged += 1


def log_hands(job: Job, lane: Lane, game: Game) -> None:
    for seat in game.seats:
        for number in pack_of(game.__class__).as_int64s(game.hands[seat]):
            log(job, lane, number)


def is_chance(game: Game) -> bool:
    """Says whether the shuffle makes the next move."""
    return any(game.decision == kind.name for kind in game.decisions if kind.chance)


def is_among_words(game: Game) -> bool:
    """Says whether the next move is a word, as against a card."""
    return any(game.decision == kind.name for kind in game.decisions if kind.words)


def random_bits_for(lane: Lane, game: Game, move_number: int) -> int:
    a, b, index = lane.a, lane.b, move_number
    if is_chance(game):
        a, b, index = lane.chance_a, lane.chance_b, rng.FIRST_CHANCE + move_number
    return rng.random_bits_at(a, b, index)


def copy(source: Game, target: Game) -> None:
    """Copies a game. From a `scratch` copy back to its original, it copies only what may have changed."""
    for name, spec in layout(source.__class__).fields.items():
        if not is_changed(source, name):
            continue
        if spec.size is None:
            setattr(target, name, getattr(source, name))
        else:
            for place in source.seats if spec.by_seat else range(spec.size):
                getattr(target, name)[place] = getattr(source, name)[place]


def bots_view(game: Game, deaf: int) -> Game:
    """Gives the game without its secrets. A `deaf` bot also finds the table talk 0."""
    return given(view_of(game, deaf), "_unblinded", game)


def noting_card_events(lane: Lane, game: Game) -> Game:
    """Gives the game such that it notes the cards that it moves. Only scalar code seats a search, which reads them."""
    return given(game, "_event_sink", lane) if width() == 1 else game


def remember_deal(lane: Lane, game: Game) -> None:
    """Notes the game as it is dealt."""
    if is_replayed(game.__class__) and lane.trace:
        dump(game, lane.trace + 8 * codes.TRACED_GAME)
        lane.traced = 0


def remember_move(lane: Lane, game: Game) -> None:
    """Notes `lane.move`, which is about to be made."""
    if lane.snapshots:
        seldom()  # the address is sound only here
        place = lane.snapshots_taken % codes.MAX_SNAPSHOTS
        address = lane.snapshots + 8 * codes.snapshot_slots(game.__class__) * place
        snapshot = struct_at(Snapshot, address)
        snapshot.move = lane.move
        for slot in range(HEARD_SLOTS):
            snapshot.words[slot] = lane.words[slot]
        for seat in game.seats:
            snapshot.plays[seat] = lane.plays[seat]
        dump(game, address + 8 * codes.SNAPSHOT_GAME)
        lane.snapshots_taken += 1
    if is_replayed(game.__class__) and lane.trace:
        store(lane.trace, lane.traced, position(lane.move))
        lane.traced += 1
    lane.plays[game.turn] |= lane.move if game.decision == "play" else 0


def remember_word(job: Job, lane: Lane, game: Game) -> None:
    if job.has_policies and is_among_words(game):
        seldom()
        note_word(lane.words, game, lane.move)
