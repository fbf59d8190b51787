"""The blocks that a result is made of, and their rendering as plain text and as HTML.

A result describes itself once, as a list of blocks. A plain string is a paragraph, whose line breaks are kept. An empty
paragraph or group is left out.
"""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from itertools import zip_longest

from rich.cells import cell_len

_PROSE_STYLE = "white-space:pre-wrap;margin:0.6em 0"
_LEFT, _RIGHT = "text-align:left", "text-align:right;white-space:pre"
_NOT_MATHEMATICS = "tex2jax_ignore mathjax_ignore"  # or a notebook would typeset what stands between dollar signs


class Heading(str):
    """A heading, which is printed as it is and stands out in HTML."""


class Preformatted(str):
    """Text that is aligned by spaces, and so needs letters of one width."""


class Table:
    """A table, with its first `left` columns aligned to the left and the rest to the right.

    A heading may have several lines. `indent` starts each line of the plain text.
    """

    def __init__(self, head: Iterable[str], rows: Iterable[Iterable[object]], left: int = 1, indent: str = "") -> None:
        self.head = list(head)
        self.rows = [[str(cell) for cell in row] for row in rows]
        self.left = left
        self.indent = indent

    def __str__(self) -> str:
        upwards = zip_longest(*(heading.split("\n")[::-1] for heading in self.head), fillvalue="")
        lines: list[Sequence[str]] = [*reversed(list(upwards)), *self.rows]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

        def padded(place: int, cell: str) -> str:
            padding = " " * (widths[place] - cell_len(cell))
            return cell + padding if place < self.left else padding + cell

        def joined(line: Sequence[str]) -> str:
            return self.indent + "  ".join(padded(place, cell) for place, cell in enumerate(line)).rstrip()

        return "\n".join(map(joined, lines))


class Group:
    """Blocks that are printed with no blank line between them."""

    def __init__(self, *blocks: "Block") -> None:
        self.blocks = blocks

    def __str__(self) -> str:
        return "\n".join(filter(None, map(str, self.blocks)))


Block = str | Table | Group
_TAGS: dict[type, str] = {Heading: "h4", Preformatted: "pre"}


def as_text(blocks: Iterable[Block]) -> str:
    """Renders the blocks with a blank line between them."""
    return "\n\n".join(filter(None, map(str, blocks)))


def _html_row(cells: Sequence[str], tag: str, left: int) -> str:
    tagged = (
        f'<{tag} style="{_LEFT if place < left else _RIGHT}">{escape(cell)}</{tag}>' for place, cell in enumerate(cells)
    )
    return f"<tr>{''.join(tagged)}</tr>"


def _html(block: Block) -> str:
    if isinstance(block, Group):
        return "".join(map(_html, block.blocks))
    if isinstance(block, Table):
        body = "".join(_html_row(row, "td", block.left) for row in block.rows)
        return f"<table><thead>{_html_row(block.head, 'th', block.left)}</thead><tbody>{body}</tbody></table>"
    tag = _TAGS.get(type(block), "p")
    return f'<{tag} style="{_PROSE_STYLE}">{escape(block)}</{tag}>' if block else ""


def as_html(blocks: Iterable[Block], png: bytes | None = None) -> str:
    """Renders the blocks, and then the plot if there is one, as one element of a page. All text is escaped."""
    parts = list(map(_html, blocks))
    if png:
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        parts.append(f'<img alt="The plot of this result" style="max-width:100%" src="{source}">')
    return f'<div class="{_NOT_MATHEMATICS}">{"".join(parts)}</div>'
