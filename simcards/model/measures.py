"""The figures that a player of a game would ask for, each a ratio of two sums over the facts of many deals."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Measure:
    """The sum of the fact `of` over the sum of the fact `per`, counting only where the fact `when[0]` is `when[1]`.

    Without `per` it is a mean. Without `of` it is the share of all cases that `when` holds for.
    If any of the facts has a value for each seat, the seats are pooled.
    """

    section: str
    label: str
    of: str = ""
    per: str = ""
    when: tuple[str, int | str] | None = None
    percent: bool = False
    unit: str = ""  # for the axis of a plot

    @property
    def facts(self) -> tuple[str, ...]:
        return tuple(name for name in (self.of, self.per, self.when[0] if self.when else "") if name)

    def terms(self, deal: Any, pooled: frozenset[str]) -> tuple[Any, Any]:
        """What one deal adds above and below the line. `deal` is a game in the engine, or columns of stored rows;
        `pooled` names those of the facts that have a value for each seat."""
        top, bottom = 0, 0
        for seat in deal.seats if pooled else (0,):
            counts = 1 if self.when is None else (_fact(deal, self.when[0], seat, pooled) == self.when[1]) * 1
            top = top + counts * _fact(deal, self.of, seat, pooled)
            bottom = bottom + (counts if self.of else 1) * _fact(deal, self.per, seat, pooled)
        return top, bottom


def _fact(deal: Any, name: str, seat: int, pooled: frozenset[str]) -> Any:
    if not name:
        return 1
    return getattr(deal, name)[seat] if name in pooled else getattr(deal, name)


def shares(section: str, fact: str, labels: dict[Any, str] | tuple[str, ...]) -> tuple[Measure, ...]:
    """How often a fact has each of its values."""
    named = labels if isinstance(labels, dict) else {label: label for label in labels}
    return tuple(Measure(section, label, when=(fact, value), percent=True) for value, label in named.items())
