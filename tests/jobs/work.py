"""Work for the tests of the worker pool. It stands in a module of its own so that worker processes can import it."""

import os
import time
from pathlib import Path

from verifier.errors import Code, mistake
from verifier.jobs import pool


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def hold_the_caller_back(monkeypatch, until):
    """Leaves that many jobs to a worker, so that the work really is shared. Gives the kinds of outcome as they come."""
    take, hand_in, kinds = pool._Scheduler._take_for_caller, pool._Scheduler._hand_in, []

    def noting(scheduler, number, outcome):
        kinds.append(outcome.kind)
        hand_in(scheduler, number, outcome)

    monkeypatch.setattr(pool, "HEAD_START", 0)
    monkeypatch.setattr(pool._Scheduler, "_take_for_caller", lambda own: take(own) if len(kinds) >= until else None)
    monkeypatch.setattr(pool._Scheduler, "_hand_in", noting)
    return kinds


class Together:
    """The first job ends only when another process has begun one, which then does as `elsewhere` says."""

    def __init__(self, folder, elsewhere="answer"):
        self.mark, self.home, self.elsewhere = Path(folder) / "begun", os.getpid(), elsewhere

    def __call__(self, job, progress):
        away = os.getpid() != self.home
        if not away:
            wait_for(self.mark.exists)
            if self.elsewhere == "wait":
                raise KeyboardInterrupt
            return job * job, away
        print("noise from a library")
        if progress:
            progress(f"job {job}")
        try:
            self.mark.touch()
            if self.elsewhere == "die":
                os._exit(9)
            if self.elsewhere == "raise":
                raise mistake(Code.USAGE, f"job {job} is wrong", None, "Mend it.")
            wait_for(lambda: self.elsewhere != "wait")
        except KeyboardInterrupt:
            self.mark.with_name("interrupted").touch()
            raise
        return job * job, away


def square(job, progress):
    return job * job


class Stalling:
    """The first time that one job is begun, it names the process that started this one, and never ends."""

    def __init__(self, mark, job):
        self.mark, self.job = mark, job

    def __call__(self, job, progress):
        if job == self.job and not self.mark.exists():
            self.mark.write_text(str(os.getppid()))
            wait_for(lambda: False)
        return job * job
