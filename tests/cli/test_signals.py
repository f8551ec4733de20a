"""Ctrl-C and SIGTERM: the command reports what it has covered, and leaves no process and no file behind."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.jobs.work import wait_for
from tests.support import ROOT, one_in, spawn, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")

COUNTERS = """
    game "Counters"
    players 1
    setting top: 8..9 = 9
    state n[i: 1..12]: 0..top = 0
    start counting
    phase counting:
      move add(i: 1..12) by 1 when n[i] < top: n[i] += 1
      rule full otherwise: end with no winner
    size lower: top = 8
"""


@pytest.fixture
def stalled(tmp_path):
    """Starts `check`, and gives it with all its descendants once that many processes wait for a slow compiler."""
    (temporary := tmp_path / "temporary").mkdir()
    compiler = write(tmp_path, f"#!/bin/sh\ntouch $TMPDIR/half-done {tmp_path}/called-by-$PPID\nsleep 500\n", "slow-cc")
    compiler.chmod(0o755)
    started = []

    def start(jobs):
        environment = os.environ | {"RULEPROOF_CC": str(compiler), "TMPDIR": str(temporary)}
        process = spawn("check", write(tmp_path, COUNTERS), "--jobs", jobs, "--format", "json", env=environment)
        started.append(psutil.Process(process.pid))
        wait_for(lambda: len(list(tmp_path.glob("called-by-*"))) == jobs)
        started.extend(started[0].children(recursive=True))
        return process, started[1:], temporary

    yield start
    for each in filter(is_alive, started):
        each.kill()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("number", "jobs"), one_in(3, [(signal.SIGTERM, 1), (signal.SIGTERM, 2), (signal.SIGINT, 2)]))
def test_a_stopped_check_reports_and_tidies_up(stalled, number, jobs):
    process, descendants, temporary = stalled(jobs)
    process.send_signal(number)
    process.send_signal(signal.SIGTERM)  # As `timeout` and CI do.
    out, err = process.communicate(timeout=100)
    report = json.loads(out)
    assert (process.returncode, err, report["interrupted"]) == (130, "", True)
    gaps = [result["covered"] for result in report["results"] if result["check"] == "gap"]
    assert len(gaps) == jobs and all(covered.endswith("then interrupted") for covered in gaps)
    wait_for(lambda: not any(map(is_alive, descendants)))
    assert list(temporary.iterdir()) == []


@pytest.mark.slow
def test_a_worker_does_not_outlive_a_parent_that_is_killed(stalled):
    process, descendants, _ = stalled(2)
    (worker,) = [each for each in descendants if "--process-name" in each.cmdline()]
    its_own = [worker, *worker.children(recursive=True)]
    process.kill()
    process.wait()
    wait_for(lambda: not any(map(is_alive, its_own)))


@pytest.mark.parametrize("module", ["verifier.cli.exits", "argparse", "lark", "verifier.checks.run"])
def test_ctrl_c_during_the_start_prints_no_traceback(module):
    script = f"""
import signal, sys
sys.addaudithook(lambda event, args: event == "import" and args[0] == {module!r} and signal.raise_signal(signal.SIGINT))
from verifier.cli.main import run
run()
"""
    run = subprocess.run(
        [sys.executable, "-c", script, "check", "examples/pig.rules"], cwd=ROOT, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (130, "Interrupted.\n")


def test_sigterm_ends_the_language_server():
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
    with spawn("lsp", stdin=subprocess.PIPE) as process:
        print(f"Content-Length: {len(body)}\r\n\r\n{body}", end="", file=process.stdin, flush=True)
        assert process.stdout.readline().startswith("Content-Length")
        process.terminate()
        assert process.wait(100) == 130
