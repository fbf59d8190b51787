"""Constant folding: a call whose arguments are all constants runs once, while compiling, as plain Python.

Its result stands for the call in every game. So the call must keep to the rule that `purity` states, and so must the
methods that set a game up.
"""

import contextlib
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from types import BuiltinFunctionType
from typing import NamedTuple, TypeAlias

from simcards.compiler.frontend import source
from simcards.compiler.frontend.purity import Fingerprint, Snapshot, fingerprint
from simcards.compiler.frontend.values import ATOMS, UnsupportedError
from simcards.model.game import Game
from simcards.support.errors import InputError, first_line

LOOP_LIMIT = 10_000  # turns of a plugin's loop in one game, those of the loops inside it included

_PLAIN_TYPES = ATOMS | {tuple, list, dict, set, frozenset, Counter}
_ONLY_READING = (len, bool, operator.getitem, operator.contains, operator.eq, operator.ne)
_CONSTRUCTORS = (list, dict, set, sorted)
_SET_UP = ("__init__", "pack", "hand_size", "score_range")

ConstantCall: TypeAlias = partial[object]


class PythonError(Exception):
    """A call on constants raised an exception, as it will for any game that reaches it."""


def name_of(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _name_of_call(call: ConstantCall) -> str:
    """Gives the name of the function that is called, or of the property that is read."""
    return call.args[1] if call.func is getattr and len(call.args) > 1 else name_of(call.func)


def evaluate(call: Callable[[], object]) -> object:
    """Makes a call without any check on what it does."""
    try:
        return call()
    except UnsupportedError:
        raise
    except (Exception, SystemExit) as error:
        raise PythonError(f"{type(error).__name__}: {first_line(error)}") from error


def makes_anew(function: object) -> bool:
    """Says whether a function gives a list, set or dictionary that nobody else holds."""
    return function in _CONSTRUCTORS or (isinstance(function, BuiltinFunctionType) and function.__name__ == "copy")


def _eagerly(call: ConstantCall) -> object:
    """Makes a call. If it gives an iterator, that does now all the work which a loop could ask of it."""
    result = call()
    if isinstance(result, Iterator):
        return itertools.chain(list(itertools.islice(result, LOOP_LIMIT + 1)), result)
    return result


def _key(value: object) -> Hashable:
    """Gives equal keys only for constants that no function could tell apart, and TypeError for a mutable one."""
    if type(value) is tuple:
        return tuple(map(_key, value))
    if type(value) in ATOMS or isinstance(value, type):
        return type(value), repr(value) if isinstance(value, float | range) else value
    raise TypeError(value)


class _CachedCall(NamedTuple):
    """A folded call that can reach a memo, or a cache whose contents no `Snapshot` sees."""

    call: ConstantCall
    result: Fingerprint
    place: str


def _first_to_differ(calls: Iterable[_CachedCall]) -> str:
    """Makes the calls again. Gives the refusal of the first that has another result now, or else an empty string."""
    for call, result, place in calls:
        with contextlib.suppress(Exception):
            if fingerprint(_eagerly(call)) == result:
                continue
        cause = "rests on a cached result that other code changes; change a copy of it, or cache a tuple"
        return f"{place}: `{_name_of_call(call)}` {cause}"
    return ""


class ConstantFolder:
    """Makes, checks and remembers the calls on constants in one kernel."""

    def __init__(self) -> None:
        self.cached_calls: list[_CachedCall] = []
        self._results: dict[Hashable, tuple[ConstantCall, object]] = {}  # the call keeps its function's id taken
        self._cache_clearers: list[Callable[[], object]] = []  # of the calls that have yet to be verified
        self._growing: dict[int, object] = {}  # each `defaultdict` in which a missing key may be looked up
        self._keys_matter: dict[int, str] = {}  # the places that use one in another way
        self._memos: dict[int, tuple[object, str]] = {}  # each with its refusal, in case a rule reads it directly
        self.dicts_in_rules: dict[int, object] = {}  # by id, like the others
        self._refusal = ""  # it outlasts the pass, since a call that has changed something may not do so again

    def note_growth(self, items: object) -> None:
        """Notes that Python may add a key to a `defaultdict`, as compiled code does not."""
        self._growing[id(items)] = items

    def note_keys_matter(self, items: object, place: str) -> None:
        if isinstance(items, defaultdict):
            self._keys_matter.setdefault(id(items), place)

    def fold(self, call: ConstantCall, place: str) -> object:
        """Gives the result of a plugin's call, which uses up any iterators among its arguments."""
        if call.func in _ONLY_READING and _PLAIN_TYPES.issuperset(map(type, call.args)):
            return evaluate(call)
        try:
            key = id(call.func), _key((call.args, *call.keywords.items()))
        except TypeError:
            return self._fold_watched(call, place)
        if getattr(call.func, "__module__", None) in ("_operator", "math"):
            return evaluate(call)
        if key in self._results:
            return self._results[key][1]
        result = self._fold_watched(call, place)
        if not isinstance(result, Iterator) and not makes_anew(call.func):
            self._results[key] = call, result
        return result

    def _fold_watched(self, call: ConstantCall, place: str) -> object:
        name, inputs = _name_of_call(call), [*call.args, *call.keywords.values()]
        lasting = [given for given in inputs if not isinstance(given, Iterator)]
        snapshot = Snapshot([call.func, *lasting], attributes=[given for given in inputs if isinstance(given, str)])
        if snapshot.varying:
            advice = "call it at the top of the file, or for chance use `pick(moves, luck)` or a `Decision`"
            raise UnsupportedError(f"`{name}` uses `{snapshot.varying[0]}`, whose result may vary; {advice}")
        for items in snapshot.default_dicts:
            self.note_keys_matter(items, place)
        result = evaluate(partial(_eagerly, call))
        if (changed := snapshot.changed()) is not None:
            what = f"`{changed}`" if changed else "a constant"
            advice = "a rule can change only its variables and the fields, and keeps a table with `functools.cache`"
            if snapshot.default_dicts:
                advice += "; read a `defaultdict` with `.get`"
            self._allow_only_memos(snapshot, place, f"`{name}` changes {what}; {advice}")
        if (snapshot.cache_clearers or snapshot.dicts) and len(lasting) == len(inputs):
            self.cached_calls.append(_CachedCall(call, fingerprint(result), place))
            self._cache_clearers += snapshot.cache_clearers
        return result

    def _allow_only_memos(self, snapshot: Snapshot, place: str, cause: str) -> None:
        """Refuses a call that has changed something, unless it only added entries to dictionaries.

        Such a dictionary counts as a memo. The entries are taken out again, and `refusal` checks that they make no
        difference.
        """
        for memo in snapshot.undo_growth():
            self._memos.setdefault(id(memo), (memo, f"{place}: {cause}"))
        if snapshot.changed() is not None:
            self._refusal = self._refusal or f"{place}: {cause}"
            raise UnsupportedError(cause)

    def refusal(self) -> str:
        """Gives the refusal, with its place, of what shows only once all is compiled, or else an empty string.

        A cache or a memo must make no difference. So the calls that can reach one are made again, which fills the
        memos, and then once more in the opposite order, with the caches emptied.
        """
        for growing in self._growing:
            if place := self._keys_matter.get(growing):
                cause = "a rule adds keys to this `defaultdict` by looking them up, so it may only be indexed"
                return f"{place}: {cause}; use a plain dictionary and `.get`"
        for key, (_, refusal) in self._memos.items():
            if key in self.dicts_in_rules:
                return refusal
        if (self._cache_clearers or self._memos) and not self._refusal:
            self._refusal = _first_to_differ(self.cached_calls)
            while self._cache_clearers:
                self._cache_clearers.pop()()
            self._refusal = self._refusal or _first_to_differ(reversed(self.cached_calls))
        return self._refusal


class SetUpGuard:
    """Refuses a game whose set-up methods change anything outside `self`, since one kernel serves all its set-ups.

    `samples` sets the game up in several ways. What the first of them leaves behind counts as constant.
    """

    def __init__(self, game: type[Game], samples: Callable[[], Iterable[Game]]) -> None:
        self._game, self._samples = game, samples
        self._folders: set[ConstantFolder] = set()
        self._refusal = ""
        set_ups = self._set_ups()
        next(set_ups, None)
        self._snapshot = Snapshot(game, _SET_UP)
        for _ in set_ups:
            self._look()

    def protect(self, folder: ConstantFolder) -> None:
        """Checks, now and from now on, that no set-up changes a cached result on which a folded call rests."""
        if self._snapshot.cache_clearers and folder.cached_calls:
            self._folders.add(folder)
            for _ in self._set_ups():
                self._look()
        self.check()

    def check(self) -> None:
        """Raises InputError if any set-up so far has changed something."""
        self._look()
        if self._refusal:
            raise InputError(self._refusal)

    def _set_ups(self) -> Iterator[Game]:
        for sample in self._samples():
            with contextlib.suppress(Exception):  # that is reported where the range is needed
                sample.score_range()
            yield sample

    def _look(self) -> None:
        if not self._refusal and (name := self._snapshot.changed()):
            place = self._snapshot.places.get(name) or source.place_of(self._game)
            cause = f"the game's set-up changes `{name}`, but compiled rules take all outside `self` for constant"
            self._refusal = f"{place}: {cause}; keep the value in an attribute of `self`, or use `functools.cache`"
        for folder in list(self._folders):
            self._refusal = self._refusal or _first_to_differ(folder.cached_calls)
