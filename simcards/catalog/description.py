"""All that it takes to present a run, as plain data. A stored run keeps it, so it opens even without its plugin."""

import contextlib
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from simcards.catalog.setup import EARLIER_AIM, Aim, Setup, make_setup
from simcards.model.columns import measures
from simcards.model.fields import Measure
from simcards.model.game import Game
from simcards.model.options import Unit, Value
from simcards.support.errors import InputError
from simcards.support.json_types import Json, JsonObject, read_dataclass

Side = tuple[int, ...]  # the seats of some partners, or a single seat

# The built-in games at the time when stored runs did not yet say whose game made them.
FIRST_GAMES = ("bugami", "collusion", "gooseberry", "hearts", "mismatch", "nogas")

_HEADER = ("schema", "game", "players", "rules", "unit", "count", "seed", "start", "aim", "per", "hands")


@dataclass(frozen=True)
class Description:
    """A run's request, and what its game declares about scores and sides."""

    schema: int
    game: str
    players: int
    rules: dict[str, Value]
    unit: Unit
    count: int  # of the games that the run was asked to play
    seed: int
    start: int  # the number of the first game
    aim: Aim
    title: str
    bots: tuple[str, ...]
    low_wins: bool
    measures: tuple[Measure, ...]
    score_range: tuple[int, int] | None  # as the game declares it for one deal, if that is known
    sides: tuple[Side, ...]
    adds_scores: bool = False  # a match's total is known to be the sum of its deals' scores
    hands: dict[str, list[str]] | None = None  # the cards that seats always hold, by seat
    per: Unit | None = None  # "deal" if matches have a row for each deal

    @property
    def row_unit(self) -> Unit:
        return self.per or self.unit

    @property
    def is_cooperative(self) -> bool:
        return len(self.sides) == 1

    @property
    def header(self) -> JsonObject:
        """The keys that every result's JSON starts with."""
        return {key: getattr(self, key) for key in _HEADER if getattr(self, key) is not None}

    @property
    def score_limits(self) -> tuple[float, float]:
        """The limits of a seat's score in a deal, or of its total in a match, which may have any number of deals."""
        if self.score_range is None or (self.row_unit == "match" and not self.adds_scores):
            return -math.inf, math.inf
        least, most = self.score_range
        if self.row_unit == "deal":
            return least, most
        return (least if least >= 0 else -math.inf), (most if most <= 0 else math.inf)

    def to_dict(self) -> JsonObject:
        return self.header | {key: value for key, value in asdict(self).items() if key not in _HEADER}

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "Description":
        """Reads parsed JSON. Damaged data raises a KeyError, a TypeError or a ValueError."""
        declared = data if "score_range" in data else _as_a_built_in_game_declares(data)
        each_alone = [[seat] for seat, _ in enumerate(data["bots"])]  # for a run from before there were sides
        scores = {
            "score_range": _score_range(declared.get("score_range")),
            "adds_scores": declared.get("adds_scores") is True,
        }
        about = read_dataclass(Description, {"sides": each_alone, "aim": EARLIER_AIM, **data, **scores})
        if len(about.bots) != about.players:
            raise ValueError("its bots and players do not agree")
        if not all(about.sides) or sorted(chain(*about.sides)) != list(range(about.players)):
            raise ValueError("its `sides` do not hold each seat once")
        return about


def _score_range(declared: Json) -> tuple[int, int] | None:
    """Returns a declared range if it is two whole numbers in order. Any other is of no use to an interval."""
    match declared:
        case [int(least), int(most)] if least <= most:
            return least, most
    return None


def _as_a_built_in_game_declares(data: Mapping[str, Any]) -> JsonObject:
    """Describes a run that did not store its range, as those of the first release did not, if its game is ours."""
    if not data.get("plugins") and data["game"] in FIRST_GAMES:
        with contextlib.suppress(InputError):
            setup = make_setup(data["game"], unit=data["unit"], players=data["players"], rules=data["rules"])
            return describe(setup).to_dict()
    return {}


def describe(setup: Setup, numbers: range = range(0)) -> Description:
    game = setup.definition.game
    header: dict[str, Any] = setup.header(len(numbers), numbers.start)
    return Description(
        **header,
        title=setup.title,
        bots=setup.bots,
        low_wins=game.low_wins,
        measures=measures(game, setup.row_unit == "match"),
        score_range=_score_range(setup.score_range()),
        sides=setup.sides,
        adds_scores=game.settle is Game.settle,
    )
