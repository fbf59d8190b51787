"""A shard: the rows of a range of games, as a Parquet file that is named for them and bears the mark of its run."""

import io
import logging
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from simcards.store.manifest import Manifest
from simcards.support.errors import InputError, RunError, first_line
from simcards.support.files import cause_of

_NAME = re.compile(r"part-(\d{19})-(\d{19})\.parquet", re.ASCII)
_METADATA_KEY = "simcards"
_LABEL = re.compile(r"run=(?P<mark>\w+) crc32=(?P<checksum>[0-9a-f]{8})", re.ASCII)
_POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, UnicodeError)
_REPAIR = "Move it out of the folder, and the run's own `simulate` with --resume plays those games again."

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class Shard:
    numbers: range
    path: Path

    def foreign(self, why: str) -> InputError:
        return InputError(f"{self.path} does not belong to this run: {why}. Move it out of the folder, and try again.")


@dataclass(frozen=True)
class Contents:
    rows: pl.DataFrame
    is_marked: bool  # shards of the first release are not, nor those that another program has saved again


def shard_name(numbers: range) -> str:
    return f"part-{numbers.start:019}-{numbers[-1]:019}.parquet"


def _label(mark: str, checksum: int) -> str:
    return f"run={mark} crc32={checksum:08x}"


def _relabelled(data: bytes, old: str, new: str) -> bytes:
    before, _, after = data.rpartition(old.encode())
    return b"".join((before, new.encode(), after))


def shard_bytes(rows: pl.DataFrame, mark: str) -> bytes:
    """The checksum is that of the whole file while its own digits are still zeros."""
    buffer, blank = io.BytesIO(), _label(mark, 0)
    rows.write_parquet(buffer, compression_level=1, metadata={_METADATA_KEY: blank})
    data = buffer.getvalue()
    return _relabelled(data, blank, _label(mark, zlib.crc32(data)))


def _check_placed(shards: list[Shard], numbers: range) -> None:
    previous = None
    for shard in shards:
        if not shard.numbers or shard.numbers.start < numbers.start or shard.numbers.stop > numbers.stop:
            raise shard.foreign(f"the run is of the games {numbers.start:,} to {numbers[-1]:,}")
        if previous and shard.numbers.start < previous.numbers.stop:
            raise InputError(
                f"{previous.path} and {shard.path.name} overlap, so one of them does not belong to this run. "
                "Move the one that was copied in out of the folder, and try again."
            )
        previous = shard


def shards_in(folder: Path, manifest: Manifest) -> list[Shard]:
    """In the order of their games, each of which lies in the run and in no other shard."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {cause_of(error)}.") from error
    shards = []
    for path in paths:
        if name := _NAME.fullmatch(path.name):
            shards.append(Shard(range(int(name[1]), int(name[2]) + 1), path))
        elif path.suffix == ".parquet" and not path.name.startswith("."):
            log.warning("%s is not named as a shard is, so it is not counted.", path)
    _check_placed(shards, manifest.numbers)
    return shards


def _check_polars_works() -> None:
    """Tells a fault of the surroundings from one of a file."""
    try:
        pl.read_parquet(io.BytesIO(shard_bytes(pl.DataFrame({"deal": [0]}), "probe")))
    except _POLARS_ERRORS as error:
        raise RunError(f"Polars cannot read Parquet here: {first_line(error)}. Check any POLARS_ variables.") from error


def _check_label(shard: Shard, data: bytes, manifest: Manifest) -> bool:
    """Whether it has a mark, which must then be the run's."""
    label = _LABEL.fullmatch(pl.read_parquet_metadata(io.BytesIO(data)).get(_METADATA_KEY, ""))
    if label is None:
        return False
    if zlib.crc32(_relabelled(data, label[0], _label(label["mark"], 0))) != int(label["checksum"], 16):
        raise InputError(f"{shard.path} has been damaged or changed since it was written. {_REPAIR}")
    if label["mark"] != manifest.mark:
        raise shard.foreign("it bears the mark of another")
    return True


def _usual_type(name: str, manifest: Manifest) -> tuple[type[pl.DataType], ...]:
    if name in (f"win_{seat}" for seat in range(len(manifest.about.bots))):
        return (pl.Float64,)
    if manifest.words is None:
        return pl.Int64, pl.String
    return (pl.String,) if name in manifest.words else (pl.Int64,)


def _check_rows(shard: Shard, rows: pl.DataFrame, manifest: Manifest) -> None:
    has_types = all(dtype in _usual_type(name, manifest) for name, dtype in rows.schema.items())
    if rows.columns != manifest.columns or not has_types:
        raise shard.foreign("it has other columns")
    held = rows.to_series(0).to_numpy()
    if len(held) != len(shard.numbers) or not np.array_equal(held, shard.numbers.start + np.arange(len(held))):
        raise shard.foreign("it holds other games than its name says")


def read_shard(shard: Shard, manifest: Manifest) -> Contents:
    """Refuses a shard that is damaged, or that shows by itself that it is not the run's."""
    try:
        data = shard.path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {shard.path}: {cause_of(error)}.") from error
    try:
        is_marked = _check_label(shard, data, manifest)
        rows = pl.read_parquet(io.BytesIO(data))
    except _POLARS_ERRORS as error:
        _check_polars_works()
        raise InputError(f"{shard.path} is damaged: it is not a whole Parquet file. {_REPAIR}") from error
    _check_rows(shard, rows, manifest)
    return Contents(rows, is_marked)
