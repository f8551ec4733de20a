"""One budget bounds every stage, and what is left open is handed on."""

import re
import textwrap

import verifier
from tests.prove.budgets import budgets
from tests.support import write
from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration
from verifier.checks.proving import prove
from verifier.checks.z3_results import Z3Results
from verifier.explore.monitor import Trace
from verifier.smt.budget import WORK_FOR_ONE_SIZE


def proving(tmp_path, text, scale=0.1):
    game = verifier.load(write(tmp_path, 'game "G"\nplayers 1\n' + textwrap.dedent(text)))
    effort, results = Effort("z3", proving_scale=scale), Z3Results()
    with budgets(moments=100, scale=1):
        return prove(Exploration(game, effort), results, effort, lambda _: None), results


FLOOD = """
    type Cell = 1..60
    state wet[c: Cell]: bool = false
    state poured: 0..60 = 0
    def soaked: set of Cell =
      repeat(600, s = {c for c in Cell if c == 1}, {c for c in Cell if wet[c] and (c in s or c - 1 in s)})
    start turn
    phase turn:
      move pour(c: Cell) by 1 when poured < 60:
        wet[c] = true
        poured += 1
      rule over otherwise:
        end with no winner
    never dry_and_soaked: 60 in soaked and not wet[60]
    always counted: poured >= 1 or not wet[7]
    """


def test_a_line_that_is_too_costly_is_named_and_the_rest_is_proved(tmp_path):
    _, results = proving(tmp_path, FLOOD)
    open_ = results.given["property", "dry_and_soaked"]
    assert not open_.ruled_out and "game.rules:8 is too costly to write out" in open_.why
    assert results.proof(("property", "counted")) and results.proof(("finding", "impossible"))


def test_the_budget_stops_the_writing_out_and_says_where(tmp_path):
    costly = "any((n * x + a) % 97 == (b * y) % 89 for x in 1..99 for y in 1..99)"
    steps = "".join(f"  move m{at}(a: 0..99, b: 0..99) by 1 when {costly}: n = a\n" for at in range(20))
    done, results = proving(tmp_path, f"state n: 0..99 = 0\nstart turn\nphase turn:\n{steps}", 0.005)
    assert re.search(r"the budget for this size while writing out .*game.rules:\d", results.given["finding", "gap"].why)
    assert done.prover.system.budget.spent < 0.006 * WORK_FOR_ONE_SIZE


COUNTER = """
    state n: 0..100000 open = 0
    state idle: bool = false
    start counting
    phase counting:
      move add by 1:
        n += 1
      move stop by 1:
        end with no winner
    never negative: n < 0
    never round: n == 5000
    """


def test_what_holds_within_an_open_bound_is_marked_and_is_no_proof(tmp_path):
    done, results = proving(tmp_path, COUNTER, 0.02)
    for key in (("property", "negative"), ("finding", "gap")):
        assert results.given[key].within_bounds and not results.proof(key)
    assert not results.given["property", "round"].within_bounds and not done.proofs


def test_the_obstacle_is_a_target_and_z3_takes_the_last_steps_to_it(tmp_path):
    done, results = proving(tmp_path, COUNTER, 0.03)
    obstacle = results.given["property", "round"].obstacle
    (place,) = obstacle.places
    assert 4990 <= obstacle.moment[place] <= 5000

    machine = done.prover.solved.machine
    trace = Trace(None, (), machine.start())
    while trace.moment[place] < 4995:
        choice = machine.menu(trace.moment).moves[:1]
        done.prover.system.budget.extend(10_000)
        trace = Trace(trace, choice, machine.apply(trace.moment, choice))
    done.seek([trace], [("property", "round")])
    assert len(done.prover.solved.watches[1].witnesses[0].trace.route()) == 5001
