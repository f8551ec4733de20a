"""Integer formulas. Equal ones are one object, and each knows the interval in which it lies.

A constant is a plain `int`. A condition is a term that is 0 or 1. Every term has a value in every
state whose slots are in range: nothing divides by zero, and no index is out of bounds.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from verifier.kernel import LARGEST, Unsupported
from verifier.system import memory

MOST_TERMS = 1_500_000
_TABLE = 200
_SHORT = 4
"""A sum, `and` or `or` of up to this many parts is merged into one that uses it."""


class Op(enum.Enum):
    SLOT = "slot"  # `data` is its number
    PARAMETER = "parameter"  # `data` tells it from others
    SUM = "sum"  # `data` is a constant, and then a factor for each argument
    PRODUCT = "product"
    QUOTIENT = "quotient"  # rounded toward minus infinity
    REMAINDER = "remainder"  # has the sign of the divisor
    EQUAL = "equal"
    AT_MOST = "at most"
    NOT = "not"
    AND = "and"
    OR = "or"
    IF = "if"
    SELECT = "select"  # an index from 0, and then the options
    NARROW = "narrow"  # the value in the interval `data` that is nearest to its argument

    __hash__ = object.__hash__


class Term:
    """`number` is larger than that of every term inside it."""

    __slots__ = ("args", "data", "high", "low", "number", "op")

    def __init__(self, op: Op, args: tuple[T, ...], data: Any, low: int, high: int, number: int) -> None:
        self.op, self.args, self.data, self.low, self.high, self.number = op, args, data, low, high, number

    def __repr__(self) -> str:
        return f"<{self.op.value} {self.number}{'' if self.data is None else f' {self.data}'}>"


T = Term | int


def low(term: T) -> int:
    return term if isinstance(term, int) else term.low


def high(term: T) -> int:
    return term if isinstance(term, int) else term.high


def _number(term: Term) -> int:
    return term.number


def inside(roots: Iterable[T]) -> list[Term]:
    """Every term in these, each after all that it is made of."""
    seen = {root for root in roots if isinstance(root, Term)}
    waiting = list(seen)
    while waiting:
        for arg in waiting.pop().args:
            if isinstance(arg, Term) and arg not in seen:
                seen.add(arg)
                waiting.append(arg)
    return sorted(seen, key=_number)


def slots_in(roots: Iterable[T]) -> frozenset[int]:
    return frozenset(term.data for term in inside(roots) if term.op is Op.SLOT)


def parameters_in(roots: Iterable[T]) -> list[Term]:
    return [term for term in inside(roots) if term.op is Op.PARAMETER]


def table_of(term: T) -> tuple[Term, tuple[int, ...]] | None:
    """The index and the entries, if the term only picks among constants."""
    if isinstance(term, Term):
        args: Any = term.args
        if term.op is Op.SELECT and term.data:
            return args[0], args[1:]
        if term.op is Op.IF and isinstance(args[1], int) and isinstance(args[2], int):
            return args[0], (args[2], args[1])
    return None


def _looked_up(condition: T) -> tuple[Term, set[int]] | None:
    """A term with few values, and those of them at which a condition holds, if that is all there is to it."""
    match condition:
        case Term(op=Op.SELECT, data=True, args=(Term() as index, *entries)):
            return index, {at for at, entry in enumerate(entries) if entry}
        case Term(op=Op.EQUAL, args=(Term() as index, int(value))) if index.high - index.low < _TABLE:
            return index, {value}
    return None


class Terms:
    """Makes terms. Those of two makers do not mix."""

    def __init__(self) -> None:
        self._made: dict[tuple[Op, tuple[T, ...], Any], Term] = {}
        self.rewritten = 0
        """How many terms `rewrite` has looked at: a measure of work."""

    def __len__(self) -> int:
        return len(self._made)

    def _make(self, op: Op, args: tuple[T, ...], data: Any, least: int, most: int) -> T:
        if least == most:
            return least
        term = self._made.get(key := (op, args, data))
        if term is None:
            if least < -LARGEST or most > LARGEST:
                raise Unsupported("its numbers can grow too large")
            if len(self._made) > MOST_TERMS:
                raise Unsupported("its rules are too large to write out")
            memory.check()
            term = self._made[key] = Term(op, args, data, least, most, len(self._made))
        return term

    def slot(self, number: int, least: int, most: int) -> T:
        return self._make(Op.SLOT, (), number, least, most)

    def parameter(self, least: int, most: int) -> T:
        """A new unknown."""
        return self._make(Op.PARAMETER, (), len(self._made), least, most)

    # ---- Arithmetic

    def linear(self, parts: Iterable[tuple[int, T]], constant: int = 0) -> T:
        factors: dict[Term, int] = {}
        for factor, term in parts:
            if isinstance(term, int):
                constant += factor * term
            elif term.op is Op.SUM and len(term.args) <= _SHORT:
                constant += factor * term.data[0]
                inner: Any
                for own, inner in zip(term.data[1:], term.args, strict=True):
                    factors[inner] = factors.get(inner, 0) + factor * own
            else:
                factors[term] = factors.get(term, 0) + factor
        args = sorted([term for term, factor in factors.items() if factor], key=_number)
        if len(args) == 1:
            factor = factors[args[0]]
            if factor == 1 and not constant:
                return args[0]
            if table := table_of(args[0]):
                return self.select(table[0], [factor * entry + constant for entry in table[1]])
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
            return self.linear(((a, b),))
        if isinstance(b, int):
            return self.linear(((b, a),))
        for flag, other in ((a, b), (b, a)):
            if (flag.low, flag.high) == (0, 1):
                return self.if_(flag, other, 0)
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        return self._make(Op.PRODUCT, tuple(sorted((a, b), key=_number)), None, min(corners), max(corners))

    def divide(self, a: T, b: T) -> T:
        """A divisor of 0 counts as 1."""
        b = self._divisor(b)
        if isinstance(b, int):
            if table := table_of(a):
                return self.select(table[0], [entry // b for entry in table[1]])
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
            if table := table_of(a):
                return self.select(table[0], [entry % b for entry in table[1]])
        return self._make(Op.REMAINDER, (a, b), None, min(low(b) + 1, 0), max(high(b) - 1, 0))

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
        if table := table_of(term):
            return self.select(table[0], [min(max(entry, least), most) for entry in table[1]])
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
        if isinstance(b, Term):
            return self._make(Op.EQUAL, (a, b) if a.number < b.number else (b, a), None, 0, 1)
        if (a.low, a.high) == (0, 1):
            return a if b else self.not_(a)
        if table := table_of(a):
            return self.select(table[0], [int(entry == b) for entry in table[1]])
        if a.op is Op.NARROW:
            inner = a.args[0]
            return (
                self.at_most(inner, b)
                if b == a.low
                else self.at_most(b, inner)
                if b == a.high
                else self.equal(inner, b)
            )
        if a.op is Op.SUM and len(a.args) == 1:
            rest, left = divmod(b - a.data[0], a.data[1])
            return 0 if left else self.equal(a.args[0], rest)
        return self._make(Op.EQUAL, (a, b), None, 0, 1)

    def at_most(self, a: T, b: T) -> T:
        if a is b or high(a) <= low(b):
            return 1
        if low(a) > high(b):
            return 0
        if isinstance(a, int):
            return self.not_(self.at_most(b, a - 1))
        if isinstance(b, int):
            if (a.low, a.high) == (0, 1):
                return self.not_(a)
            if table := table_of(a):
                return self.select(table[0], [int(entry <= b) for entry in table[1]])
            if a.op is Op.NARROW:
                return self.at_most(a.args[0], b)
            if b == a.low:
                return self.equal(a, b)
            if b == a.high - 1:
                return self.not_(self.equal(a, a.high))
            if a.op is Op.SUM and a.data[1:] == (1,):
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
        """The same as `any`, and shorter where many of the terms differ only in what they look up at one index."""
        plain: list[T] = []
        tables: dict[tuple[Term, tuple[T, ...]], set[int]] = {}
        for term in terms:
            parts = term.args if isinstance(term, Term) and term.op is Op.AND else (term,)
            found = [(part, lookup) for part in parts if (lookup := _looked_up(part))]
            if found:
                part, (index, values) = max(found, key=lambda pair: pair[1][0].high - pair[1][0].low)
                tables.setdefault((index, tuple(other for other in parts if other is not part)), set()).update(values)
            else:
                plain.append(term)
        for (index, rest), values in tables.items():
            entries = [int(value in values) for value in range(index.low, index.high + 1)]
            plain.append(self.and_(self.select(self.subtract(index, index.low), entries), *rest))
        return self.any(plain)

    def and_(self, *terms: T) -> T:
        return self._junction(Op.AND, terms, 0)

    def or_(self, *terms: T) -> T:
        return self._junction(Op.OR, terms, 1)

    def implies(self, a: T, b: T) -> T:
        return self.or_(self.not_(a), b)

    def _junction(self, op: Op, terms: Iterable[T], settles: int) -> T:
        parts: set[Any] = set()
        for term in terms:
            if isinstance(term, int):
                if term == settles:
                    return settles
            elif term.op is op and len(term.args) <= _SHORT:
                parts.update(term.args)
            else:
                parts.add(term)
        if op is Op.AND and 1 < len(parts) <= 2 * _SHORT and (merged := self._bounds_merged(parts)) is not None:
            return self._junction(op, merged, settles)
        if len(parts) < 2:
            only: T = parts.pop() if parts else 1 - settles
            return only
        for part in parts:
            if part.op is Op.NOT and part.args[0] in parts:
                return settles
        return self._make(op, tuple(sorted(parts, key=_number)), None, 0, 1)

    def _bounds_merged(self, parts: set[Term]) -> list[T] | None:
        """The parts of an `and` with fewer comparisons, if those of one term with constants leave one value or none."""
        tests: dict[Term, list[tuple[Term, bool, Op, int]]] = {}
        for part in parts:
            test: Any = part.args[0] if part.op is Op.NOT else part
            if test.op in (Op.EQUAL, Op.AT_MOST) and isinstance(test.args[1], int):
                tests.setdefault(test.args[0], []).append((part, test is part, test.op, test.args[1]))
        for subject in sorted((subject for subject, own in tests.items() if len(own) > 1), key=_number):
            least, most, barred = subject.low, subject.high, set()
            for _, holds, op, bound in tests[subject]:
                if holds:
                    least, most = max(least, bound) if op is Op.EQUAL else least, min(most, bound)
                elif op is Op.AT_MOST:
                    least = max(least, bound + 1)
                else:
                    barred.add(bound)
            while least in barred:
                least += 1
            while most in barred:
                most -= 1
            if least >= most:
                rest = parts - {part for part, *_ in tests[subject]}
                return [*rest, self.equal(subject, least) if least == most else 0]
        return None

    # ---- Choices

    def if_(self, condition: T, then: T, otherwise: T) -> T:
        if isinstance(condition, int):
            return then if condition else otherwise
        if condition.op is Op.NOT:
            return self.if_(condition.args[0], otherwise, then)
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

    def select(self, index: T, options: Sequence[T]) -> T:
        """The option at an index from 0. The nearest if there is none there."""
        index = self.narrow(index, 0, len(options) - 1)
        if isinstance(index, int):
            return options[index]
        if table := table_of(index):
            return self.select(table[0], [options[entry] for entry in table[1]])
        if index.op is Op.SUM and len(index.args) == 1 and abs(index.data[1]) > 1:
            inner = index.args[0]
            steps = range(low(inner), high(inner) + 1)
            return self.select(
                self.subtract(inner, low(inner)), [options[index.data[0] + index.data[1] * k] for k in steps]
            )
        options = options[index.low : index.high + 1]
        index = self.subtract(index, index.low)
        first = options[0]
        if options.count(first) == len(options):
            return first
        if len(options) == 2:
            return self.if_(index, options[1], first)
        entries = [option for option in options if isinstance(option, int)]
        if len(entries) < len(options):
            return self._make(Op.SELECT, (index, *options), False, min(map(low, options)), max(map(high, options)))
        if entries == list(range(entries[0], entries[0] + len(entries))):
            return self.add(index, first)
        if entries.count(0) == len(entries) - 1 and 1 in entries:
            return self.equal(index, entries.index(1))
        return self._make(Op.SELECT, (index, *options), True, min(entries), max(entries))

    # ---- Rewriting

    def substitute(self, roots: Sequence[T], values: Mapping[Term, T]) -> list[T]:
        """The terms with some slots or parameters replaced, each by a term that stays in its interval."""
        return self.rewrite(inside(roots), roots, values)

    def rewrite(self, order: Sequence[Term], roots: Sequence[T], values: Mapping[Term, T]) -> list[T]:
        """The same, for many calls: `order` holds at least all that depends on `values`, as `inside` sorts it."""
        new: dict[Any, T] = dict(values)
        self.rewritten += len(order)
        for term in order:
            if term.args and term not in new:
                args = tuple([new.get(arg, arg) for arg in term.args])
                if args != term.args:
                    new[term] = self._remake(term, args)
        return [new.get(root, root) for root in roots]

    def instances(self, roots: Sequence[T], parameters: Iterable[T]) -> list[list[T]]:
        """The terms for each choice of values for some parameters, in order."""
        rows = [list(roots)]
        for parameter in parameters:
            if isinstance(parameter, Term):
                orders = ((row, depending(inside(row), [parameter])) for row in rows)
                values = range(parameter.low, parameter.high + 1)
                rows = [self.rewrite(order, row, {parameter: at}) for row, order in orders for at in values]
        return rows

    def _remake(self, term: Term, args: tuple[T, ...]) -> T:
        match term.op:
            case Op.AND:
                return self._junction(Op.AND, args, 0)
            case Op.OR:
                return self._junction(Op.OR, args, 1)
            case Op.NOT:
                return self.not_(args[0])
            case Op.EQUAL:
                return self.equal(*args)
            case Op.IF:
                return self.if_(*args)
            case Op.SUM:
                return self.linear(zip(term.data[1:], args, strict=True), term.data[0])
            case Op.AT_MOST:
                return self.at_most(*args)
            case Op.SELECT:
                return self.select(args[0], args[1:])
            case Op.NARROW:
                return self.narrow(args[0], *term.data)
            case Op.PRODUCT:
                return self.multiply(*args)
            case Op.QUOTIENT:
                return self.divide(*args)
            case Op.REMAINDER:
                return self.remainder(*args)
        raise AssertionError(term.op)


def depending(order: Iterable[Term], leaves: Iterable[T]) -> list[Term]:
    """Those of some terms, sorted as by `inside`, in which one of the leaves occurs."""
    found = {leaf for leaf in leaves if isinstance(leaf, Term)}
    kept = []
    for term in order:
        if not found.isdisjoint(term.args):
            found.add(term)
            kept.append(term)
    return kept
