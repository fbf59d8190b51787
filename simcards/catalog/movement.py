"""What a search must know about a plugin that moves cards by bit operations, which do not say who saw them.

A card that such a plugin takes out of every place is face up if its public fields show it, and otherwise face down. A
secret field that holds cards serves as a pile: see `holders`. For what cannot be put right, the search is refused.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import islice
from operator import or_

from simcards.catalog.holders import can_be_pile, gained_by, held_in, holders, is_private, missing, own_fields
from simcards.catalog.referee import snapshot
from simcards.catalog.setup import Setup
from simcards.catalog.trials import Step, giving_up_on_mistakes, trial_steps
from simcards.engine.job import AT_START
from simcards.model.bits import count, each
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS
from simcards.model.fields import layout
from simcards.model.hidden import HiddenCards
from simcards.model.places import Place, accounted_for, adopted_piles, cards_in, hidden_places

TRIAL_DEALS = 12
ALTERNATIVES = 8  # other cards that are tried, to see whether the public fields tell them apart
EVERY_OCCASION = AT_START | (1 << MAX_DECISIONS) - 1
HELP = (
    "Put `sc.HiddenCards` first among the game's bases, keep hidden cards in an `sc.pile()` or `sc.seat_piles()`, "
    "and move them with `self.transfer`."
)


@dataclass(frozen=True)
class Movement:
    out_of_sight: bool = False  # cards go anywhere but from a hand or the undealt cards onto the table
    face_down: int = 0  # for `Job.face_down`
    refusal: str = ""  # why the set-up's searches cannot play


@dataclass(frozen=True)
class _Hazard:
    """Something that would mislead a search."""

    line: str
    cause: str
    occasions: int = EVERY_OCCASION  # the kinds of decision at which it would


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _vanished(step: Step) -> Cards:
    """The cards that a step takes out of every place. After the last step, that no longer matters."""
    return 0 if step.after.over else accounted_for(step.before) & ~accounted_for(step.after)


def _line_that_takes(cards: Cards, step: Step) -> str:
    return step.line_that_makes(lambda game: cards & missing(game))


# Which cards go face up?


def _alternatives(step: Step) -> Iterator[Step]:
    """The step as it would be if some other card were the one to vanish."""
    vanished = _vanished(step)
    if step.kind and not step.kind.sealed and vanished == step.card:
        for card in islice(each(step.legal), ALTERNATIVES):
            yield replace(step, move=card)
    elif count(vanished) == 1 and vanished & step.before.undealt:
        for card in islice(each(step.before.undealt), 0, None, 1 + count(step.before.undealt) // ALTERNATIVES):
            before = snapshot(step.before)
            before.undealt = card
            yield replace(step, before=before)


def _public_fields_tell(step: Step) -> bool:
    """Whether they depend on which card vanishes."""
    public = [name for name, spec in layout(type(step.before)).fields.items() if not spec.secret]
    outcomes = []
    for other in _alternatives(step):
        game = snapshot(other.before)
        with giving_up_on_mistakes():
            other.take(game)
            outcomes.append([getattr(game, name) for name in public])
    return any(outcome != outcomes[0] for outcome in outcomes)


def _shown(step: Step, public_holders: list[str]) -> Cards:
    """Those of the vanished cards that everyone sees."""
    kept = _vanished(step) & _union(gained_by(name, step) for name in public_holders)
    return kept or (_vanished(step) if _public_fields_tell(step) else 0)


# What cannot be put right?


def _mixed_vanishings(steps: list[Step], public_holders: list[str], face_up: int) -> Iterator[_Hazard]:
    """The engine takes all that vanishes on one occasion to be face up, or all to be face down."""
    for step in steps:
        if step.occasion & face_up and (count(_vanished(step)) > 1 or not any(_alternatives(step))):
            unseen = _vanished(step) & ~_shown(step, public_holders)
            if unseen:
                cause = "some cards leave play face up and others face down, so a search could tell which they all are"
                yield _Hazard(_line_that_takes(unseen, step), cause)


def _outdated_lacks(steps: list[Step]) -> Iterator[_Hazard]:
    for step in steps:
        for seat in () if step.after.over else step.after.seats:
            joined = step.after.hands[seat] & ~step.before.hands[seat]
            if joined & step.after.lacks[seat]:
                yield _Hazard(_line_that_deals(seat, step), "a card joins a hand that is still taken to lack it")


def _line_that_deals(seat: int, step: Step) -> str:
    return step.line_that_makes(lambda game: game.hands[seat] & ~step.before.hands[seat])


def _line_that_fills(name: str, step: Step) -> str:
    return step.line_that_makes(lambda game: held_in(game, name) & ~held_in(step.before, name))


def _serves_as_pile(name: str, steps: list[Step]) -> bool:
    """Whether a secret holder was adopted, and behaves in this set-up as it did in those that were tried then."""
    for pile in adopted_piles(type(steps[0].before)):
        if pile.name == name:
            return can_be_pile(name, steps) and (is_private(name, steps) or not pile.private)
    return False


def _cards_in_secret_fields(steps: list[Step]) -> Iterator[_Hazard]:
    for name in holders(steps, secret=True):
        if not _serves_as_pile(name, steps):
            first = next(step for step in steps if gained_by(name, step))
            occasions = _union(step.occasion for step in steps if held_in(step.before, name) & missing(step.before))
            cause = f"cards go into the secret field `{name}`, which a search finds empty"
            yield _Hazard(_line_that_fills(name, first), cause, occasions)


def _marked_cards(steps: list[Step]) -> Iterator[_Hazard]:
    """Cards that are noted in a secret field, and stay in their hands until they are passed."""
    if not any(step.joined_hands for step in steps):
        return
    for name in own_fields(type(steps[0].before), secret=True):
        marking = [step for step in steps if gained_by(name, step)]
        if marking and all(_marks(name, step) for step in marking):
            cause = f"the secret field `{name}` marks a card that is still in a hand, and a search finds it empty"
            yield _Hazard(_line_that_fills(name, marking[0]), cause, _union(step.occasion for step in marking))


def _marks(name: str, step: Step) -> bool:
    if step.kind is None or step.kind.sealed:
        return False
    return gained_by(name, step) == step.card and not step.card & (missing(step.after) | step.after.played)


# Do cards move out of sight?


def _gains_cards(place: Place, step: Step) -> bool:
    owners = step.after.seats if place.by_seat else (0,)
    return any(cards_in(step.after, place, owner) & ~cards_in(step.before, place, owner) for owner in owners)


def _is_out_of_sight(steps: list[Step]) -> bool:
    for step in steps:
        if any(_gains_cards(place, step) for place in hidden_places(type(step.after))):
            return True
        if isinstance(step.after, HiddenCards) and any(step.after._seen):
            return True
    return False


@lru_cache(maxsize=64)
def _study(setup: Setup) -> tuple[Movement, tuple[_Hazard, ...]]:
    if setup.definition.built_in:
        return Movement(_is_out_of_sight(trial_steps(setup.new_game(), deals=1))), ()
    steps = trial_steps(setup.new_game(), TRIAL_DEALS)
    public_holders, vanishing = holders(steps, secret=False), [step for step in steps if _vanished(step)]
    face_up = 0
    for step in vanishing:
        if not step.occasion & face_up and _shown(step, public_holders):
            face_up |= step.occasion
    hazards = (
        *islice(_outdated_lacks(steps), 1),
        *islice(_mixed_vanishings(vanishing, public_holders, face_up), 1),
        *_cards_in_secret_fields(steps),
        *_marked_cards(steps),
    )
    buries = any(not step.occasion & face_up for step in vanishing)
    return Movement(buries or _is_out_of_sight(steps), face_down=EVERY_OCCASION & ~face_up), hazards


def _searched_occasions(setup: Setup) -> int:
    """The kinds of decision that a search makes. Without a seated search, one may be consulted about any."""
    searched = (1 << place for player in setup.seated for place, one in enumerate(player.choosers) if one.searches)
    return _union(searched) or EVERY_OCCASION


def movement(setup: Setup) -> Movement:
    if setup.definition.built_in and not issubclass(setup.definition.game, HiddenCards):
        return Movement()
    found, hazards = _study(replace(setup, bots=(), seed=0, hands=(), replica=0, lanes=None, rests_on_range=False))
    for hazard in hazards:
        if hazard.occasions & _searched_occasions(setup):
            return replace(found, refusal=f"{hazard.line}: {hazard.cause}. {HELP}")
    return found
