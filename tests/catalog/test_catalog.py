"""How plugins and their helpers are found and reloaded. Most tests read a `score_range`, and so compile nothing."""

import os
import sys

import pytest

import simcards
from simcards import InputError
from simcards.catalog.registry import blaming, definition, definitions, read_plugins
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


def test_a_habit_for_no_game_here_is_told_of(write, caplog):
    start = "class Mine(sc.TrickGame): pass"
    assert habits_of(write("a.py", game()), write("b.py", HABIT.format(start=start, name="shy"))) == []
    assert "b.py:3: 'shy' is left out" in caplog.text


LAYOUTS = {  # the helper's file, the plugin's start, the first line of its `score_range`, and the number that it gives
    "a module": ("util.py", "import util", "pass", "util.TOP"),
    "a package": ("kit/__init__.py", "from kit import TOP", "pass", "TOP"),
    "a bare folder": ("kit/util.py", "import kit.util", "pass", "kit.util.TOP"),
    "a relative import": ("deep/inner.py", "from deep import TOP", "pass", "TOP"),
    "inside a function": ("util.py", "", "import util", "util.TOP"),
    "by name": ("util.py", "from importlib import import_module", "pass", "import_module('ut' + 'il').TOP"),
    "a standard name": ("json.py", "import json", "pass", "json.TOP"),
    "an installed name": ("numpy.py", "import numpy", "pass", "numpy.TOP"),
    "on sys.path": ("lib/util.py", "import sys; sys.path.append(__file__[:-7] + 'lib'); import util", "0", "util.TOP"),
    "a resource": ("deep/top.txt", "from importlib.resources import files; TOP = DEEP", "0", "int(TOP[6:])"),
    "unpickled": ("util.py", "import pickle; TOP = pickle.loads(b'cutil\\nTOP\\n.')", "pass", "TOP"),
    "data": ("top.txt", "TOP = int(open(__file__[:-7] + 'top.txt').read()[6:])", "pass", "TOP"),
    "in play": ("top.txt", "from pathlib import Path", "0", "int(Path(__file__).with_name('top.txt').read_text()[6:])"),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_plugin_gets_its_own_helper_as_it_is_now(write, layout):
    helper, start, late, top = LAYOUTS[layout]
    start = start.replace("DEEP", "(files('deep') / 'top.txt').read_text()")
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
    assert definition("one", read_plugins(paths)) is definition("one", read_plugins(paths))
    assert (sys.path, "util" in sys.modules, hasattr(sys.modules["json"], "TOP")) == (path_before, False, False)


def test_a_helper_on_the_python_path_is_reloaded(write, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path / "lib")
    path = write("mine.py", game("import util", "util.TOP"))
    for value in (1, 2):
        write("lib/util.py", f"TOP = {value}")
        assert top_of(path) == value
    write("util.py", "TOP = 9")
    assert top_of(path) == 9


def test_what_a_helper_imports_later_is_read_with_it(write):
    write("util.py", "def top():\n    from later import TOP\n    return TOP")
    write("later.py", "TOP = 1")
    plugins = read_plugins(write("mine.py", game("util = __import__('util')", "util.top()")))
    write("later.py", "TOP = 2")
    assert make_setup("mine", plugins=plugins).score_range() == (0, 1)


def test_a_plugin_with_a_standard_name_imports_the_standard_module(write):
    assert top_of(write("math.py", game("import math", "math.isqrt(49)"))) == 7


def test_copies_count_once_unless_their_helpers_differ(write):
    assert top_of(write("a/mine.py", game()), write("b/mine.py", game())) == 6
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
    monkeypatch.setattr("simcards.catalog.plugins.finding._location_on_disk", lambda wanted: wanted.nothing)
    with pytest.raises(AttributeError):
        read_plugins(path)
    with pytest.raises(KeyError), blaming(()):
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_plugins_and_helpers_as_people_save_them(tmp_path, encoding):
    start = "# coding: latin-1\n" if encoding == "latin-1" else ""
    for name, text in (("util.py", "TOP = ord('è')\n"), ("mine.py", game("import util  # è", "util.TOP"))):
        (tmp_path / name).write_text(start + text, encoding=encoding, newline="\r\n")
    assert top_of(tmp_path / "mine.py") == ord("è")
