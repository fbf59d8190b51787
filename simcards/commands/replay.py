"""`replay`: what happened in that one?"""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.counts import usual_count
from simcards.analyses.replay.replay import Played, played_game, played_games, story_of
from simcards.catalog.referee import move_text
from simcards.catalog.setup import Bots
from simcards.commands.request import Flags, Request, count_of, request
from simcards.present import text
from simcards.present.blocks import Block, as_text
from simcards.present.result import Result, frame
from simcards.records.reading import record_of
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class ReplayedGame:
    played: Played

    def record(self) -> JsonObject:
        return record_of(self.played.setup, self.played.number, self.played.deals)

    def story(self) -> str:
        return as_text(story_of(self.played))

    def moves(self) -> Iterator[JsonObject]:
        played = self.played
        for place, deal in enumerate(played.deals):
            for move in deal.moves:
                yield {
                    "number": played.number,
                    "deal_of_match": place,
                    "seat": move.seat,
                    "choices": move.choices,
                    "move": move_text(played.setup.definition.game, move.decision, move.bit),
                }


def _kept_games(asked: Request, where: str) -> Iterator[Played]:
    """Yields the games that `where` keeps. Without a count, that is the first that a usual run would keep."""
    from simcards.analyses.simulate.questions import kept_numbers
    from simcards.query import parse_condition, setup_columns

    setup, numbers = asked.setup, asked.numbers(usual_count([asked.setup]))
    condition = parse_condition("--where", where, setup_columns(setup))
    most = count_of(asked.flags, setup.unit) or 1
    number = None
    for number in islice(kept_numbers(setup, condition, numbers, asked.schedule), most):
        yield played_game(setup, number)
    if number is None:
        log.warning(f"--where keeps none of {text.games(len(numbers), setup.unit)}. Try more with --{setup.units}.")


def replayed(game: str, bots: Bots, where: str | None, flags: Flags) -> Iterator[ReplayedGame]:
    """Yields the games one at a time, so that the command line can print any number of them."""
    asked = request(game, flags, bots)
    if where is not None:
        return map(ReplayedGame, _kept_games(asked, where))
    return map(ReplayedGame, played_games(asked.setup, asked.numbers(1), asked.schedule))


@dataclass(frozen=True, repr=False)
class ReplayResult(Result):
    _games: list[ReplayedGame]

    @property
    def records(self) -> list[JsonObject]:
        """The games as records, which `check` reads."""
        return [game.record() for game in self._games]

    @property
    def moves(self) -> "pl.DataFrame":
        """A table with a row for each move."""
        return frame(move for game in self._games for move in game.moves())

    def to_dict(self) -> list[JsonObject]:
        return self.records

    def to_json(self) -> str:
        return "\n".join(map(json.dumps, self.records))

    def _blocks(self) -> list[Block]:
        return [block for game in self._games for block in story_of(game.played)]


def replay(game: str, *, bots: Bots = "random", where: str | None = None, **flags: Unpack[Flags]) -> ReplayResult:
    """The very games that `simulate` counts with the same arguments; one, unless more are asked for."""
    return ReplayResult(list(replayed(game, bots, where, flags)))
