"""All that it takes to present a run, as plain data. A stored run keeps it, so it opens even without its plugin."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from simcards.model.columns import measures
from simcards.model.measures import Measure
from simcards.model.options import Unit
from simcards.run.setup import PLURAL, Setup, make_setup
from simcards.support.errors import InputError
from simcards.support.json_types import Json, JsonObject

Kind = TypeVar("Kind")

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
    header: dict[str, Any]  # what every result says about itself
    title: str
    bots: tuple[str, ...]
    low_wins: bool
    measures: tuple[Measure, ...]
    score_range: tuple[int, int] | None = None  # as the game declares it for one deal, if that is known

    @property
    def players(self) -> int:
        return len(self.bots)

    @property
    def unit(self) -> str:
        return _entry(self.header, "unit", str)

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
        return Description(
            header,
            _entry(data, "title", str),
            tuple(bots),
            bool(data["low_wins"]),
            tuple(map(_measure, _items(data["measures"], "measures", dict))),
            _score_range(data["score_range"]) if "score_range" in data else _built_in_range(data),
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


def _built_in_range(data: Mapping[str, Json]) -> tuple[int, int] | None:
    """An older run did not store its range, but a built-in game can still tell it."""
    if data.get("plugins"):
        return None
    unit: Unit = "match" if data["unit"] == "match" else "deal"
    try:
        setup = make_setup(data["game"], unit=unit, players=data["players"], rules=_entry(data, "rules", dict))
    except InputError:
        return None
    return setup.score_range()


def describe(setup: Setup, numbers: range) -> Description:
    game = setup.edition.game
    header = setup.header(len(numbers), numbers.start)
    measured = measures(game, setup.in_match)
    return Description(header, setup.title, setup.bots, game.low_wins, measured, _score_range(setup.score_range()))
