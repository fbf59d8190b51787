"""`verify`: does this game keep the engine's contract?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from simcards.analyses.verify import suite
from simcards.analyses.verify.suite import Verification, verify_game
from simcards.commands.request import Flags, request
from simcards.present.blocks import Block
from simcards.present.result import Result, frame
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

USUAL_DEALS = 200


@dataclass(frozen=True, repr=False)
class VerifyResult(Result):
    _found: Verification

    @property
    def passed(self) -> bool:
        return self._found.passed

    @property
    def checks(self) -> "pl.DataFrame":
        return frame(suite.checks_json(self._found))

    def to_dict(self) -> JsonObject:
        return suite.as_json(self._found)

    def _blocks(self) -> list[Block]:
        return suite.as_blocks(self._found)


def verify(game: str, **flags: Unpack[Flags]) -> VerifyResult:
    """Runs the contract suite: for each number of players and each choice of option, unless they are given."""
    asked = request(game, flags)
    vary_players = flags.get("players") is None and not asked.setup.hands
    return VerifyResult(verify_game(asked.setup, asked.numbers(USUAL_DEALS), vary_players))
