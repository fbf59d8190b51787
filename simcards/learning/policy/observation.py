"""What a policy or a list of tips gets to see: the *feature spec* of a set-up, and the *observation* of one position.

A move is tried on a copy of the public fields in which nobody else holds a card, so it can give no secret away.
"""

from dataclasses import dataclass
from typing import NamedTuple

from simcards.compiler.frontend.intrinsics import given, sketch
from simcards.engine.history import slot_in
from simcards.engine.move_helpers import copy
from simcards.model.cards import Cards
from simcards.model.decisions import Decision, Moves, Seat
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.packs import Pack
from simcards.model.places import HiddenCards, known_to
from simcards.model.sides import plain_aim, signed
from simcards.model.tricks import TrickGame

# How a public field is read.
NUMBER = "number"
CHOICE = "choice"  # one of a few `values`, such as words
SEAT, SEATS = "seat", "seats"  # counted from the seat to move
LIVE = "live"  # cards that may still be played, such as trumps
SHOWN = "shown"  # a few cards, such as one that is turned up
GATHERED = "gathered"  # cards that have been played, such as those taken
READINGS = (NUMBER, CHOICE, SEAT, SEATS, LIVE, SHOWN, GATHERED)


@dataclass(frozen=True)
class FieldSpec:
    """A public field, and one way to read it."""

    name: str
    reading: str
    by_seat: bool = False
    place: int = -1  # in a `row`, or -1
    low: int = 0  # numbers beyond these two count as they do
    high: int = 0
    values: tuple[int, ...] = ()


@dataclass(frozen=True)
class DecisionSpec:
    """What there is to see at one kind of decision."""

    decision: str
    fields: tuple[FieldSpec, ...]
    tricks: bool  # tricks are being played
    odd_tricks: bool  # and they go by some other rule than to the highest trump or card of the suit led
    tricks_score: bool  # and how many a seat takes has a part in its score
    shedding: bool  # cards are played outside tricks, so that hands differ in size
    stock: bool  # the undealt cards vary in number
    remembers: bool  # a seat may know where cards are that it cannot see
    # A policy of format 1 has the defaults of the rest.
    extended: bool = False  # it has the features that format 2 brought
    words: int = 0  # how many of the latest it reads
    sealed_words: int = 0  # and how many of the seat's own sealed ones
    match_fields: tuple[FieldSpec, ...] = ()  # that `learned` for single deals lacks: those of matches, or of talk

    def read_as(self, reading: str) -> tuple[FieldSpec, ...]:
        return tuple(field for field in self.fields if field.reading == reading)


@dataclass(frozen=True)
class FeatureSpec:
    """What a policy looks at in one set-up. `survey` makes it, and it is stored with the policy."""

    players: int
    decisions: tuple[DecisionSpec, ...]  # for each kind of decision that is not left to chance
    score_shift: int  # scores are halved so often before they are told apart
    total_range: tuple[int, int]  # of the totals in a match; (0, 0) for single deals
    features: tuple[tuple[str, int], ...]  # the game's own, with their numbers of values


MOST_MARKS = 3
MOST_RIVALS = 3  # whose tricks are set beside a seat's own


class Observation(NamedTuple):
    """What the seat to move sees."""

    feature_spec: FeatureSpec  # these four are constants
    spec: DecisionSpec
    kind: Decision
    pack: Pack
    view: Game
    hand: Cards
    unseen: Cards
    remembered: Cards  # those of the unseen cards whose place it knows
    legal: Moves
    heard: tuple[int, ...]  # the slots of words that all have heard; see `note_word`
    sealed: int  # and that of its own sealed words
    standings: tuple[int, ...]  # each seat's score if the deal ended now, from its own on; more is better


class Effect(NamedTuple):
    """What a move would change, if any trick went to the card that is then winning."""

    gain: int  # in the seat's own standing
    takers_gain: int  # and in that of whoever takes the trick
    taker: int  # as a `distance`, or the number of players if no trick is taken
    next_turn: int  # as a `distance`
    tricks: tuple[int, ...]  # those of the seat itself, and of the next few
    marks: tuple[Cards, ...]


def in_turn(view: Game) -> tuple[Seat, ...]:
    """Gives all the seats, from the one to move round to the left."""
    seats = [view.turn + steps for steps in range(view.players)]
    return tuple([seat - view.players if seat >= view.players else seat for seat in seats])


def distance(view: Game, seat: Seat) -> int:
    """Counts the steps to the left from the seat to move. Anything but a seat is as far as there are players."""
    if not 0 <= seat < view.players:
        return view.players
    return seat - view.turn + (view.players if seat < view.turn else 0)


def value_of(game: Game, field: FieldSpec, seat: Seat) -> int:
    return slot_in(game, field.name, seat if field.by_seat else max(field.place, 0))


def marks_of(game: Game, obs: Observation) -> tuple[Cards, ...]:
    """Gives the values, for the seat to move, of the fields that *mark* cards, as trumps do."""
    return tuple([value_of(game, field, obs.view.turn) for field in obs.spec.read_as(LIVE)[:MOST_MARKS]])


def tricks_along(game: Game, view: Game) -> tuple[int, ...]:
    return tuple([game.tricks[seat] for seat in in_turn(view)[: MOST_RIVALS + 1]])


def remembered_by(view: Game, hand: Cards, spec: DecisionSpec) -> Cards:
    if spec.remembers and issubclass(view.__class__, HiddenCards):
        return known_to(view._unblinded, view.turn) & view.unseen(hand)
    return 0


def _unwatched_sketch(game: Game) -> Game:
    return given(given(sketch(game), "watching", False), "recording", False)


def public_copy(game: Game, view: Game, hand: Cards) -> Game:
    """Makes a copy of the view that can be played on. `game` gives only its shape."""
    public = _unwatched_sketch(game)
    for name, spec in layout(view.__class__).fields.items():
        hidden = spec.secret or spec.talk or name == "luck"
        if spec.size is None:
            setattr(public, name, 0 if hidden else getattr(view, name))
        else:
            for place in view.seats if spec.by_seat else range(spec.size):
                getattr(public, name)[place] = 0 if hidden else getattr(view, name)[place]
    for seat in view.seats:
        public.hands[seat] = hand if seat == view.turn else 0
    return public


def signed_score(game: Game, seat: Seat) -> int:
    return signed(game, game.score(seat))


def rivals_hands(game: Game) -> tuple[Cards, ...]:
    """Gives the true hands of the next few seats. It is for the critic alone."""
    return tuple([game.hands[seat] for seat in in_turn(game)[1 : MOST_RIVALS + 1]])


def lead_if_ended(game: Game) -> int:
    """Gives the lead of the seat to move if the true deal were scored now. It is for the critic alone."""
    ended = _unwatched_sketch(game)
    copy(game, ended)
    ended.tally()
    for seat in game.seats:
        ended.scores[seat] = ended.score(seat)
    return plain_aim(ended, game.turn, True, 1)


def standings_of(game: Game, view: Game, hand: Cards) -> tuple[int, ...]:
    public = public_copy(game, view, hand)
    public.tally()
    return tuple([signed_score(public, seat) for seat in in_turn(view)])


def no_effect(obs: Observation) -> Effect:
    return Effect(0, 0, obs.view.players, 0, tricks_along(obs.view, obs.view), marks_of(obs.view, obs))


def effect_of(game: Game, obs: Observation, move: Moves) -> Effect:
    view, spec = obs.view, obs.spec
    after = public_copy(game, view, obs.hand)
    after.play(move)
    next_turn, taker = after.turn, view.players
    if spec.tricks and issubclass(view.__class__, TrickGame):
        taker = finish_trick(after, view)  # type: ignore[arg-type]
    after.tally()
    gain = signed_score(after, view.turn) - obs.standings[0]
    takers_gain = 0
    if spec.tricks and taker < view.players:
        takers_gain = signed_score(after, taker) - obs.standings[min(distance(view, taker), view.players - 1)]
    marks = marks_of(after, obs)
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
