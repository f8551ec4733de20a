"""Jobs on a Dask cluster. Its workers need ruleproof, and none of the game's files.

Nothing is scattered, so Dask can do again whatever a stopped worker took with it. Each of its threads hands its jobs
to a process of its own, since the engines are written to have a process to themselves.
"""

from __future__ import annotations

import importlib.metadata
import pickle
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from typing import Any

from verifier.errors import Code, InternalError, RulesError, mistake
from verifier.jobs.outcomes import Outcome, Progress
from verifier.jobs.worker import Worker
from verifier.version import __version__

PATIENCE = 10
"""Seconds to wait for the scheduler to answer."""
_ATTEMPTS = 3
_SAME_VERSION = "Install the same version of {} here, on the scheduler and on each worker."

_own = threading.local()
"""On the cluster: the worker process of this thread."""


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise _refusal("`--cluster` needs Dask", 'Install it: pip install "ruleproof[cluster]".') from None
    try:
        # A version that matters is refused below.
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            return Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        hint = "Give the address that `dask scheduler` prints, such as tcp://host:8786."
        raise _refusal(f"no cluster answers at `{address}`: {error}", hint) from None
    except Exception as error:  # A scheduler of another version can fail at the first request, and in any way.
        ours = importlib.metadata.version("distributed")
        message = f"the cluster at `{address}` does not work with this machine's Dask {ours}: {error}"
        raise _refusal(message, _SAME_VERSION.format("Dask")) from None


def threads_of(address: str) -> int:
    """Of all the workers that the cluster has now."""
    with _connect(address) as client:
        client.wait_for_workers(1)
        return int(sum(client.nthreads().values()))


def on_cluster(packed: bytes, jobs: Sequence[object], address: str, progress: Progress | None) -> Iterator[Any]:
    with _connect(address) as client:
        from distributed import KilledWorker

        _check_versions(client, progress)
        work = client.submit(bytes, packed)
        futures = client.map(_do, [pickle.dumps(job) for job in jobs], packed=work, pure=False)
        for number, job in enumerate(jobs):
            if progress:
                progress(f"job {number + 1:,} of {len(jobs):,}, on the cluster")
            for attempt in range(_ATTEMPTS):
                try:
                    outcome: Outcome = pickle.loads(futures[number].result())
                except KilledWorker:  # Dask blames a job that was on several stopped workers, even if it only waited.
                    outcome = Outcome("lost")
                except (OSError, CancelledError) as error:
                    raise _refusal(f"the cluster at `{address}` was lost: {error}", "Start it again.") from None
                if outcome.kind in ("done", "raised"):
                    break
                if attempt + 1 < _ATTEMPTS:
                    futures[number] = client.submit(_do, pickle.dumps(job), packed=packed, pure=False)
            futures[number] = None
            if outcome.kind == "raised":
                raise outcome.content
            if outcome.kind != "done":
                raise InternalError(f"a job ended its process {_ATTEMPTS} times; it may have run out of memory")
            yield outcome.content


def _refusal(message: str, hint: str) -> RulesError:
    return mistake(Code.USAGE, message, None, hint)


def _check_versions(client: Any, progress: Progress | None) -> None:
    """Dask and Python come first, as no function can be sent to another version of either."""

    def version() -> str:
        """Defined here, so that it is sent whole to workers that have no ruleproof."""
        try:
            from verifier.version import __version__ as installed
        except ImportError:
            return "no ruleproof"
        return f"ruleproof {installed}"

    _check_dask(client.get_versions())
    if progress:
        progress("waiting for a worker of the cluster")
    client.wait_for_workers(1)
    _check_dask(client.get_versions())
    for found in client.run(version).values():
        if found != f"ruleproof {__version__}":
            raise _refusal(f"a worker of the cluster has {found}", f"Install ruleproof {__version__} on each.")


def _check_dask(versions: Mapping[str, Any]) -> None:
    ours = _essentials(versions["client"])
    machines = [
        ("the scheduler", versions["scheduler"]),
        *(("a worker", each) for each in versions["workers"].values()),
    ]
    for machine, reported in machines:
        for name, theirs in _essentials(reported).items():
            if theirs != ours[name]:
                message = f"{machine} of the cluster has {name} {theirs}, and this machine has {ours[name]}"
                raise _refusal(message, _SAME_VERSION.format(name))


def _essentials(reported: Mapping[str, Any]) -> dict[str, str]:
    packages = reported["packages"]
    python = ".".join(packages["python"].split(".")[:2])
    return {"Python": python, "dask": packages["dask"], "distributed": packages["distributed"]}


def _do(job: bytes, packed: bytes) -> bytes:
    worker: Worker | None = getattr(_own, "worker", None)
    if worker is None or worker.packed != packed:
        if worker:
            worker.close()
        worker = _own.worker = Worker(packed)
    outcome = worker.do(pickle.loads(job)) if worker.is_ready() else Outcome("lost")
    if outcome.kind in ("lost", "interrupted"):
        worker.close()
        _own.worker = None
    return pickle.dumps(outcome)
