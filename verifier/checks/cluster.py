"""Jobs on a Dask cluster. Its workers need ruleproof, and none of the game's files.

Nothing is scattered, so Dask can do again whatever a stopped worker took with it. Each of its threads hands its jobs
to a process of its own, since the engines are written to have a process to themselves.
"""

from __future__ import annotations

import pickle
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

from verifier.checks.process import Answer, Worker
from verifier.errors import Code, InternalError, RulesError, mistake
from verifier.explore.search import Progress
from verifier.version import __version__

PATIENCE = 10
"""Seconds to wait for the scheduler to answer."""
_ATTEMPTS = 3

_own = threading.local()
"""On the cluster: the worker process of this thread."""


def on_cluster(packed: bytes, jobs: Sequence[object], address: str, progress: Progress | None) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise _refusal("`--cluster` needs Dask", 'Install it: pip install "ruleproof[cluster]".') from None
    try:
        client: Any = Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        hint = "Give the address that `dask scheduler` prints, such as tcp://host:8786."
        raise _refusal(f"no cluster answers at `{address}`: {error}", hint) from None
    with client:
        _check_versions(client, progress)
        work = client.submit(bytes, packed)
        futures = client.map(_do, [pickle.dumps(job) for job in jobs], packed=work, pure=False)
        for number, job in enumerate(jobs):
            if progress:
                progress(f"job {number + 1:,} of {len(jobs):,}, on the cluster")
            for attempt in range(_ATTEMPTS):
                try:
                    answer: Answer = pickle.loads(futures[number].result())
                except KilledWorker:  # Dask blames a job that was on several stopped workers, even if it only waited.
                    answer = Answer("lost")
                except (OSError, CancelledError) as error:
                    raise _refusal(f"the cluster at `{address}` was lost: {error}", "Start it again.") from None
                if answer.kind in ("done", "raised"):
                    break
                if attempt + 1 < _ATTEMPTS:
                    futures[number] = client.submit(_do, pickle.dumps(job), packed=packed, pure=False)
            futures[number] = None
            if answer.kind == "raised":
                raise answer.content
            if answer.kind != "done":
                raise InternalError(f"a job ended its process {_ATTEMPTS} times; it may have run out of memory")
            yield answer.content


def _refusal(message: str, hint: str) -> RulesError:
    return mistake(Code.USAGE, message, None, hint)


def _check_versions(client: Any, progress: Progress | None) -> None:
    def version() -> str:
        """Defined here, so that it is sent whole to workers that have no ruleproof."""
        try:
            from verifier.version import __version__ as installed
        except ImportError:
            return "no ruleproof"
        return f"ruleproof {installed}"

    if progress:
        progress("waiting for a worker of the cluster")
    if (found := client.submit(version, pure=False).result()) != f"ruleproof {__version__}":
        raise _refusal(f"a worker of the cluster has {found}", f"Install ruleproof {__version__} on each.")


def _do(job: bytes, packed: bytes) -> bytes:
    worker: Worker | None = getattr(_own, "worker", None)
    if worker is None or worker.packed != packed:
        if worker:
            worker.close()
        worker = _own.worker = Worker(packed)
        worker.get_ready()
    answer = worker.do(pickle.loads(job), None)
    if answer.kind in ("lost", "interrupted"):
        worker.close()
        _own.worker = None
    return pickle.dumps(answer)
