"""The figures that a player of a game would ask for, each a ratio of two sums over the facts of many deals."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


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

    def terms(self, deal: object, seats: Iterable[int], pooled: frozenset[str]) -> tuple[int, int]:
        """What one deal adds above and below the line. `pooled` names the facts that have a value for each seat.

        The engine compiles this. Given Polars expressions for its facts, it gives the same for stored rows.
        """
        top, bottom = 0, 0
        for seat in seats if pooled else (0,):
            counts = 1 if self.when is None else (_fact(deal, self.when[0], seat, pooled) == self.when[1]) * 1
            top = top + counts * _fact(deal, self.of, seat, pooled)
            bottom = bottom + (counts if self.of else 1) * _fact(deal, self.per, seat, pooled)
        return top, bottom


def _fact(deal: object, name: str, seat: int, pooled: frozenset[str]) -> int:
    """A fact that the measure leaves out counts as 1."""
    if not name:
        return 1
    return getattr(deal, name)[seat] if name in pooled else getattr(deal, name)


def shares(section: str, fact: str, labels: Mapping[str, str] | tuple[str, ...]) -> tuple[Measure, ...]:
    """Measures of how often a fact holds each of these words. A mapping gives each word a label of its own."""
    named = labels if isinstance(labels, Mapping) else {word: word for word in labels}
    return tuple(Measure(section, label, when=(fact, word), percent=True) for word, label in named.items())
