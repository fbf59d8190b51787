"""Stored runs: a folder of Parquet shards, each written whole and named for its games, and a `run.json`."""

import contextlib
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import filelock
import polars as pl

from simcards.run.chunks import split
from simcards.run.description import Description, describe
from simcards.run.frames import as_frame, empty_frame, sums_of
from simcards.run.play import Sums, effort, play
from simcards.run.schedule import Schedule
from simcards.run.setup import SCHEMA, Setup
from simcards.support.arrays import StopFlag
from simcards.support.cache import GAME_SOURCES, source_digest
from simcards.support.errors import InputError, RunError
from simcards.support.files import UNFINISHED, PathLike, read_text, write_atomically
from simcards.support.version import __version__

MANIFEST, LOCK = "run.json", ".lock"
SHARD_ROWS, SHARD_EFFORT = 1 << 17, 1 << 27
_SHARD_NAME = re.compile(r"part-(\d{19})-(\d{19})\.parquet")


@dataclass(frozen=True)
class Shards:
    """A task that gives a shard's sums and its bytes."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> tuple[Sums, bytes]:
        batch, buffer = play(self.setups[0], first, count, stop, rows=True), io.BytesIO()
        as_frame(self.setups[0], first, batch.rows).write_parquet(buffer, compression_level=1)
        return batch.sums, buffer.getvalue()


def shards_in(folder: Path) -> list[tuple[range, Path]]:
    names = ((_SHARD_NAME.fullmatch(path.name), path) for path in sorted(folder.glob("*.parquet")))
    return [(range(int(found[1]), int(found[2]) + 1), path) for found, path in names if found]


def read_shard(numbers: range, path: Path) -> pl.DataFrame:
    try:
        frame = pl.read_parquet(path, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        frame = None
    if frame is None or frame.height != len(numbers):
        raise InputError(f"{path} is damaged. Delete it, and make it again by the same `simulate` with --resume.")
    return frame


def read_manifest(folder: PathLike) -> dict[str, Any]:
    path = Path(folder) / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a stored run: it has no {MANIFEST}. `simulate --out` makes one.")
    try:
        manifest = json.loads(read_text(path, 1 << 20))
        if manifest["schema"] > SCHEMA:
            raise InputError(f"{path} has format {manifest['schema']}, from a newer simcards. Upgrade to read it.")
        Description.from_dict(manifest)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({type(error).__name__}: {error}). Restore it from a copy.") from error
    return dict(manifest)


def _manifest(setup: Setup, numbers: range) -> dict[str, Any]:
    """Random play is frozen for good. Other bots may change, so their runs also name the code that played."""
    only_random = set(setup.bots) == {"random"}
    return describe(setup, numbers).to_dict() | {
        "columns": empty_frame(setup).columns,
        "plugins": [source.digest for source in setup.plugins],
        "bot_code": None if only_random else source_digest(*GAME_SOURCES, "search")[:16],
        "simcards": __version__,
    }


def _check_same(folder: PathLike, wanted: dict[str, Any]) -> None:
    stored, wanted = read_manifest(folder), json.loads(json.dumps(wanted))
    for key in ("game", "players", "rules", "unit", "bots", "seed", "start", "hands", "plugins", "bot_code", "columns"):
        if stored.get(key) != wanted.get(key):
            why = f"its {key} is {stored.get(key)}, not {wanted.get(key)}"
            if key in ("plugins", "bot_code", "columns"):
                why = "other plugin files made it" if key == "plugins" else "another version of simcards made it"
            raise InputError(f"{folder} holds a different run: {why}. Repeat its flags, or choose another folder.")
    if wanted["count"] < stored["count"]:
        raise InputError(f"{folder} holds a run of {stored['count']:,}; --resume can extend it, but not shorten it.")


def _check_free(out: PathLike, resume: bool) -> None:
    folder = Path(out)
    if (folder / MANIFEST).exists():
        if not resume:
            raise InputError(
                f"{out} already holds a run. Add --resume to finish or extend it, or choose another folder."
            )
    elif any(path.name != LOCK and path.suffix != UNFINISHED for path in folder.iterdir()):
        raise InputError(f"{out} is not empty, and holds no run. Choose a new or empty folder.")


@contextlib.contextmanager
def _claim(out: PathLike, manifest: dict[str, Any], resume: bool) -> Iterator[Path]:
    folder = Path(out)
    lock = filelock.FileLock(folder / LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _check_free(out, resume)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"another simcards is writing to {out}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise InputError(f"cannot store a run in {out}: {error.strerror}. Choose another folder.") from error
    try:
        _check_free(out, resume)
        if (folder / MANIFEST).exists():
            _check_same(out, manifest)
        for leftover in folder.glob(f".*{UNFINISHED}"):
            leftover.unlink()
        yield folder
    except OSError as error:
        raise RunError(f"could not write to {out}: {error.strerror}. Free some space, and add --resume.") from error
    finally:
        lock.release()


def store(setup: Setup, numbers: range, schedule: Schedule, out: PathLike, resume: bool) -> Sums:
    """Plays and writes whichever of the games are not there yet. Gives the sums of all."""
    manifest, measures = _manifest(setup, numbers), describe(setup, numbers).measures
    with _claim(out, manifest, resume) as folder:
        total, gaps, reached = sums_of(empty_frame(setup), setup.players, measures), [], numbers.start
        for held, path in shards_in(folder):
            if held.start < reached or held.stop > numbers.stop:
                raise InputError(f"{path} does not belong to this run. Move it away, and try again.")
            total += sums_of(read_shard(held, path), setup.players, measures)
            gaps.append(range(reached, held.start))
            reached = held.stop
        gaps.append(range(reached, numbers.stop))
        write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")

        size = max(min(SHARD_ROWS, SHARD_EFFORT // effort(setup)), 1)
        chunks = chain.from_iterable(split(gap, size) for gap in gaps)
        with contextlib.closing(schedule.run(Shards((setup,)), chunks, sum(map(len, gaps)))) as finished:
            for chunk, (sums, data) in finished:
                write_atomically(folder / f"part-{chunk.start:019}-{chunk[-1]:019}.parquet", data)
                total += sums
    return total
