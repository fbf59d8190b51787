"""The base classes of the results that the public functions return."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import EllipsisType
from typing import TYPE_CHECKING, Self, TypeAlias, dataclass_transform, overload

from simcards.present.blocks import Block, as_html, as_text
from simcards.present.charts import AnyChart
from simcards.support.errors import InputError, SimcardsError
from simcards.support.files import PLOT, PathLike, as_path

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


Frame: TypeAlias = "pl.DataFrame"  # most commands only print, and start faster without Polars


def frame(rows: Iterable[Mapping[str, object]]) -> Frame:
    import polars as pl

    return pl.DataFrame(list(rows), infer_schema_length=None)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Result:
    """`str(result)` is what the command prints, and `result.to_dict()` what it prints with `--json`."""

    def __init_subclass__(cls) -> None:
        """Makes each kind of result a frozen dataclass, which keeps our `__repr__`."""
        dataclass(frozen=True, repr=False)(cls)

    def to_dict(self) -> object:
        raise NotImplementedError

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def _blocks(self) -> Sequence[Block]:
        """Describes the result for people. The terminal and a notebook both render these blocks."""
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self._blocks())

    def __repr__(self) -> str:
        return str(self)

    def _png(self) -> bytes | None:
        return None

    def _repr_html_(self) -> str:
        return as_html(self._blocks(), self._png())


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


class Plottable(Result):
    """A result that can be drawn. A notebook shows its plot under its blocks."""

    def _charts(self) -> Sequence[AnyChart]:
        """Returns no charts if there is nothing to draw."""
        raise NotImplementedError

    def _caption(self) -> str:
        raise NotImplementedError

    def _png(self) -> bytes | None:
        from simcards.present.drawing import picture

        charts = self._charts()
        return picture(charts, "png", self._caption()) if charts else None

    @overload
    def plot(self) -> "Figure": ...
    @overload
    def plot(self, path: PathLike | None) -> Self: ...
    def plot(self, path: PathLike | EllipsisType | None = ...) -> "Self | Figure":
        """Draws the result into a PNG or SVG file, unless the path is None. Without a path, returns the figure."""
        if path is None:
            return self
        from simcards.present.drawing import figure_of, picture

        with keeping(self):
            charts = self._charts()
            if not charts:
                raise InputError("no row matches, so there is nothing to plot.")
            if path is ...:
                return figure_of(charts, self._caption())
            kind = "svg" if as_path(path).suffix.lower() == ".svg" else "png"
            PLOT.save(path, picture(charts, kind, self._caption()))
        return self
