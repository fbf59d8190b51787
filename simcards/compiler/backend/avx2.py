"""Rewrites optimised LLVM text to suit AVX2.

The optimiser would undo all of this, which therefore comes after it. AVX2 has no registers for masks. Left alone, LLVM
packs each vector of truths into halfwords, and unpacks it for every use. Here a truth fills all 64 bits of its lane
instead.
"""

import itertools
import re

MARK = "; AVX2 lanes: "  # this comment, and a number of lanes, ask for a module to be rewritten
PRODUCT_OF_HALVES = "product.of.halves"  # stands for the product of numbers that fit in 32 bits with their signs

_NOWHERE, _EVERYWHERE = "zeroinitializer", "splat (i64 -1)"
_CONSTANT_TRUTHS = {"true": "-1", "false": "0", "poison": "poison", "undef": "undef"}
_CONSTANT_TRUTH = re.compile(f"i1 ({'|'.join(_CONSTANT_TRUTHS)})")
_NAME = r"%[-\w.$]+"
_VALUE = rf"({_NAME}|zeroinitializer|poison|undef|splat \([^)]*\)|<[^>]*>)"


class _Rewriter:
    """Rewrites a module line by line, so that each truth in a vector fills 64 bits.

    Each vector of truths keeps its name, and an instruction that needs the packed kind gets one made just for it.
    Whatever this fails to rewrite has the wrong type, so LLVM refuses the text.
    """

    def __init__(self, width: int) -> None:
        self._vector = f"<{width} x "
        self._whole, self._truths = whole, truths = f"<{width} x i64>", f"<{width} x i1>"
        self._selection = re.compile(f"select {truths} ({_NAME}), {whole} {_VALUE}, {whole} {_VALUE}")
        self._extension = re.compile(f"([sz])ext {truths} ({_NAME}) to {whole}")
        self._product = re.compile(rf"(?:tail )?call {whole} @{PRODUCT_OF_HALVES}\({whole} {_VALUE}, {whole} {_VALUE}")
        self._store = re.compile(f"store {whole} ({_NAME})")
        self._logic = re.compile(f"(phi|and|or|or disjoint|xor|freeze|select (i1|{truths}) {_NAME},) {truths}")
        self._test = re.compile(f"[if]cmp [a-z ]+<{width} x |(insertelement|shufflevector) {truths}|.* to {truths}$")
        self._use = re.compile(f"{truths} ({_NAME})")
        self.lines: list[str] = []
        self._names = (f"%avx{number}" for number in itertools.count())
        self._blends: set[str] = set()

    def _define(self, name: str, instruction: str) -> None:
        self.lines.append(f"  {name} = {instruction}" if name else f"  {instruction}")

    def _temporary(self, instruction: str) -> str:
        self._define(name := next(self._names), instruction)
        return name

    def _packed(self, truths: str) -> str:
        return f"{self._truths} {self._temporary(f'icmp slt {self._whole} {truths}, {_NOWHERE}')}"

    def _select(self, name: str, truths: str, chosen: str, otherwise: str) -> None:
        """Writes a `select` as logic where it can. Logic needs a `freeze` to hide poison as a `select` does."""
        if chosen == _NOWHERE:
            truths, chosen, otherwise = self._temporary(f"xor {self._whole} {truths}, {_EVERYWHERE}"), otherwise, chosen
        if otherwise == _NOWHERE:
            self._define(name, f"and {self._whole} {truths}, {self._temporary(f'freeze {self._whole} {chosen}')}")
        elif chosen == _EVERYWHERE:
            self._define(name, f"or {self._whole} {truths}, {self._temporary(f'freeze {self._whole} {otherwise}')}")
        else:
            self._define(name, f"select {self._packed(truths)}, {self._whole} {chosen}, {self._whole} {otherwise}")
            self._blends.add(name)

    def _multiply(self, name: str, *factors: str) -> None:
        """Writes the pattern that LLVM turns into one `vpmuldq`."""
        raised = (self._temporary(f"shl {self._whole} {factor}, splat (i64 32)") for factor in factors)
        left, right = (self._temporary(f"ashr {self._whole} {factor}, splat (i64 32)") for factor in raised)
        self._define(name, f"mul {self._whole} {left}, {right}")

    def rewrite(self, line: str) -> None:
        if line.startswith(f"declare {self._whole} @{PRODUCT_OF_HALVES}"):
            return
        if not line.startswith("  ") or self._vector not in line:
            self.lines.append(line)
            return
        name, _, instruction = line.strip().rpartition(" = ")
        if self._logic.match(instruction):
            instruction = _CONSTANT_TRUTH.sub(lambda truth: f"i64 {_CONSTANT_TRUTHS[truth[1]]}", instruction)
            instruction = instruction.replace(self._truths, self._whole).replace(
                f"select {self._whole}", f"select {self._truths}"
            )
        if found := self._selection.match(instruction):
            self._select(name, *found.groups())
        elif found := self._product.match(instruction):
            self._multiply(name, *found.groups())
        elif found := self._extension.match(instruction):
            self._define(name, f"and {self._whole} {found[2]}, {_EVERYWHERE if found[1] == 's' else 'splat (i64 1)'}")
        elif (found := self._store.match(instruction)) and found[1] in self._blends:
            self._define(name, instruction.replace("store", "store volatile", 1))  # not a slow masked store
        else:
            instruction = self._use.sub(lambda used: self._packed(used[1]), instruction)
            if self._test.match(instruction):
                instruction = f"sext {self._truths} {self._temporary(instruction)} to {self._whole}"
            self._define(name, instruction)


def rewritten(text: str, width: int) -> str:
    """Rewrites a module whose vectors have this many lanes."""
    rewriter = _Rewriter(width)
    for line in text.splitlines():
        rewriter.rewrite(line)
    return "\n".join(rewriter.lines)
