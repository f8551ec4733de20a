"""What terms are worth after a step, written so that Z3 sees how little the step changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_

from verifier.smt.maker import SHORT, Terms
from verifier.smt.substitution import Substitution
from verifier.smt.terms import Op, T, Term, bits_in, high, inside, leaves_of, low, mask_of, parameters_in, values_of

_DEEPEST = 60
_LONG_SUM = 40
"""Changed parts. Z3 does as well with fewer as they stand."""
_MOST_CASES = 1_500
_SHARE_OF_CASES = 4
"""A part of a sum goes into cases if it counts in at most one of so many."""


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
        changes = [(factor, self._change(old, new)) for factor, old, new in parts if old != new]
        return terms.add(term, sum_by_cases(terms, changes))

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


def sum_by_cases(terms: Terms, parts: Sequence[tuple[int, T]]) -> T:
    """A sum with factors, as a choice by a parameter if each value of that leaves most parts 0.

    A step that puts a stone on some square changes one of 121 places. Z3 is slow to see that in a sum over them all.
    """
    parameters = parameters_in(term for _, term in parts) if len(parts) > _LONG_SUM else []
    few = [each for each in parameters if len(values_of(each)) <= _MOST_CASES]
    for parameter in sorted(few, key=lambda each: -len(values_of(each)))[:2]:
        values, counting = values_of(parameter), _Counting(terms, parameter)
        cases: list[list[tuple[int, T]]] = [[] for _ in values]
        others = []
        for factor, term in parts:
            if (mask := counting.values(term)).bit_count() * _SHARE_OF_CASES > len(values):
                others.append((factor, term))
            else:
                for at in bits_in(mask):
                    cases[at].append((factor, term))
        if 2 * len(others) < len(parts):
            given = (Substitution(terms, {parameter: value}) for value in values)
            options = [terms.linear((k, put(term)) for k, term in own) for put, own in zip(given, cases, strict=True)]
            return terms.linear([(1, _choice_of_sums(terms, parameter, options)), *others])
    return terms.linear(parts)


def _choice_of_sums(terms: Terms, index: Term, options: Sequence[T]) -> T:
    """As a sum of choices, if the options have the same factors. Arithmetic then sees a few numbers, and no cases."""
    sums = [each for each in options if isinstance(each, Term) and each.op is Op.SUM]
    rows = [sorted(zip(each.data[1:], each.args, strict=True), key=lambda part: part[0]) for each in sums]
    if len(sums) < len(options) or len({(each.data[0], *sorted(each.data[1:])) for each in sums}) > 1:
        return terms.select(index, options, index.low)
    columns = zip(*rows, strict=True)
    parts = ((own[0][0], terms.select(index, [term for _, term in own], index.low)) for own in columns)
    return terms.linear(parts, sums[0].data[0])


class _Counting:
    """For which values of a parameter a term might be other than 0, going by its form."""

    def __init__(self, terms: Terms, parameter: Term) -> None:
        self._terms, self._parameter = terms, parameter
        self._every = (1 << len(values_of(parameter))) - 1
        self._known: dict[Term, int] = {}

    def values(self, term: T, depth: int = 0) -> int:
        """A bit for each, from the lowest."""
        if isinstance(term, int) or not term.leaves & self._parameter.leaves or depth > _DEEPEST:
            return 0 if term == 0 else self._every
        if term not in self._known:
            self._terms.budget.spend(1 + len(term.args) // 4)
            self._known[term] = self._by_form(term, depth)
        return self._known[term]

    def _by_form(self, term: Term, depth: int) -> int:
        if term.test and term.test[0] is self._parameter:
            return term.test[1]
        if term.op is Op.SELECT and term.args[0] is self._parameter:
            return mask_of(option != 0 for option in term.args[1:])
        inner = (self.values(arg, depth + 1) for arg in term.args)
        if term.op is Op.AND:
            return reduce(and_, inner)
        if term.op is Op.OR or (term.op is Op.SUM and term.data[0] == 0):
            return reduce(or_, inner)
        if term.op is Op.IF:
            condition, then, otherwise = inner
            return condition & then | self.values(self._terms.not_(term.args[0]), depth + 1) & otherwise
        if term.op is Op.SELECT:
            return reduce(or_, list(inner)[1:])
        return self._every
