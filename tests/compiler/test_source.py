"""A rule is compiled from the text that Python is running, and the compiler lets go of it afterwards."""

import importlib.util
import weakref

import pytest
from harness import compiled, load

from simcards import InputError

PLUGIN = """\
import functools
from typing import NamedTuple

class Pair(NamedTuple):
    left: int
    right: int = 2

class Marker: pass
MARKER = Marker()

@functools.cache
def table(): return [Pair(n) for n in range(3)]
def helper(n, marker=MARKER): return table()[n].left
def rule(a): return helper(a) + helper(1) + Pair(a).right + (lambda: 1)()
"""


def imported(path, text):
    """Writes a module, and imports it as Python does a library, which keeps no copy of its text."""
    path.write_text(text)
    spec = importlib.util.spec_from_file_location("library", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def results(module):
    return compiled(module.rule, lanes=False, optimised=False)([(2,)])


def test_a_file_that_is_edited_and_imported_again_is_read_again(tmp_path):
    for factor in (3, 40, 500):
        assert results(imported(tmp_path / "library.py", f"def rule(a):\n    return a * {factor}\n")) == [2 * factor]


@pytest.mark.parametrize("edited", ["def rule(a):\n    return a * 4\n", "def rule(a:\n"])
def test_a_file_that_is_edited_after_its_import_is_refused(tmp_path, edited):
    module = imported(tmp_path / "library.py", "def rule(a):\n    return a * 3\n")
    (tmp_path / "library.py").write_text(edited)
    with pytest.raises(InputError, match=r"library\.py has changed since Python imported it"):
        results(module)


def test_a_plugin_is_compiled_from_the_text_that_it_was_made_from(tmp_path):
    (tmp_path / "mine.py").write_text("def rule(a):\n    return a * 4\n")
    assert results(load("def rule(a):\n    return a * 3\n", str(tmp_path / "mine.py"))) == [6]


def test_nothing_of_a_plugin_is_kept_once_it_is_compiled(collect_garbage):
    module = load(PLUGIN)
    assert results(module) == [6]
    kept = [weakref.ref(thing) for thing in (module.MARKER, module.Pair, module.rule)]
    del module
    collect_garbage()
    assert [reference() for reference in kept] == [None] * 3
