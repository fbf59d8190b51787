"""Python's integer operators as LLVM instructions, for one game or a vector of them.

An operand is a Python constant, a *uniform* i64 or i1 that all lanes share, or a *varying* vector of them.
No operation here can trap or yield poison, so lanes that are switched off may compute on anything.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from simcards.model.fields import as_int64

I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
POINTER = ir.PointerType()

_PLAIN = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}
_SMALL = 1 << 50
_ROUNDER = 1.5 * 2**52  # a double near which the low bits count whole numbers
_ROUNDER_BITS = 0x4338 << 48


class UnsupportedError(Exception):
    """A rule uses something that cannot be compiled."""


@dataclass(frozen=True)
class Target:
    """What the generated code may rely on."""

    width: int
    fast_pdep: bool


def is_dynamic(value: Any) -> bool:
    return isinstance(value, ir.Value)


def is_varying(value: Any) -> bool:
    return is_dynamic(value) and isinstance(value.type, ir.VectorType)


def is_truth(value: Any) -> bool:
    return isinstance(value, bool) or (is_dynamic(value) and getattr(value.type, "element", value.type) == I1)


def is_number(value: Any) -> bool:
    return isinstance(value, int | str | ir.Value)


def mangled(kind: ir.Type) -> str:
    if isinstance(kind, ir.VectorType):
        return f"v{kind.count}{mangled(kind.element)}"
    return "p0" if isinstance(kind, ir.PointerType) else str(kind.intrinsic_name)


class Lanes:
    """Builds one LLVM function. `mask` says which lanes the code being built applies to."""

    def __init__(self, function: ir.Function, target: Target) -> None:
        self.function = function
        self.target = target
        self.width = target.width
        self._locals = ir.IRBuilder(function.append_basic_block())
        self.builder = ir.IRBuilder(function.append_basic_block())
        self._locals.position_before(self._locals.branch(self.builder.block))
        self.varying = I64 if self.width == 1 else ir.VectorType(I64, self.width)
        self.conditions: list[tuple[ir.Value, ir.Value]] = []  # each enclosing branch's condition, and its mask
        self.constants: dict[Any, Any] = {}  # what cells of memory are known to hold here

    @property
    def mask(self) -> Any:
        return self.conditions[-1][1] if self.conditions else True

    def mask_within(self, outer: Any) -> Any:
        """The mask that only the branches entered since `outer` make."""
        mask: Any = True
        for condition, so_far in self.conditions:
            mask = True if so_far is outer else self.both(mask, condition)
        return mask

    def diverges(self, condition: Any) -> bool:
        """Whether to branch by masking. The scalar path masks too, as short branches on cards are hard to predict."""
        return is_varying(condition) or self.width == 1

    def integer(self, value: Any) -> ir.Value:
        if isinstance(value, int | str):
            return I64(as_int64(value))
        if not is_dynamic(value):
            kind = "None" if value is None else f"a {type(value).__name__}"
            raise UnsupportedError(f"a rule computes with whole numbers, and this is {kind}")
        return self.builder.zext(value, self.varying if is_varying(value) else I64) if is_truth(value) else value

    def truth(self, value: Any) -> Any:
        if not is_dynamic(value):
            return bool(value)
        return value if is_truth(value) else self.compare("!=", value, 0)

    def flag(self, value: Any) -> ir.Value:
        value = self.truth(value)
        return value if is_dynamic(value) else I1(value)

    def spread(self, value: ir.Value) -> ir.Value:
        """The same value in every lane."""
        if self.width == 1 or is_varying(value):
            return value
        vector = ir.VectorType(value.type, self.width)
        first = self.builder.insert_element(vector(None), value, I32(0))
        return self.builder.shuffle_vector(first, vector(None), ir.VectorType(I32, self.width)(None))

    def alike(self, *values: Any) -> list[ir.Value]:
        """The values in one type: truths if all are, and varying if any is."""
        convert = self.flag if all(map(is_truth, values)) else self.integer
        return self._same_shape([convert(value) for value in values])

    def integers(self, *values: Any) -> list[ir.Value]:
        return self._same_shape([self.integer(value) for value in values])

    def _same_shape(self, values: list[ir.Value]) -> list[ir.Value]:
        return [self.spread(value) for value in values] if any(map(is_varying, values)) else values

    def negation(self, value: Any) -> Any:
        value = self.truth(value)
        return self.binary("^", value, True) if is_dynamic(value) else not value

    def both(self, first: Any, second: Any) -> Any:
        if not is_dynamic(first):
            return second if first else False
        return self.binary("&", first, second) if is_dynamic(second) else self.both(second, first)

    def anywhere(self, condition: Any) -> ir.Value:
        """Whether a truth holds in at least one lane."""
        if not is_varying(condition):
            return self.flag(condition)
        bits = ir.IntType(self.width)
        return self.builder.icmp_unsigned("!=", self.builder.bitcast(condition, bits), bits(0))

    def select(self, condition: Any, chosen: Any, otherwise: Any) -> Any:
        condition = self.truth(condition)
        if not is_dynamic(condition) or chosen is otherwise:
            return otherwise if condition is False else chosen
        values = self.alike(chosen, otherwise)
        return self.builder.select(condition, *(map(self.spread, values) if is_varying(condition) else values))

    def compare(self, operator: str, left: Any, right: Any) -> ir.Value:
        return self.builder.icmp_signed(operator, *self.integers(left, right))

    def within(self, value: Any, limit: Any) -> ir.Value:
        """0 <= value < limit."""
        return self.builder.icmp_unsigned("<", *self.integers(value, limit))

    def binary(self, operator: str, left: Any, right: Any, small: bool = False) -> ir.Value:
        """`small` promises that the operands of a division are below 2**50."""
        if operator in "&|^":
            return getattr(self.builder, _PLAIN[operator])(*self.alike(left, right))
        if operator in _PLAIN:
            return getattr(self.builder, _PLAIN[operator])(*self.integers(left, right))
        if operator == "<<":
            return self.select(self.within(right, 64), self.builder.shl(*self.integers(left, right)), 0)
        if operator == ">>":
            return self.builder.ashr(*self.integers(left, self.select(self.within(right, 64), right, 63)))
        if operator == "//":
            return self._floor_divide(left, right, small)
        if operator == "%":
            return self.binary("-", left, self.binary("*", self._floor_divide(left, right, small), right))
        raise UnsupportedError(f"a rule computes with whole numbers, so it has no `{operator}`; divide with `//`")

    def _floor_divide(self, top: Any, bottom: Any, small: bool) -> ir.Value:
        if isinstance(bottom, int) and bottom > 0 and bottom.bit_count() == 1:
            return self.binary(">>", top, bottom.bit_length() - 1)
        top, bottom = self.integers(top, bottom)
        if not is_varying(top):
            return self._exact_quotient(top, bottom)
        build, quick = self.builder, self._quotient_by_doubles(top, bottom)
        before = build.block
        if small:
            return quick
        fits = self.both(*(self.within(self.binary("+", side, _SMALL), 2 * _SMALL) for side in (top, bottom)))
        with build.if_then(self.anywhere(self.negation(fits)), likely=False):
            exact, slow = self.lane_by_lane(self._exact_quotient, top, bottom), build.block
        result = build.phi(self.varying)
        result.add_incoming(quick, before)
        result.add_incoming(exact, slow)
        return result

    def _quotient_by_doubles(self, top: ir.Value, bottom: ir.Value) -> ir.Value:
        """Vector units divide doubles but not integers, and before AVX-512 cannot even convert between them."""
        build, doubles = self.builder, ir.VectorType(ir.DoubleType(), self.width)
        rounder = self.spread(ir.DoubleType()(_ROUNDER))
        sides = (
            build.fsub(build.bitcast(self.binary("+", side, _ROUNDER_BITS), doubles), rounder) for side in (top, bottom)
        )
        quotient = build.fadd(self.intrinsic("floor", build.fdiv(*sides)), rounder)
        return self.binary("-", build.bitcast(quotient, self.varying), _ROUNDER_BITS)

    def _exact_quotient(self, top: ir.Value, bottom: ir.Value) -> ir.Value:
        bottom = self.select(self.truth(bottom), bottom, 1)
        negates = self.compare("==", bottom, -1)  # the one divisor that can overflow
        truncated = self.builder.sdiv(top, self.select(negates, 1, bottom))
        rest = self.binary("-", top, self.binary("*", truncated, bottom))
        rounded_up = self.both(self.truth(rest), self.compare("<", self.binary("^", rest, bottom), 0))
        return self.select(negates, self.binary("-", 0, top), self.binary("-", truncated, rounded_up))

    def lane_by_lane(self, operation: Callable[..., ir.Value], *vectors: ir.Value, batch: int = 1) -> ir.Value:
        """A scalar operation on each lane in turn, through memory, in a loop that takes `batch` lanes a turn."""
        build = self.builder
        cells = [self.local(self.varying) for _ in range(len(vectors) + 1)]
        for vector, cell in zip(vectors, cells, strict=False):
            build.store(vector, cell)
        before, body, after = build.block, build.append_basic_block(), build.append_basic_block()
        build.branch(body)
        build.position_at_end(body)
        lane = build.phi(I64)
        for step in range(batch):
            *inputs, output = (self.address(cell, self.binary("+", lane, step)) for cell in cells)
            build.store(operation(*(build.load(cell, typ=I64) for cell in inputs)), output)
        lane.add_incoming(I64(0), before)
        lane.add_incoming(following := build.add(lane, I64(batch)), body)
        build.cbranch(self.compare("<", following, self.width), body, after)
        build.position_at_end(after)
        return build.load(cells[-1], typ=self.varying)

    def local(self, kind: ir.Type) -> ir.Value:
        """The address of a variable on the stack."""
        cell = self._locals.alloca(kind)
        cell.type = POINTER
        return cell

    def address(self, base: ir.Value, index: Any) -> ir.Value:
        """The address of an int64 in an array of them."""
        return self.builder.gep(base, [self.integer(index)], source_etype=I64)

    def intrinsic(self, name: str, *arguments: ir.Value) -> ir.Value:
        """Calls an LLVM intrinsic that is overloaded on, and returns, the type of its first argument."""
        return self.call(f"llvm.{name}.{mangled(arguments[0].type)}", arguments[0].type, *arguments)

    def call(self, name: str, returns: ir.Type, *arguments: ir.Value) -> ir.Value:
        module = self.function.module
        callee = module.globals.get(name)
        if callee is None:
            callee = ir.Function(module, ir.FunctionType(returns, [value.type for value in arguments]), name)
        return self.builder.call(callee, arguments)
