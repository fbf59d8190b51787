"""The progress bar."""

import contextlib
import sys
from collections.abc import Callable, Iterator


def _on_terminal() -> bool:
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # there is no such stream, or it is closed
        return False


@contextlib.contextmanager
def progress_bar(label: str, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work that is done. The bar shows only on a terminal."""
    if not (shown and _on_terminal()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        line = bar.add_task(escape(label), total=total)
        yield lambda done: bar.advance(line, done)
