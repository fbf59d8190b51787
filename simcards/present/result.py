"""The base classes of the results that the public functions return."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Self, overload

from simcards.present.blocks import Block, Preformatted, as_html, as_text
from simcards.present.charts import Picture
from simcards.support.errors import InputError, SimcardsError
from simcards.support.files import PLOT, PathLike, as_path

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


def frame(rows: Iterable[Mapping[str, object]]) -> "pl.DataFrame":
    import polars as pl  # most commands only print, and start faster without it

    return pl.DataFrame(list(rows), infer_schema_length=None)


class Result:
    """`str(result)` is what the command prints, and `result.to_dict()` what it prints with `--json`."""

    def to_dict(self) -> object:
        raise NotImplementedError

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def _blocks(self) -> Sequence[Block]:
        """Describes the result for people. The terminal and a notebook both render these blocks."""
        return [Preformatted(str(self))]

    def __str__(self) -> str:
        return as_text(self._blocks())

    def __repr__(self) -> str:
        return str(self)

    def _png(self) -> bytes | None:
        return None

    def _notebook_blocks(self) -> Sequence[Block]:
        return self._blocks()

    def _repr_html_(self) -> str:
        return as_html(self._notebook_blocks(), self._png())


@contextlib.contextmanager
def keeping(result: Result) -> Iterator[None]:
    """Guards the saving of a finished result. If that fails, the error carries the result, so that the work is not
    lost.
    """
    try:
        yield
    except SimcardsError as error:
        error.result = result
        raise


def check_plot(plot: PathLike | None) -> None:
    if plot is not None:
        PLOT.check(plot)


class _NoPath(Enum):
    NO_PATH = auto()


class Plottable(Result):
    """A plottable result can be drawn, and a notebook shows its plot under its blocks."""

    def _charts(self) -> Picture:
        """Returns no charts if there is nothing to draw."""
        raise NotImplementedError

    def _caption(self) -> str:
        raise NotImplementedError

    def _png(self) -> bytes | None:
        from simcards.present.drawing import picture

        charts = self._charts()
        return picture(charts, "png", self._caption()) if charts else None

    def _some_charts(self) -> Picture:
        charts = self._charts()
        if not charts:
            raise InputError("no row matches, so there is nothing to plot.")
        return charts

    @overload
    def plot(self) -> "Figure": ...
    @overload
    def plot(self, path: PathLike | None) -> Self: ...
    def plot(self, path: PathLike | _NoPath | None = _NoPath.NO_PATH) -> "Self | Figure":
        """Draws the result into a PNG or SVG file, unless the path is None. Without a path, gives the figure."""
        if path is None:
            return self
        from simcards.present.drawing import figure_of, picture

        if path is _NoPath.NO_PATH:
            return figure_of(self._some_charts(), self._caption())
        with keeping(self):
            PLOT.check(path)
            kind = "svg" if as_path(path).suffix.lower() == ".svg" else "png"
            PLOT.save(path, picture(self._some_charts(), kind, self._caption()))
        return self
