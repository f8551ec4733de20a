"""What the contents of slots come to where a condition holds, such as that a step ends the game."""

from __future__ import annotations

from verifier.smt.maker import Terms
from verifier.smt.terms import Op, T, Term, conjuncts

_DEEPEST = 8


class Assuming:
    """Gives terms that equal the given ones wherever the condition holds. It looks only at the choices at their top."""

    def __init__(self, terms: Terms, condition: T) -> None:
        self._terms, self._condition = terms, condition
        self._known: dict[T, T] = {part: int(holds) for part, holds in conjuncts(condition) if isinstance(part, Term)}
        self._done: dict[Term, T] = {}
        self._cases: dict[T, Assuming] = {}

    def __call__(self, term: T, depth: int = 0) -> T:
        if isinstance(term, int) or depth > _DEEPEST:
            return term
        if term in self._known:
            return self._known[term]
        if term.op not in (Op.IF, Op.SELECT, Op.AND, Op.OR, Op.NOT):
            return term
        if term not in self._done:
            self._terms.budget.spend(1 + len(term.args) // 8)
            args = self._case_by_case(term, depth) or tuple(self(arg, depth + 1) for arg in term.args)
            self._done[term] = term if args == term.args else self._terms.remake(term, args)
        return self._done[term]

    def _case_by_case(self, term: Term, depth: int) -> tuple[T, ...] | None:
        """Where the condition is a choice by the same index, each option may assume its own."""
        condition = self._condition
        if not (isinstance(condition, Term) and condition.op is term.op and term.op in (Op.IF, Op.SELECT)):
            return None
        if condition.args[0] is not term.args[0]:
            return None
        for case in condition.args[1:]:
            if case not in self._cases:
                self._cases[case] = Assuming(self._terms, case)
        pairs = zip(condition.args[1:], term.args[1:], strict=True)
        return (term.args[0], *(self._cases[case](option, depth + 1) for case, option in pairs))
