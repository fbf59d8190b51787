"""Takes a folder for a run, so that nothing else in it is overwritten and only one process writes there."""

import contextlib
import errno
import inspect
import logging
import os
from collections.abc import Iterator
from pathlib import Path

import filelock

from simcards.store.manifest import MANIFEST
from simcards.support.errors import InputError
from simcards.support.files import UNFINISHED, PathLike, as_path, cause_of

LOCK = ".lock"
_CLUTTER = (  # what desktops, file systems and tools leave in a folder that its owner sees as empty
    *(".ds_store", ".localized", ".directory", "thumbs.db", "desktop.ini", "lost+found"),
    *(".gitkeep", ".gitignore", ".keep", ".ipynb_checkpoints"),
)
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)

log = logging.getLogger("simcards")


def _counts_as_content(path: Path) -> bool:
    name = path.name.lower()
    if name == LOCK or name in _CLUTTER or name.startswith("._") or name.endswith(UNFINISHED):
        return False
    return path.is_symlink() or not path.is_dir() or any(map(_counts_as_content, path.iterdir()))


def _check_free(out: PathLike, folder: Path, *, resume: bool) -> None:
    if not (folder / MANIFEST).exists():
        if held := next(filter(_counts_as_content, sorted(folder.iterdir())), None):
            raise InputError(f"{out} is not empty, and holds no run: it has {held.name}. Choose a new or empty folder.")
    elif not resume:
        raise InputError(f"{out} already holds a run. Add --resume to finish or extend it, or choose another folder.")


def _lock_of(folder: Path) -> filelock.BaseFileLock:
    """Only a lock that the system holds will do. One that is a mere file would outlive a run that is killed."""
    if "fallback_to_soft" in inspect.signature(filelock.FileLock.__init__).parameters:
        return filelock.FileLock(folder / LOCK, blocking=False, fallback_to_soft=False)
    return filelock.FileLock(folder / LOCK, blocking=False)


def _acquired(out: PathLike, lock: filelock.BaseFileLock) -> bool:
    """False if the file system has no locks."""
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"another simcards is writing to {out}. Wait for it, or choose another folder.") from None
    except (NotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise
        log.warning("Files in %s cannot be locked. See that no other simcards writes there meanwhile.", out)
        return False
    return True


@contextlib.contextmanager
def claimed(out: PathLike, *, resume: bool) -> Iterator[Path]:
    """The folder, made if need be. It is empty, or with `resume` it may hold a run."""
    folder = as_path(out)
    with contextlib.ExitStack() as stack:
        try:
            if folder.exists() and not folder.is_dir():
                raise InputError(f"{out} is a file, and a run needs a folder. Choose another name.")
            Path(os.path.realpath(folder)).mkdir(parents=True, exist_ok=True)
            _check_free(out, folder, resume=resume)  # before the lock, so as to leave nothing in a folder of the user's
            lock = _lock_of(folder)
            if _acquired(out, lock):
                stack.callback(lock.release)
                _check_free(out, folder, resume=resume)
                for leftover in folder.glob(f".*{UNFINISHED}"):
                    leftover.unlink()
        except OSError as error:
            raise InputError(f"cannot store a run in {out}: {cause_of(error)}. Choose another folder.") from error
        yield folder
