"""All that it takes to present a run, as plain data. A stored run keeps it, so it opens even without its plugin."""

from dataclasses import asdict, dataclass
from typing import Any

from simcards.model.columns import measures
from simcards.model.measures import Measure
from simcards.run.setup import Setup

_HEADER = {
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
    header: dict[str, Any]
    title: str
    bots: tuple[str, ...]
    low_wins: bool
    measures: tuple[Measure, ...]

    def to_dict(self) -> dict[str, Any]:
        shown = {"title": self.title, "bots": self.bots, "low_wins": self.low_wins}
        return self.header | shown | {"measures": [asdict(measure) for measure in self.measures]}

    @staticmethod
    def from_dict(data: dict[str, Any]) -> "Description":
        for key, kind in _HEADER.items():
            if not isinstance(data[key], kind):
                raise TypeError(f"`{key}` is not of type {kind.__name__}")
        if len(data["bots"]) != data["players"] or data["unit"] not in ("deal", "match"):
            raise ValueError("its bots, players and unit do not agree")
        header = {key: data[key] for key in (*_HEADER, "hands") if key in data}
        found = tuple(Measure(**item | {"when": item["when"] and tuple(item["when"])}) for item in data["measures"])
        return Description(header, data["title"], tuple(data["bots"]), data["low_wins"], found)


def describe(setup: Setup, numbers: range) -> Description:
    game = setup.edition.game
    header = setup.header(len(numbers), numbers.start)
    return Description(header, setup.title, setup.bots, game.low_wins, measures(game, setup.in_match))
