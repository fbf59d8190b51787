"""Python's built-in functions and methods, for calls in which some argument is a value of the game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from simcards.compiler import arithmetic, attributes, comparisons, flow, iteration, kinds, operators, overrides, tables
from simcards.compiler.context import Context
from simcards.compiler.iteration import Span, Stream
from simcards.compiler.lanes import Flag
from simcards.compiler.memory import Row, Seats, Struct
from simcards.compiler.values import (
    ANYTHING,
    Case,
    DictOfValues,
    Either,
    Unset,
    Value,
    Word,
    as_list,
    from_flag,
    is_constant,
    noun_of,
)

_NO_DEFAULT = object()
_NOTHING_YET = Unset("`{}` was given no items")


@dataclass(frozen=True)
class Builtins:
    """`call_x` compiles the function or method `x`."""

    context: Context
    apply: Callable[[Value, Value], Value]  # calls a function on one argument

    # Numbers.

    def call_int(self, value: Value, /) -> Value:
        if isinstance(value, Either | Word):
            return kinds.split(self.context, value, self.call_int)
        if is_constant(value):
            return self.context.compute(int, value)
        return operators.unary(self.context, "+", kinds.number(self.context, value))

    def call_bool(self, value: Value, /) -> Value:
        return from_flag(operators.truth(self.context, value))

    def call_abs(self, value: Value, /) -> Value:
        overrides.refuse_any(self.context, value, "__abs__")
        return self.call_int(arithmetic.magnitude(self.context, kinds.number(self.context, value)))

    def call_divmod(self, top: Value, bottom: Value, /) -> Value:
        for side in (top, bottom):
            overrides.refuse_any(self.context, side)
        return operators.binary(self.context, "//", top, bottom), operators.binary(self.context, "%", top, bottom)

    def call_range(self, first: Value, stop: Value = _NO_DEFAULT, step: Value = 1, /) -> Value:
        if stop is _NO_DEFAULT:
            return iteration.span(self.context, 0, first, 1)
        return iteration.span(self.context, first, stop, step)

    # From many items to one.

    def call_sum(self, items: Value, /, start: Value = 0) -> Value:
        return iteration.fold(self.context, items, start, lambda *pair: operators.binary(self.context, "+", *pair))

    def call_any(self, items: Value, /) -> Value:
        context = self.context
        return iteration.fold(
            context, items, False, lambda _, item: self.call_bool(item), lambda found: operators.truth(context, found)
        )

    def call_all(self, items: Value, /) -> Value:
        def has_failed(holds: Value) -> Flag:
            return self.context.lanes.negation(operators.truth(self.context, holds))

        return iteration.fold(self.context, items, True, lambda _, item: self.call_bool(item), has_failed)

    def call_next(self, items: Value, default: Value = _NOTHING_YET, /) -> Value:
        if not isinstance(items, Stream):
            self.context.refuse(f"`next` needs a generator, and this is {noun_of(items)}")
        first = iteration.fold(self.context, items, default, lambda _, item: item, lambda _: True)
        return kinds.when_set(self.context, first, "next")

    def call_min(self, *items: Value, key: Value = None, default: Value = _NO_DEFAULT) -> Value:
        return self._extreme("min", items, key, default)

    def call_max(self, *items: Value, key: Value = None, default: Value = _NO_DEFAULT) -> Value:
        return self._extreme("max", items, key, default)

    def _extreme(self, which: str, arguments: tuple[Value, ...], key: Value, default: Value) -> Value:
        context, sign = self.context, "<" if which == "min" else ">"
        if not arguments or (len(arguments) > 1 and default is not _NO_DEFAULT):
            context.refuse(f"`{which}` takes several values, or one collection and perhaps a `default`")

        def better(best: Value, entry: Value) -> Value:
            """Of two entries, which are items or with a key are pairs of key and item, the first wins a tie."""
            if isinstance(best, Either):
                return flow.choose(context, {}, best.cases, lambda case: better(case, entry))
            if best is _NOTHING_YET:
                return entry
            if (
                key is None
                and operators.is_number(best)
                and operators.is_number(entry)
                and not is_constant((best, entry))
                and not (overrides.has(best) or overrides.has(entry))
            ):
                return arithmetic.extreme(context, which, kinds.number(context, best), kinds.number(context, entry))
            worths = (entry, best) if key is None else (self._part(entry, 0), self._part(best, 0))
            wins = operators.truth(context, comparisons.compare(context, sign, *worths))
            return flow.conditional(context, {}, wins, lambda: entry, lambda: best)

        def step(best: Value, item: Value) -> Value:
            return better(best, item if key is None else (self.apply(key, item), item))

        def finish(best: Value) -> Value:
            if best is _NOTHING_YET and default is not _NO_DEFAULT:
                return default
            best = kinds.when_set(context, best, which)
            return best if key is None else self._part(best, 1)

        best = iteration.fold(context, arguments if len(arguments) > 1 else arguments[0], _NOTHING_YET, step)
        if not isinstance(best, Either):
            return finish(best)
        may_be_empty = context.checked or default is not _NO_DEFAULT  # our own rules are spared the check
        return flow.choose(
            context, {}, [case for case in best.cases if may_be_empty or case.value is not _NOTHING_YET], finish
        )

    def _part(self, pair: Value, place: Value) -> Value:
        return tables.subscript(self.context, pair, place)

    # Collections.

    def call_len(self, items: Value, /) -> Value:
        if isinstance(items, Either | Word):
            return kinds.split(self.context, items, self.call_len)
        if isinstance(items, Row | Seats):
            return (items.places if isinstance(items, Row) else items).players
        if is_constant(items):
            return self.context.compute(len, items)
        if (length := overrides.call(self.context, "__len__", items)) is not ANYTHING:
            return length
        if not isinstance(items, tuple | list | dict):
            self.context.refuse(f"a rule cannot take the `len` of {noun_of(items)}; `count` gives the size of a set")
        return len(items)

    def call_tuple(self, items: Value, /) -> Value:
        return iteration.fold(
            self.context, items, (), lambda held, item: operators.binary(self.context, "+", held, (item,))
        )

    def call_list(self, items: Value, /) -> Value:
        def convert(members: Value) -> Value:
            assert isinstance(members, tuple)
            made = as_list([*members])
            self.context.born(made)
            return made

        members = self.call_tuple(items)
        return (
            flow.choose(self.context, {}, members.cases, convert) if isinstance(members, Either) else convert(members)
        )

    def _length(self, items: Value) -> Value:
        if isinstance(items, Stream | Span | dict | set | frozenset):
            self.context.refuse("a row or a tuple is needed here, as its length must be known")
        overrides.refuse_any(self.context, items, *overrides.ITEMS)
        return self.call_len(items)

    def _up_to(self, length: Value) -> Value:
        """`range(length)`, in the form that unrolls best."""
        if isinstance(length, int):
            return tuple(range(length))
        number = kinds.number(self.context, length)
        return (
            Seats(number.low, number.high, number)
            if number.high <= iteration.UNROLLED_ITEMS
            else self.call_range(number)
        )

    def _by_place(self, places: Value, item_at: Callable[[Value], Value]) -> Value:
        context = self.context
        return iteration.stream(
            context, lambda body: iteration.iterate(context, places, iteration.mapped(body, item_at))
        )

    def call_enumerate(self, iterable: Value, start: Value = 0) -> Value:
        if isinstance(iterable, Stream | Span):
            return iteration.stream(self.context, partial(iteration.numbered, self.context, iterable, start))

        def numbered(place: Value) -> Value:
            number = place if start == 0 else operators.binary(self.context, "+", start, place)
            return number, self._part(iterable, place)

        return self._by_place(self._up_to(self._length(iterable)), numbered)

    def call_reversed(self, items: Value, /) -> Value:
        if isinstance(items, Span) and items.step.low == items.step.high == 1:
            first, end = (operators.binary(self.context, "-", limit, 1) for limit in (items.stop, items.start))
            backwards = self.call_range(first, end, -1)
            return iteration.stream(self.context, partial(iteration.iterate, self.context, backwards))
        length = self._length(items)
        places, last = self._up_to(length), operators.binary(self.context, "-", length, 1)
        return self._by_place(places, lambda place: self._part(items, operators.binary(self.context, "-", last, place)))

    def call_zip(self, *parts: Value, strict: Value = False) -> Value:
        context, lengths = self.context, [self._length(part) for part in parts]
        for length in lengths[1:] if strict is not False else ():
            differs = context.lanes.negation(comparisons.equal(context, length, lengths[0]))
            context.forbid(
                context.lanes.both(operators.truth(context, strict), differs), "`zip` was given unequal lengths"
            )
        shortest = self._up_to(self.call_min(tuple(lengths)))
        return self._by_place(shortest, lambda place: tuple(self._part(part, place) for part in parts))

    # Attributes.

    def call_getattr(self, owner: Value, name: Value, default: Value = _NO_DEFAULT, /) -> Value:
        if isinstance(name, Either | Word):
            return kinds.split(self.context, name, lambda case: self.call_getattr(owner, case, default))
        if not isinstance(name, str) or (default is not _NO_DEFAULT and not isinstance(owner, Struct)):
            self.context.refuse("`getattr` needs the game and a word")
        if isinstance(owner, Struct) and default is not _NO_DEFAULT and not attributes.has_attribute(owner, name):
            return default
        return attributes.attribute(self.context, owner, name)

    def call_setattr(self, owner: Value, name: Value, value: Value, /) -> Value:
        if isinstance(name, Either | Word):
            return kinds.split(self.context, name, lambda case: self.call_setattr(owner, case, value))
        if not isinstance(owner, Struct) or not isinstance(name, str):
            self.context.refuse("`setattr` needs the game and the name of a field")
        owner.set(self.context, name, value)
        return None

    def call_type(self, value: Value, /) -> Value:
        if not isinstance(value, Struct):
            self.context.refuse("a rule cannot ask for the `type` of a value of the game")
        return value.kind

    # Methods, which take their owner first.

    def call_get(self, items: Value, key: Value, default: Value = None, /) -> Value:
        if not isinstance(items, Mapping):
            self.context.refuse(f"a rule cannot use `.get` on {noun_of(items)}")
        self.context.program.constants.note_keys_matter(items, self.context.program.place)
        return tables.by_key(self.context, items, key, lambda: default)

    def call_count(self, items: Value, wanted: Value, /) -> Value:
        def add(total: Value, item: Value) -> Value:
            return operators.binary(self.context, "+", total, from_flag(comparisons.equal(self.context, item, wanted)))

        overrides.refuse_any(self.context, items, "__iter__")
        return iteration.fold(self.context, items, 0, add)

    def call_index(self, items: Value, wanted: Value, /) -> Value:
        context, missing = self.context, Unset("`{}` did not find the value")

        def look(found: Value, place: Value) -> Value:
            matches = comparisons.equal(context, self._part(items, place), wanted)
            return flow.conditional(context, {}, matches, lambda: place, lambda: found)

        def is_found(found: Value) -> Flag:
            cases = found.cases if isinstance(found, Either) else (Case(True, found),)
            return next((when for when, case in cases if case is not missing), False)

        return kinds.when_set(
            context, iteration.fold(context, self._up_to(self._length(items)), missing, look, is_found), "index"
        )

    def call_keys(self, items: Value, /) -> Value:
        return tuple(self._dictionary(items))

    def call_values(self, items: Value, /) -> Value:
        return tuple(self._dictionary(items).values())

    def call_items(self, items: Value, /) -> Value:
        return tuple(self._dictionary(items).items())

    def _dictionary(self, items: Value) -> DictOfValues:
        if not isinstance(items, DictOfValues):
            self.context.refuse(f"a dictionary is needed here, and this is {noun_of(items)}")
        return items


FUNCTIONS: tuple[Callable[..., object], ...] = (
    *(int, bool, abs, divmod, range, sum, any, all, next, min, max),
    *(len, tuple, list, enumerate, reversed, zip, getattr, setattr, type),
)
METHODS_OF_CONSTANTS = ("get", "count", "index")
