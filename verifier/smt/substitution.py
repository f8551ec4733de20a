"""Putting terms in the place of slots and parameters, and so getting rid of parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from verifier.smt.maker import Terms
from verifier.smt.terms import Op, T, Term, leaves_of, low, values_of

_WORK_FOR_A_VISIT = 2


class Substitution:
    """Each new term must stay in the interval of the slot or parameter that it replaces. It keeps what it has done."""

    def __init__(self, terms: Terms, values: Mapping[Term, T]) -> None:
        self._terms = terms
        self._new: dict[Any, T] = dict(values)
        self._leaves = leaves_of(values)

    def __call__(self, root: T) -> T:
        new, leaves = self._new, self._leaves
        if isinstance(root, int) or not root.leaves & leaves:
            return root
        waiting = [root]
        while waiting:
            term = waiting[-1]
            if term in new:
                waiting.pop()
                continue
            args, is_choice = term.args, term.op is Op.IF or term.op is Op.SELECT
            if is_choice:
                # Where the choice is settled, the other options are never looked at.
                index: Any = args[0]
                if index.leaves & leaves and index not in new:
                    waiting.append(index)
                    continue
                if is_choice := isinstance(at := new.get(index), int):
                    assert isinstance(at, int)
                    args = (args[2 - at if term.op is Op.IF else 1 + at - low(index)],)
            if missing := [arg for arg in args if isinstance(arg, Term) and arg.leaves & leaves and arg not in new]:
                waiting += missing
                continue
            self._terms.budget.spend(_WORK_FOR_A_VISIT + len(args) // 4)
            changed = tuple([new.get(arg, arg) for arg in args])
            new[term] = changed[0] if is_choice else term if changed == args else self.remade(term, changed)
        return new[root]

    def remade(self, term: Term, args: Sequence[T]) -> T:
        return self._terms.remake(term, args)


def substitute(terms: Terms, roots: Iterable[T], values: Mapping[Term, T]) -> list[T]:
    return list(map(Substitution(terms, values), roots))


def instances(terms: Terms, roots: Sequence[T], parameters: Iterable[T]) -> list[list[T]]:
    """The terms for each choice of values for some parameters, in order."""
    rows = [list(roots)]
    for parameter in parameters:
        if isinstance(parameter, Term):
            rows = [substitute(terms, row, {parameter: at}) for row in rows for at in values_of(parameter)]
    return rows


def for_some(terms: Terms, condition: T, parameters: Sequence[T]) -> T:
    """Whether a condition holds for some values of these parameters."""
    own = [parameter for parameter in parameters if isinstance(parameter, Term)]
    if isinstance(condition, int) or not condition.leaves & (leaves := leaves_of(own)):
        return condition
    parts: Sequence[Any] = condition.args if condition.op is Op.AND else (condition,)
    varying = terms.all(part for part in parts if part.leaves & leaves)
    cases = dict.fromkeys(row[0] for row in instances(terms, [varying], own[:1]))
    some = terms.any_merged(for_some(terms, case, own[1:]) for case in cases)
    return terms.and_(some, *(part for part in parts if not part.leaves & leaves))
