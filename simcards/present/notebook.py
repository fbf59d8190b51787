"""A result in a notebook: what the command prints, with real tables, and its plot. All text is escaped."""

import base64
from collections.abc import Callable, Iterator, Sequence
from html import escape

from simcards.present import text
from simcards.present.text import Table

_PROSE = "white-space:pre-wrap;margin:0.6em 0"
_NOT_MATHEMATICS = "tex2jax_ignore mathjax_ignore"  # or a notebook would typeset what stands between dollar signs


def _row(cells: Sequence[str], tag: str, left: int) -> str:
    sides = ("left" if place < left else "right" for place in range(len(cells)))
    tagged = (
        f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>' for cell, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(tagged)}</tr>"


def _table(table: Table) -> str:
    body = "".join(_row(row, "td", table.left) for row in table.rows)
    return f"<table><thead>{_row(table.head, 'th', table.left)}</thead><tbody>{body}</tbody></table>"


def _prose(passage: str) -> str:
    """Lines that are aligned by spaces need letters of one width."""
    passage = passage.strip("\n")
    tag = "pre" if "  " in passage else "p"
    return f'<{tag} style="{_PROSE}">{escape(passage)}</{tag}>' if passage else ""


def _parts(printed: str, tables: list[Table]) -> Iterator[str]:
    """A table that the text does not hold as it was laid out, on lines of its own, stays text."""
    printed, done = f"\n{printed}\n", 0
    found = {}
    for table in tables:
        start = printed.find(f"\n{table}\n")
        while start in found:
            start = printed.find(f"\n{table}\n", start + 1)
        if start >= 0:
            found[start] = table
    for start, table in sorted(found.items()):
        if start >= done:
            yield _prose(printed[done:start]) + _table(table)
            done = start + 1 + len(str(table))
    yield _prose(printed[done:])


def as_html(printing: Callable[[], str], png: bytes | None) -> str:
    """`printing` gives the result's text."""
    with text.TABLES.collecting() as tables:
        printed = printing()
    parts = list(_parts(printed, tables))
    if png:
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        parts.append(f'<img alt="The plot of this result" style="max-width:100%" src="{source}">')
    return f'<div class="{_NOT_MATHEMATICS}">{"".join(parts)}</div>'
