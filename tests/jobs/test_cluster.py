"""`--cluster`, on a Dask cluster that these tests start on this machine's loopback."""

import os
import signal
import socket
import sys
from unittest import mock

import pytest
from distributed import LocalCluster
from distributed.versions import get_versions

import verifier
from tests.checks.test_all_readings import GAME
from tests.jobs.work import Stalling, wait_for
from tests.support import ROOT, one_in, ruleproof, write
from verifier.checks import run
from verifier.jobs import cluster as on_dask
from verifier.jobs.pool import WorkerPool


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as started:
        yield started


@pytest.mark.slow
@pytest.mark.parametrize("command", [["check", "--size", "all"], ["check", "--all-readings"], ["questions"]])
def test_the_output_is_the_same(tmp_path, cluster, command):
    path = write(tmp_path, GAME)
    assert ruleproof(*command, path, "--cluster", cluster.scheduler_address) == ruleproof(*command, path, "--jobs", 1)


@pytest.mark.slow
def test_by_the_clock_a_spare_worker_adds_plays_of_its_own(cluster):
    with mock.patch.object(run, "merged", wraps=run.merged) as merged:
        report = verifier.check(ROOT / "benchmarks/games/sound/ludo.rules", time=12, cluster=cluster.scheduler_address)
    first, spare = (each.coverage.extent for each in merged.call_args.args)
    assert spare.guided > 0 and spare.steps != first.steps and not report.failed
    assert report.games[0].sizes[0].extent.guided == first.guided + spare.guided


@pytest.mark.slow
def test_no_result_is_lost_when_a_worker_is_stopped(tmp_path, cluster):
    """It is killed in the middle of a job, and holds the results of others that have not been fetched."""
    mark, killed = tmp_path / "stalled", []

    def kill(message):
        if message.startswith("job") and not killed:
            wait_for(lambda: mark.exists() and mark.read_text())
            (pid,) = [nanny.pid for nanny in cluster.workers.values() if str(nanny.pid) == mark.read_text()]
            os.kill(pid, signal.SIGKILL)
            killed.append(pid)

    results = WorkerPool(cluster=cluster.scheduler_address).run(Stalling(mark, 9), range(12), kill)
    assert list(results) == [job * job for job in range(12)]
    assert killed


@pytest.mark.slow
def test_a_check_survives_a_stopped_worker_and_needs_no_files(tmp_path, cluster):
    path = write(tmp_path, 'include "rest.rules"\n' + GAME[: GAME.index("size quick")])
    part = write(tmp_path, GAME[GAME.index("size quick") :], "rest.rules")
    expected = verifier.check(path, all_readings=True, engine="search")

    def disturb(message):
        if part.exists():
            part.unlink()
            os.kill(next(nanny.pid for nanny in cluster.workers.values() if nanny.pid), signal.SIGKILL)

    assert (
        verifier.check(path, all_readings=True, engine="search", cluster=cluster.scheduler_address, progress=disturb)
        == expected
    )
    assert not part.exists()


@pytest.mark.parametrize(
    ("package", "version", "named"),
    one_in(
        4,
        [
            ("distributed", "2023.1.0", "distributed 2023.1.0"),
            ("dask", "2023.1.0", "dask 2023.1.0"),
            ("python", "3.9.2.final.0", "Python 3.9"),
        ],
    ),
)
def test_a_scheduler_of_another_version_is_a_mistake_in_the_call(tmp_path, cluster, package, version, named):
    async def versions():
        reported = get_versions()
        return reported | {"packages": reported["packages"] | {package: version}}

    with mock.patch.dict(cluster.scheduler.handlers, versions=lambda packages: versions()):
        run = ruleproof("check", write(tmp_path, GAME), "--cluster", cluster.scheduler_address)
    assert run.code == 2 and f"the scheduler of the cluster has {named}, and" in run.err


def test_a_scheduler_that_does_not_understand_the_first_request_is_a_mistake_in_the_call(tmp_path, cluster):
    """One of another version takes other arguments."""
    with mock.patch.dict(cluster.scheduler.handlers, identity=lambda unknown_to_the_client: {"type": "Scheduler"}):
        run = ruleproof("check", write(tmp_path, GAME), "--cluster", cluster.scheduler_address)
    assert run.code == 2 and "the same version of Dask" in run.err


def test_an_address_without_a_cluster_is_a_mistake_in_the_call(tmp_path, monkeypatch):
    monkeypatch.setattr(on_dask, "PATIENCE", 0.3)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        run = ruleproof("check", write(tmp_path, GAME), "--cluster", f"tcp://127.0.0.1:{own.getsockname()[1]}")
    assert run.code == 2 and "no cluster answers" in run.err


def test_without_dask_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run = ruleproof("check", write(tmp_path, GAME), "--cluster", "unused")
    assert run.code == 2 and "ruleproof[cluster]" in run.err
