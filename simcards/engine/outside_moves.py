"""Playing with seats whose moves come from outside the kernel: it stops where they must move, and is called again."""

from collections.abc import Callable, Sequence

from simcards.compiler.backend.simd import Target
from simcards.compiler.frontend.intrinsics import load, run, struct_at
from simcards.engine import job as codes
from simcards.engine import parts
from simcards.engine.bot_play import allowed_by_habits, carry_out, for_chooser, next_move, start_entry
from simcards.engine.checks import check_turn
from simcards.engine.dealing import hand_out, start_play
from simcards.engine.game_loop import finish_deal, score
from simcards.engine.history import (
    History,
    before_move,
    knowledge_room,
    note_hands,
    note_move,
    note_start,
    random_bits_of_view,
    write_knowledge,
)
from simcards.engine.job import Job, Lane, card_events_of, row_of_sets
from simcards.engine.kernel import Kernel, Routine
from simcards.engine.move_helpers import bots_view, log_hands, random_bits_for
from simcards.model.game import Game
from simcards.model.places import HiddenCards
from simcards.model.strategy import GameDefinition

Rule = Callable[..., None]


def history_of(lane: Lane) -> History:
    return struct_at(History, lane.history)


def count_events(lane: Lane, game: Game) -> int:
    """Counts the card events. Where there can be none, the constant 0 spares the code that would read them."""
    return lane.events if issubclass(game.__class__, HiddenCards) else 0


def begin_next_deal(job: Job, lane: Lane, game: Game) -> None:
    lane.active = True
    hand_out(job, lane, game)
    note_hands(history_of(lane), game)
    start_play(job, lane, game)
    note_start(history_of(lane), game, card_events_of(lane), count_events(lane, game))
    if job.log:
        log_hands(job, lane, game)


def end_deal(job: Job, lane: Lane, game: Game) -> None:
    score(job, lane, game)
    finish_deal(job, lane, game)


def _make_noted_move(job: Job, lane: Lane, game: Game) -> None:
    if not job.search:  # nothing else reads the card events, so all games can share one buffer
        lane.events = 0
    move = lane.move
    before = before_move(game, move, count_events(lane, game))
    carry_out(job, lane, game)
    note_move(history_of(lane), game, before, move, card_events_of(lane), count_events(lane, game))


def _ask_outside(lane: Lane, game: Game, chooser: int) -> None:
    hand = game.hands[game.turn]
    lane.legal, lane.chooser = game.legal(hand), chooser
    check_turn(lane, game, lane.legal)
    if chooser != codes.OUTSIDE and not game.over:
        game.luck = random_bits_for(lane, game, lane.moves)
        lane.legal = allowed_by_habits(lane, bots_view(game, chooser & codes.MUTE), hand, lane.legal, chooser)
    lane.waiting = not game.over


def _play_until_asking(job: Job, lane: Lane, game: Game) -> None:
    answered, lane.waiting = lane.waiting, False
    while not (game.over or lane.waiting):
        chooser = for_chooser(lane.choosers, game)
        if answered:
            if job.log:
                start_entry(lane, game, game.legal(game.hands[game.turn]), 0)
        elif chooser & codes.OUTSIDE:
            _ask_outside(lane, game, chooser)
        else:
            run(next_move, job, lane, game)
        if not (game.over or lane.waiting):
            _make_noted_move(job, lane, game)
        answered = False


def _may_go_on(job: Job, lane: Lane) -> bool:
    return not (lane.waiting or lane.fault or job.failed_check or load(job.stop))


def play_on(job: Job, lane: Lane, game: Game) -> None:
    """Makes `lane.move` if the lane is `waiting` for it, and otherwise starts a game. Stops when it is waiting again,
    with the moves to choose from in `lane.legal`, or when that game is finished."""
    index, going = lane.index, True
    while going:
        if not lane.waiting:
            run(begin_next_deal, job, lane, game)
        _play_until_asking(job, lane, game)
        if not lane.waiting:
            run(end_deal, job, lane, game)
        going = lane.index == index and _may_go_on(job, lane)


def tell(job: Job, lane: Lane, game: Game) -> None:
    """Writes what the seat that is waited for knows."""
    seat, is_deaf = game.turn, lane.chooser & codes.MUTE
    random_bits = random_bits_of_view(lane.a, lane.b, lane.moves, seat)
    slots = struct_at(row_of_sets(knowledge_room(game.__class__)), job.knowledge).slots
    write_knowledge(slots, game, history_of(lane), seat, lane.legal, random_bits, is_deaf)


def resume(job: Job, lane: Lane, game: Game) -> None:
    """Plays on through the job's games, until a move is wanted or they are all finished."""
    going = lane.index < job.count
    while going:
        run(play_on, job, lane, game)
        going = lane.index < job.count and _may_go_on(job, lane)
    if lane.waiting:
        run(tell, job, lane, game)


def outside_moves_part(rules: Sequence[Rule], **constants: object) -> parts.CodePart:
    """Gives the routines that step through a game, and these `rules`, which find the `constants` in their lane."""
    shared = map(Routine, (begin_next_deal, end_deal, next_move, play_on, tell))
    own = (Routine(rule, constants, key=repr(constants)) for rule in rules)
    return parts.CodePart((*shared, *own))


def outside_moves_kernel(
    definition: GameDefinition, target: Target, rules: Sequence[Rule] = (resume,), **constants: object
) -> Kernel:
    return parts.kernel(definition, outside_moves_part(rules, **constants), target)
