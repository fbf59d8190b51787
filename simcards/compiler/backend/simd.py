"""Compiles Python's integer operators as LLVM instructions, for one game or for many in SIMD lanes.

The model is that of the ispc compiler (Pharr and Mark, 2012). An operand is a Python constant, a *uniform* i64 or i1
that all lanes share, or a *varying* vector of them, and a *mask* says which lanes are on. Unlike in ispc, no operation
here can trap or yield poison, so the lanes that are off may compute on anything.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeGuard, overload

from simcards.compiler.backend import avx2, ir
from simcards.compiler.backend.ir import F64, I1, I32, I64, VOID

if TYPE_CHECKING:
    from typing_extensions import TypeIs

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1

Operand: TypeAlias = int | ir.Value
Flag: TypeAlias = Operand  # a truth in each lane

_PREDICATES = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}
_OPCODES = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}
_ALWAYS_JUMP = 1000  # a weight beyond that of any branch which is left without a jump
LANES_A_TURN = 8  # the `batch` in which to scalarise a single instruction
EXACT_IN_DOUBLES = 1 << 50  # numbers below this can be divided as doubles
_ROUNDER = 1.5 * 2**52  # a double near which the low bits count whole numbers
_ROUNDER_BITS = 0x4338 << 48  # the same double, read as an integer


@dataclass(frozen=True)
class Target:
    """The features of a CPU that the generated code may rely on."""

    width: int  # lanes
    fast_pdep: bool
    is_unoptimised: bool = False  # an unoptimised build, which is quick to make and slow to run
    is_avx2: bool = False  # its vectors have no masks, and lack many instructions for 64-bit numbers
    has_gfni: bool = False  # it has AVX-512, with instructions that count and mix the bits of each byte
    spare_lanes: int = 0  # that the scalar path can borrow


class Branch(NamedTuple):
    """A masked branch that encloses the code being built."""

    condition: ir.Value
    mask: Flag  # this condition and those of all branches around it


class Mark(NamedTuple):
    """A point that the building of a function had reached."""

    block: ir.Block
    instructions: int
    blocks: int
    extra_weight: int


def is_dynamic(value: object) -> "TypeIs[ir.Value]":
    return isinstance(value, ir.Value)


def is_varying(value: object) -> TypeGuard[ir.Value]:
    return isinstance(value, ir.Value) and value.type.count > 0


def is_truth(value: object) -> bool:
    if isinstance(value, ir.Value):
        return value.type.scalar is I1
    return isinstance(value, bool)


class Lanes(ir.IRBuilder):
    """Builds one LLVM function for a number of lanes.

    `mask` says which of them the code being built applies to.
    """

    def __init__(self, function: ir.Function, target: Target) -> None:
        super().__init__(function)
        self.target = target
        self._shared_locals: dict[int, ir.Value] = {}
        self._set_width(target.width)

    def _set_width(self, width: int, lane_number: Operand = 0) -> None:
        self.width = width
        self.are_borrowed = width > self.target.width  # all lanes then play one game, and share all but scratch memory
        self.lane_number = lane_number  # on the scalar path: the lane that it works for
        self.varying = I64 if width == 1 else ir.VectorType(I64, width)
        self.branches: list[Branch] = []
        self.extra_weight = 0  # for code that is better jumped over than its length suggests
        self.known_cells: dict[tuple[object, str, int], Operand] = {}  # what cells of scratch memory hold here
        if self.target.is_avx2 and width > 1:
            self.emit(VOID, f"{avx2.MARK}{width}")

    @contextlib.contextmanager
    def switched_to(self, width: int, lane_number: Operand = 0) -> Iterator[None]:
        """Encloses a stretch of the function that has another number of lanes, all of which are on."""
        usual = dict(vars(self))
        self._set_width(width, lane_number)
        try:
            yield
        finally:
            vars(self).update(usual, block=self.block)

    @property
    def mask(self) -> Flag:
        return self.branches[-1].mask if self.branches else True

    def mask_within(self, outer: Flag) -> Flag:
        """Gives the mask that only the branches entered since `outer` make."""
        mask: Flag = True
        for branch in self.branches:
            mask = True if branch.mask is outer else self.both(mask, branch.condition)
        return mask

    def mark(self) -> Mark:
        block = self.block
        return Mark(block, len(block.instructions), len(self.function.blocks), self.extra_weight)

    def rewind(self, mark: Mark) -> None:
        """Throws away all that was built since the mark."""
        del self.function.blocks[mark.blocks :]
        del mark.block.instructions[mark.instructions :]
        mark.block.is_terminated = False
        self.block = mark.block

    def weight_since(self, mark: Mark) -> int:
        """Estimates what it is worth to jump over all that was built since the mark, in instructions."""
        later = sum(len(block.instructions) for block in self.function.blocks[mark.blocks :])
        return len(mark.block.instructions) - mark.instructions + later + self.extra_weight - mark.extra_weight

    def force_jump(self) -> None:
        """Sees to it that the enclosing branches are jumped over while all their lanes are off, however short."""
        self.extra_weight += _ALWAYS_JUMP

    def diverges(self, condition: Flag) -> bool:
        """Says whether to if-convert a branch. The scalar path does too, as branches on cards are hard to predict."""
        return is_varying(condition) or self.width == 1

    def integer(self, value: Operand) -> ir.Value:
        if isinstance(value, int):
            return I64(int(value))
        if is_truth(value):
            return self.zext(value, self.varying if is_varying(value) else I64)
        return value

    def truth(self, value: Operand) -> Flag:
        if not is_dynamic(value):
            return bool(value)
        return value if is_truth(value) else self.compare("!=", value, 0)

    def flag(self, value: Operand) -> ir.Value:
        value = self.truth(value)
        return value if is_dynamic(value) else I1(value)

    def spread(self, value: ir.Value) -> ir.Value:
        """Broadcasts a value to every lane."""
        return value if self.width == 1 or is_varying(value) else self.splat(value, self.width)

    def alike(self, *values: Operand) -> list[ir.Value]:
        """Converts the values to one type: truths if all are, and varying if any is."""
        convert = self.flag if all(map(is_truth, values)) else self.integer
        return self._same_shape([convert(value) for value in values])

    def vector(self, value: Operand) -> ir.Value:
        """Converts a value to the type that holds an int64 for each lane."""
        return self.spread(self.integer(value))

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
        """Packs a truth into a number with one bit for each lane."""
        return self.bitcast(self.spread(self.flag(condition)), ir.IntType(self.width))

    def any_on(self, condition: Flag = True) -> ir.Value:
        """Says whether a truth holds in at least one of the lanes that are on."""
        return self.anywhere(self.both(self.mask, condition))

    def anywhere(self, condition: Flag) -> ir.Value:
        """Says whether a truth holds in at least one lane."""
        if not is_varying(condition):
            return self.flag(condition)
        return self.compare("!=", self.lane_bits(condition), ir.IntType(self.width)(0))

    @overload
    def select(self, condition: ir.Value, chosen: ir.Value, otherwise: Operand) -> ir.Value: ...
    @overload
    def select(self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand: ...
    def select(self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand:
        condition = self.truth(condition)
        if not is_dynamic(condition) or chosen is otherwise:
            return otherwise if condition is False else chosen
        first, second = self.alike(chosen, otherwise)
        if is_varying(condition):
            first, second = self.spread(first), self.spread(second)
        return self.emit(first.type, f"select {condition.typed}, {first.typed}, {second.typed}")

    def compare(self, operator: str, left: Operand, right: Operand) -> ir.Value:
        return self.comparison(f"icmp {_PREDICATES[operator]}", *self.integers(left, right))

    def within(self, value: Operand, limit: Operand) -> ir.Value:
        """Tests 0 <= value < limit, which is also `<` for unsigned numbers."""
        return self.comparison("icmp ult", *self.integers(value, limit))

    def binary(self, operator: str, left: Operand, right: Operand) -> ir.Value:
        """Gives the low 64 bits of what `+`, `-`, `*`, `&`, `|`, `^`, `<<` or `>>` gives."""
        if operator == "<<":
            return self.select(self.within(right, 64), self.shift("shl", left, right), 0)
        if operator == ">>":
            return self.shift("ashr", left, self.select(self.within(right, 64), right, 63))
        operands = self.alike(left, right) if operator in "&|^" else self.integers(left, right)
        return self.operate(_OPCODES[operator], *operands)

    def shift(self, opcode: str, value: Operand, places: Operand) -> ir.Value:
        """Shifts by LLVM's `shl`, `ashr` or `lshr`, for which the places must be from 0 to 63."""
        return self.operate(opcode, *self.integers(value, places))

    def mostly(self, usual: Operand, unless: Flag, rare: Callable[[], Operand]) -> ir.Value:
        """Gives the `usual` value, but if `unless` holds in any lane that is on, all lanes take `rare` instead."""
        usual = self.spread(self.alike(usual)[0])
        needed = self.any_on(unless)
        before = self.block
        with self.if_then(needed, unlikely=True):
            slow = self.spread(*self.alike(rare()))
            slow_block = self.block
        return self.phi({before: usual, slow_block: slow})

    def floor_divide(self, top: Operand, bottom: Operand, *, small: bool) -> ir.Value:
        """Divides as Python's `//` does. `small` promises that both operands are within EXACT_IN_DOUBLES."""
        top, bottom = self.integers(top, bottom)
        if not is_varying(top):
            return self.exact_quotient(top, bottom)
        quick = self._quotient_by_doubles(top, bottom)
        if small:
            return quick
        fits = self.both(self.near_zero(top, EXACT_IN_DOUBLES), self.near_zero(bottom, EXACT_IN_DOUBLES))
        return self.mostly(quick, self.negation(fits), lambda: self.lane_by_lane(self.exact_quotient, top, bottom))

    def remainder(self, top: Operand, bottom: Operand, *, small: bool) -> ir.Value:
        return self.binary("-", top, self.binary("*", self.floor_divide(top, bottom, small=small), bottom))

    def near_zero(self, value: Operand, reach: int) -> ir.Value:
        """Tests -reach <= value < reach."""
        return self.within(self.binary("+", value, reach), 2 * reach)

    def product_overflows(self, left: ir.Value, right: ir.Value) -> ir.Value:
        """Says whether the product of two uniform operands overflows."""
        pair = self.call("llvm.smul.with.overflow.i64", ir.Type("{i64, i1}"), left, right)
        return self.emit(I1, f"extractvalue {pair.typed}, 1")

    def _quotient_by_doubles(self, top: ir.Value, bottom: ir.Value) -> ir.Value:
        """Divides as doubles, since vector units cannot divide integers. Before AVX-512 they cannot convert them."""
        doubles = ir.VectorType(F64, self.width)
        rounder = self.spread(F64(_ROUNDER))

        def as_double(number: ir.Value) -> ir.Value:
            return self.operate("fsub", self.bitcast(self.binary("+", number, _ROUNDER_BITS), doubles), rounder)

        ratio = self.operate("fdiv", as_double(top), as_double(bottom))
        quotient = self.operate("fadd", self.intrinsic("floor", ratio), rounder)
        return self.binary("-", self.bitcast(quotient, self.varying), _ROUNDER_BITS)

    def exact_quotient(self, top: ir.Value, bottom: ir.Value) -> ir.Value:
        """Divides uniform integers of any one width."""
        kind = top.type
        bottom = self.select(self.flag(bottom), bottom, kind(1))
        negates = self.compare("==", bottom, -1)  # the one divisor that can overflow
        truncated = self.operate("sdiv", top, self.select(negates, kind(1), bottom))
        rest = self.binary("-", top, self.binary("*", truncated, bottom))
        rounded_up = self.binary("&", self.truth(rest), self.compare("<", self.binary("^", rest, bottom), 0))
        floor = self.binary("-", truncated, self.zext(rounded_up, kind))
        return self.select(negates, self.binary("-", kind(0), top), floor)

    def lane_by_lane(self, operation: Callable[..., ir.Value], *vectors: ir.Value, batch: int = 1) -> ir.Value:
        """Scalarises an operation: does it for each lane through memory, in a loop of `batch` lanes a turn."""
        batch = min(batch, self.width)
        cells = [self.alloca(self.varying) for _ in range(len(vectors) + 1)]
        for vector, cell in zip(vectors, cells, strict=False):
            self.store(vector, cell)
        before, body, after = self.block, self.new_block(), self.new_block()
        self.branch(body)
        self.start(body)
        lane = self.phi({before: I64(0)})
        for step in range(batch):
            *inputs, output = (self.address(cell, self.binary("+", lane, step)) for cell in cells)
            self.store(operation(*(self.load(cell, I64) for cell in inputs)), output)
        following = lane.incoming[body] = self.binary("+", lane, batch)
        self.cbranch(self.compare("<", following, self.width), body, after)
        self.start(after)
        return self.load(cells[-1], self.varying)

    def on_scalar_units(self, operation: Callable[..., ir.Value], *vectors: ir.Value) -> ir.Value:
        """Does what `lane_by_lane` does, unrolled. The operands go through an `opaque` address, since LLVM
        would otherwise take them out of their registers one at a time, which is slower."""
        size = len(vectors) * self.width
        memory = self.alloca(self.varying, len(vectors))
        for first, vector in zip(range(0, size, self.width), vectors, strict=True):
            self.store(vector, self.address(memory, first))
        opaque, results = self.opaque(memory), self.varying(None)
        for lane in range(self.width):
            operands = (self.load(self.address(opaque, place), I64) for place in range(lane, size, self.width))
            results = self.insert_element(results, operation(*operands), I32(lane))
        return results

    def opaque(self, value: ir.Value) -> ir.Value:
        """Gives the same address or uniform number, of which LLVM knows nothing."""
        return self.emit(value.type, f'call {value.type.text} asm "", "=r,0"({value.typed})')

    def shared_local(self, vectors: int) -> ir.Value:
        """Gives one array to all who ask for this size, which keeps the stack small. They must use it in turn."""
        if vectors not in self._shared_locals:
            self._shared_locals[vectors] = self.alloca(self.varying, vectors)
        return self._shared_locals[vectors]

    def address(self, base: ir.Value, index: Operand) -> ir.Value:
        """Gives the address of an int64 in an array of them."""
        return self.gep(base, self.integer(index), I64)

    def intrinsic(self, name: str, *arguments: ir.Value) -> ir.Value:
        """Calls an LLVM intrinsic that is overloaded on, and returns, the type of its first argument."""
        kind = arguments[0].type
        return self.call(f"llvm.{name}.{kind.mangled}", kind, *arguments)
