"""What only the engine needs from the compiler: lanes, raw memory and calls. Hardly any of it runs as plain Python.

A *struct* is an instance of a class with fields, such as the game, which compiled code keeps in a block of memory.
"""

from collections.abc import Callable
from typing import NoReturn, TypeVar

from simcards.compiler.words import code_of
from simcards.model.fields import primitive

State = TypeVar("State")


def compiled_only() -> NoReturn:
    raise TypeError("this function exists only in compiled code")


@primitive
def lane() -> int:
    """This lane's number."""
    compiled_only()


@primitive
def width() -> int:
    """The number of lanes."""
    compiled_only()


@primitive
def anywhere(condition: object) -> bool:
    """Whether the condition holds in any lane that is switched on."""
    compiled_only()


@primitive
def lanes_with(condition: object) -> int:
    """In how many of the lanes that are switched on the condition holds."""
    compiled_only()


@primitive
def seldom() -> None:
    """Says that the branch it stands in is seldom taken, so that it is jumped over however short it is."""


@primitive
def load(address: int) -> int:
    """The int64 at an address, which another thread may be changing."""
    compiled_only()


@primitive
def store(address: int, index: int, value: int) -> None:
    """Sets one int64 of an array."""
    compiled_only()


@primitive
def store_adjacent(address: int, index: int, value: int) -> None:
    """A faster `store`, for when each lane's index is one more than that of the lane before."""
    compiled_only()


@primitive
def call(address: int, *structs: object) -> int:
    """Calls a C function on the addresses of structs, and then of the settings. All lanes share one call."""
    compiled_only()


@primitive
def run(routine: Callable[..., None], *structs: object) -> None:
    """Calls a routine of the same kernel, without inlining it. It runs with all lanes switched on."""
    compiled_only()


@primitive
def leave() -> None:
    """Ends the routine in all lanes, if any gets here."""
    compiled_only()


@primitive
def scratch(struct: State) -> State:
    """A copy. The lanes that are switched off here write to it too, which is faster."""
    compiled_only()


@primitive
def is_changed(struct: object, name: str) -> bool:
    """False for a field of a `scratch` copy that none of the code before this writes."""
    compiled_only()


@primitive
def sketch(struct: State) -> State:
    """As `scratch`, but unset. Each field lies apart, so that those which nothing reads cost nothing. It has no
    address."""
    compiled_only()


@primitive
def struct_at(kind: type[State], address: int) -> State:
    """For the scalar path only. The address must be sound even where a branch around it is not taken."""
    compiled_only()


@primitive
def dump(struct: object, address: int) -> None:
    """Copies a struct's memory to an address. For the scalar path only."""
    compiled_only()


@primitive
def slot_of(value: int | str) -> int:
    """What a field holds in memory for a number or a word."""
    return code_of(value) if isinstance(value, str) else int(value)


@primitive
def not_negative(number: int) -> int:
    """The same number, on the promise that it is not negative. That can allow quicker instructions."""
    return number


@primitive
def single(like: State, address: int) -> State:
    """The one-lane struct at an address, read as the same in every lane."""
    compiled_only()


@primitive
def view_of(game: State, deaf: object) -> State:
    """The game as a bot may see it. A rule that reads a secret through this view does not compile."""
    compiled_only()


@primitive
def given(game: State, name: str, value: object) -> State:
    """The game with an attribute taken to be this constant, so that the code for its other values is compiled away."""
    compiled_only()


@primitive
def for_players(game: State, players: int) -> State:
    """The game with its number of players, which must be this constant, known to the compiler."""
    compiled_only()
