"""Compiles a call: folds it to a constant, inlines it, or lowers it as an intrinsic or a built-in function."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodType

from simcards.compiler.backend.simd import Flag
from simcards.compiler.frontend import arithmetic, coercion, if_conversion, intrinsics, lookups, loops, operators
from simcards.compiler.frontend.constant_folding import name_of
from simcards.compiler.frontend.context import Context
from simcards.compiler.frontend.lookups import Method, attribute
from simcards.compiler.frontend.loops import Span, Stream
from simcards.compiler.frontend.purity import is_random
from simcards.compiler.frontend.structs import Row, Seats, Struct
from simcards.compiler.frontend.values import (
    DictOfValues,
    Either,
    Names,
    Number,
    Transient,
    Unset,
    Value,
    Word,
    alternatives,
    as_list,
    from_flag,
    is_constant,
    is_number,
    noun_of,
)

Arguments = Sequence[Value]
Keywords = Mapping[str, Value]

_NEVER = (print, input, exec, eval, globals, locals, vars, breakpoint, delattr)
_BUILTINS = (
    *(int, bool, abs, divmod, range, sum, any, all, next, min, max),
    *(len, tuple, list, enumerate, reversed, zip, getattr, setattr, type),
)
_METHODS_OF_CONSTANTS = ("get", "count", "index")
_NO_DEFAULT = object()
_NOTHING_YET = Unset("`{}` was given no items")


@dataclass(frozen=True, eq=False)
class Closure(Transient):
    """A `lambda` inside a rule."""

    run: Callable[[Arguments, Keywords], Value]

    noun = "a function"


def call(context: Context, function: Value, arguments: Arguments, keywords: Keywords) -> Value:
    if isinstance(function, Either):
        return coercion.split(context, function, lambda case: call(context, case, arguments, keywords))
    if isinstance(function, Closure):
        return function.run(arguments, keywords)
    if isinstance(function, Method):
        return _call_method(context, function, arguments, keywords)
    if isinstance(function, MethodType):
        return call(context, function.__func__, [function.__self__, *arguments], keywords)
    if type(function) is partial:
        context.admit((function.args, function.keywords))
        return call(context, function.func, [*function.args, *arguments], {**function.keywords, **keywords})
    if isinstance(function, intrinsics.Intrinsic):
        if context.site.is_plugin:
            context.refuse(f"`{function.emit.__name__}` is only for the engine")
        return function.emit(context, *arguments, **keywords)
    if not is_constant(function) or not callable(function):
        context.refuse(f"only a function can be called, and this is {noun_of(function)}")
    if isinstance(function, BuiltinFunctionType) and function in _NEVER:
        context.refuse(f"a rule cannot call `{function.__name__}`")
    if isinstance(function, FunctionType) and function in intrinsics.LOWERINGS:
        names = bind(context, _signature(function), arguments, keywords, function.__name__)
        return intrinsics.lower(context, function, list(names.values()))
    if is_constant((*arguments, *keywords.values())):
        return context.compute(function, *arguments, **keywords)
    return _call_on_values(context, function, arguments, keywords)


def _call_method(context: Context, method: Method, arguments: Arguments, keywords: Keywords) -> Value:
    if isinstance(method.owner, DictOfValues) and method.name in ("keys", "values", "items") and not arguments:
        return tuple(getattr(method.owner, method.name)())
    if not isinstance(method.owner, Either):
        return _builtin(context, method.name, [method.owner, *arguments], keywords)

    def call_on(owner: Value) -> Value:
        return call(context, attribute(context, owner, method.name), arguments, keywords)

    return coercion.split(context, method.owner, call_on)


def _call_on_values(
    context: Context, function: Callable[..., object], arguments: Arguments, keywords: Keywords
) -> Value:
    """Compiles a call in which some argument is a value of the game."""
    name = name_of(function)
    if isinstance(function, FunctionType) and not is_random(function):
        return context.inline(context, function, arguments, keywords)
    if function in _BUILTINS:
        return _builtin(context, name, arguments, keywords)
    if isinstance(function, type) and issubclass(function, tuple) and "_fields" in vars(function):
        fields = bind(context, inspect.signature(function), arguments, keywords, function.__name__)
        return context.admit(tuple.__new__(function, fields.values()))
    if isinstance(method := inspect.getattr_static(type(function), "__call__", None), FunctionType):
        return call(context, method, [function, *arguments], keywords)
    if any(isinstance(argument, Either | Word) for argument in arguments):  # plain Python is asked about each case
        return operators.on_cases(context, lambda *case: call(context, function, case, keywords), *arguments)
    if isinstance(owner := getattr(function, "__self__", None), tuple | list | dict) and name in _METHODS_OF_CONSTANTS:
        return _builtin(context, name, [owner, *arguments], keywords)
    if hasattr(function, "cache_info"):
        given = *arguments, *keywords.values()
        if not all(isinstance(value, int | str | Number | Word) for value in given):  # the cache would then matter
            context.refuse(f"`{name}` is cached, so a rule may give it only numbers and words")
        return call(context, vars(function)["__wrapped__"], arguments, keywords)
    advice = "; for chance, use `pick(moves, luck)`" if is_random(function) else ""
    context.refuse(f"a rule cannot call `{name}` on values of the game{advice}")


def _builtin(context: Context, name: str, arguments: Arguments, keywords: Keywords) -> Value:
    compiler, arguments = getattr(Builtins, f"call_{name}", None), [Builtins(context), *arguments]
    if compiler is None:
        context.refuse(f"a rule cannot use `.{name}` in this way")
    bind(context, _signature(compiler), arguments, keywords, name)
    return compiler(*arguments, **keywords)


_signature = functools.cache(inspect.signature)  # only for our own functions, as it keeps them for ever


def bind(context: Context, signature: inspect.Signature, arguments: Arguments, keywords: Keywords, name: str) -> Names:
    """Gives the parameters of a call by name, defaults included."""
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        context.refuse(f"`{name}` cannot take these arguments: {error}")
    bound.apply_defaults()
    return bound.arguments


@dataclass(frozen=True)
class Builtins:
    """Compiles Python's built-in functions and methods, on values of the game.

    `call_x` compiles the function or method `x`.
    """

    context: Context

    # Numbers.

    def call_int(self, value: Value, /) -> Value:
        if isinstance(value, Either | Word):
            return coercion.split(self.context, value, self.call_int)
        if is_constant(value):
            return self.context.compute(int, value)
        return operators.unary(self.context, "+", coercion.number(self.context, value))

    def call_bool(self, value: Value, /) -> Value:
        return from_flag(operators.truth(self.context, value))

    def call_abs(self, value: Value, /) -> Value:
        return self.call_int(arithmetic.magnitude(self.context, coercion.number(self.context, value)))

    def call_divmod(self, top: Value, bottom: Value, /) -> Value:
        return operators.binary(self.context, "//", top, bottom), operators.binary(self.context, "%", top, bottom)

    def call_range(self, first: Value, stop: Value = _NO_DEFAULT, step: Value = 1, /) -> Value:
        if stop is _NO_DEFAULT:
            return loops.span(self.context, 0, first, 1)
        return loops.span(self.context, first, stop, step)

    # From many items to one.

    def call_sum(self, items: Value, /, start: Value = 0) -> Value:
        return loops.fold(self.context, items, start, lambda *pair: operators.binary(self.context, "+", *pair))

    def call_any(self, items: Value, /) -> Value:
        return loops.find(self.context, items, partial(operators.truth, self.context))

    def call_all(self, items: Value, /) -> Value:
        def has_failed(holds: Value) -> Flag:
            return self.context.lanes.negation(operators.truth(self.context, holds))

        return loops.fold(self.context, items, True, lambda _, item: self.call_bool(item), has_failed)

    def call_next(self, items: Value, default: Value = _NOTHING_YET, /) -> Value:
        if not isinstance(items, Stream):
            self.context.refuse(f"`next` needs a generator, and this is {noun_of(items)}")
        first = loops.fold(self.context, items, default, lambda _, item: item, lambda _: True)
        return coercion.when_set(self.context, first, "next")

    def call_min(self, *items: Value, key: Value = None, default: Value = _NO_DEFAULT) -> Value:
        return self._extreme("min", items, key, default)

    def call_max(self, *items: Value, key: Value = None, default: Value = _NO_DEFAULT) -> Value:
        return self._extreme("max", items, key, default)

    def _extreme(self, which: str, arguments: tuple[Value, ...], key: Value, default: Value) -> Value:
        context, sign = self.context, "<" if which == "min" else ">"
        if not arguments or (len(arguments) > 1 and default is not _NO_DEFAULT):
            context.refuse(f"`{which}` takes several values, or one collection and perhaps a `default`")

        def better(best: Value, entry: Value) -> Value:
            """Picks one of two entries, the first in a tie. An entry is an item, or a pair of a key and an item."""
            if isinstance(best, Either):
                return if_conversion.choose(context, {}, best.cases, lambda case: better(case, entry))
            if best is _NOTHING_YET:
                return entry
            if key is None and is_number(best) and is_number(entry) and not is_constant((best, entry)):
                return arithmetic.extreme(
                    context, which, coercion.number(context, best), coercion.number(context, entry)
                )
            worths = (entry, best) if key is None else (self._part(entry, 0), self._part(best, 0))
            wins = operators.truth(context, operators.compare(context, sign, *worths))
            return if_conversion.conditional(context, {}, wins, lambda: entry, lambda: best)

        def step(best: Value, item: Value) -> Value:
            return better(best, item if key is None else (call(context, key, [item], {}), item))

        def finish(best: Value) -> Value:
            if best is _NOTHING_YET and default is not _NO_DEFAULT:
                return default
            best = coercion.when_set(context, best, which)
            return best if key is None else self._part(best, 1)

        best = loops.fold(context, arguments if len(arguments) > 1 else arguments[0], _NOTHING_YET, step)
        cases = alternatives(best)
        if len(cases) > 1 and not context.checked and default is _NO_DEFAULT:  # our own rules are spared the check
            cases = tuple(case for case in cases if case.value is not _NOTHING_YET)
        return if_conversion.choose(context, {}, cases, finish)

    def _part(self, pair: Value, place: Value) -> Value:
        return lookups.subscript(self.context, pair, place)

    # Collections.

    def call_len(self, items: Value, /) -> Value:
        if isinstance(items, Either | Word):
            return coercion.split(self.context, items, self.call_len)
        if isinstance(items, Row | Seats):
            return (items.places if isinstance(items, Row) else items).players
        if is_constant(items):
            return self.context.compute(len, items)
        if not isinstance(items, tuple | list | dict):
            self.context.refuse(f"a rule cannot take the `len` of {noun_of(items)}; `count` gives the size of a set")
        return len(items)

    def call_tuple(self, items: Value, /) -> Value:
        return loops.fold(
            self.context, items, (), lambda held, item: operators.binary(self.context, "+", held, (item,))
        )

    def call_list(self, items: Value, /) -> Value:
        def convert(members: Value) -> Value:
            assert isinstance(members, tuple)
            return self.context.born(as_list([*members]))

        return if_conversion.choose(self.context, {}, alternatives(self.call_tuple(items)), convert)

    def _length(self, items: Value) -> Value:
        if isinstance(items, Stream | Span | dict | set | frozenset):
            self.context.refuse("a row or a tuple is needed here, as its length must be known")
        return self.call_len(items)

    def _up_to(self, length: Value) -> Value:
        """Gives `range(length)`, in the form that unrolls best."""
        if isinstance(length, int):
            return tuple(range(length))
        number = coercion.number(self.context, length)
        return (
            Seats(number.low, number.high, number) if number.high <= loops.UNROLLED_ITEMS else self.call_range(number)
        )

    def _by_place(self, places: Value, item_at: Callable[[Value], Value]) -> Value:
        context = self.context
        return loops.stream(context, lambda body: loops.iterate(context, places, loops.mapped(body, item_at)))

    def call_enumerate(self, iterable: Value, start: Value = 0) -> Value:
        if isinstance(iterable, Stream | Span):
            return loops.stream(self.context, partial(loops.numbered, self.context, iterable, start))

        def numbered(place: Value) -> Value:
            number = place if start == 0 else operators.binary(self.context, "+", start, place)
            return number, self._part(iterable, place)

        return self._by_place(self._up_to(self._length(iterable)), numbered)

    def call_reversed(self, items: Value, /) -> Value:
        if isinstance(items, Span) and items.step.low == items.step.high == 1:
            first, end = (operators.binary(self.context, "-", limit, 1) for limit in (items.stop, items.start))
            backwards = self.call_range(first, end, -1)
            return loops.stream(self.context, partial(loops.iterate, self.context, backwards))
        length = self._length(items)
        places, last = self._up_to(length), operators.binary(self.context, "-", length, 1)
        return self._by_place(places, lambda place: self._part(items, operators.binary(self.context, "-", last, place)))

    def call_zip(self, *parts: Value, strict: Value = False) -> Value:
        context, lengths = self.context, [self._length(part) for part in parts]
        for length in lengths[1:] if strict is not False else ():
            differs = context.lanes.negation(operators.equal(context, length, lengths[0]))
            context.forbid(
                context.lanes.both(operators.truth(context, strict), differs), "`zip` was given unequal lengths"
            )
        shortest = self._up_to(self.call_min(tuple(lengths)))
        return self._by_place(shortest, lambda place: tuple(self._part(part, place) for part in parts))

    # Attributes.

    def call_getattr(self, owner: Value, name: Value, default: Value = _NO_DEFAULT, /) -> Value:
        if isinstance(name, Either | Word):
            return coercion.split(self.context, name, lambda case: self.call_getattr(owner, case, default))
        if not isinstance(name, str) or (default is not _NO_DEFAULT and not isinstance(owner, Struct)):
            self.context.refuse("`getattr` needs the game and a word")
        is_missing = isinstance(owner, Struct) and name not in owner.known and not hasattr(owner.kind, name)
        if is_missing and default is not _NO_DEFAULT:
            return default
        return lookups.attribute(self.context, owner, name)

    def call_setattr(self, owner: Value, name: Value, value: Value, /) -> Value:
        if isinstance(name, Either | Word):
            return coercion.split(self.context, name, lambda case: self.call_setattr(owner, case, value))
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
        self.context.program.folder.note_keys_matter(items, self.context.program.place)
        return lookups.by_key(self.context, items, key, lambda: default)

    def call_count(self, items: Value, wanted: Value, /) -> Value:
        def add(total: Value, item: Value) -> Value:
            return operators.binary(self.context, "+", total, from_flag(operators.equal(self.context, item, wanted)))

        return loops.fold(self.context, items, 0, add)

    def call_index(self, items: Value, wanted: Value, /) -> Value:
        context, missing = self.context, Unset("`{}` did not find the value")

        def look(found: Value, place: Value) -> Value:
            matches = operators.equal(context, self._part(items, place), wanted)
            return if_conversion.conditional(context, {}, matches, lambda: place, lambda: found)

        def is_found(found: Value) -> Flag:
            return next((when for when, case in alternatives(found) if case is not missing), False)

        return coercion.when_set(
            context, loops.fold(context, self._up_to(self._length(items)), missing, look, is_found), "index"
        )
