"""Finds the words that a plugin's text uses for a kind of decision. A misspelt one is valid Python, and merely never
equal to anything, so nothing else would notice it."""

import ast
from collections.abc import Collection, Iterator

from simcards.catalog.plugins.sources import PluginFile
from simcards.support.errors import unknown


def _is_decision(node: ast.expr) -> bool:
    """Other objects may have a `decision` too, but a rule reaches its game by a plain name."""
    return isinstance(node, ast.Attribute) and node.attr == "decision" and isinstance(node.value, ast.Name)


def _words(node: ast.expr) -> Iterator[ast.Constant]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif isinstance(node, ast.Tuple | ast.List | ast.Set):
        for member in node.elts:
            yield from _words(member)
    elif isinstance(node, ast.IfExp):
        yield from _words(node.body)
        yield from _words(node.orelse)


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[ast.Constant]:
    if _is_decision(target):
        yield from _words(value)
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _assigned(*pair)


def _decision_words(tree: ast.Module) -> Iterator[ast.Constant]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                yield from _assigned(target, node.value)
        elif isinstance(node, ast.Compare) and any(map(_is_decision, (node.left, *node.comparators))):
            for side in (node.left, *node.comparators):
                yield from _words(side)


def misspelt_decisions(plugin: PluginFile, declared: Collection[str]) -> Iterator[str]:
    """A warning for each word that is stored in `decision` or compared with it, and is none of `declared`."""
    for word in sorted(_decision_words(ast.parse(plugin.text)), key=lambda word: word.lineno):
        if word.value not in declared:
            yield f"{plugin.path}:{word.lineno}: {unknown('decision', word.value, declared)}"
