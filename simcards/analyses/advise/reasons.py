"""The reasons for a move: what becomes of the trick, what the trick is worth, and which tip applies."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

from simcards.analyses.advise.advice import STAND_IN, Advice
from simcards.analyses.replay.redaction import without_secrets
from simcards.catalog.plugins import blaming
from simcards.catalog.referee import Move, Referee, parse_move, snapshot
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, TIPS
from simcards.catalog.views import Witness, decoder_of
from simcards.learning.library import policies_for
from simcards.learning.tips import TipList
from simcards.model.decisions import Moves, Seat
from simcards.model.game import Game
from simcards.model.places import hidden_places, set_cards
from simcards.model.sides import with_partners
from simcards.model.steps import HEARD_SLOTS
from simcards.model.tricks import TrickGame
from simcards.stepping.bot_query import BotQuery, World

MOST_TRIES, FEWEST_TRIES = 400, 50  # of the trick. The most give a share to within 5%; under the fewest, none is given.
LONGEST_TRICK = 50  # moves
PLAIN_SHARE = 0.9  # of the tricks that score. It leaves room for a rare exception, such as shooting the moon.


@dataclass(frozen=True)
class TrickOdds:
    """How the trick ended after the advised card, in so many worlds."""

    tries: int
    chance: float  # that the seat takes it
    partner_chance: float
    gain: float | None  # the mean of what it brought its taker, negative for a penalty; None if tricks have no worth


@dataclass(frozen=True)
class TipInPoint:
    text: str
    followed: bool


@dataclass(frozen=True)
class Reasons:
    trick: TrickOdds | None
    tip: TipInPoint | None


def score_so_far(game: Game, seat: Seat) -> int:
    """Returns what the seat would score if the deal ended here."""
    ended = snapshot(game)
    ended.tally()
    return int(ended.score(seat))


def _worth_to(seat: Seat, before: Game, after: Game) -> int:
    """Returns what the trick that a move completed would add to a seat's score, if that seat took it."""
    game = snapshot(before)
    assert isinstance(game, TrickGame)
    game.lay(before.hands[before.turn] & ~after.hands[before.turn])
    game.give_trick(seat)
    return score_so_far(game, seat) - score_so_far(before, seat)


def _sample_tricks(setup: Setup) -> Iterator[set[int]]:
    """Yields, for each trick of a few random deals, the worths that it would have to the various seats."""
    for before, after in chain(*map(pairwise, decoder_of(setup).sample_deals)):
        if before.decision == "play" and sum(after.tricks) > sum(before.tricks):
            yield {_worth_to(seat, before, after) for seat in after.seats}


@lru_cache(maxsize=4)
def scores_by_trick(setup: Setup) -> bool:
    """Says whether, in a few random deals, a trick is worth the same whoever takes it."""
    if not issubclass(setup.definition.game, TrickGame):
        return False
    with contextlib.suppress(Exception):  # a game's `score` need not make sense of an unfinished deal
        scoring = [worths for worths in _sample_tricks(setup) if worths != {0}]
        return bool(scoring) and sum(len(worths) == 1 for worths in scoring) >= PLAIN_SHARE * len(scoring)
    return False


def _in_world(position: Witness, world: World) -> Referee:
    """Returns the game as a search finds it: with the cards of a world, and no secret but those of its past."""
    if world.past:
        return Witness(snapshot(position.as_dealt)).follow(world.past)
    game = without_secrets(position.game)
    vars(game).pop("_event_sink", None)
    holdings = {"hands": world.hands, "undealt": [world.undealt], **world.piles}
    for place in hidden_places(type(game)):
        for seat, cards in enumerate(holdings[place.name]):
            set_cards(game, place, seat, cards)
    referee = Referee(game)
    referee.words[:HEARD_SLOTS] = position.words[:HEARD_SLOTS]
    return referee


def _finish_trick(players: BotQuery, referee: Referee, card: Moves, sample: int) -> Game | None:
    """Returns the game once the trick is taken; None if the card goes to no trick."""
    game = referee.game
    assert isinstance(game, TrickGame)
    done, move = game.tricks_done, card
    for made in range(LONGEST_TRICK):
        referee.force(Move(game.turn, game.decision, move))
        if game.tricks_done > done:
            return game
        if game.over or not game.laid:
            break
        move = players.move(referee, sample * LONGEST_TRICK + made)[0]
    return None


def _trick_odds(advice: Advice, card: Moves) -> TrickOdds | None:
    """Finishes the trick in sampled worlds. The others play as they do in the playouts that valued the moves."""
    setup, position = advice.setup, advice.position
    tries = min(advice.values[0].points.count, MOST_TRIES)
    if not isinstance(position.game, TrickGame) or position.game.decision != "play" or tries < FEWEST_TRIES:
        return None
    players = BotQuery(setup.with_bots([LEARNED if advice.is_guided else "random"]))
    has_worth, takers, gains, by_our_side = scores_by_trick(setup), [], [], 0
    for sample in range(tries):
        world = players.world(position, sample)
        if world is None:
            return None
        referee = _in_world(position, world)
        before = snapshot(referee.game)
        if not (after := _finish_trick(players, referee, card, sample)):
            return None
        taker = max(after.seats, key=lambda seat: after.tricks[seat] - before.tricks[seat])
        takers.append(taker)
        by_our_side += with_partners(after, 1 << advice.seat, in_match=False) >> taker & 1
        if has_worth:
            gains.append(score_so_far(after, taker) - score_so_far(before, taker))
    taken = takers.count(advice.seat)
    gain = sum(gains) / tries * (-1 if position.game.low_wins else 1) if has_worth else None
    return TrickOdds(tries, taken / tries, (by_our_side - taken) / tries, gain)


def _tip_in_point(advice: Advice, copies: Moves) -> TipInPoint | None:
    """Returns the first tip of `strategy` that prefers some legal moves to others. Tips know nothing of matches."""
    if advice.setup.in_match or advice.valued_by != STAND_IN or len(advice.values) == 1:
        return None
    setup = advice.setup.with_bots([TIPS])
    tips = policies_for(setup).get(TIPS)
    if not isinstance(tips, TipList):  # the game has a bot of its own by that name
        return None
    tipster = BotQuery(setup)
    tipster.move(advice.position)
    found = tips.deciding_tip(tipster.runner.policy_buffers[TIPS])
    if found is None:
        return None
    sentence, preferred = found
    return TipInPoint(sentence, bool(preferred & copies))


def find_reasons(advice: Advice) -> Reasons:
    decision, copies = parse_move(advice.setup.definition.game, advice.move)
    move = advice.position.one_copy(Move(advice.seat, decision, copies))
    with blaming():
        return Reasons(_trick_odds(advice, move.bit), _tip_in_point(advice, copies))
