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
            if not self.prefix and self.outer and self.outer._has_ended_with(name):
                cause = f"this `lambda` reads `{name}` after its comprehension has ended, when Python has only the last"
                context.refuse(f"{cause}; write `lambda {name}={name}: …` to give each its own")
            return self.outer.read(context, name) if self.outer else self._read_free(context, name)
        value = self.names.get(self.prefix + name, UNSET)
        if value is ANYTHING and context.checked:  # every way to this line has ended in a complaint
            raise DeadEnd
        return kinds.when_set(context, UNSET if value is ANYTHING else value, name)

    def _has_ended_with(self, name: str) -> bool:
        """Whether this is a variable of a comprehension that is over."""
        if name not in self.own:
            return self.outer is not None and self.outer._has_ended_with(name)
        return bool(self.prefix) and self.prefix + name not in self.names

    def _read_free(self, context: Context, name: str) -> Value:
        code, constants = self.function.__code__, context.program.constants
        if name in code.co_freevars and self.function.__closure__:
            cell = self.function.__closure__[code.co_freevars.index(name)]
            constants.note_reader(id(cell), code, context.program.place)
            try:
                return cell.cell_contents
            except ValueError:
                context.refuse(f"the name `{name}` is not defined")
        if name in self.function.__globals__:
            constants.note_reader((id(self.function.__globals__), name), code, context.program.place)
            return self.function.__globals__[name]
        if name not in vars(builtins):
            context.refuse(f"the name `{name}` is not defined")
        return vars(builtins)[name]
