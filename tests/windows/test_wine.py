"""The commands under Windows' Python, run by Wine. `make test-windows` sets that up."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT, ruleproof, write
from tests.windows import compiler

PYTHON = os.environ.get("RULEPROOF_WINDOWS_PYTHON")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not PYTHON, reason="`make test-windows` runs these")]

PATIENCE = 400
# Too large for the interpreter's first look, so each size is a job that goes on to load numpy.
COUNTERS = """
    game "Counters"
    players 1
    setting top: 6..9 = 9
    state n[i: 1..5]: 0..top = 0
    start counting
    phase counting:
      move add(i: 1..5) by 1 when n[i] < top: n[i] += 1
      rule full otherwise: end with no winner
    always bounded: sum(n[i] for i in 1..5) <= 5 * top
    size lower: top = 6..8
"""
# The caller leaves the first job to a worker, so that a worker is sure to have done one.
WITH_A_WORKER = """
    import sys
    from verifier.cli.main import run
    from verifier.jobs import pool

    take, hand_in, kinds = pool._Scheduler._take_for_caller, pool._Scheduler._hand_in, []

    def noting(scheduler, number, outcome):
        kinds.append(outcome.kind)
        print(outcome.kind, file=sys.stderr)
        hand_in(scheduler, number, outcome)

    pool._Scheduler._take_for_caller = lambda scheduler: take(scheduler) if kinds else None
    pool._Scheduler._hand_in = noting
    run()
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_an_awkward_name(tmp_path, monkeypatch):
    (folder := tmp_path / "M\xfchle and more").mkdir()
    monkeypatch.chdir(folder)


def on_windows(*arguments, typed="", start=("-m", "verifier")):
    """Runs the ruleproof that is installed there."""
    with tempfile.TemporaryDirectory() as requests, compiler.serving(Path(requests)):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        environment["RULEPROOF_CC"] = f"Z:{PYTHON} Z:{compiler.__file__} Z:{requests}"
        command = ["wine", PYTHON, *start, *map(str, arguments)]
        options = {"capture_output": True, "encoding": "cp1252", "timeout": PATIENCE}
        return subprocess.run(command, env=environment, input=typed, **options)


def verdicts(out):
    return [
        (result["size"], result["check"], result["name"], result["verdict"]) for result in json.loads(out)["results"]
    ]


def test_it_is_windows():
    assert on_windows(start=("-c", "import sys; print(sys.platform)")).stdout.strip() == "win32"


@pytest.mark.parametrize("engine", ["search", "z3"])
def test_check_with_several_jobs_gives_the_verdicts_that_it_gives_here(engine):
    arguments = ("check", write(".", COUNTERS), "--engine", engine, "--format", "json")
    run = on_windows(*arguments, "--jobs", 3, start=[write(".", WITH_A_WORKER, "start.py").name])
    assert (run.returncode, run.stderr.split()) == (0, ["done"] * 4)
    assert verdicts(run.stdout) == verdicts(ruleproof(*arguments).out)


def test_check_shows_a_finding_and_writes_its_reports():
    shutil.copy(ROOT / "examples/findings/boxed-in.rules", ".")
    run = on_windows("check", "boxed-in.rules", "--html", "out\\findings.html", "--report", "junit=out\\rules.xml")
    assert run.returncode == 1 and '--replay "enter(1), enter(2)"' in run.stdout
    assert sorted(os.listdir("out")) == ["findings.html", "rules.xml"]


def test_an_input_is_not_written_over_under_another_spelling():
    write(".", "A draft.", "draft.md")
    run = on_windows("book", write(".", COUNTERS + '    source "draft.md"\n'), "-o", "DRAFT.MD")
    assert run.returncode == 2 and "will not be written over" in run.stderr


def test_play():
    shutil.copy(ROOT / "examples/pig.rules", ".")
    arguments, typed = ("play", "pig.rules", "--seed", 5), "why hold\n1\nquit\n"
    run = on_windows(*arguments, typed=typed)
    assert (run.returncode, run.stdout) == (0, ruleproof(*arguments, typed=typed).out)


def test_book_writes_the_bytes_that_it_writes_here():
    shutil.copy(ROOT / "examples/tic-tac-toe.rules", ".")
    arguments = ("book", "tic-tac-toe.rules", "-o", "book.md", "-o", "book.html")
    assert on_windows(*arguments).returncode == 0
    assert ruleproof(*arguments, "--check").code == 0


def test_fmt_keeps_the_line_ends_and_the_encoding():
    path = write(".", "")
    path.write_bytes('game   "M\xfchle"\r\nplayers  2\r\n'.encode("cp1252"))
    assert on_windows("fmt", path).returncode == 0
    assert path.read_bytes() == 'game "M\xfchle"\r\nplayers 2\r\n'.encode("cp1252")
