"""Writes random programs in the subset of Python that docs/compiling.md describes.

A program may well raise in Python, or overflow. It never uses anything that the page does not allow.
"""

from dataclasses import dataclass, replace

PRELUDE = """\
from typing import NamedTuple
import simcards.plugin as sc

BID = sc.Decision("bid", ("0", "1", "3", "10", "pass"))
WORTH = {"0": 4, "1": -2, "3": 7, "10": 1, "pass": 0, "": 5}
POINTS = {0: 3, 1: -1, 2: 8, 5: 2}
SQUARES = tuple(n * n - 30 for n in range(20))
PAIRS = tuple((n % 3, "pass" if n % 4 else "3") for n in range(18))
BIG = 0x9E3779B97F4A7C15

PACK = sc.Pack(suits="R G B Y", ranks="0 1 2 3 4 5 6 7 8 9 S", copies=dict.fromkeys("3456789", 3), extras="W W")
SETS = tuple(3**n % 2**120 for n in range(60, 80))

class Pair(NamedTuple):
    left: int
    right: int = 2

class State:
    n = sc.field()
    m = sc.field()
    said = sc.field()
    log = sc.field()
    cells = sc.row(4)
    held = sc.by_seat()
    pile = sc.field()
    piles = sc.row(3)
    bids = sc.by_seat()

    def tick(self, mark=1):
        self.log = (self.log * 7 + mark) % 1000003
        return self.log % 5

    @property
    def both(self):
        return self.n + self.m

    @staticmethod
    def twice(x, *more, by=2):
        return x * by + sum(more)

"""
NUMBERS, WORDS, TUPLES, MAYBES = ("a", "b", "x", "y"), ("w", "v"), ("p",), ("o",)
START = ("x, y = a - b, 2", "w, v = '1', BID.word(1 << b % 5)", "p, o = (a, 3), None")


@dataclass(frozen=True)
class Place:
    """Where in a program the next piece goes."""

    depth: int
    helpers: int  # how many may be called from here
    numbers: tuple[str, ...] = NUMBERS
    in_loop: bool = False
    loops: int = 0
    in_comprehension: bool = False

    @property
    def deeper(self):
        return replace(self, depth=self.depth - 1)


class Writer:
    """`choose(n)` gives a number below n, and smaller numbers give simpler programs."""

    def __init__(self, choose, is_wide=False):
        """With `is_wide`, the programs also work on the sets of a big pack."""
        self.choose, self.is_wide = choose, is_wide
        self.names = 0

    def one_of(self, options):
        return options[self.choose(len(options))]

    def fill(self, template, place):
        """Replaces each `{kind}` by a random expression of that kind."""
        first, *parts = template.split("{")
        for part in parts:
            kind, _, rest = part.partition("}")
            first += getattr(self, kind)(place.deeper) + rest
        return first

    def expression(self, place, leaves, templates):
        if place.depth <= 0 or self.choose(5) == 0:
            return self.one_of(leaves)
        return f"({self.fill(self.one_of(templates), place)})"

    def small(self, place):
        return str(self.one_of((0, 1, 2, 3, 5, -1, -4, 7, 13)))

    def number(self, place):
        leaves = (*place.numbers, *place.numbers, "self.n", "self.m", "self.players", "self.tick()", self.small(place))
        return self.expression(place, leaves, NUMBER + OF_CARDS * 3 * self.is_wide)

    def cards(self, place):
        return self.expression(place, ("h", "h", "self.pile", "PACK.all", "PACK.suits[0]", "PACK.suits[3]", "0"), CARDS)

    def truth(self, place):
        leaves = ("a > b", "a & 1", "b > 0", "x % 3 == 1", "o is None", "w == '3'", "self.tick(2) < 2", "True", "False")
        return f"({self.expression(place, leaves, TRUTH)})"

    def word(self, place):
        return self.expression(place, (*WORDS, "'3'", "'10'", "'pass'", "''", "(self.said or '0')"), WORD)

    def tuple(self, place):
        return self.expression(place, (*TUPLES, "(1, 5)", "(b,)", "(x, y, a)"), TUPLE)

    def maybe(self, place):
        return self.expression(place, (*MAYBES, "None", "a"), MAYBE)

    def items(self, place):
        return self.fill(self.one_of(ITEMS), replace(place, depth=min(place.depth, 2)))

    def helper(self, place):
        if not place.helpers:
            return self.number(place)
        arguments = self.one_of(("{number}, {number}", "b={number}, a={number}", "*({number}, {number})", "{number}"))
        return f"(helper{self.choose(place.helpers)}(self, {self.fill(arguments, place)}) or 0)"

    def fresh(self, place):
        self.names += 1
        name = f"i{self.names}"
        return name, replace(place, numbers=(*place.numbers, name, name), loops=place.loops + 1)

    def generator(self, place):
        if place.loops >= 2:
            return "(k for k in (a, 1))"
        name, inner = self.fresh(replace(place, helpers=0, depth=min(place.depth, 2)))
        tail = self.one_of(("", " if {truth}", " for _ in (0, 1)"))
        return f"({self.number(inner)} for {name} in {self.items(place)}{self.fill(tail, inner)})"

    def block(self, place):
        lines = []
        for _ in range(1 + self.choose(3)):
            lines += self.statement(place)
        return [f"    {line}" for line in lines]

    def statement(self, place):
        kind = self.choose(10 if place.depth > 0 else 5)
        inside = replace(place, depth=2)
        if kind < 5:
            return [self.fill(self.one_of(SIMPLE + WITH_CARDS * 3 * self.is_wide), inside)]
        if kind == 5:
            jumps = (*JUMPS, *(("break", "continue") * 3 if place.in_loop else ()))
            return [f"if {self.truth(inside)}:", f"    {self.fill(self.one_of(jumps), inside)}"]
        if kind < 8 or place.loops >= 2:
            return self.branches(place, inside)
        name, body = self.fresh(replace(place.deeper, in_loop=True))
        if kind == 8:
            lines = [f"for {name} in {self.items(inside)}:", *self.block(body)]
        else:
            test = self.one_of(
                (
                    f"{name} < 4 and {{truth}}",
                    f"self.tick(3) != 4 and {name} < 3",
                    f"({name} := {name} + 1) < {{number}} % 6",
                )
            )
            lines = [f"{name} = 0", f"while {self.fill(test, inside)}:", f"    {name} += 1", *self.block(body)]
        return lines + (["else:", *self.block(place.deeper)] if self.choose(5) == 4 else [])

    def branches(self, place, inside):
        if self.choose(6) == 5:  # a variable that only one branch sets, read under the same condition
            self.names += 1
            flag, value = f"c{self.names}", f"u{self.names}"
            first = [f"{flag} = {self.truth(inside)}", f"if {flag}:", f"    {value} = {self.number(inside)}"]
            return [*first, *self.statement(place.deeper), f"if {flag}:", f"    x += {value}"]
        lines = [f"if {self.truth(inside)}:", *self.block(place.deeper)]
        if self.choose(4) == 3:
            lines += [f"elif {self.truth(inside)}:", *self.block(place.deeper)]
        return lines + (["else:", *self.block(place.deeper)] if self.choose(2) else [])

    def function(self, name, place, ending):
        start = (*START, "h = SETS[a % 20] ^ 1 << b % 120") if self.is_wide else START
        return [f"def {name}(self, a, b=4):", *(f"    {line}" for line in start), *self.block(place), *ending, ""]

    def program(self):
        """The text of a module with `State` and `rule(self, a, b)`."""
        helpers, lines = self.choose(3), []
        for number in range(helpers):
            lines += self.function(f"helper{number}", Place(1, 0, loops=1), self.one_of((["    return x"], [])))
        ending = [
            "    self.held[0] += x + 3 * y + sum(p) + len(p) + (o or 0)",
            "    self.bids[1] = w",
            *["    self.piles[0] ^= h"] * self.is_wide,
            "    return WORTH[v]",
        ]
        lines += self.function("body", Place(3, helpers), ending)
        lines += [
            "def rule(self, a, b):",
            "    result = body(self, a, b)",
            "    return -99 if result is None else result",
        ]
        if self.is_wide:
            lines.append("State._untyped_wide_fields = lambda: 'n m said log cells held bids pile piles'.split()")
        return PRELUDE + "\n".join(lines) + "\n"


NUMBER = (
    *("{number} + {number}", "{number} - {number}", "{number} * {number}", "-{number}", "~{number}", "+{truth}"),
    *("{number} // ({number} or 3)", "{number} % ({number} or -5)", "{number} // {number}", "{number} % 8"),
    *("{number} % self.players", "{number} % 3", "divmod({number}, 7)[{number} & 1]"),
    *("{number} & {number}", "{number} | {number}", "{number} ^ {number}", "{truth} & {truth}", "{truth} + {truth}"),
    *("{number} << {number} % 9", "{number} >> {number} % 70", "1 << {number} % 80 & 0xFFFF"),
    *("{number} * BIG + {number} & 0xFFFF", "({number} * BIG >> 40) % 256", "({number} << 58) // 3 >> 50"),
    *("{number} if {truth} else {number}", "{number} or {number}", "{number} and {number}", "{maybe} or {number}"),
    *("abs({number})", "min({number}, {number})", "max({number}, {number}, {number})", "int({truth})"),
    *(
        "max({number}, {number}, key=abs)",
        "min({tuple}, key=lambda k: k % 3 - y)",
        "max({generator}, default={number})",
    ),
    *("sum({generator})", "sum({tuple}, {number})", "min({generator})", "next({generator}, {number})"),
    *("max(self.held)", "sum(self.cells)", "self.cells[{number} % 4]", "self.held[{number} % self.players]"),
    *("SQUARES[{number} % 20]", "SQUARES[{number}]", "PAIRS[{number} % 18][0]", "POINTS.get({number}, {number})"),
    *("len({tuple})", "{tuple}[0]", "{tuple}[-1]", "({number}, {number}, 5)[{number} % 3]", "{tuple}.count({number})"),
    *("len({word})", "WORTH[{word}]", "int({word})", "BID.move({word})", "(*BID.words, '').index({word})"),
    *("sc.count({number})", "sc.lowest({number})", "sc.highest({number})", "sc.position({number})"),
    *("sc.pick({number} & 255, {number} * BIG)", "sc.suit_of({number}) >> 40", "sc.rank_of({number})"),
    *("self.both", "self.twice({number}, {number}, by={number})", "self.tick({number})", "Pair({number}).left"),
    *("sum(k * j for k, j in enumerate({tuple}, start={number}))", "sum(k - j for k, j in zip({tuple}, self.held))"),
    *("{helper}",) * 4,
)
CARDS = (
    *("{cards} & {cards}", "{cards} | {cards}", "{cards} ^ {cards}", "{cards} & ~{cards}", "{cards} & {cards} - 1"),
    *("{cards} & -{cards}", "{cards} + {cards}", "{cards} - {cards}", "~{cards}", "1 << {number} % 126"),
    *("{cards} << {number} % 130 & PACK.all", "{cards} >> {number} % 130", "{cards} * 3", "{cards} & {number}"),
    *("{cards} if {truth} else {number}", "{cards} or {cards}", "max({cards}, {cards})", "SETS[{number} % 20]"),
    *("self.piles[{number} % 3]", "PACK.suits[{number} % 4]", "sc.lowest({cards})", "sc.highest({cards})"),
    *("sc.pick({cards} & PACK.all, {number})", "PACK.suit_of({cards})", "PACK.same_rank({cards})"),
    *("PACK.above(sc.lowest({cards}))", "PACK.below(sc.lowest({cards}))", "({number} * BIG if {truth} else h) & 0xFF"),
    *("sum(k for k in sc.each({cards} & PACK.all) if k & {cards})", "{cards} // (sc.lowest({cards}) or 3)"),
)
OF_CARDS = (
    *("sc.count({cards})", "sc.position({cards})", "{cards} >> {number} % 128 & 7", "{cards} < {cards}"),
    *("{cards} == {cards}", "not {cards}", "PACK.rank_of(sc.lowest({cards}))", "SQUARES[{cards} >> 116]"),
)
WITH_CARDS = (
    *("h = {cards}", "h ^= {cards}", "self.pile = {cards}", "self.piles[{number} % 3] |= {cards}"),
    *("self.cells[{number} % 4] = {cards}", "h, self.pile = self.pile or h, {cards}"),
)
TRUTH = (
    *("{number} < {number}", "{number} == {number}", "{number} >= {number}", "{number} < {number} <= {number}"),
    *("{truth} and {truth}", "{truth} or {truth}", "not {truth}", "bool({number})", "bool({word})", "bool({maybe})"),
    *("{number} in {tuple}", "{number} not in range(2, 9)", "{number} in self.held", "{number} in self.seats"),
    *("{word} == {word}", "{word} < {word}", "{word} != {number}", "{word} in ('3', 'pass')", "'1' in {word}"),
    *("self.said == {word}", "self.said == {number}", "not self.said", "self.bids[{number} % 3] == self.said"),
    *("{maybe} is None", "{maybe} == {maybe}", "{tuple} == {tuple}", "{tuple} < {tuple}"),
    *("any({generator})", "all({generator})", "any([self.tick(k) > 2 for k in {tuple}])"),
)
WORD = (
    *("{word} if {truth} else {word}", "BID.word(1 << {number} % 5)", "{word} or {word}", "PAIRS[{number} % 18][1]"),
    *("('3', 'pass', '')[{number} % 3]", "max({word}, {word})"),
)
TUPLE = (
    *("{number}, {number}", "{number},", "{tuple} if {truth} else {tuple}", "({tuple} + {tuple})[:3]"),
    *("tuple(k + 1 for k in {tuple})", "tuple(reversed({tuple}))", "tuple(self.held)[1:]"),
)
MAYBE = ("{number} if {truth} else None", "{maybe} if {truth} else {maybe}", "POINTS.get({number})")
ITEMS = (
    *("range(3)", "range({number} % 5)", "range({number} % 4, {number} % 7)", "range({number} % 9, -1, -2)"),
    *("range(1, {number} % 11, {number} % 3 + 1)", "range(18)", "range(140, 0, -2)", "self.seats", "self.cells"),
    *(
        "{tuple}",
        "sc.each({number} & 45)",
        "reversed(self.seats)",
        "reversed(range({number} % 4))",
        "(k + j for k, j in enumerate(sc.each({number} & 22)))",
    ),
)
SIMPLE = (
    *("x = {number}", "y = {number} % 1000", "x += {number}", "y ^= {number}", "a, b = b, {number} % 50"),
    *("w = {word}", "v = {word}", "p = {tuple}", "o = {maybe}", "x, *_ = {tuple}", "x = y = {truth}"),
    *("self.n = {number}", "self.m += {number}", "self.said = {word}", "self.said = {word} if {truth} else {number}"),
    *("self.cells[{number} % 4] += {number}", "self.held[self.tick() % 4] -= self.tick(2)", "{helper}"),
    *("self.cells[{number} % 4], self.n = {number}, {number}", "self.bids[{number} % self.players] = {word}"),
)
JUMPS = ("return {number}", "return {maybe}", "return", "assert {truth} or a < 15")
