"""Numbers of 128 bits, for the sets of a big pack. Vector units have none, so each is held as a pair of int64s."""

from collections.abc import Callable
from typing import TypeGuard, overload

from simcards.compiler.backend import ir
from simcards.compiler.backend.ir import I64
from simcards.compiler.backend.simd import Lanes, Operand, is_varying
from simcards.model.fields import split_halves

_EXACT = ir.IntType(256)  # holds any product, and LLVM divides it without calling a library
_UNSIGNED = {"<": "ult", "<=": "ule", ">": "ugt", ">=": "uge"}


class Wide(ir.Value):
    """A signed number of 128 bits. It has no name in the IR, so an instruction for 64 bits cannot be given one."""

    __slots__ = ("halves",)

    def __init__(self, lower: Operand, upper: Operand) -> None:
        self.halves = lower, upper
        self.type = next((half.type for half in self.halves if is_varying(half)), I64)


def is_wide(value: object) -> TypeGuard[Wide]:
    return isinstance(value, Wide)


def bits_of(value: Operand) -> int:
    return 128 if is_wide(value) else 64


def signed_limits(bits: int) -> tuple[int, int]:
    return -(1 << bits - 1), (1 << bits - 1) - 1


class WideLanes(Lanes):
    """Gives the operations of `Lanes` 128 bits wherever an operand has them."""

    def halves(self, value: Operand) -> tuple[Operand, Operand]:
        """Gives the lower and the upper 64 bits of any number."""
        if isinstance(value, int):
            return split_halves(value)
        return value.halves if is_wide(value) else (self.integer(value), self.shift("ashr", value, 63))

    def widened(self, value: Operand) -> Wide:
        return Wide(*self.halves(value))

    @overload
    def select(self, condition: ir.Value, chosen: ir.Value, otherwise: Operand) -> ir.Value: ...
    @overload
    def select(self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand: ...
    def select(self, condition: Operand, chosen: Operand, otherwise: Operand) -> Operand:
        if not (is_wide(chosen) or is_wide(otherwise)):
            return super().select(condition, chosen, otherwise)
        pairs = zip(self.halves(chosen), self.halves(otherwise), strict=True)
        return Wide(*(self.select(condition, *pair) for pair in pairs))

    def compare(self, operator: str, left: Operand, right: Operand) -> ir.Value:
        if not (is_wide(left) or is_wide(right)):
            return super().compare(operator, left, right)
        if operator in ("==", "!="):
            return self.compare(operator, self.binary("|", *self.halves(self.binary("^", left, right))), 0)
        (left, left_upper), (right, right_upper) = self.halves(left), self.halves(right)
        by_lower = self.comparison(f"icmp {_UNSIGNED[operator]}", *self.integers(left, right))
        is_tie = self.compare("==", left_upper, right_upper)
        return self.binary("|", self.compare(operator[0], left_upper, right_upper), self.both(is_tie, by_lower))

    def within(self, value: Operand, limit: Operand) -> ir.Value:
        if not is_wide(value):
            return super().within(value, limit)
        last = self.binary("-", self.widened(limit), 1)
        return self.binary("&", self.compare(">=", value, 0), self.compare("<=", value, last))

    def binary(self, operator: str, left: Operand, right: Operand) -> ir.Value:
        """Gives the low 128 bits of the result if either operand is wide. The places of a shift never are."""
        if not (is_wide(left) or is_wide(right)):
            return super().binary(operator, left, right)
        if operator in ("<<", ">>"):
            return (self._shift_left if operator == "<<" else self._shift_right)(*self.halves(left), right)
        (one, one_upper), (other, other_upper) = self.halves(left), self.halves(right)
        lower = self.binary(operator, one, other)
        if operator == "*":
            return Wide(lower, self._exactly(lambda *pair: self.binary("*", *pair), left, right, skipped=64))
        upper = self.binary(operator, one_upper, other_upper)
        if operator in ("+", "-"):
            carry = self.within(lower, one) if operator == "+" else self.within(one, other)
            upper = self.binary(operator, upper, carry)
        return Wide(lower, upper)

    def _shift_unsigned(self, half: Operand, places: Operand) -> Operand:
        """Shifts right. Like `<<`, it gives 0 unless the places are from 0 to 63."""
        return self.select(self.within(places, 64), self.shift("lshr", half, places), 0)

    def _shift_left(self, lower: Operand, upper: Operand, places: Operand) -> Wide:
        op = self.binary
        crossing = op("|", self._shift_unsigned(lower, op("-", 64, places)), op("<<", lower, op("-", places, 64)))
        return Wide(op("<<", lower, places), op("|", op("<<", upper, places), crossing))

    def _shift_right(self, lower: Operand, upper: Operand, places: Operand) -> Wide:
        op = self.binary
        near = op("|", self._shift_unsigned(lower, places), op("<<", upper, op("-", 64, places)))
        far = op(">>", upper, op("-", places, 64))
        return Wide(self.select(self.within(places, 64), near, far), op(">>", upper, places))

    def floor_divide(self, top: Operand, bottom: Operand, *, small: bool) -> ir.Value:
        if not (is_wide(top) or is_wide(bottom)):
            return super().floor_divide(top, bottom, small=small)
        return Wide(*(self._exactly(self.exact_quotient, top, bottom, skipped) for skipped in (0, 64)))

    def wide_product_overflows(self, left: Operand, right: Operand) -> ir.Value:
        def overflows(*factors: ir.Value) -> ir.Value:
            raised = self.binary("+", self.binary("*", *factors), _EXACT(1 << 127))
            return self.zext(self.comparison("icmp uge", raised, _EXACT(1 << 128)), _EXACT)

        return self.flag(self._exactly(overflows, left, right))

    def _exactly(self, operation: Callable[..., ir.Value], left: Operand, right: Operand, skipped: int = 0) -> ir.Value:
        """Gives 64 bits of an operation's exact result, above those that are `skipped`. It goes lane by lane."""

        def joined(lower: ir.Value, upper: ir.Value) -> ir.Value:
            return self.binary("|", self.zext(lower, _EXACT), self.shift("shl", self.sext(upper, _EXACT), 64))

        def in_one_lane(*halves: ir.Value) -> ir.Value:
            return self.trunc(self.shift("ashr", operation(joined(*halves[:2]), joined(*halves[2:])), skipped), I64)

        halves = self.integers(*self.halves(left), *self.halves(right))
        return self.lane_by_lane(in_one_lane, *halves) if is_varying(halves[0]) else in_one_lane(*halves)
