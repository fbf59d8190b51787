"""Tells when a request is the same as an earlier one, so that it need not be checked again."""

import ast
import marshal
from functools import lru_cache
from typing import Any

from simcards.catalog.plugins import LOADS_KEPT, Plugins

REQUESTS_KEPT = 64
_MARSHAL_WITHOUT_REFERENCES = 2  # later versions of the format depend on reference counts
_INERT_MODULES = "simcards.plugin", "__future__", "dataclasses", "enum", "functools", "itertools", "math", "typing"
_WAYS_OUT = {"open", "input", "print", "eval", "exec", "vars", "globals", "simcards", "__import__", "__builtins__"}


@lru_cache(maxsize=REQUESTS_KEPT)
def memo_of(key: bytes, plugins: Plugins) -> list[Any]:
    return []


def memo_for(request: Any, plugins: Plugins = ()) -> list[Any]:
    """Gives a list in which to keep what a request came to. Even 1, 1.0 and True are different requests.

    The list is always a new one, unless the request is made of Python's own types.
    """
    try:
        return memo_of(marshal.dumps(request, _MARSHAL_WITHOUT_REFERENCES), plugins)
    except ValueError:
        return []


@lru_cache(maxsize=LOADS_KEPT)
def is_self_contained(text: str) -> bool:
    """Says whether a plugin can reach no file, variable or helper, so that to run it again would change nothing."""
    nodes = list(ast.walk(ast.parse(text)))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    is_inert = all(module in _INERT_MODULES or module.startswith("simcards.rulebook.") for module in modules)
    return is_inert and not names & _WAYS_OUT
