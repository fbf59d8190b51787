"""Writes the text of LLVM IR.

The design is that of `llvmlite.ir`, which takes several times as long an instruction. Nothing is checked here: LLVM
does that when it reads the text.
"""

import contextlib
import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cache

_PURE = " memory(none) nounwind speculatable willreturn"
_ATTRIBUTES = "noinline alignstack(64)"  # left alone, LLVM may spill vectors across two cache lines
_UNLIKELY = 1, 99  # odds

Literal = int | float | Sequence[int | float] | None


class Type:
    """A type of LLVM.

    There is one object for each, so that `is` tells them apart. Calling it makes a constant.
    """

    count = 0  # of a vector's elements
    width = 0  # of an integer, in bits

    def __init__(self, text: str, mangled: str = "") -> None:
        self.text = text
        self.mangled = mangled or text  # as the name of an overloaded intrinsic spells it
        self.scalar = self  # of a vector, the type of its elements

    def __call__(self, literal: Literal) -> "Value":
        """Makes a constant. None gives zeros."""
        return Value(self, str(literal) if type(literal) is int else self._spell(literal))

    def _spell(self, literal: Literal) -> str:
        if literal is None:
            return "zeroinitializer"
        if isinstance(literal, float):
            rounded = struct.unpack("f", struct.pack("f", literal))[0] if self is F32 else literal
            return f"0x{struct.pack('>d', rounded).hex()}"
        if isinstance(literal, int):
            return str(int(literal))
        return f"<{', '.join(self.scalar(member).typed for member in literal)}>"


@cache
def IntType(bits: int) -> Type:
    kind = Type(f"i{bits}")
    kind.width = bits
    return kind


@cache
def VectorType(element: Type, count: int) -> Type:
    kind = Type(f"<{count} x {element.text}>", f"v{count}{element.mangled}")
    kind.scalar, kind.count = element, count
    return kind


I1, I8, I16, I32, I64 = map(IntType, (1, 8, 16, 32, 64))
F32, F64 = Type("float", "f32"), Type("double", "f64")
POINTER, VOID = Type("ptr", "p0"), Type("void")


class Value:
    """A constant, or the result of an instruction."""

    __slots__ = ("name", "type", "typed")

    def __init__(self, kind: Type, name: str) -> None:
        self.type, self.name, self.typed = kind, name, f"{kind.text} {name}"


class Phi(Value):
    """A phi node, the one instruction that changes once it is written: a loop adds to `incoming` after its body."""

    __slots__ = ("incoming",)

    incoming: dict["Block", Value]

    def __str__(self) -> str:
        ways = ", ".join(f"[{value.name}, %{block.name}]" for block, value in self.incoming.items())
        return f"{self.name} = phi {self.type.text} {ways}"


class Function:
    """A module's one function.

    It takes addresses of memory that does not overlap, gives 0, and is never inlined.
    """

    def __init__(self, name: str, addresses: int) -> None:
        self.name = name
        self.args = tuple(Value(POINTER, f"%a{number}") for number in range(addresses))
        self.blocks: list[Block] = []
        self.declarations: dict[str, str] = {}  # of the functions that it calls, by name
        self._globals: list[str] = []
        self._tables: dict[bytes, Value] = {}

    def table(self, data: bytes) -> Value:
        """Gives the address of constant bytes, aligned for int64s."""
        if data not in self._tables:
            address = self._tables[data] = Value(POINTER, f"@table{len(self._tables)}")
            escaped = "\\" + data.hex("\\")
            self._globals.append(f'{address.name} = private constant [{len(data)} x i8] c"{escaped}", align 8')
        return self._tables[data]

    def __str__(self) -> str:
        arguments = ", ".join(f"ptr noalias {argument.name}" for argument in self.args)
        body = f"define i64 @{self.name}({arguments}) {_ATTRIBUTES} {{", *map(str, self.blocks), "}"
        return "\n".join([*self._globals, *body, *self.declarations.values(), ""])


class Block:
    def __init__(self, name: str) -> None:
        self.name, self.is_terminated = name, False
        self.instructions: list[str | Phi] = []

    def __str__(self) -> str:
        return "\n".join([f"{self.name}:", *map(str, self.instructions)])


def _cast(opcode: str) -> Callable[["IRBuilder", Value, Type], Value]:
    def cast(build: "IRBuilder", value: Value, kind: Type) -> Value:
        return value if value.type is kind else build.emit(kind, f"{opcode} {value.typed} to {kind.text}")

    return cast


def _aligned(align: int | None) -> str:
    return f", align {align}" if align else ""


class IRBuilder:
    """Adds instructions to the end of its `block`.

    A function's first block holds only its stack variables.
    """

    def __init__(self, function: Function) -> None:
        self.function, self._serials = function, itertools.count()
        self.start(self.new_block())
        self.branch(body := self.new_block())
        self.start(body)

    def new_block(self) -> Block:
        """Makes a block that can be jumped to. It joins the function when it is started."""
        return Block(f"b{next(self._serials)}")

    def start(self, block: Block) -> None:
        self.function.blocks.append(block)
        self.block = block

    def emit(self, kind: Type, instruction: str) -> Value:
        """Adds any instruction. It has a result unless its type is VOID."""
        name = f"%v{next(self._serials)}"
        self.block.instructions.append(instruction if kind is VOID else f"{name} = {instruction}")
        return Value(kind, name)

    def operate(self, opcode: str, left: Value, right: Value) -> Value:
        return self.emit(left.type, f"{opcode} {left.typed}, {right.name}")

    zext, sext, trunc, bitcast = map(_cast, ("zext", "sext", "trunc", "bitcast"))
    inttoptr, sitofp, fptosi = map(_cast, ("inttoptr", "sitofp", "fptosi"))

    def comparison(self, predicate: str, left: Value, right: Value) -> Value:
        """Adds an instruction such as `icmp ult` or `fcmp ogt`."""
        kind = VectorType(I1, left.type.count) if left.type.count else I1
        return self.emit(kind, f"{predicate} {left.typed}, {right.name}")

    def phi(self, incoming: dict[Block, Value]) -> Phi:
        merged = Phi(next(iter(incoming.values())).type, f"%v{next(self._serials)}")
        merged.incoming = incoming
        self.block.instructions.append(merged)
        return merged

    # Vectors.

    def insert_element(self, vector: Value, element: Value, place: Value) -> Value:
        return self.emit(vector.type, f"insertelement {vector.typed}, {element.typed}, {place.typed}")

    def extract_element(self, vector: Value, place: Value) -> Value:
        return self.emit(vector.type.scalar, f"extractelement {vector.typed}, {place.typed}")

    def shuffle_vector(self, first: Value, places: Sequence[int], second: Value | None = None) -> Value:
        """Picks elements by their places in the two vectors, laid end to end."""
        indexes = VectorType(I32, len(places))(places if any(places) else None)
        kind = VectorType(first.type.scalar, len(places))
        return self.emit(kind, f"shufflevector {first.typed}, {(second or first).typed}, {indexes.typed}")

    def splat(self, element: Value, count: int) -> Value:
        zeros = VectorType(element.type, count)(None)
        return self.shuffle_vector(self.insert_element(zeros, element, I32(0)), [0] * count, zeros)

    # Memory.

    def alloca(self, kind: Type, count: int | None = None) -> Value:
        """Gives the address of a stack variable, or of an array. It is made once, however often the code here runs."""
        name, whole = f"%v{next(self._serials)}", kind.text if count is None else f"[{count} x {kind.text}]"
        self.function.blocks[0].instructions.insert(-1, f"{name} = alloca {whole}")
        return Value(POINTER, name)

    def gep(self, base: Value, index: Value, element: Type) -> Value:
        return self.emit(base.type, f"getelementptr {element.text}, {base.typed}, {index.typed}")

    def load(self, address: Value, kind: Type, align: int | None = None) -> Value:
        return self.emit(kind, f"load {kind.text}, {address.typed}{_aligned(align)}")

    def store(self, value: Value, address: Value, align: int | None = None) -> None:
        self.emit(VOID, f"store {value.typed}, {address.typed}{_aligned(align)}")

    # Calls and jumps.

    def call(self, callee: str | Value, returns: Type, *arguments: Value, is_pure: bool = False) -> Value:
        """Calls a function by its name or its address. LLVM may move or drop a call of one that `is_pure`."""
        declarations = self.function.declarations
        if isinstance(callee, str) and callee not in declarations:
            kinds = ", ".join(argument.type.text for argument in arguments)
            declarations[callee] = f"declare {returns.text} @{callee}({kinds}){_PURE * is_pure}"
        name = f"@{callee}" if isinstance(callee, str) else callee.name
        return self.emit(returns, f"call {returns.text} {name}({', '.join(argument.typed for argument in arguments)})")

    def terminate(self, instruction: str) -> None:
        self.emit(VOID, instruction)
        self.block.is_terminated = True

    def branch(self, target: Block) -> None:
        self.terminate(f"br label %{target.name}")

    def cbranch(self, condition: Value, then: Block, otherwise: Block, odds: tuple[int, int] | None = None) -> None:
        weights = f', !prof !{{!"branch_weights", i32 {odds[0]}, i32 {odds[1]}}}' if odds else ""
        self.terminate(f"br {condition.typed}, label %{then.name}, label %{otherwise.name}{weights}")

    def ret(self) -> None:
        self.terminate("ret i64 0")

    @contextlib.contextmanager
    def if_then(self, condition: Value, unlikely: bool = False) -> Iterator[None]:
        """Encloses instructions that run only if a uniform condition holds."""
        then, after = self.new_block(), self.new_block()
        self.cbranch(condition, then, after, _UNLIKELY if unlikely else None)
        self.function.blocks += [then, after]
        self.block = then
        yield
        if not self.block.is_terminated:
            self.branch(after)
        self.block = after
