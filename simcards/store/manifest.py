"""`run.json`: how a stored run was made, and whether a request is for the same run."""

import hashlib
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from simcards.catalog import registry
from simcards.catalog.description import FIRST_GAMES, Description, describe
from simcards.catalog.plugins import blaming
from simcards.catalog.setup import EARLIER_AIM, SCHEMA, Aim, Setup
from simcards.learning.library import policy_digests
from simcards.model.game import options_of
from simcards.runner.fingerprint import compiled_rules
from simcards.runner.jobs import table_columns
from simcards.support.cache import source_digest
from simcards.support.errors import InputError
from simcards.support.files import PathLike, as_path, read_text
from simcards.support.json_types import read_dataclass
from simcards.support.version import __version__

MANIFEST = "run.json"
MAX_SIZE = 1 << 24  # characters
DIGEST_LENGTH = 16
BOT_SOURCES = ("model", "compiler", "engine", "rulebook", "learning", "search")

_FLAGS = ("game", "players", "rules", "unit", "bots", "seed", "start", "hands", "aim", "per")
_REPEAT = "Repeat its flags, or choose another folder."


@dataclass(frozen=True)
class Manifest:
    """The contents of `run.json`. Older runs lack `words`, `files`, `compiled` and `finished`, which are then None."""

    about: Description
    columns: list[str]
    words: dict[str, list[str]] | None  # those that each column of words can hold
    plugins: list[str]  # the digest of each `--plugin` file
    files: dict[str, str] | None  # the digests of helpers, installed plugins and policies
    bot_code: str | None  # the digest of our source, unless all play at random, which no release changes
    built_in_game: bool  # the game is one of ours, and not a plugin's that may have the same name
    compiled: str | None  # the digest of the compiled rules and their settings, if a plugin has a part in them
    finished: bool | None  # every shard has been written
    mark: str = ""  # the name of the run, which its shards bear
    unmarked: int = 0  # how many games, from its start, may lie in shards that were written without a mark
    checksum: str = ""  # of all else in the file that this was read from; older runs have none

    @property
    def numbers(self) -> range:
        """The games that the run holds when it is finished."""
        return range(self.about.start, self.about.start + self.about.count)

    @property
    def flags(self) -> dict[str, object]:
        """The request, less the count, as JSON has it."""
        described = json.loads(json.dumps(self.about.to_dict()))
        return {key: described.get(key) for key in _FLAGS}

    def own_mark(self, *more: object) -> str:
        """Returns a digest of all that decides how a game comes out. Runs that differ only in their range share it."""
        flags = self.flags | {"start": None}
        if self.about.aim == EARLIER_AIM:  # so that the runs which name no aim still fit their marks
            del flags["aim"]
        if not self.about.per:  # and likewise
            del flags["per"]
        return _digest([flags, self.plugins, self.files or {}, self.bot_code, *more])

    def to_bytes(self) -> bytes:
        own = {name: value for name, value in vars(self).items() if name != "about"}
        data = self.about.to_dict() | own | {"simcards": __version__}
        return json.dumps(data | {"checksum": _checksum(data)}, indent=2).encode() + b"\n"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]


def _checksum(data: dict[str, object]) -> str:
    return _digest(data | {"checksum": None})


def words_of(setup: Setup) -> dict[str, list[str]]:
    return {column.name: list(column.labels) for column in table_columns(setup) if column.labels}


def columns_of(setup: Setup) -> list[str]:
    return [setup.unit, *(column.name for column in table_columns(setup))]


def _compiled_digest(setup: Setup) -> str | None:
    """Returns a digest that covers whatever a plugin's rules took from a data file or from the environment."""
    if setup.definition.built_in:
        return None
    with blaming():
        return _digest(compiled_rules(setup))


def manifest_of(setup: Setup, numbers: range) -> Manifest:
    """Returns the manifest of a new run."""
    manifest = Manifest(
        about=describe(setup, numbers),
        columns=columns_of(setup),
        words=words_of(setup),
        plugins=[source.digest for source in setup.plugins],
        files=registry.supporting_files(setup.definition, setup.plugins) | policy_digests(setup),
        bot_code=None if set(setup.bots) == {"random"} else source_digest(*BOT_SOURCES)[:DIGEST_LENGTH],
        built_in_game=registry.is_ours(setup.definition.game),
        compiled=_compiled_digest(setup),
        finished=False,
    )
    return replace(manifest, mark=manifest.own_mark(manifest.compiled))


# Reading.


def _parsed(path: Path) -> Manifest:
    data = json.loads(read_text(path, MAX_SIZE))
    if isinstance(data["schema"], int) and data["schema"] > SCHEMA:
        raise InputError(f"{path} has format {data['schema']}, from a newer simcards. Upgrade to read it.")
    about = Description.from_dict(data)
    for_older_runs = dict.fromkeys(("words", "files", "compiled", "finished"))
    for_older_runs |= {"built_in_game": about.game in FIRST_GAMES, "unmarked": about.count}
    manifest = read_dataclass(Manifest, for_older_runs | data | {"about": about})
    manifest = replace(manifest, mark=data.get("mark", manifest.own_mark()))
    if about.count < 1:
        raise ValueError("its `count` cannot be right")
    if manifest.checksum and manifest.checksum != _checksum(data):
        raise ValueError("it has been edited since it was written")
    return manifest


def read_manifest(folder: PathLike) -> Manifest:
    path = as_path(folder) / MANIFEST
    if not os.path.lexists(path):
        lack = f"it has no {MANIFEST}" if os.path.isdir(path.parent) else "there is no folder of that name"
        raise InputError(f"{folder} is not a stored run: {lack}. `simulate --out` makes one.")
    try:
        return _parsed(path)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path} does not describe a run: {cause}. If it has been changed, restore it from a copy."
        ) from error


# Resuming.


def stored_aim(folder: PathLike) -> Aim | None:
    """Returns the aim of the run in a folder, if there is one."""
    return read_manifest(folder).about.aim if (as_path(folder) / MANIFEST).exists() else None


def changed_file(stored: Manifest, digests: dict[str, str]) -> str | None:
    """Returns the name of a file that has changed since the run was stored, if there is one."""
    before = stored.files or {}
    return next((name for name, digest in digests.items() if before.get(name, digest) != digest), None)


def _difference(stored: Manifest, wanted: Manifest, setup: Setup) -> str | None:
    game, flags = stored.about.game, stored.flags
    if game == wanted.about.game and stored.built_in_game != wanted.built_in_game:
        if stored.built_in_game:
            return f"the built-in {game} made it, and a plugin now has that name. Leave the plugin out."
        return f"a plugin's {game} made it, not the built-in one. Give that plugin with --plugin, or install it."
    defaults = {name: option.default for name, option in options_of(setup.definition.game).items()}
    flags["rules"] = defaults | stored.about.rules  # an option that the game has gained since then had its default
    if not setup.has_aiming_bots:
        flags["aim"] = setup.aim
    if stored.about.unit == wanted.about.unit and stored.about.per != wanted.about.per:
        return f"it has a row for each {stored.about.row_unit}. {_REPEAT}"
    for key, value in wanted.flags.items():
        if flags[key] != value:
            return f"its {key} is {flags[key]}, not {value}. {_REPEAT}"
    if stored.plugins != wanted.plugins:
        return f"other plugin files made it, or they have changed since. {_REPEAT}"
    if name := changed_file(stored, wanted.files or {}):
        return f"{name} has changed since it was made. Put the old one back, or choose another folder."
    if stored.columns != wanted.columns:
        return "another version of simcards or of its game made it, with other columns. Choose another folder."
    return None


def continued(folder: PathLike, stored: Manifest, wanted: Manifest, setup: Setup) -> Manifest:
    """Returns the manifest of a stored run once it is resumed. A request for any other run is refused."""
    if difference := _difference(stored, wanted, setup):
        raise InputError(f"{folder} holds a different run: {difference}")
    if len(wanted.numbers) < len(stored.numbers):
        raise InputError(
            f"{folder} holds a run of {len(stored.numbers):,}; --resume can extend it, but not shorten it."
        )
    return replace(wanted, mark=stored.mark, unmarked=stored.unmarked)


def has_same_code(stored: Manifest, wanted: Manifest) -> bool:
    """Says whether the digests show that the code which would play now is that which played then."""
    return (stored.files, stored.bot_code, stored.compiled) == (wanted.files, wanted.bot_code, wanted.compiled)
