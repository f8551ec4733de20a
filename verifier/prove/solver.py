"""Z3, spoken to in SMT-LIB. Its work is measured by its own counts, never in time, so every run gives the same answers.

All options are set on our own solver objects. A `set-option` in SMT-LIB would change them for the whole process, which
may belong to a program that uses Z3 itself.
"""

from __future__ import annotations

import contextlib
import re
import subprocess
import sys
import time
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Literal

import z3

from verifier.errors import InternalError
from verifier.prove import horn
from verifier.smt.budget import SECOND, Budget, OutOfBudget
from verifier.smt.smtlib import Formula, SmtLib, is_a_truth, name_of
from verifier.smt.terms import Op, T, Term
from verifier.system import memory, programs

Answer = Literal["sat", "unsat", "unknown"]

_SLOTS_AT_ONCE = 32
BACKSTOP_SECONDS: float = 60
"""For the rare work that `rlimit` does not count."""
_SECONDS_BETWEEN_LOOKS = 0.02
_NO_TIMEOUT = 2**32 - 1
_SIMPLEX, _NONLINEAR = 2, 6
"""Z3's theories of arithmetic. The first is about twice as quick on these formulas, and the second can multiply."""
_BRANCHES_FOR_A_CUT = 50
_RLIMIT_FOR_A_UNIT = {_SIMPLEX: 20, _NONLINEAR: 5}
_SPACER_RLIMIT_FOR_A_UNIT = 3
_UNITS_FOR_ONE = {
    "arith-assert-lower": 0.3,
    "arith-assert-upper": 0.15,
    "arith-bound-prop": 1.5,
    "arith-row-summations": 0.1,
    "minimized-lits": 1,
    "mk-bool-var": 1,
    "propagations": 0.06,
}
"""Of each of these counts of Z3's. They were fitted to the times of 20,000 questions on 37 games."""
_COUNT = re.compile(r":([\w-]+)\s+(\d+)")
_WORK_FOR_A_QUESTION = SECOND // 1_200
_WORK_TO_START_SPACER = SECOND // 5
_CHARACTERS_FOR_A_UNIT = 25
_CHARACTERS_FOR_A_UNIT_OF_A_MODEL = 170
_LONG_QUESTION = 1_500_000
"""Characters. Each step of Z3's takes twice as long on such a question, which no longer fits the processor's cache."""


class Solver:
    """One question at a time: `begin`, then any number of `require`, `offer` and `check`."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.smtlib = budget, SmtLib(budget)
        self.stopped_by_clock = False
        """Whether some question was given up after `BACKSTOP_SECONDS`, so that a faster machine may prove more."""
        self.thread = ThreadPoolExecutor(1)
        """In which questions are answered. To start a new one for each would take longer than most answers do."""
        self._context = z3.Context()
        self._z3: Any = None
        self._solvers: dict[int, Any] = {}
        self._asserted: list[Any] = []
        self._parsed: dict[T, tuple[Formula, Any]] = {}
        self._switches: list[Any] = []
        self._offered = self._characters = self.session = 0
        self._leaves: dict[Term, None] = {}
        self._as_digits: dict[tuple[int, int], Any] = {}
        self._counts: dict[Any, dict[str, int]] = {}
        self._counted = self._rlimit = 0

    def begin(self, kind: Hashable = None) -> int:
        """Gives the number of the question, which is `session` until the next begins. Those of a `kind` are alike."""
        self.session += 1
        self._offered, self._characters, self._leaves = 0, 0, {}
        self._asserted = []
        with _translated_errors():
            self._use(_SIMPLEX)
        return self.session

    def _use(self, arithmetic: int) -> None:
        """Moves the question to the solver that has this theory of arithmetic."""
        if self._z3 is not None:
            self._z3.pop()
        if arithmetic not in self._solvers:
            own = self._solvers[arithmetic] = z3.SimpleSolver(self._context)
            # Without `ctrl_c`, Z3 leaves the signal to Python, and does not pass it off as an `unknown`.
            own.set("arith.solver", arithmetic, unsat_core=True, ctrl_c=False, timeout=_NO_TIMEOUT)
            own.set("arith.propagate_eqs", False)  # No other theory could use them.
            if arithmetic == _SIMPLEX:
                # Each cut has larger numbers than the last, and no count shows the time that those take.
                own.set("arith.branch_cut_ratio", _BRANCHES_FOR_A_CUT)
        if self._z3 is not self._solvers[arithmetic]:
            self._z3, self._rlimit = self._solvers[arithmetic], 0
        self._z3.push()
        for formula in self._asserted:
            z3.Z3_solver_assert(self._context.ref(), self._z3.solver, formula.ast)

    def _assert(self, formula: Any) -> None:
        self._asserted.append(formula)
        z3.Z3_solver_assert(self._context.ref(), self._z3.solver, formula.ast)

    def _formula(self, term: T) -> Any:
        if term not in self._parsed:
            formula = self.smtlib.formula(term)
            (parsed,) = z3.parse_smt2_string(f"{formula.declarations}(assert {formula.text})", ctx=self._context)
            self._parsed[term] = (formula, parsed)
        formula, parsed = self._parsed[term]
        self._leaves |= dict.fromkeys(formula.leaves)
        self._characters += len(formula.text)
        self.budget.spend(10 + len(formula.text) // _CHARACTERS_FOR_A_UNIT)
        if not formula.is_linear and self._z3 is self._solvers[_SIMPLEX]:
            self._use(_NONLINEAR)
        return parsed

    def require(self, term: T) -> None:
        with _translated_errors():
            self._assert(self._formula(term))

    def offer(self, term: T) -> int:
        """Adds a hypothesis that an unsat core can name. They are numbered from 0."""
        context, number = self._context.ref(), self._offered
        with _translated_errors():
            if number == len(self._switches):
                self._switches.append(z3.Bool(f"h{number}", self._context))
            formula = self._formula(term)
            self._assert(z3.BoolRef(z3.Z3_mk_implies(context, self._switches[number].ast, formula.ast), self._context))
        self._offered += 1
        return number

    def check(self, work: float, only: Sequence[int] | None = None) -> Answer:
        """It gives up after so much work, before scaling."""
        self.budget.spend(_WORK_FOR_A_QUESTION)
        numbers = range(self._offered) if only is None else only
        rate = _RLIMIT_FOR_A_UNIT[_SIMPLEX if self._z3 is self._solvers[_SIMPLEX] else _NONLINEAR]
        work, left = work * self.budget.scale, self.budget.left + 1
        rlimit = min(int(min(work, left) * rate) + 1, _NO_TIMEOUT)
        with _translated_errors():
            if rlimit != self._rlimit:
                self._z3.set(rlimit=rlimit)
                self._rlimit = rlimit
            answer = self._supervised_check([self._switches[number].ast for number in numbers])
            if answer == z3.Z3_L_UNDEF and "memory" in self._z3.reason_unknown():
                raise MemoryError
            used = int(self._work_done(rate) * min(1 + self._characters / _LONG_QUESTION, 3))
        if answer == z3.Z3_L_UNDEF:
            self.budget.spend(used + 1 if work < left else max(used, left))
            return "unknown"
        self.budget.spent += used  # The answer has been paid for, so it is not thrown away.
        return "sat" if answer == z3.Z3_L_TRUE else "unsat"

    def _work_done(self, rate: int) -> int:
        """Since it was last asked. `rlimit` alone is off by ten times either way, so other counts have a part."""
        counts = {name: int(count) for name, count in _COUNT.findall(repr(self._z3.statistics()))}
        before, self._counts[self._z3] = self._counts.get(self._z3, {}), counts
        rlimit, self._counted = (counts["rlimit-count"] - self._counted) % 2**32, counts["rlimit-count"]
        if self._z3 is not self._solvers[_SIMPLEX]:
            return rlimit // rate
        others = (max(counts.get(name, 0) - before.get(name, 0), 0) * units for name, units in _UNITS_FOR_ONE.items())
        return rlimit // (8 * rate) + int(sum(others))

    def _supervised_check(self, assumed: Sequence[Any]) -> int:
        """Z3 works in another thread. This one stops it at Ctrl-C, when memory runs short, and by the clock.

        Z3's own timeout would not do: its reason for giving up is then `canceled`, just as when `rlimit` is used up.
        """
        array, deadline = (z3.Ast * len(assumed))(*assumed), time.monotonic() + self._backstop
        answer: Future[int] = Future()

        def work() -> None:
            try:
                if answer.set_running_or_notify_cancel():
                    context, solver = self._context.ref(), self._z3.solver
                    answer.set_result(z3.Z3_solver_check_assumptions(context, solver, len(array), array))
            except Exception as error:
                answer.set_exception(error)

        try:
            self.thread.submit(work)
            while not wait([answer], _SECONDS_BETWEEN_LOOKS).done:
                memory.check()
                if time.monotonic() > deadline:
                    raise self._out_of_time()
        finally:
            while not (answer.cancel() or answer.done()):
                self._z3.interrupt()
                wait([answer], _SECONDS_BETWEEN_LOOKS)
        return answer.result()

    @property
    def _backstop(self) -> float:
        return BACKSTOP_SECONDS * max(self.budget.scale, 1)

    def _out_of_time(self) -> OutOfBudget:
        self.stopped_by_clock = True
        return OutOfBudget("Z3 did not finish")

    def core(self) -> list[int]:
        with _translated_errors():
            return sorted(map(int, re.findall(r"\bh(\d+)", self._z3.unsat_core().sexpr())))

    def model(self) -> dict[Term, int]:
        """A value for each slot, parameter and unknown in the question."""
        values: dict[Term, int] = {}
        runs: dict[int, Sequence[int]] = {}
        bits = max((max(-leaf.low, leaf.high) for leaf in self._leaves if leaf.op is Op.SLOT), default=0).bit_length()
        bits = 10 if bits < 8 else 24 if bits < 22 else 66
        with _translated_errors():
            model = self._z3.model()
            for leaf in self._leaves:
                if leaf.op is Op.SLOT:
                    run, at = divmod(leaf.data, _SLOTS_AT_ONCE)
                    value = (runs.get(run) or runs.setdefault(run, self._slots(model, run, bits)))[at]
                elif is_a_truth(leaf):
                    value = int(z3.is_true(model.eval(z3.Bool(name_of(leaf), self._context), True)))
                else:
                    value = model.eval(z3.Int(name_of(leaf), self._context), True).as_long()
                values[leaf] = min(max(value, leaf.low), leaf.high)
        self.budget.spent += 20 + len(values) // 2 + 20 * len(runs)
        self.budget.spent += self._characters // _CHARACTERS_FOR_A_UNIT_OF_A_MODEL
        return values

    def _slots(self, model: Any, run: int, bits: int) -> Sequence[int]:
        """Z3 works out one number that has them as its digits. That is several times as quick as asking for each."""
        middle = 2 ** (bits - 1)
        if (run, bits) not in self._as_digits:
            names = (f"s{run * _SLOTS_AT_ONCE + at}" for at in range(_SLOTS_AT_ONCE))
            digits = ((z3.Int(name, self._context) + middle) * 2 ** (bits * at) for at, name in enumerate(names))
            self._as_digits[run, bits] = z3.Sum(*digits)
        number = model.eval(self._as_digits[run, bits], True).as_long()
        return [(number >> bits * at) % 2**bits - middle for at in range(_SLOTS_AT_ONCE)]

    def horn(self, clauses: str, work: int) -> str:
        """Definitions of the predicates that make the clauses true, or nothing if Spacer finds none."""
        work = min(int(work * self.budget.scale), self.budget.left // 2)
        self.budget.spend(_WORK_TO_START_SPACER + work + len(clauses) // _CHARACTERS_FOR_A_UNIT)
        rlimit, megabytes = work * _SPACER_RLIMIT_FOR_A_UNIT + 1, memory.left() // memory.MB + 1
        command = [sys.executable, "-P", horn.__file__, str(min(rlimit, _NO_TIMEOUT)), str(megabytes)]
        try:
            done = programs.run(command, self._backstop / 6, clauses.encode())
        except subprocess.TimeoutExpired:
            raise self._out_of_time() from None
        except OSError:
            return ""
        if done.returncode == horn.OUT_OF_MEMORY:
            raise MemoryError
        return done.stdout.decode().strip()


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except z3.Z3Exception as error:
        if "memory" in str(error):
            raise MemoryError from None
        raise InternalError(f"Z3 refused a question: {error}") from None
