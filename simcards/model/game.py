"""The contract of a game.

A game is a class, and an instance is a game in progress. Its *rules* are methods in the subset of Python that the
compiler takes, so one text serves the vector lanes, the scalar path, and, run as it stands, `check` and `replay`.
"""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from simcards.model import options
from simcards.model.bits import each
from simcards.model.cards import FULL_PACK, Cards
from simcards.model.decisions import PLAY, Decision, Moves, Seat, Seats
from simcards.model.fields import by_class, by_seat, declared, field, layout
from simcards.model.hooks import Hooks
from simcards.model.measures import Measure
from simcards.model.options import Option, Value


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

    def __init_subclass__(cls) -> None:
        if "legal" in vars(cls) and "reveal" not in vars(cls):  # the parent's `reveal` was for other rules
            cls.reveal = Game.reveal  # type: ignore[method-assign]

    def __init__(self, players: int, rules: Mapping[str, Value], in_match: bool = False) -> None:
        vars(self).update({option_attribute(type(self), name): value for name, value in rules.items()})
        self.players, self.in_match = players, in_match
        self.seats = range(players)
        self.clear(match_too=True)
        self.cards = self.pack()
        self.cards_each = self.hand_size()

    def clear(self, match_too: bool = False) -> None:
        """Sets the fields to 0, as they are before a deal."""
        for name, spec in layout(type(self)).fields.items():
            if match_too or not spec.lasts_match:
                setattr(self, name, spec.blank(self.players))

    # The set-up. These are ordinary Python, and may read `players` and the options.

    def pack(self) -> Cards:
        return FULL_PACK

    def hand_size(self) -> int:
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

    def unseen(self, hand: Cards) -> Cards:
        """The cards that the holder of `hand` has not seen."""
        return self.cards & ~self.played & ~hand

    def best(self, points: Sequence[int]) -> Seats:
        """The seats with the best of these points."""
        top = min(points) if self.low_wins else max(points)
        return sum((points[seat] == top) << seat for seat in self.seats)

    def worst(self, points: Sequence[int]) -> Seats:
        bottom = max(points) if self.low_wins else min(points)
        return sum((points[seat] == bottom) << seat for seat in self.seats)


@by_class
def options_of(game: type[Game]) -> dict[str, Option]:
    """A game's options, those of every deal first. A game without a `target` sets it to a plain number."""
    found = sorted(declared(game, Option).items(), key=lambda item: item[1].only is not None)
    return {name.rstrip("_"): option for name, option in found}


def option_attribute(game: type[Game], name: str) -> str:
    """An option that shares its name with a field is declared with an underscore after it."""
    return f"{name}_" if isinstance(getattr(game, f"{name}_", None), Option) else name


def decision_named(game: type[Game], name: str) -> Decision:
    return next(kind for kind in game.decisions if kind.name == name)
