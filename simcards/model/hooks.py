"""Where a game's narrator, table talk and hints for speed are attached to it.

None of this is a rule, so designers declare it beside their class: see `narration`, `talk` and `hints`. A plugin may
also override these members in the class itself, and call them through `super()`.
"""

from collections.abc import Callable
from typing import ClassVar, Protocol, Self

from simcards.model.cards import Cards
from simcards.model.decisions import Moves, Seat


class Narrating(Protocol):
    """What `narration.Narrator` does."""

    def objection(self, move: Moves, hand: Cards) -> str: ...
    def heading(self) -> str: ...
    def outcome(self, move: Moves, before: object) -> str | None: ...
    def trick(self) -> str: ...
    def score(self, seat: Seat) -> str: ...
    def resume_match(self, open_moves: list[str] | None, made: list[str]) -> None: ...


class Hooks:
    _narrator: ClassVar[Callable[["Hooks"], Narrating]]
    _explained: ClassVar[frozenset[str]] = frozenset()  # fields whose changes a replay need not show

    round_start: ClassVar[tuple[tuple[str, int | str], ...]] = ()
    after_round: ClassVar[str] = ""
    _detour: ClassVar[str] = ""

    @property
    def on_detour(self) -> bool:
        return getattr(self, self._detour) if self._detour else False

    def hear(self, remark: int) -> None:
        pass

    def wording(self, remark: int) -> str:
        return str(remark)

    def objection(self, move: Moves, hand: Cards) -> str:
        return type(self)._narrator(self).objection(move, hand)

    def heading(self) -> str:
        return type(self)._narrator(self).heading()

    def explain_move(self, move: Moves, before: Self) -> str | None:
        return type(self)._narrator(self).outcome(move, before)

    def explain_trick(self) -> str:
        return type(self)._narrator(self).trick()

    def explain_score(self, seat: Seat) -> str:
        return type(self)._narrator(self).score(seat)

    def resume_match(self, open_moves: list[str] | None, made: list[str]) -> None:
        type(self)._narrator(self).resume_match(open_moves, made)
