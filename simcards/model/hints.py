"""Facts about a game that the engine cannot work out for itself, and that let it compile faster code.

A game states them by calling `hints`. The `reveal_*` functions are ready-made values for its `reveal` argument.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

from simcards.model.decisions import Moves
from simcards.model.game import Game
from simcards.model.tricks import TrickGame

AnyGame = TypeVar("AnyGame", bound=Game)


def hints(
    game: type[AnyGame],
    *,
    reveal: Callable[[AnyGame, Moves], None] | None = None,
    round_start: Mapping[str, int | str] | None = None,
    opening: tuple[str, ...] = (),
    after_round: str = "",
    detour: str = "",
    most_out: int | None = None,
) -> None:
    """Tells the engine what it cannot see for itself about a game and its variants.

    A *round* is one move by each player, such as a trick. All hints but `reveal` are ignored in a plugin's game.

    reveal: a faster function that notes which cards a move shows its player to lack. It replaces `Game.reveal`, so it
        must find exactly the same. A variant with another `legal` does not inherit it.
    round_start: fields that have the same value at the start of every round, with those values.
    opening: the kinds of decision that come before the first round, in their order.
    after_round: a kind of decision that can come between two rounds.
    detour: the name of a property that is true while the rest of the deal is `play` moves, but not in rounds.
        During it, a built-in rule-based bot must not read a field that is updated only under `if self.watching`.
    most_out: the most seats that ever sit out at once. A variant inherits neither this nor `opening`.
    """
    if reveal is not None:
        game.reveal = reveal  # type: ignore[method-assign, assignment]
    game.round_start = (*game.round_start, *(round_start or {}).items())
    game._opening = opening  # type: ignore[attr-defined]
    game._most_out = most_out  # type: ignore[attr-defined]
    game.after_round = after_round or game.after_round
    game._detour = detour or game._detour


def opening_of(game: type[Game]) -> tuple[str, ...]:
    return tuple(vars(game).get("_opening", ()))


def has_detour(game: type[Game]) -> bool:
    return bool(game._detour) or game.on_detour is not Game.on_detour


def reveal_nothing(game: Game, move: Moves) -> None:
    """Reveals nothing, as suits a game in which any card may always be played."""


def reveal_void(game: TrickGame, move: Moves) -> None:
    """Reveals that whoever does not follow suit has none, as in plain tricks."""
    game.lacks[game.turn] |= 0 if move & game.led else game.led


def reveal_ranked(game: Game, move: Moves) -> None:
    """Reveals that a player has no card of a better class than the one played.

    This suits a `legal` that ranks the cards in up to three classes, and allows only the best class that is held.
    """
    if game.decision != "play":
        return
    possible = game.cards & ~game.played
    for _ in range(2):
        due = game.legal(possible)
        if not due & move:
            game.lacks[game.turn] |= due
            possible &= ~due
