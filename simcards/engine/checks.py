"""Catches a plugin's rules going astray. Our own games are tested instead, and pay nothing for this."""

from simcards.compiler.frontend.intrinsics import leave
from simcards.compiler.frontend.source import place_of
from simcards.engine import job as codes
from simcards.engine.job import Job, Lane
from simcards.model.decisions import Moves, Seats
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game
from simcards.model.sides import fixed_sides, has_sides, is_cooperative, sides_of
from simcards.support.errors import InputError, is_ours


def fail(lane: Lane, game: Game, fault: int) -> None:
    """Notes the lane's first fault, and ends its deal. A loop that `is_hasty` stops in all lanes instead, so that its
    other moves need not ask whether the deal is still on."""
    lane.fault = lane.fault or fault
    if lane.is_hasty:
        leave()
    else:
        game.over = True


def check_turn(lane: Lane, game: Game, legal: Moves) -> None:
    """Checks, before any move, that a seat is to make a declared kind of decision, among moves of that kind."""
    if lane.is_checked:
        if not any(game.decision == kind.name for kind in game.decisions):
            fail(lane, game, codes.NO_SUCH_DECISION)
        if not 0 <= game.turn < game.players:
            fail(lane, game, codes.NO_SUCH_SEAT)
        if legal <= 0:
            fail(lane, game, codes.NO_MOVE)
        if any(game.decision == kind.name and legal > kind.any for kind in game.decisions if kind.words):
            fail(lane, game, codes.NO_SUCH_WORD)


def is_endless(game: Game, moves: int) -> bool:
    """Says whether a deal needs more than MAX_MOVES, once so many are made."""
    return moves + (not game.over) > codes.MAX_MOVES


def check_scores(job: Job, lane: Lane, game: Game) -> None:
    """Checks the scores against the declared range, on which confidence intervals rest."""
    if lane.is_checked:
        for seat in game.seats:
            score = game.scores[seat]
            if not (job.lowest_score <= score <= job.highest_score or lane.fault):
                lane.culprit, lane.culprits_score = seat, score
                fail(lane, game, codes.SCORE_OUT_OF_RANGE)


def check_term(lane: Lane, game: Game, term: int) -> None:
    """Checks that a number is small enough for its square to be summed."""
    if lane.is_checked and not -codes.MAX_TERM <= term <= codes.MAX_TERM:
        fail(lane, game, codes.HUGE_TERM)


def check_winners(lane: Lane, game: Game, winners: Seats) -> None:
    if lane.is_checked and winners >> game.players:
        fail(lane, game, codes.NO_SUCH_WINNER)


def has_lost_its_rivals(game: Game) -> bool:
    """Says whether the rules of a game with sides have made all the players partners."""
    side = sides_of(game)
    return all(side[seat] == side[0] for seat in game.seats) and not is_cooperative(game)


def check_sides(lane: Lane, game: Game) -> None:
    """Checks that fixed sides stay as declared, that others have numbers that a seat could have, and that
    a deal that starts with several sides ends with two at least."""
    if lane.is_checked and has_sides(game.__class__):
        side, fixed = sides_of(game), fixed_sides(game.__class__)
        for seat in game.seats:
            if (side[seat] != fixed[seat]) if fixed else not 0 <= side[seat] < MAX_SEATS:
                fail(lane, game, codes.NO_SUCH_SIDE)
        if has_lost_its_rivals(game):
            fail(lane, game, codes.ONE_SIDE)


# The rest is ordinary Python.

ONE_SIDE_CAUSE = "a deal ends with all its players on one side. A co-operative game declares that, by `sides(1)`"


def place_of_rule(game: type[Game], *rules: str) -> str:
    """Gives `file:line` of the first of these methods that the plugin wrote itself, or else of its class."""
    for name in rules:
        rule = getattr(game, name)
        if hasattr(rule, "__code__") and not is_ours(rule.__code__.co_filename):
            return place_of(rule)
    return place_of(game)


def score_problem(game: Game, seat: int, score: int) -> str:
    """Explains, with the line at fault, a score that `check_scores` refuses."""
    if abs(score) > codes.MAX_SCORE:
        return f"{place_of_rule(type(game), 'score')}: a score is beyond ±{codes.MAX_SCORE:,}, which is the limit"
    low, high = game.score_range()
    cause = f"seat {seat} scores {score}, outside `score_range`, which is {low} to {high}"
    return f"{place_of_rule(type(game), 'score_range', 'score')}: {cause}; widen the range, or mend the score"


def refuse_faulty_result(game: Game) -> None:
    """Does for a deal that was scored in Python what `check_scores` and `check_sides` do in compiled code."""
    low, high = codes.score_limits(game)
    for seat, score in enumerate(game.scores):
        if not low <= score <= high:
            raise InputError(score_problem(game, seat, score))
    if has_sides(type(game)) and has_lost_its_rivals(game):
        raise InputError(f"{place_of(type(game))}: {ONE_SIDE_CAUSE}")
