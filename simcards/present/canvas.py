"""Starts matplotlib with our own settings, whatever the user's are, and leaves theirs as they were."""

import contextlib
import sys
import threading
import warnings
from collections.abc import Iterator

from simcards.support.environment import without_variable
from simcards.support.errors import RunError, first_line

STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.1,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "simcards",
    "text.parse_math": False,
}
_lock = threading.Lock()  # matplotlib's settings are global


def _import_matplotlib() -> None:
    """We draw into memory and need no backend, so an MPLBACKEND that matplotlib refuses must not stop us."""
    if "matplotlib" in sys.modules:
        return
    try:
        with without_variable("MPLBACKEND") as backend:
            import matplotlib
    except UnicodeError as error:
        raise RunError("matplotlib cannot start, since its `matplotlibrc` is not UTF-8. Save that as UTF-8.") from error
    except (OSError, ValueError, RuntimeError) as error:
        raise RunError(f"matplotlib cannot start: {first_line(error)}") from error
    if backend:
        with contextlib.suppress(ValueError, RuntimeError):
            matplotlib.rcParams["backend"] = backend  # for the plots of the user's own program


@contextlib.contextmanager
def our_style() -> Iterator[None]:
    """Within this, matplotlib is imported, has its defaults and `STYLE`, and keeps its warnings to itself."""
    with _lock, warnings.catch_warnings(), without_variable("SOURCE_DATE_EPOCH"):  # our plots bear no date
        warnings.simplefilter("ignore")
        _import_matplotlib()
        import matplotlib

        with matplotlib.rc_context():
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
            yield
