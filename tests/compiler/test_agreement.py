"""Rules that once compiled to something else, and their relatives. Each gives Python's value, or is refused by line."""

import logging
import re
import textwrap
import threading
from pathlib import Path

import pytest
from harness import FailedCheckError, compiled, in_python, load

from simcards import InputError
from simcards.compiler import driver
from simcards.compiler.frontend import arithmetic, context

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


def run(module, lanes, optimised=False):
    return compiled(module.rule, lanes, module.State, width=8, optimised=optimised).outcomes(CASES)


def read_cases(filename):
    sections = Path(__file__).with_name(filename).read_text(encoding="utf-8").split("\n== ")[1:]
    return dict(section.split("\n", 1) for section in sections)


AGREE, REFUSED = read_cases("agreeing.txt"), read_cases("refused.txt")
AGREE["many returns"] = "".join(f"if t * 12 == {n}: return {n % 7}\n" for n in range(160)) + "return -1"


@pytest.mark.parametrize("lanes", [False, True])
@pytest.mark.parametrize("name", AGREE)
def test_agrees_with_python(name, lanes):
    module = module_of(AGREE[name])
    assert run(module, lanes, optimised=lanes) == [in_python(module.rule, case, module.State) for case in CASES]


@pytest.mark.parametrize("lanes", [False, True])
@pytest.mark.parametrize("name", REFUSED)
def test_is_refused_with_its_line(name, lanes, monkeypatch):
    monkeypatch.setattr(context, "MAX_STEPS", 10_000)  # reached sooner
    module = module_of(REFUSED[name])
    before, _, after = module.__source__.partition("# refused: ")
    line, cause = before.count("\n") + 1, re.escape(after.splitlines()[0])
    with pytest.raises(InputError, match=f"^rules.py:{line}: .*{cause}"):
        run(module, lanes)


@pytest.mark.parametrize("lanes", [False, True])
def test_a_failed_check_names_its_game(lanes):
    with pytest.raises(FailedCheckError) as caught:
        run(module_of("return 100 // (t - 11)"), lanes)
    assert CASES[caught.value.case] == (11,)


def test_a_slow_call_on_constants_says_where_it_is(monkeypatch, caplog):
    monkeypatch.setattr(driver, "PATIENCE", 0.05)
    monkeypatch.setattr(logging.getLogger("simcards"), "propagate", True)
    notice = threading.Lock()
    notice.acquire()
    caplog.handler.addFilter(lambda record: not (notice.locked() and "running" in record.msg and notice.release()))
    module = module_of("def slow():\n    wait(timeout=60)\n    return 3\n---\nreturn slow() + t")
    module.wait = notice.acquire
    assert run(module, lanes=False)[1][0] == 4
    assert re.search(rf"rules.py:{module.rule.__code__.co_firstlineno + 1}: still running `slow`", caplog.text)


def test_a_fault_of_the_compiler_is_not_blamed_on_the_plugin(monkeypatch):
    def broken(*_):
        raise KeyError("ours")

    monkeypatch.setattr(arithmetic, "binary", broken)
    with pytest.raises(KeyError):
        run(module_of("return t + 1"), lanes=False)
