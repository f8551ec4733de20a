"""Finding a compiler, doing without one, and the cache."""

import importlib.util
import json
import os

import pytest

import verifier
from tests.explore.agreement import agree
from tests.support import ROOT, one_in, ruleproof, small
from verifier.native import compiler
from verifier.native.compiler import Unavailable
from verifier.syntax.grammar import grammar
from verifier.system import cache as system_cache

BRIDGE = ROOT / "benchmarks/bridge-round.rules"
NOT_SMALL = ("explore", BRIDGE, "--set", "supply_size=4", "--format", "json")
POSITIONS = 20_141


@pytest.fixture
def cache(tmp_path, monkeypatch):
    grammar()  # The parser is to stay out of this cache.
    monkeypatch.setattr(system_cache, "folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def script(folder, name, text):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Counts the calls of the compiler."""
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv("RULEPROOF_CC", str(script(tmp_path, "counting", f'echo >> {log}; exec cc "$@"')))
    return lambda: len(log.read_text())


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine with no compiler at all."""
    monkeypatch.delenv("RULEPROOF_CC", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    real = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *rest: None if name == "ziglang" else real(name, *rest)
    )


def answer(number):
    return compiler.compiled(f'#include "model.h"\nEXPORT int answer(void) {{ return {number}; }}').answer()


def counts_with_one_line(expected):
    run = ruleproof(*NOT_SMALL)
    assert (run.code, json.loads(run.out)["positions"]) == (0, POSITIONS)
    (line,) = run.err.splitlines()
    assert expected in line
    assert "ruleproof[fast]" in line


def test_without_a_compiler_the_interpreter_answers_and_one_line_says_how_to_get_one(bare):
    counts_with_one_line("no C compiler was found")
    assert not verifier.check(BRIDGE, settings={"supply_size": 4}, engine="search").undecided


@pytest.mark.parametrize(
    ("behaviour", "expected"),
    one_in(
        4,
        [
            ("echo 'cc: fatal error: out of luck' >&2; exit 1", "out of luck"),
            ("kill -9 $$", "exit -9"),
            ("exit 0", "No such file"),
            ('for last; do :; done; echo junk > "$last"', "failed"),
        ],
    ),
)
def test_a_failing_compiler(tmp_path, bare, cache, behaviour, expected):
    script(tmp_path, "cc", behaviour)
    counts_with_one_line(expected)


def test_the_next_compiler_is_tried_after_one_fails(tmp_path, cache, monkeypatch):
    monkeypatch.delenv("RULEPROOF_CC", raising=False)
    script(tmp_path, "cc", "exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert answer(1) == 1


def test_a_named_compiler_is_the_only_one_tried(monkeypatch):
    for name in ("none", "no-such-compiler", "'"):
        monkeypatch.setenv("RULEPROOF_CC", name)
        with pytest.raises(Unavailable, match="RULEPROOF_CC"):
            answer(1)


@pytest.mark.slow
def test_the_ziglang_wheel_serves_where_the_system_has_no_compiler(tmp_path, cache, monkeypatch):
    monkeypatch.delenv("RULEPROOF_CC", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    run = ruleproof(*NOT_SMALL)
    assert (json.loads(run.out)["positions"], run.err) == (POSITIONS, "")
    for path in ROOT.glob("examples/findings/*.rules"):
        assert agree(verifier.load(path), 30_000)


def test_a_small_game_calls_no_compiler(calls):
    assert ruleproof("check", ROOT / "examples/tic-tac-toe.rules", "--jobs", "1").code == 0
    assert ruleproof("explore", BRIDGE).code == 0
    assert calls() == 0


def test_a_game_that_cannot_be_compiled_is_interpreted(tmp_path):
    text = f"""
        state count: 0..{10**25} = 0
        start play
        phase play:
          move up by 1 when count < 7000: count += 1
          move stop by 1 when count == 7000: end with no winner
        """
    run = ruleproof("explore", small(tmp_path, text))
    assert "7,002 positions" in run.out
    assert "the numbers in `count` can grow too large" in run.err


def test_the_cache_spares_the_compiler(cache, calls):
    assert [answer(1), answer(1), answer(2), answer(1), calls()] == [1, 1, 2, 1, 2]


def test_a_cache_that_cannot_be_made(cache):
    cache.write_text("a file is in the way")
    assert answer(4) == 4
