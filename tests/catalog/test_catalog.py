"""How plugins and their helpers are found and reloaded. Most tests read a `score_range`, and so compile nothing."""

import importlib
import os
import pickle
import subprocess
import sys

import pytest

import simcards
from simcards import InputError
from simcards.catalog.plugins import blaming, read_plugins
from simcards.catalog.registry import definition, definitions
from simcards.catalog.setup import make_setup
from simcards.catalog.specs import player

GAME = """\
import simcards.plugin as sc
{start}
class Mine(sc.TrickGame):
    name = "{name}"
    player_counts = (2,)
    def pack(self):
        return sc.ranks("QKA")
    def score(self, seat):
        return {score}
    def score_range(self):
        {late}
        return 0, {top}
"""
HABIT = (
    "import simcards.plugin as sc\n{start}\n@sc.habit(Mine, {name!r})\ndef rule(view, hand, legal):\n    return legal\n"
)
STATEFUL = """\
import dataclasses, enum, os, typing
print("run")
TOP, CALLS = int(os.environ["TOP"]), []
class Pair(typing.NamedTuple):
    low: int
class Mood(enum.IntEnum):
    CALM = 1
@dataclasses.dataclass
class Weights:
    ace: int = 1
THINGS = Pair(1), Mood.CALM, Weights(), sc.Pack(suits="R G", ranks="1 2")
"""


@pytest.fixture
def write(tmp_path):
    """Every file gets the same time, as two edits within a second would for Python's own cache."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (1e9, 1e9))
        return path

    return write


def game(start="", top="6", name="mine", late="pass", score="self.tricks[seat]"):
    return GAME.format(start=start, top=top, name=name, late=late, score=score)


def top_of(*paths, name="mine"):
    return make_setup(name, plugins=read_plugins(paths)).score_range()[1]


def habits_of(*paths, name="mine"):
    return [habit.name for habit in definition(name, read_plugins(paths)).habits]


@pytest.mark.parametrize("folder", ["", "elsewhere/"])
def test_a_second_plugin_adds_to_the_first(write, folder):
    first = write("first.py", game())
    second = write(f"{folder}second.py", HABIT.format(start="from first import Mine", name="shy"))
    assert habits_of(first, second) == habits_of(second, first) == ["shy"]
    assert habits_of(first) == []


def test_a_plugin_brings_the_game_and_the_habits_that_it_imports(write):
    write("first.py", game())
    write("more.py", HABIT.format(start="from first import Mine", name="bold"))
    second = write("second.py", HABIT.format(start="from first import Mine; import more", name="shy"))
    assert habits_of(second) == ["shy", "bold"]


def test_a_variant_may_take_the_name_of_a_parent_in_a_helper(write):
    write("base.py", game())
    variant = write("variant.py", "import base\nclass Other(base.Mine):\n    name = 'mine'\n")
    assert definition("mine", read_plugins(variant)).game.__name__ == "Other"


def test_a_habit_for_no_game_here_is_refused(write):
    start = "class Mine(sc.TrickGame): pass"
    with pytest.raises(InputError, match=r"b\.py:3: 'shy' is declared for the class Mine, which is no game"):
        habits_of(write("a.py", game()), write("b.py", HABIT.format(start=start, name="shy")))


LAYOUTS = {  # the helper's file, the plugin's start, the first line of its `score_range`, and the number that it gives
    "a module": ("util.py", "import util", "pass", "util.TOP"),
    "a package": ("kit/__init__.py", "from kit import TOP", "pass", "TOP"),
    "a bare folder": ("kit/util.py", "import kit.util", "pass", "kit.util.TOP"),
    "a relative import": ("deep/inner.py", "from deep import TOP", "pass", "TOP"),
    "inside a function": ("util.py", "", "import util", "util.TOP"),
    "by name": ("util.py", "from importlib import import_module; TOP = import_module('ut' + 'il').TOP", "pass", "TOP"),
    "on sys.path": ("lib/util.py", "import sys; sys.path.append(__file__[:-7] + 'lib'); import util", "0", "util.TOP"),
    "a resource": ("deep/top.txt", "from importlib.resources import files; TOP = DEEP", "0", "int(TOP[6:])"),
    "unpickled": ("util.py", "import pickle; TOP = pickle.loads(b'cutil\\nTOP\\n.')", "pass", "TOP"),
    "data": ("top.txt", "TOP = int(open(__file__[:-7] + 'top.txt').read()[6:])", "pass", "TOP"),
    "data by Polars": ("top.txt", "import polars; TOP = CSV", "pass", "int(TOP[6:])"),
    "data in a cache": ("top.txt", "import functools; top = functools.cache(lambda: READ)", "pass", "top()"),
    "in play": ("top.txt", "from pathlib import Path", "0", "int(Path(__file__).with_name('top.txt').read_text()[6:])"),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_plugin_gets_its_own_helper_as_it_is_now(write, layout):
    helper, start, late, top = LAYOUTS[layout]
    start = start.replace("DEEP", "(files('deep') / 'top.txt').read_text()")
    start = start.replace("CSV", "polars.read_csv(__file__[:-7] + 'top.txt').columns[0]")
    start = start.replace("READ", "int(open(__file__[:-7] + 'top.txt').read()[6:])")
    path_before, paths = list(sys.path), []
    for name, value in (("one", 1), ("two", 2)):
        write(f"{name}/deep/__init__.py", "from .inner import TOP")
        write(f"{name}/deep/inner.py", "TOP = 0")
        write(f"{name}/{helper}", f"TOP = {value}")
        paths.append(write(f"{name}/mine.py", game(start, top, name, late)))
    assert [top_of(*paths, name=name) for name in ("one", "two")] == [1, 2]
    for value in (3, 1, 4):
        write(f"one/{helper}", f"TOP = {value}")
        assert [top_of(*paths, name=name) for name in ("one", "two")] == [value, 2]
    assert (sys.path, "util" in sys.modules) == (path_before, False)


def test_a_helper_on_the_python_path_is_reloaded(write, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path / "lib")
    path = write("mine.py", game("import util", "util.TOP"))
    for value in (1, 2):
        write("lib/util.py", f"TOP = {value}")
        assert top_of(path) == value
    write("util.py", "TOP = 9")
    assert top_of(path) == 9


def test_the_users_own_module_of_that_name_is_neither_used_nor_replaced(write, monkeypatch, tmp_path):
    write("program/util.py", "TOP = 1")
    write("util.py", "TOP = 2")
    monkeypatch.syspath_prepend(tmp_path / "program")
    own = importlib.import_module("util")
    try:
        assert top_of(write("mine.py", game("import util", "util.TOP"))) == 2
        assert sys.modules["util"] is own
    finally:
        del sys.modules["util"]


def test_a_plugin_that_another_imports_keeps_its_own_helpers(write):
    write("a/util.py", "TOP = 1")
    write("b/util.py", "TOP = 2")
    first = write("a/first.py", game("import util", "util.TOP"))
    second = write("b/second.py", HABIT.format(start="import util; from first import Mine", name="shy"))
    assert top_of(first, second) == top_of(second, first) == 1


@pytest.mark.parametrize("library", ["json", "numpy"])
def test_a_helper_with_the_name_of_a_library_is_refused_only_if_it_is_imported(write, library):
    write(f"{library}.py", "TOP = 1")
    assert top_of(write("mine.py", game())) == 6
    with pytest.raises(InputError, match=rf"mine\.py:2: .*{library}\.py has the name of the library"):
        top_of(write("mine.py", game(f"import {library}")))


def test_a_plugin_runs_on_each_call_and_its_classes_are_kept_only_while_nothing_differs(write, monkeypatch, capsys):
    path = write("mine.py", game(STATEFUL, "TOP + len(CALLS)"))

    def load(top):
        monkeypatch.setenv("TOP", top)
        return make_setup("mine", plugins=read_plugins(path))

    first, same, other = load("1"), load("1"), load("2")
    assert capsys.readouterr().err == "run\n" * 3
    assert first == same != other
    assert first.definition is same.definition is not other.definition
    assert (first.score_range(), other.score_range()) == ((0, 1), (0, 2))
    other.definition.game.score.__globals__["CALLS"].append(1)
    assert load("2").score_range() == (0, 2)


@pytest.mark.parametrize(
    ("start", "late", "is_kept"),
    [
        ("import math", "math.isqrt(4)", True),
        ("def read(): return open(__file__).close()\nread()", "pass", True),
        ("def read(): return open(__file__).close()", "read()", False),
        ("import pathlib; FILES = {0: pathlib.Path(__file__)}", "FILES[0].read_text()", False),
        ("from os import getenv", "getenv('TOP')", False),
        ("", "import configparser", False),
        ("import pytest", "pytest.__version__", False),
        (STATEFUL.replace('os.environ["TOP"]', "1"), "Pair(1), Weights(), Mood.CALM, THINGS", True),
    ],
)
def test_classes_that_could_read_a_file_or_a_variable_are_not_kept(write, start, late, is_kept):
    path = write("mine.py", game(start, late=late))
    first, second = (definition("mine", read_plugins(path)) for _ in range(2))
    assert (first is second) == is_kept


@pytest.mark.slow
def test_a_set_up_pickles_with_the_text_of_its_plugins(write):
    write("util.py", "TOP = 3")
    setup = make_setup("mine", plugins=read_plugins(write("mine.py", game("import util", "util.TOP"))))
    assert pickle.loads(pickle.dumps(setup)) == setup
    write("util.py", "TOP = 4")
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).score_range())"
    assert subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(setup)).strip() == b"(0, 3)"


def test_a_plugin_with_a_standard_name_imports_the_standard_module(write):
    assert top_of(write("math.py", game("import math", "math.isqrt(49)"))) == 7


def test_a_file_counts_once_and_its_copy_has_its_own_helpers(write):
    assert top_of(write("a/mine.py", game()), write("a/../a/mine.py", game())) == 6
    with pytest.raises(InputError, match="already a game named 'mine'"):
        top_of(write("a/mine.py", game()), write("b/mine.py", game()))
    text = game("import util").replace('"mine"', "util.NAME")
    for name in "cd":
        write(f"{name}/util.py", f"NAME = {name!r}")
    assert {"c", "d"} <= set(definitions(read_plugins([write("c/mine.py", text), write("d/mine.py", text)])))


def test_the_compiler_reads_a_helper_as_it_was_when_the_request_was_made(write):
    helper = "def worth(tricks):\n    return {} * tricks\n"
    path = write("mine.py", game("from util import worth", "99", score="worth(self.tricks[seat])"))
    write("util.py", helper.format(2))
    first = read_plugins(path)
    write("util.py", helper.format(3))
    assert "2 * tricks" in definition("mine", first).game.score.__globals__["worth"].__globals__["__source__"]
    assert simcards.simulate("mine", plugins=path, deals=10).seats["mean"].sum() == pytest.approx(18)


@pytest.mark.parametrize(
    ("helper", "start", "late", "message"),
    [
        ("x = 1\n1 / 0", "import util", "pass", r"util\.py:2: ZeroDivisionError"),
        ("x = 1\ndef (:", "import util", "pass", r"util\.py:2: invalid syntax"),
        ("x = 1\ndef (:", "", "import util", r"util\.py:2: invalid syntax"),
        ("def f():\n    return {}[1]", "import util", "util.f()", r"util\.py:2: KeyError"),
        ("import nowhere", "import util", "pass", r"util\.py:1: .*No module named 'nowhere'"),
        ("", "import util.part", "pass", r"mine\.py:2: .*No module named 'util\.part'"),
        ("", "from util import TOP", "pass", r"mine\.py:2: .*cannot import name 'TOP' from 'util'"),
        ("", "import util", "util.TOP", r"mine\.py:11: AttributeError: module 'util' has no attribute 'TOP'"),
        ("raise SystemExit", "import util", "pass", r"util\.py:1: SystemExit$"),
        ("", "", "sc.card('ZZ')", r"mine\.py:11: .*ZZ"),
    ],
)
def test_a_mistake_is_blamed_on_its_own_file_and_line(write, helper, start, late, message):
    write("util.py", helper)
    with pytest.raises(InputError, match=message):
        top_of(write("mine.py", game(start, late=late)))


def test_a_fault_of_ours_is_not_blamed_on_the_plugin(write, monkeypatch):
    path = write("mine.py", game("import util"))
    write("util.py", "")
    monkeypatch.setattr("simcards.catalog.importing._Finder._read", None)
    with pytest.raises(TypeError):
        read_plugins(path)
    with pytest.raises(KeyError), blaming():
        {}[0]


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("@sc.bot(Mine, 'MyBot')\ndef a(v, h, l): 0\n@sc.bot(Mine, 'mybot')", "'mybot' is taken by 'MyBot'"),
        ("@sc.bot(Mine, 'Random')", "is taken"),
        ("@sc.bot(Mine, 'a+b')", "letters, digits and hyphens"),
        ("@sc.bot(Mine, 5)", "letters, digits and hyphens"),
        ("@sc.bot('mine', 'a')", "the class of a game"),
        ("@sc.bot(Mine, 'a')\n@sc.bot(Mine, 'b')", "one decorator"),
    ],
)
def test_a_bad_declaration(write, declaration, message):
    path = write("mine.py", f"{game()}{declaration}\ndef rule(view, hand, legal):\n    return legal\n")
    with pytest.raises(InputError, match=rf"mine\.py:1\d: .*{message}"):
        definitions(read_plugins(path))


def test_names_in_any_letter_case(write):
    bots = "".join(f"@sc.bot(Mine, {name!r})\ndef {name}(v, h, l):\n    return l\n" for name in ("MyBot", "Heuristic"))
    found = definition("MINE", read_plugins(write("mine.py", game() + bots)))
    assert ([bot.name for bot in found.bots], found.bot_number("heuristic")) == (["MyBot", "heuristic"], 2)
    assert {player(found, typed).name for typed in ("MyBot", "mybot", "MYBOT")} == {"MyBot"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_plugins_and_helpers_as_people_save_them(tmp_path, encoding):
    start = "# coding: latin-1\n" if encoding == "latin-1" else ""
    for name, text in (("util.py", "TOP = ord('è')\n"), ("mine.py", game("import util  # è", "util.TOP"))):
        (tmp_path / name).write_text(start + text, encoding=encoding, newline="\r\n")
    assert top_of(tmp_path / "mine.py") == ord("è")


def test_a_plugin_that_python_itself_could_not_read_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text(game(), encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        top_of(tmp_path / "mine.py")
