"""`replay`: what happened in that one?"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.commands.request import Flags, request
from simcards.commands.result import Result, frame
from simcards.experiments.replay import Played, played_games, story_of
from simcards.formats.records import record_of
from simcards.present import replay as show
from simcards.run.referee import move_text
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class ReplayedGame:
    played: Played

    def record(self) -> JsonObject:
        return record_of(self.played.setup, self.played.number, self.played.deals)

    def story(self) -> str:
        return show.as_text(story_of(self.played))

    def moves(self) -> Iterator[JsonObject]:
        played = self.played
        for place, deal in enumerate(played.deals):
            for move in deal.moves:
                yield {
                    "number": played.number,
                    "deal_of_match": place,
                    "seat": move.seat,
                    "choices": move.choices,
                    "move": move_text(played.setup.edition.game, move.decision, move.bit),
                }


def replayed(game: str, bots: str | Sequence[str], flags: Flags) -> Iterator[ReplayedGame]:
    """The games one at a time, so that the command line can print any number of them."""
    asked = request(game, flags, bots)
    return map(ReplayedGame, played_games(asked.setup, asked.numbers(1), asked.schedule))


@dataclass(frozen=True, repr=False)
class ReplayResult(Result):
    _games: list[ReplayedGame]

    @property
    def records(self) -> list[JsonObject]:
        """As `check` reads them."""
        return [game.record() for game in self._games]

    @property
    def moves(self) -> "pl.DataFrame":
        """A row a move."""
        return frame(move for game in self._games for move in game.moves())

    def to_dict(self) -> list[JsonObject]:
        return self.records

    def to_json(self) -> str:
        return "\n".join(map(json.dumps, self.records))

    def __str__(self) -> str:
        return "\n\n".join(game.story() for game in self._games)


def replay(game: str, *, bots: str | Sequence[str] = "random", **flags: Unpack[Flags]) -> ReplayResult:
    """The very games that `simulate` counts with the same arguments; one, unless more are asked for."""
    return ReplayResult(list(replayed(game, bots, flags)))
