"""The SAT solver CaDiCaL. Its work is measured by its own counts, so every run gives the same answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from pysat.solvers import Cadical195

from verifier.prove.solver import Answer
from verifier.smt.budget import Budget
from verifier.smt.clauses import Clauses, estimate, parts_to_write
from verifier.smt.terms import T, Term
from verifier.system import memory

_FIRST_CONFLICTS, _MOST_CONFLICTS = 200, 6_400
"""In one call. It cannot be stopped, so the budget and Ctrl-C take effect only between two."""
_UNITS_FOR_ONE = {"conflicts": 8, "propagations": 0.035}
WORK_FOR_A_TERM = 2
WORK_FOR_A_CLAUSE = 0.6


class SatSolver:
    """It keeps what it has written out and learned for later questions. Each must include what is `fixed`."""

    def __init__(self, budget: Budget, thread: ThreadPoolExecutor | None = None) -> None:
        """It works in that `thread`. In the main one, PySAT would catch Ctrl-C and leave the solver broken."""
        self._budget, self._clauses, self._cadical = budget, Clauses(), Cadical195()
        self._thread = thread or ThreadPoolExecutor(1)
        self._cadical.configure({"phase": 0})  # Low numbers make moments that look more like those of play.
        self.fixed: set[T] = set()
        self.size = 0
        """In clauses, as `estimate` counts them."""
        self._switches: dict[T, int] = {}
        self._counted = 0

    def has(self, term: Term) -> bool:
        return term in self._clauses.numbers

    def _write(self, condition: T, *unless: int) -> None:
        clauses = self._clauses
        parts = parts_to_write([condition], clauses.numbers)
        clauses.write(parts)
        new, clauses.new = [*clauses.new, [clauses.literal(condition), *unless]], []
        self._cadical.append_formula(new)
        self.size += sum(map(estimate, parts))
        self._budget.spent += int(WORK_FOR_A_TERM * len(parts) + WORK_FOR_A_CLAUSE * len(new))

    def fix(self, condition: T) -> None:
        """That makes it quicker than to assume the condition in each question."""
        if condition not in self.fixed:
            self.fixed.add(condition)
            self._write(condition)

    def check(self, conditions: Sequence[T], work: float) -> Answer:
        """It gives up after about so much work. The end of a share does not stop it."""
        for term in conditions:
            if term not in self._switches and term not in self.fixed:
                self._switches[term] = self._clauses.variable()
                self._write(term, -self._switches[term])
        assumed = [self._switches[term] for term in dict.fromkeys(conditions) if term not in self.fixed]
        conflicts, last = _FIRST_CONFLICTS, self._budget.spent + work
        while self._budget.spent < last and not self._budget.is_used_up:
            memory.check()
            self._cadical.conf_budget(conflicts)
            is_met = self._solved(assumed)
            self._pay()
            if is_met is not None:
                return "sat" if is_met else "unsat"
            conflicts = min(2 * conflicts, _MOST_CONFLICTS)
        self._budget.spend(1)
        return "unknown"

    def _solved(self, assumed: Sequence[int]) -> bool | None:
        answer: Future[bool | None] = self._thread.submit(self._cadical.solve_limited, assumed)
        try:
            return answer.result()
        finally:
            wait([answer])  # After Ctrl-C too, so that nothing else touches the solver while it works.

    def _pay(self) -> None:
        counts = self._cadical.accum_stats()
        before, self._counted = self._counted, int(sum(counts[name] * units for name, units in _UNITS_FOR_ONE.items()))
        self._budget.spent += self._counted - before + 100

    def core(self) -> set[T]:
        """After `unsat`: conditions that are enough for that."""
        failed = set(self._cadical.get_core() or ())
        return self.fixed | {term for term, switch in self._switches.items() if switch in failed}

    def model(self, leaves: Iterable[Term]) -> dict[Term, int]:
        """After `sat`: a value for each of these slots, parameters and unknowns that it has."""
        true = set(self._cadical.get_model())
        self._budget.spent += len(true) // 20
        numbers = ((leaf, self._clauses.numbers[leaf]) for leaf in leaves if self.has(leaf))
        return {leaf: values[sum(each in true for each in reached[1:-1])] for leaf, (values, reached) in numbers}
