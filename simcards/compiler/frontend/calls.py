"""Compiles a call: folds it to a constant, inlines it, or lowers it as an intrinsic or a built-in function."""

import builtins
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
    if name in _BUILTINS and function is vars(builtins).get(name):
        return _builtin(context, name, arguments, keywords)
    if isinstance(function, type) and issubclass(function, tuple) and "_fields" in vars(function):
        fields = bind(context, inspect.signature(function), arguments, keywords, function.__name__)
        return context.admit(tuple.__new__(function, fields.values()))
    if isinstance(method := inspect.getattr_static(type(function), "__call__", None), FunctionType):
        return call(context, method, [function, *arguments], keywords)
    if any(isinstance(argument, Either | Word) for argument in arguments):  # plain Python is asked about each case
        return operators.on_cases(context, lambda *case: call(context, function, case, keywords), *arguments)
    if isinstance(owner := getattr(function, "__self__", None), tuple | list | dict) and name in _BUILTINS:
        return _builtin(context, name, [owner, *arguments], keywords)
    if hasattr(function, "cache_info"):
        given = *arguments, *keywords.values()
        if not all(isinstance(value, int | str | Number | Word) for value in given):  # the cache would then matter
            context.refuse(f"`{name}` is cached, so a rule may give it only numbers and words")
        return call(context, vars(function)["__wrapped__"], arguments, keywords)
    advice = "; for chance, use `pick(moves, luck)`" if is_random(function) else ""
    context.refuse(f"a rule cannot call `{name}` on values of the game{advice}")


def _builtin(context: Context, name: str, arguments: Arguments, keywords: Keywords) -> Value:
    if name not in _BUILTINS:
        context.refuse(f"a rule cannot use `.{name}` in this way")
    bind(context, _signature(_BUILTINS[name]), [context, *arguments], keywords, name)
    return _BUILTINS[name](context, *arguments, **keywords)


_signature = functools.cache(inspect.signature)  # only for our own functions, as it keeps them for ever


def bind(context: Context, signature: inspect.Signature, arguments: Arguments, keywords: Keywords, name: str) -> Names:
    """Gives the parameters of a call by name, defaults included."""
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        context.refuse(f"`{name}` cannot take these arguments: {error}")
    bound.apply_defaults()
    return bound.arguments


# Python's built-in functions and methods, on values of the game. First, those of numbers.


def _int(context: Context, value: Value, /) -> Value:
    if isinstance(value, Either | Word):
        return coercion.split(context, value, partial(_int, context))
    if is_constant(value):
        return context.compute(int, value)
    return operators.unary(context, "+", coercion.number(context, value))


def _bool(context: Context, value: Value, /) -> Value:
    return from_flag(operators.truth(context, value))


def _abs(context: Context, value: Value, /) -> Value:
    return _int(context, arithmetic.magnitude(context, coercion.number(context, value)))


def _divmod(context: Context, top: Value, bottom: Value, /) -> Value:
    return operators.binary(context, "//", top, bottom), operators.binary(context, "%", top, bottom)


def _range(context: Context, first: Value, stop: Value = _NO_DEFAULT, step: Value = 1, /) -> Value:
    if stop is _NO_DEFAULT:
        return loops.span(context, 0, first, 1)
    return loops.span(context, first, stop, step)


# From many items to one.


def _sum(context: Context, items: Value, /, start: Value = 0) -> Value:
    return loops.fold(context, items, start, lambda *pair: operators.binary(context, "+", *pair))


def _any(context: Context, items: Value, /) -> Value:
    return loops.find(context, items, partial(operators.truth, context))


def _all(context: Context, items: Value, /) -> Value:
    def has_failed(holds: Value) -> Flag:
        return context.lanes.negation(operators.truth(context, holds))

    return loops.fold(context, items, True, lambda _, item: _bool(context, item), has_failed)


def _next(context: Context, items: Value, default: Value = _NOTHING_YET, /) -> Value:
    if not isinstance(items, Stream):
        context.refuse(f"`next` needs a generator, and this is {noun_of(items)}")
    first = loops.fold(context, items, default, lambda _, item: item, lambda _: True)
    return coercion.when_set(context, first, "next")


def _extreme(
    which: str, context: Context, /, *arguments: Value, key: Value = None, default: Value = _NO_DEFAULT
) -> Value:
    sign = "<" if which == "min" else ">"
    if not arguments or (len(arguments) > 1 and default is not _NO_DEFAULT):
        context.refuse(f"`{which}` takes several values, or one collection and perhaps a `default`")

    def better(best: Value, entry: Value) -> Value:
        """Picks one of two entries, the first in a tie. An entry is an item, or a pair of a key and an item."""
        if isinstance(best, Either):
            return if_conversion.choose(context, {}, best.cases, lambda case: better(case, entry))
        if best is _NOTHING_YET:
            return entry
        if key is None and is_number(best) and is_number(entry) and not is_constant((best, entry)):
            return arithmetic.extreme(context, which, coercion.number(context, best), coercion.number(context, entry))
        worths = (entry, best) if key is None else [lookups.subscript(context, pair, 0) for pair in (entry, best)]
        wins = operators.truth(context, operators.compare(context, sign, *worths))
        return if_conversion.conditional(context, {}, wins, lambda: entry, lambda: best)

    def step(best: Value, item: Value) -> Value:
        return better(best, item if key is None else (call(context, key, [item], {}), item))

    def finish(best: Value) -> Value:
        if best is _NOTHING_YET and default is not _NO_DEFAULT:
            return default
        best = coercion.when_set(context, best, which)
        return best if key is None else lookups.subscript(context, best, 1)

    best = loops.fold(context, arguments if len(arguments) > 1 else arguments[0], _NOTHING_YET, step)
    cases = alternatives(best)
    if len(cases) > 1 and not context.checked and default is _NO_DEFAULT:  # our own rules are spared the check
        cases = tuple(case for case in cases if case.value is not _NOTHING_YET)
    return if_conversion.choose(context, {}, cases, finish)


# Collections.


def _len(context: Context, items: Value, /) -> Value:
    if isinstance(items, Either | Word):
        return coercion.split(context, items, partial(_len, context))
    if isinstance(items, Row | Seats):
        return (items.places if isinstance(items, Row) else items).players
    if is_constant(items):
        return context.compute(len, items)
    if not isinstance(items, tuple | list | dict):
        context.refuse(f"a rule cannot take the `len` of {noun_of(items)}; `count` gives the size of a set")
    return len(items)


def _tuple(context: Context, items: Value, /) -> Value:
    return loops.fold(context, items, (), lambda held, item: operators.binary(context, "+", held, (item,)))


def _list(context: Context, items: Value, /) -> Value:
    def convert(members: Value) -> Value:
        assert isinstance(members, tuple)
        return context.born(as_list([*members]))

    return if_conversion.choose(context, {}, alternatives(_tuple(context, items)), convert)


def _length(context: Context, items: Value) -> Value:
    if isinstance(items, Stream | Span | dict | set | frozenset):
        context.refuse("a row or a tuple is needed here, as its length must be known")
    return _len(context, items)


def _up_to(context: Context, length: Value) -> Value:
    """Gives `range(length)`, in the form that unrolls best."""
    if isinstance(length, int):
        return tuple(range(length))
    number = coercion.number(context, length)
    return Seats(number.low, number.high, number) if number.high <= loops.UNROLLED_ITEMS else _range(context, number)


def _by_place(context: Context, places: Value, item_at: Callable[[Value], Value]) -> Value:
    return loops.stream(context, lambda body: loops.iterate(context, places, loops.mapped(body, item_at)))


def _enumerate(context: Context, iterable: Value, start: Value = 0) -> Value:
    if isinstance(iterable, Stream | Span):
        return loops.stream(context, partial(loops.numbered, context, iterable, start))

    def numbered(place: Value) -> Value:
        number = place if start == 0 else operators.binary(context, "+", start, place)
        return number, lookups.subscript(context, iterable, place)

    return _by_place(context, _up_to(context, _length(context, iterable)), numbered)


def _reversed(context: Context, items: Value, /) -> Value:
    if isinstance(items, Span) and items.step.low == items.step.high == 1:
        first, end = (operators.binary(context, "-", limit, 1) for limit in (items.stop, items.start))
        backwards = _range(context, first, end, -1)
        return loops.stream(context, partial(loops.iterate, context, backwards))
    length = _length(context, items)
    places, last = _up_to(context, length), operators.binary(context, "-", length, 1)
    return _by_place(
        context, places, lambda place: lookups.subscript(context, items, operators.binary(context, "-", last, place))
    )


def _zip(context: Context, *parts: Value, strict: Value = False) -> Value:
    lengths = [_length(context, part) for part in parts]
    for length in lengths[1:] if strict is not False else ():
        differs = context.lanes.negation(operators.equal(context, length, lengths[0]))
        context.forbid(context.lanes.both(operators.truth(context, strict), differs), "`zip` was given unequal lengths")
    shortest = _up_to(context, _extreme("min", context, tuple(lengths)))
    return _by_place(context, shortest, lambda place: tuple(lookups.subscript(context, part, place) for part in parts))


# Attributes.


def _getattr(context: Context, owner: Value, name: Value, default: Value = _NO_DEFAULT, /) -> Value:
    if isinstance(name, Either | Word):
        return coercion.split(context, name, lambda case: _getattr(context, owner, case, default))
    if not isinstance(name, str) or (default is not _NO_DEFAULT and not isinstance(owner, Struct)):
        context.refuse("`getattr` needs the game and a word")
    is_missing = isinstance(owner, Struct) and name not in owner.known and not hasattr(owner.kind, name)
    if is_missing and default is not _NO_DEFAULT:
        return default
    return lookups.attribute(context, owner, name)


def _setattr(context: Context, owner: Value, name: Value, value: Value, /) -> Value:
    if isinstance(name, Either | Word):
        return coercion.split(context, name, lambda case: _setattr(context, owner, case, value))
    if not isinstance(owner, Struct) or not isinstance(name, str):
        context.refuse("`setattr` needs the game and the name of a field")
    owner.set(context, name, value)
    return None


def _type(context: Context, value: Value, /) -> Value:
    if not isinstance(value, Struct):
        context.refuse("a rule cannot ask for the `type` of a value of the game")
    return value.kind


# Methods, which take their owner first.


def _get(context: Context, items: Value, key: Value, default: Value = None, /) -> Value:
    if not isinstance(items, Mapping):
        context.refuse(f"a rule cannot use `.get` on {noun_of(items)}")
    context.program.folder.note_keys_matter(items, context.program.place)
    return lookups.by_key(context, items, key, lambda: default)


def _count(context: Context, items: Value, wanted: Value, /) -> Value:
    def add(total: Value, item: Value) -> Value:
        return operators.binary(context, "+", total, from_flag(operators.equal(context, item, wanted)))

    return loops.fold(context, items, 0, add)


def _index(context: Context, items: Value, wanted: Value, /) -> Value:
    missing = Unset("`{}` did not find the value")

    def look(found: Value, place: Value) -> Value:
        matches = operators.equal(context, lookups.subscript(context, items, place), wanted)
        return if_conversion.conditional(context, {}, matches, lambda: place, lambda: found)

    def is_found(found: Value) -> Flag:
        return next((when for when, case in alternatives(found) if case is not missing), False)

    return coercion.when_set(
        context, loops.fold(context, _up_to(context, _length(context, items)), missing, look, is_found), "index"
    )


_BUILTINS: dict[str, Callable[..., Value]] = {
    "int": _int,
    "bool": _bool,
    "abs": _abs,
    "divmod": _divmod,
    "range": _range,
    "sum": _sum,
    "any": _any,
    "all": _all,
    "next": _next,
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "len": _len,
    "tuple": _tuple,
    "list": _list,
    "enumerate": _enumerate,
    "reversed": _reversed,
    "zip": _zip,
    "getattr": _getattr,
    "setattr": _setattr,
    "type": _type,
    "get": _get,
    "count": _count,
    "index": _index,
}
