"""Runs chunks on a Dask cluster. A worker that dies only costs time: Dask runs its chunks again elsewhere."""

import contextlib
import logging
import pickle
import platform
import time
from asyncio import CancelledError
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from simcards.runner.fingerprint import check_same_rules, rules_fingerprint
from simcards.scheduler.chunks import Finished, Result, Task, in_order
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
_ON_A_WORKER = (
    "on a worker than here. Give every worker the same installed plugins, data files and environment variables, "
    "and restart them."
)

# What a worker runs: an expression as text, since a pickled function can crash another version of Python.
_THIS_MODULE = "__import__('importlib').import_module('simcards.scheduler.cluster')"
_ASK_VERSION, _ANSWER = f"{_THIS_MODULE}.version()", f"{_THIS_MODULE}.answer(*request)"


def version() -> str:
    """Names all that must be the same on every machine, before any work can be unpickled."""
    major, minor, _ = platform.python_version_tuple()
    return f"{__version__} (source {source_digest('.')[:8]}) on Python {major}.{minor}"


def _check_version(workers: str, clients: str) -> None:
    if workers != clients:
        raise InputError(f"a worker has simcards version {workers}, and this is {clients}. Install the same on all.")


def answer(clients_version: str, payload: bytes, numbers: range) -> bytes:
    """Plays one chunk on a worker, and gives the result or the error, pickled."""
    try:
        _check_version(version(), clients_version)
        task, clients_rules = pickle.loads(payload)
        for setup, rules in zip(task.setups, clients_rules, strict=True):
            check_same_rules(setup, rules, _ON_A_WORKER)
        return pickle.dumps(task(numbers))
    except Exception as error:
        return pickle.dumps(blame(error) or error)


@contextlib.contextmanager
def _dask_quiet() -> Iterator[None]:
    """Silences Dask, which logs a traceback for each connection that breaks. We tell of the failure once."""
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
    """Refuses a malformed address, on which a client would take long to give up, and then print a traceback."""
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


def _wait(client: "Client", future: "Future") -> bytes:
    last_seen = time.monotonic()
    while True:
        with contextlib.suppress(TimeoutError):
            return future.result(timeout=POLL_SECONDS)
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WORKER_SECONDS:
            raise RunError("the cluster has no workers. Start some with `dask worker ADDRESS`.")


def _check_workers(client: "Client") -> None:
    for found in client.run(eval, _ASK_VERSION, {}, on_error="return").values():
        _check_version(found if isinstance(found, str) else "unknown", version())


def _replies(address: str, payload: bytes, chunks: Iterable[range]) -> Finished[bytes]:
    """Gives each chunk with a worker's pickled answer. Whatever else goes wrong in here is the cluster's failure."""
    with _connection(address) as client:

        def submit(chunk: range) -> "Future":
            request = version(), payload, chunk
            return client.submit(eval, _ANSWER, {"request": request}, pure=False)

        try:
            _check_workers(client)
            window = CHUNKS_A_THREAD * max(sum(client.nthreads().values()), 2)
            yield from in_order(submit, chunks, window, lambda future: _wait(client, future))
        except SimcardsError:
            raise
        except (Exception, CancelledError) as error:  # Dask has no class of its own for a scheduler that has gone
            cause = type(error).__name__ if client.status == "running" else "its scheduler stopped answering"
            raise RunError(f"the cluster at {address} failed: {cause}. Check it, and run again.") from error


def on_cluster(address: str, task: Task[Result], chunks: Iterable[range]) -> Finished[Result]:
    """Gives each chunk with its result, in order."""
    payload = pickle.dumps((task, [rules_fingerprint(setup) for setup in task.setups]))
    with contextlib.closing(_replies(address, payload, chunks)) as replies:
        for chunk, reply in replies:
            outcome = pickle.loads(reply)
            if isinstance(outcome, Exception):
                raise outcome
            yield chunk, outcome
