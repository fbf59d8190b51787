"""The contract of a game.

A game is a class, and an instance is a game in progress. Its *rules* are methods in the subset of Python that the
compiler takes, so one text serves the vector lanes, the scalar path, and, run as it stands, `check` and `replay`.
"""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import ClassVar, Self

from simcards.model import options
from simcards.model.bits import count, each
from simcards.model.cards import FULL_PACK, Cards
from simcards.model.decisions import PLAY, Decision, Moves, Seat, Seats
from simcards.model.fields import Field, Measure, by_class, by_seat, declared, field, layout
from simcards.model.hooks import Hooks
from simcards.model.options import Option, Value
from simcards.model.packs import STANDARD
from simcards.model.roles import MATCH_DEALS, PILE, PRIVATE_PILE, name_for, pack_of
from simcards.model.scanning import functions_reached, names_used
from simcards.support.errors import InputError
from simcards.support.parsing import named


class Game(Hooks):
    name: ClassVar[str]
    title: ClassVar[str] = ""
    credit: ClassVar[str] = ""
    player_counts: ClassVar[tuple[int, ...]] = (4,)
    default_players: ClassVar[int] = 4
    low_wins: ClassVar[bool] = False  # scores are penalties
    judged_by: ClassVar[options.Unit] = "deal"  # "match" where a deal's points are not the aim
    split_by: ClassVar[str] = ""  # an option whose choices a report shows one by one
    decisions: ClassVar[tuple[Decision, ...]] = (PLAY,)
    measures: ClassVar[tuple[Measure, ...]] = ()

    target: int = options.target(100)

    turn: Seat = field()
    decision: str = field()
    over: bool = field()
    dealer: Seat = field()
    deals: int = field(lasts_match=True)  # finished so far in this match
    luck: int = field()  # a random number for the bot to move
    played: Cards = field()
    undealt: Cards = field(secret=True)
    hands: list[Cards] = by_seat(secret=True)
    lacks: list[Cards] = by_seat()  # what everyone can tell that a seat does not hold
    scores: list[int] = by_seat()
    totals: list[int] = by_seat(lasts_match=True)
    tricks: list[int] = by_seat(fact="tricks taken")

    # False when only random players are seated. Work under `if self.watching:` is then compiled away.
    watching = True
    # False when no rows are wanted, so that facts which are dear to keep can be skipped.
    recording = True

    # True if `hand_size` takes a seat or reads a field. It is then a rule, and `cards_each` a field.
    _hands_vary: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "legal" in vars(cls) and "reveal" not in vars(cls):  # the parent's `reveal` was for other rules
            cls.reveal = Game.reveal  # type: ignore[method-assign]
        if _hands_vary(cls):
            cls._hands_vary, cls.cards_each = True, field()
        if name_for(cls, MATCH_DEALS) and cls.target is Game.target:
            cls.target = 0
        _drop_unsupported_options(cls)
        _drop_replaced_decisions(cls)

    def __init__(self, players: int, rules: Mapping[str, Value], in_match: bool = False) -> None:
        vars(self).update(option_values(type(self), rules))
        self.players, self.in_match = players, in_match
        self.seats = range(players)
        self.clear(match_too=True)
        self.cards = self.pack()
        self.cards_each = hand_size_of(self, self.left(0))

    def clear(self, match_too: bool = False) -> None:
        """Sets the fields to 0, as they are before a deal."""
        for name, spec in layout(type(self)).fields.items():
            if match_too or not spec.lasts_match:
                setattr(self, name, spec.blank(self.players))

    # The set-up. These are ordinary Python, and may read `players` and the options.

    def pack(self) -> Cards:
        declared_pack = pack_of(type(self))
        return FULL_PACK if declared_pack is STANDARD else declared_pack.all

    def hand_size(self) -> int:
        """The cards dealt to each seat. If it takes a seat, or reads a field such as `deals`, it is a rule."""
        return self.pack().bit_count() // self.players

    def score_range(self) -> tuple[int, int]:
        """Limits on one seat's score in one deal. Verdicts rest on them."""
        raise NotImplementedError(f"{type(self).__name__} needs a `score_range` method")

    # The rules of a deal.

    def start(self) -> None:
        """Sets `turn`, and `decision` unless that is "play", once the cards are dealt."""
        self.turn = self.left(self.dealer)

    def legal(self, hand: Cards) -> Moves:
        """What the seat to move may do, holding `hand`."""
        return hand

    def play(self, move: Moves) -> None:
        """Makes a legal move, and sets `turn` and `decision` for the next one, or `over`."""
        raise NotImplementedError

    def tally(self) -> None:
        """Works out, once the deal is over, whatever several seats' scores depend on."""

    def score(self, seat: Seat) -> int:
        """What a seat scores for the finished deal."""
        raise NotImplementedError

    def note_facts(self) -> None:
        """Fills in facts about the finished deal, whose `scores` are known."""

    # What others can tell about a hand.

    def reveal(self, move: Moves) -> None:
        """Adds to `lacks` what a move, about to be made, gives away: each card that would have made it illegal."""
        unseen = self.cards & ~self.played & ~self.lacks[self.turn]
        if self.decision == "play" and self.legal(move) & move and not self.legal(move | unseen) & move:
            for card in each(unseen):
                if not self.legal(move | card) & move:
                    self.lacks[self.turn] |= card

    def fits(self) -> bool:
        """Whether `hands` agree with whatever the play has shown that `lacks` cannot say."""
        return True

    # The rules of a match.

    def next_dealer(self) -> Seat:
        return self.deals % self.players

    def settle(self) -> Seats:
        """Adds the deal to the totals. Gives the winners if that ends the match, and otherwise nobody."""
        for seat in self.seats:
            self.totals[seat] += self.scores[seat]
        return self.leaders() if self.match_over() else 0

    def match_over(self) -> bool:
        length = name_for(self.__class__, MATCH_DEALS)
        if length:
            return self.deals >= getattr(self, length) or 0 < self.target <= max(self.totals)
        return max(self.totals) >= self.target

    def leaders(self) -> Seats:
        """Who would win if the match ended now."""
        return self.best(self.totals)

    # Helpers for rules.

    def left(self, seat: Seat) -> Seat:
        if self.players == 4:
            return seat + 1 & 3
        return 0 if seat == self.players - 1 else seat + 1

    def right(self, seat: Seat) -> Seat:
        return self.players - 1 if seat == 0 else seat - 1

    def holder(self, card: Cards) -> Seat:
        return sum(seat for seat in self.seats if self.hands[seat] & card)

    def discard(self, card: Cards) -> None:
        """Lays a card face up, wherever it was."""
        self.played |= card
        self.undealt &= ~card
        for seat in self.seats:
            self.hands[seat] &= ~card

    def _play_card(self, card: Cards) -> None:
        """`discard`, for a card that is known to be in a hand."""
        self.discard(card)

    @property
    def _unblinded(self) -> Self:
        """For the helpers that tell a bot what it may know of the secret fields."""
        return self

    def size_of(self, place: str, seat: Seat | None = None) -> int:
        """How many cards are in "hands", "undealt" or a pile, which everyone can see."""
        cards = getattr(self._unblinded, place)
        return count(cards[owner_of(self.__class__, place, seat)] if _is_by_seat(self.__class__, place) else cards)

    def unseen(self, hand: Cards) -> Cards:
        """The cards that the holder of `hand` cannot see."""
        return self.cards & ~self.played & ~hand

    def best(self, points: Sequence[int]) -> Seats:
        """The seats with the best of these points."""
        top = min(points) if self.low_wins else max(points)
        return sum((points[seat] == top) << seat for seat in self.seats)

    def worst(self, points: Sequence[int]) -> Seats:
        bottom = max(points) if self.low_wins else min(points)
        return sum((points[seat] == bottom) << seat for seat in self.seats)


def _drop_unsupported_options(game: type[Game]) -> None:
    """A variant may have rewritten the rules that carry out an option of its parent."""
    for name, option in declared(game, Option).items():
        owner = next(base for base in game.__mro__ if name in vars(base))
        if any(getattr(game, member) is not getattr(owner, member) for member in option.rests_on):
            setattr(game, name, option.default)


def _drop_replaced_decisions(game: type[Game]) -> None:
    """In `(*Parent.decisions, OWN)`, the variant's own decision takes the place of a parent's of the same name."""
    inherited = {id(kind) for base in game.__mro__[1:] for kind in vars(base).get("decisions", ())}
    own_names = {kind.name for kind in game.decisions if id(kind) not in inherited}
    if own_names:
        game.decisions = tuple(
            kind for kind in game.decisions if id(kind) not in inherited or kind.name not in own_names
        )


@by_class
def _options_by_attribute(game: type[Game]) -> dict[str, Option]:
    return declared(game, Option)


@by_class
def options_of(game: type[Game]) -> dict[str, Option]:
    """A game's options, those of every deal first. A game without a `target` sets it to a plain number."""
    found = sorted(_options_by_attribute(game).items(), key=lambda item: item[1].only is not None)
    return {name.rstrip("_"): option for name, option in found}


def option_values(game: type[Game], rules: Mapping[str, Value]) -> dict[str, Value]:
    """The options' values by attribute. One that shares its name with a field is declared with an underscore after it.
    If a variant takes such a name for an option of its own, the parent's keeps its default."""
    in_force = options_of(game)
    return {
        attribute: rules.get(attribute.rstrip("_"), option.default)
        if option is in_force[attribute.rstrip("_")]
        else option.default
        for attribute, option in _options_by_attribute(game).items()
    }


def has_chance(game: type[Game]) -> bool:
    """Whether the shuffle makes some of its moves, as in a draw."""
    return any(kind.chance for kind in game.decisions)


def option_attribute(game: type[Game], name: str) -> str:
    return f"{name}_" if getattr(game, f"{name}_", None) is options_of(game)[name] else name


@by_class
def _is_by_seat(game: type[Game], place: str) -> bool:
    places = {name: spec for name, spec in layout(game).fields.items() if spec.role in (PILE, PRIVATE_PILE)}
    return layout(game).fields[named("place", place, ["hands", "undealt", "played", *places])].by_seat


@by_class
def _sized_by_seat(game: type[Game]) -> bool:
    parameters = list(signature(game.hand_size).parameters.values())[1:]
    return any(one.default is one.empty and one.kind is one.POSITIONAL_OR_KEYWORD for one in parameters)


def _hands_vary(game: type[Game]) -> bool:
    fields = declared(game, Field).keys() - {"cards_each"}
    rules = functions_reached(game, "hand_size")
    own = (rule for rule in rules if not rule.__module__.startswith(__package__))
    return _sized_by_seat(game) or any(fields & names_used(rule) for rule in own)


def owner_of(game: type[Game], place: str, seat: Seat | None) -> Seat:
    """Whose place is meant. The seat may be left out only where all the seats share the place."""
    return _shared_owner(game, place) if seat is None else seat


@by_class
def _shared_owner(game: type[Game], place: str) -> Seat:
    if layout(game).fields[place].by_seat:
        raise InputError(f'each seat has its own "{place}", so say whose, as in `seat=self.turn`')
    return 0


def hand_size_of(game: Game, seat: Seat) -> int:
    return game.hand_size(seat) if _sized_by_seat(game.__class__) else game.hand_size()  # type: ignore[call-arg]


def decision_named(game: type[Game], name: str) -> Decision:
    return next(kind for kind in game.decisions if kind.name == name)
