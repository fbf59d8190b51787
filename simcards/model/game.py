"""The contract of a game.

A game is a class, and an instance is a game in progress. Its *rules* are methods in the subset of Python that the
compiler takes, so one text serves the vector lanes, the scalar path, and, run as it stands, `check` and `replay`.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from inspect import signature
from types import FunctionType, ModuleType
from typing import ClassVar, Self

from simcards.model import options
from simcards.model.bits import count, each
from simcards.model.cards import FULL_PACK, Cards
from simcards.model.decisions import PLAY, Decision, Moves, Seat, Seats
from simcards.model.fields import Field, Measure, Member, by_class, by_seat, declared, declaring_line, field, layout
from simcards.model.options import Option, Value
from simcards.model.packs import STANDARD
from simcards.model.roles import MATCH_DEALS, PILE, PRIVATE_PILE, SIDES, name_for, pack_of
from simcards.model.scanning import functions_reached, names_used
from simcards.support.errors import InputError
from simcards.support.parsing import named

_SET_BY_THE_ENGINE = ("players", "seats", "cards", "cards_each", "in_match")
_NARRATORS_METHODS = {
    "objection": "objection",
    "heading": "heading",
    "explain_move": "outcome",
    "explain_trick": "trick",
    "explain_score": "score",
    "resume_match": "resume_match",
}


class Game:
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

    _has_succeeded: bool  # a field of a game with `succeeded`, which is asked before the match moves on

    # A field only where sides are secret: the cards that each seat has laid face up, which hint at its side.
    _laid_by: list[Cards]

    # `hints.hints` sets these three.
    round_start: ClassVar[tuple[tuple[str, int | str], ...]] = ()
    after_round: ClassVar[str] = ""
    _detour: ClassVar[str] = ""

    # `narration.narrator` sets these two.
    _narrator: ClassVar[type]
    _explained: ClassVar[frozenset[str]] = frozenset()  # fields whose changes a replay need not show

    _module: ClassVar[ModuleType | None]  # which declares the game; a plugin's does not stay in `sys.modules`
    # The engine can do without these, so a game that has no use for one may take its name.
    _spare_names: ClassVar[frozenset[str]] = frozenset(
        {"right", "holder", "discard", "known", "show", "transfer", "succeeded", "match_succeeded"}
    )
    _mistake: ClassVar[str] = ""  # the refusal of its first misnamed member, which is raised once the plugin has run

    def __init_subclass__(cls) -> None:
        cls._module = sys.modules.get(cls.__module__)
        cls._mistake = next(_misnamed_members(cls), "")
        if cls._mistake:
            return
        if "legal" in vars(cls) and "reveal" not in vars(cls):  # the parent's `reveal` was for other rules
            cls.reveal = Game.reveal  # type: ignore[method-assign]
        if _hands_vary(cls):
            cls._hands_vary, cls.cards_each = True, field()
        if cls.succeeded is not Game.succeeded:
            cls._has_succeeded = field()
        if (sides := name_for(cls, SIDES)) and getattr(cls, sides).secret:
            cls._laid_by = by_seat()
        if name_for(cls, MATCH_DEALS) and cls.target is Game.target:
            cls.target = 0
        _drop_unsupported_options(cls)

    def __init__(self, players: int, rules: Mapping[str, Value], in_match: bool = False) -> None:
        for attribute, option in options_by_attribute(type(self)).items():
            setattr(self, attribute, rules.get(option.name or attribute, option.default))
        self.players, self.in_match = players, in_match
        self.seats = range(players)
        self.clear(match_too=True)
        self.cards = self.pack()
        self.cards_each = hand_size_of(self, self.left(0))

    @classmethod
    def _untyped_wide_fields(cls) -> Iterable[str]:
        """Names the fields that may hold a set of a big pack whatever their annotations say; see `layout`."""
        return declared(cls, Field).keys() - vars(Game).keys() if pack_of(cls).is_big else ()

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
        """Gives the cards dealt to each seat. If it takes a seat, or reads a field such as `deals`, it is a rule."""
        return self.pack().bit_count() // self.players

    def score_range(self) -> tuple[int, int]:
        """Gives the limits on one seat's score in one deal. Verdicts rest on them."""
        raise NotImplementedError(f"{type(self).__name__} needs a `score_range` method")

    # The rules of a deal.

    def start(self) -> None:
        """Sets `turn`, and `decision` unless that is "play", once the cards are dealt."""
        self.turn = self.left(self.dealer)

    def legal(self, hand: Cards) -> Moves:
        """Gives what the seat to move may do, holding `hand`."""
        return hand

    def play(self, move: Moves) -> None:
        """Makes a legal move, and sets `turn` and `decision` for the next one, or `over`."""
        raise NotImplementedError

    def tally(self) -> None:
        """Works out, once the deal is over, whatever several seats' scores depend on."""

    def score(self, seat: Seat) -> int:
        """Gives what a seat scores for the finished deal."""
        raise NotImplementedError

    def note_facts(self) -> None:
        """Fills in facts about the finished deal, whose `scores` are known."""

    def succeeded(self) -> bool:
        """Says whether a lone player, or the only side, has won the scored deal."""
        raise NotImplementedError

    # What others can tell about a hand.

    def reveal(self, move: Moves) -> None:
        """Adds to `lacks` what a move, about to be made, gives away: each card that would have made it illegal."""
        if _plays_in_secret(self.__class__):
            return
        unseen = self.cards & ~self.played & ~self.lacks[self.turn]
        if self.decision == "play" and self.legal(move) & move and not self.legal(move | unseen) & move:
            for card in each(unseen):
                if not self.legal(move | card) & move:
                    self.lacks[self.turn] |= card

    def fits(self) -> bool:
        """Says whether `hands` agree with whatever the play has shown that `lacks` cannot say."""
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
        """Says who would win if the match ended now."""
        return self.best(self.totals)

    def match_succeeded(self) -> bool:
        """Says whether a lone player, or the only side, has won the match that has just ended. Without this rule the
        first deal that fails ends the match, which is then lost."""
        return True

    # Table talk; see `narration.Talk`.

    def hear(self, remark: int) -> None:
        """Takes in what the seat to move says, a number from 1 to 2**24 - 1. This is compiled, like a rule."""

    def wording(self, remark: int) -> str:
        """Puts a remark into a sentence, for a replay."""
        return str(remark)

    # Helpers for rules.

    @property
    def on_detour(self) -> bool:
        """Whether the deal has left its rounds for good; see `hints.hints`."""
        return getattr(self, self._detour) if self._detour else False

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
            if "_laid_by" in layout(self.__class__).fields:
                self._laid_by[seat] |= self.hands[seat] & card
            self.hands[seat] &= ~card

    def _play_card(self, card: Cards) -> None:
        """Does what `discard` does, for a card that is known to be in a hand."""
        self.discard(card)

    @property
    def _unblinded(self) -> Self:
        """The whole game, for the helpers that tell a bot what it may know of the secret fields."""
        return self

    def size_of(self, place: str, seat: Seat | None = None) -> int:
        """Says how many cards are in "hands", "undealt" or a pile, which everyone can see."""
        cards = getattr(self._unblinded, place)
        return count(cards[owner_of(self.__class__, place, seat)] if _is_by_seat(self.__class__, place) else cards)

    def unseen(self, hand: Cards) -> Cards:
        """Gives the cards that the holder of `hand` cannot see."""
        return self.cards & ~self.played & ~hand

    def best(self, points: Sequence[int]) -> Seats:
        """Gives the seats with the best of these points."""
        top = min(points) if self.low_wins else max(points)
        return sum((points[seat] == top) << seat for seat in self.seats)

    def worst(self, points: Sequence[int]) -> Seats:
        bottom = max(points) if self.low_wins else min(points)
        return sum((points[seat] == bottom) << seat for seat in self.seats)


def _drop_unsupported_options(game: type[Game]) -> None:
    """Takes from a variant each option of its parent whose rules it has rewritten."""
    for name, option in declared(game, Option).items():
        owner = next(base for base in game.__mro__ if name in vars(base))
        if any(getattr(game, member) is not getattr(owner, member) for member in option.rests_on):
            setattr(game, name, option.default)


def _name_problem(game: type[Game], name: str, value: object) -> str:
    """Says why the engine would misread a member of this name, if it would."""
    parents = [(base, vars(base)[name]) for base in game.__mro__[1:] if name in vars(base)]
    if name in _SET_BY_THE_ENGINE and not (name == "cards_each" and game._hands_vary and name not in vars(game)):
        return "which the engine sets; choose another"
    if name in _NARRATORS_METHODS and isinstance(value, FunctionType):
        return f"which is never called; make it the method `{_NARRATORS_METHODS[name]}` of an `sc.narrator`"
    if isinstance(value, Option) and name.endswith("_"):
        return f'but no option may end in an underscore; choose another, and add `name="{name[:-1]}"`'
    for base, inherited in parents:
        if isinstance(inherited, Field) and not (isinstance(value, Field) and value.size == inherited.size):
            return f"which is a field of {base.__name__}; choose another"
        is_the_engines = base.__module__.startswith(__package__) and name not in game._spare_names
        if is_the_engines and isinstance(value, Member) and not isinstance(inherited, Member):
            return f"which the engine needs for a rule or an attribute of {base.__name__}; choose another"
    return ""


def _misnamed_members(game: type[Game]) -> Iterator[str]:
    """Gives a refusal for each, at its own line if it is a field, an option or a method, and else at the class's."""
    for name, value in declared(game, object).items():
        if problem := _name_problem(game, name, value):
            place = value.place if isinstance(value, Member) else declaring_line()
            if isinstance(value, FunctionType):
                place = f"{value.__code__.co_filename}:{value.__code__.co_firstlineno}"
            yield f"{place}: {game.__name__} uses the name `{name}`, {problem}"


@by_class
def options_by_attribute(game: type[Game]) -> dict[str, Option]:
    return declared(game, Option)


@by_class
def options_of(game: type[Game]) -> dict[str, Option]:
    """Gives a game's options by their names for `--rule`, those that every deal feels first."""
    found: dict[str, Option] = {}
    for attribute, option in sorted(options_by_attribute(game).items(), key=lambda item: item[1].only is not None):
        name = option.name or attribute
        if found.setdefault(name, option) is not option:
            raise InputError(f"{option.place}: {game.__name__} already has an option `{name}`; choose another name")
    return found


def has_chance(game: type[Game]) -> bool:
    """Says whether the shuffle makes some of its moves, as in a draw."""
    return any(kind.chance for kind in game.decisions)


@by_class
def _is_by_seat(game: type[Game], place: str) -> bool:
    places = {name: spec for name, spec in layout(game).fields.items() if spec.role in (PILE, PRIVATE_PILE)}
    return layout(game).fields[named("place", place, ["hands", "undealt", "played", *places])].by_seat


@by_class
def _plays_in_secret(game: type[Game]) -> bool:
    """Says whether a card's play, or what makes it legal, is secret. Then not everyone can tell what it shows."""
    secrets = {name for name, spec in layout(game).fields.items() if spec.secret and spec.role in ("", SIDES)}
    rules = (rule for rule in functions_reached(game, "legal") if not rule.__module__.startswith(__package__))
    reads_secrets = any(names_used(rule) & (secrets - {"hands", "undealt"} | {"holder"}) for rule in rules)
    return reads_secrets or decision_named(game, "play").sealed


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
    """Says whose place is meant. The seat may be left out only where all the seats share the place."""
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
