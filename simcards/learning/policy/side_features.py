"""The features of a game with secret sides, from which a policy learns who is with whom.

No policy can read such sides. They follow from who has some card, so it is told who has had each card that it has seen.
"""

from simcards.learning.policy.categorical import Features, flag, joined, up_to
from simcards.learning.policy.observation import SHOWN, Observation, in_turn, value_of
from simcards.model.bits import position
from simcards.model.cards import Cards
from simcards.model.sides import has_secret_sides


def owner_features(obs: Observation, card: Cards) -> Features:
    """Says whose a card is, if the seat holds it or it is face up, and whether that seat is winning the trick. That is
    crossed with the card itself, and with whether a field names it, as when a partner is called."""
    view = obs.view
    if not has_secret_sides(view.__class__):
        return ()
    steps, is_winning = 0, False
    for distance, seat in enumerate(in_turn(view)):
        if view._laid_by[seat] & card:
            steps, is_winning = distance, obs.spec.tricks and view.laid and view.taker == seat  # type: ignore[attr-defined]
    owner = joined((steps, view.players), flag(is_winning))
    is_named = any(value_of(view, field, view.turn) & card for field in obs.spec.read_as(SHOWN))
    return joined(up_to(position(card), obs.pack.all.bit_length() - 1), owner), joined(flag(is_named), owner)
