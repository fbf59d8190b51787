"""Compiled code and policies on disk: checksummed, replaced atomically, and never required to be writable."""

import contextlib
import hashlib
import json
import os
from functools import cache
from pathlib import Path

import platformdirs

from simcards.support.errors import PACKAGE
from simcards.support.files import write_atomically
from simcards.support.json_types import Json

ENGINE_SOURCES = ("model", "compiler", "engine", "plugin.py")
SEARCH_SOURCES = ("model", "engine/job.py", "engine/policy_state.py", "search")

KERNEL, POLICY = "kernel", "policy"

_KEEP = {KERNEL: 2000, POLICY: 600}  # files; beyond these, the tenth that has gone unused the longest is dropped
_CHECKSUM_SIZE = hashlib.sha256().digest_size


def folder() -> Path:
    """Says where compiled code is kept. It is a RuntimeError if that needs a home folder and there is none."""
    if chosen := os.environ.get("SIMCARDS_CACHE_DIR"):
        return Path(chosen).expanduser()
    if shared := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(shared).expanduser() / "simcards"
    usual = platformdirs.user_cache_path("simcards")
    if not usual.is_absolute():  # code is never loaded from wherever the user happens to be
        raise RuntimeError("there is no home folder")
    return usual


@cache
def source_digest(*parts: str) -> str:
    """Gives a hash of these Python files of the package, and of those in these folders."""
    digest = hashlib.sha256()
    for part in (PACKAGE / name for name in parts):
        paths = [part] if part.is_file() else sorted(part.rglob("*.py"))
        if not paths:
            raise AssertionError(f"there is no source in {part}, so changes to it would leave compiled code stale")
        for path in paths:
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _path(key: str, kind: str) -> Path:
    return folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.{kind}"


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


def read(key: str, kind: str = KERNEL) -> tuple[bytes, Json] | None:
    """Gives the code and notes kept under a key; None if there are none, or if the file is damaged."""
    try:
        data = _path(key, kind).read_bytes()
    except (OSError, RuntimeError):
        return None
    checksum, payload = data[:_CHECKSUM_SIZE], data[_CHECKSUM_SIZE:]
    if checksum != _checksum(key, payload):
        return None
    with contextlib.suppress(OSError):
        os.utime(_path(key, kind))
    notes, _, code = payload.partition(b"\n")
    return code, json.loads(notes)


def write(key: str, code: bytes, notes: Json, kind: str = KERNEL) -> bool:
    """Keeps code for later runs, and says whether that was possible."""
    payload = json.dumps(notes).encode() + b"\n" + code
    try:
        folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        write_atomically(_path(key, kind), _checksum(key, payload) + payload)
    except (OSError, RuntimeError):
        return False
    with contextlib.suppress(OSError):
        _drop_the_stalest(kind)
    return True


def _drop_the_stalest(kind: str) -> None:
    paths = [entry.path for entry in os.scandir(folder()) if entry.name.endswith(f".{kind}")]
    if len(paths) > _KEEP[kind]:
        for path in sorted(paths, key=os.path.getmtime)[: -_KEEP[kind] * 9 // 10]:
            os.unlink(path)
