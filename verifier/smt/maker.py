"""Makes terms, in the simplest form that it knows.

Whatever depends on just one term with few values becomes a table over that term, or a test for some of its values. A
test of a choice becomes a choice of tests. So most formulas need no arithmetic, and equal ones are seen to be equal.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from verifier.kernel import LARGEST, Unsupported
from verifier.smt.budget import Budget
from verifier.smt.terms import (
    FIRST_SLOT_BIT,
    UNKNOWN_BIT,
    Op,
    T,
    Term,
    conjuncts,
    high,
    low,
    mask_of,
    number_of,
    table_of,
    values_of,
)

_MOST_TESTED = 20_000
"""A term with up to so many values is tested by a bit for each."""
_MOST_TABULATED = 130
"""Arithmetic on a term with up to so many values becomes a table."""
_DEEPEST_CHOICE = 8
"""A test is moved into choices that are nested up to so deeply."""
SHORT = 4
"""A sum, `and` or `or` of up to this many parts is merged into one that uses it."""
_WORK_FOR_A_TERM = 5


class Terms:
    """Those of two makers do not mix."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.budget = budget or Budget()
        self._made: dict[tuple[Op, tuple[T, ...], Any], Term] = {}
        self._tests: dict[tuple[Term, int], T] = {}

    def __len__(self) -> int:
        return len(self._made)

    def _make(self, op: Op, args: tuple[T, ...], data: Any, least: int, most: int, leaves: int = 0) -> T:
        if least == most:
            return least
        term = self._made.get(key := (op, args, data))
        self.budget.spend(len(args) // 2 + (_WORK_FOR_A_TERM if term is None else 1))
        if term is None:
            if least < -LARGEST or most > LARGEST:
                raise Unsupported("its numbers can grow too large")
            term = Term(op, args, data, least, most, len(self._made))
            for arg in args:
                if isinstance(arg, Term):
                    leaves |= arg.leaves
            term.leaves = leaves
            if op is Op.IF or op is Op.SELECT:
                term.choices = 1 + max([arg.choices if isinstance(arg, Term) else 0 for arg in args[1:]])
            elif op is Op.AMONG:
                term.test = (_term(args[0]), data)
            elif op is Op.NOT and (test := _term(args[0]).test):
                term.test = (test[0], test[1] ^ _every_value(test[0]))
            self._made[key] = term
        return term

    def slot(self, number: int, least: int, most: int) -> T:
        return self._make(Op.SLOT, (), number, least, most, 1 << FIRST_SLOT_BIT + number)

    def parameter(self, least: int, most: int) -> T:
        """A new one, which stands for a free choice."""
        number = len(self._made)
        return self._make(Op.PARAMETER, (), number, least, most, 2 << number % (FIRST_SLOT_BIT - 1))

    def unknown(self, inputs: Sequence[T], least: int, most: int, name: Hashable = None) -> T:
        """Some function of the inputs, of which nothing is known. Without a `name`, it is a new one."""
        return self._make(
            Op.UNKNOWN, tuple(inputs), len(self._made) if name is None else name, least, most, UNKNOWN_BIT
        )

    # ---- Tables and tests

    def table(self, index: T, entries: Sequence[int]) -> T:
        """`entries` has one for each value of the index, from the lowest."""
        if isinstance(index, int):
            return entries[0]
        self.budget.spend(1 + len(entries) // 6)
        least, most = min(entries), max(entries)
        if least == most:
            return least
        if (least, most) == (0, 1):
            return self.among(index, mask_of(entries))
        if inner := _looked_up(index, itself=False) or table_of(index):
            return self.table(inner[0], [entries[entry - index.low] for entry in inner[1]])
        if len(entries) == 2:
            return self._if(self.among(index, 2), entries[1], entries[0])
        step = entries[1] - entries[0]
        if step and list(entries) == list(range(entries[0], entries[0] + step * len(entries), step)):
            return self._sum({index: step}, entries[0] - step * index.low)
        return self._make(Op.TABLE, (index,), tuple(entries), least, most)

    def mapped(self, term: T, function: Callable[[int], int]) -> T:
        """For a term with few values."""
        return self.table(term, [function(value) for value in values_of(term)])

    def among(self, term: Term, mask: int) -> T:
        """Whether it has one of some values. `mask` has a bit for each, from its lowest."""
        every = _every_value(term)
        mask &= every
        if mask & 1:
            return 1 if mask == every else self.not_(self.among(term, mask ^ every))
        if not mask or (term.low, term.high) == (0, 1):
            return term if mask else 0
        found = self._tests.get((term, mask))
        if found is None:
            found = self._tests[term, mask] = self._new_test(term, mask)
        return found

    def _new_test(self, term: Term, mask: int) -> T:
        def within(part: T) -> T:
            return (
                mask >> part - term.low & 1 if isinstance(part, int) else self.among(part, mask >> part.low - term.low)
            )

        if 0 < term.choices <= _DEEPEST_CHOICE:
            options = [within(option) for option in term.args[1:]]
            return self.if_(term.args[0], *options) if term.op is Op.IF else self._select(term.args[0], options)
        if term.op is Op.PRODUCT and mask == _every_value(term) ^ 1 and term.low == 0 <= min(map(low, term.args)):
            return self.all(self.less(0, factor) for factor in term.args)
        inner = term.args[0] if len(term.args) == 1 else None
        if isinstance(inner, Term) and inner.high - inner.low < _MOST_TESTED:
            self.budget.spend((inner.high - inner.low) // 8)
            if term.op is Op.TABLE:
                return self.among(inner, mask_of([mask >> entry - term.low & 1 for entry in term.data]))
            if term.op is Op.SUM:
                flags = bin(mask)[:1:-1].ljust(term.high - term.low + 1, "0")[:: term.data[1]]
                return self.among(inner, int(flags[::-1], 2))
            if term.op is Op.NARROW:
                above = -1 << term.high - inner.low if mask >> term.high - term.low else 0
                return self.among(inner, mask << term.low - inner.low | above)
        return self._make(Op.AMONG, (term,), mask, 0, 1)

    def _combined(self, parts: Sequence[T], function: Callable[..., int]) -> T | None:
        """A function of some terms, if they all follow from one term with few values."""
        subject, columns = None, []
        for part in parts:
            if isinstance(part, Term):
                own = _subject(part)
                if own.high - own.low >= _MOST_TABULATED or (subject is not None and own is not subject):
                    return None
                subject = own
        assert subject
        for part in parts:
            found = None if isinstance(part, int) else _looked_up(part)
            columns.append(found[1] if found else [low(part)] * len(values_of(subject)))
        self.budget.spend(len(parts) * len(columns[0]) // 4)
        return self.table(subject, list(map(function, *columns)))

    # ---- Arithmetic

    def linear(self, parts: Iterable[tuple[int, T]], constant: int = 0) -> T:
        factors: dict[Term, int] = {}
        for factor, term in parts:
            if isinstance(term, int):
                constant += factor * term
            elif term.op is Op.SUM and len(term.args) <= SHORT:
                constant += factor * term.data[0]
                inner: Any
                for own, inner in zip(term.data[1:], term.args, strict=True):
                    factors[inner] = factors.get(inner, 0) + factor * own
            else:
                factors[term] = factors.get(term, 0) + factor
        args = [term for term, factor in factors.items() if factor]
        self.budget.spend(2 + len(factors) // 2)
        if len(args) == 1 and (constant or factors[args[0]] != 1) and (table := table_of(args[0])):
            return self.table(table[0], [factors[args[0]] * entry + constant for entry in table[1]])
        if len(args) > 1:
            weights = [factors[term] for term in args]
            merged = self._combined(args, lambda *values: sum(map(int.__mul__, weights, values), constant))
            if merged is not None:
                return merged
        return self._sum(factors, constant)

    def _sum(self, factors: dict[Term, int], constant: int) -> T:
        args = sorted([term for term, factor in factors.items() if factor], key=number_of)
        if len(args) == 1 and factors[args[0]] == 1 and not constant:
            return args[0]
        least = most = constant
        for term in args:
            factor = factors[term]
            least += factor * (term.low if factor > 0 else term.high)
            most += factor * (term.high if factor > 0 else term.low)
        return self._make(Op.SUM, tuple(args), (constant, *[factors[term] for term in args]), least, most)

    def sum(self, terms: Iterable[T]) -> T:
        return self.linear([(1, term) for term in terms])

    def add(self, a: T, b: T) -> T:
        return a + b if isinstance(a, int) and isinstance(b, int) else self.linear(((1, a), (1, b)))

    def subtract(self, a: T, b: T) -> T:
        return a - b if isinstance(a, int) and isinstance(b, int) else self.linear(((1, a), (-1, b)))

    def multiply(self, a: T, b: T) -> T:
        if isinstance(a, int):
            return a * b if isinstance(b, int) else self.linear(((a, b),))
        if isinstance(b, int):
            return self.linear(((b, a),))
        for flag, other in ((a, b), (b, a)):
            if (flag.low, flag.high) == (0, 1):
                return self.if_(flag, other, 0)
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        if max(map(abs, corners)) <= LARGEST and (merged := self._combined((a, b), int.__mul__)) is not None:
            return merged
        return self._make(Op.PRODUCT, tuple(sorted((a, b), key=number_of)), None, min(corners), max(corners))

    def divide(self, a: T, b: T) -> T:
        """A divisor of 0 counts as 1."""
        b = self._divisor(b)
        if isinstance(b, int):
            if _is_tabulated(a):
                return self._tabulated(a, lambda value: value // b)
            least, most = sorted((low(a) // b, high(a) // b))
            return a if b == 1 else self._make(Op.QUOTIENT, (a, b), None, least, most)
        most = max(-low(a), high(a))
        return self._make(Op.QUOTIENT, (a, b), None, 0 if low(a) >= 0 and b.low >= 0 else -most, most)

    def remainder(self, a: T, b: T) -> T:
        """A divisor of 0 counts as 1."""
        b = self._divisor(b)
        if isinstance(b, int):
            if low(a) // b == high(a) // b:
                return self.subtract(a, low(a) // b * b)
            if _is_tabulated(a):
                return self._tabulated(a, lambda value: value % b)
        return self._make(Op.REMAINDER, (a, b), None, min(low(b) + 1, 0), max(high(b) - 1, 0))

    def _tabulated(self, term: T, function: Callable[[int], int]) -> T:
        if isinstance(term, int):
            return function(term)
        found = table_of(term) or _looked_up(term)
        assert found
        return self.table(found[0], [function(entry) for entry in found[1]])

    def _divisor(self, b: T) -> T:
        if isinstance(b, Term) and b.op is Op.IF and b.args[1] == 1 and b.args[0] is self.equal(b.args[2], 0):
            return b
        return self.if_(self.equal(b, 0), 1, b)

    def narrow(self, term: T, least: int, most: int) -> T:
        """The term, for use only where it is known to lie in this interval."""
        if isinstance(term, int):
            return min(max(term, least), most)
        if least <= term.low and term.high <= most:
            return term
        if term.high < least or most < term.low:
            return least if term.high < least else most
        if table_of(term):
            return self._tabulated(term, lambda entry: min(max(entry, least), most))
        least, most = max(least, term.low), min(most, term.high)
        return self._make(Op.NARROW, (term,), (least, most), least, most)

    # ---- Conditions

    def equal(self, a: T, b: T) -> T:
        if isinstance(a, int):
            if isinstance(b, int):
                return int(a == b)
            a, b = b, a
        if a is b or a.high < low(b) or high(b) < a.low:
            return int(a is b)
        if isinstance(b, int):
            if a.high - a.low < _MOST_TESTED:
                return self.among(a, 1 << b - a.low)
            return self.and_(self.at_most(a, b), self.at_most(b, a))
        if (merged := self._combined((a, b), lambda x, y: int(x == y))) is not None:
            return merged
        return self._make(Op.EQUAL, (a, b) if a.number < b.number else (b, a), None, 0, 1)

    def at_most(self, a: T, b: T) -> T:
        if a is b or high(a) <= low(b):
            return 1
        if low(a) > high(b):
            return 0
        if isinstance(a, int):
            return self.not_(self.at_most(b, a - 1))
        if isinstance(b, Term):
            if (merged := self._combined((a, b), lambda x, y: int(x <= y))) is not None:
                return merged
        elif a.high - a.low < _MOST_TESTED:
            return self.among(a, (2 << b - a.low) - 1)
        elif table_of(a):
            return self._tabulated(a, lambda entry: int(entry <= b))
        elif a.op is Op.NARROW:
            return self.at_most(a.args[0], b)
        elif a.op is Op.SUM and a.data[1:] == (1,):
            return self.at_most(a.args[0], b - a.data[0])
        return self._make(Op.AT_MOST, (a, b), None, 0, 1)

    def less(self, a: T, b: T) -> T:
        return self.not_(self.at_most(b, a))

    def not_(self, a: T) -> T:
        if isinstance(a, int):
            return 1 - a
        return a.args[0] if a.op is Op.NOT else self._make(Op.NOT, (a,), None, 0, 1)

    def all(self, terms: Iterable[T]) -> T:
        return self._junction(Op.AND, terms, 0)

    def any(self, terms: Iterable[T]) -> T:
        return self._junction(Op.OR, terms, 1)

    def any_merged(self, terms: Iterable[T]) -> T:
        """The same as `any`, and shorter where many of the terms differ only in a test of one term."""
        plain: list[T] = []
        masks: dict[tuple[Term, tuple[T, ...]], int] = {}
        for term in terms:
            parts: Any = term.args if isinstance(term, Term) and term.op is Op.AND else ()
            if tests := [part for part in parts if part.test]:
                widest = max(tests, key=lambda part: part.test[0].high - part.test[0].low)
                key = (widest.test[0], tuple(part for part in parts if part is not widest))
                masks[key] = masks.get(key, 0) | widest.test[1]
            else:
                plain.append(term)
        return self.any([*plain, *(self.and_(self.among(subject, m), *rest) for (subject, rest), m in masks.items())])

    def and_(self, *terms: T) -> T:
        return self._junction(Op.AND, terms, 0)

    def or_(self, *terms: T) -> T:
        return self._junction(Op.OR, terms, 1)

    def implies(self, a: T, b: T) -> T:
        return self.or_(self.not_(a), b)

    def parts(self, condition: T) -> list[T]:
        """Conditions that together say the same."""
        return list(dict.fromkeys(part if holds else self.not_(part) for part, holds in conjuncts(condition)))

    def _junction(self, op: Op, terms: Iterable[T], settles: int) -> T:
        parts: dict[Any, None] = {}
        for term in terms:
            if isinstance(term, int):
                if term == settles:
                    return settles
            elif term.op is op and len(term.args) <= SHORT:
                for arg in term.args:
                    parts[arg] = None
            else:
                parts[term] = None
        if len(parts) < 2:
            only: T = next(iter(parts), 1 - settles)
            return only
        masks: dict[Term, int] = {}
        tests = 0
        for part in parts:
            if part.test:
                (subject, mask), tests = part.test, tests + 1
                earlier = masks.get(subject, mask)
                masks[subject] = earlier | mask if settles else earlier & mask
            elif part.op is Op.NOT and part.args[0] in parts:
                return settles
        if tests > len(masks):
            merged = [self.among(subject, mask) for subject, mask in masks.items()]
            return self._junction(op, [*merged, *(part for part in parts if not part.test)], settles)
        return self._make(op, tuple(sorted(parts, key=number_of)), None, 0, 1)

    # ---- Choices

    def if_(self, condition: T, then: T, otherwise: T) -> T:
        if isinstance(condition, int):
            return then if condition else otherwise
        if then == otherwise:
            return then
        if condition.test and (isinstance(then, Term) or isinstance(otherwise, Term)):
            merged = self._combined((condition, then, otherwise), lambda holds, a, b: a if holds else b)
            if merged is not None:
                return merged
        return self._if(condition, then, otherwise)

    def _if(self, condition: T, then: T, otherwise: T) -> T:
        if isinstance(condition, int):
            return then if condition else otherwise
        if condition.op is Op.NOT:
            return self._if(condition.args[0], otherwise, then)
        if isinstance(then, Term) and then.op is Op.IF and then.args[0] is condition:
            then = then.args[1]
        if isinstance(otherwise, Term) and otherwise.op is Op.IF and otherwise.args[0] is condition:
            otherwise = otherwise.args[2]
        if then == otherwise:
            return then
        least, most = min(low(then), low(otherwise)), max(high(then), high(otherwise))
        if (least, most) == (0, 1):
            if isinstance(then, int):
                return self.or_(condition, otherwise) if then else self.and_(self.not_(condition), otherwise)
            if isinstance(otherwise, int):
                return self.implies(condition, then) if otherwise else self.and_(condition, then)
        return self._make(Op.IF, (condition, then, otherwise), None, least, most)

    def select(self, index: T, options: Sequence[T], first: int = 0) -> T:
        """The option at an index that counts from `first`. The nearest if there is none there."""
        index = self.narrow(index, first, first + len(options) - 1)
        return self._select(index, options[low(index) - first : high(index) - first + 1])

    def _select(self, index: T, options: Sequence[T]) -> T:
        """`options` has one for each value of the index."""
        if isinstance(index, int) or options.count(options[0]) == len(options):
            return options[0]
        self.budget.spend(1 + len(options) // 4)
        if inner := _looked_up(index, itself=False) or table_of(index):
            return self._select(inner[0], [options[entry - index.low] for entry in inner[1]])
        different = list(dict.fromkeys(options))
        if all(isinstance(option, int) for option in different):
            return self.table(index, [low(option) for option in options])
        if len(different) == 2 and len(options) <= _MOST_TESTED:
            return self.if_(
                self.among(index, mask_of([option == different[1] for option in options])), *different[::-1]
            )
        return self._make(Op.SELECT, (index, *options), None, min(map(low, different)), max(map(high, different)))

    def remake(self, term: Term, args: Sequence[T]) -> T:
        """The same operation on other arguments, each of which stays in the interval of the one that it replaces."""
        match term.op:
            case Op.AND:
                return self._junction(Op.AND, args, 0)
            case Op.OR:
                return self._junction(Op.OR, args, 1)
            case Op.NOT:
                return self.not_(args[0])
            case Op.AMONG:
                subject = self.narrow(args[0], low(term.args[0]), high(term.args[0]))
                mask = term.data >> low(subject) - low(term.args[0])
                return int(mask & 1) if isinstance(subject, int) else self.among(subject, mask)
            case Op.IF:
                return self.if_(*args)
            case Op.SUM:
                return self.linear(zip(term.data[1:], args, strict=True), term.data[0])
            case Op.SELECT:
                return self.select(args[0], args[1:], low(term.args[0]))
            case Op.TABLE:
                return self.select(args[0], term.data, low(term.args[0]))
            case Op.EQUAL:
                return self.equal(*args)
            case Op.AT_MOST:
                return self.at_most(*args)
            case Op.NARROW:
                return self.narrow(args[0], *term.data)
            case Op.PRODUCT:
                return self.multiply(*args)
            case Op.QUOTIENT:
                return self.divide(*args)
            case Op.REMAINDER:
                return self.remainder(*args)
            case Op.UNKNOWN:
                return self.unknown(args, term.low, term.high, term.data)
        raise AssertionError(term.op)


def _term(term: T) -> Term:
    assert isinstance(term, Term)
    return term


def _every_value(term: Term) -> int:
    return (2 << term.high - term.low) - 1


def _subject(term: Term) -> Term:
    """The one term from which this follows by a table, a test or simple arithmetic; or else the term itself."""
    while term.op in _OF_ONE_TERM and (len(term.args) == 1 or table_of(term)):
        term = _term(term.args[0])
    return term


_OF_ONE_TERM = frozenset({Op.AMONG, Op.TABLE, Op.NOT, Op.SUM, Op.NARROW, Op.IF})


def _looked_up(term: Term, itself: bool = True) -> tuple[Term, Sequence[int]] | None:
    """Its subject, if that has few values, and what the term is for each. Unless `itself`, it must be another."""
    subject = _subject(term)
    if subject.high - subject.low >= _MOST_TABULATED or (subject is term and not itself):
        return None
    return subject, _entries(term, subject)


def _entries(term: Term, subject: Term) -> Sequence[int]:
    if term is subject:
        return values_of(term)
    inner = _term(term.args[0])
    values = _entries(inner, subject)
    match term.op:
        case Op.AMONG:
            return [term.data >> value - inner.low & 1 for value in values]
        case Op.NOT:
            return [1 - value for value in values]
        case Op.SUM:
            return [term.data[0] + term.data[1] * value for value in values]
        case Op.NARROW:
            return [min(max(value, term.low), term.high) for value in values]
    table = table_of(term)
    assert table
    return [table[1][value - inner.low] for value in values]


def _is_tabulated(term: T) -> bool:
    """Whether a quotient or remainder of it is best a table. That of a sum of several is left to arithmetic."""
    if isinstance(term, int) or table_of(term):
        return True
    subject = _subject(term)
    return subject.op is not Op.SUM and subject.high - subject.low < _MOST_TABULATED
