"""Runs chunks on a Dask cluster. A worker that dies only costs time: Dask runs its chunks again elsewhere."""

import contextlib
import pickle
import time
from collections.abc import Iterable
from typing import Any

from simcards.run.chunks import Task, in_order
from simcards.support.cache import source_digest
from simcards.support.errors import InputError, RunError
from simcards.support.version import __version__

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # how long to wait on a cluster with no workers


def fingerprint() -> str:
    return f"{__version__} (source {source_digest('.')[:8]})"


def _remote_call() -> Any:
    """What workers run. It is a local function, so it travels whole and works whatever they have installed."""

    def call(expected: str, payload: bytes, first: int, count: int) -> tuple[str, bytes]:
        try:
            from simcards.run.cluster import fingerprint as theirs

            found = theirs()
        except ImportError:
            found = "none"
        if found != expected or not payload:
            return found, b""
        try:
            return found, pickle.dumps(pickle.loads(payload)(first, count, None))
        except Exception as error:
            return found, pickle.dumps(error)

    return call


def _accept(version: str) -> None:
    if version != fingerprint():
        raise InputError(
            f"a worker has simcards version {version}, and this is {fingerprint()}. Install the same on all."
        )


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install simcards with its `cluster` extra.") from error
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        raise InputError(f"no Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error


def _wait(client: Any, future: Any) -> Any:
    last_seen = time.monotonic()
    while True:
        try:
            version, data = future.result(timeout=2)
            break
        except TimeoutError:
            if client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > WORKER_SECONDS:
                raise RunError("the cluster has no workers. Start some with `dask worker ADDRESS`.") from None
    _accept(version)
    result = pickle.loads(data)
    if isinstance(result, Exception):
        raise result
    return result


def on_cluster(address: str, task: Task[Any], chunks: Iterable[range]) -> Any:
    client, call, payload = _connect(address), _remote_call(), pickle.dumps(task)
    from distributed import KilledWorker
    from distributed.client import CancelledError

    def submit(chunk: range) -> Any:
        return client.submit(call, fingerprint(), payload, chunk.start, len(chunk), pure=False)

    try:
        for answer in client.run(call, fingerprint(), b"", 0, 0, on_error="ignore").values():
            _accept(answer[0])
        window = 3 * max(sum(client.nthreads().values()), 2)
        yield from in_order(submit, chunks, window, lambda future: _wait(client, future))
    except (OSError, KilledWorker, CancelledError, RuntimeError) as error:
        raise RunError(f"the cluster at {address} failed: {type(error).__name__}. Check it, and run again.") from error
    finally:
        with contextlib.suppress(Exception):
            client.close(timeout=1)
