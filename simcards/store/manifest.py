"""`run.json`: how a stored run was made, and whether a request is for the same run."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

from simcards.catalog import registry
from simcards.catalog.description import Description, describe
from simcards.catalog.setup import SCHEMA, Setup
from simcards.engine.kernel import settings_of
from simcards.engine.parts import code_digest
from simcards.learning.library import policy_digests
from simcards.model.columns import columns
from simcards.model.game import options_of
from simcards.support.cache import TEACHING_SOURCES, source_digest
from simcards.support.errors import InputError
from simcards.support.files import PathLike, as_path, cause_of, read_text
from simcards.support.version import __version__

MANIFEST = "run.json"
MAX_SIZE = 1 << 24  # characters
DIGEST_LENGTH = 16
_FLAGS = ("game", "players", "rules", "unit", "bots", "seed", "start", "hands")
_REPEAT = "Repeat its flags, or choose another folder."


@dataclass(frozen=True)
class Manifest:
    """Where a field may be None, runs of the first release do not have it."""

    about: Description
    columns: list[str]
    words: dict[str, list[str]] | None  # those that each column of words can hold
    plugins: list[str]  # the digest of each `--plugin` file
    files: dict[str, str] | None  # the digests of helpers, data files and installed plugins
    bot_code: str | None  # our code, if bots other than `random` played. Random play is frozen for good
    built_in_game: bool  # the game is one of ours, and not a plugin's that may have the same name
    mark: str = ""  # which its shards bear
    unmarked: int = 0  # how many games, from its start, may lie in shards that were written without a mark
    compiled: str | None = None  # the digest of the compiled rules and their settings, if a plugin has a part in them

    @property
    def numbers(self) -> range:
        """The games that it holds when it is finished."""
        return range(self.about.start, self.about.start + self.about.count)

    @property
    def flags(self) -> dict[str, object]:
        """What was asked for, less the count, as JSON has it."""
        described = json.loads(json.dumps(self.about.to_dict()))
        return {key: described.get(key) for key in _FLAGS}

    def own_mark(self) -> str:
        """A name for all that decides how game K comes out. Runs that differ only in their range share it."""
        decisive = [self.flags | {"start": None}, self.plugins, self.files or {}, self.bot_code]
        return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]

    def to_bytes(self) -> bytes:
        own = {name: value for name, value in vars(self).items() if name != "about"}
        return json.dumps(self.about.to_dict() | own | {"simcards": __version__}, indent=2).encode() + b"\n"


def words_of(setup: Setup) -> dict[str, list[str]]:
    declared = columns(setup.definition.game, setup.players, setup.in_match)
    return {column.name: list(column.labels) for column in declared if column.labels}


def _compiled_digest(setup: Setup) -> str | None:
    """It shows what no file's digest can, such as a number that a plugin took from the environment."""
    if setup.definition.built_in:
        return None
    with registry.blaming(setup.plugins):
        compiled = [code_digest(setup.definition), settings_of(setup.new_game()).tolist()]
    return hashlib.sha256(json.dumps(compiled).encode()).hexdigest()[:DIGEST_LENGTH]


def manifest_of(setup: Setup, numbers: range) -> Manifest:
    """That of a new run."""
    only_random = set(setup.bots) == {"random"}
    manifest = Manifest(
        about=describe(setup, numbers),
        columns=[
            setup.unit,
            *(column.name for column in columns(setup.definition.game, setup.players, setup.in_match)),
        ],
        words=words_of(setup),
        plugins=[source.digest for source in setup.plugins],
        files=registry.supporting_files(setup.definition, setup.plugins) | policy_digests(setup),
        bot_code=None if only_random else source_digest(*TEACHING_SOURCES, "search")[:DIGEST_LENGTH],
        built_in_game=registry.is_ours(setup.definition.game),
        compiled=_compiled_digest(setup),
    )
    return replace(manifest, mark=manifest.own_mark())


def _is_texts(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def _needed_columns(manifest: Manifest) -> list[str]:
    needed = [manifest.about.unit, "moves"]
    by_seat = ["score", "win"]
    for fact in {fact for measure in manifest.about.measures for fact in measure.facts}:
        if fact != "scores" and fact not in manifest.columns:
            by_seat.append(fact)
    return needed + [f"{name}_{seat}" for name in by_seat for seat in range(manifest.about.players)]


def _check_sound(manifest: Manifest) -> None:
    about, words = manifest.about, manifest.words or {}
    sound = {
        "count": about.count > 0,
        "start": about.start >= 0,
        "bots": bool(about.bots),
        "columns": _is_texts(manifest.columns) and set(_needed_columns(manifest)) <= set(manifest.columns),
        "words": all(map(_is_texts, words.values())),
        "plugins": _is_texts(manifest.plugins),
        "files": isinstance(manifest.files, dict | None),
        "built_in_game": isinstance(manifest.built_in_game, bool),
        "mark": isinstance(manifest.mark, str) and manifest.mark.isalnum() and manifest.mark.isascii(),
        "unmarked": isinstance(manifest.unmarked, int),
        "compiled": isinstance(manifest.compiled, str | None),
    }
    unsound = [key for key, is_sound in sound.items() if not is_sound]
    if unsound:
        raise ValueError(f"its `{unsound[0]}` cannot be right")


def _parsed(path: Path) -> Manifest:
    data = json.loads(read_text(path, MAX_SIZE))
    if isinstance(data["schema"], int) and data["schema"] > SCHEMA:
        raise InputError(f"{path} has format {data['schema']}, from a newer simcards. Upgrade to read it.")
    about = Description.from_dict(data)
    manifest = Manifest(
        about,
        data["columns"],
        data.get("words"),
        data["plugins"],
        data.get("files"),
        data["bot_code"],
        built_in_game=data.get("built_in_game", about.game in registry.FIRST_GAMES),
        compiled=data.get("compiled"),
    )
    manifest = replace(
        manifest, mark=data.get("mark", manifest.own_mark()), unmarked=data.get("unmarked", data["count"])
    )
    _check_sound(manifest)
    return manifest


def read_manifest(folder: PathLike) -> Manifest:
    path = as_path(folder) / MANIFEST
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        lack = f"it has no {MANIFEST}" if path.parent.is_dir() else "there is no folder of that name"
        raise InputError(f"{folder} is not a stored run: {lack}. `simulate --out` makes one.") from None
    except OSError as error:
        raise InputError(f"cannot read {folder}: {cause_of(error)}.") from error
    try:
        return _parsed(path)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path} does not describe a run: {cause}. If it has been changed, restore it from a copy."
        ) from error


def with_later_options(stored: Manifest, setup: Setup) -> Manifest:
    """An option that the game has gained since the run was stored counts as having had its default."""
    if stored.about.game != setup.game:
        return stored
    defaults = {name: option.default for name, option in options_of(setup.definition.game).items()}
    header = stored.about.header | {"rules": defaults | stored.about.rules}
    return replace(stored, about=replace(stored.about, header=header))


def _difference(stored: Manifest, wanted: Manifest) -> str | None:
    game = stored.about.game
    if game == wanted.about.game and stored.built_in_game != wanted.built_in_game:
        if stored.built_in_game:
            return f"the built-in {game} made it, and a plugin now has that name. Leave the plugin out."
        return f"a plugin's {game} made it, not the built-in one. Give that plugin with --plugin, or install it."
    for key, value in wanted.flags.items():
        if stored.flags[key] != value:
            return f"its {key} is {stored.flags[key]}, not {value}. {_REPEAT}"
    if stored.plugins != wanted.plugins:
        return f"other plugin files made it, or they have changed since. {_REPEAT}"
    for name, digest in (wanted.files or {}).items():
        if (stored.files or {}).get(name, digest) != digest:
            return f"{name} has changed since it was made. Put the old one back, or choose another folder."
    if stored.columns != wanted.columns:
        return "another version of simcards or of its game made it, with other columns. Choose another folder."
    return None


def continued(folder: PathLike, stored: Manifest, wanted: Manifest) -> Manifest:
    """The manifest of a stored run once it is resumed. A request for any other run is refused."""
    if difference := _difference(stored, wanted):
        raise InputError(f"{folder} holds a different run: {difference}")
    if len(wanted.numbers) < len(stored.numbers):
        raise InputError(
            f"{folder} holds a run of {len(stored.numbers):,}; --resume can extend it, but not shorten it."
        )
    return replace(wanted, mark=stored.mark, unmarked=stored.unmarked)


def has_same_code(stored: Manifest, wanted: Manifest) -> bool:
    """Whether the digests show that the code which would play now is that which played then."""
    has_same_files = (stored.files or {}) == wanted.files
    return has_same_files and stored.bot_code == wanted.bot_code and stored.compiled == wanted.compiled
