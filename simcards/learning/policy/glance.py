"""All that the learner and the tips get to know: the view, and what a move would change in it.

A move is tried on a copy of the public fields in which nobody else holds a card, so it can give no secret away.
"""

from typing import NamedTuple

from simcards.compiler.unsafe import given, sketch, slot_of
from simcards.learning.policy.sight import LIVE, Scene, Watched
from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.hidden import HiddenCards, known_to
from simcards.model.tricks import TrickGame

MOST_MARKS = 3
MOST_RIVALS = 3  # whose tricks are set beside a seat's own


class Glance(NamedTuple):
    """What the seat to move sees."""

    view: Game
    hand: Cards
    unseen: Cards
    remembered: Cards  # those of the unseen cards whose place it knows
    legal: Moves
    recent: int  # see `noting_word`
    standings: tuple[int, ...]  # each seat's score if the deal ended now, from its own on; more is better


class Effect(NamedTuple):
    """What a move would change, if any trick went to the card that is then winning."""

    gain: int  # in the seat's own standing
    takers_gain: int  # and in that of whoever takes the trick
    taker: int  # as a `distance`, or the number of players if no trick is taken
    next_turn: int  # as a `distance`
    tricks: tuple[int, ...]  # those of the seat itself, and of the next few
    marks: tuple[Cards, ...]


def along(view: Game, steps: int) -> Seat:
    """The seat so many steps to the left of the one to move."""
    seat = view.turn + steps
    return seat - view.players if seat >= view.players else seat


def distance(view: Game, seat: Seat) -> int:
    """The steps to the left from the seat to move. Anything but a seat is as far as there are players."""
    if not 0 <= seat < view.players:
        return view.players
    return seat - view.turn + (view.players if seat < view.turn else 0)


def value_of(game: Game, field: Watched, seat: Seat) -> int:
    held = getattr(game, field.name)
    if field.by_seat:
        return slot_of(held[seat])
    return slot_of(held[field.place] if field.place >= 0 else held)


def marking(scene: Scene) -> tuple[Watched, ...]:
    """The fields that *mark* cards, as trumps do."""
    return scene.read_as(LIVE)[:MOST_MARKS]


def marks_of(game: Game, scene: Scene, seat: Seat) -> tuple[Cards, ...]:
    return tuple([value_of(game, field, seat) for field in marking(scene)])


def tricks_along(game: Game, view: Game) -> tuple[int, ...]:
    return tuple([game.tricks[along(view, steps)] for steps in range(min(view.players, MOST_RIVALS + 1))])


def remembered_by(view: Game, hand: Cards, scene: Scene) -> Cards:
    if scene.remembers and issubclass(view.__class__, HiddenCards):
        return known_to(view._unblinded, view.turn) & view.unseen(hand)
    return 0


def imagined(game: Game, view: Game, hand: Cards) -> Game:
    """A copy of the view that can be played on. `game` gives only its shape."""
    copy = given(given(sketch(game), "watching", False), "recording", False)
    for name, spec in layout(view.__class__).fields.items():
        hidden = spec.secret or spec.talk or name == "luck"
        if spec.size is None:
            setattr(copy, name, 0 if hidden else getattr(view, name))
        else:
            for place in view.seats if spec.by_seat else range(spec.size):
                getattr(copy, name)[place] = 0 if hidden else getattr(view, name)[place]
    for seat in view.seats:
        copy.hands[seat] = hand if seat == view.turn else 0
    return copy


def signed_score(game: Game, seat: Seat) -> int:
    return -game.score(seat) if game.low_wins else game.score(seat)


def standings_of(game: Game, view: Game, hand: Cards) -> tuple[int, ...]:
    copy = imagined(game, view, hand)
    copy.tally()
    return tuple([signed_score(copy, along(view, steps)) for steps in range(view.players)])


def no_standings(view: Game) -> tuple[int, ...]:
    return tuple([0 for _ in range(view.players)])


def no_effect(view: Game, scene: Scene) -> Effect:
    return Effect(0, 0, view.players, 0, tricks_along(view, view), marks_of(view, scene, view.turn))


def effect_of(game: Game, glance: Glance, scene: Scene, move: Moves) -> Effect:
    view = glance.view
    after = imagined(game, view, glance.hand)
    after.play(move)
    next_turn, taker = after.turn, view.players
    if scene.tricks and issubclass(view.__class__, TrickGame):
        taker = finish_trick(after, view)  # type: ignore[arg-type]
    after.tally()
    gain = signed_score(after, view.turn) - glance.standings[0]
    takers_gain = 0
    if scene.tricks and taker < view.players:
        takers_gain = signed_score(after, taker) - glance.standings[min(distance(view, taker), view.players - 1)]
    marks = marks_of(after, scene, view.turn)
    return Effect(gain, takers_gain, distance(view, taker), distance(view, next_turn), tricks_along(after, view), marks)


def finish_trick(after: TrickGame, view: TrickGame) -> Seat:
    """Gives an unfinished trick to the card that is winning. Says who took a trick, or gives the number of players."""
    if after.laid > 0 and after.tricks_done == view.tricks_done:
        after.give_trick(after.taker)
    taker = view.players
    for seat in view.seats:
        if after.tricks[seat] != view.tricks[seat]:
            taker = seat
    return taker
