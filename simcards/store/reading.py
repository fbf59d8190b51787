"""Opens a stored run, and sees to it that every row which is read is the run's own."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import cached_property

import polars as pl

from simcards.catalog.effort import effort
from simcards.catalog.registry import PluginFile, supporting_files
from simcards.catalog.setup import Setup, make_setup
from simcards.scheduler.frames import play_frame
from simcards.store.manifest import Manifest, manifest_of, read_manifest, words_of
from simcards.store.shards import Shard, read_shard, shards_in
from simcards.support.errors import InputError
from simcards.support.files import PathLike, as_path

PROBE_EFFORT = 1 << 18  # random moves; a five-hundredth of a full shard of a slow bot's games
MAX_PROBE = 1024  # games
MIN_WITNESS = 32  # games; fewer might come out the same by chance

log = logging.getLogger("simcards")


def probe_size(setup: Setup) -> int:
    """How many of a shard's games are played again, to see whether it is the run's."""
    return min(max(PROBE_EFFORT // effort(setup), 1), MAX_PROBE)


def first_difference(stored: pl.DataFrame, again: pl.DataFrame) -> int | None:
    """The number of the first game that came out otherwise. `again` may be only the start of `stored`."""
    stored = stored.head(again.height)
    if stored.equals(again):
        return None
    if stored.schema != again.schema:
        return int(stored[0, 0])
    differs = pl.DataFrame([column.ne_missing(again[column.name]) for column in stored]).select(pl.any_horizontal("*"))
    return int(stored.filter(differs.to_series())[0, 0])


def _rebuilt(manifest: Manifest, plugins: tuple[PluginFile, ...], bots: Sequence[str]) -> Setup | None:
    about = manifest.about
    try:
        setup = make_setup(
            about.game,
            unit=about.unit,
            players=about.players,
            rules=about.rules,
            bots=bots,
            seed=about.header["seed"],
            hands={seat: " ".join(held) for seat, held in about.hands.items()},
            plugins=plugins,
        )
    except InputError:
        return None
    again = manifest_of(setup, manifest.numbers)
    is_same_game = setup.game == about.game and again.built_in_game == manifest.built_in_game
    return setup if is_same_game and again.columns == manifest.columns else None


class StoredRun:
    """Its shards may be read from several threads. `plugins` is asked only if games must be played again."""

    def __init__(self, folder: PathLike, plugins: Callable[[], tuple[PluginFile, ...]] = tuple) -> None:
        self.manifest = read_manifest(folder)
        self.shards = shards_in(as_path(folder), self.manifest)
        self._plugins, self._lock = plugins, threading.Lock()

    @property
    def count(self) -> int:
        """The games that it holds so far."""
        return sum(len(shard.numbers) for shard in self.shards)

    @cached_property
    def setup(self) -> Setup | None:
        """What would play its games again; None if its game is not at hand."""
        plugins = self._own_plugins()
        return None if plugins is None else _rebuilt(self.manifest, plugins, self.manifest.about.bots)

    def _own_plugins(self) -> tuple[PluginFile, ...] | None:
        """None unless those that were given are the very files that made the run."""
        plugins = self._plugins() if self.manifest.plugins else ()
        return plugins if [source.digest for source in plugins] == self.manifest.plugins else None

    def dealt_by(self) -> Setup:
        """A set-up that deals the run's cards. That takes its game as it was, and none of its bots."""
        stored = self.manifest
        plugins = () if stored.built_in_game else self._own_plugins()
        setup = None if plugins is None else _rebuilt(stored, plugins, ["random"])
        if setup is None:
            raise InputError(
                f"held() deals this run's cards again, so it needs the game {stored.about.game} as it was then. "
                "Give the same plugin files with --plugin, or install the plugin."
            )
        files = {} if stored.built_in_game else supporting_files(setup.definition, setup.plugins)
        for name, digest in files.items():
            if (stored.files or {}).get(name, digest) != digest:
                raise InputError(f"held() deals this run's cards again, but {name} has changed since. Put it back.")
        return setup

    @property
    def declared_words(self) -> dict[str, list[str]] | None:
        """Those that each column of words can hold, if that is known."""
        if self.manifest.words is None and self.setup:
            return words_of(self.setup)
        return self.manifest.words

    def rows(self, shard: Shard) -> pl.DataFrame:
        contents = read_shard(shard, self.manifest)
        if not contents.is_marked:
            with self._lock:
                self._check_unmarked(shard, contents.rows)
        return contents.rows

    @cached_property
    def _is_unchanged(self) -> bool:
        """Whether its games are sure to come out now as they did then."""
        if self.setup is None or not self.setup.definition.built_in:
            return False
        return manifest_of(self.setup, self.manifest.numbers).bot_code == self.manifest.bot_code

    def _first_difference(self, setup: Setup, shard: Shard, rows: pl.DataFrame) -> int | None:
        count = min(probe_size(setup), len(shard.numbers))
        return first_difference(rows, play_frame(setup, shard.numbers.start, count, None))

    @cached_property
    def _has_witness(self) -> bool:
        """Whether some shard comes out as it is stored, which shows that a change of code is not to blame."""
        assert self.setup is not None
        for shard in self.shards:
            rows = read_shard(shard, self.manifest).rows
            if rows.height >= MIN_WITNESS and self._first_difference(self.setup, shard, rows) is None:
                return True
        log.warning("This run's games come out otherwise with today's code, so its shards cannot be checked.")
        return False

    def _check_unmarked(self, shard: Shard, rows: pl.DataFrame) -> None:
        needs_mark = shard.numbers.stop > self.manifest.numbers.start + self.manifest.unmarked
        setup = self.setup
        if setup is None or (setup.searches and not self._is_unchanged):  # searches change too often to be judges
            if needs_mark:
                raise shard.foreign("it lacks the mark that the run's shards bear")
            return
        number = self._first_difference(setup, shard, rows)
        if number is not None and (needs_mark or self._is_unchanged or self._has_witness):
            raise shard.foreign(f"{setup.unit} {number:,} comes out otherwise when it is played again")
