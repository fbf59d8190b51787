"""All that it takes to present a run, as plain data. A stored run keeps it, so it opens even without its plugin."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TypeVar

from simcards.catalog.setup import PLURAL, Setup, make_setup
from simcards.model.columns import measures
from simcards.model.fields import Measure
from simcards.model.game import Game
from simcards.model.options import Unit
from simcards.support.errors import InputError
from simcards.support.json_types import Json, JsonObject

Kind = TypeVar("Kind")
Side = tuple[int, ...]  # the seats of some partners, or a single seat

# The built-in games at the time when stored runs did not yet say whose game made them.
FIRST_GAMES = ("bugami", "collusion", "gooseberry", "hearts", "mismatch", "nogas")

_HEADER_KINDS = {
    "schema": int,
    "game": str,
    "players": int,
    "rules": dict,
    "unit": str,
    "count": int,
    "seed": int,
    "start": int,
}


@dataclass(frozen=True)
class Description:
    header: JsonObject  # what every result says about itself
    title: str
    bots: tuple[str, ...]
    low_wins: bool
    measures: tuple[Measure, ...]
    score_range: tuple[int, int] | None = None  # as the game declares it for one deal, if that is known
    fixed_sides: tuple[Side, ...] = ()  # none in a run that was stored before there were sides
    adds_scores: bool = False  # a match's total is known to be the sum of its deals' scores

    @property
    def game(self) -> str:
        return _entry(self.header, "game", str)

    @property
    def rules(self) -> JsonObject:
        return _entry(self.header, "rules", dict)

    @property
    def hands(self) -> dict[str, list[str]]:
        """The cards that seats always hold, by seat."""
        return _entry(self.header, "hands", dict) if "hands" in self.header else {}

    @property
    def start(self) -> int:
        """The number of the first game."""
        return _entry(self.header, "start", int)

    @property
    def sides(self) -> tuple[Side, ...]:
        return self.fixed_sides or tuple((seat,) for seat in range(self.players))

    @property
    def score_limits(self) -> tuple[float, float]:
        """Of a seat's score in a deal, or of its total in a match, which may have any number of deals."""
        if self.score_range is None or (self.unit == "match" and not self.adds_scores):
            return -math.inf, math.inf
        least, most = self.score_range
        if self.unit == "deal":
            return least, most
        return (least if least >= 0 else -math.inf), (most if most <= 0 else math.inf)

    @property
    def players(self) -> int:
        return len(self.bots)

    @property
    def unit(self) -> Unit:
        return "match" if self.header["unit"] == "match" else "deal"

    @property
    def count(self) -> int:
        """How many games the run was asked to play."""
        return _entry(self.header, "count", int)

    def to_dict(self) -> JsonObject:
        return self.header | {
            "title": self.title,
            "bots": self.bots,
            "low_wins": self.low_wins,
            "measures": [asdict(measure) for measure in self.measures],
            "score_range": self.score_range,
            "sides": self.sides,
            "adds_scores": self.adds_scores,
        }

    @staticmethod
    def from_dict(data: Mapping[str, Json]) -> "Description":
        """From parsed JSON. Damaged data raises a KeyError, a TypeError or a ValueError."""
        header: JsonObject = {key: _entry(data, key, kind) for key, kind in _HEADER_KINDS.items()}
        if "hands" in data:
            header["hands"] = {seat: _items(held, "hands", str) for seat, held in _entry(data, "hands", dict).items()}
        bots = _items(data["bots"], "bots", str)
        if len(bots) != header["players"] or header["unit"] not in PLURAL:
            raise ValueError("its bots, players and unit do not agree")
        declared = data if "score_range" in data else _as_a_built_in_game_declares(data)
        return Description(
            header,
            _entry(data, "title", str),
            tuple(bots),
            bool(data["low_wins"]),
            tuple(map(_measure, _items(data["measures"], "measures", dict))),
            _score_range(declared.get("score_range")),
            _sides(data["sides"], len(bots)) if "sides" in data else (),
            declared.get("adds_scores") is True,
        )


def _entry(data: Mapping[str, Json], key: str, kind: type[Kind]) -> Kind:
    value = data[key]
    if not isinstance(value, kind):
        raise TypeError(f"`{key}` is not of type {kind.__name__}")
    return value


def _items(values: object, key: str, kind: type[Kind]) -> list[Kind]:
    if not isinstance(values, list | tuple) or not all(isinstance(value, kind) for value in values):
        raise TypeError(f"`{key}` is not a list of {kind.__name__}")
    return list(values)


def _measure(data: Mapping[str, Json]) -> Measure:
    section, label, of, per, unit = (_entry(data, key, str) for key in ("section", "label", "of", "per", "unit"))
    return Measure(section, label, of, per, _condition(data["when"]), percent=bool(data["percent"]), unit=unit)


def _condition(stored: Json) -> tuple[str, int | str] | None:
    match stored:
        case None:
            return None
        case [str(fact), int(value) | str(value)]:
            return fact, value
    raise TypeError("`when` is not a fact and its value")


def _score_range(declared: Json) -> tuple[int, int] | None:
    """A range that is not two whole numbers in order is of no use to an interval."""
    match declared:
        case [int(least), int(most)] if least <= most:
            return least, most
    return None


def _sides(stored: Json, players: int) -> tuple[Side, ...]:
    sides = tuple(tuple(_items(side, "sides", int)) for side in _items(stored, "sides", list))
    if not all(sides) or sorted(seat for side in sides for seat in side) != list(range(players)):
        raise ValueError("its `sides` do not hold each seat once")
    return sides


def _as_a_built_in_game_declares(data: Mapping[str, Json]) -> JsonObject:
    """A run of the first release did not store its range, but a game that we shipped then can still tell it."""
    if data.get("plugins") or data["game"] not in FIRST_GAMES:
        return {}
    unit: Unit = "match" if data["unit"] == "match" else "deal"
    try:
        setup = make_setup(data["game"], unit=unit, players=data["players"], rules=_entry(data, "rules", dict))
    except InputError:
        return {}
    return describe(setup).to_dict()


def describe(setup: Setup, numbers: range = range(0)) -> Description:
    game = setup.definition.game
    return Description(
        header=setup.header(len(numbers), numbers.start),
        title=setup.title,
        bots=setup.bots,
        low_wins=game.low_wins,
        measures=measures(game, setup.in_match),
        score_range=_score_range(setup.score_range()),
        fixed_sides=setup.sides,
        adds_scores=game.settle is Game.settle,
    )
