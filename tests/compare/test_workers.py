import pytest

from tests.compare.jobs import Together, square, wait_for
from verifier.checks import workers
from verifier.checks.workers import Crew, run_jobs
from verifier.errors import RulesError


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(workers, "HEAD_START", 0)


def test_quick_jobs_start_no_process(monkeypatch):
    started = []
    monkeypatch.setattr(workers, "HEAD_START", 600)
    monkeypatch.setattr(workers, "Worker", started.append)
    assert list(run_jobs(square, range(5), Crew(8))) == [0, 1, 4, 9, 16]
    assert not started


def test_results_and_progress_come_back_in_order(tmp_path, at_once):
    said = []
    results = list(run_jobs(Together(tmp_path), range(6), Crew(2), said.append))
    assert [result for result, _ in results] == [0, 1, 4, 9, 16, 25]
    assert {away for _, away in results} == {False, True}
    assert said == [f"job {job}" for job, (_, away) in enumerate(results) if away]


def test_the_job_of_a_worker_that_dies_is_done_again(tmp_path, at_once):
    assert list(run_jobs(Together(tmp_path, "die"), range(3), Crew(2))) == [(0, False), (1, False), (4, False)]


def test_a_mistake_in_a_worker_is_raised_here(tmp_path, at_once):
    with pytest.raises(RulesError, match=r"job \d is wrong"):
        list(run_jobs(Together(tmp_path, "raise"), range(2), Crew(2)))


def test_an_interrupt_is_passed_on_and_what_came_before_is_kept(tmp_path, at_once):
    board = workers._Board([3], None)
    board.call_in(workers.pack(Together(tmp_path, "wait")), 1)
    try:
        wait_for((tmp_path / "begun").exists)
        board.interrupt()
        wait_for(lambda: board.answer(0))
    finally:
        board.close()
    assert (tmp_path / "interrupted").exists()

    begun = []

    def work(job, progress):
        begun.append(job)
        return "half" if job == 1 else "whole"

    results = []
    with pytest.raises(KeyboardInterrupt):
        results.extend(run_jobs(work, range(4), Crew(1), cut_short=lambda result: result == "half"))
    assert (begun, results) == ([0, 1], ["whole", "half"])
