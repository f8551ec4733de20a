"""The compiled search says what the reference search says, on one thread and on four."""

import os
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings

import verifier
from tests.explore.agreement import agree, agree_on_verdicts
from tests.generated.games import games, make_game
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, SMALL_EXAMPLES, one_in, write
from verifier import limits
from verifier.codegen import expressions, unit
from verifier.native import model

HERE = ROOT / "tests/explore"
POINTS = sorted([*ROOT.glob("tests/rules/*.rules"), *HERE.glob("*.rules")])
FINDINGS = sorted(ROOT.glob("examples/findings/*.rules"))
GAMES = [path for path in SMALL_EXAMPLES if path not in FINDINGS and "\ngame " in f"\n{path.read_text()}"]


def named(path):
    return path.stem


@pytest.mark.parametrize("path", one_in(5, POINTS), ids=named)
def test_each_point_of_the_language(path):
    assert agree(verifier.load(path))


def test_rules_that_follow_each_other_for_too_long(monkeypatch):
    monkeypatch.setattr(limits, "RULES_IN_A_ROW", 500)
    assert agree(verifier.load(HERE / "long-runs.rules"))
    assert not verifier.explore(HERE / "long-runs.rules").complete


@pytest.mark.parametrize("batch", range(10))
def test_generated_games(tmp_path, monkeypatch, batch):
    """Small games would have all their loops written out, so half the batches keep them. Optimising takes most time."""
    if batch % 2:
        monkeypatch.setattr(unit, "_MOST_REPEATED", 0)
        monkeypatch.setattr(expressions, "_FEW_ROUNDS", 0)
    if batch > 1:
        monkeypatch.setattr(model, "_LONGEST_OPTIMISED", 0)
    for seed in range(20 * batch, 20 * batch + 20):
        agree(verifier.load(write(tmp_path, make_game(random.Random(seed)).text, f"{seed}.rules")), 300)


@pytest.mark.slow
@settings(max_examples=300)
@given(games())
def test_many_generated_games(tmp_path_factory, game):
    path = write(tmp_path_factory.mktemp("game"), game.text)
    if agree(verifier.load(path)):
        agree_on_verdicts(path)


@pytest.mark.parametrize("path", FINDINGS, ids=named)
def test_verdicts_on_the_lessons(path):
    agree_on_verdicts(path)


@pytest.mark.slow
@pytest.mark.parametrize("path", GAMES, ids=named)
def test_the_example_games(path):
    agree(verifier.load(path), 30_000)


@pytest.mark.slow
@pytest.mark.parametrize("as_written", [False, True])
@pytest.mark.parametrize("path", [DICEBRIDGE, DREAM_SCHOOL], ids=named)
def test_the_two_games(path, as_written):
    assert agree(verifier.load(path, size="quick", as_written=as_written), 300_000)
    agree(verifier.load(path, as_written=as_written), 10_000)
    agree_on_verdicts(path, size="quick", as_written=as_written)


@pytest.mark.slow
@pytest.mark.parametrize(("checks", "runtime"), [("address,undefined", "libasan.so"), ("thread", "libtsan.so")])
def test_under_the_sanitizers(tmp_path, checks, runtime):
    library = subprocess.run(["gcc", f"-print-file-name={runtime}"], capture_output=True, text=True, check=True).stdout
    generated = [write(tmp_path, make_game(random.Random(seed)).text, f"{seed}.rules") for seed in range(25)]
    environment = os.environ | {
        "RULEPROOF_CC": f"gcc -g -fsanitize={checks} -fno-sanitize-recover=all",
        "LD_PRELOAD": library.strip(),
        "ASAN_OPTIONS": "detect_leaks=0",
        "TSAN_OPTIONS": "halt_on_error=1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    files = [*POINTS, *FINDINGS, *generated, DICEBRIDGE, DREAM_SCHOOL, ROOT / "benchmarks/bridge-round.rules"]
    command = [sys.executable, "-m", "tests.explore.agreement", *files]
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (0, "")
