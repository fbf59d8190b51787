"""Rewrites optimised LLVM text to suit AVX2. The optimiser would undo all of this, which therefore comes after it.

AVX2 has no registers for masks. Left alone, LLVM packs each vector of truths into halfwords, and unpacks it for every
use. Here a truth fills all 64 bits of its lane instead.
"""

import itertools
import re

WIDTH = 8  # lanes, which is two registers a value. With more, the sixteen registers spill too often.
MARK = "for AVX2"  # a comment in the text of a module that needs rewriting
PRODUCT_OF_HALVES = "product.of.halves"  # stands for the product of numbers that fit in 32 bits with their signs

_WHOLE, _TRUTHS = f"<{WIDTH} x i64>", f"<{WIDTH} x i1>"
_NOWHERE, _EVERYWHERE = "zeroinitializer", "splat (i64 -1)"
_CONSTANT_TRUTHS = {"true": "-1", "false": "0", "poison": "poison", "undef": "undef"}

_NAME = r"%[-\w.$]+"
_VALUE = rf"({_NAME}|zeroinitializer|poison|undef|splat \([^)]*\)|<[^>]*>)"
_SELECT = re.compile(f"select {_TRUTHS} ({_NAME}), {_WHOLE} {_VALUE}, {_WHOLE} {_VALUE}")
_EXTENSION = re.compile(f"([sz])ext {_TRUTHS} ({_NAME}) to {_WHOLE}")
_PRODUCT = re.compile(rf"(?:tail )?call {_WHOLE} @{PRODUCT_OF_HALVES}\({_WHOLE} {_VALUE}, {_WHOLE} {_VALUE}\)")
_STORE = re.compile(f"store {_WHOLE} ({_NAME})")
_ON_TRUTHS = re.compile(f"(phi|and|or|or disjoint|xor|freeze|select (i1|{_TRUTHS}) {_NAME},) {_TRUTHS}")
_MAKES_TRUTHS = re.compile(f"[if]cmp [a-z ]+<{WIDTH} x |(insertelement|shufflevector) {_TRUTHS}|.* to {_TRUTHS}$")
_TRUTHS_USED = re.compile(f"{_TRUTHS} ({_NAME})")
_CONSTANT_TRUTH = re.compile(f"i1 ({'|'.join(_CONSTANT_TRUTHS)})")


class _Rewriter:
    """Each vector of truths keeps its name. An instruction that needs the packed kind gets one made just for it.

    Whatever this fails to rewrite has the wrong type, so LLVM refuses the text.
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names = (f"%avx{number}" for number in itertools.count())
        self._blends: set[str] = set()

    def _define(self, name: str, instruction: str) -> None:
        self.lines.append(f"  {name} = {instruction}" if name else f"  {instruction}")

    def _temporary(self, instruction: str) -> str:
        self._define(name := next(self._names), instruction)
        return name

    def _packed(self, truths: str) -> str:
        return f"{_TRUTHS} {self._temporary(f'icmp slt {_WHOLE} {truths}, {_NOWHERE}')}"

    def _select(self, name: str, truths: str, chosen: str, otherwise: str) -> None:
        """A `select` hides poison in the value that it does not take, and logic does so only after a `freeze`."""
        if chosen == _NOWHERE:
            truths, chosen, otherwise = self._temporary(f"xor {_WHOLE} {truths}, {_EVERYWHERE}"), otherwise, chosen
        if otherwise == _NOWHERE:
            self._define(name, f"and {_WHOLE} {truths}, {self._temporary(f'freeze {_WHOLE} {chosen}')}")
        elif chosen == _EVERYWHERE:
            self._define(name, f"or {_WHOLE} {truths}, {self._temporary(f'freeze {_WHOLE} {otherwise}')}")
        else:
            self._define(name, f"select {self._packed(truths)}, {_WHOLE} {chosen}, {_WHOLE} {otherwise}")
            self._blends.add(name)

    def _multiply(self, name: str, *factors: str) -> None:
        """LLVM makes one instruction of this."""
        raised = (self._temporary(f"shl {_WHOLE} {factor}, splat (i64 32)") for factor in factors)
        left, right = (self._temporary(f"ashr {_WHOLE} {factor}, splat (i64 32)") for factor in raised)
        self._define(name, f"mul {_WHOLE} {left}, {right}")

    def rewrite(self, line: str) -> None:
        if line.startswith("attributes "):  # LLVM does not always align the stack for the values that it spills
            self.lines.append(line.replace(" noinline", " noinline alignstack=32"))
            return
        if line.startswith(f"declare {_WHOLE} @{PRODUCT_OF_HALVES}"):
            return
        if not line.startswith("  ") or f"<{WIDTH} x " not in line:
            self.lines.append(line)
            return
        name, _, instruction = line.strip().rpartition(" = ")
        if _ON_TRUTHS.match(instruction):
            instruction = _CONSTANT_TRUTH.sub(lambda truth: f"i64 {_CONSTANT_TRUTHS[truth[1]]}", instruction)
            instruction = instruction.replace(_TRUTHS, _WHOLE).replace(f"select {_WHOLE}", f"select {_TRUTHS}")
        if found := _SELECT.match(instruction):
            self._select(name, *found.groups())
        elif found := _PRODUCT.match(instruction):
            self._multiply(name, *found.groups())
        elif found := _EXTENSION.match(instruction):
            self._define(name, f"and {_WHOLE} {found[2]}, {_EVERYWHERE if found[1] == 's' else 'splat (i64 1)'}")
        elif (found := _STORE.match(instruction)) and found[1] in self._blends:
            self._define(name, instruction.replace("store", "store volatile", 1))  # not a slow masked store
        else:
            instruction = _TRUTHS_USED.sub(lambda used: self._packed(used[1]), instruction)
            if _MAKES_TRUTHS.match(instruction):
                instruction = f"sext {_TRUTHS} {self._temporary(instruction)} to {_WHOLE}"
            self._define(name, instruction)


def rewritten(text: str) -> str:
    rewriter = _Rewriter()
    for line in text.splitlines():
        rewriter.rewrite(line)
    return "\n".join(rewriter.lines)
