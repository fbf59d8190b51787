"""Stores a run in a folder, or resumes one, so that nothing is overwritten and no two sets of rules are mixed."""

import contextlib
import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import filelock
import polars as pl

from simcards.catalog.effort import effort
from simcards.catalog.setup import Setup
from simcards.runner.runner import Sums
from simcards.scheduler.chunks import Applying, split
from simcards.scheduler.frames import empty_frame, frame_of, games_with, play_frame, sums_of
from simcards.scheduler.play import play
from simcards.scheduler.schedule import Schedule
from simcards.store.manifest import MANIFEST, Manifest, continued, has_same_code, manifest_of, read_manifest
from simcards.store.shards import (
    Shard,
    first_difference,
    gaps_in,
    read_shard,
    sample_of,
    shard_bytes,
    shard_name,
    shards_in,
)
from simcards.support.errors import InputError, RunError
from simcards.support.files import UNFINISHED, PathLike, as_path, cause_of, is_out_of_room, write_atomically

SHARD_ROWS = 1 << 17
SHARD_EFFORT = 1 << 27  # random moves; about the most work that a crash can lose on each thread
LOCK = ".lock"
_CLUTTER = ("thumbs.db", "desktop.ini", "lost+found")  # what systems leave in a folder, besides hidden files

log = logging.getLogger("simcards")


def _shard(mark: str, setup: Setup, numbers: range) -> tuple[Sums, bytes]:
    """Gives a shard's sums and its bytes."""
    batch = play(setup, numbers, rows=True)
    rows = frame_of(setup, numbers, batch)
    sums = sums_of(rows, setup.players, setup.definition.game.measures) if setup.per_deal else batch.sums
    return sums, shard_bytes(rows, mark)


def _counts_as_content(path: Path) -> bool:
    if path.name.startswith(".") or path.name.lower() in _CLUTTER:
        return False
    return not path.is_dir() or any(path.iterdir())


def _check_free(out: PathLike, folder: Path, *, resume: bool) -> None:
    if not (folder / MANIFEST).exists():
        if held := next(filter(_counts_as_content, sorted(folder.iterdir())), None):
            raise InputError(f"{out} is not empty, and holds no run: it has {held.name}. Choose a new or empty folder.")
    elif not resume:
        raise InputError(f"{out} already holds a run. Add --resume to finish or extend it, or choose another folder.")


@contextlib.contextmanager
def _locked_folder(out: PathLike, *, resume: bool) -> Iterator[Path]:
    """Makes and locks the run's folder. It must be empty, or with `resume` it may hold a run."""
    folder = as_path(out)
    with contextlib.ExitStack() as stack:
        try:
            if folder.exists() and not folder.is_dir():
                raise InputError(f"{out} is a file, and a run needs a folder. Choose another name.")
            Path(os.path.realpath(folder)).mkdir(parents=True, exist_ok=True)
            _check_free(out, folder, resume=resume)  # before the lock, so as to leave nothing in a folder of the user's
            stack.enter_context(filelock.FileLock(folder / LOCK, blocking=False))
            _check_free(out, folder, resume=resume)
            for leftover in folder.glob(f".*{UNFINISHED}"):
                leftover.unlink()
        except filelock.Timeout:
            raise InputError(
                f"another simcards is writing to {out}. Wait for it, or if none is running, remove its {LOCK}."
            ) from None
        except NotImplementedError as error:
            raise InputError(f"files in {out} cannot be locked. Choose a folder on another disk.") from error
        except OSError as error:
            raise InputError(f"cannot store a run in {out}: {cause_of(error)}. Choose another folder.") from error
        yield folder


def _confirmed_rows(
    setup: Setup, schedule: Schedule, stored: Manifest, shards: list[Shard], *, same_code: bool
) -> Iterator[pl.DataFrame]:
    """Yields each shard's rows once its games have come out the same again.

    A sample is enough only where a checksum vouches for the shard, and the digests for the code.
    """
    if not shards:
        return
    if not same_code:
        log.info("The code may have changed since this run was stored, so its games are played again to compare.")
    chunks = [sample_of(setup, shard) if same_code else shard.numbers for shard in shards]
    with contextlib.closing(
        schedule.run(Applying(play_frame, (setup,)), chunks, sum(map(len, chunks)), "checking")
    ) as replayed:
        for shard, (_, again) in zip(shards, replayed, strict=True):
            rows, is_marked = read_shard(shard, stored)
            if same_code and not is_marked:
                again = play_frame(setup, shard.numbers)
            number = first_difference(rows, again)
            if number is not None:
                raise InputError(
                    f"{shard.path} holds a different run: {setup.unit} {number:,} now comes out otherwise. If the "
                    "rules or bots have changed, choose another folder. If it was edited or copied in, move it out."
                )
            yield rows


def _write(out: PathLike, path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        advice = "Free some space" if is_out_of_room(error) else "Put that right"
        raise RunError(f"could not write to {out}: {cause_of(error)}. {advice}, and add --resume.") from error


def store(setup: Setup, numbers: range, schedule: Schedule, out: PathLike, resume: bool) -> Sums:
    """Plays and writes whichever of the games are not there yet, and returns the sums of all."""
    with _locked_folder(out, resume=resume) as folder:
        manifest, shards = manifest_of(setup, numbers), []
        total = sums_of(empty_frame(setup), setup.players, manifest.about.measures)
        if (folder / MANIFEST).exists():
            stored = read_manifest(out)
            manifest = continued(out, stored, manifest, setup)
            shards = shards_in(folder, stored.numbers)
            same_code = has_same_code(stored, manifest) and not setup.python_bots  # no digest covers what they read
            for rows in _confirmed_rows(setup, schedule, stored, shards, same_code=same_code):
                total += sums_of(rows, setup.players, manifest.about.measures)
        _write(out, folder / MANIFEST, manifest.to_bytes())

        gaps = gaps_in(numbers, shards)
        size = max(min(games_with(SHARD_ROWS, setup), SHARD_EFFORT // effort(setup)), 1)
        chunks = chain.from_iterable(split(gap, size) for gap in gaps)
        task = Applying(partial(_shard, manifest.mark), (setup,))
        with contextlib.closing(schedule.run(task, chunks, sum(map(len, gaps)))) as finished:
            for chunk, (sums, data) in finished:
                _write(out, folder / shard_name(chunk), data)
                total += sums
        _write(out, folder / MANIFEST, replace(manifest, finished=True).to_bytes())
    return total
