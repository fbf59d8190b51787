"""Finds the syntax tree of a function, and reads from it what can be told without running it."""

import ast
import contextlib
import linecache
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from simcards.compiler.frontend.values import UnsupportedError
from simcards.support.errors import SOURCE, is_ours

Definition = ast.FunctionDef | ast.Lambda
Loop = ast.For | ast.While

_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
_PARTS_WITH_STATEMENTS = ("body", "orelse", "finalbody", "handlers", "cases")
_ONLY_READING = ("len", "sum", "min", "max", "any", "all", "bool", "tuple", "list", "sorted")
_FILES_KEPT, _TREES_KEPT = 64, 4096  # the caches here hold text and syntax, and never a plugin's objects

_parser_lock = threading.Lock()  # in Python 3.11, `ast.parse` can fail if two threads are in it


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Gives the statements at any depth, which are a small part of all nodes."""
    for part in _PARTS_WITH_STATEMENTS:
        for child in getattr(node, part, ()):
            yield child
            yield from _statements(child)


@lru_cache(maxsize=_FILES_KEPT)
def syntax_tree(text: str) -> ast.Module:
    with _parser_lock:
        return ast.parse(text)


@lru_cache(maxsize=_FILES_KEPT)
def _definitions(text: str, with_lambdas: bool) -> dict[int, list[Definition]]:
    """Gives the functions in a file, by the line on which their code starts."""
    found, tree = defaultdict(list), syntax_tree(text)
    for node in ast.walk(tree) if with_lambdas else _statements(tree):
        if isinstance(node, Definition):
            decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
            found[min(part.lineno for part in (node, *decorators))].append(node)
    return found


def _text(filename: str, scope: dict[str, object]) -> str:
    """Gives the text that a plugin was made from, or else what its file holds now."""
    if isinstance(kept := scope.get(SOURCE), str):
        return kept
    linecache.checkcache(filename)
    return "".join(linecache.getlines(filename, scope))


def _is_compiled_from(code: CodeType, text: str) -> bool:
    with contextlib.suppress(SyntaxError):
        return code in nested_code(compile(text, code.co_filename, "exec", dont_inherit=True))
    return False


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Gives a code object, and those of the functions inside it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from nested_code(inner)


def place_of(declared: object) -> str:
    """Gives the `file:line` of a function or a class."""
    if isinstance(declared, FunctionType):
        return f"{declared.__code__.co_filename}:{declared.__code__.co_firstlineno}"
    module = getattr(declared, "_module", None) or sys.modules.get(declared.__module__)  # a game knows its own
    scope = getattr(module, "__dict__", {})
    filename = scope.get("__file__", declared.__module__)
    for node in ast.walk(syntax_tree(_text(filename, scope))):
        if isinstance(node, ast.ClassDef) and node.name == getattr(declared, "__name__", None):
            return f"{filename}:{node.lineno}"
    return f"{filename}:1"


def definition(function: FunctionType) -> ast.FunctionDef:
    """Gives the syntax tree of a function. It is never that of other text than Python is running."""
    code, scope = function.__code__, function.__globals__
    text = _text(code.co_filename, scope)
    is_plain_import = SOURCE not in scope and isinstance(scope.get("__loader__"), SourceFileLoader)
    if text and is_plain_import and not is_ours(code.co_filename) and not _is_compiled_from(code, text):
        raise UnsupportedError(f"{code.co_filename} has changed since Python imported it; start Python again")
    in_its_file = _definitions(text, code.co_name == "<lambda>")
    on_its_line = in_its_file.get(code.co_firstlineno, [])
    found = [node for node in on_its_line if _is_source_of(node, code)]
    if not found:
        raise UnsupportedError(f"`{function.__name__}` cannot be compiled: a rule is a `def` in a source file")
    node = found[-1]  # of lambdas inside each other, the innermost
    if isinstance(node, ast.FunctionDef):
        return node
    return ast.FunctionDef(code.co_name, node.args, [ast.copy_location(ast.Return(node.body), node.body)], [])


def _is_source_of(node: Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name == code.co_name
    body = node.body
    starts = {(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end}
    first, last = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    inside = {start for start in starts if first <= start < last}
    return code.co_name == "<lambda>" and bool(inside) and starts - inside <= {(node.lineno, node.col_offset)}


def _own_nodes(roots: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Gives these nodes and all below them, except for those in a scope of their own."""
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
            waiting += ast.iter_child_nodes(node)


@lru_cache(maxsize=_TREES_KEPT)
def assigned(*roots: ast.AST) -> frozenset[str]:
    """Gives the variables that some statements can set."""
    names = (node for node in _own_nodes(roots) if isinstance(node, ast.Name))
    return frozenset(node.id for node in names if isinstance(node.ctx, ast.Store))


@lru_cache(maxsize=_TREES_KEPT)
def has(kind: type[ast.AST], *roots: ast.AST) -> bool:
    return any(isinstance(node, kind) for node in _own_nodes(roots))


@lru_cache(maxsize=_TREES_KEPT)
def is_unaliased_list(name: str, function: ast.FunctionDef) -> bool:
    """Says whether a variable only ever holds lists that nothing else refers to, by a simple escape analysis."""
    for parent in ast.walk(function):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.arg) and node.arg == name:
                return False
            if isinstance(node, ast.Name) and node.id == name and _may_alias(name, parent):
                return False
    return True


def _may_alias(name: str, use: ast.AST) -> bool:
    match use:
        case ast.Assign(targets=[_], value=value) | ast.AnnAssign(value=value):
            return not isinstance(value, ast.List | ast.ListComp)
        case ast.Call(func=ast.Name(id=function), args=[_]):
            return function not in _ONLY_READING
        case ast.For():
            return name in assigned(use)
        case ast.Starred(ctx=context):
            return isinstance(context, ast.Store)
    return not isinstance(use, ast.AugAssign | ast.Subscript | ast.Compare | ast.Return | ast.If)


def always_returns(body: Sequence[ast.stmt]) -> bool:
    """Says whether the end of some statements can never be reached, whatever their conditions come to."""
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
def read_after(loop: Loop, function: ast.FunctionDef) -> frozenset[str]:
    """Gives the variables that the text after a loop's body reads, other than as the targets of later loops."""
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
