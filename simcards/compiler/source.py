"""Finds the syntax tree of a function, and the objects that its free names mean."""

import ast
import builtins
import linecache
import sys
from functools import lru_cache
from types import FunctionType
from typing import Any

from simcards.compiler.lanes import UnsupportedError


@lru_cache(maxsize=64)
def _definitions(text: str) -> dict[int, ast.FunctionDef]:
    found = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef))
    return {min([node.lineno, *(part.lineno for part in node.decorator_list)]): node for node in found}


def _text(filename: str, scope: dict[str, Any]) -> str:
    return scope.get("__source__") or "".join(linecache.getlines(filename, scope))


def place_of(declared: Any) -> str:
    """`file:line` of a function or a class."""
    if isinstance(declared, FunctionType):
        return f"{declared.__code__.co_filename}:{declared.__code__.co_firstlineno}"
    scope = vars(sys.modules[declared.__module__])
    filename = scope.get("__file__", declared.__module__)
    classes = (node for node in ast.walk(ast.parse(_text(filename, scope))) if isinstance(node, ast.ClassDef))
    return f"{filename}:{next((node.lineno for node in classes if node.name == declared.__name__), 1)}"


def definition(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    node = _definitions(_text(code.co_filename, function.__globals__)).get(code.co_firstlineno)
    if node is None or node.name != code.co_name:
        raise UnsupportedError(f"`{function.__name__}` cannot be compiled: a rule is a `def` in a source file")
    return node


def free_name(function: FunctionType, name: str) -> Any:
    code = function.__code__
    if name in code.co_freevars and function.__closure__:
        return function.__closure__[code.co_freevars.index(name)].cell_contents
    if name in code.co_varnames:
        raise UnsupportedError(f"`{name}` may have no value here; give it one before the loop or branch")
    for scope in (function.__globals__, vars(builtins)):
        if name in scope:
            return scope[name]
    raise UnsupportedError(f"the name `{name}` is not defined")
