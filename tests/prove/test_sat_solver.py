"""The SAT solver reads terms as they are meant, and what it keeps from one question never changes another's answer."""

import itertools
import os
import signal
import threading

import pytest

from tests.prove.against_search import by_clauses
from tests.smt.test_terms import ROWS, sample
from verifier.prove.portfolio import Portfolio
from verifier.prove.sat_solver import SatSolver
from verifier.smt.budget import SECOND, Budget
from verifier.smt.clauses import estimate, parts_to_write
from verifier.smt.maker import Terms

PLENTY = 10**8


def short(made):
    return [(term, value) for term, value in made if sum(map(estimate, parts_to_write([term], ()))) < 5_000]


@pytest.mark.parametrize("seed", range(20))
def test_each_term_can_have_its_value_and_no_other(seed):
    formulas, made, rows = sample(seed)
    terms, solver, made = formulas.terms, SatSolver(Budget(100)), short(made)
    for row in rows[:6]:
        moment = terms.all(map(terms.equal, formulas.slots, row))
        right = terms.all(terms.equal(term, value(row)) for term, value in made)
        assert solver.check([moment, right], PLENTY) == "sat"
        assert tuple(solver.model(formulas.slots).values()) == row
        assert solver.check([moment, terms.not_(right)], PLENTY) == "unsat"


@pytest.mark.parametrize("seed", range(10))
def test_answers_models_and_cores_are_right_in_a_run_of_questions(seed):
    formulas, _, _ = sample(seed)
    truths, dice, solver, answers = short(formulas.truths), formulas.dice, Portfolio(Budget(100)), set()
    with by_clauses():
        for _ in range(12):
            required, *offered = dice.choices(truths, k=5)
            solver.begin(dice.choice([None, "a kind"]))
            solver.require(required[0])
            for term, _ in offered:
                solver.offer(term)
            answers.add(answer := solver.check(SECOND))
            if answer == "sat":
                row = tuple(solver.model().get(slot, slot.low) for slot in formulas.slots)
                assert all(value(row) for _, value in (required, *offered))
            else:
                needed = [required, *(offered[at] for at in solver.core())]
                assert not any(all(value(row) for _, value in needed) for row in ROWS)
    assert "unknown" not in answers


def pigeons(terms, count):
    """That so many each have a hole of their own, of which there is one fewer."""
    holes = [terms.slot(number, 1, count - 1) for number in range(count)]
    return terms.all(terms.not_(terms.equal(a, b)) for a, b in itertools.combinations(holes, 2))


def test_a_question_that_is_asked_again_goes_on_where_it_stopped():
    solver, question, answers = Portfolio(Budget()), pigeons(Terms(), 8), []
    with by_clauses():
        while "unsat" not in answers and len(answers) < 300:
            solver.begin()
            solver.require(question)
            answers.append(solver.check(1_000))
    assert answers[0] == "unknown" and answers[-1] == "unsat"


def test_every_run_takes_the_same_work():
    def work():
        solver = SatSolver(budget := Budget())
        assert solver.check([pigeons(Terms(), 7)], PLENTY) == "unsat"
        return budget.spent

    assert work() == work() > 0


def test_ctrl_c_stops_it():
    solver, question = SatSolver(Budget(10**6)), pigeons(Terms(), 20)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solver.check([question], 2**40)
