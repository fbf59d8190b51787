"""Structs: objects whose fields lie in memory, such as a game. In lanes the layout is a struct of arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from simcards.compiler.backend import ir
from simcards.compiler.backend.int128 import Wide, is_wide
from simcards.compiler.backend.ir import I64
from simcards.compiler.backend.simd import INT64_MAX, INT64_MIN, Flag, Lanes, Operand, is_dynamic, is_varying
from simcards.compiler.frontend import coercion
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.values import (
    ENUM_FLAGS,
    WIDE_NUMBERS,
    Case,
    Either,
    FieldName,
    Number,
    Runtime,
    Value,
    Word,
    any_number,
    as_number,
    code_of,
)
from simcards.model import roles
from simcards.model.fields import Field, layout

OUT_OF_RANGE = "index out of range (indexes run from 0)"

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Seats(Runtime):
    """The value of `range(players)`, where the number of players may be known only at run time."""

    fewest: int
    most: int
    players: int | Number

    noun = "a range"

    @classmethod
    def exactly(cls, players: int) -> "Seats":
        return cls(players, players, players)

    def includes(self, lanes: Lanes, seat: int) -> Flag:
        return seat < self.fewest or lanes.compare(">", as_number(self.players).raw, seat)

    def as_ranges(self, lanes: Lanes) -> list[Case]:
        if isinstance(self.players, int):
            return [Case(True, range(self.players))]
        counts = range(self.fewest, self.most + 1)
        return [Case(lanes.compare("==", self.players.raw, count), range(count)) for count in counts]


@dataclass(frozen=True, eq=False)
class Scratch:
    """A private copy of a struct.

    Writes ignore the mask under which it was made, and so the constants that are written outside any further masked
    branch can be read back at compile time.
    """

    mask: Flag
    changed: set[str] = field(default_factory=set)  # the fields that the code so far may have written


@dataclass(frozen=True, eq=False)
class Struct(Runtime):
    """An instance of `kind` in memory."""

    kind: type
    base: ir.Value
    seats: Seats
    uniform: bool = False  # it has one value a field for all lanes, and is read-only
    known: Mapping[str, Value] = field(default_factory=dict)  # attributes that are not read from its memory
    blind: bool = False  # a bot's view: read-only, and without the secrets
    deaf: Flag = False  # where table talk reads as 0
    scratch: Scratch | None = None
    apart: Mapping[str, ir.Value] = field(default_factory=dict)  # the addresses of fields that do not lie at `base`
    limits: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # the least and most that fields can hold

    noun = "the game"

    def get(self, context: Context, name: str) -> Value:
        row = Row(self, name)
        if self.blind and row.spec.secret:
            context.refuse(f"a bot may not see `{name}`")
        return row if row.spec.size else row.read(context, 0)

    def set(self, context: Context, name: str, value: Value) -> None:
        spec = layout(self.kind).fields.get(name)
        if spec is None:
            context.refuse(f"`{name}` is not a field; declare it in the class with `{name}: int = field()`")
        if self.kind.__setattr__ is not object.__setattr__:
            context.refuse("a game cannot have its own `__setattr__`")
        if spec.size:
            context.refuse(f"`{name}` is a row; set its members one at a time")
        Row(self, name).write(context, 0, value)


@dataclass(frozen=True)
class Row(Runtime):
    """The cells of one field. Whatever the index, no access leaves them.

    In a game with a big pack, a wide field has a second row for the upper halves. That is always written, and is read
    only if the field is declared to hold sets or is given a number that needs it.
    """

    struct: Struct
    name: str
    half: int = 0  # 1 for that second row

    noun = "a row"

    @property
    def spec(self) -> Field:
        return layout(self.struct.kind).fields[self.name]

    @property
    def places(self) -> Seats:
        return self.struct.seats if self.spec.by_seat else Seats.exactly(self._size)

    @property
    def _size(self) -> int:
        return self.spec.size or 1

    @property
    def _field(self) -> FieldName:
        return self.struct.kind, self.name

    def halves(self, context: Context) -> tuple["Row", ...]:
        has_upper = context.program.is_wide and self.name in layout(self.struct.kind).wide
        return (self, replace(self, half=1)) if has_upper else (self,)

    def checked_index(self, context: Context, index: Value) -> Operand:
        number = checked_index(context, index, as_number(self.places.players))
        if isinstance(number.raw, int) and not 0 <= number.raw < self._size:
            context.fail(OUT_OF_RANGE)
        return number.raw

    def read(self, context: Context, index: Operand) -> Value:
        lanes, vocabulary, (_, *upper) = context.lanes, context.program.vocabulary, self.halves(context)
        raw, words = self._load(lanes, index), vocabulary.in_field(self._field)
        is_enum_flag = vocabulary.holds(self._field, ENUM_FLAGS)
        if upper and not words and (roles.holds_sets(*self._field) or vocabulary.holds(self._field, WIDE_NUMBERS)):
            return replace(any_number(Wide(raw, upper[0]._load(lanes, index))), is_enum_flag=is_enum_flag)
        if isinstance(raw, int):
            return next((word for word in words if code_of(word) == raw), raw)
        if words:
            return Word(raw, words, or_number=True)
        low, high = self.struct.limits.get(self.name, (INT64_MIN, INT64_MAX))
        return Number(raw, low, high, is_enum_flag=is_enum_flag)

    def write(self, context: Context, index: Operand, value: Value) -> None:
        self._note_writing(context)
        raw, rows = self._encoded(context, value).raw, self.halves(context)
        for row, half in zip(rows, context.lanes.halves(raw) if rows[1:] else (raw,), strict=True):
            row._store(context.lanes, index, half, True)

    def update(self, context: Context, index: ir.Value, change: Callable[[Value], Value]) -> None:
        """Writes `change(self.read(index))`, for a varying index. The change is compiled for each place."""
        if self.halves(context)[1:]:
            self.write(context, index, change(self.read(context, index)))
            return
        self._note_writing(context)
        self._scatter(context.lanes, index, lambda place: self._encoded(context, change(self.read(context, place))).raw)

    def _note_writing(self, context: Context) -> None:
        if self.struct.blind or self.struct.uniform:
            context.refuse("a bot may not change the game")
        holds_cards = self.name in ("hands", "undealt") or self.spec.role in (roles.PILE, roles.PRIVATE_PILE)
        if holds_cards and context.site.is_plugin:
            context.refuse(
                f"a rule may not change `{self.name}` itself, since that does not say who saw the card; use"
                " `self.discard(card)` to lay it face up, or put `sc.HiddenCards` first among the game's bases and use"
                " `self.transfer`"
            )
        context.effects += 1

    def _encoded(self, context: Context, value: Value) -> Number:
        """Gives what the field's cell holds for a value."""
        program, lanes = context.program, context.lanes
        if isinstance(value, Either):
            return coercion.number(context, coercion.split(context, value, lambda case: self._encoded(context, case)))
        if not isinstance(value, str | Word):
            has_room = self.halves(context)[1:] and not program.vocabulary.in_field(self._field)
            number = (coercion.exact_number if has_room else coercion.int64)(context, value)
            if number.is_enum_flag:
                program.vocabulary.add_kind(self._field, ENUM_FLAGS)
            if is_wide(number.raw) and not roles.holds_sets(*self._field):
                program.vocabulary.add_kind(self._field, WIDE_NUMBERS)
            self._keep_from_words(context, number, frozenset())
            return number
        words = value.words if isinstance(value, Word) else frozenset([value])
        with context.refusing():
            if program.vocabulary.add(self._field, words):
                program.last_new_word = program.place
        if isinstance(value, str):
            return as_number(code_of(value))
        stored = Number(lanes.integer(value.code))
        if value.or_number:
            self._keep_from_words(context, stored, words)
        return stored

    def _keep_from_words(self, context: Context, number: Number, meant: frozenset[str]) -> None:
        """Checks that a number in a field cannot be taken for the code of any of its words but those `meant`."""
        if context.checked:
            words = context.program.vocabulary.in_field(self._field) - meant
            in_reach = frozenset(word for word in words if number.low <= code_of(word) <= number.high)
            cause = f"`{self.name}` holds words, and this number is the checksum of one; keep numbers in another field"
            context.forbid(coercion.is_among(context.lanes, number.raw, in_reach), cause)

    def _load(self, lanes: Lanes, index: Operand) -> Operand:
        if is_varying(index):
            return by_bits(lanes, [self._load(lanes, place) for place in range(self.places.most)], index, lanes.select)
        if not is_dynamic(index) and self._cell(index) in lanes.known_cells:
            return lanes.known_cells[self._cell(index)]
        kind = I64 if self._is_shared(lanes) else lanes.varying
        value = lanes.load(self.address(lanes, index), kind, align=8)
        return lanes.select(self.struct.deaf, 0, value) if self.spec.talk else value

    def _scatter(self, lanes: Lanes, index: ir.Value, value_for: Callable[[int], Operand]) -> None:
        for place in range(self.places.fewest):
            self._store(lanes, place, value_for(place), lanes.compare("==", index, place))
        for place in range(self.places.fewest, self.places.most):
            with lanes.if_then(lanes.flag(self.places.includes(lanes, place))):
                self._store(lanes, place, value_for(place), lanes.compare("==", index, place))

    def _store(self, lanes: Lanes, index: Operand, value: Operand, where: Flag) -> None:
        if is_varying(index):
            self._scatter(lanes, index, lambda place: value)
            return
        scratch = self.struct.scratch
        mask = lanes.both(lanes.mask_within(scratch.mask) if scratch else lanes.mask, where)
        if scratch:
            scratch.changed.add(self.name)
        else:
            lanes.extra_weight += max(len(lanes.branches) - 1, 0)  # the deeper a branch, the more seldom it is needed
        kept = lanes.select(mask, lanes.integer(value), self._load(lanes, index))
        places = [cell[-1] for cell in lanes.known_cells] if is_dynamic(index) else [index]
        for place in places:
            lanes.known_cells.pop(self._cell(place), None)
        is_alike = not is_dynamic(value) or (lanes.are_borrowed and not is_varying(value))
        if scratch and mask is True and is_alike and not is_dynamic(index):
            lanes.known_cells[self._cell(index)] = lanes.integer(value) if is_dynamic(value) else value
        lanes.store(lanes.vector(kept), self.address(lanes, index), align=8)

    def _is_shared(self, lanes: Lanes) -> bool:
        return self.struct.uniform or (lanes.are_borrowed and not self.struct.scratch)

    def _cell(self, place: int) -> tuple[Scratch | None, str, int]:
        return self.struct.scratch, f"{self.name}/{self.half}", place

    def address(self, lanes: Lanes, index: Operand) -> ir.Value:
        stride = 1 if self._is_shared(lanes) else lanes.width
        base, slot = self.struct.base, layout(self.struct.kind).slots[self.name]
        if self.name in self.struct.apart:
            base, slot = self.struct.apart[self.name], 0
        slot += self.half * self._size
        if not is_dynamic(index):
            return lanes.address(base, (slot + index) * stride)
        index = lanes.select(lanes.within(index, self._size), index, 0)
        return lanes.address(base, lanes.binary("*", lanes.binary("+", index, slot), stride))


def checked_index(context: Context, index: Value, length: Number) -> Number:
    number = coercion.int64(context, index)
    if context.checked and not 0 <= number.low <= number.high < length.low:
        context.require(context.lanes.within(number.raw, length.raw), OUT_OF_RANGE)
    return number


def by_bits(lanes: Lanes, items: list[Item], index: ir.Value, select: Callable[[Flag, Item, Item], Item]) -> Item:
    """Compiles `items[index]` as a multiplexer tree, with one test for each bit of the index."""
    bit = 1
    while len(items) > 1:
        is_odd = lanes.truth(lanes.binary("&", index, bit))
        pairs = [items[even : even + 2] for even in range(0, len(items), 2)]
        items = [select(is_odd, pair[-1], pair[0]) for pair in pairs]
        bit *= 2
    return items[0]
