"""Terms as clauses, for a solver that knows only true and false.

A number becomes a literal for each of its values, which says that it is at least that. This is the order encoding of
Tamura and others, "Compiling finite linear CSP into SAT", Constraints 14, 2009. Each literal but those of slots,
parameters and unknowns follows from earlier ones, so the clauses by themselves rule out no moment.
"""

from __future__ import annotations

import itertools
import operator
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from verifier.smt.terms import Op, T, Term, low, number_of, values_of

TRUE, FALSE = 1, -1
"""A literal is the number of a variable, with a minus sign if it is denied."""
LEAVES = (Op.SLOT, Op.PARAMETER, Op.UNKNOWN)
_ARITHMETIC: dict[Op, Callable[[int, int], int]] = {
    Op.PRODUCT: operator.mul,
    Op.QUOTIENT: operator.floordiv,
    Op.REMAINDER: operator.mod,
}


class Number(NamedTuple):
    """`values` rise. `reached` says for each of them whether the number is at least that, and ends with `FALSE`."""

    values: Sequence[int]
    reached: Sequence[int]

    def at_least(self, value: int) -> int:
        return self.reached[bisect_left(self.values, value)]


def _constant(value: int) -> Number:
    return Number((value,), (TRUE, FALSE))


def _flag(literal: int) -> Number:
    return Number((0, 1), (TRUE, literal, FALSE))


def parts_to_write(roots: Iterable[T], written: Container[Term]) -> list[Term]:
    """Each after all that it is made of. What an unknown depends on is left out."""
    waiting = [root for root in dict.fromkeys(roots) if isinstance(root, Term) and root not in written]
    seen = set(waiting)
    for term in waiting:
        for arg in () if term.op in LEAVES else term.args:
            if isinstance(arg, Term) and arg not in seen and arg not in written:
                seen.add(arg)
                waiting.append(arg)
    return sorted(seen, key=number_of)


def estimate(term: Term) -> int:
    """About how many clauses it takes, without those of its parts."""
    width = term.high - term.low + 1
    widths = [arg.high - arg.low + 1 if isinstance(arg, Term) else 1 for arg in term.args]
    if term.op in LEAVES:
        return width
    if term.op is Op.SUM:
        return sum(widths) if len(widths) == 1 else 2 * width * min(width, sum(widths) - max(widths) + 1)
    if term.op in _ARITHMETIC:
        return 4 * widths[0] * widths[1]
    if term.op in (Op.IF, Op.SELECT):
        return 2 * width * len(set(term.args[1:]))
    return {Op.TABLE: 6, Op.EQUAL: 2, Op.AT_MOST: 1}.get(term.op, 0) * sum(widths) + len(widths)


class Clauses:
    """They gather in `new`, from which a solver takes them."""

    def __init__(self) -> None:
        self.new: list[Sequence[int]] = [[TRUE]]
        self.numbers: dict[Term, Number] = {}
        self._variables = itertools.count(TRUE + 1)
        self._gates: dict[Hashable, int] = {}
        self._sums: dict[Hashable, Number] = {}

    def write(self, parts: Iterable[Term]) -> None:
        """As `parts_to_write` gives them."""
        for term in parts:
            self.numbers[term] = self._written_out(term)

    def variable(self) -> int:
        return next(self._variables)

    def _number(self, term: T) -> Number:
        return _constant(term) if isinstance(term, int) else self.numbers[term]

    def literal(self, term: T) -> int:
        """Of a condition that has been written."""
        return self._number(term).at_least(1)

    def _written_out(self, term: Term) -> Number:
        if term.op in LEAVES:
            return self._free(values_of(term))
        args = list(map(self._number, term.args))
        match term.op:
            case Op.AND:
                return _flag(self._all(map(self.literal, term.args)))
            case Op.OR:
                return _flag(self._any(map(self.literal, term.args)))
            case Op.NOT:
                return _flag(-self.literal(term.args[0]))
            case Op.AMONG:
                return _flag(self._among(args[0], low(term.args[0]), term.data))
            case Op.AT_MOST:
                return _flag(self._at_most(*args))
            case Op.EQUAL:
                return _flag(self._all((self._at_most(*args), self._at_most(*args[::-1]))))
            case Op.NARROW:
                values = sorted({min(max(value, term.low), term.high) for value in args[0].values})
                return Number(values, (TRUE, *map(args[0].at_least, values[1:]), FALSE))
            case Op.IF:
                condition = self.literal(term.args[0])
                return self._chosen([(condition, args[1]), (-condition, args[2])])
            case Op.SELECT:
                return self._looked_up(term.args[0], term.args[1:])
            case Op.TABLE:
                return self._looked_up(term.args[0], term.data)
            case Op.SUM:
                total = self._total(list(zip(term.data[1:], term.args, strict=True)))
                return Number([value + term.data[0] for value in total.values], total.reached)
        return self._by_pairs(term, *args)

    # ---- Conditions

    def _all(self, literals: Iterable[int]) -> int:
        parts = frozenset(literals) - {TRUE}
        if FALSE in parts or len(parts) < 2:
            return FALSE if FALSE in parts else min(parts, default=TRUE)
        if parts not in self._gates:
            gate = self._gates[parts] = next(self._variables)
            self.new += [(-gate, part) for part in parts]
            self.new.append([gate, *(-part for part in parts)])
        return self._gates[parts]

    def _any(self, literals: Iterable[int]) -> int:
        return -self._all([-literal for literal in literals])

    def _between(self, number: Number, least: int, most: int) -> int:
        return self._all((number.at_least(least), -number.at_least(most + 1)))

    def _among(self, number: Number, first: int, mask: int) -> int:
        """`mask` has a bit for each value from `first` on."""
        runs = re.finditer("1+", bin(mask)[:1:-1])
        return self._any(self._between(number, first + run.start(), first + run.end() - 1) for run in runs)

    def _at_most(self, a: Number, b: Number) -> int:
        holds = self.variable()
        for value, reached, passed in zip(a.values, a.reached, a.reached[1:], strict=False):
            self.new += ((-holds, -reached, b.at_least(value)), (holds, passed, -b.at_least(value)))
        return holds

    # ---- Numbers

    def _free(self, values: Sequence[int]) -> Number:
        reached = list(itertools.islice(self._variables, len(values) - 1))
        self.new += [(-higher, lower) for lower, higher in itertools.pairwise(reached)]
        return Number(values, (TRUE, *reached, FALSE))

    def _looked_up(self, index: T, options: Sequence[T]) -> Number:
        masks: defaultdict[T, int] = defaultdict(int)
        for at, option in enumerate(options):
            masks[option] |= 1 << at
        tests = {option: self._among(self._number(index), low(index), mask) for option, mask in masks.items()}
        if all(isinstance(option, int) for option in tests):
            return self._one_of({low(option): test for option, test in tests.items()})
        return self._chosen([(test, self._number(option)) for option, test in tests.items()])

    def _one_of(self, tests: Mapping[int, int]) -> Number:
        """The value whose literal is true. That must be so of exactly one."""
        result = self._free(sorted(tests))
        for value, reached, passed in zip(result.values, result.reached, result.reached[1:], strict=False):
            self.new += ((-tests[value], reached), (-tests[value], -passed), (tests[value], -reached, passed))
        return result

    def _chosen(self, options: Sequence[tuple[int, Number]]) -> Number:
        """The number whose literal is true. That must be so of exactly one."""
        result = self._free(sorted({value for _, option in options for value in option.values}))
        for is_meant, option in options:
            for value, reached, passed in zip(option.values, option.reached, option.reached[1:], strict=False):
                self.new.append((-is_meant, -reached, result.at_least(value)))
                self.new.append((-is_meant, passed, -result.at_least(value + 1)))
        if len(options) == 2:
            # What both options agree on holds before the choice is made.
            for value, reached in zip(result.values[1:], result.reached[1:], strict=False):
                ours, theirs = (option.at_least(value) for _, option in options)
                self.new += ((-ours, -theirs, reached), (ours, theirs, -reached))
        return result

    def _total(self, parts: Sequence[tuple[int, T]]) -> Number:
        """Of some terms, each with a factor."""
        if len(parts) == 1:
            factor, (values, reached) = parts[0][0], self._number(parts[0][1])
            if factor > 0:
                return Number([factor * value for value in values], reached)
            return Number([factor * value for value in values[::-1]], [-literal for literal in reached[::-1]])
        if (key := tuple(parts)) not in self._sums:
            half = len(parts) // 2
            self._sums[key] = self._added(self._total(parts[:half]), self._total(parts[half:]))
        return self._sums[key]

    def _added(self, a: Number, b: Number) -> Number:
        total = self._free(sorted({x + y for x in a.values for y in b.values}))
        bounds = dict(zip(total.values, itertools.pairwise(total.reached), strict=True))
        theirs = list(zip(b.values, b.reached, b.reached[1:], strict=False))
        for x, x_reached, x_passed in zip(a.values, a.reached, a.reached[1:], strict=False):
            self.new += [(-x_reached, -y_reached, bounds[x + y][0]) for y, y_reached, _ in theirs]
            self.new += [(x_passed, y_passed, -bounds[x + y][1]) for y, _, y_passed in theirs]
        return total

    def _by_pairs(self, term: Term, a: Number, b: Number) -> Number:
        """A divisor is never 0, though its interval may hold it."""
        work, pairs = _ARITHMETIC[term.op], defaultdict[int, list[int]](list)
        for x, y in itertools.product(a.values, b.values):
            value = work(x, y or int(term.op is not Op.PRODUCT))
            pairs[value].append(self._all((self._between(a, x, x), self._between(b, y, y))))
        return self._one_of({value: self._any(own) for value, own in pairs.items()})
