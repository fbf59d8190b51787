"""What all parts of the front end share: the place in the source, refusals, run-time checks and folded constants."""

import ast
import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, field
from functools import partial
from inspect import Signature
from types import CodeType, FunctionType, MappingProxyType
from typing import NamedTuple, NoReturn, TypeAlias

from simcards.compiler.backend import bit_operations, ir
from simcards.compiler.backend.int128 import WideLanes
from simcards.compiler.backend.ir import I64
from simcards.compiler.backend.simd import Flag
from simcards.compiler.frontend.constant_folding import ConstantFolder, PythonError, evaluate, makes_anew, name_of
from simcards.compiler.frontend.purity import is_from_library, own_operator
from simcards.compiler.frontend.values import (
    ATOMS,
    Either,
    Names,
    Number,
    UnsupportedError,
    Value,
    Vocabulary,
    Word,
    code_of,
)
from simcards.support.errors import InputError

MAX_STEPS = 100_000  # expressions in one rule of a plugin, with its loops unrolled and its helpers written out
MAX_ALL_STEPS = 500_000  # in all the copies of all its rules that a kernel holds
FAILED_LANE = -1  # marks the lane in which a run-time check failed
_ODDS_OF_FAILING = 1, 1 << 20
_SIMPLE = ATOMS | {Number, Word}


class CompilerError(RuntimeError):
    """Code of our own cannot be compiled, and no plugin is to blame."""


class DeadEnd(Exception):
    """No lane gets past this point, so the rest of the branch is not compiled."""


@dataclass
class Site:
    """A call of a function that is being compiled."""

    code: CodeType
    line: int
    is_plugin: bool
    checked: bool  # a plugin's code, or ours that it called: indexes, divisors and shifts are checked
    exact: bool  # the same, less our rules for games: overflow is followed too


@dataclass
class Program:
    """The state that the routines of one kernel share."""

    game_place: str | None  # whom to blame if no line of a plugin is at hand; None if no plugin takes part
    is_wide: bool = False  # numbers have up to 128 bits, as the sets of a big pack need, and not 64
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    folder: ConstantFolder = field(default_factory=ConstantFolder)
    checks: dict[int, str] = field(default_factory=dict)  # the messages of the run-time checks, by their keys
    parsed: dict[FunctionType, tuple[ast.FunctionDef, Signature]] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)  # the calls being compiled, outermost first
    wrapping: set[tuple[object, str]] = field(default_factory=set)  # variables that have overflowed in these loops
    last_new_word: str = ""  # the place where a field last got one that was not expected
    last_returned: CodeType | None = None  # the plugin's function that last returned to our own code
    steps: int = 0  # of plugins' rules, in this pass
    running: str = ""  # the name of the function that is being run on constants

    @property
    def place(self) -> str:
        """The line of a plugin that is being compiled, or else the nearest thing to it."""
        for site in self.sites[::-1]:
            if site.is_plugin or self.game_place is None:
                return f"{site.code.co_filename}:{site.line}"
        code = self.last_returned
        return f"{code.co_filename}:{code.co_firstlineno}" if code else str(self.game_place)


class Alarm(NamedTuple):
    """The memory in which a failed run-time check is reported."""

    key: ir.Value  # the address of an int64, for its key in `Program.checks`
    culprits: ir.Value  # the address of an int64 for each lane; the first lane at fault gets FAILED_LANE


class _Birth(NamedTuple):
    thing: object  # kept so that its id stays its own
    regions: tuple["ControlRegion", ...]


@dataclass(eq=False)
class ControlRegion:
    """A branch or a loop that is decided at run time."""

    is_loop: bool


Inliner: TypeAlias = Callable[["Context", FunctionType, Sequence[Value], Mapping[str, Value]], Value]


def _members(value: Value) -> Iterable[Value]:
    if isinstance(value, Either):
        return value.cases
    if isinstance(value, dict | MappingProxyType):
        return [*value, *value.values()]
    return value if isinstance(value, tuple | list | deque | Set | ValuesView) else ()


class Context:
    """One routine, being compiled. A failed run-time check ends the routine at once, in all lanes."""

    def __init__(self, program: Program, lanes: WideLanes, alarm: Alarm, inline: Inliner) -> None:
        self.program, self.lanes, self.alarm, self.inline = program, lanes, alarm, inline
        self.regions: list[ControlRegion] = []
        self.speculation = 0  # enclosing branches for kinds of value that may never come about
        self.effects = 0  # stores and checks so far
        self.steps = 0  # of the plugin's rule that is being compiled
        self.fuel: ir.Value | None = None  # the address of the turns that each lane's loops have left
        self.sure_turns = 1  # the most turns that the enclosing loops with known ends can make together
        self._serial = 0
        self._exit = lanes.new_block()
        self._failures: dict[ir.Block, tuple[ir.Value, ir.Value]] = {}  # each check's key, and the lanes that fail it
        self._births: dict[int, _Birth] = {}
        self._admitted: dict[int, object] = {}

    @property
    def site(self) -> Site:
        return self.program.sites[-1]

    @property
    def checked(self) -> bool:
        sites = self.program.sites
        return sites[-1].checked if sites else False

    @property
    def exact(self) -> bool:
        return bool(self.program.sites) and self.site.exact

    def hidden_name(self, purpose: str) -> str:
        self._serial += 1
        return f"${purpose}{self._serial}"

    def tell_apart(self, words: frozenset[str]) -> None:
        with self.refusing():
            self.program.vocabulary.tell_apart(words)

    def count_steps(self, steps: int = 1) -> None:
        if not self.checked:
            return
        self.steps += steps
        self.program.steps += steps
        if self.steps > MAX_STEPS or self.program.steps > MAX_ALL_STEPS:
            cause = "this rule is too large once its loops are unrolled and its helpers written out"
            raise InputError(f"{self.program.place}: {cause}; loop over a `range`, or look the answer up in a tuple")

    # Refusals and run-time checks.

    def refuse(self, cause: str) -> NoReturn:
        """Refuses the line. Compiling goes on, as what it learns about the words in fields may lift the refusal."""
        if self.speculation:
            self.fail(cause)
        self._blame_ourselves(cause)
        self.program.refusals.append(f"{self.program.place}: {cause}")
        raise DeadEnd

    def fail(self, cause: str) -> NoReturn:
        """Adds a run-time check that fails if any lane gets here."""
        if not self.speculation:
            self._blame_ourselves(cause)
        self.forbid(True, cause)
        raise DeadEnd

    def _blame_ourselves(self, cause: str) -> None:
        if self.program.game_place is None:
            raise CompilerError(f"{self.program.place}: {cause}")

    @contextlib.contextmanager
    def refusing(self) -> Iterator[None]:
        """Adds the file and line to what the modules that know neither raise."""
        try:
            yield
        except UnsupportedError as error:
            self.refuse(str(error))
        except PythonError as error:
            self.fail(str(error))

    def require(self, holds: Flag, cause: str) -> None:
        self.forbid(self.lanes.negation(holds), cause)

    def forbid(self, happens: Flag, cause: str, place: str | None = None) -> None:
        """Adds a run-time check that fails if this happens in any lane that is on."""
        if happens is False:
            return
        lanes, message = self.lanes, f"{place or self.program.place}: {cause}"
        key = code_of(message)  # the same on both paths, as a search in lanes reports through the scalar kernel
        self.program.checks[key] = message
        self.effects += 1
        happens = lanes.both(lanes.mask, happens)
        culprits = lanes.anywhere(happens) if lanes.are_borrowed else lanes.lane_bits(happens)
        self._failures[lanes.block] = I64(key), culprits
        onward = lanes.new_block()
        lanes.cbranch(lanes.comparison("icmp ne", culprits, culprits.type(0)), self._exit, onward, _ODDS_OF_FAILING)
        lanes.start(onward)

    def return_if_failed(self) -> None:
        """Ends this routine too, if a check has failed in one that it called."""
        lanes = self.lanes
        with lanes.if_then(self.lanes.flag(lanes.load(self.alarm.key, I64)), unlikely=True):
            lanes.ret()

    def finish(self) -> None:
        """Ends the routine, and adds the code to which all its failed checks jump."""
        lanes = self.lanes
        lanes.ret()
        if not self._failures:
            return
        lanes.start(self._exit)
        key = lanes.phi({block: key for block, (key, _) in self._failures.items()})
        culprits = lanes.phi({block: culprits for block, (_, culprits) in self._failures.items()})
        with lanes.if_then(lanes.compare("==", lanes.load(self.alarm.key, I64), 0)):
            lanes.store(key, self.alarm.key)
            first = bit_operations.position(lanes, lanes.zext(culprits, I64))
            lanes.store(I64(FAILED_LANE), lanes.address(self.alarm.culprits, first))
        lanes.ret()

    def checkpoint(self, names: Names) -> Callable[[], None]:
        """Gives a function that forgets all that is compiled from here on, so that it can be compiled another way."""
        mark, variables = self.lanes.mark(), dict(names)
        failures, refusals = len(self._failures), len(self.program.refusals)

        def rewind() -> None:
            self.lanes.rewind(mark)
            while len(self._failures) > failures:
                self._failures.popitem()
            del self.program.refusals[refusals:]
            names.clear()
            names.update(variables)

        return rewind

    # Constants.

    def compute(self, function: Callable[..., object], /, *arguments: object, **keywords: object) -> Value:
        """Calls a function on constants now, as plain Python."""
        call, program = partial(function, *arguments, **keywords), self.program
        for given in (*arguments, *keywords.values()):
            if isinstance(given, Iterator):
                self.use_up(given)
        is_our_own = not self.checked and is_from_library(function)
        program.running = name_of(function)
        try:
            with self.refusing():
                if is_our_own or self._is_fresh(getattr(function, "__self__", None)):
                    result = evaluate(call)
                else:
                    result = program.folder.fold(call, program.place)
        finally:
            program.running = ""
        only_fetches = name_of(function) in ("getattr", "getitem", "get") or hasattr(function, "cache_info")
        if makes_anew(function) or (isinstance(result, Iterator) and not only_fetches):
            self.born(result)
        return self.admit(result)

    def admit(self, value: Value) -> Value:
        """Lets a value into a plugin's rule, unless any number, word or collection in it has operators of its own.

        So the rest of the compiler needs to know only what the plain types do.
        """
        if type(value) in _SIMPLE or not self.checked or id(value) in self._admitted:
            return value
        if name := own_operator(type(value)):
            cause = f"`{type(value).__name__}` has its own `{name}`, which cannot be compiled"
            self.refuse(f"{cause}; use a function or a named method in its place")
        if type(value) is dict:
            self.program.folder.dicts_in_rules[id(value)] = value
        for member in _members(value):
            self.admit(member)
        self._admitted[id(value)] = value
        return value

    def born(self, thing: Value) -> Value:
        """Notes where the rule made an object that can be changed or used up, and gives it back."""
        self._births[id(thing)] = _Birth(thing, tuple(self.regions))
        return thing

    def _is_fresh(self, thing: object) -> bool:
        """Says whether a container was made by this rule, and every lane that made it is still here to change it."""
        birth = self._births.get(id(thing))
        return type(thing) in (list, set, dict) and birth is not None and birth.regions == tuple(self.regions)

    def use_up(self, iterator: object) -> None:
        """Lets a rule go through an iterator once, as Python does, and not from a loop that began after it was made."""
        birth = self._births.pop(id(iterator), None)
        if birth is not None:
            depth = len(birth.regions)
            is_inside = tuple(self.regions[:depth]) == birth.regions
            if is_inside and not any(region.is_loop for region in self.regions[depth:]):
                return
        self.refuse("an iterator or generator gives its items only once; make it anew here, or use a tuple")
