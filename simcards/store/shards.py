"""The shards of a stored run, and the checks that every row which is read is the run's own.

A shard holds the rows of a range of games. It is a Parquet file that is named for them, and its metadata bears the mark
of its run and a checksum. A shard without those is believed only once all its games have come out the same again.
"""

import io
import logging
import re
import threading
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from simcards.catalog.effort import effort
from simcards.catalog.plugins import PluginFile
from simcards.catalog.registry import is_ours, supporting_files
from simcards.catalog.setup import Setup, make_setup
from simcards.runner.hands import Dealing
from simcards.scheduler.frames import play_frame
from simcards.store.manifest import MANIFEST, Manifest, changed_file, columns_of, read_manifest, words_of
from simcards.support.errors import InputError
from simcards.support.files import PathLike, as_path, cause_of

SAMPLE_EFFORT = 1 << 18  # random moves; a five-hundredth of a full shard of a slow bot's games
MAX_SAMPLE = 1024  # games
MIN_WITNESS = 32  # games; fewer might come out the same by chance

_NAME = re.compile(r"part-(\d{19})-(\d{19})\.parquet", re.ASCII)
_METADATA_KEY = "simcards"
_LABEL = re.compile(r"run=(?P<mark>\w+) crc32=(?P<checksum>[0-9a-f]{8})", re.ASCII)
_REPAIR = "Move it out of the folder, and the run's own `simulate` with --resume plays those games again."

log = logging.getLogger("simcards")


@dataclass(frozen=True)
class Shard:
    numbers: range
    path: Path

    def foreign(self, why: str) -> InputError:
        return InputError(f"{self.path} does not belong to this run: {why}. {_REPAIR}")


def shard_name(numbers: range) -> str:
    return f"part-{numbers.start:019}-{numbers[-1]:019}.parquet"


def _label(mark: str, checksum: int) -> str:
    return f"run={mark} crc32={checksum:08x}"


def _relabelled(data: bytes, old: str, new: str) -> bytes:
    before, _, after = data.rpartition(old.encode())
    return b"".join((before, new.encode(), after))


def shard_bytes(rows: pl.DataFrame, mark: str) -> bytes:
    """Returns a shard's file. Its checksum is that of the whole file while the checksum's digits are still zeros."""
    buffer, blank = io.BytesIO(), _label(mark, 0)
    rows.write_parquet(buffer, compression_level=1, metadata={_METADATA_KEY: blank})
    data = buffer.getvalue()
    return _relabelled(data, blank, _label(mark, zlib.crc32(data)))


def shards_in(folder: Path, numbers: range) -> list[Shard]:
    """Returns the shards in the order of their games, each of which must be among `numbers` and in no other shard."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {cause_of(error)}.") from error
    shards: list[Shard] = []
    for path in paths:
        if not (name := _NAME.fullmatch(path.name)):
            if path.suffix == ".parquet" and not path.name.startswith("."):
                log.warning("%s is not named as a shard is, so it is not counted.", path)
            continue
        shard = Shard(range(int(name[1]), int(name[2]) + 1), path)
        if not numbers.start <= shard.numbers.start < shard.numbers.stop <= numbers.stop:
            raise shard.foreign(f"the run is of the games {numbers.start:,} to {numbers[-1]:,}")
        if shards and shard.numbers.start < shards[-1].numbers.stop:
            raise InputError(
                f"{shards[-1].path} and {path.name} overlap, so one of them does not belong to this run. "
                "Move the one that was copied in out of the folder, and try again."
            )
        shards.append(shard)
    return shards


def gaps_in(numbers: range, shards: list[Shard]) -> list[range]:
    """Returns the ranges of games that no shard holds."""
    starts = [numbers.start, *(shard.numbers.stop for shard in shards)]
    stops = [*(shard.numbers.start for shard in shards), numbers.stop]
    return [range(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _is_marked(shard: Shard, data: bytes, manifest: Manifest) -> bool:
    """Says whether a shard has a mark, which must then be the run's, and the right checksum."""
    label = _LABEL.fullmatch(pl.read_parquet_metadata(io.BytesIO(data)).get(_METADATA_KEY, ""))
    if label is None:
        return False
    if zlib.crc32(_relabelled(data, label[0], _label(label["mark"], 0))) != int(label["checksum"], 16):
        raise InputError(f"{shard.path} has been damaged or changed since it was written. {_REPAIR}")
    if label["mark"] != manifest.mark:
        raise shard.foreign("it bears the mark of another")
    return True


def _check_rows(shard: Shard, rows: pl.DataFrame, manifest: Manifest) -> None:
    wins = {f"win_{seat}" for seat in range(manifest.about.players)}
    has_types = all(
        dtype in ((pl.Float64,) if name in wins else (pl.Int64, pl.String)) for name, dtype in rows.schema.items()
    )
    if rows.columns != manifest.columns or not has_types:
        raise shard.foreign("it has other columns")
    held = rows.to_series(0).to_numpy()
    if manifest.about.per:
        held = held[rows["deal"].to_numpy() == 0]
    if len(held) != len(shard.numbers) or not np.array_equal(held, shard.numbers.start + np.arange(len(held))):
        raise shard.foreign("it holds other games than its name says")


def read_shard(shard: Shard, manifest: Manifest) -> tuple[pl.DataFrame, bool]:
    """Returns a shard's rows, and whether it is marked. It is refused if it shows by itself that it is not sound."""
    try:
        data = shard.path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {shard.path}: {cause_of(error)}.") from error
    try:
        is_marked = _is_marked(shard, data, manifest)
        rows = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, UnicodeError) as error:
        raise InputError(f"{shard.path} is damaged: it is not a whole Parquet file. {_REPAIR}") from error
    _check_rows(shard, rows, manifest)
    return rows, is_marked


def sample_of(setup: Setup, shard: Shard) -> range:
    """Returns a shard's first games, as many as can be played again at little cost."""
    return shard.numbers[: min(max(SAMPLE_EFFORT // effort(setup), 1), MAX_SAMPLE)]


def first_difference(stored: pl.DataFrame, again: pl.DataFrame) -> int | None:
    """Returns the number of the first game that came out otherwise. `again` may be only the start of `stored`."""
    stored = stored.head(again.height)
    if stored.equals(again):
        return None
    pairs = zip(stored.iter_rows(), again.iter_rows(), strict=True)
    return next((old[0] for old, new in pairs if old != new), stored[0, 0])


class StoredRun:
    """A run that is open for reading, from any number of threads. It calls `plugins` only to play games again."""

    def __init__(self, folder: PathLike, plugins: Callable[[], tuple[PluginFile, ...]] = tuple) -> None:
        self.manifest = read_manifest(folder)
        self.shards = shards_in(as_path(folder), self.manifest.numbers)
        self._plugins, self._lock, self._confirmed = plugins, threading.Lock(), set[Shard]()
        if self.manifest.finished and (gaps := gaps_in(self.manifest.numbers, self.shards)):
            raise InputError(
                f"{folder} was finished, but the games {gaps[0].start:,} to {gaps[0][-1]:,} are missing from it. "
                "Put their shards back, or play them again with the run's own `simulate` and --resume."
            )
        if self._was_edited():
            advice = "If it was edited, restore it. If plugins made the run, give them with --plugin."
            raise InputError(f"the {MANIFEST} in {folder} does not fit its shards. {advice}")
        if self._breaks_its_range():
            self.manifest = replace(self.manifest, about=replace(self.manifest.about, score_range=None))
            self.setup = None  # such a score now stops the game

    def _was_edited(self) -> bool:
        """Says whether the request in a manifest without a checksum is not the one that made its marked shards.

        The mark is a digest of the request. Resuming can leave it out of date, so the games have the last word.
        """
        manifest = self.manifest
        if manifest.checksum or manifest.unmarked or manifest.mark == manifest.own_mark() or not self.shards:
            return False
        if self.setup is None:
            return True
        rows, _ = read_shard(self.shards[0], manifest)
        return first_difference(rows, play_frame(self.setup, self.shards[0].numbers[:MIN_WITNESS])) is not None

    def _breaks_its_range(self) -> bool:
        """Says whether a score is outside `score_range`, which runs from before `finished` allowed a plugin's to be."""
        manifest, about = self.manifest, self.manifest.about
        if manifest.finished is not None or manifest.built_in_game or not about.score_range or about.unit != "deal":
            return False
        outside = pl.any_horizontal(~pl.col(r"^score_\d+$").is_between(*about.score_range))
        return any(read_shard(shard, manifest)[0].filter(outside).height for shard in self.shards)

    @property
    def count(self) -> int:
        """The number of games that the run holds so far."""
        return sum(len(shard.numbers) for shard in self.shards)

    def _rebuilt(self, bots: Sequence[str], *, needs_plugins: bool) -> Setup | None:
        """Returns the run's set-up with these bots; None unless its game, and the very same plugins, are at hand."""
        stored, about = self.manifest, self.manifest.about
        plugins = self._plugins() if needs_plugins and stored.plugins else ()
        if needs_plugins and [source.digest for source in plugins] != stored.plugins:
            return None
        try:
            setup = make_setup(
                about.game,
                unit=about.unit,
                players=about.players,
                rules=about.rules,
                bots=bots,
                seed=about.seed,
                hands={seat: " ".join(held) for seat, held in (about.hands or {}).items()},
                aim=about.aim,
                plugins=plugins,
            ).with_rows_per(about.per)
        except InputError:
            return None
        is_same_game = setup.game == about.game and is_ours(setup.definition.game) == stored.built_in_game
        return setup if is_same_game and columns_of(setup) == stored.columns else None

    @cached_property
    def setup(self) -> Setup | None:
        """The set-up that plays the run's games again; None if its game is not at hand."""
        return self._rebuilt(self.manifest.about.bots, needs_plugins=True)

    def dealt_by(self) -> Dealing:
        """Returns the run's cards. That takes its game as it was, and none of its bots."""
        setup = self._rebuilt(["random"], needs_plugins=not self.manifest.built_in_game)
        if setup is None:
            raise InputError(
                f"held() deals this run's cards again, so it needs the game {self.manifest.about.game} as it was then. "
                "Give the same plugin files with --plugin, or install the plugin."
            )
        if name := changed_file(self.manifest, supporting_files(setup.definition, setup.plugins)):
            raise InputError(f"held() deals this run's cards again, but {name} has changed since. Put it back.")
        return Dealing.of(setup)

    @property
    def declared_words(self) -> dict[str, list[str]] | None:
        """The words that each column of words can hold, if that is known."""
        if self.manifest.words is None and self.setup:
            return words_of(self.setup)
        return self.manifest.words

    def rows(self, shard: Shard) -> pl.DataFrame:
        rows, is_marked = read_shard(shard, self.manifest)
        if not is_marked and shard not in self._confirmed:
            self._check_unmarked(shard, rows)
            self._confirmed.add(shard)
        return rows

    @cached_property
    def _bots_are_unchanged(self) -> bool:
        """Whether today's bots play as those of an unmarked run did. The start of any one shard can show that."""
        setup = self.setup
        if setup is not None and self.manifest.bot_code is None:
            return True
        if setup is not None and not setup.searches:
            for shard in self.shards:
                rows, _ = read_shard(shard, self.manifest)
                again = play_frame(setup, sample_of(setup, shard))
                if rows.height >= MIN_WITNESS and first_difference(rows, again) is None:
                    return True
        log.warning("This run has no checksums, and its game or bots are not at hand, so its shards cannot be checked.")
        return False

    def _check_unmarked(self, shard: Shard, rows: pl.DataFrame) -> None:
        is_older_than_marks = shard.numbers.stop <= self.manifest.numbers.start + self.manifest.unmarked
        with self._lock:
            if is_older_than_marks and not self._bots_are_unchanged:
                return
            setup = self.setup
        if setup is None:
            raise shard.foreign("it lacks the mark that the run's shards bear, as when another program has saved it")
        number = first_difference(rows, play_frame(setup, shard.numbers))
        if number is not None:
            raise shard.foreign(f"{setup.unit} {number:,} comes out otherwise when it is played again")
