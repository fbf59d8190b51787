"""Checks that sampled worlds (determinizations) fit the play so far, and that nothing gives the true one away.

Both checks rest on a position's *twin*: the same history as the seat to move has seen it, with other hidden cards and
sealed moves. Where worlds are replayed, the search gives the twin's whole past, which is played again here as Python.
"""

import contextlib
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from simcards.analyses.verify.agreement import line_ups, part_of
from simcards.catalog.referee import Deal, Referee, RuleBrokenError, pending_decision, snapshot
from simcards.catalog.setup import Setup
from simcards.catalog.views import Witness, public_difference
from simcards.engine.secrecy import DEAL_RULES, attributes_read, is_replayed
from simcards.learning.library import has_provided_policy
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.places import HiddenCards, all_places, known_to
from simcards.model.scanning import functions_reached
from simcards.model.sides import has_rule
from simcards.model.tricks import TrickGame
from simcards.records.blanks import Trail, change_hidden, match_cards, substitute
from simcards.scheduler.logs import logged_games
from simcards.stepping.bot_query import BotQuery, World
from simcards.support.errors import InputError

SMALL_SEARCHES, GUIDED = ("mc:4", "ismcts:16"), ("learned", "expert:32")
DEALS_PART = 16  # of the deals asked for, the part that gives positions
EVERY = 7  # moves between the positions of one deal
REMEDY = (
    "Say all that the moves have shown: in `reveal`, add the cards that a hand cannot hold to `lacks`, and test "
    "anything else, such as that it holds some seven, in `fits`. Or use none of the three, and worlds will be replayed"
)
SWAPS = 60  # of two unseen cards, that are tried where the game has a `fits`


@dataclass(frozen=True)
class Position:
    where: str
    referee: Witness
    so_far: Deal


def _with_other_sealed_moves(position: Position) -> Deal:
    game, deal = position.referee.game, position.so_far
    kind = pending_decision(game)
    if not (kind.sealed and kind.words):
        return deal
    other = lowest(position.referee.legal())
    moves = [replace(move, bit=other) if move.decision == game.decision else move for move in deal.moves]
    return replace(deal, moves=moves)


def _leading_to(world: World, position: Position, deal: Deal) -> Deal:
    """Returns the deal with the hands that lead to `world`, when cards only ever leave them."""
    pack = position.referee.game.cards
    hands = [hand | played & pack for hand, played in zip(world.hands, position.referee.plays, strict=True)]
    return replace(deal, hands=hands, undealt=pack & ~sum(hands))


def _places(game: Game) -> list[object]:
    return [getattr(game, place.name) for place in all_places(type(game))]


def _named_in_public(position: Position) -> Cards:
    """Returns the cards of moves that only name a card, and leave it where it is."""
    named = 0
    for move, (before, after) in zip(position.so_far.moves, pairwise(every_stage(position)), strict=True):
        if not move.kind(type(before)).words and _places(before) == _places(after):
            named |= move.bit
    return named


def _still_fits(game: Game, swaps: dict[Cards, Cards]) -> bool:
    swapped = snapshot(game)
    change_hidden(swapped, lambda held: sum(swaps.get(card, card) for card in each(held)))
    return swapped.fits()


def every_stage(position: Position) -> list[Game]:
    """Returns the game at the start, and after each move so far."""
    referee = Referee(snapshot(position.referee.game))
    referee.start(position.so_far)
    stages = [snapshot(referee.game)]
    for move in position.so_far.moves:
        referee.force(move)
        stages.append(snapshot(referee.game))
    return stages


def _shuffle_that_fits(position: Position, cards: Cards, barred: dict[Cards, Cards]) -> dict[Cards, Cards]:
    """Builds a shuffle a swap at a time, since few whole shuffles may fit. `fits` must hold at every stage: a seat
    that asked for sevens held one then, and not only after a later draw."""
    latest_first, generator = every_stage(position)[::-1], random.Random(position.referee.made)
    shuffle = {card: card for card in each(cards)}
    for _ in range(SWAPS if len(shuffle) > 1 else 0):
        one, other = generator.sample(list(shuffle), 2)
        if shuffle[other] & barred.get(one, 0) or shuffle[one] & barred.get(other, 0):
            continue
        swapped = shuffle | {one: shuffle[other], other: shuffle[one]}
        if all(_still_fits(stage, swapped) for stage in latest_first):
            shuffle = swapped
    return shuffle


def _with_unseen_cards_shuffled(query: BotQuery, position: Position, deal: Deal) -> Deal:
    """Shuffles the cards that the seat to move has never seen, as far as `lacks` and `fits` allow."""
    game = position.referee.game
    trail = Trail(query.referee(), deal, game.turn, unknown=game.cards)
    unseen = game.cards & ~trail.seen & ~_named_in_public(position)
    if type(game).fits is Game.fits:
        shuffle = match_cards(unseen, unseen, trail.barred, sample=position.referee.made) or {}
    else:
        shuffle = _shuffle_that_fits(position, unseen, trail.barred)
    return substitute(type(game), deal, shuffle)


def play_twin(query: BotQuery, position: Position, world: World) -> Referee:
    """Plays a twin, which ends in `world` unless cards can move out of sight. An illegal move raises an error."""
    if is_replayed(type(position.referee.game)) and world.past:
        return query.referee().follow(world.past)
    deal = _with_other_sealed_moves(position)
    if isinstance(position.referee.game, HiddenCards):
        return query.referee().follow(_with_unseen_cards_shuffled(query, position, deal))
    return query.referee().follow(_leading_to(world, position, deal))


class MisfitError(InputError):
    """The sampled worlds do not fit the play, so a position has no twin."""


def _positions(query: BotQuery, numbers: range) -> Iterator[Position]:
    """Yields some of the seats' turns in some random deals."""
    setup, few = query.setup, part_of(numbers, DEALS_PART)
    for number, (deal,) in zip(few, logged_games(setup, few), strict=True):
        referee = query.referee()
        referee.start(deal)
        for made, move in enumerate(deal.moves):
            if (made + number) % EVERY == 0 and not move.kind(setup.definition.game).chance:
                yield Position(f"deal {number}, after {made} moves", referee, replace(deal, moves=deal.moves[:made]))
            referee.play(move)


def _choice_among_hidden_cards(position: Position) -> str | None:
    """Names a decision, so far or now, in which a seat chooses among undealt cards that it cannot see."""
    for game in every_stage(position):
        decision, unseen = pending_decision(game), game.undealt & ~known_to(game, game.turn)
        if unseen and not (decision.words or decision.chance) and not unseen & ~Referee(game).legal():
            return decision.name
    return None


def _twin(query: BotQuery, position: Position) -> Referee:
    """Refuses a game in which the twin of a position breaks a rule, or offers other moves."""
    referee, game, where = position.referee, position.referee.game, position.where
    if name := _choice_among_hidden_cards(position):
        raise MisfitError(
            f"in `{name}` a seat chooses among unseen cards. If that is a draw, declare it with chance=True"
        )
    is_its_own_claim = has_rule(type(game), "reveal") or not is_replayed(type(game))
    if (is_its_own_claim and any(game.hands[seat] & game.lacks[seat] for seat in game.seats)) or not game.fits():
        raise MisfitError(f"in {where}, `lacks` or `fits` rules out the true hands")
    world = query.world(referee, referee.made)
    if world is None:
        raise MisfitError(f"in {where}, no world fits `lacks` and `fits`")
    try:
        twin = play_twin(query, position, world)
    except RuleBrokenError as error:
        raise MisfitError(f"in {where}, a sampled world does not fit: {error}. {REMEDY}") from None
    if (twin.game.turn, twin.legal()) != (game.turn, referee.legal()):
        raise MisfitError(f"in {where}, whose turn it is or what is legal depends on unseen cards. {REMEDY}")
    if (name := public_difference(game, twin.game)) in layout(TrickGame).fields:
        raise MisfitError(f"in {where}, `{name}` comes out otherwise in a sampled world. {REMEDY}")
    return twin


def worlds_fit(setup: Setup, numbers: range) -> None:
    query = BotQuery(setup)
    for position in _positions(query, numbers):
        _twin(query, position)


def _telling_field(query: BotQuery, position: Position) -> str | None:
    """Names a public field of the game's own that tells of hidden cards. Replayed worlds all agree with such a field,
    so this shuffles the cards without regard to it."""
    with contextlib.suppress(RuleBrokenError):
        shuffled = query.referee().follow(_with_unseen_cards_shuffled(query, position, position.so_far))
        name = public_difference(position.referee.game, shuffled.game)
        return None if name in layout(TrickGame).fields else name
    return None


def no_peeking(setup: Setup, numbers: range) -> str:
    """Gives a remark on any public field that tells of hidden cards. It is a fault only if no rule needs it."""
    game, remark = setup.definition.game, ""
    needed = {name for rule in functions_reached(game, *DEAL_RULES, "fits") for name in attributes_read(rule)}
    searches = [setup.with_bots([name]) for name in (*SMALL_SEARCHES, *(GUIDED if has_provided_policy(setup) else ()))]
    queries = [BotQuery(line_up) for line_up in (*line_ups(setup), *searches)]
    for position in _positions(queries[0], numbers):
        try:
            twin, where = _twin(queries[0], position), position.where
        except MisfitError:
            raise InputError("this could not be tried, since it needs sampled worlds that fit") from None
        name = public_difference(position.referee.game, twin.game)
        if is_replayed(game) and (telling := _telling_field(queries[0], position)):
            remark = f"the public field `{telling}` tells everyone something of the hidden cards"
            name = name or (None if telling in needed else telling)
        if name:
            raise InputError(
                f"in {where}, the field `{name}` gives hidden cards away; declare it with secret=True, "
                "or test it in `fits` if the players are meant to know"
            )
        for query in queries:
            if query.move(position.referee) != query.move(twin):
                raise InputError(f"in {where}, the move of {query.setup.bots[0]} depends on hidden cards")
    return remark
