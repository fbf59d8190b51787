"""Writes LLVM's text. The names are those of `llvmlite.ir`, which takes several times as long over each instruction.

Nothing is checked here: LLVM does that when it reads the text.
"""

import contextlib
import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cache

_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_PURE = " memory(none) nounwind speculatable willreturn"
_ATTRIBUTES = "noinline alignstack(64)"  # left alone, LLVM may spill vectors across two cache lines
_LIKELY = 99  # to 1

Literal = int | float | bytes | Sequence["int | float | Value"] | None


class Type:
    """There is one object for each type, so that `==` tells them apart. Calling it makes a constant."""

    __slots__ = ("count", "element", "intrinsic_name", "is_vector", "members", "scalar", "text", "width")

    count: int  # of a vector or an array
    element: "Type"  # the same
    members: tuple["Type", ...]  # of a struct
    width: int  # of an integer, in bits

    def __init__(self, text: str, intrinsic_name: str = "") -> None:
        self.text, self.intrinsic_name = text, intrinsic_name or text
        self.is_vector, self.scalar = False, self

    def __call__(self, literal: Literal) -> "Value":
        """None gives zeros."""
        return Value(self, str(literal) if type(literal) is int else self._spell(literal))

    def _spell(self, literal: Literal) -> str:
        if literal is None:
            return "zeroinitializer"
        if isinstance(literal, float):
            rounded = struct.unpack("f", struct.pack("f", literal))[0] if self is FloatType() else literal
            return f"0x{struct.pack('>d', rounded).hex()}"
        if isinstance(literal, int):
            return str(int(literal))
        if isinstance(literal, bytes | bytearray):
            return 'c"\\' + literal.hex("\\") + '"'
        members = (member if isinstance(member, Value) else self.element(member) for member in literal)
        return f"<{', '.join(member.typed for member in members)}>"


@cache
def _named(text: str, intrinsic_name: str = "") -> Type:
    return Type(text, intrinsic_name)


@cache
def IntType(bits: int) -> Type:
    kind = Type(f"i{bits}")
    kind.width = bits
    return kind


@cache
def VectorType(element: Type, count: int) -> Type:
    kind = Type(f"<{count} x {element.text}>", f"v{count}{element.intrinsic_name}")
    kind.is_vector, kind.scalar, kind.element, kind.count = True, element, element, count
    return kind


@cache
def ArrayType(element: Type, count: int) -> Type:
    kind = Type(f"[{count} x {element.text}]")
    kind.element, kind.count = element, count
    return kind


@cache
def StructType(*members: Type) -> Type:
    kind = Type(f"{{{', '.join(member.text for member in members)}}}")
    kind.members = members
    return kind


def FloatType() -> Type:
    return _named("float", "f32")


def DoubleType() -> Type:
    return _named("double", "f64")


def PointerType() -> Type:
    return _named("ptr", "p0")


def VoidType() -> Type:
    return _named("void")


class Value:
    """A constant, or the result of an instruction."""

    __slots__ = ("name", "type", "typed")

    def __init__(self, kind: Type, name: str) -> None:
        self.type, self.name, self.typed = kind, name, f"{kind.text} {name}"


class Phi(Value):
    """The one instruction that changes once it is written."""

    __slots__ = ("_incoming",)

    def __init__(self, kind: Type, name: str) -> None:
        super().__init__(kind, name)
        self._incoming: list[str] = []

    def add_incoming(self, value: Value, block: "Block") -> None:
        self._incoming.append(f"[{value.name}, %{block.name}]")

    def __str__(self) -> str:
        return f"{self.name} = phi {self.type.text} {', '.join(self._incoming)}"


class Module:
    def __init__(self) -> None:
        self.functions: list[Function] = []
        self.declarations: dict[str, str] = {}  # of functions, by name
        self._globals: list[str] = []
        self._tables: dict[bytes, Value] = {}
        self._weights: dict[tuple[int, int], int] = {}

    def table(self, data: bytes) -> Value:
        """The address of constant bytes, aligned for int64s."""
        if data not in self._tables:
            address = self._tables[data] = Value(PointerType(), f"@table{len(self._tables)}")
            contents = ArrayType(IntType(8), len(data))(data)
            self._globals.append(f"{address.name} = private constant {contents.typed}, align 8")
        return self._tables[data]

    def weights(self, odds: tuple[int, int]) -> str:
        return f", !prof !{self._weights.setdefault(odds, len(self._weights))}"

    def __str__(self) -> str:
        defined = {function.name for function in self.functions}
        declared = (text for name, text in self.declarations.items() if name not in defined)
        weights = (f'!{at} = !{{!"branch_weights", i32 {yes}, i32 {no}}}' for (yes, no), at in self._weights.items())
        return "\n".join([*self._globals, *map(str, self.functions), *declared, *weights, ""])


class Function:
    """It takes addresses of memory that does not overlap, gives an int64, and is never inlined."""

    def __init__(self, module: Module, name: str, addresses: int) -> None:
        self.module, self.name = module, name
        self.args = tuple(Value(PointerType(), f"%a{number}") for number in range(addresses))
        self.blocks: list[Block] = []
        self.serials = itertools.count()
        module.functions.append(self)

    def append_basic_block(self) -> "Block":
        self.blocks.append(block := Block(self))
        return block

    def __str__(self) -> str:
        arguments = ", ".join(f"ptr noalias {argument.name}" for argument in self.args)
        return "\n".join([f"define i64 @{self.name}({arguments}) {_ATTRIBUTES} {{", *map(str, self.blocks), "}"])


class Block:
    __slots__ = ("function", "instructions", "is_terminated", "name")

    def __init__(self, function: Function) -> None:
        self.function, self.name, self.is_terminated = function, f"b{next(function.serials)}", False
        self.instructions: list[str | Phi] = []

    def __str__(self) -> str:
        return "\n".join([f"{self.name}:", *map(str, self.instructions)])


def _binary(operation: str) -> Callable[["IRBuilder", Value, Value], Value]:
    return lambda build, left, right: build.emit(left.type, f"{operation} {left.typed}, {right.name}")


def _cast(operation: str) -> Callable[["IRBuilder", Value, Type], Value]:
    def cast(build: "IRBuilder", value: Value, kind: Type) -> Value:
        return value if value.type is kind else build.emit(kind, f"{operation} {value.typed} to {kind.text}")

    return cast


def _comparison(operation: str, order: str, equality: str = "") -> Callable[["IRBuilder", str, Value, Value], Value]:
    """`order` and `equality` are the letters that LLVM puts before `lt` and before `eq`."""
    truth = IntType(1)

    def compare(build: "IRBuilder", sign: str, left: Value, right: Value) -> Value:
        test = (equality if sign in ("==", "!=") else order) + _COMPARISONS[sign]
        kind = VectorType(truth, left.type.count) if left.type.is_vector else truth
        return build.emit(kind, f"{operation} {test} {left.typed}, {right.name}")

    return compare


def _aligned(align: int | None) -> str:
    return f", align {align}" if align else ""


class IRBuilder:
    """Adds instructions to the end of a block."""

    def __init__(self, block: Block) -> None:
        self.block, self.function, self._serials = block, block.function, block.function.serials

    def position_at_end(self, block: Block) -> None:
        self.block = block

    def append_basic_block(self) -> Block:
        return self.function.append_basic_block()

    def emit(self, kind: Type, instruction: str) -> Value:
        """Any instruction that has a result."""
        name = f"%v{next(self._serials)}"
        self.block.instructions.append(f"{name} = {instruction}")
        return Value(kind, name)

    def comment(self, text: str) -> None:
        self.block.instructions.append(f"; {text}")

    add, sub, mul, sdiv = map(_binary, ("add", "sub", "mul", "sdiv"))
    and_, or_, xor, shl, ashr, lshr = map(_binary, ("and", "or", "xor", "shl", "ashr", "lshr"))
    fadd, fsub, fmul, fdiv = map(_binary, ("fadd", "fsub", "fmul", "fdiv"))
    zext, sext, trunc, bitcast = map(_cast, ("zext", "sext", "trunc", "bitcast"))
    inttoptr, sitofp, fptosi = map(_cast, ("inttoptr", "sitofp", "fptosi"))
    icmp_signed, icmp_unsigned = _comparison("icmp", "s"), _comparison("icmp", "u")
    fcmp_ordered = _comparison("fcmp", "o", "o")

    def select(self, condition: Value, chosen: Value, otherwise: Value) -> Value:
        return self.emit(chosen.type, f"select {condition.typed}, {chosen.typed}, {otherwise.typed}")

    def phi(self, kind: Type) -> Phi:
        self.block.instructions.append(merged := Phi(kind, f"%v{next(self._serials)}"))
        return merged

    # Vectors and structs.

    def insert_element(self, vector: Value, element: Value, place: Value) -> Value:
        return self.emit(vector.type, f"insertelement {vector.typed}, {element.typed}, {place.typed}")

    def extract_element(self, vector: Value, place: Value) -> Value:
        return self.emit(vector.type.element, f"extractelement {vector.typed}, {place.typed}")

    def shuffle_vector(self, first: Value, second: Value, places: Value) -> Value:
        kind = VectorType(first.type.element, places.type.count)
        return self.emit(kind, f"shufflevector {first.typed}, {second.typed}, {places.typed}")

    def extract_value(self, whole: Value, place: int) -> Value:
        return self.emit(whole.type.members[place], f"extractvalue {whole.typed}, {place}")

    # Memory.

    def alloca(self, kind: Type) -> Value:
        """It goes in the function's first block, and so is made once however often the code here runs."""
        name = f"%v{next(self._serials)}"
        self.function.blocks[0].instructions.insert(-1, f"{name} = alloca {kind.text}")
        return Value(PointerType(), name)

    def gep(self, base: Value, indexes: Sequence[Value], source_etype: Type) -> Value:
        places = ", ".join(index.typed for index in indexes)
        return self.emit(base.type, f"getelementptr {source_etype.text}, {base.typed}, {places}")

    def load(self, address: Value, typ: Type, align: int | None = None) -> Value:
        return self.emit(typ, f"load {typ.text}, {address.typed}{_aligned(align)}")

    def load_atomic(self, address: Value, ordering: str, align: int, typ: Type) -> Value:
        return self.emit(typ, f"load atomic {typ.text}, {address.typed} {ordering}{_aligned(align)}")

    def store(self, value: Value, address: Value, align: int | None = None) -> None:
        self.block.instructions.append(f"store {value.typed}, {address.typed}{_aligned(align)}")

    # Calls and jumps.

    def call(self, callee: str | Value, returns: Type, arguments: Sequence[Value], *, is_pure: bool = False) -> Value:
        """Calls a function by its name or its address. LLVM may move or drop a call of one that `is_pure`."""
        declarations = self.function.module.declarations
        if isinstance(callee, str) and callee not in declarations:
            kinds = ", ".join(argument.type.text for argument in arguments)
            declarations[callee] = f"declare {returns.text} @{callee}({kinds}){_PURE * is_pure}"
        name = f"@{callee}" if isinstance(callee, str) else callee.name
        instruction = f"call {returns.text} {name}({', '.join(argument.typed for argument in arguments)})"
        if returns is not VoidType():
            return self.emit(returns, instruction)
        self.block.instructions.append(instruction)
        return Value(returns, "")

    def _end_block(self, instruction: str) -> None:
        self.block.instructions.append(instruction)
        self.block.is_terminated = True

    def branch(self, target: Block) -> None:
        self._end_block(f"br label %{target.name}")

    def cbranch(self, condition: Value, then: Block, otherwise: Block, odds: tuple[int, int] | None = None) -> None:
        weights = self.function.module.weights(odds) if odds else ""
        self._end_block(f"br {condition.typed}, label %{then.name}, label %{otherwise.name}{weights}")

    def ret(self, value: Value) -> None:
        self._end_block(f"ret {value.typed}")

    def unreachable(self) -> None:
        self._end_block("unreachable")

    @contextlib.contextmanager
    def if_then(self, condition: Value, likely: bool | None = None) -> Iterator[None]:
        then, after = self.append_basic_block(), self.append_basic_block()
        self.cbranch(condition, then, after, None if likely is None else (_LIKELY, 1) if likely else (1, _LIKELY))
        self.block = then
        yield
        if not self.block.is_terminated:
            self.branch(after)
        self.block = after
