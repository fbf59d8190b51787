"""How rule-based bots, habits and the expert's advisers are declared for a game.

All are rules, compiled with the game. They get a *view* of it, through which no secret field can be read.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import getdoc
from typing import Any, TypeVar

from simcards.model.bits import each
from simcards.model.decisions import Moves
from simcards.model.game import Game
from simcards.support.errors import InputError, brief

MAX_FEATURE_VALUES = 1024

Rule = Callable[..., int]
View = TypeVar("View", bound=Game)
Context = TypeVar("Context")


@dataclass(frozen=True)
class Strategy:
    game: type[Game]
    name: str
    rule: Rule

    @property
    def description(self) -> str:
        return " ".join((getdoc(self.rule) or "").split("\n\n")[0].split())


@dataclass(frozen=True)
class Bot(Strategy):
    talk: Rule | None = None
    aim: Rule | None = None


class PythonBot(Strategy):
    """A bot in ordinary Python, which is the one strategy that is not compiled."""

    def __call__(self, view: object) -> object:
        return self.rule(view)


class Habit(Strategy):
    pass


class Adviser(Strategy):
    """A rule that bots consult, by name. `learned` learns from the first two, and only `expert` asks for the last.

    aim(view, seat): what every search tries to make large, once a deal is scored.
    outlook(view, seat): the seat's chance, out of CERTAIN, of winning a match that stands at `view.totals`.
    plausibility(view, seat, dealt): out of CERTAIN, how well what the seat has declared suits a hand dealt to it.
    """


@dataclass(frozen=True)
class Feature(Strategy):
    """A fact about a move that `learned` looks at, besides those that it finds for itself."""

    values: int = 2


CERTAIN = 420 * 64  # a whole chance, which divides evenly among up to seven winners


def ahead(lead: int, spread: int) -> int:
    """Gives an S-shaped chance, out of CERTAIN, of keeping a lead: 3 in 4 where it equals `spread`."""
    return CERTAIN // 2 + CERTAIN // 2 * lead // (abs(lead) + spread)


def ahead_of_both(chance: int, other: int) -> int:
    """Gives the chance of beating two rivals, given that of beating each. The odds against add up, so that one of three
    level seats has 1 in 3."""
    return chance * other // max(chance + other - chance * other // CERTAIN, 1)


def best(moves: Moves, value: Callable[[View, Moves, Context], int], view: View, context: Context) -> Moves:
    """Gives the move with the greatest `value(view, move, context)`; of equals, the lowest."""
    chosen, top = 0, -(1 << 62)
    for move in each(moves):
        worth = value(view, move, context)
        if worth > top:
            chosen, top = move, worth
    return chosen


def bot(game: type[Game], name: str, *, talk: Rule | None = None, aim: Rule | None = None) -> Callable[[Rule], Bot]:
    """Declares `rule(view, hand, legal) -> move` a bot for a game and its variants.

    `talk(view, hand) -> remark` lets it speak before each of its moves; 0 is silence.
    With `aim(view, seat) -> number` it is a trained bot. Its rule then gives the moves that it allows, as a habit does,
    and a policy that has learned to make the aim large chooses among them.
    """
    return lambda rule: Bot(game, name, rule, talk, aim)


def python_bot(game: type[Game], name: str) -> Callable[[Callable[..., Any]], PythonBot]:
    """Declares `function(view) -> move`, in ordinary Python, a bot for a game and its variants."""
    return lambda function: PythonBot(game, name, function)


def habit(game: type[Game], name: str) -> Callable[[Rule], Habit]:
    """Declares `rule(view, hand, legal) -> moves` a habit. Where it allows nothing, every legal move stays open."""
    return lambda rule: Habit(game, name, rule)


def adviser(game: type[Game], name: str) -> Callable[[Rule], Adviser]:
    """Declares a rule that `expert` consults: see `Adviser`."""
    return lambda rule: Adviser(game, name, rule)


def feature(game: type[Game], name: str, values: int) -> Callable[[Rule], Feature]:
    """Declares `rule(view, hand, move) -> number` a feature. A number below 0, or from `values` on, counts as the
    nearest that is not."""
    if not isinstance(values, int) or not 2 <= values <= MAX_FEATURE_VALUES:
        raise InputError(f"a feature has 2 to {MAX_FEATURE_VALUES} values, not {brief(values)}")
    return lambda rule: Feature(game, name, rule, values)


@dataclass(frozen=True)
class GameDefinition:
    """A game, with the strategies that are compiled along with it."""

    game: type[Game]
    bots: tuple[Bot, ...]
    habits: tuple[Habit, ...]
    advisers: tuple[Adviser, ...]
    features: tuple[Feature, ...]
    built_in: bool  # nothing that is compiled comes from a plugin, so the package's own source says what it compiles to
    python_bots: tuple[PythonBot, ...] = ()
    trained_bots: tuple[Bot, ...] = ()  # those with an aim, which `bots` leaves out

    def __post_init__(self) -> None:
        if self.game._mistake:
            raise InputError(self.game._mistake)

    @property
    def strategies(self) -> tuple[Strategy, ...]:
        """The strategies that are compiled."""
        return *self.bots, *self.trained_bots, *self.habits, *self.advisers, *self.features

    @property
    def checked(self) -> bool:
        """Whether the engine watches for illegal moves and endless deals. Our own games are tested instead."""
        return not self.built_in

    @property
    def hints_hold(self) -> bool:
        """Whether the hints for speed may be believed. A variant may have changed the rules behind them."""
        return self.built_in

    @property
    def bots_use_luck(self) -> bool:
        """Whether any bot but `random` may read `luck`. Ours do not, and are spared the random bits."""
        return not self.built_in

    def adviser(self, name: str) -> Rule | None:
        return next((found.rule for found in self.advisers if found.name == name), None)

    def bot_number(self, name: str) -> int:
        """Gives the engine's number for a bot; 0, which plays at random, if there is none of that name."""
        return next((number for number, found in enumerate(self.bots, 1) if found.name == name), 0)

    @property
    def numbered_bots(self) -> tuple[tuple[int, Bot], ...]:
        return tuple(enumerate(self.bots + self.trained_bots, 1))

    def aiming_as(self, bot: Bot) -> "GameDefinition":
        """Gives the definition in which a trained bot's aim is everybody's."""
        assert bot.aim
        return replace(self, advisers=(Adviser(self.game, "aim", bot.aim), *self.advisers))
