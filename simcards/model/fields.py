"""Fields, which hold a game's state, and the measures that are summed from them.

In Python a field is an attribute. In compiled code it is a slot in a block of memory, which `layout` describes.
"""

import dataclasses
import re
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from inspect import get_annotations
from typing import Annotated, Any, TypeVar, cast

from simcards.model.bits import shift_up
from simcards.model.cards import Cards

MAX_SEATS = 10
SET_TYPES = "(Cards|Moves)"  # as a pattern for `is_annotated`

Function = TypeVar("Function", bound=Callable[..., object])
Kind = TypeVar("Kind")


def by_class(function: Function) -> Function:
    """Memoises a function of a class, keeping its signature for mypy. The bound lets plugins' old classes be freed."""
    return cast(Function, lru_cache(512)(function))


def declaring_line() -> str:
    """Gives `file:line` of the nearest caller outside this package."""
    frames = traceback.walk_stack(None)
    frame, line = next(call for call in frames if call[0].f_globals.get("__package__") != __package__)
    return f"{frame.f_code.co_filename}:{line}"


@dataclass(frozen=True, kw_only=True)
class Member:
    """A field or an option, as the class of a game declares it."""

    role: str = ""  # see `roles`
    place: str = dataclasses.field(default_factory=declaring_line, compare=False, repr=False)


@dataclass(frozen=True)
class Field(Member):
    size: int | None = None  # None for a single number
    by_seat: bool = False
    secret: bool = False
    talk: bool = False
    lasts_match: bool = False
    fact: str = ""
    labels: tuple[str, ...] = ()
    fixed_sides: tuple[int, ...] = ()

    def blank(self, players: int) -> int | list[int]:
        """Gives its value in Python at the start."""
        if self.size is None:
            return 0
        return [0] * (players if self.by_seat else self.size)


# A declaration stands in a class where an instance has a value, so to a type checker it must pass for any type.
Declaration = Any


def field(
    *, secret: bool = False, talk: bool = False, lasts_match: bool = False, fact: str = "", labels: tuple[str, ...] = ()
) -> Declaration:
    """Declares one number (or word) of a game's state. It is 0 when a deal starts.

    secret: no bot may read it, and searching bots find it 0. talk: a `mute` bot finds it 0.
    lasts_match: it is 0 when a match starts, and outlives each deal.
    fact: makes it a column of the stored table, and describes it. labels: the words that such a column can hold.
    """
    return Field(secret=secret, talk=talk, lasts_match=lasts_match, fact=fact, labels=labels)


def by_seat(
    *, secret: bool = False, talk: bool = False, lasts_match: bool = False, fact: str = "", labels: tuple[str, ...] = ()
) -> Declaration:
    """Declares a `field` for each seat."""
    return Field(MAX_SEATS, by_seat=True, secret=secret, talk=talk, lasts_match=lasts_match, fact=fact, labels=labels)


def row(size: int, *, secret: bool = False) -> Declaration:
    """Declares a fixed number of fields, indexed from 0."""
    return Field(size, secret=secret)


class Record:
    """The base of a block of the engine's memory. As in a dataclass, each annotation declares a field.

    That is one number, unless it is given a `row`, or its type is annotated with one.
    """


BySeat = Annotated[list[int], by_seat()]
SetsBySeat = Annotated[list[Cards], by_seat()]


def _record_fields(record: type) -> dict[str, Field]:
    fields, single = {}, Field()
    for base in reversed(record.__mro__):
        for name, hint in _annotations(base).items() if issubclass(base, Record) else ():
            spec = vars(base).get(name) or getattr(hint, "__metadata__", [None])[0]
            fields[name] = spec if isinstance(spec, Field) else single
    return fields


def declared(owner: type, kind: type[Kind]) -> dict[str, Kind]:
    """Gives the class attributes of one kind, base classes first, so that they keep their place in every subclass."""
    names = dict.fromkeys(name for base in reversed(owner.__mro__) for name in vars(base))
    return {name: value for name in names if isinstance(value := getattr(owner, name, None), kind)}


@dataclass(frozen=True)
class Layout:
    """Where each field of a class lies. A slot holds one int64 for each lane.

    A field that may hold a set of a big pack is `wide`: the slots of its cells are followed by as many for their upper
    halves. Games with a small pack leave those at 0.
    """

    fields: dict[str, Field]
    slots: dict[str, int]
    size: int
    wide: frozenset[str]

    def cells(self, name: str) -> range:
        """Gives the slots of a field, less those of any upper halves."""
        return range(self.slots[name], self.slots[name] + (self.fields[name].size or 1))

    def span(self, name: str) -> range:
        cells = self.cells(name)
        return range(cells.start, cells.stop + len(cells) * (name in self.wide))

    def read(self, slots: Sequence[int], name: str) -> list[int]:
        """Gives the numbers in a field's cells, from the slots of the whole class."""
        cells = self.cells(name)
        lower = slots[cells.start : cells.stop]
        if name not in self.wide:
            return list(lower)
        return list(map(join_halves, lower, slots[cells.stop : cells.stop + len(cells)]))

    def as_slots(self, name: str, values: Sequence[int]) -> Sequence[int]:
        """Gives the slots, from a field's first on, that hold these numbers in its first cells."""
        return wide_row(values, len(self.cells(name))) if name in self.wide else values


@by_class
def layout(owner: type) -> Layout:
    fields = _record_fields(owner) if issubclass(owner, Record) else declared(owner, Field)
    wide = {name for name in fields if is_annotated(owner, name, SET_TYPES)}
    wide.update(getattr(owner, "_untyped_wide_fields", tuple)())
    slots, size = {}, 0
    for name, spec in fields.items():
        slots[name] = size
        size += (spec.size or 1) * (2 if name in wide else 1)
    return Layout(fields, slots, size, frozenset(wide))


_annotations = by_class(get_annotations)


def is_annotated(owner: type, name: str, alias: str) -> bool:
    """Says whether a field's annotation mentions a type such as `Cards`, `Seat` or `Seats`."""
    annotations = (_annotations(base)[name] for base in owner.__mro__ if name in _annotations(base))
    return any(re.search(rf"\b{alias}\b", str(annotation)) for annotation in annotations)


def as_int64(value: int) -> int:
    """Gives a number's low 64 bits, with a sign."""
    return (value + 2**63) % 2**64 - 2**63


def split_halves(value: int) -> tuple[int, int]:
    """Gives the two int64s that hold a number's low 128 bits, the lower first."""
    return as_int64(value), as_int64(value >> 64)


def wide_row(values: Sequence[int], cells: int) -> list[int]:
    """Gives the slots that put these numbers in the first of so many cells, with a row of upper halves after those."""
    gap = [0] * (cells - len(values))
    if not any(value >> 63 for value in values):  # the usual case, made quick
        return [*values, *gap, *[0] * cells]
    lower, upper = zip(*map(split_halves, values), strict=True)
    return [*lower, *gap, *upper, *gap]


def join_halves(lower: int, upper: int) -> int:
    return shift_up(upper, 64) | lower % 2**64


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
        """Gives what one deal adds above and below the line. `pooled` names the facts that have a value for each seat.

        The engine compiles this. Given Polars expressions for its facts, it gives the same for stored rows.
        """
        top, bottom = 0, 0
        for seat in seats if pooled else (0,):
            counts = 1 if self.when is None else (_fact(deal, self.when[0], seat, pooled) == self.when[1]) * 1
            top = top + counts * _fact(deal, self.of, seat, pooled)
            bottom = bottom + (counts if self.of else 1) * _fact(deal, self.per, seat, pooled)
        return top, bottom


def _fact(deal: object, name: str, seat: int, pooled: frozenset[str]) -> int:
    """Reads a fact about a deal. A fact that the measure leaves out counts as 1."""
    if not name:
        return 1
    return getattr(deal, name)[seat] if name in pooled else getattr(deal, name)


def shares(section: str, fact: str, labels: Mapping[str, str] | tuple[str, ...]) -> tuple[Measure, ...]:
    """Gives measures of how often a fact holds each of these words. A mapping gives each word a label of its own."""
    named = labels if isinstance(labels, Mapping) else {word: word for word in labels}
    return tuple(Measure(section, label, when=(fact, word), percent=True) for word, label in named.items())
