"""Runs, as plain Python and once, the calls whose arguments are all constants."""

import contextlib
import itertools
import operator
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import BuiltinFunctionType, FunctionType
from typing import NoReturn

from simcards.compiler import purity
from simcards.compiler.outside import Reads
from simcards.compiler.purity import Fingerprint, Survey
from simcards.compiler.values import ATOMS, UnsupportedError

LOOP_LIMIT = 10_000  # turns of a plugin's loop in one game, those of the loops inside it included
_QUICK = 0.02  # seconds; a call this quick is made twice, to see that it repeats itself
_MOST_ITEMS = 10**7  # that a constant iterator may yield to a function
_LONGEST_RANGE = 10**8  # that `sum` and its like may be given, as nothing can interrupt them
_MOST_BITS = 10**7  # in a power or a shifted number

_CONTAINERS = frozenset({tuple, list, dict, set, frozenset, defaultdict, Counter})
_ONLY_LOOK = (len, bool, operator.getitem, operator.contains, operator.eq, operator.ne)
_MAKE_ANEW = (list, dict, set, sorted)
_GO_THROUGH = (sum, min, max, all, tuple, list, set, frozenset, sorted)
_FOR_CHANCE = "for chance, use `pick(moves, luck)` or a `Decision` with `chance=True`"


class PythonError(Exception):
    """A call on constants raised an exception, as it will for any game that reaches it."""


@dataclass(frozen=True)
class ConstantCall:
    function: Callable[..., object]
    arguments: Sequence[object]
    keywords: Mapping[str, object]

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    @property
    def inputs(self) -> list[object]:
        return [*self.arguments, *self.keywords.values()]

    def run(self, *, eagerly: bool = False) -> object:
        """`eagerly` makes an iterator do now, while it is watched, all the work that a loop could ask of it."""
        try:
            result = self.function(*self.arguments, **self.keywords)
            if eagerly and isinstance(result, Iterator):
                return itertools.chain(list(itertools.islice(result, LOOP_LIMIT + 1)), result)
            return result
        except UnsupportedError:
            raise
        except (Exception, SystemExit) as error:
            first_line = str(error).partition("\n")[0]
            raise PythonError(f"{type(error).__name__}: {first_line}") from error


@dataclass(frozen=True)
class _Memo:
    """A call that changed variables the first time only, as one does that keeps a table for later."""

    call: ConstantCall
    result: Fingerprint
    variables: Mapping[object, str]  # their names, by the keys of their roots
    place: str


def _key(value: object) -> Hashable:
    """Equal only for constants that no function could tell apart. Raises TypeError for one that could change."""
    if type(value) is tuple:
        return tuple(map(_key, value))
    if isinstance(value, type):  # a call that changes a class is refused
        return type, id(value)
    if type(value) in ATOMS:
        return type(value), repr(value) if isinstance(value, float | range) else value
    raise TypeError(value)


def _is_among(function: object, functions: tuple[object, ...]) -> bool:
    return any(function is known for known in functions)


def _limited(items: Iterator[object]) -> Iterator[object]:
    yield from itertools.islice(items, _MOST_ITEMS)
    for _ in items:
        raise UnsupportedError(f"this goes through more than {_MOST_ITEMS:,} items, and may never end")


def _refuse_the_huge(call: ConstantCall) -> None:
    """Refuses what would keep Python busy for hours without a chance to say so."""
    match call.arguments:
        case [int(left), int(right)] if call.function is operator.lshift:
            is_huge = left != 0 and right > _MOST_BITS
        case [int(left), int(right)] if _is_among(call.function, (operator.pow, pow)):
            is_huge = abs(left) > 1 and left.bit_length() * right > _MOST_BITS
        case [range() as numbers, *_] if _is_among(call.function, _GO_THROUGH):
            is_huge = bool(numbers[_LONGEST_RANGE:])
        case _:
            is_huge = False
    if is_huge:
        raise UnsupportedError("this constant is too large to work out")


def _changes(call: ConstantCall, changed: Mapping[object, str]) -> UnsupportedError:
    if not changed:
        return UnsupportedError(f"`{call.name}` does something else each time; {_FOR_CHANCE}")
    what = "a constant" if changed.keys() & {"arguments", "function"} else f"`{next(iter(changed.values()))}`"
    return UnsupportedError(f"`{call.name}` changes {what}, but a rule can change only its variables and the fields")


def _repeats(call: ConstantCall, survey: Survey, result: object) -> bool:
    """Whether a second call gives the same again, and changes nothing further."""

    def state() -> Fingerprint:
        return survey.uses_libraries and purity.shared_chance()

    expected, before = Survey().fingerprint(result), state()
    return Survey().fingerprint(call.run(eagerly=True)) == expected and not survey.changed() and state() == before


def _own_attributes(survey: Survey) -> list[tuple[dict[str, object], dict[str, object]]]:
    """For each instance of a plugin's class, its attributes and a copy of them."""
    instances = [thing for thing in survey.things.values() if not purity.is_from_library(type(thing))]
    held = [getattr(thing, "__dict__", None) for thing in instances]
    return [(attributes, dict(attributes)) for attributes in held if isinstance(attributes, dict)]


def _changed(survey: Survey, earlier: list[tuple[dict[str, object], dict[str, object]]]) -> dict[object, str]:
    """The names of what a call has changed, by key. An attribute that was None or absent counts by itself."""
    filled = [
        (attributes, before, name, value)
        for attributes, before in earlier
        for name, value in attributes.items()
        if before.get(name) is None and value is not None
    ]
    for attributes, before, name, _ in filled:
        attributes[name] = None
        if name not in before:
            del attributes[name]
    changed = {key: survey.roots[key].name for key in survey.changed()}
    for attributes, _, name, value in filled:
        attributes[name] = value
    if filled and survey.changed():  # they need not be, as with a `cached_property`
        changed |= {attribute_key(name): name for _, _, name, _ in filled}
    return changed


def attribute_key(name: str) -> object:
    """Stands, like the key of a root, for the attributes of this name."""
    return "attribute", name


class Constants:
    """The calls on constants in one kernel. A call that Python would not repeat exactly is refused."""

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[ConstantCall, object]] = {}
        self._readers: defaultdict[object, set[object]] = defaultdict(set)
        self._memos: list[_Memo] = []
        self._growing: dict[int, object] = {}  # each `defaultdict` in which a missing key may be looked up
        self._keys_matter: dict[int, str] = {}  # the places that use one in another way
        self._damage = ""  # the refusal of the first call that changed something
        self.reads = Reads()

    def note_reader(self, variable: object, reader: object, place: str) -> None:
        """Notes that compiled code reads a variable, whose key is that of its root in a `Survey`."""
        self._readers[variable].add(reader)
        self.reads.spots.setdefault(variable, place)

    def note_growth(self, items: object) -> None:
        """Notes that Python may add a key to a `defaultdict`, as compiled code does not."""
        self._growing[id(items)] = items

    def note_keys_matter(self, items: object, place: str) -> None:
        if isinstance(items, defaultdict):
            self._keys_matter.setdefault(id(items), place)

    def run(self, call: ConstantCall, place: str) -> object:
        """The result of a plugin's call. Any iterators among its arguments are used up by it."""
        _refuse_the_huge(call)
        if purity.is_unsteady(call.function):
            raise UnsupportedError(f"a rule cannot call `{call.name}`, whose result varies; {_FOR_CHANCE}")
        for given in call.inputs if call.function is not operator.getitem else ():
            self.note_keys_matter(given, place)
        if _is_among(call.function, _ONLY_LOOK) and _CONTAINERS.union(ATOMS).issuperset(map(type, call.inputs)):
            return call.run()
        key = None
        with contextlib.suppress(TypeError):
            key = id(call.function), _key((tuple(call.arguments), tuple(call.keywords.items())))
        if key is not None and getattr(call.function, "__module__", None) in ("_operator", "math"):
            return call.run()
        if key in self._results:
            return self._results[key][1]
        result = self._run_watched(call, place)
        if key is not None and not isinstance(result, Iterator) and not makes_anew(call.function):
            self._results[key] = call, result  # the call is kept so that the function's id stays its own
        return result

    def _run_watched(self, call: ConstantCall, place: str) -> object:
        survey = self._survey(call)
        self.reads.note_call(survey, place)
        for thing in survey.things.values():
            self.note_keys_matter(thing, place)
        can_repeat = not any(isinstance(given, Iterator) for given in call.inputs)
        arguments = [_limited(given) if isinstance(given, Iterator) else given for given in call.arguments]
        call = ConstantCall(call.function, arguments, call.keywords)

        attributes = _own_attributes(survey)
        chance, started = purity.shared_chance(), time.perf_counter()
        with purity.watching(survey):
            result = call.run(eagerly=True)
        is_quick = time.perf_counter() - started < _QUICK

        if survey.unsteady:
            raise UnsupportedError(f"`{call.name}` uses `{survey.unsteady[0]}`, whose result varies; {_FOR_CHANCE}")
        uses_chance = survey.uses_libraries and purity.shared_chance() != chance
        if uses_chance and not survey.may_seed:
            raise UnsupportedError(f"`{call.name}` draws random numbers; {_FOR_CHANCE}")
        changed = _changed(survey, attributes)
        changes_a_class = any(isinstance(root.read(), type) for key, root in survey.roots.items() if key in changed)
        if changed and ("arguments" in changed or changes_a_class or result is None or not can_repeat):
            self._refuse_for_good(call, changed, place)
        if can_repeat and (changed or uses_chance or is_quick) and not _repeats(call, survey, result):
            self._refuse_for_good(call, changed, place)
        if changed:
            self._memos.append(_Memo(call, Survey().fingerprint(result), changed, place))
        return result

    def _refuse_for_good(self, call: ConstantCall, changed: Mapping[object, str], place: str) -> NoReturn:
        """The change has been made, so a later pass over the same call might find nothing wrong with it."""
        error = _changes(call, changed)
        self._damage = self._damage or f"{place}: {error}"
        raise error

    def _survey(self, call: ConstantCall) -> Survey:
        survey = Survey()
        given = [value for value in call.inputs if not isinstance(value, Iterator)]
        if isinstance(call.function, BuiltinFunctionType) and type(call.function.__self__) in _CONTAINERS:
            given.append(call.function)
        survey.add("arguments", "what it is given", lambda: given)
        survey.add("function", "its own state", lambda: call.function)
        survey.follow_modules()
        if survey.unsteady:
            cause = f"uses `{survey.unsteady[0]}`, which gives something else each time"
            raise UnsupportedError(f"`{call.name}` {cause}; {_FOR_CHANCE}")
        for key, root in survey.roots.items():
            self._readers[key] |= root.readers - {None}
        for name, code in survey.namers:
            self._readers[attribute_key(name)].add(code)
        return survey

    def unsound_memo(self) -> str | None:
        """Once all is compiled: a refusal, with its place, if what a call kept for later can be felt elsewhere."""
        if self._damage:
            return self._damage
        for growing in self._growing:
            if place := self._keys_matter.get(growing):
                cause = "a rule adds keys to this `defaultdict` by looking them up, so it may only be indexed"
                return f"{place}: {cause}; use a plain dictionary and `.get`"
        for memo in self._memos:
            is_shared = "function" in memo.variables and not isinstance(memo.call.function, FunctionType)
            is_shared = is_shared or any(len(self._readers[key]) > 1 for key in memo.variables)
            try:
                repeats = Survey().fingerprint(memo.call.run(eagerly=True)) == memo.result
            except PythonError:
                repeats = False
            if is_shared or not repeats:
                return f"{memo.place}: {_changes(memo.call, memo.variables)}"
        return None


def makes_anew(function: object) -> bool:
    """Whether a function gives a list, set or dictionary that nobody else holds."""
    is_copy = isinstance(function, BuiltinFunctionType) and function.__name__ == "copy"
    return is_copy or _is_among(function, _MAKE_ANEW)
