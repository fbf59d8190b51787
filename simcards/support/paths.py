"""Paths as people give them, and what to say when the system refuses one."""

import errno
import os
from collections.abc import Mapping
from pathlib import Path

from simcards.support.errors import InputError, brief

PathLike = str | os.PathLike[str]

_NO_ROOM = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}


def as_path(given: PathLike) -> Path:
    """The path that a user means, with `~` as the home folder. Every path from outside goes through here."""
    if not isinstance(given, str | bytes | os.PathLike):
        raise InputError(f"{brief(given)} is not the name of a file or folder.")
    name = os.fsdecode(given)
    if not name.strip():
        raise InputError("the name of a file or folder is empty.")
    if not _is_spellable(name):
        raise InputError(f"{brief(name)} has a character that no file's name can hold on this system.")
    path = Path(os.path.expanduser(name))
    if path.is_absolute():
        return path
    try:
        working = Path.cwd()
    except FileNotFoundError:
        raise InputError(f"the working folder no longer exists, so {name} leads nowhere. Change to another.") from None
    if str(path).startswith("~"):  # as from `./~/x`, which must not be taken for the home folder a second time round
        return working / path
    return path


def _is_spellable(name: str) -> bool:
    try:
        return b"\0" not in os.fsencode(name)
    except UnicodeError:
        return False


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one place, by whatever links. Neither has to exist."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def is_stream(path: Path) -> bool:
    """Whether a path is a device or a pipe, which can be written to but not replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def check_distinct(outputs: Mapping[str, PathLike | None], inputs: Mapping[str, PathLike] | None = None) -> None:
    """Refuses an output that would replace another output, or an input. The keys name the paths in the message."""
    taken = {role: as_path(given) for role, given in (inputs or {}).items()}
    for role, given in outputs.items():
        if given is None or is_stream(as_path(given)):
            continue
        path = as_path(given)
        rival = next((name for name, other in taken.items() if is_same_file(path, other)), None)
        if rival:
            raise InputError(f"{role} {given} is the same file as {rival}. Give it a name of its own.")
        taken[role] = path


def is_out_of_room(error: OSError) -> bool:
    """Whether a disk or a quota is full, as against any other failure to write."""
    return error.errno in _NO_ROOM


def cause_of(error: OSError) -> str:
    return error.strerror or str(error) or type(error).__name__
