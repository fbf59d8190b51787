"""Python's integer operators as LLVM instructions, for one game or a vector of them.

An operand is a Python constant, a *uniform* i64 or i1 that all lanes share, or a *varying* vector of them.
No operation here can trap or yield poison, so lanes that are switched off may compute on anything.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeGuard, overload

from simcards.compiler import avx2, ir

if TYPE_CHECKING:
    from typing_extensions import TypeIs

I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
POINTER = ir.PointerType()
INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1

Operand: TypeAlias = int | ir.Value
Flag: TypeAlias = Operand  # a truth in each lane

_PLAIN = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}
EXACT_IN_DOUBLES = 1 << 50  # numbers below this can be divided as doubles
_ROUNDER = 1.5 * 2**52  # a double near which the low bits count whole numbers
_ROUNDER_BITS = 0x4338 << 48


@dataclass(frozen=True)
class Target:
    """What the generated code may rely on."""

    width: int  # lanes
    fast_pdep: bool
    is_draft: bool = False  # quick to make, and slow to run
    is_avx2: bool = False  # its vectors have no masks, and lack many instructions for 64-bit numbers
    has_gfni: bool = False  # it has AVX-512, with instructions that count and mix the bits of each byte
    spare_lanes: int = 0  # that the scalar path can borrow


class Branch(NamedTuple):
    """A masked branch that encloses the code being built."""

    condition: ir.Value
    mask: Flag  # this condition and those of all branches around it


class Mark(NamedTuple):
    """How far a function had been built."""

    block: ir.Block
    instructions: int
    blocks: int
    extra_weight: int


def is_dynamic(value: object) -> "TypeIs[ir.Value]":
    return isinstance(value, ir.Value)


def is_varying(value: object) -> TypeGuard[ir.Value]:
    return isinstance(value, ir.Value) and value.type.is_vector


def is_truth(value: object) -> bool:
    if isinstance(value, ir.Value):
        return value.type.scalar is I1
    return isinstance(value, bool)


def mangled(kind: ir.Type) -> str:
    """A type as the name of an overloaded intrinsic spells it."""
    return kind.intrinsic_name


class Lanes:
    """Builds one LLVM function. `mask` says which lanes the code being built applies to."""

    ALWAYS_JUMP = 1000  # an `extra_weight` for code that must not run while all its lanes are off

    def __init__(self, function: ir.Function, target: Target) -> None:
        self.function = function
        self.target = target
        self.builder = ir.IRBuilder(function.append_basic_block())  # the first block holds only the variables
        self.builder.branch(start := function.append_basic_block())
        self.builder.position_at_end(start)
        self._start(target.width)
        self._shared_locals: dict[ir.Type, ir.Value] = {}
        self.are_borrowed = False  # all lanes then play one game, and so share all but scratch memory
        self.lane_number: Operand = 0  # on the scalar path: the lane that it works for

    def _start(self, width: int) -> None:
        self.width = width
        self.varying = I64 if width == 1 else ir.VectorType(I64, width)
        self.branches: list[Branch] = []
        self.extra_weight = 0  # for code that is better jumped over than its length suggests
        self.known_cells: dict[tuple[object, str, int], Operand] = {}  # what cells of scratch memory hold here
        if self.target.is_avx2 and width > 1:
            self.builder.comment(avx2.mark(width))

    def borrowing(self) -> "Lanes":
        """Goes on with the same function in the spare lanes, all of which are on."""
        borrowed = copy.copy(self)
        borrowed._start(self.target.spare_lanes)
        borrowed.are_borrowed = True
        return borrowed

    def only(self, lane: ir.Value) -> "Lanes":
        """Goes on with the same function on the scalar path, which works for one of these lanes."""
        scalar = copy.copy(self)
        scalar._start(1)
        scalar.lane_number = lane
        return scalar

    @property
    def mask(self) -> Flag:
        return self.branches[-1].mask if self.branches else True

    def mask_within(self, outer: Flag) -> Flag:
        """The mask that only the branches entered since `outer` make."""
        mask: Flag = True
        for branch in self.branches:
            mask = True if branch.mask is outer else self.both(mask, branch.condition)
        return mask

    def mark(self) -> Mark:
        block = self.builder.block
        return Mark(block, len(block.instructions), len(self.function.blocks), self.extra_weight)

    def rewind(self, mark: Mark) -> None:
        """Throws away all that was built since the mark."""
        del self.function.blocks[mark.blocks :]
        del mark.block.instructions[mark.instructions :]
        mark.block.is_terminated = False
        self.builder.position_at_end(mark.block)

    def weight_since(self, mark: Mark) -> int:
        """What it is worth to jump over all that was built since the mark, in instructions."""
        later = sum(len(block.instructions) for block in self.function.blocks[mark.blocks :])
        return len(mark.block.instructions) - mark.instructions + later + self.extra_weight - mark.extra_weight

    def diverges(self, condition: Flag) -> bool:
        """Whether to branch by masking. The scalar path masks too, as short branches on cards are hard to predict."""
        return is_varying(condition) or self.width == 1

    def integer(self, value: Operand) -> ir.Value:
        if isinstance(value, int):
            return I64(int(value))
        if is_truth(value):
            return self.builder.zext(value, self.varying if is_varying(value) else I64)
        return value

    def truth(self, value: Operand) -> Flag:
        if not is_dynamic(value):
            return bool(value)
        return value if is_truth(value) else self.compare("!=", value, 0)

    def flag(self, value: Operand) -> ir.Value:
        value = self.truth(value)
        return value if is_dynamic(value) else I1(value)

    def spread(self, value: ir.Value) -> ir.Value:
        """The same value in every lane."""
        if self.width == 1 or is_varying(value):
            return value
        vector = ir.VectorType(value.type, self.width)
        first = self.builder.insert_element(vector(None), value, I32(0))
        return self.builder.shuffle_vector(first, vector(None), ir.VectorType(I32, self.width)(None))

    def alike(self, *values: Operand) -> list[ir.Value]:
        """The values in one type: truths if all are, and varying if any is."""
        convert = self.flag if all(map(is_truth, values)) else self.integer
        return self._same_shape([convert(value) for value in values])

    def integers(self, *values: Operand) -> list[ir.Value]:
        return self._same_shape([self.integer(value) for value in values])

    def _same_shape(self, values: list[ir.Value]) -> list[ir.Value]:
        return [self.spread(value) for value in values] if any(map(is_varying, values)) else values

    def negation(self, value: Operand) -> Flag:
        value = self.truth(value)
        return self.binary("^", value, True) if is_dynamic(value) else not value

    def both(self, first: Flag, second: Flag) -> Flag:
        if not is_dynamic(first):
            return second if first else False
        return self.binary("&", first, second) if is_dynamic(second) else self.both(second, first)

    def either(self, first: Flag, second: Flag) -> Flag:
        if not is_dynamic(first):
            return True if first else second
        return self.binary("|", first, second) if is_dynamic(second) else self.either(second, first)

    def lane_bits(self, condition: Flag) -> ir.Value:
        """A truth as a number with one bit for each lane."""
        return self.builder.bitcast(self.spread(self.flag(condition)), ir.IntType(self.width))

    def anywhere(self, condition: Flag) -> ir.Value:
        """Whether a truth holds in at least one lane."""
        if not is_varying(condition):
            return self.flag(condition)
        return self.builder.icmp_unsigned("!=", self.lane_bits(condition), ir.IntType(self.width)(0))

    @overload
    def select(self, condition: ir.Value, chosen: ir.Value, otherwise: Operand) -> ir.Value: ...
    @overload
    def select(self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand: ...
    def select(self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand:
        condition = self.truth(condition)
        if not is_dynamic(condition) or chosen is otherwise:
            return otherwise if condition is False else chosen
        values = self.alike(chosen, otherwise)
        if is_varying(condition):
            values = [self.spread(value) for value in values]
        return self.builder.select(condition, *values)

    def compare(self, operator: str, left: Operand, right: Operand) -> ir.Value:
        return self.builder.icmp_signed(operator, *self.integers(left, right))

    def within(self, value: Operand, limit: Operand) -> ir.Value:
        """0 <= value < limit, which is also `<` for unsigned numbers."""
        return self.builder.icmp_unsigned("<", *self.integers(value, limit))

    def binary(self, operator: str, left: Operand, right: Operand) -> ir.Value:
        """The low 64 bits of what `+`, `-`, `*`, `&`, `|`, `^`, `<<` or `>>` gives."""
        if operator == "<<":
            return self.select(self.within(right, 64), self.builder.shl(*self.integers(left, right)), 0)
        if operator == ">>":
            return self.builder.ashr(*self.integers(left, self.select(self.within(right, 64), right, 63)))
        operands = self.alike(left, right) if operator in "&|^" else self.integers(left, right)
        return getattr(self.builder, _PLAIN[operator])(*operands)

    def mostly(self, usual: Operand, unless: Flag, rare: Callable[[], Operand]) -> ir.Value:
        """A value that is quick to get. Where `unless` holds in any lane that is on, all lanes take `rare` instead."""
        build = self.builder
        usual = self.spread(self.alike(usual)[0])
        needed = self.anywhere(self.both(self.mask, unless))
        before = build.block
        with build.if_then(needed, likely=False):
            slow = self.spread(*self.alike(rare()))
            slow_block = build.block
        result = build.phi(usual.type)
        result.add_incoming(usual, before)
        result.add_incoming(slow, slow_block)
        return result

    def floor_divide(self, top: Operand, bottom: Operand, *, small: bool) -> ir.Value:
        """`small` promises that both operands are within EXACT_IN_DOUBLES."""
        if isinstance(bottom, int) and bottom > 0 and bottom.bit_count() == 1:
            return self.binary(">>", top, bottom.bit_length() - 1)
        top, bottom = self.integers(top, bottom)
        if not is_varying(top):
            return self._exact_quotient(top, bottom)
        quick = self._quotient_by_doubles(top, bottom)
        if small:
            return quick
        fits = self.both(self.near_zero(top, EXACT_IN_DOUBLES), self.near_zero(bottom, EXACT_IN_DOUBLES))
        return self.mostly(quick, self.negation(fits), lambda: self.lane_by_lane(self._exact_quotient, top, bottom))

    def remainder(self, top: Operand, bottom: Operand, *, small: bool) -> ir.Value:
        return self.binary("-", top, self.binary("*", self.floor_divide(top, bottom, small=small), bottom))

    def near_zero(self, value: Operand, reach: int) -> ir.Value:
        """-reach <= value < reach."""
        return self.within(self.binary("+", value, reach), 2 * reach)

    def product_overflows(self, left: ir.Value, right: ir.Value) -> ir.Value:
        """For uniform operands."""
        pair = self.call("llvm.smul.with.overflow.i64", ir.StructType(I64, I1), left, right)
        return self.builder.extract_value(pair, 1)

    def _quotient_by_doubles(self, top: ir.Value, bottom: ir.Value) -> ir.Value:
        """Vector units divide doubles but not integers, and before AVX-512 cannot even convert between them."""
        build, doubles = self.builder, ir.VectorType(ir.DoubleType(), self.width)
        rounder = self.spread(ir.DoubleType()(_ROUNDER))

        def as_double(number: ir.Value) -> ir.Value:
            return build.fsub(build.bitcast(self.binary("+", number, _ROUNDER_BITS), doubles), rounder)

        quotient = build.fadd(self.intrinsic("floor", build.fdiv(as_double(top), as_double(bottom))), rounder)
        return self.binary("-", build.bitcast(quotient, self.varying), _ROUNDER_BITS)

    def _exact_quotient(self, top: ir.Value, bottom: ir.Value) -> ir.Value:
        bottom = self.select(self.flag(bottom), bottom, 1)
        negates = self.compare("==", bottom, -1)  # the one divisor that can overflow
        truncated = self.builder.sdiv(top, self.integer(self.select(negates, 1, bottom)))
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

    def on_scalar_units(self, operation: Callable[..., ir.Value], *vectors: ir.Value) -> ir.Value:
        """As `lane_by_lane`, written out. The operands go through memory, at a `hidden` address, since LLVM
        would otherwise take them out of their registers one at a time, which is slower."""
        build, size = self.builder, len(vectors) * self.width
        memory = self.local(ir.ArrayType(self.varying, len(vectors)))
        for first, vector in zip(range(0, size, self.width), vectors, strict=True):
            build.store(vector, self.address(memory, first))
        hidden, results = self.hidden(memory), self.varying(None)
        for lane in range(self.width):
            operands = (build.load(self.address(hidden, place), typ=I64) for place in range(lane, size, self.width))
            results = build.insert_element(results, operation(*operands), I32(lane))
        return results

    def hidden(self, value: ir.Value) -> ir.Value:
        """The same address or uniform number, of which LLVM knows nothing."""
        return self.builder.emit(value.type, f'call {value.type.text} asm "", "=r,0"({value.typed})')

    def local(self, kind: ir.Type) -> ir.Value:
        """The address of a variable on the stack."""
        return self.builder.alloca(kind)

    def shared_local(self, kind: ir.Type) -> ir.Value:
        """One variable for all who ask for this type, which keeps the stack small. They must use it in turn."""
        if kind not in self._shared_locals:
            self._shared_locals[kind] = self.local(kind)
        return self._shared_locals[kind]

    def address(self, base: ir.Value, index: Operand) -> ir.Value:
        """The address of an int64 in an array of them."""
        return self.builder.gep(base, [self.integer(index)], source_etype=I64)

    def intrinsic(self, name: str, *arguments: ir.Value) -> ir.Value:
        """Calls an LLVM intrinsic that is overloaded on, and returns, the type of its first argument."""
        return self.call(f"llvm.{name}.{mangled(arguments[0].type)}", arguments[0].type, *arguments)

    def call(self, name: str, returns: ir.Type, *arguments: ir.Value) -> ir.Value:
        return self.builder.call(name, returns, arguments)
