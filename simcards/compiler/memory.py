"""What a record, a row or a table of constants is while a rule is being compiled."""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from llvmlite import ir

from simcards.compiler.lanes import I8, I64, POINTER, Lanes, UnsupportedError, is_dynamic, is_varying
from simcards.model.fields import Field, as_int64, layout


@dataclass(frozen=True, eq=False)
class Seats:
    """`range(players)`, where the number of players may be known only at run time."""

    fewest: int
    most: int
    players: Any

    def includes(self, lanes: Lanes, seat: int) -> Any:
        return seat < self.fewest or lanes.compare(">", self.players, seat)


@dataclass(frozen=True, eq=False)
class Scratch:
    """A private copy of a record. Writes ignore the mask under which it was made, and so the constants that are
    written outside any further masked branch can be read back at compile time."""

    mask: Any


@dataclass(frozen=True, eq=False)
class Record:
    """An instance of `kind` in memory. A uniform record has one value a field, and is read-only."""

    kind: type
    base: ir.Value
    seats: Seats
    uniform: bool = False
    known: Mapping[str, Any] = field(default_factory=dict)  # attributes that are not fields
    blind: bool = False  # a bot's view: read-only, and without the secrets
    deaf: Any = False
    scratch: "Scratch | None" = None

    def seen_by_bot(self, deaf: Any) -> "Record":
        return replace(self, blind=True, deaf=deaf)

    def for_players(self, players: int) -> "Record":
        seats = Seats(players, players, players)
        return replace(self, seats=seats).knowing(players=players, seats=seats)

    def knowing(self, **attributes: Any) -> "Record":
        return replace(self, known={**self.known, **attributes})

    def get(self, lanes: Lanes, name: str) -> Any:
        spec = layout(self.kind).fields[name]
        if self.blind and spec.secret:
            raise UnsupportedError(f"a bot may not see `{name}`")
        cells = Row(self, spec, layout(self.kind).slots[name])
        return cells if spec.size else cells.get(lanes, 0)

    def set(self, lanes: Lanes, name: str, value: Any) -> None:
        spec = layout(self.kind).fields.get(name)
        if spec is None:
            raise UnsupportedError(f"`{name}` is not a field; declare it in the class with `{name}: int = field()`")
        if spec.size:
            raise UnsupportedError(f"`{name}` is a row; set its members one at a time")
        Row(self, spec, layout(self.kind).slots[name]).set(lanes, 0, value)


@dataclass(frozen=True, eq=False)
class Row:
    """The cells of one field. Whatever the index, no access leaves them."""

    record: Record
    spec: Field
    slot: int

    @property
    def places(self) -> Seats:
        size = self.spec.size or 1
        return self.record.seats if self.spec.by_seat else Seats(size, size, size)

    def get(self, lanes: Lanes, index: Any) -> Any:
        if is_varying(index):
            return _choose(lanes, [self.get(lanes, place) for place in range(self.places.most)], index)
        if not is_dynamic(index) and self._cell(index) in lanes.constants:
            return lanes.constants[self._cell(index)]
        kind = I64 if self.record.uniform else lanes.varying
        value = lanes.builder.load(self._address(lanes, index), typ=kind, align=8)
        return lanes.select(self.record.deaf, 0, value) if self.spec.talk else value

    def set(self, lanes: Lanes, index: Any, value: Any, where: Any = True) -> None:
        if self.record.blind or self.record.uniform:
            raise UnsupportedError("a bot may not change the game")
        if is_varying(index):
            for place in range(self.places.fewest):
                self.set(lanes, place, value, lanes.compare("==", index, place))
            for place in range(self.places.fewest, self.places.most):
                with lanes.builder.if_then(self.places.includes(lanes, place)):
                    self.set(lanes, place, value, lanes.compare("==", index, place))
            return
        scratch = self.record.scratch
        mask = lanes.both(lanes.mask_within(scratch.mask if scratch else True), where)
        kept = lanes.select(mask, lanes.integer(value), self.get(lanes, index))
        for place in range(self.spec.size or 1) if is_dynamic(index) else (index,):
            lanes.constants.pop(self._cell(place), None)
        if scratch and mask is True and not (is_dynamic(value) or is_dynamic(index)):
            lanes.constants[self._cell(index)] = value
        lanes.builder.store(lanes.spread(kept), self._address(lanes, index), align=8)

    def _cell(self, place: int) -> tuple[Scratch | None, int]:
        return self.record.scratch, self.slot + place

    def _address(self, lanes: Lanes, index: Any) -> ir.Value:
        stride, size = 1 if self.record.uniform else lanes.width, self.spec.size or 1
        if is_dynamic(index):
            index = lanes.select(lanes.within(index, size), index, 0)
            return lanes.address(self.record.base, lanes.binary("*", lanes.binary("+", index, self.slot), stride))
        if not isinstance(index, int) or not 0 <= index < size:
            raise UnsupportedError(f"the index {index!r} is out of range")
        return lanes.address(self.record.base, (self.slot + index) * stride)


def _choose(lanes: Lanes, values: list[Any], index: ir.Value) -> Any:
    """`values[index]`, by one test for each bit of the index."""
    bit = 1
    while len(values) > 1:
        odd = lanes.truth(lanes.binary("&", index, bit))
        values = [
            lanes.select(odd, values[min(even + 1, len(values) - 1)], values[even]) for even in range(0, len(values), 2)
        ]
        bit *= 2
    return values[0]


def look_up(lanes: Lanes, table: tuple[Any, ...], index: ir.Value) -> Any:
    """`table[index]` for a tuple of numbers."""
    if len(table) <= 16 or any(map(is_dynamic, table)):
        return _choose(lanes, list(table), index)
    module, kind = lanes.function.module, ir.ArrayType(I8, 8 * len(table))
    constants = ir.GlobalVariable(module, kind, module.get_unique_name("table"))
    constants.initializer = kind(bytearray(array("q", map(as_int64, table))))
    constants.global_constant, constants.linkage, constants.align = True, "private", 8

    def load(place: ir.Value) -> ir.Value:
        return lanes.builder.load(lanes.address(lanes.builder.bitcast(constants, POINTER), place), typ=I64)

    safe = lanes.select(lanes.within(index, len(table)), index, 0)
    return lanes.lane_by_lane(load, safe, batch=8) if is_varying(safe) else load(safe)
