"""Finds deals that fit a position, where cards only ever go from a hand, or from the undealt cards, onto the table.

The moves are played with each hand holding only its known cards, and the sampler deals the rest.
"""

from collections.abc import Iterator
from itertools import count, zip_longest

from simcards.catalog.referee import Deal, Move, Referee, RuleBrokenError, snapshot
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.decisions import STOP
from simcards.model.game import decision_named
from simcards.records import reading
from simcards.records.solver.blanks import FIRST_BLANK
from simcards.records.solver.clues import Clues
from simcards.stepping.bot_query import BotQuery


def _played_cards(clues: Clues) -> tuple[list[Cards], Cards]:
    """Those that each seat has played, and those that chance has turned up."""
    game = clues.start
    plays, turned = [0] * game.players, 0
    for move in clues.moves:
        decision = decision_named(type(game), move.decision)
        if decision.words or move.bit == STOP:
            continue
        if decision.chance:
            turned |= move.bit
        elif move.decision == "play":
            if move.bit & (sum(plays) | ~game.cards):
                raise RuleBrokenError(f"{clues.name(move.bit)} is played twice, or is not in the pack")
            plays[move.seat] |= move.bit
    return plays, turned


def _known_hands(clues: Clues, plays: list[Cards]) -> list[Cards]:
    """All that is known to have been dealt to each seat."""
    hands = list(plays)
    for seat, hand in clues.hands.items():
        dealt = hand if hand.bit_count() >= clues.sizes[seat] else hand | plays[seat]
        hands[seat] = reading.whole_hand(seat, dealt, clues.sizes[seat])
    for seat, played in enumerate(plays):
        if played.bit_count() > clues.sizes[seat]:
            raise RuleBrokenError(f"seat {seat} plays more cards than a hand holds")
        if played & ~hands[seat]:
            raise RuleBrokenError(f"seat {seat} plays {clues.name(played & ~hands[seat])}, but does not hold it")
        for owner in clues.hands:
            if owner != seat and (clash := played & hands[owner]):
                raise RuleBrokenError(f"seat {seat} plays {clues.name(clash)}, but seat {owner} holds it")
    return hands


def _outline(clues: Clues, hands: list[Cards], turned: Cards) -> Referee:
    """Plays the moves from the known cards, which collects all that they reveal. The hands are then filled up with any
    cards, to be dealt again by the sampler."""
    referee, hidden = Referee(snapshot(clues.start)), clues.start.cards & ~sum(hands) & ~turned
    game, missing = referee.game, [size - hand.bit_count() for size, hand in zip(clues.sizes, hands, strict=True)]
    referee.start(Deal(clues.dealer, hands, turned))
    for move, following in zip_longest(clues.moves, clues.moves[1:]):
        if objection := referee.objection(move):
            raise referee.complaint(move, objection)
        for seat in game.seats:
            if missing[seat]:  # so that the hand does not look empty
                game.hands[seat] |= FIRST_BLANK
            if missing[seat] and following == Move(seat, "play", STOP):  # it was asked, so it could have gone on
                game.hands[seat] |= hidden & ~game.lacks[seat]
        referee.force(move)
        game.hands = [hand & hands[seat] for seat, hand in enumerate(game.hands)]
    clues.hand_over(game)
    spare = each(hidden)
    for seat in game.seats:
        game.hands[seat] |= sum(next(spare) for _ in range(missing[seat]))
        if seat in clues.hands:
            game.lacks[seat] |= game.cards & ~hands[seat]
    game.undealt |= sum(spare)
    return referee


def sampled_deals(clues: Clues, query: BotQuery) -> Iterator[Deal]:
    """Without end, unless there are none."""
    plays, turned = _played_cards(clues)
    outline = _outline(clues, _known_hands(clues, plays), turned)
    for luck in count():
        world = query.world(outline, luck)
        if world is None:
            return
        hands = [hand | played for hand, played in zip(world.hands, plays, strict=True)]
        yield Deal(clues.dealer, hands, clues.start.cards & ~sum(hands), clues.moves)
