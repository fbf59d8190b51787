"""Finds the plain fields in which a plugin keeps cards, and has the searches treat the secret ones as piles."""

from functools import reduce
from operator import or_

from simcards.catalog.trials import Step
from simcards.model.cards import Cards
from simcards.model.fields import Field, layout
from simcards.model.game import Game
from simcards.model.hidden import HiddenCards
from simcards.model.places import FACE_UP, HANDS, STOCK, cards_among, piles

DEALS_A_SETUP = 4
LARGEST_COUNT = 1000  # a field that always gains one number up to this may be counting, not holding a card


def own_fields(game: type[Game], *, secret: bool) -> dict[str, Field]:
    """Those that mean nothing to the engine."""
    general = layout(HiddenCards).fields
    return {
        name: spec
        for name, spec in layout(game).fields.items()
        if name not in general and not spec.role and spec.secret == secret
    }


def members(game: Game, name: str) -> list[int]:
    """The numbers in a field. A word counts as every bit, which no set of cards is."""
    value = getattr(game, name)
    return [one if isinstance(one, int) else -1 for one in (value if isinstance(value, list) else [value])]


def held_in(game: Game, name: str) -> Cards:
    return reduce(or_, members(game, name), 0)


def gained_by(name: str, step: Step) -> Cards:
    return held_in(step.after, name) & ~held_in(step.before, name)


def missing(game: Game) -> Cards:
    """The cards that are in none of the places that the game declares."""
    return game.cards & ~cards_among(game, (HANDS, STOCK, FACE_UP, *piles(type(game))))


def _holds_cards(name: str, steps: list[Step]) -> bool:
    gains = [(gained_by(name, step), step) for step in steps if gained_by(name, step) and not step.after.over]
    if any(gain & ~missing(step.after) & ~step.joined_hands for gain, step in gains):
        return False
    different = {gain for gain, _ in gains}
    return len(different) > 1 or max(different, default=0) > LARGEST_COUNT


def holders(steps: list[Step], *, secret: bool) -> list[str]:
    """The game's own fields that gain nothing but cards that have left its places, or have just changed hands."""
    if not steps:
        return []
    return [name for name in own_fields(type(steps[0].after), secret=secret) if _holds_cards(name, steps)]


def can_be_pile(name: str, steps: list[Step]) -> bool:
    """Whether a secret holder has a place's shape."""
    spec = layout(type(steps[0].after)).fields[name]
    return not spec.lasts_match and (spec.by_seat or not spec.size)


def is_private(name: str, steps: list[Step]) -> bool:
    """Whether each seat's part of a holder gains only cards from that seat's own hand."""
    if not layout(type(steps[0].after)).fields[name].by_seat:
        return False
    for step in steps:
        before, after = members(step.before, name), members(step.after, name)
        if any(after[seat] & ~before[seat] & ~step.before.hands[seat] for seat in step.after.seats):
            return False
    return True
