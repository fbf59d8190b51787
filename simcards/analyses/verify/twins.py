"""Twins of a position: the same history as the seat to move has seen it, with other hidden cards and sealed moves."""

import random
from copy import copy
from dataclasses import dataclass, replace

from simcards.catalog.referee import Deal, Referee, snapshot
from simcards.model.bits import each, lowest
from simcards.model.cards import Cards
from simcards.model.game import Game, decision_named
from simcards.model.hidden import HiddenCards
from simcards.model.places import all_places, cards_in, hidden_places, set_cards
from simcards.records.solver.blanks import Trail, match_cards, substitute
from simcards.stepping.bot_query import BotQuery, World

SWAPS = 60  # of two unseen cards, that are tried where the game has a `fits`


@dataclass(frozen=True)
class Position:
    where: str
    referee: Referee
    so_far: Deal


def _with_other_sealed_moves(position: Position) -> Deal:
    game, deal = position.referee.game, position.so_far
    if not decision_named(type(game), game.decision).sealed:
        return deal
    other = lowest(position.referee.legal())
    moves = [replace(move, bit=other) if move.decision == game.decision else move for move in deal.moves]
    return replace(deal, moves=moves)


def _leading_to(world: World, position: Position, deal: Deal) -> Deal:
    """The deal with the hands that lead to `world`, when cards only ever leave them."""
    pack = position.referee.game.cards
    hands = [hand | played & pack for hand, played in zip(world.hands, position.referee.plays, strict=True)]
    return replace(deal, hands=hands, undealt=pack & ~sum(hands))


def _places(game: Game) -> list[object]:
    return [copy(getattr(game, place.name)) for place in all_places(type(game))]


def _named_in_public(position: Position) -> Cards:
    """The cards of moves that only name a card, and leave it where it is."""
    referee, named = Referee(snapshot(position.referee.game)), 0
    referee.start(position.so_far)
    for move in position.so_far.moves:
        before = _places(referee.game)
        referee.force(move)
        if not decision_named(type(referee.game), move.decision).words and _places(referee.game) == before:
            named |= move.bit
    return named


def _still_fits(game: Game, swaps: dict[Cards, Cards]) -> bool:
    swapped = snapshot(game)
    for place in hidden_places(type(game)):
        for seat in game.seats if place.by_seat else (0,):
            set_cards(swapped, place, seat, sum(swaps.get(card, card) for card in each(cards_in(game, place, seat))))
    return swapped.fits()


def every_stage(position: Position) -> list[Game]:
    """The game at the start, and after each move so far."""
    referee = Referee(snapshot(position.referee.game))
    referee.start(position.so_far)
    stages = [snapshot(referee.game)]
    for move in position.so_far.moves:
        referee.force(move)
        stages.append(snapshot(referee.game))
    return stages


def _shuffle_that_fits(position: Position, cards: Cards, barred: dict[Cards, Cards]) -> dict[Cards, Cards]:
    """Built a swap at a time, since few whole shuffles may fit. `fits` must hold at every stage: a seat that asked for
    sevens held one then, and not only after a later draw."""
    latest_first, luck = every_stage(position)[::-1], random.Random(position.referee.made)
    shuffle = {card: card for card in each(cards)}
    for _ in range(SWAPS if len(shuffle) > 1 else 0):
        one, other = luck.sample(list(shuffle), 2)
        if shuffle[other] & barred.get(one, 0) or shuffle[one] & barred.get(other, 0):
            continue
        swapped = shuffle | {one: shuffle[other], other: shuffle[one]}
        if all(_still_fits(stage, swapped) for stage in latest_first):
            shuffle = swapped
    return shuffle


def _with_unseen_cards_shuffled(query: BotQuery, position: Position, deal: Deal) -> Deal:
    """The cards that the seat to move has never seen change places, as far as `lacks` and `fits` let them."""
    game = position.referee.game
    trail = Trail(query.referee(), deal, game.turn, unknown=game.cards)
    unseen = game.cards & ~trail.seen & ~_named_in_public(position)
    if type(game).fits is Game.fits:
        shuffle = match_cards(unseen, unseen, trail.barred, luck=position.referee.made) or {}
    else:
        shuffle = _shuffle_that_fits(position, unseen, trail.barred)
    return substitute(type(game), deal, shuffle)


def play_twin(query: BotQuery, position: Position, world: World) -> Referee:
    """It ends in the sampled `world`, unless cards move out of sight. It raises an error if a move is illegal there."""
    deal = _with_other_sealed_moves(position)
    if isinstance(position.referee.game, HiddenCards):
        deal = _with_unseen_cards_shuffled(query, position, deal)
    else:
        deal = _leading_to(world, position, deal)
    twin = query.referee()
    twin.start(deal)
    for move in deal.moves:
        twin.play(move)
    return twin
