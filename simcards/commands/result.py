"""What all results have in common."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Self

from simcards.commands.request import check_plot
from simcards.present.charts import Picture
from simcards.support.errors import SimcardsError
from simcards.support.files import PathLike, save
from simcards.support.paths import as_path

if TYPE_CHECKING:
    import polars as pl


def frame(rows: Iterable[Mapping[str, object]]) -> "pl.DataFrame":
    import polars as pl  # most commands only print, and start faster without it

    return pl.DataFrame(list(rows), infer_schema_length=None)


class Result:
    """`str(result)` is what the command prints, and `result.to_dict()` what it prints with `--json`."""

    def to_dict(self) -> object:
        raise NotImplementedError

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)


@contextlib.contextmanager
def keeping(result: Result) -> Iterator[None]:
    """For saving a finished result. If that fails, the error carries the result, so that the work is not lost."""
    try:
        yield
    except SimcardsError as error:
        error.result = result
        raise


class Plottable(Result):
    """A result that can be drawn."""

    def _charts(self) -> Picture:
        raise NotImplementedError

    def _caption(self) -> str:
        raise NotImplementedError

    def plot(self, path: PathLike | None) -> Self:
        """Draws the result into a PNG or SVG file, unless the path is None."""
        if path is None:
            return self
        with keeping(self):
            from simcards.present.drawing import picture

            check_plot(path)
            kind = "svg" if as_path(path).suffix.lower() == ".svg" else "png"
            save(path, picture(self._charts(), kind, self._caption()))
        return self
