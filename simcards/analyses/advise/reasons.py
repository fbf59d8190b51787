"""Why is that the move? What becomes of the trick, and which tip applies."""

from dataclasses import dataclass

from simcards.analyses.advise.advice import STAND_IN, Advice
from simcards.analyses.replay.trick_points import score_so_far, scores_by_trick
from simcards.catalog.referee import Move, Referee, parse_move, snapshot
from simcards.catalog.registry import blaming
from simcards.catalog.specs import LEARNED, TIPS
from simcards.engine.policy_state import CHOICE, WEIGHED
from simcards.learning.library import policies_for
from simcards.learning.policy.tips import liking, sentence
from simcards.learning.tip_lists import TipList, phrasebooks_of
from simcards.model.decisions import Moves
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.places import hidden_places, set_cards
from simcards.model.sides import with_partners
from simcards.model.tricks import TrickGame
from simcards.stepping.bot_query import BotQuery, World

MOST_TRIES, FEWEST_TRIES = 400, 50  # of the trick. The most give a share to within 5%; under the fewest, none is given.
LONGEST_TRICK = 50  # moves


@dataclass(frozen=True)
class TrickOdds:
    """How the trick ended after the advised card, in so many worlds."""

    tries: int
    taken: int
    taken_by_partners: int
    gain: float | None  # the mean of what it brought its taker, negative for a penalty; None if tricks have no worth


@dataclass(frozen=True)
class TipInPoint:
    text: str
    is_followed: bool


@dataclass(frozen=True)
class Reasons:
    trick: TrickOdds | None
    tip: TipInPoint | None


def _in_world(position: Referee, world: World) -> Referee:
    """As a search finds the game: with the cards of a world, and no other secret."""
    game = snapshot(position.game)
    vars(game).pop("_scribe", None)
    for name, spec in layout(type(game)).fields.items():
        if spec.secret:
            setattr(game, name, spec.blank(game.players))
    holdings = {"hands": world.hands, "undealt": [world.undealt], **world.piles}
    for place in hidden_places(type(game)):
        for seat, cards in enumerate(holdings[place.name]):
            set_cards(game, place, seat, cards)
    referee = Referee(game)
    referee.recent = position.recent
    return referee


def _finish_trick(players: BotQuery, referee: Referee, card: Moves, luck: int) -> Game | None:
    """Gives the game once the trick is taken; None if the card goes to no trick."""
    game = referee.game
    assert isinstance(game, TrickGame)
    done, move = game.tricks_done, card
    for made in range(LONGEST_TRICK):
        referee.force(Move(game.turn, game.decision, move))
        if game.tricks_done > done:
            return game
        if game.over or not game.laid:
            break
        move = players.move(referee, luck * LONGEST_TRICK + made)[0]
    return None


def _trick_odds(advice: Advice, card: Moves) -> TrickOdds | None:
    """The others play as they do in the playouts that valued the moves."""
    setup, position = advice.setup, advice.position
    tries = min(advice.values[0].points.count, MOST_TRIES)
    if not isinstance(position.game, TrickGame) or position.game.decision != "play" or tries < FEWEST_TRIES:
        return None
    players = BotQuery(setup.with_bots([LEARNED if advice.is_guided else "random"]))
    has_worth, takers, gains = scores_by_trick(setup), [], []
    for luck in range(tries):
        world = players.world(position, luck)
        if world is None:
            return None
        referee = _in_world(position, world)
        before = snapshot(referee.game)
        if not (after := _finish_trick(players, referee, card, luck)):
            return None
        taker = max(after.seats, key=lambda seat: after.tricks[seat] - before.tricks[seat])
        takers.append(taker)
        if has_worth:
            gains.append(score_so_far(after, taker) - score_so_far(before, taker))
    side, taken = with_partners(position.game, 1 << advice.seat, in_match=False), takers.count(advice.seat)
    gain = sum(gains) / tries * (-1 if position.game.low_wins else 1) if has_worth else None
    return TrickOdds(tries, taken, sum(side >> taker & 1 for taker in takers) - taken, gain)


def _tip_in_point(advice: Advice, copies: Moves) -> TipInPoint | None:
    """The first tip of `strategy` that prefers some of the legal moves to others. Tips know nothing of matches."""
    if advice.setup.in_match or advice.valued_by != STAND_IN or len(advice.values) == 1:
        return None
    setup = advice.setup.with_bots([TIPS])
    tips = policies_for(setup).get(TIPS)
    if not isinstance(tips, TipList):  # the game has a bot of its own by that name
        return None
    tipster = BotQuery(setup)
    tipster.move(advice.position)
    choice, weighed = tipster.runner.policy_buffers[TIPS].latest_choice()
    circumstances = choice[CHOICE.cells :]
    for tip in tips.tips:
        conditions = (tip.first, tip.second)
        if tip.scene != choice[CHOICE.scene]:
            continue
        if all(low <= circumstances[circumstance] <= high for circumstance, low, high in conditions):
            trait, way, value = tip.wish
            liked = {int(row[WEIGHED.move]): liking(int(row[WEIGHED.cells + trait]), way, value) for row in weighed}
            if len(set(liked.values())) > 1:
                preferred = sum(move for move in liked if liked[move] == max(liked.values()))
                return TipInPoint(sentence(tip, phrasebooks_of(tips.subject, tips.sight)), bool(preferred & copies))
    return None


def find_reasons(advice: Advice) -> Reasons:
    decision, copies = parse_move(advice.setup.definition.game, advice.move)
    move = advice.position.one_copy(Move(advice.seat, decision, copies))
    with blaming(advice.setup.plugins):
        return Reasons(_trick_odds(advice, move.bit), _tip_in_point(advice, copies))
