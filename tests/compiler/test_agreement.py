"""Rules that once compiled to something else, and their relatives. Each gives Python's value, or is refused by line."""

import logging
import re
import textwrap

import pytest
from harness import ComplaintError, compiled, in_python, load

from simcards import InputError
from simcards.compiler import arithmetic, building

HEAD = """\
import functools, itertools, math, operator, os, random, time
from typing import NamedTuple
import simcards.plugin as sc

BID = sc.Decision("bid", (*map(str, range(20)), "pass"))

class Base:
    n = sc.field()
    word = sc.field()
    row = sc.row(4)
    held = sc.by_seat()
    def tick(self, mark=1):
        self.n = (self.n * 3 + mark) % 1009
        return self.n % 4
    @property
    def base(self):
        return 7

class State(Base):
    @property
    def base(self):
        return super().base + self.n
    @staticmethod
    def half(x):
        return x // 2
    @classmethod
    def named(cls, x):
        return len(cls.__name__) + x
    @functools.cached_property
    def stale(self):
        return self.n
"""
CASES = [(tricks,) for tricks in range(14)]


def module_of(source):
    """`source` is the body of `rule(self, t)`, after any helpers and a line of `---`."""
    helpers, _, body = textwrap.dedent(source).rpartition("---\n")
    return load(f"{HEAD}{helpers}def rule(self, t):\n{textwrap.indent(body, '    ')}\n")


def run(module, lanes):
    return compiled(module.rule, lanes, module.State, width=8).outcomes(CASES)


AGREE = {
    # None, and variables without a value.
    "none": "bonus = None\nif t == 13: bonus = 50\nreturn 0 if bonus is None else bonus",
    "bare return": "def f(t):\n    if t < 13: return\n    return True\n---\nreturn 5 if f(t) else 2",
    "no return": "def f(t):\n    if t > 3: return t\n---\nreturn (f(t) or -1) + (f(t) == None)",
    "set and read alike": "if t > 4: x = t * 2\nself.tick()\nif t > 4: return x\nreturn -1",
    "none round a loop": "best = None\nfor k in range(t):\n    if best is None or k % 5 > best: best = k % 5\nreturn best or 0",
    "read after a loop": "for card in sc.each(t + 1): last = card\nreturn card + last",
    "bare return in each": "def f(s, t):\n    for c in sc.each(t):\n        if c > 2: return\n        s.tick(c)\n---\nf(self, t)\nreturn 0",
    "tuple from a loop": "def f(t):\n    for c in sc.each(t):\n        if c > 1: return c, 'a'\n    return 0, 'bc'\n---\na, b = f(t)\nreturn a + len(b)",
    # Tuples and constants that change.
    "lengths": "p = (1,)\nif t > 5: p = (1, 10)\nif t == 13: p = (1, 10, 50)\nreturn sum(p)",
    "tuple round a loop": "p = (0, 1)\nfor _ in range(t): p = (p[1], p[0] + p[1])\nreturn p[0]",
    "own list": "p = list()\np.append(50)\nq = p\nq += [2]\nq.sort()\nreturn p[t % 2]",
    "list is no tuple": "return ([t, 1] == (t, 1)) + 2 * ([t, 1] == [3, 1]) + 4 * ((t, 2) < (5, 3))",
    "own iterator": "pairs = zip((1, 2), (3, 4))\nreturn sum(a * b * t for a, b in pairs)",
    "rows": "self.held[t % 4] = t\nold = tuple(self.held)\nself.held[1] += 1\nreturn old[1] + self.held.index(max(self.held))",
    "named tuple": "class P(NamedTuple):\n    a: int\n    b: int = 2\n---\np = P(t) if t > 4 else P(b=t, a=1)\nreturn p.a * 20 + p.b",
    # Words.
    "int of a word": "word = BID.word(1 << t)\nreturn int(word)",
    "word through a field": "def late(s):\n    return int(s.word) + BID.words.index(s.word) if s.word else -1\n---\nx = late(self)\nself.word = BID.word(1 << t)\nreturn late(self) + x",
    "order of words": "w = BID.word(1 << t)\nreturn (w < '2') + 2 * len(w + 'x') + int('1' + w) + 4 * (w >= BID.word(2 << t)) + ('1' in w)",
    "word as key": "W = {'a': 3, 'b': 5}\n---\nreturn W['a' if t > 2 else 'b'] + W.get(BID.word(1 << t), 100)",
    "empty word": "a = self.word == ''\nself.word = '' if t < 5 else 'x'\nreturn a + 2 * bool(self.word) + 4 * (self.word == 0)",
    "word against number": "w = BID.word(1 << t)\nself.n = 1842515611\nreturn (w == 1842515611) + (self.n == '3') + (w == self.n)",
    "words and numbers": "self.word = 'pass' if t > 9 else t\nreturn -1 if self.word == 'pass' else self.word + 1",
    # Arguments and kinds of function.
    "key": "return max(t, -20, key=abs) + min((t, 6, 9), key=lambda k: abs(k - 7)) + max((k for k in range(t)), default=-5)",
    "start": "return sum((k * x for k, x in enumerate((t, 5), start=1)), start=100)",
    "stars": "def f(a, *more, k=1, **rest):\n    return a + sum(more) * k + rest['z']\n---\nreturn f(*(t, 2), t, **{'k': t}, z=t)",
    "decorator": "def d(f):\n    @functools.wraps(f)\n    def g(y, x=3):\n        return f(x) - y\n    return g\n@d\ndef f(x):\n    return x * x\n---\nreturn f(t) + f(1, t)",
    "cached helper": "@functools.cache\ndef f(x):\n    return x * x\n---\nreturn f(t)",
    "lambdas": "F = (lambda x: x + 1, lambda x: x * 3, functools.partial(lambda x, y: x - y, 5))\n---\nreturn F[t % 3](t)",
    "late binding": "k = 1\nf = lambda x, j=k: x * k + j\nk = t\nreturn f(2)",
    "methods": "self.n = t\nreturn self.base + self.half(t) + self.named(t) + Base.tick(self, t)",
    "closure": "def make(k):\n    def f(x, j=k + 1):\n        return x * k + j\n    return f\nF = make(4)\n---\nreturn F(t)",
    # Order of evaluation.
    "test with effects": "while self.tick() + self.n % 11 < t: pass\nreturn self.n",
    "test after break": "while self.tick() < 9:\n    if self.n > t: break\nreturn self.n",
    "index after break": "k = 0\nwhile (1, 1, 1)[k]:\n    k += 1\n    if k == 3 or k == t: break\nreturn k",
    "index once": "self.n = t\nself.row[self.tick()] += 5 + self.tick()\nreturn 0",
    "keywords last": "def f(a, b): return a * 5 + b\n---\nself.n = t\nreturn f(self.tick(1), b=self.tick(2))",
    "chain": "return (t < 5 < self.tick() + 4) + (0 < t < 12 // t)",
    "any stops": "return any(self.tick(k) + t > 9 for k in range(5)) + all(12 // k for k in (t + 99, 0))",
    "a list does not stop": "return any([self.tick(k) + t > 3 for k in range(5)])",
    "loop else": "for k in range(5):\n    if k == t: break\nelse:\n    return -1\nreturn k",
    # Numbers.
    "negative sets": "return sc.count(~t) + 100 * sc.highest(-t) + sc.count(~5) + next(c for c in sc.each(~t))",
    "pick from nothing": "return sc.pick(t & 5, t * 0x0123456789ABCDEF) + sc.pick(0, t)",
    "hash": "return (t * 0x9E3779B97F4A7C15 + 1 & 0xFFFF) + (t * 0x9E3779B97F4A7C15 >> 30) % 64",
    "hash round a loop": "h = 7\nfor k in range(t + 20): h = h * 1000003 + k\nreturn h & 0xFFFFFF",
    "masked shift": "return (1 << t * 9 & 0xFFFFFFFF) + (~t & 2**64 - 1 & 255)",
    "near the limit": "return (t + 3037000486) * (t + 3037000486) - (1 << t + 49) + (-(2**63) + t) // 5",
    "truths": "return ~(t > 3) + -(t > 5) + ((t > 2) & 2) + ((t > 1) << 2) + (5, 9)[t > 7]",
    "round the seats": "return sum((t - k) % self.players * 4**k for k in range(9)) + (t - 5) % 3",
    # Loops.
    "fuel for each lane": "n = 0\nfor i in range(14):\n    for _ in range(3120 if i == t else 0): n += 1\nreturn n",
    "all the fuel": "n = 0\nwhile n < 9987 + t: n += 1\nreturn n",
    "counting down": "for n in range(1000, -1, -1):\n    if n <= t: return n",
    "steps": "return sum(range(t, 40, t % 3 + 1)) + sum(range(t, -9, -4)) + sum(range(5, t, t - 20))",
    "endless iterable": "for n in itertools.count():\n    if n * n >= t: return n",
    "long table": "T = [(n, str(n % 7)) for n in range(900)]\n---\nreturn sum(n * int(w) for n, w in T if n % 14 == t)",
    "long loop of constants": "return sum(math.isqrt(n) * t for n in range(0, 200, 2))",
    "many returns": "".join(f"if t * 12 == {n}: return {n % 7}\n" for n in range(160)) + "return -1",
    # Calls on constants.
    "cached table": "@functools.cache\ndef table():\n    return [n * n for n in range(40)]\n---\nreturn table()[t]",
    "lazy table": "T = None\ndef table():\n    global T\n    if T is None: T = tuple(range(5, 50))\n    return T\n---\nreturn table()[t]",
    "seeded": "def table():\n    chance = random.Random(5)\n    return [chance.randint(1, 99) for _ in range(14)]\n---\nreturn table()[t]",
    "seeded numpy": "import numpy as np\ndef table():\n    return np.random.default_rng(5).permutation(14).tolist()\n---\nreturn table()[t]",
    "raises elsewhere": "return (1, 2)[5] + int('x') if t > 20 else t",
}

# The line that is marked `# here` must be named.
REFUSED = {
    "unset": ("if t > 4: x = 1\nreturn x  # here", "`x` has no value"),
    "none as a number": ("x = None if t == 9 else 1\nreturn x + 1  # here", "None"),
    "empty min": ("return min(k for k in range(t))  # here", "no items"),
    "int of pass": ("return int(BID.word(1 << t + 7))  # here", "'pass'"),
    "word plus number": ("self.word = BID.word(1 << t)\nreturn self.word + 1  # here", "str"),
    "word as index": ("return (1, 2)[BID.word(1 << t)]  # here", "not str"),
    "same checksum": ("self.word = 'plumless'\nself.word = 'buckeroo'  # here\nreturn 0", "same checksum"),
    "a number like a word": ("self.word = '3'\nself.word = t + 1842515600  # here\nreturn 0", "checksum"),
    "words without end": ("self.word = (self.word or '') + 'a'  # here\nreturn 0", "without end"),
    "missing key": ("return {1: 2}[t]  # here", "no such key"),
    "append": ("p = list()\nif t == 13: p.append(50)  # here\nreturn sum(p)", "changes a constant"),
    "append in a loop": ("p = []\nfor _ in range(t): p.append(1)  # here\nreturn len(p)", "changes a constant"),
    "extend": ("p = q = [1]\nif t: p += [2]  # here\nreturn sum(q)", "changes"),
    "global set": ("S = set()\n---\nS.add(1)  # here\nreturn len(S)", "changes"),
    "helper changes its argument": ("def f(p): p.append(1)\n---\np = []\nif t: f(p)  # here\nreturn len(p)", "changes"),
    "helper sets a flag": (
        "S = set()\ndef f():\n    S.add(1)\n    return 1\n---\nif t: f()  # here\nreturn len(S)",
        "changes `S`",
    ),
    "counter": (
        "N = 0\ndef f():\n    global N\n    N += 1\n    return N // 99\n---\nreturn f()  # here",
        "changes `N`",
    ),
    "nonlocal": (
        "def make():\n    n = 0\n    def f():\n        nonlocal n\n        n += 1\n        return 0\n    return f\nf = make()\n---\nreturn f()  # here",
        "changes `n`",
    ),
    "object": (
        "class C:\n    n = 0\n    @property\n    def roll(self):\n        self.n += 1\n        return 1\nD = C()\n---\nreturn D.roll  # here",
        "changes",
    ),
    "global": ("global N  # here\nN = t\nreturn t", "global"),
    "shared iterator": ("C = itertools.count()\n---\nreturn next(C)  # here", "only once"),
    "iterator in a helper": (
        "C = itertools.cycle((1, 1, 2))\ndef f(): return next(C)\n---\nreturn f()  # here",
        "cycle",
    ),
    "iterator twice": ("cards = sc.each(t)\nreturn sum(cards) + sum(cards)  # here", "only once"),
    "die": ("def f(): return random.randint(1, 6)\n---\nreturn f()  # here", "pick"),
    "cached die": ("@functools.cache\ndef f(): return random.randint(1, 6)\n---\nreturn f()  # here", "pick"),
    "hidden die": (
        "def f():\n    from random import random as r\n    return int(r() < 2)\n---\nreturn f()  # here",
        "pick",
    ),
    "own die": ("R = random.Random(1)\ndef f(): return R.randint(1, 1)\n---\nreturn f()  # here", "changes `R`"),
    "unseeded": ("def f(): return random.Random().randint(1, 1)\n---\nreturn f()  # here", "pick"),
    "numpy": ("import numpy as np\ndef f(): return int(np.random.rand() < 2)\n---\nreturn f()  # here", "pick"),
    "numpy unseeded": (
        "import numpy as np\ndef f(): return int(np.random.default_rng().random() < 2)\n---\nreturn f()  # here",
        "pick",
    ),
    "clock": ("def f(): return int(time.time()) // 10**9\n---\nreturn f()  # here", "time"),
    "date": ("import datetime\ndef f(): return datetime.date.today().year\n---\nreturn f()  # here", "today"),
    "entropy": ("def f(): return os.urandom(1)[0] // 256\n---\nreturn f()  # here", "urandom"),
    "cached property": ("return self.stale  # here", "cached_property"),
    "product": ("x = t * 2**62\nreturn x > 0  # here", "64 bits"),
    "square": ("x = t + 3037000487\nself.n = x * x  # here\nreturn 0", "64 bits"),
    "sum": ("self.n = 2**63 - 13\nself.n += t  # here\nreturn 0", "64 bits"),
    "shift": ("return (1 << t + 50) // 3  # here", "64 bits"),
    "lost bits": ("return t * 2**62 >> 60 & 255 > 3  # here", "64 bits"),
    "large constant": ("return t < 2**64  # here", "64 bits"),
    "float": ("return t * 1.5  # here", "whole numbers"),
    "is": ("return (t > 1) is True  # here", "`==`"),
    "each of a negative": ("return sum(1 for _ in sc.each(~t))  # here", "never ends"),
    "one turn too many": ("n = 0\nwhile n < 9988 + t: n += 1  # here\nreturn n", "10,000 turns"),
    "endless": ("for n in itertools.count():  # here\n    self.n = n\nreturn 0", "10,000 turns"),
    "step of zero": ("return sum(range(1, 5, t))  # here", "step"),
    "growing tuple": ("p = ()\nfor k in range(t): p += (k,)  # here\nreturn len(p)", "grows"),
    "unpacking": ("a, b = (1, 2) if t else (1, 2, 3)  # here\nreturn a", "unpacked"),
    "huge unrolling": (
        "R = range(16)\n---\nreturn sum(a for a in R for b in R for c in R for d in R for e in R if e > 99)  # here",
        "too large",
    ),
    "huge constant": ("return t + (2**10**10 & 1)  # here", "too large"),
    "recursion": ("def f(t):\n    return f(t - 1) + f(t - 2) if t else 1  # here\n---\nreturn f(t)", "call itself"),
    "raise": ("if t == 7: raise ValueError('seven')  # here\nreturn t", "seven"),
}


@pytest.mark.parametrize("lanes", [False, True])
@pytest.mark.parametrize("name", AGREE)
def test_agrees_with_python(name, lanes):
    module = module_of(AGREE[name])
    assert run(module, lanes) == [in_python(module.rule, case, module.State) for case in CASES]


@pytest.mark.parametrize("lanes", [False, True])
@pytest.mark.parametrize("name", REFUSED)
def test_is_refused_with_its_line(name, lanes):
    source, cause = REFUSED[name]
    module = module_of(source)
    line = next(number for number, text in enumerate(module.__source__.splitlines(), 1) if "# here" in text)
    with pytest.raises(InputError, match=f"^rules.py:{line}: .*{cause}"):
        run(module, lanes)


@pytest.mark.parametrize("lanes", [False, True])
def test_a_complaint_names_the_game_that_drew_it(lanes):
    with pytest.raises(ComplaintError) as caught:
        run(module_of("return 100 // (t - 11)"), lanes)
    assert CASES[caught.value.case] == (11,)


def test_a_slow_call_on_constants_says_where_it_is(monkeypatch, caplog):
    monkeypatch.setattr(building, "PATIENCE", 0.05)
    monkeypatch.setattr(logging.getLogger("simcards"), "propagate", True)
    module = module_of("def slow():\n    time.sleep(0.4)\n    return 3\n---\nreturn slow() + t")
    assert run(module, lanes=False)[1][0] == 4
    assert re.search(rf"rules.py:{module.rule.__code__.co_firstlineno + 1}: still running `slow`", caplog.text)


def test_a_fault_of_the_compiler_is_not_blamed_on_the_plugin(monkeypatch):
    def broken(*_):
        raise KeyError("ours")

    monkeypatch.setattr(arithmetic, "binary", broken)
    with pytest.raises(KeyError):
        run(module_of("return t + 1"), lanes=False)
