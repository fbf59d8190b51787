"""What a bot is shown, and what is noted for the searches. They sit on the scalar path, so only it has a journal."""

from collections.abc import Callable

from simcards.compiler.unsafe import dump, given, store, view_of, width
from simcards.engine.job import MAX_SNAPSHOTS, PAGE_GAME, PAGE_MOVE, PAGE_PLAYS, PAGE_RECENT, Job, Lane
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.places import UNDEALT, note_vanished
from simcards.model.steps import noting_word


def bots_view(game: Game, deaf: int) -> Game:
    """The game without its secrets. A `deaf` bot also finds the table talk 0."""
    return given(view_of(game, deaf), "_unblinded", game)


def journalled(job: Job, lane: Lane, game: Game, occasion: int, step: Callable[[Lane, Game], None]) -> None:
    """Takes a step of the rules, and notes the cards that it moves. Those that a plugin puts out of sight by bit
    operations are noted too, if that is known to happen on this `occasion`: see `Job.face_down`."""
    watchful = width() == 1 and lane.definition.checked
    if watchful:
        for seat in game.seats:
            lane.before[seat] = game.hands[seat]
        lane.before[UNDEALT] = game.undealt
    step(lane, given(game, "_scribe", lane) if width() == 1 else game)
    if watchful and lane.card_events and job.face_down & occasion:
        for place in range(UNDEALT + 1):
            note_vanished(game, lane, place, lane.before[place])


def remember_move(lane: Lane, game: Game) -> None:
    """Notes `lane.move`, which is about to be made."""
    if lane.snapshots:
        page = lane.snapshots + 8 * (PAGE_GAME + layout(game.__class__).size) * (lane.pages % MAX_SNAPSHOTS)
        store(page, PAGE_MOVE, lane.move)
        store(page, PAGE_RECENT, lane.recent)
        for seat in game.seats:
            store(page, PAGE_PLAYS + seat, lane.plays[seat])
        dump(game, page + 8 * PAGE_GAME)
        lane.pages += 1
    lane.plays[game.turn] |= lane.move if game.decision == "play" else 0
    lane.recent = noting_word(lane.recent, game, lane.move)
