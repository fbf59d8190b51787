"""`verify`: does this game keep the engine's contract?"""

from typing import Unpack

from simcards.analyses.verify.suite import VerifyResult, verify_game
from simcards.commands.request import Flags, request

USUAL_DEALS = 200


def verify(game: str, **flags: Unpack[Flags]) -> VerifyResult:
    """Runs the contract suite: for each number of players and each choice of option, unless they are given."""
    asked = request(game, flags)
    vary_players = flags.get("players") is None and not asked.setup.hands
    return verify_game(asked.setup, asked.numbers(USUAL_DEALS), vary_players)
