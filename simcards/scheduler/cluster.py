"""Runs chunks on a Dask cluster. A worker that dies only costs time: Dask runs its chunks again elsewhere."""

import contextlib
import logging
import pickle
import time
from asyncio import CancelledError
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic

from simcards.catalog import registry
from simcards.catalog.plugins.loading import changed_data, plugin_set
from simcards.catalog.setup import Setup
from simcards.scheduler.chunks import Result, Task, in_order
from simcards.support.cache import source_digest
from simcards.support.errors import InputError, RunError, SimcardsError, blame, brief, first_line
from simcards.support.version import __version__

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # how long to wait on a cluster with no workers
POLL_SECONDS = 2
CHUNKS_A_THREAD = 3  # under way at once, so that no worker waits for its next
_DASK_LOGGERS = ("distributed", "tornado", "asyncio")

RemoteCall = Callable[[str, bytes, int, int], tuple[str, bytes]]


@dataclass(frozen=True)
class _Answer(Generic[Result]):
    """What a worker made of a chunk, and from which of its own files."""

    outcome: Result | Exception
    data: dict[str, str]  # the digests of the data files that plugins read there
    installed: dict[str, str]  # the digests of the installed plugins that took part there


def fingerprint() -> str:
    return f"{__version__} (source {source_digest('.')[:8]})"


def _installed_digests(setups: Iterable[Setup]) -> dict[str, str]:
    digests: dict[str, str] = {}
    for setup in setups:
        found = registry.definitions(setup.plugins).get(setup.game)
        digests |= registry.installed_digests(found) if found else {}
    return digests


def answer(payload: bytes, first: int, count: int) -> bytes:
    """A worker's side of one chunk."""
    task: Task[object] = pickle.loads(payload)
    installed: dict[str, str] = {}
    try:
        installed = _installed_digests(task.setups)
        outcome = task(first, count, None)
    except Exception as error:
        outcome = blame(error) or error
    sets = [plugin_set(setup.plugins) for setup in task.setups if setup.plugins]
    data = {path: digest for running in sets for path, digest in dict(running.data).items()}
    return pickle.dumps(_Answer(outcome, data, installed))


def _remote_call() -> RemoteCall:
    """What workers run. It is a local function, so it travels whole and works whatever they have installed."""

    def call(expected: str, payload: bytes, first: int, count: int) -> tuple[str, bytes]:
        try:
            from simcards.scheduler import cluster

            found = cluster.fingerprint()
        except ImportError:
            return "none", b""
        if found != expected or not payload:
            return found, b""
        return found, cluster.answer(payload, first, count)

    return call


def _check_version(version: str) -> None:
    if version != fingerprint():
        raise InputError(
            f"a worker has simcards version {version}, and this is {fingerprint()}. Install the same on all."
        )


def _check_files(answered: _Answer[object], installed: dict[str, str]) -> None:
    """Refuses the work of a worker whose rules rest on other files than ours."""
    if path := changed_data(answered.data):
        raise InputError(
            f"a plugin reads {path}, and a worker lacks it or has another version. "
            "Copy it to the same path on every worker, and restart them."
        )
    failed_early = isinstance(answered.outcome, InputError) and not answered.installed
    names = sorted(installed.keys() | answered.installed.keys())
    differing = [name for name in names if installed.get(name) != answered.installed.get(name)]
    if differing and not failed_early:
        raise InputError(
            f"a worker and this machine differ in {differing[0]}. Install the same plugins on all, and restart them."
        )


@contextlib.contextmanager
def _dask_quiet() -> Iterator[None]:
    """Dask logs a traceback for each connection that breaks. We tell of the failure once, as an error."""
    names = [name for name in list(logging.root.manager.loggerDict) if name.partition(".")[0] in _DASK_LOGGERS]
    loggers = [logging.getLogger(name) for name in names]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _check_address(address: str) -> None:
    """A client that is given a malformed one takes long to give up, and then prints a traceback."""
    from distributed.comm.addressing import get_address_host_port, normalize_address

    try:
        get_address_host_port(normalize_address(address))
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"--scheduler takes an address like tcp://127.0.0.1:8786, not {brief(address)}.") from error


@contextlib.contextmanager
def _connection(address: str) -> Iterator["Client"]:
    try:
        import distributed
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install simcards with its `cluster` extra.") from error
    except (ValueError, TypeError, OSError) as error:
        raise InputError(f"Dask cannot start: {first_line(error)}. Check its settings.") from error
    _check_address(address)
    with _dask_quiet():
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
            raise InputError(f"no Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
        try:
            yield client
        finally:
            with contextlib.suppress(Exception):
                client.close(timeout=POLL_SECONDS)


def _wait(client: "Client", future: "Future") -> tuple[str, bytes]:
    last_seen = time.monotonic()
    while True:
        with contextlib.suppress(TimeoutError):
            return future.result(timeout=POLL_SECONDS)
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WORKER_SECONDS:
            raise RunError("the cluster has no workers. Start some with `dask worker ADDRESS`.")


def _replies(address: str, payload: bytes, chunks: Iterable[range]) -> Generator[tuple[range, bytes], None, None]:
    """Each chunk with a worker's pickled answer. Whatever else goes wrong in here is the cluster's failure."""
    call = _remote_call()
    with _connection(address) as client:

        def submit(chunk: range) -> "Future":
            return client.submit(call, fingerprint(), payload, chunk.start, len(chunk), pure=False)

        try:
            for version, _ in client.run(call, fingerprint(), b"", 0, 0, on_error="ignore").values():
                _check_version(version)
            window = CHUNKS_A_THREAD * max(sum(client.nthreads().values()), 2)
            for chunk, (version, reply) in in_order(submit, chunks, window, lambda future: _wait(client, future)):
                _check_version(version)
                yield chunk, reply
        except SimcardsError:
            raise
        except (Exception, CancelledError) as error:  # Dask has no class of its own for a scheduler that has gone
            cause = type(error).__name__ if client.status == "running" else "its scheduler stopped answering"
            raise RunError(f"the cluster at {address} failed: {cause}. Check it, and run again.") from error


def on_cluster(
    address: str, task: Task[Result], chunks: Iterable[range]
) -> Generator[tuple[range, Result], None, None]:
    """Each chunk with its result, in order."""
    installed = _installed_digests(task.setups)
    with contextlib.closing(_replies(address, pickle.dumps(task), chunks)) as replies:
        for chunk, reply in replies:
            answered: _Answer[Result] = pickle.loads(reply)
            _check_files(answered, installed)
            if isinstance(answered.outcome, Exception):
                raise answered.outcome
            yield chunk, answered.outcome
