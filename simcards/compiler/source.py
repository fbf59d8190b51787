"""Finds the syntax tree of a function, and reads from it what can be told without running it."""

import ast
import linecache
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import CodeType, FunctionType

from simcards.compiler.values import UnsupportedError
from simcards.support.errors import SOURCE

Definition = ast.FunctionDef | ast.Lambda
Loop = ast.For | ast.While

_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
_ONLY_READ_BY = ("sum", "len", "min", "max", "any", "all", "tuple")
_PARTS_WITH_STATEMENTS = ("body", "orelse", "finalbody", "handlers", "cases")
_TREES_KEPT = 4096


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. They are a small part of all nodes."""
    for part in _PARTS_WITH_STATEMENTS:
        for child in getattr(node, part, ()):
            yield child
            yield from _statements(child)


@lru_cache(maxsize=64)
def _definitions(text: str, with_lambdas: bool) -> dict[int, list[Definition]]:
    """The functions in a file, by the line on which their code starts."""
    found, tree = defaultdict(list), ast.parse(text)
    for node in ast.walk(tree) if with_lambdas else _statements(tree):
        if isinstance(node, Definition):
            decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
            found[min(part.lineno for part in (node, *decorators))].append(node)
    return found


def _text(filename: str, scope: Mapping[str, object]) -> str:
    kept = scope.get(SOURCE)
    return kept if isinstance(kept, str) else "".join(linecache.getlines(filename, dict(scope)))


def place_of(declared: object) -> str:
    """`file:line` of a function or a class."""
    if isinstance(declared, FunctionType):
        return f"{declared.__code__.co_filename}:{declared.__code__.co_firstlineno}"
    scope = vars(sys.modules[declared.__module__]) if declared.__module__ in sys.modules else {}
    filename = scope.get("__file__", declared.__module__)
    for node in ast.walk(ast.parse(_text(filename, scope))):
        if isinstance(node, ast.ClassDef) and node.name == getattr(declared, "__name__", None):
            return f"{filename}:{node.lineno}"
    return f"{filename}:1"


@lru_cache(maxsize=_TREES_KEPT)
def definition(function: FunctionType) -> Definition:
    code = function.__code__
    in_its_file = _definitions(_text(code.co_filename, function.__globals__), code.co_name == "<lambda>")
    on_its_line = in_its_file.get(code.co_firstlineno, [])
    found = [node for node in on_its_line if _is_source_of(node, code)]
    if not found:
        raise UnsupportedError(f"`{function.__name__}` cannot be compiled: a rule is a `def` in a source file")
    return found[-1]  # of lambdas inside each other, the innermost


def _is_source_of(node: Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name == code.co_name
    body = node.body
    starts = {(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end}
    first, last = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    inside = {start for start in starts if first <= start < last}
    return code.co_name == "<lambda>" and bool(inside) and starts - inside <= {(node.lineno, node.col_offset)}


def _own_nodes(roots: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all below them, except for those in a scope of their own."""
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
            waiting += ast.iter_child_nodes(node)


@lru_cache(maxsize=_TREES_KEPT)
def assigned(*roots: ast.AST) -> frozenset[str]:
    """The variables that some statements can set."""
    names = (node for node in _own_nodes(roots) if isinstance(node, ast.Name))
    return frozenset(node.id for node in names if isinstance(node.ctx, ast.Store))


@lru_cache(maxsize=_TREES_KEPT)
def has(kind: type[ast.AST], *roots: ast.AST) -> bool:
    return any(isinstance(node, kind) for node in _own_nodes(roots))


def always_returns(body: Sequence[ast.stmt]) -> bool:
    """Whether the end of some statements can never be reached, whatever their conditions come to."""
    return any(map(_always_returns, body))


def _always_returns(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return() | ast.Raise():
            return True
        case ast.If(body=body, orelse=orelse):
            return always_returns(body) and always_returns(orelse)
        case ast.While(test=ast.Constant(value=True), body=body):
            return not has(ast.Break, *body)
    return False


@lru_cache(maxsize=_TREES_KEPT)
def read_after(loop: Loop, function: Definition) -> frozenset[str]:
    """The variables that the text after a loop's body reads, other than as the targets of its own loops."""
    end = loop.body[-1].end_lineno or loop.lineno
    found = set()
    waiting: list[tuple[ast.AST, frozenset[str]]] = [(function, frozenset())]
    while waiting:
        node, targets = waiting.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.lineno > end:
            found |= {node.id} - targets
        elif isinstance(node, ast.For) and node.lineno > end:
            waiting += [(part, targets) for part in (node.iter, *node.orelse)]
            waiting += [(part, targets | assigned(node.target)) for part in node.body]
        else:
            waiting += [(child, targets) for child in ast.iter_child_nodes(node)]
    return frozenset(found)


@lru_cache(maxsize=_TREES_KEPT)
def is_private_list(name: str, function: Definition) -> bool:
    """Whether a variable only ever holds a list that nothing else can hold, so that `+=` may as well make a new one."""
    if any(isinstance(node, ast.arg) and node.arg == name for node in ast.walk(function)):
        return False
    uses = [
        (node, parent)
        for parent in ast.walk(function)
        for node in ast.iter_child_nodes(parent)
        if isinstance(node, ast.Name) and node.id == name
    ]
    return all(_keeps_private(node, parent) for node, parent in uses)


def _keeps_private(node: ast.Name, parent: ast.AST) -> bool:
    match parent:
        case ast.Assign(targets=[_], value=ast.List() | ast.ListComp()) | ast.AnnAssign(value=ast.List()):
            return True
        case ast.AugAssign() | ast.Subscript() | ast.Compare() | ast.Return() | ast.If() | ast.Starred(ctx=ast.Load()):
            return True
        case ast.Call(func=ast.Name(id=function), args=[_]):
            return function in _ONLY_READ_BY
        case ast.For(iter=items, body=body):
            return items is node and node.id not in assigned(*body)
    return False
