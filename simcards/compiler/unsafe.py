"""What only the engine needs from the compiler: lanes, raw memory and calls. None of it runs as plain Python.

A *struct* is an instance of a class with fields, such as the game, which compiled code keeps in a block of memory.
"""

from collections.abc import Callable
from typing import NoReturn, TypeVar

from simcards.model.fields import primitive

State = TypeVar("State")


def _compiled_only() -> NoReturn:
    raise TypeError("this function exists only in compiled code")


@primitive
def lane() -> int:
    """This lane's number."""
    _compiled_only()


@primitive
def width() -> int:
    """The number of lanes."""
    _compiled_only()


@primitive
def anywhere(condition: object) -> bool:
    """Whether the condition holds in any lane that is switched on."""
    _compiled_only()


@primitive
def lanes_with(condition: object) -> int:
    """In how many of the lanes that are switched on the condition holds."""
    _compiled_only()


@primitive
def load(address: int) -> int:
    """The int64 at an address, which another thread may be changing."""
    _compiled_only()


@primitive
def store(address: int, index: int, value: int) -> None:
    """Sets one int64 of an array."""
    _compiled_only()


@primitive
def store_adjacent(address: int, index: int, value: int) -> None:
    """A faster `store`, for when each lane's index is one more than that of the lane before."""
    _compiled_only()


@primitive
def call(address: int, *structs: object) -> int:
    """Calls a C function on the addresses of structs. For the scalar path only."""
    _compiled_only()


@primitive
def run(routine: Callable[..., None], *structs: object) -> None:
    """Calls a routine of the same kernel, without inlining it. It runs with all lanes switched on."""
    _compiled_only()


@primitive
def scratch(struct: State) -> State:
    """Unset memory for another such struct. The lanes that are switched off here write to it too, which is faster."""
    _compiled_only()


@primitive
def single(like: State, address: int) -> State:
    """The one-lane struct at an address, read as the same in every lane."""
    _compiled_only()


@primitive
def view_of(game: State, deaf: object) -> State:
    """The game as a bot may see it. A rule that reads a secret through this view does not compile."""
    _compiled_only()


@primitive
def given(game: State, name: str, value: object) -> State:
    """The game with an attribute taken to be this constant, so that the code for its other values is compiled away."""
    _compiled_only()


@primitive
def for_players(game: State, players: int) -> State:
    """The game with its number of players, which must be this constant, known to the compiler."""
    _compiled_only()
