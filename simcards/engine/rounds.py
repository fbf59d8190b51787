"""The fast loops, which keep no log: for random play, and for one rule-based bot among `random`.

Optimised code plays in *rounds* of one move by each player, which all lanes start together.
"""

from collections.abc import Callable
from dataclasses import replace

from simcards.compiler.frontend.intrinsics import anywhere, for_players, given, lanes_with, scratch
from simcards.engine import job as codes
from simcards.engine.bot_play import choose, for_chooser
from simcards.engine.checks import check_turn, fail, is_endless
from simcards.engine.job import Job, Lane
from simcards.engine.move_helpers import copy, is_chance, random_bits_for
from simcards.model import rng
from simcards.model.cards import Cards
from simcards.model.game import Game
from simcards.model.hints import opening_of
from simcards.model.roles import SITTING_OUT, name_for
from simcards.model.steps import make_move
from simcards.model.strategy import GameDefinition
from simcards.model.tricks import trick_is_full

Mover = Callable[[Job, Lane, Game, Cards, int], None]  # makes the move of this number, from the mover's hand


def step(job: Job, lane: Lane, game: Game, move: Mover) -> None:
    move(job, lane, game, game.hands[game.turn], lane.moves)
    lane.moves += 1


def assume(lane: Lane, game: Game, name: str, value: object) -> Game:
    """Takes a game's hint on trust, unless a plugin may have changed the rules behind it."""
    return given(game, name, value) if lane.definition.hints_hold else game


def at_round_start(game: Game) -> bool:
    return (
        bool(game.round_start)
        and not game.over
        and all(getattr(game, name) == value for name, value in game.round_start)
    )


def play_opening(job: Job, lane: Lane, game: Game, move: Mover) -> None:
    """Plays the decisions before the first round, one kind at a time, so that no step runs the code of another kind."""
    for kind in opening_of(game.__class__):
        while game.decision == kind and not game.over:
            step(job, lane, given(game, "decision", kind), move)


def round_is_over(game: Game, moves: int) -> bool:
    """Says whether the round has ended within so many moves. A round is shorter where seats sit out. Those lanes then
    wait for the others."""
    if not name_for(game.__class__, SITTING_OUT):
        return False
    return any(trick_is_full(game, cards) for cards in range(1, moves + 1))


def hands_in_turn(game: Game) -> tuple[Cards, ...]:
    """Gives the hands from the seat to move on. Each bit of its number rotates them, which is less work than to look
    each up."""
    hands = tuple([game.hands[seat] for seat in game.seats])
    for bit in range((game.players - 1).bit_length()):
        if game.turn >> bit & 1:
            hands = hands[1 << bit :] + hands[: 1 << bit]
    return hands


def play_rounds(job: Job, lane: Lane, game: Game, move: Mover) -> None:
    """Plays rounds while every lane that started can go on. Stating what the fields hold as a round starts lets the
    compiler fold most tests away."""
    local, made, hasty = scratch(game), lane.moves, given(lane, "is_hasty", True)
    # Where nobody sits out, a round of our own games passes to the left, and leaves each hand alone until its turn.
    goes_round = lane.definition.hints_hold and not name_for(game.__class__, SITTING_OUT)
    has_stopped = False
    while anywhere(True) and not anywhere(has_stopped):
        local.over = False
        for name, value in game.round_start:
            setattr(local, name, value)
        hands = hands_in_turn(local) if goes_round else ()
        for place in game.seats:
            if not (local.over or round_is_over(local, place)):
                move(job, hasty, local, hands[place] if hands else local.hands[local.turn], made)
                made += 1
        if game.after_round and local.decision == game.after_round and not local.over:
            move(job, hasty, assume(lane, local, "decision", game.after_round), local.hands[local.turn], made)
            made += 1
        has_stopped = made >= codes.MAX_MOVES or not at_round_start(local)
    copy(local, game)
    lane.moves = made


def play_detour(job: Job, lane: Lane, game: Game, move: Mover) -> None:
    """Plays the rest of a deal that has left its rounds for good."""
    local, made = scratch(game), lane.moves
    detouring = assume(lane, assume(lane, local, game._detour, True), "decision", "play")
    detouring = assume(lane, detouring, "watching", False)
    number = made  # it counts on in every lane, so that a move's random bits need not wait for the move before
    while anywhere(can_go_on := not local.over and not (lane.is_checked and number >= codes.MAX_MOVES)):
        if can_go_on:
            move(job, lane, detouring, local.hands[local.turn], number)
            made += 1
        number += 1
    copy(local, game)
    lane.moves = made


def for_each_count(
    play: Callable[[Job, Lane, Game, Mover], None], job: Job, lane: Lane, game: Game, move: Mover
) -> None:
    """Compiles a copy of a hot loop for each number of players, and runs the one that applies."""
    for players in game.player_counts:
        if game.players == players:
            play(job, lane, for_players(game, players), move)


def play_in_rounds(job: Job, lane: Lane, game: Game, move: Mover) -> None:
    """Plays a deal out. Lanes wait for each other, to start each round together."""
    if lane.definition.hints_hold:
        play_opening(job, lane, game, move)
    while anywhere(not (game.over or game.on_detour)) and not anywhere(is_endless(game, lane.moves)):
        astray = not (at_round_start(game) or game.over or game.on_detour)
        if anywhere(astray):
            if astray:
                step(job, lane, game, move)
        elif at_round_start(game):
            for_each_count(play_rounds, job, lane, game, move)
    # A few lanes on a detour would hold up the rest. They stay unfinished, until half of all lanes are on it.
    waits = job.postpones and 2 * lanes_with(not game.over) < lanes_with(lane.active)
    if game.on_detour and not (waits or game.over):
        for_each_count(play_detour, job, lane, game, move)


def random_move(job: Job, lane: Lane, game: Game, hand: Cards, number: int) -> None:
    legal = game.legal(hand)
    check_turn(lane, game, legal)
    if not (lane.is_checked and game.over):
        game.play(rng.pick(legal, random_bits_for(lane, game, number)))


def with_only(definition: GameDefinition, number: int) -> GameDefinition:
    """Gives the definition with just this bot, whose number is then 1."""
    return replace(definition, bots=(definition.bots[number - 1],), habits=(), trained_bots=())


def chooser_now(lane: Lane, game: Game) -> int:
    """Gives 1 if the bot is to move, or else RANDOM."""
    if lane.one_bot is not None and lane.one_bot.is_alone:
        return int(not is_chance(game))
    return int(for_chooser(lane.choosers, game) != codes.RANDOM)


def bots_move(job: Job, lane: Lane, game: Game, hand: Cards, number: int) -> None:
    chooser = chooser_now(lane, game)
    legal = game.legal(hand)
    check_turn(lane, game, legal)
    if chooser == codes.RANDOM or lane.definition.bots_use_luck:
        game.luck = random_bits_for(lane, game, number)
    if not (lane.is_checked and game.over):
        move = choose(job, lane, game, hand, legal, chooser)
        if not (lane.is_checked and game.over):
            make_move(game, move)


def play_unwatched(job: Job, lane: Lane, watched: Game) -> None:
    """Plays a deal out at random, or with the lane's `one_bot` if it has one.

    That bot is compiled anew for each place in a round, where much of it folds away. Unoptimised code goes move by move
    instead, which is a fraction of the code.
    """
    game = given(watched, "watching", False)
    if lane.one_bot is not None:
        narrowed = given(lane, "definition", with_only(lane.definition, lane.one_bot.number))
        play_in_rounds(job, narrowed, for_players(watched, lane.one_bot.players), bots_move)
    elif lane.is_optimised:
        play_in_rounds(job, lane, game, random_move)
    else:
        while not game.over and lane.moves < codes.MAX_MOVES:
            step(job, lane, game, random_move)
    if is_endless(game, lane.moves):
        fail(lane, game, codes.ENDLESS_DEAL)
