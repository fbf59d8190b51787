"""What all parts of the compiler share: where in the source they are, and how to refuse or complain."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import NamedTuple, NoReturn, TypeAlias

from simcards.compiler import ir
from simcards.compiler.constants import ConstantCall, Constants, PythonError, makes_anew
from simcards.compiler.lanes import I1, I64, Flag, Lanes, Mark
from simcards.compiler.purity import is_from_library
from simcards.compiler.values import UnsupportedError, Value
from simcards.compiler.words import FieldName, Vocabulary, code_of
from simcards.support.errors import InputError

MAX_STEPS = 100_000  # expressions in one rule of a plugin, with its loops unrolled and its helpers written out
MAX_ALL_STEPS = 500_000  # in all the copies of all its rules that a kernel holds
COMPLAINED = -1  # marks the lane that caused a complaint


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

    @property
    def place(self) -> str:
        return f"{self.code.co_filename}:{self.line}"


@dataclass
class Program:
    """What the routines of one kernel share."""

    game_place: str | None  # whom to blame if no line of a plugin is at hand; None if no plugin takes part
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    constants: Constants = field(default_factory=Constants)
    complaints: dict[int, str] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)  # the calls being compiled, outermost first
    wrapping: set[tuple[object, str]] = field(default_factory=set)  # variables that have overflowed in these loops
    last_new_word: str = ""  # the place where a field last got one
    last_plugin_place: str = ""  # the plugin's function that last returned to our own code
    steps: int = 0  # of plugins' rules, in this pass
    running: str = ""  # the name of the function that is being run on constants

    def start_again(self) -> None:
        self.vocabulary.start_again()
        self.refusals = []

    def learn_words(self, field: FieldName, words: Sequence[str]) -> None:
        try:
            self.vocabulary.add(field, words)
        except UnsupportedError as error:
            raise InputError(f"{self.game_place}: {error}") from None

    @property
    def place(self) -> str:
        """The line of a plugin that is being compiled, or else the nearest thing to it."""
        sites = list(self.sites)
        for site in reversed(sites):
            if site.is_plugin:
                return site.place
        return self.last_plugin_place or self.game_place or (sites[-1].place if sites else "")


class Alarm(NamedTuple):
    """Where a complaint leaves word of itself."""

    key: ir.Value  # the address of an int64, for its key in `Program.complaints`
    culprits: ir.Value  # the address of an int64 for each lane; the first lane at fault gets COMPLAINED


class _Exit(NamedTuple):
    block: ir.Block
    key: int
    lane_bits: ir.Value


class Checkpoint(NamedTuple):
    mark: Mark
    exits: int
    refusals: int


class _Birth(NamedTuple):
    thing: object  # kept so that its id stays its own
    regions: tuple["Region", ...]


@dataclass(eq=False)
class Region:
    """A branch or a loop that is decided at run time."""

    is_loop: bool


Inliner: TypeAlias = Callable[["Context", FunctionType, Sequence[Value], Mapping[str, Value]], Value]


class Context:
    """One routine, being compiled. A complaint ends the routine at once, in all lanes."""

    def __init__(self, program: Program, lanes: Lanes, alarm: Alarm, inline: Inliner) -> None:
        self.program, self.lanes, self.alarm, self.inline = program, lanes, alarm, inline
        self.regions: list[Region] = []
        self.guesses = 0  # enclosing branches for kinds of value that may never come about
        self.effects = 0  # stores and checks so far
        self.steps = 0  # of the plugin's rule that is being compiled
        self.fuel: ir.Value | None = None  # the address of the turns that each lane's loops have left
        self.sure_turns = 1  # the most turns that the enclosing loops with known ends can make together
        self._serial = 0
        self._exit = ir.Block(lanes.function)
        self._exits: list[_Exit] = []
        self._births: dict[int, _Birth] = {}

    @property
    def checked(self) -> bool:
        return bool(self.program.sites) and self.program.sites[-1].checked

    @property
    def exact(self) -> bool:
        return bool(self.program.sites) and self.program.sites[-1].exact

    @contextlib.contextmanager
    def switched_to(self, lanes: Lanes) -> Iterator[Lanes]:
        """For a stretch of the routine that has another number of lanes."""
        usual, self.lanes = self.lanes, lanes
        try:
            yield lanes
        finally:
            self.lanes = usual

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

    # Refusals and complaints.

    def refuse(self, cause: str) -> NoReturn:
        """Refuses the line. Compiling goes on, as what it learns about the words in fields may lift the refusal."""
        if self.guesses:
            self.fail(cause)
        self._blame_ourselves(cause)
        self.program.refusals.append(f"{self.program.place}: {cause}")
        raise DeadEnd

    def fail(self, cause: str, place: str | None = None) -> NoReturn:
        """Complains if any lane gets here."""
        if not self.guesses:
            self._blame_ourselves(cause)
        self.forbid(True, cause, place)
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
        """Complains if this happens in any lane that is on."""
        if happens is False:
            return
        lanes, message = self.lanes, f"{place or self.program.place}: {cause}"
        key = code_of(message)  # the same on both paths, as a search in lanes reports through the scalar kernel
        self.program.complaints[key] = message
        self.effects += 1
        happens = lanes.both(lanes.mask, happens)
        culprits = lanes.anywhere(happens) if lanes.are_borrowed else lanes.lane_bits(happens)
        self._exits.append(_Exit(lanes.builder.block, key, culprits))
        self._leave_if(lanes.builder.icmp_unsigned("!=", culprits, culprits.type(0)))

    def stop_if_complained(self) -> None:
        """Ends this routine too, if one that it called has complained."""
        build = self.lanes.builder
        with build.if_then(self.lanes.flag(build.load(self.alarm.key, typ=I64)), likely=False):
            build.ret(I64(0))

    def _leave_if(self, condition: ir.Value) -> None:
        build = self.lanes.builder
        onward = build.append_basic_block()
        build.cbranch(condition, self._exit, onward, odds=(1, 1 << 20))
        build.position_at_end(onward)

    def finish(self) -> None:
        """Ends the routine, and adds the code that all its complaints jump to."""
        lanes, build = self.lanes, self.lanes.builder
        build.ret(I64(0))
        if not self._exits:
            return
        lanes.function.blocks.append(self._exit)
        build.position_at_end(self._exit)
        key, culprits = build.phi(I64), build.phi(ir.IntType(lanes.width))
        for way_in in self._exits:
            key.add_incoming(I64(way_in.key), way_in.block)
            culprits.add_incoming(way_in.lane_bits, way_in.block)
        with build.if_then(lanes.compare("==", build.load(self.alarm.key, typ=I64), 0)):
            build.store(key, self.alarm.key)
            first = lanes.intrinsic("cttz", build.zext(culprits, I64), I1(False))
            build.store(I64(COMPLAINED), lanes.address(self.alarm.culprits, first))
        build.ret(I64(0))

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.lanes.mark(), len(self._exits), len(self.program.refusals))

    def rewind(self, checkpoint: Checkpoint) -> None:
        """Forgets the code, complaints and refusals since a checkpoint, in order to compile it another way."""
        self.lanes.rewind(checkpoint.mark)
        del self._exits[checkpoint.exits :]
        del self.program.refusals[checkpoint.refusals :]

    # Constants.

    def compute(self, function: Callable[..., object], /, *arguments: object, **keywords: object) -> Value:
        """Calls a function on constants now, as plain Python."""
        call = ConstantCall(function, arguments, keywords)
        for given in call.inputs:
            if isinstance(given, Iterator):
                self.use_up(given)
        is_our_own = not self.checked and is_from_library(function)
        self.program.running = call.name
        try:
            with self.refusing():
                if is_our_own or self._is_fresh(getattr(function, "__self__", None)):
                    result = call.run()
                else:
                    result = self.program.constants.run(call, self.program.place)
        finally:
            self.program.running = ""
        if makes_anew(function) or (isinstance(result, Iterator) and self._is_new_iterator(call)):
            self.born(result)
        return result

    @staticmethod
    def _is_new_iterator(call: ConstantCall) -> bool:
        """As against one that was only fetched from where others can get it too."""
        return call.name not in ("getattr", "getitem", "get") and not hasattr(call.function, "cache_info")

    def born(self, thing: object) -> None:
        """Notes where the rule made an object that can be changed or used up."""
        self._births[id(thing)] = _Birth(thing, tuple(self.regions))

    def _is_fresh(self, thing: object) -> bool:
        """Whether a container was made by this rule, and every lane that made it is still here to change it."""
        birth = self._births.get(id(thing))
        return type(thing) in (list, set, dict) and birth is not None and birth.regions == tuple(self.regions)

    def use_up(self, iterator: object) -> None:
        """Python goes through an iterator only once, so a rule may do so only once, and near where it made it."""
        birth = self._births.pop(id(iterator), None)
        if birth is not None:
            depth = len(birth.regions)
            is_inside = tuple(self.regions[:depth]) == birth.regions
            if is_inside and not any(region.is_loop for region in self.regions[depth:]):
                return
        self.refuse("an iterator or generator gives its items only once; make it anew here, or use a tuple")
