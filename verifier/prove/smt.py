"""Terms as SMT-LIB text. What Z3 is asked and what `--smt` writes are the same text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from verifier.smt.terms import Op, T, Term, high, low

_CONDITIONS = frozenset({Op.EQUAL, Op.AT_MOST, Op.NOT, Op.AND, Op.OR})
_BY_BOUNDS = 24
_BY_CASES = 24
"""A factor or divisor with up to so many values is split into cases, which keeps the arithmetic linear."""


def _numeral(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


def _is_condition(term: Term) -> bool:
    return term.op in _CONDITIONS or (term.op in (Op.IF, Op.SELECT) and (term.low, term.high) == (0, 1))


_NAME = re.compile(r"\bt(\d+)")


def _names_in(text: str) -> list[int]:
    return list(map(int, _NAME.findall(text)))


def name_of(unknown: Term) -> str:
    return f"s{unknown.data}" if unknown.op is Op.SLOT else f"p{unknown.number}"


class Script:
    """Gathers the definitions that some formulas need, each once."""

    def __init__(self) -> None:
        self.unknowns: list[Term] = []
        self._lines: list[str] = []
        self._claims: list[str] = []
        self._meanings: dict[int, tuple[str, list[int]]] = {}
        self._defined: set[Term] = set()
        self._counted: set[Term] = set()

    def take(self) -> str:
        """The commands since the last call."""
        lines, claims, self._lines, self._claims = self._lines, self._claims, [], []
        if claims:
            # Z3 expands a `define-fun` anew at each use, which takes exponential time. It shares what `let` names.
            body = claims[0] if len(claims) == 1 else "(and\n  " + "\n  ".join(claims) + ")"
            needed = self._needed(body)
            lets = "".join(f"(let ((t{number} {self._meanings[number][0]}))\n" for number in needed)
            lines.append(f"(assert\n{lets}{body}{')' * len(needed)})")
        return "\n".join([*lines, ""])

    def _needed(self, text: str) -> list[int]:
        waiting = _names_in(text)
        found = set(waiting)
        while waiting:
            for number in self._meanings[waiting.pop()][1]:
                if number not in found:
                    found.add(number)
                    waiting.append(number)
        return sorted(found)

    def claim(self, formula: str) -> None:
        """Asserts text that this script's `formula` and `integer` have a part in."""
        self._claims.append(formula)

    def say(self, command: str) -> None:
        self._lines.append(command)

    def require(self, term: T) -> None:
        self.claim(self.formula(term))

    def formula(self, term: T) -> str:
        self.define([term])
        return self._truth(term)

    def integer(self, term: T) -> str:
        self.define([term])
        return self._number(term)

    def define(self, roots: Iterable[T]) -> None:
        new: list[Term] = []
        waiting = list(roots)
        while waiting:
            term = waiting.pop()
            if isinstance(term, Term) and term not in self._defined:
                self._defined.add(term)
                new.append(term)
                waiting += term.args
        for term in sorted(new, key=lambda term: term.number):
            if term.args:
                meaning = self._meaning(term)
                self._meanings[term.number] = (meaning, _names_in(meaning))
            else:
                self.unknowns.append(term)
                self._declare(name_of(term), term.low, term.high)

    def _declare(self, name: str, least: int, most: int) -> None:
        self.say(f"(declare-const {name} Int) (assert (<= {_numeral(least)} {name} {_numeral(most)}))")

    def _truth(self, term: T) -> str:
        if isinstance(term, int):
            return "true" if term else "false"
        return f"t{term.number}" if _is_condition(term) else f"(>= {self._number(term)} 1)"

    def _number(self, term: T, depth: int = 0) -> str:
        if isinstance(term, int):
            return _numeral(term)
        if not _is_condition(term):
            return f"t{term.number}" if term.args else name_of(term)
        if term.op is Op.NOT:
            return f"(- 1 {self._number(term.args[0], depth)})"
        if term not in self._counted:
            self._counted.add(term)
            self._count(term, depth)
        return f"n{term.number}"

    def _count(self, term: Term, depth: int) -> None:
        """A condition as 0 or 1. The bounds follow from that, and let sums of many be judged without trying each."""
        name = f"n{term.number}"
        self._declare(name, 0, 1)
        self.claim(f"(= t{term.number} (>= {name} 1))")
        if term.op in (Op.AND, Op.OR) and depth < 2:
            parts = [self._number(arg, depth + 1) for arg in term.args]
            total = f"(+ {' '.join(parts)})"
            if term.op is Op.AND:
                bounds = [*(f"(<= {name} {part})" for part in parts), f"(<= {total} (+ {name} {len(parts) - 1}))"]
            else:
                bounds = [*(f"(<= {part} {name})" for part in parts), f"(<= {name} {total})"]
            self._claims += bounds

    def _meaning(self, term: Term) -> str:
        args, view = term.args, self._truth if _is_condition(term) else self._number
        match term.op:
            case Op.AND | Op.OR | Op.NOT:
                return f"({term.op.value} {' '.join(map(self._truth, args))})"
            case Op.EQUAL if all((low(arg), high(arg)) == (0, 1) for arg in args):
                return f"(= {self._truth(args[0])} {self._truth(args[1])})"
            case Op.EQUAL if isinstance(args[1], int):
                return self._is(args[0], args[1], 3)
            case Op.EQUAL if max(map(high, args)) - min(map(low, args)) <= _BY_BOUNDS:
                # This lets the solver try each value of one side, where it would try each of many that are not it.
                a, b = map(self._number, args)
                bounds = map(_numeral, range(min(map(low, args)), max(map(high, args))))
                return f"(and true {' '.join(f'(= (<= {a} {bound}) (<= {b} {bound}))' for bound in bounds)})"
            case Op.EQUAL | Op.AT_MOST:
                return f"({'=' if term.op is Op.EQUAL else '<='} {self._number(args[0])} {self._number(args[1])})"
            case Op.IF:
                return f"(ite {self._truth(args[0])} {view(args[1])} {view(args[2])})"
            case Op.SELECT:
                return _by_cases(self._number(args[0]), 0, [view(option) for option in args[1:]])
            case Op.SUM:
                pairs = zip(term.data[1:], map(self._number, args), strict=True)
                parts = [part if factor == 1 else f"(* {_numeral(factor)} {part})" for factor, part in pairs]
                return f"(+ {' '.join(parts)} {_numeral(term.data[0])})"
            case Op.NARROW:
                inner, least, most = self._number(args[0]), _numeral(term.low), _numeral(term.high)
                text = f"(ite (<= {inner} {most}) {inner} {most})" if high(args[0]) > term.high else inner
                return f"(ite (>= {inner} {least}) {text} {least})" if low(args[0]) < term.low else text
        return self._nonlinear(term)

    def _is(self, term: T, value: int, depth: int) -> str:
        if isinstance(term, int) or not term.low <= value <= term.high:
            return "true" if term == value else "false"
        if term.op is Op.IF and depth:
            then, otherwise = (self._is(arg, value, depth - 1) for arg in term.args[1:])
            return f"(ite {self._truth(term.args[0])} {then} {otherwise})"
        return _equals(self._number(term), value)

    def _nonlinear(self, term: Term) -> str:
        a, b = term.args
        if term.op is Op.PRODUCT and high(a) - low(a) < high(b) - low(b):
            a, b = b, a
        x = self._number(a)

        def result(y: str, minus_y: str, positive: bool) -> str:
            # SMT-LIB's `div` and `mod` round toward minus infinity only for a positive divisor.
            if term.op is Op.PRODUCT:
                return f"(* {y} {x})"
            if term.op is Op.QUOTIENT:
                return f"(div {x} {y})" if positive else f"(div (- {x}) {minus_y})"
            return f"(mod {x} {y})" if positive else f"(- (mod (- {x}) {minus_y}))"

        y = self._number(b)
        if high(b) - low(b) > _BY_CASES:
            return f"(ite (> {y} 0) {result(y, '', True)} {result(y, f'(- {y})', False)})"
        # A divisor is never 0, though its interval may hold it.
        values = [value or int(term.op is not Op.PRODUCT) for value in range(low(b), high(b) + 1)]
        return _by_cases(y, low(b), [result(_numeral(value), _numeral(-value), value > 0) for value in values])


def _equals(number: str, value: int) -> str:
    """As two bounds, since the solver for arithmetic is slow with a disequation."""
    return f"(<= {_numeral(value)} {number} {_numeral(value)})"


def _by_cases(index: str, first: int, options: Sequence[str]) -> str:
    where: defaultdict[str, list[int]] = defaultdict(list)
    for at, option in enumerate(options, first):
        where[option].append(at)
    *rest, text = sorted(where, key=lambda option: len(where[option]))
    opening = []
    for option in rest:
        tests = [_equals(index, at) for at in where[option]]
        opening.append(f"(ite {tests[0] if len(tests) == 1 else f'(or {chr(32).join(tests)})'} {option} ")
    return "".join(opening) + text + ")" * len(rest)
