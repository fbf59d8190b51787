"""Finds the plain fields in which a plugin keeps cards, and has the searches treat the secret ones as piles."""

import contextlib
from collections.abc import Iterator
from functools import reduce
from operator import or_

from simcards.catalog.trials import Step, trial_steps
from simcards.model.cards import Cards
from simcards.model.fields import Field, layout
from simcards.model.game import Game, options_of
from simcards.model.hidden import HiddenCards
from simcards.model.options import Value
from simcards.model.places import FACE_UP, HANDS, STOCK, adopt_piles, cards_among, piles
from simcards.model.scanning import functions_reached, names_used
from simcards.support.errors import is_ours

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


def _may_hide_cards(game: type[Game]) -> bool:
    """Whether the plugin's rules name both a hidden place and a secret field. Most plugins are spared the trials."""
    functions = functions_reached(game, "start", "play")
    names = {name for one in functions if not is_ours(one.__code__.co_filename) for name in names_used(one)}
    return bool(names & {"hands", "undealt"} and names & own_fields(game, secret=True).keys())


def _samples(game: type[Game]) -> Iterator[Game]:
    """The game with each number of players, and with each other choice of each option that is not a number."""
    setups: list[tuple[int, dict[str, Value]]] = [(players, {}) for players in game.player_counts]
    for name, option in options_of(game).items():
        choices = (True, False) if isinstance(option.default, bool) else option.choices
        setups += [(max(game.player_counts), {name: choice}) for choice in choices if choice != option.default]
    for players, rules in setups:
        with contextlib.suppress(Exception):  # a game may refuse some set-ups
            yield game(players, rules)


def adopt_secret_holders(game: type[Game]) -> None:
    """Must come before the game is compiled."""
    if not _may_hide_cards(game):
        return
    steps = [step for sample in _samples(game) for step in trial_steps(sample, DEALS_A_SETUP)]
    found = [name for name in holders(steps, secret=True) if can_be_pile(name, steps)]
    adopt_piles(game, {name: is_private(name, steps) for name in found})
