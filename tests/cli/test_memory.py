"""`--max-memory` bounds every engine, and a command that is short of memory says so."""

import json
import subprocess
import sys

import pytest

from tests.support import ROOT, one_in, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

MB = 2**20
WIDE = """
    game "Long Fence"
    players 1
    type Post = 1..50000
    state painted[post: Post]: bool = false
    state brush: Post = 1
    start work
    phase work:
      {step} when brush < 50000:
        painted[brush] = true
        brush += 1
      rule done when brush == 50000: end with winner 1
"""
TWO_WAYS = """
    question tidy "Tidy?":
      reading yes "Yes.":
        narrow work.paint when brush > 0
      reading no "No."
"""
CONNECT_FOUR = (ROOT / "examples/connect-four.rules", "--set", "width=5", "--set", "height=4")


# A process starts with the peak of the one that it was forked from, so this small one stands in between.
LAUNCHER = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
code = subprocess.call([sys.executable, "-m", "verifier", *sys.argv[2:]])
print(f"\\n{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}", file=sys.stderr, end="")
sys.exit(code)
"""


def run_within(megabytes, *arguments):
    """Under that `ulimit -v`. Gives the exit code, both outputs, and the most memory that the command held."""
    command = [sys.executable, "-c", LAUNCHER, str(megabytes * MB), *map(str, arguments)]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    err, _, kilobytes = run.stderr.rpartition("\n")
    return run.returncode, run.stdout, err, int(kilobytes) * 1024


@pytest.mark.parametrize(
    "rules",
    one_in(
        3,
        [
            WIDE.format(step="move paint by 1"),
            WIDE.format(step="rule paint"),
            WIDE.format(step="move paint by 1") + TWO_WAYS,
        ],
    ),
    ids=["random play", "a run of rules", "comparing readings"],
)
@pytest.mark.parametrize("compiler", ["", "none"], ids=["compiled", "interpreted"])
def test_a_wide_game_stays_near_max_memory(tmp_path, monkeypatch, rules, compiler):
    monkeypatch.setenv("RULEPROOF_CC", compiler)
    arguments = ("check", write(tmp_path, rules), "--max-memory", "100M", "--jobs", 1, "--format", "json")
    code, out, err, peak = run_within(2000, *arguments)
    gap = next(result for result in json.loads(out)["results"] if result["check"] == "gap")
    assert (code, gap["verdict"]) == (0, "undecided")
    assert "as far as memory allows" in gap["covered"] and "Raise `--max-memory`" in err
    assert peak < 180 * MB


@pytest.mark.parametrize(("megabytes", "engine"), one_in(2, [(120, "z3"), (120, "search"), (280, "search")]))
def test_short_of_memory_a_check_says_what_it_covered(megabytes, engine):
    code, out, err, _ = run_within(megabytes, "check", *CONNECT_FOUR, "--engine", engine, "--strict")
    assert code == 3 and "Memory ran short" in err
    assert "as far as memory allows" in " ".join(out.split())


def test_a_fault_that_was_found_before_memory_ran_short_is_reported(tmp_path):
    rules = WIDE.format(step="move paint by 1") + "    never third_post: brush == 3\n"
    code, out, _, _ = run_within(150, "check", write(tmp_path, rules))
    assert code == 1 and '--replay "paint, paint"' in out


def test_other_work_that_runs_out_of_memory_is_refused_with_the_cause():
    code, _, err, _ = run_within(100, "odds", ROOT / "examples/pig.rules")
    assert code == 2 and "too little memory" in err


@pytest.mark.slow
@pytest.mark.parametrize("megabytes", range(40, 700, 30))
@pytest.mark.parametrize(
    "arguments",
    [("check", *CONNECT_FOUR), ("check", ROOT / "examples/proofs/hopeless-cards.rules", "--engine", "z3")],
    ids=["all engines", "z3"],
)
def test_no_limit_on_memory_passes_for_a_crash_or_ctrl_c(megabytes, arguments):
    code, out, err, _ = run_within(megabytes, *arguments, "--format", "json")
    assert "Traceback" not in err
    if code == 2:
        assert "too little memory" in err
    else:
        assert code == any(result["verdict"] == "failed" for result in json.loads(out)["results"])


@pytest.mark.slow
def test_a_play_too_long_to_retrace_costs_no_other_result(tmp_path):
    rules = WIDE.format(step="move paint by 1") + "    never far: brush > 3000\n    never near: brush > 2\n"
    arguments = ("check", write(tmp_path, rules), "--max-memory", "100M", "--jobs", 1, "--format", "json")
    code, out, err, _ = run_within(2000, *arguments)
    verdicts = {
        result["name"]: result["verdict"] for result in json.loads(out)["results"] if result["check"] == "never"
    }
    assert (code, verdicts) == (1, {"far": "undecided", "near": "failed"})
    assert "Raise `--max-memory`" in err
