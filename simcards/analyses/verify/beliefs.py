"""Checks what a search believes a move is worth against what play delivers.

The engine plays the same cards many times over, at random. The games that open alike then show what a move is worth
in the position that they share. A search that is shown the true cards must expect the same from its playouts.
"""

import math
from dataclasses import replace

import numpy as np

from simcards.analyses.verify.agreement import part_of
from simcards.catalog.referee import Move, Referee
from simcards.catalog.setup import Setup
from simcards.catalog.views import Witness
from simcards.learning.library import has_provided_policy
from simcards.scheduler.logs import logged_games, move_entries, play_logs, read_logs
from simcards.scheduler.play import play
from simcards.stats.estimates import Moments
from simcards.stepping.bot_query import BotQuery
from simcards.support.arrays import Int64s
from simcards.support.errors import InputError

DEALS_PART = 100  # of the deals asked for, the part whose cards are played over
REPEATS = 8192
FEWEST_GAMES = 128  # that must share a position and its next move
PLAYOUTS = 2048
FALSE_ALARM = 1e-6  # the chance that one comparison fails by luck


def _commonest_line(entries: Int64s) -> list[Int64s]:
    """Returns, for each move of the commonest way to open, the games that share that move and all before it."""
    games, shared = np.arange(len(entries)), []
    for column in entries.T:
        values, times = np.unique(column[games], return_counts=True)
        commonest = values[times.argmax()]
        games = games[column[games] == commonest]
        if not commonest or len(games) < FEWEST_GAMES:
            break
        shared.append(games)
    return shared


def _no_choice_follows(setup: Setup, logs: Int64s, made: int) -> bool:
    """Tells whether, in these games, only chance and forced moves come after the next."""
    for log in np.unique(logs[:FEWEST_GAMES], axis=0):
        ((deal,),) = read_logs(setup, log[None, :])
        later = deal.moves[made + 1 :]
        if any(move.choices > 1 and not move.kind(setup.definition.game).chance for move in later):
            return False
    return True


def _check_deal(setup: Setup, queries: list[BotQuery], number: int) -> None:
    """Asks the searches about the positions that the cards of one deal often lead to."""
    ((cards,),) = logged_games(setup, range(number, number + 1))
    repeated = replace(setup, hands=tuple(enumerate(cards.hands)))
    logs, scores = play_logs(repeated, range(REPEATS)), play(repeated, range(REPEATS), rows=True, facts=False).rows
    line = _commonest_line(move_entries(repeated, logs))
    if not line:
        return
    ((deal,),) = read_logs(repeated, logs[line[-1][:1]])
    referee, sealed_moves = Witness(setup.new_game()), 0
    referee.start(deal)
    for made, (move, games) in enumerate(zip(deal.moves, line, strict=False)):
        kind = move.kind(setup.definition.game)
        sealed_moves = sealed_moves + 1 if kind.sealed else 0
        if not kind.chance and sealed_moves <= 1:  # a search is not shown the sealed moves of others
            delivered, is_settled = (
                Moments.of(scores[move.seat, games]),
                _no_choice_follows(repeated, logs[games], made),
            )
            for query in queries if is_settled else queries[:1]:
                _compare(query, referee, move, delivered, number)
        referee.play(move)


def _differ(one: Moments, other: Moments, width: float) -> bool:
    """Whether two samples cannot have one mean, by Bernstein's bound for values within `width` of each other."""
    log_odds, weight = math.log(2 / FALSE_ALARM), 1 / one.count + 1 / other.count
    variance = max(one.deviation, other.deviation) ** 2
    return abs(one.mean - other.mean) > math.sqrt(2 * log_odds * variance * weight) + log_odds * width * weight / 3


def _compare(query: BotQuery, referee: Referee, move: Move, delivered: Moments, number: int) -> None:
    game, chooser = referee.game, query.setup.seated[0].choosers[0]
    (found,) = query.values(referee, chooser, move.bit, number, open_cards=True)
    believed = Moments.summed(found.tries, found.points, found.point_squares)
    seen = (delivered.least, delivered.most, believed.mean)
    if _differ(believed, delivered, max(seen) - min(seen)):
        raise InputError(
            f"with the cards of deal {number}, after {referee.made} moves, {query.setup.bots[0]} expects "
            f"{believed.mean:.2f} from {move.text(type(game))}, but play delivers "
            f"{delivered.mean:.2f}"
        )


def beliefs_hold(setup: Setup, numbers: range) -> None:
    """Checks each search's values.

    `mc` plays out at random, as these games are played. The others play better, so they are compared only where no
    choice is left.
    """
    searches = ("mc", "ismcts", "expert") if has_provided_policy(setup) else ("mc", "ismcts")
    queries = [BotQuery(setup.with_bots([f"{search}:{PLAYOUTS}"])) for search in searches]
    for number in part_of(numbers, DEALS_PART):
        _check_deal(setup, queries, number)
