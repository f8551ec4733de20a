"""Putting terms in the place of slots and parameters, and so getting rid of parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from verifier.smt.maker import SHORT, Terms
from verifier.smt.terms import Op, T, Term, high, inside, leaves_of, low, values_of

_WORK_FOR_A_VISIT = 2
_DEEPEST = 60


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


class StepChange(Substitution):
    """What terms are worth after a step. A long sum becomes itself plus what the step changes in it.

    Z3 then sees at once that most of the sum stays as it is, where it would otherwise count both sums in every way.
    """

    def __init__(self, terms: Terms, values: Mapping[Term, T]) -> None:
        super().__init__(terms, values)
        self._values = values
        self._touched: dict[tuple[T, Term], T] = {}
        self._staying: dict[tuple[T, T, int], bool] = {}

    def remade(self, term: Term, args: Sequence[T]) -> T:
        terms = self._terms
        if term.op is not Op.SUM or len(args) <= SHORT or all(isinstance(new, int) for new in args):
            remade = terms.remake(term, args)
            # Such a sum has a wider interval than it had, and so may its quotient. What was a condition must stay one.
            return terms.narrow(remade, 0, 1) if (term.low, term.high) == (0, 1) else remade
        parts = zip(term.data[1:], term.args, args, strict=True)
        change = terms.linear((factor, self._change(old, new)) for factor, old, new in parts if old != new)
        return terms.add(term, change)

    def _change(self, old: T, new: T) -> T:
        terms = self._terms
        if (low(old), high(old)) == (0, 1) and 0 <= low(new) <= high(new) <= 1:
            # A count that can only fall, or only rise, then has an interval that shows it.
            for value in (0, 1):
                if self._stays(new, old, value):
                    differs = terms.and_(new, terms.not_(old)) if value else terms.and_(old, terms.not_(new))
                    return differs if value else terms.multiply(-1, differs)
        difference = terms.subtract(new, old)
        leaves = [] if isinstance(old, Term) and old.op is Op.SUM else inside([old], self._leaves)
        touched = [self._is_touched(self._values[leaf], leaf) for leaf in leaves if leaf in self._values]
        return terms.if_(terms.any(touched), difference, 0) if touched else difference

    def _stays(self, new: T, old: T, value: int, depth: int = 0) -> bool:
        """Whether it is plain from its form that a condition has this value wherever the old one has."""
        if isinstance(new, int) or new is old:
            return new is old or new == value
        if not new.leaves & leaves_of([old]) or depth > _DEEPEST:
            return False
        if (key := (new, old, value)) not in self._staying:
            self._terms.budget.spend(1 + len(new.args) // 8)
            stays = False
            if new.op is Op.NOT:
                stays = self._stays(new.args[0], self._terms.not_(old), 1 - value, depth + 1)
            elif new.op in (Op.IF, Op.SELECT, Op.AND, Op.OR):
                parts = dict.fromkeys(new.args[new.op in (Op.IF, Op.SELECT) :])
                one_will_do = new.op is (Op.OR if value else Op.AND)
                stays = (any if one_will_do else all)(self._stays(part, old, value, depth + 1) for part in parts)
            self._staying[key] = stays
        return self._staying[key]

    def _is_touched(self, new: T, old: Term, depth: int = 0) -> T:
        """A condition without which the new content of a slot is the old."""
        terms = self._terms
        if new is old or isinstance(new, int) or not new.leaves & old.leaves or depth > _DEEPEST:
            return int(new is not old)
        if (new, old) not in self._touched:
            touched: T = 1
            others = [arg for arg in new.args if arg is not old]
            if new.op in (Op.IF, Op.SELECT):
                options = [self._is_touched(option, old, depth + 1) for option in new.args[1:]]
                touched = terms.remake(new, [new.args[0], *options])
            elif new.op is Op.NARROW and new.low <= old.low and old.high <= new.high:
                touched = self._is_touched(new.args[0], old, depth + 1)
            elif new.op is Op.SUM and old in new.args:
                touched = terms.not_(terms.equal(terms.subtract(new, old), 0))
            elif new.op in (Op.AND, Op.OR) and old in new.args:
                touched = terms.any(others) if new.op is Op.OR else terms.not_(terms.all(others))
            self._touched[new, old] = touched
        return self._touched[new, old]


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
