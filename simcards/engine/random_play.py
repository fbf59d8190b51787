"""Playing a deal out at random, as fast as the lanes can go."""

from collections.abc import Callable

from simcards.compiler.unsafe import anywhere, for_players, given, lanes_with, scratch
from simcards.engine import job as codes
from simcards.engine.checks import check_turn, fail
from simcards.engine.job import Job, Lane
from simcards.engine.playing import copy, luck_for
from simcards.model import rng
from simcards.model.game import Game
from simcards.model.hints import opening_of
from simcards.model.roles import SITTING_OUT, name_for
from simcards.model.tricks import trick_is_full


def random_move(lane: Lane, game: Game, number: int) -> None:
    legal = game.legal(game.hands[game.turn])
    check_turn(lane, game, legal)
    if not (lane.edition.checked and game.over):
        game.play(rng.pick(legal, luck_for(lane, game, number)))


def random_step(lane: Lane, game: Game) -> None:
    random_move(lane, game, lane.moves)
    lane.moves += 1


def assume(lane: Lane, game: Game, name: str, value: object) -> Game:
    """Takes a game's hint on trust, unless a plugin may have changed the rules behind it."""
    return given(game, name, value) if lane.edition.hints_hold else game


def at_round_start(game: Game) -> bool:
    return (
        bool(game.round_start)
        and not game.over
        and all(getattr(game, name) == value for name, value in game.round_start)
    )


def random_opening(lane: Lane, game: Game) -> None:
    """The decisions before the first round, one kind at a time, so that no step runs the code of another kind."""
    for kind in opening_of(game.__class__):
        while game.decision == kind and not game.over:
            random_step(lane, given(game, "decision", kind))


def round_is_over(game: Game, moves: int) -> bool:
    """A round is shorter where seats sit out. Those lanes then wait for the others."""
    if not name_for(game.__class__, SITTING_OUT):
        return False
    return any(trick_is_full(game, cards) for cards in range(1, moves + 1))


def random_rounds(lane: Lane, game: Game) -> None:
    """Rounds of a move by each player, while every lane that started can go on. Stating what the fields hold as a
    round starts lets the compiler fold most tests away."""
    local, made = scratch(game), lane.moves
    going = True
    while anywhere(going):
        local.over = False
        for name, value in game.round_start:
            setattr(local, name, value)
        for place in game.seats:
            if not (local.over or round_is_over(local, place)):
                random_move(lane, local, made)
                made += 1
        if game.after_round and local.decision == game.after_round and not local.over:
            random_move(lane, assume(lane, local, "decision", game.after_round), made)
            made += 1
        going = not anywhere(made >= codes.MAX_MOVES or not at_round_start(local))
    copy(local, game)
    lane.moves = made


def random_detour(lane: Lane, game: Game) -> None:
    """The rest of a deal that has left its rounds for good."""
    local, made = scratch(game), lane.moves
    detouring = assume(lane, assume(lane, local, game._detour, True), "decision", "play")
    while not local.over and not (lane.edition.checked and made >= codes.MAX_MOVES):
        random_move(lane, detouring, made)
        made += 1
    copy(local, game)
    lane.moves = made


def for_each_count(play: Callable[[Lane, Game], None], lane: Lane, game: Game) -> None:
    """Compiles a copy of a hot loop for each number of players, and runs the one that applies."""
    for players in game.player_counts:
        if game.players == players:
            play(lane, for_players(game, players))


def play_at_random(job: Job, lane: Lane, watched: Game) -> None:
    """The fast loop: no bots, no log, nobody watching. Lanes wait for each other, to start each round together."""
    game = given(watched, "watching", False)
    if lane.edition.hints_hold:
        random_opening(lane, game)
    while anywhere(not (game.over or game.on_detour)) and not anywhere(lane.moves >= codes.MAX_MOVES):
        astray = not (at_round_start(game) or game.over or game.on_detour)
        if anywhere(astray):
            if astray:
                random_step(lane, game)
        elif at_round_start(game):
            for_each_count(random_rounds, lane, game)
    # A few lanes on a detour would hold up the rest. They stay unfinished, until half of all lanes are on it.
    waits = job.postpones and 2 * lanes_with(not game.over) < lanes_with(lane.active)
    if game.on_detour and not (waits or game.over):
        for_each_count(random_detour, lane, game)
    if lane.moves >= codes.MAX_MOVES:
        fail(lane, game, codes.ENDLESS_DEAL)
