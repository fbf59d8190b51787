"""Stores a run: a folder of Parquet shards, each written whole and named for its games, and a `run.json`."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl

from simcards.catalog.effort import effort
from simcards.catalog.registry import blaming
from simcards.catalog.setup import Setup
from simcards.engine.parts import code_digest
from simcards.scheduler.chunks import split
from simcards.scheduler.frames import Frames, as_frame, empty_frame
from simcards.scheduler.play import Sums, play
from simcards.scheduler.schedule import Schedule
from simcards.store.folder import claimed
from simcards.store.manifest import (
    MANIFEST,
    Manifest,
    continued,
    has_same_code,
    manifest_of,
    read_manifest,
    with_later_options,
)
from simcards.store.reading import first_difference, probe_size
from simcards.store.shards import Shard, read_shard, shard_bytes, shard_name, shards_in
from simcards.store.totals import stored_sums, warn_of
from simcards.support.arrays import StopFlag
from simcards.support.errors import InputError, RunError
from simcards.support.files import PathLike, cause_of, is_out_of_room, write_atomically

SHARD_ROWS = 1 << 17
SHARD_EFFORT = 1 << 27  # random moves; about the most work that a crash can lose on each thread
SAMPLE_EFFORT = 1 << 22  # random moves that resuming spends on playing the first stored games again

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class Shards:
    """A task that gives a shard's sums and its bytes."""

    setups: tuple[Setup]
    mark: str

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> tuple[Sums, bytes]:
        batch = play(self.setups[0], first, count, stop, rows=True)
        return batch.sums, shard_bytes(as_frame(self.setups[0], first, batch.rows), self.mark)


def _samples(setup: Setup, shards: list[Shard]) -> list[range]:
    """The first few games of each shard, and more of the first shard's."""
    sizes = [max(SAMPLE_EFFORT // effort(setup), 1)] + [probe_size(setup)] * (len(shards) - 1)
    return [shard.numbers[:size] for shard, size in zip(shards, sizes, strict=True)]


def _confirmed_rows(
    setup: Setup, schedule: Schedule, stored: Manifest, shards: list[Shard], *, same_code: bool
) -> Iterator[pl.DataFrame]:
    """Each shard's rows, once its games have come out the same again: a sample, or all if the code may differ."""
    if not shards:
        return
    chunks = _samples(setup, shards) if same_code else [shard.numbers for shard in shards]
    if not same_code:
        log.info("The code may have changed since this run was stored, so its games are played again to compare.")
    with contextlib.closing(schedule.run(Frames((setup,)), chunks, sum(map(len, chunks)), "checking")) as replayed:
        for shard, (_, again) in zip(shards, replayed, strict=True):
            rows = read_shard(shard, stored).rows
            number = first_difference(rows, again)
            if number is not None:
                raise InputError(
                    f"{shard.path} holds a different run: {setup.unit} {number:,} now comes out otherwise. "
                    "If the rules or bots have changed, choose another folder. If it was copied in, move it out."
                )
            yield rows


def _gaps(numbers: range, shards: list[Shard]) -> list[range]:
    starts = [numbers.start, *(shard.numbers.stop for shard in shards)]
    stops = [*(shard.numbers.start for shard in shards), numbers.stop]
    return [range(start, stop) for start, stop in zip(starts, stops, strict=True)]


def _write(out: PathLike, path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        advice = "Free some space" if is_out_of_room(error) else "Put that right"
        raise RunError(f"could not write to {out}: {cause_of(error)}. {advice}, and add --resume.") from error


def store(setup: Setup, numbers: range, schedule: Schedule, out: PathLike, resume: bool) -> Sums:
    """Plays and writes whichever of the games are not there yet. Gives the sums of all."""
    with claimed(out, resume=resume) as folder:
        if not setup.definition.built_in:
            with blaming(setup.plugins):
                code_digest(setup.definition)  # a plugin may read a data file only as it is compiled
        manifest, shards = manifest_of(setup, numbers), []
        total = stored_sums(empty_frame(setup), manifest.about)
        if (folder / MANIFEST).exists():
            stored = with_later_options(read_manifest(out), setup)
            manifest, shards = continued(out, stored, manifest), shards_in(folder, stored)
            for rows in _confirmed_rows(setup, schedule, stored, shards, same_code=has_same_code(stored, manifest)):
                total += stored_sums(rows, manifest.about)
            warn_of(total.out_of_range)
        _write(out, folder / MANIFEST, manifest.to_bytes())

        gaps, size = _gaps(numbers, shards), max(min(SHARD_ROWS, SHARD_EFFORT // effort(setup)), 1)
        chunks = chain.from_iterable(split(gap, size) for gap in gaps)
        task = Shards((setup,), manifest.mark)
        with contextlib.closing(schedule.run(task, chunks, sum(map(len, gaps)))) as finished:
            for chunk, (sums, data) in finished:
                _write(out, folder / shard_name(chunk), data)
                total += sums
    return total
