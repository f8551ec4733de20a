"""How Z3 is stopped, and that it is left as it was found."""

import os
import signal
import threading

import pytest
import z3

import verifier
from tests.prove.budgets import budgets
from tests.support import write
from verifier.prove import solver
from verifier.smt.budget import Budget
from verifier.smt.maker import Terms
from verifier.system import memory

# That no two cubes add up to a third is more than Z3 can show.
CUBES = """
    game "Cubes"
    players 1
    state side[box: 1..3]: 1..100000 = 1
    def volume(box: 1..3) = side[box] * side[box] * side[box]
    start building
    phase building:
      move grow(box: 1..3) by 1 when side[box] < 100000: side[box] += 1
      move stop by 1: end with no winner
    never fermat: volume(1) + volume(2) == volume(3)
"""


def message(tmp_path):
    with budgets(moments=200, scale=0.03):
        (result,) = [each for each in verifier.check(write(tmp_path, CUBES), engine="z3").results if each.name]
    assert result.verdict == "undecided"
    return result.message


def test_a_verdict_says_that_the_clock_stopped_z3_only_if_it_did(tmp_path, monkeypatch):
    assert "clock" not in message(tmp_path)
    monkeypatch.setattr(solver, "BACKSTOP_SECONDS", 0)
    monkeypatch.setattr(solver, "_SECONDS_BETWEEN_LOOKS", 0)
    assert "the clock stopped Z3" in message(tmp_path)


def test_the_callers_settings_of_z3_stay_as_they_were(tmp_path):
    z3.reset_params()
    names = ("timeout", "rlimit", "ctrl_c", "unsat_core", "memory_max_size", "model")
    before = [z3.get_param(name) for name in names]
    message(tmp_path)
    assert [z3.get_param(name) for name in names] == before


@pytest.fixture
def pigeons():
    """A question that takes Z3 hours: can 20 pigeons each have one of 19 holes?"""
    terms = Terms()
    holes = [terms.slot(number, 1, 19) for number in range(20)]
    asking = solver.Solver(Budget(10**6))
    asking.begin()
    asking.require(terms.all(terms.not_(terms.equal(a, b)) for at, a in enumerate(holes) for b in holes[:at]))
    return asking


def test_ctrl_c_stops_z3_in_the_middle_of_a_question(pigeons):
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        pigeons.check(2**31)
    assert not pigeons.stopped_by_clock


def test_z3_is_stopped_when_it_has_used_up_its_memory(pigeons, monkeypatch):
    with memory.monitored(None), pytest.raises(MemoryError):
        threading.Timer(0.2, monkeypatch.setattr, (memory._Monitor, "left", lambda monitor: -1)).start()
        pigeons.check(2**31)
