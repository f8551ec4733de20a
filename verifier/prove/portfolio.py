"""Z3, and a SAT solver for the questions that Z3 does not answer soon.

Z3 is quick to begin and good at arithmetic. The SAT solver needs every value of every number written out, but it is far
better at trying many cases, as on a board.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from verifier.prove.sat_solver import WORK_FOR_A_CLAUSE, WORK_FOR_A_TERM, SatSolver
from verifier.prove.solver import Answer, Solver
from verifier.smt.budget import SECOND, Budget
from verifier.smt.clauses import LEAVES, estimate, parts_to_write
from verifier.smt.terms import Op, T, Term

_FIRST_FOR_Z3 = SECOND // 8
_MOST_CLAUSES = 700_000
_TIMES_AS_LONG = 1.5
"""The SAT solver goes on for longer than Z3. More of its long runs end well, and none is lost."""
_MOST_KEPT = 3
_ALIKE = 0.6
_LITTLE = 0.15


class Portfolio(Solver):
    """Each of the two solvers is given a question only once it is asked."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._better_by_clauses: set[Hashable] = set()
        """The kinds of question that the SAT solver has answered after Z3 had not."""
        self._kept: list[SatSolver] = []
        self._forget(None)

    def _forget(self, kind: Hashable) -> None:
        self._kind = kind
        self._required: list[T] = []
        self._hypotheses: list[T] = []
        self._for_z3: list[tuple[bool, T]] = []
        """What Z3 has yet to get, each with whether it is required."""
        self._sat: SatSolver | None = None
        self._sizes: dict[Term, int] = {}
        """The clauses that each part of the question would take."""
        self._answered: SatSolver | None = None
        """The SAT solver, if the last answer was its own."""

    def begin(self, kind: Hashable = None) -> int:
        self._forget(kind)
        return super().begin()

    def require(self, term: T) -> None:
        self._required.append(term)
        self._for_z3.append((True, term))

    def offer(self, term: T) -> int:
        self._hypotheses.append(term)
        self._for_z3.append((False, term))
        return len(self._hypotheses) - 1

    def check(self, work: float, only: Sequence[int] | None = None) -> Answer:
        hypotheses = self._hypotheses if only is None else [self._hypotheses[at] for at in only]
        sat_first, self._answered = self._is_better_by_clauses(), None
        given: float = 0 if sat_first else min(work, _FIRST_FOR_Z3)
        if given and ((answer := self._by_z3(given, only)) != "unknown" or given == work):
            return answer
        if (to_write := self._work_to_write(hypotheses)) is not None:
            if not sat_first and to_write > 2 * given:  # Neither solver should get far more than the other.
                given += (more := min(to_write / 2, work - given))
                if (answer := self._by_z3(more, only)) != "unknown":
                    return answer
            if (answer := self._by_clauses(hypotheses, work)) != "unknown" or self._has_little_arithmetic():
                return answer
        return self._by_z3(work - given, only) if work > given else "unknown"

    def _is_better_by_clauses(self) -> bool:
        return bool(self._answered) or self._kind in self._better_by_clauses

    def _by_z3(self, work: float, only: Sequence[int] | None) -> Answer:
        for is_required, term in list(self._for_z3):
            (super().require if is_required else super().offer)(term)
            del self._for_z3[0]
        return super().check(work, only)

    def _work_to_write(self, hypotheses: Sequence[T]) -> float | None:
        """Picks the SAT solver for the question. None if that is too long for any."""
        new = parts_to_write([*self._required, *hypotheses], self._sizes)
        self._sizes |= {term: estimate(term) for term in new}
        self.budget.spend(len(new) // 2 + len(self._sizes) // 20)
        if (clauses := sum(self._sizes.values())) > _MOST_CLAUSES:
            return None
        self._sat = self._sat or next((each for each in reversed(self._kept) if self._fits(each)), None)
        missing = [size for term, size in self._sizes.items() if not (self._sat and self._sat.has(term))]
        work = WORK_FOR_A_TERM * len(missing) + WORK_FOR_A_CLAUSE * sum(missing)
        return work if clauses and work < self.budget.total / 10 else None

    def _has_little_arithmetic(self) -> bool:
        """If so, Z3 hardly ever answers what the SAT solver has not."""
        sums = (size for term, size in self._sizes.items() if term.op is Op.SUM)
        return sum(sums) < _LITTLE * sum(self._sizes.values())

    def _fits(self, sat: SatSolver) -> bool:
        """Whether it has been asked much the same, as when a claim is tried again with more work."""
        self.budget.spend(len(self._sizes) // 20)
        shared = sum(size for term, size in self._sizes.items() if sat.has(term))
        return sat.fixed <= set(self._required) and shared >= _ALIKE * sat.size

    def _by_clauses(self, hypotheses: Sequence[T], work: float) -> Answer:
        sat = self._sat = self._sat or SatSolver(self.budget, self.thread)
        self._kept = [*(each for each in self._kept if each is not sat), sat][-_MOST_KEPT:]
        if not sat.size and self._kind not in self._better_by_clauses:
            for condition in self._required:
                sat.fix(condition)
        answer = sat.check([*self._required, *hypotheses], _TIMES_AS_LONG * work * self.budget.scale)
        self._answered = None if answer == "unknown" else sat
        if answer == "unsat" and self._kind:
            self._better_by_clauses.add(self._kind)
        return answer

    def core(self) -> list[int]:
        if not self._answered:
            return super().core()
        needed = self._answered.core().difference(self._required)
        return [at for at, term in enumerate(self._hypotheses) if term in needed]

    def model(self) -> dict[Term, int]:
        if not self._answered:
            return super().model()
        return self._answered.model(term for term in self._sizes if term.op in LEAVES)
