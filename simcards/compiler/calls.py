"""Decides how a call is compiled: run now as plain Python, written out in place, or by hand."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import BuiltinFunctionType, FunctionType, MethodType

from simcards.compiler import builtin_functions, kinds, primitives
from simcards.compiler.attributes import Method, attribute
from simcards.compiler.builtin_functions import Builtins
from simcards.compiler.context import Context
from simcards.compiler.memory import Struct
from simcards.compiler.purity import is_from_library
from simcards.compiler.values import Either, Fleeting, Number, Value, Word, is_constant, noun_of

Arguments = Sequence[Value]
Keywords = Mapping[str, Value]

_NEVER = (print, input, exec, eval, globals, locals, vars, breakpoint, delattr)


@dataclass(frozen=True, eq=False)
class Closure(Fleeting):
    """A `lambda` inside a rule."""

    run: Callable[[Arguments, Keywords], Value]

    noun = "a function"


def call(context: Context, function: Value, arguments: Arguments, keywords: Keywords) -> Value:
    if isinstance(function, Either):
        return kinds.split(context, function, lambda case: call(context, case, arguments, keywords))
    if isinstance(function, Closure):
        return function.run(arguments, keywords)
    if isinstance(function, Method):
        return _call_method(context, function, arguments, keywords)
    if isinstance(function, MethodType):
        return call(context, function.__func__, [function.__self__, *arguments], keywords)
    if type(function) is functools.partial:
        return call(context, function.func, [*function.args, *arguments], {**function.keywords, **keywords})
    if not is_constant(function) or not callable(function):
        context.refuse(f"only a function can be called, and this is {noun_of(function)}")
    if isinstance(function, BuiltinFunctionType) and function in _NEVER:
        context.refuse(f"a rule cannot call `{function.__name__}`")
    if isinstance(function, FunctionType) and primitives.is_primitive(function):
        return primitives.emit(context, function, bind(context, function, arguments, keywords).args)
    if is_constant((*arguments, *keywords.values())):
        return context.compute(function, *arguments, **keywords)
    return _call_on_values(context, function, arguments, keywords)


def _call_method(context: Context, method: Method, arguments: Arguments, keywords: Keywords) -> Value:
    if not isinstance(method.owner, Either):
        return _builtin(context, method.name, [method.owner, *arguments], keywords)

    def call_on(owner: Value) -> Value:
        return call(context, attribute(context, owner, method.name), arguments, keywords)

    return kinds.split(context, method.owner, call_on)


def _call_on_values(
    context: Context, function: Callable[..., object], arguments: Arguments, keywords: Keywords
) -> Value:
    """For a call in which some argument is a value of the game."""
    if isinstance(function, FunctionType) and not _is_foreign(function):
        return context.inline(context, function, arguments, keywords)
    if any(function is known for known in builtin_functions.FUNCTIONS):
        return _builtin(context, function.__name__, arguments, keywords)
    if any(isinstance(argument, Either | Word) for argument in arguments):
        return _call_for_each_case(context, function, arguments, keywords)
    owner = getattr(function, "__self__", None)
    is_method = isinstance(function, BuiltinFunctionType) and isinstance(owner, tuple | list | dict)
    if is_method and function.__name__ in builtin_functions.METHODS_OF_CONSTANTS:
        return _builtin(context, function.__name__, [owner, *arguments], keywords)
    if hasattr(function, "cache_info") and not any(isinstance(value, Struct) for value in arguments):
        return _call_cached(context, function, arguments, keywords)
    if isinstance(function, type) and issubclass(function, tuple) and hasattr(function, "_fields"):
        return _named_tuple(context, function, arguments, keywords)
    if isinstance(method := inspect.getattr_static(type(function), "__call__", None), FunctionType):
        return call(context, method, [function, *arguments], keywords)
    name = getattr(function, "__name__", type(function).__name__)
    advice = "; for chance, use `pick(moves, luck)`" if "random" in str(getattr(function, "__module__", "")) else ""
    context.refuse(f"a rule cannot call `{name}` on values of the game{advice}")


def _call_for_each_case(context: Context, function: Value, arguments: Arguments, keywords: Keywords) -> Value:
    """Asks plain Python about each word, or kind of value, that the first such argument can be."""
    place, mixed = next((place, value) for place, value in enumerate(arguments) if isinstance(value, Either | Word))

    def call_with(case: Value) -> Value:
        return call(context, function, [*arguments[:place], case, *arguments[place + 1 :]], keywords)

    return kinds.split(context, mixed, call_with)


def _is_foreign(function: FunctionType) -> bool:
    """Whether a function belongs to a library that draws on chance or the clock."""
    return is_from_library(function) and function.__module__.partition(".")[0] in ("random", "secrets", "numpy")


def _call_cached(context: Context, function: Callable[..., object], arguments: Arguments, keywords: Keywords) -> Value:
    """A cache changes nothing for a function of numbers. It would for one that reads the game, which is refused."""
    if not all(isinstance(value, int | str | Number | Word) for value in (*arguments, *keywords.values())):
        context.refuse(f"`{function.__name__}` is cached, so a rule may give it only numbers and words")
    return call(context, inspect.unwrap(function, stop=lambda inner: inner is not function), arguments, keywords)


def _named_tuple(context: Context, kind: type[tuple[Value, ...]], arguments: Arguments, keywords: Keywords) -> Value:
    if "_fields" not in vars(kind):
        context.refuse(f"a rule cannot make a `{kind.__name__}` from values of the game")
    bind(context, kind, arguments, keywords)
    return kind(*arguments, **keywords)  # type: ignore[arg-type]


def _builtin(context: Context, name: str, arguments: Arguments, keywords: Keywords) -> Value:
    compilers = Builtins(context, lambda function, argument: call(context, function, [argument], {}))
    compiler = getattr(Builtins, f"call_{name}")
    bind(context, compiler, [compilers, *arguments], keywords, name)
    return compiler(compilers, *arguments, **keywords)


@functools.lru_cache(maxsize=4096)
def _signature(function: Callable[..., object]) -> inspect.Signature:
    return inspect.signature(function, follow_wrapped=False)


def bind(
    context: Context, function: Callable[..., object], arguments: Arguments, keywords: Keywords, name: str = ""
) -> inspect.BoundArguments:
    """The parameters of a call, defaults included."""
    return bind_to(context, _signature(function), arguments, keywords, name or function.__name__)


def bind_to(
    context: Context, signature: inspect.Signature, arguments: Arguments, keywords: Keywords, name: str
) -> inspect.BoundArguments:
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        context.refuse(f"`{name}` cannot take these arguments: {error}")
    bound.apply_defaults()
    return bound
