"""Finds the value of a name: in the call being compiled, in the calls around it, or among the function's globals."""

import builtins
from dataclasses import dataclass
from types import FunctionType

from simcards.compiler import kinds
from simcards.compiler.context import Context, DeadEnd
from simcards.compiler.values import ANYTHING, UNSET, Names, Value


@dataclass(frozen=True)
class Scope:
    """The variables of a call, a `lambda` or a comprehension."""

    function: FunctionType  # in whose text it lies
    own: frozenset[str]
    names: Names  # a comprehension shares these with whatever loops over it
    prefix: str = ""  # and so puts this before its own
    outer: "Scope | None" = None

    def assign(self, name: str, value: Value) -> None:
        self.names[self.prefix + name] = value

    def read(self, context: Context, name: str) -> Value:
        if name not in self.own:
            return self.outer.read(context, name) if self.outer else self._read_free(context, name)
        value = self.names.get(self.prefix + name, UNSET)
        if value is ANYTHING and context.checked:  # every way to this line has ended in a complaint
            raise DeadEnd
        return kinds.when_set(context, UNSET if value is ANYTHING else value, name)

    def _read_free(self, context: Context, name: str) -> Value:
        code, constants = self.function.__code__, context.program.constants
        if name in code.co_freevars and self.function.__closure__:
            cell = self.function.__closure__[code.co_freevars.index(name)]
            constants.note_reader(id(cell), code)
            try:
                return cell.cell_contents
            except ValueError:
                context.refuse(f"the name `{name}` is not defined")
        if name in self.function.__globals__:
            constants.note_reader((id(self.function.__globals__), name), code)
            return self.function.__globals__[name]
        if name not in vars(builtins):
            context.refuse(f"the name `{name}` is not defined")
        return vars(builtins)[name]
