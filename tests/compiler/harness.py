"""Compiles one function by itself, maps it over arguments, and does the same in plain Python."""

import ctypes
import inspect
import itertools
import sys
import textwrap
from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np

from simcards.compiler import driver
from simcards.compiler.backend import native
from simcards.compiler.backend.int128 import Wide
from simcards.compiler.backend.ir import I64
from simcards.compiler.frontend import coercion, if_conversion
from simcards.compiler.frontend.context import FAILED_LANE, Alarm
from simcards.compiler.frontend.structs import Seats, Struct
from simcards.compiler.frontend.values import Number, any_number, code_of
from simcards.model.fields import join_halves, layout, split_halves
from simcards.support.errors import InputError

FEWEST, MOST, PLAYERS = 3, 5, 4
_modules = itertools.count()


def load(text, filename="rules.py"):
    """A plugin's module, from its text."""
    module = ModuleType(f"rules_{next(_modules)}")
    module.__source__, module.__file__ = textwrap.dedent(text), filename
    sys.modules[module.__name__] = module
    try:
        exec(compile(module.__source__, filename, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module


class FailedCheckError(InputError):
    def __init__(self, message, case):
        super().__init__(message)
        self.case = case  # the place among the arguments of the first that failed


@dataclass
class Compiled:
    """A rule of numbers. With a `kind`, its first argument is a zeroed instance of that class, for four players."""

    width: int
    kind: type | None
    code: driver.Code
    library: native.Library

    def outcomes(self, cases):
        """For each tuple of arguments, the result and the final cells of the instance."""
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 4)
        run, found = signature(self.library.address("mapped")), []
        for first in range(0, len(cases), self.width):
            batch = list(cases[first : first + self.width])
            arguments = np.array([[half for one in case for half in split_halves(one)] for case in batch], np.int64).T
            data = np.zeros((3 + len(arguments), self.width), dtype=np.int64)  # whether on; the result; the arguments
            data[0, : len(batch)], data[3:, : len(batch)] = 1, arguments
            alarm, players = np.zeros(1 + self.width, dtype=np.int64), np.array([PLAYERS], dtype=np.int64)
            state = np.zeros((layout(self.kind).size if self.kind else 1, self.width), dtype=np.int64)
            run(data.ctypes.data, alarm.ctypes.data, state.ctypes.data, players.ctypes.data)
            if alarm[0]:
                raise FailedCheckError(self.code.checks[alarm[0]], first + alarm[1:].tolist().index(FAILED_LANE))
            results = map(join_halves, *data[1:3, : len(batch)].tolist())
            found += zip(results, map(self._cells, state.T.tolist()), strict=False)
        return found

    def _cells(self, slots):
        shape = self.kind and layout(self.kind)
        return [cell for name in shape.fields for cell in shape.read(slots, name)] if shape else slots

    def __call__(self, cases):
        return [result for result, _ in self.outcomes(cases)]


def compiled(rule, lanes, kind=None, lacking=(), width=None, optimised=True, wide=None):
    """Nothing of this goes into the cache on disk. `lacking` names features of a `Target` to do without.

    `wide` asks for the 128 bits of a big pack, and names the arguments that have so many.
    """
    target = native.target(lanes)
    target = replace(target, width=width if lanes and width else target.width, **dict.fromkeys(lacking, False))
    inputs = list(inspect.signature(rule).parameters)[bool(kind) :]

    def alarm(code):
        cells = code.function.args[1]
        return Alarm(cells, code.address(cells, 1))

    def emit(context):
        code = context.lanes
        data, _, state, settings = code.function.args
        places = [code.address(data, row * code.width) for row in range(3 + 2 * len(inputs))]
        is_on, _, _, *halves = (code.load(place, code.varying, align=8) for place in places)
        arguments = [
            any_number(Wide(lower, upper) if name in (wide or ()) else lower)
            for name, lower, upper in zip(inputs, halves[::2], halves[1::2], strict=True)
        ]
        if kind:
            seats = Seats(FEWEST, MOST, Number(code.load(settings, I64), FEWEST, MOST))
            arguments.insert(
                0, Struct(kind, state, seats, known={"players": seats.players, "seats": seats, "__class__": kind})
            )

        def call():
            result = coercion.exact_number(context, driver.call_rule(context, rule, arguments))
            for half, place in zip(code.halves(result.raw), places[1:3], strict=True):
                code.store(code.vector(half), place, align=8)

        if_conversion.branch(context, {}, code.truth(is_on), call)

    builder = driver.Builder("harness.py:1", likely_words={}, is_wide=wide is not None)
    code = builder.settle(lambda: builder.write("mapped", 4, alarm, emit, target))
    machine_code = native.compile_text(code.text, ("mapped",), pipeline=native.FULL if optimised else native.QUICK)
    return Compiled(target.width, kind, code, native.link([machine_code]))


def in_python(rule, case, kind=None):
    """The result and the final cells, as `Compiled.outcomes` gives them."""
    if kind is None:
        return rule(*case), [0]
    state, fields = object.__new__(kind), layout(kind).fields
    state.players, state.seats = PLAYERS, range(PLAYERS)
    for name, spec in fields.items():
        setattr(state, name, [0] * (PLAYERS if spec.by_seat else spec.size) if spec.size else 0)
    result, cells = rule(state, *case), []
    for name, spec in fields.items():
        held = getattr(state, name) if spec.size else [getattr(state, name)]
        cells += [code_of(value) if isinstance(value, str) else value for value in held]
        cells += [0] * ((spec.size or 1) - len(held))
    return result, cells
