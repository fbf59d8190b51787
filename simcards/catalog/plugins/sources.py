"""Plugins and their helpers as text. The text, and not the file, is what runs, here or on a cluster."""

import ast
import hashlib
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source, resolve_name
from typing import NamedTuple

from simcards.support.errors import InputError
from simcards.support.files import PathLike, encoding_of, open_bytes

MAX_PLUGIN_SIZE = 1 << 20  # characters
MAX_HELPER_SIZE = 1 << 26
_WIDEST_CHARACTER = 4  # bytes


class Import(NamedTuple):
    """A dotted name, as seen from a folder that modules are imported from."""

    root: str
    name: str


class Location(NamedTuple):
    """Where a module lies."""

    file: str  # empty for a package without `__init__.py`
    is_package: bool


@dataclass
class Helpers:
    """What the imports of some plugins have come to. With it, they can run on a machine that lacks their files."""

    roots: dict[Import, str | None] = field(default_factory=dict)  # None: Python's own import serves it
    locations: dict[Import, Location | None] = field(default_factory=dict)  # None: there is no such module
    texts: dict[str, str] = field(default_factory=dict)  # by file

    def copy(self) -> "Helpers":
        return Helpers(dict(self.roots), dict(self.locations), dict(self.texts))


@dataclass(frozen=True)
class PluginFile:
    """A plugin as it was when the request was made."""

    path: str  # as the user typed it, for messages
    text: str
    file: str = ""  # absolute
    real_file: str = ""  # with links followed
    stamp: str = ""  # differs whenever a helper or a data file does
    helpers: Helpers = field(default_factory=Helpers, compare=False, repr=False)  # of all the request's plugins

    @property
    def digest(self) -> str:
        return text_digest(self.text)

    @property
    def root(self) -> str:
        """The folder in which its neighbours lie."""
        return os.path.dirname(self.real_file)


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _decoded(data: bytes) -> str:
    encoding = encoding_of(data[:4])
    if encoding == "utf-8-sig":
        return decode_source(data)  # which heeds a `coding:` comment
    return io.TextIOWrapper(io.BytesIO(data), encoding=encoding).read()


def read_source(path: PathLike, limit: int) -> str:
    """The text of a Python file of at most `limit` characters."""
    too_long = InputError(f"{path} is too long: the limit is {limit:,} characters.")
    with open_bytes(path) as file:
        data = file.read(_WIDEST_CHARACTER * limit + 1)
    if len(data) > _WIDEST_CHARACTER * limit:
        raise too_long
    try:
        text = _decoded(data)
    except (UnicodeError, SyntaxError, LookupError) as error:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error
    if len(text) > limit:
        raise too_long
    if "\0" in text:
        raise InputError(f"{path} is not Python source: it holds a null character.")
    return text


def _names_in(statement: ast.Import | ast.ImportFrom, package: str) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    try:
        module = resolve_name("." * statement.level + (statement.module or ""), package)
    except ImportError:
        return []
    return [module, *(f"{module}.{alias.name}" for alias in statement.names)]


def imported_names(text: str, package: str) -> Iterator[str]:
    """Every dotted name that a module of this package could import, even from inside a function."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, RecursionError):  # it is reported if the module is ever run
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from _names_in(node, package)
