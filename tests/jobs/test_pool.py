import os
import subprocess
import sys
import tempfile

import pytest

from tests.jobs.work import Together, square, wait_for
from tests.support import ROOT, write
from verifier.errors import RulesError
from verifier.jobs import pool, worker
from verifier.jobs.pool import WorkerPool


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(pool, "HEAD_START", 0)


def test_quick_jobs_start_no_process(monkeypatch):
    started = []
    monkeypatch.setattr(pool, "HEAD_START", 600)
    monkeypatch.setattr(worker, "Worker", lambda *given: started.append(given))
    assert list(WorkerPool(8).run(square, range(5))) == [0, 1, 4, 9, 16]
    assert not started


def test_results_come_back_in_order_and_nothing_is_left(tmp_path, at_once, monkeypatch, capfd):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    environment, said, results = dict(os.environ), [], []
    for job, (result, away) in enumerate(WorkerPool(2).run(Together(tmp_path), range(6), said.append)):
        results.append((result, away))
        wait_for(lambda job=job, away=away: not away or f"job {job}" in said)
    assert [result for result, _ in results] == [0, 1, 4, 9, 16, 25]
    assert {away for _, away in results} == {False, True}
    assert (list(temporary.iterdir()), dict(os.environ), capfd.readouterr().out) == ([], environment, "")


def test_the_job_of_a_worker_that_dies_is_done_again(tmp_path, at_once):
    assert list(WorkerPool(2).run(Together(tmp_path, "die"), range(3))) == [(0, False), (1, False), (4, False)]


def test_a_mistake_in_a_worker_is_raised_here(tmp_path, at_once):
    with pytest.raises(RulesError, match=r"job \d is wrong"):
        list(WorkerPool(2).run(Together(tmp_path, "raise"), range(2)))


def test_an_interrupt_is_passed_on_to_a_worker(tmp_path, at_once, monkeypatch):
    monkeypatch.setattr(pool._Scheduler, "_take_for_caller", lambda scheduler: None)

    def press_ctrl_c(message):
        wait_for((tmp_path / "begun").exists)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(WorkerPool(2).run(Together(tmp_path, "wait"), range(2), press_ctrl_c))
    assert (tmp_path / "interrupted").exists()


def test_what_came_before_an_interrupt_is_kept():
    begun, results = [], []

    def work(job, progress):
        begun.append(job)
        return "half" if job == 1 else "whole"

    with pytest.raises(KeyboardInterrupt):
        results.extend(WorkerPool(1).run(work, range(4), cut_short=lambda result: result == "half"))
    assert (begun, results) == ([0, 1], ["whole", "half"])


def test_workers_run_neither_the_callers_script_nor_a_module_in_the_current_folder(tmp_path):
    script = """
        from tests.jobs.work import Together
        from verifier.jobs import pool

        print("started")
        pool.HEAD_START = 0
        print(sorted({away for _, away in pool.WorkerPool(2).run(Together("."), range(2))}))
    """
    for name in ("loky", "multiprocessing", "pickle"):
        write(tmp_path / "game", "open('imported', 'w').close()", f"{name}.py")
    command, environment = [sys.executable, write(tmp_path, script, "script.py")], {"PYTHONPATH": str(ROOT)}
    run = subprocess.run(command, cwd=tmp_path / "game", env=os.environ | environment, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("started\n[False, True]\n", "noise from a library\n")
    assert not (tmp_path / "game/imported").exists()
