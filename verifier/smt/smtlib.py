"""Terms as SMT-LIB text. What Z3 is asked and what `--smt` writes are the same text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verifier.smt.budget import Budget
from verifier.smt.terms import Op, T, Term, high, low, number_of, values_of

_CONDITIONS = frozenset({Op.EQUAL, Op.AT_MOST, Op.AMONG, Op.NOT, Op.AND, Op.OR})
_LEAVES = {Op.SLOT: "s", Op.PARAMETER: "p", Op.UNKNOWN: "u"}
_BY_BOUNDS = 24
_BY_STEPS = 4
_BY_CASES = 24
"""A factor or divisor with up to so many values is split into cases, which keeps the arithmetic linear."""
_NAME = re.compile(r"\b[tspunb]\d+(?:_\d+)?")


class Formula(NamedTuple):
    """`text` says that some conditions hold and that the constants in it are what they stand for."""

    constants: Sequence[str]
    leaves: Sequence[Term]
    text: str
    is_linear: bool

    @property
    def declarations(self) -> str:
        return "".join(f"(declare-const {name} {sort_of(name)})" for name in self.constants)


class _Definition(NamedTuple):
    """A name with `t` is bound by `let` to `text`. Any other is a constant, of which `text` holds."""

    text: str
    uses: Sequence[str]
    term: Term


def sort_of(constant: str) -> str:
    return "Bool" if constant[0] == "b" else "Int"


def is_a_truth(leaf: Term) -> bool:
    """Whether Z3 has it as true or false, and not as a number."""
    return leaf.op is Op.UNKNOWN and (leaf.low, leaf.high) == (0, 1)


def name_of(leaf: Term) -> str:
    if is_a_truth(leaf):
        return f"b{leaf.number}"
    return f"s{leaf.data}" if leaf.op is Op.SLOT else f"{_LEAVES[leaf.op]}{leaf.number}"


class SmtLib:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._named: dict[str, Term] = {}
        self._definitions: dict[str, _Definition] = {}

    def formula(self, *conditions: T) -> Formula:
        body = " ".join(map(self._truth, conditions))
        waiting = _NAME.findall(body)
        needed: dict[str, _Definition] = {}
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed[name] = self._definitions.get(name) or self._define(name)
                waiting += needed[name].uses
        names = sorted(needed, key=lambda name: needed[name].term.number)
        constants = [name for name in names if name[0] != "t"]
        # Z3 expands a `define-fun` anew at each use, which takes exponential time. It shares what `let` names.
        lets = [f"(let (({name} {needed[name].text}))\n" for name in names if name[0] == "t"]
        claims = "".join(f"\n  {needed[name].text}" for name in constants)
        text = f"{''.join(lets)}(and true {body}{claims}){')' * len(lets)}"
        self._budget.spend(len(names) + len(text) // 50)
        leaves = sorted((needed[name].term for name in constants if name[0] != "n"), key=number_of)
        return Formula(constants, leaves, text, not any(_is_nonlinear(each.term) for each in needed.values()))

    def _define(self, name: str) -> _Definition:
        term = self._named[name]
        if name[0] == "t":
            text = self._meaning(term)
        elif "_" in name:
            text = self._step_up(name, term)
        elif name[0] == "n":
            text = self._counted(name, term)
        elif name[0] == "b":
            text = "true"
        else:
            text = f"(<= {_numeral(term.low)} {name} {_numeral(term.high)})"
        self._budget.spend(2 + len(text) // 30)
        return self._definitions.setdefault(name, _Definition(text, list(dict.fromkeys(_NAME.findall(text))), term))

    def _name(self, letter: str, term: Term) -> str:
        name = name_of(term) if term.op in _LEAVES and letter != "n" else f"{letter}{term.number}"
        self._named[name] = term
        return name

    def _truth(self, term: T) -> str:
        if isinstance(term, int):
            return "true" if term else "false"
        return self._name("t", term) if _is_condition(term) else f"(>= {self._number(term)} 1)"

    def _number(self, term: T) -> str:
        if isinstance(term, int):
            return _numeral(term)
        if term.op is Op.NOT:
            return f"(- 1 {self._number(term.args[0])})"
        return self._name("n" if _is_condition(term) else "t", term)

    def _by_steps_up(self, subject: Term, mask: int) -> str:
        """A test as 0 or 1, from numbers for "at least the second value", "at least the third" and so on.

        All tests of the subject share those. So arithmetic sees that the counts of each value add up to the whole.
        """
        parts = []
        for at in range(1, len(values_of(subject))):
            if change := (mask >> at & 1) - (mask >> at - 1 & 1):
                self._named[name := f"n{subject.number}_{at}"] = subject
                parts.append(name if change > 0 else f"(- {name})")
        return f"(+ {mask & 1} {' '.join(parts)})"

    def _step_up(self, name: str, subject: Term) -> str:
        at = int(name.partition("_")[2])
        self._named[below := f"n{subject.number}_{at - 1}"] = subject
        reached = f"(>= {self._number(subject)} {_numeral(subject.low + at)})"
        return f"(and (<= 0 {name} {below if at > 1 else 1}) (= {reached} (>= {name} 1)))"

    def _counted(self, name: str, term: Term) -> str:
        """A condition as 0 or 1. Bounds by its parts let a sum of many be judged without trying each."""
        claims = [f"(<= 0 {name} 1)", f"(= {self._truth(term)} (>= {name} 1))"]
        if term.test and len(values_of(term.test[0])) <= _BY_STEPS:
            claims.append(f"(= {name} {self._by_steps_up(*term.test)})")
        if term.op in (Op.AND, Op.OR):
            plain = [arg for arg in term.args if isinstance(arg, Term) and arg.op in _LEAVES]
            for part in map(self._number, plain):
                claims.append(f"(<= {name} {part})" if term.op is Op.AND else f"(<= {part} {name})")
        return f"(and {' '.join(claims)})"

    def _meaning(self, term: Term) -> str:
        args, view = term.args, self._truth if _is_condition(term) else self._number
        match term.op:
            case Op.AND | Op.OR | Op.NOT:
                return f"({term.op.value} {' '.join(map(self._truth, args))})"
            case Op.AMONG:
                return self._among(args[0], term.data)
            case Op.EQUAL if all((low(arg), high(arg)) == (0, 1) for arg in args):
                return f"(= {self._truth(args[0])} {self._truth(args[1])})"
            case Op.EQUAL if max(map(high, args)) - min(map(low, args)) <= _BY_BOUNDS:
                # This lets the solver try each value of one side, where it would try each of many that are not it.
                a, b = map(self._number, args)
                bounds = map(_numeral, range(min(map(low, args)) + 1, max(map(high, args)) + 1))
                return f"(and true {' '.join(f'(= (>= {a} {bound}) (>= {b} {bound}))' for bound in bounds)})"
            case Op.EQUAL:
                a, b = map(self._number, args)
                return f"(and (<= {a} {b}) (<= {b} {a}))"
            case Op.AT_MOST:
                return f"(<= {self._number(args[0])} {self._number(args[1])})"
            case Op.IF:
                return f"(ite {self._truth(args[0])} {view(args[1])} {view(args[2])})"
            case Op.SELECT:
                return self._by_cases(args[0], [view(option) for option in args[1:]])
            case Op.TABLE:
                return self._table(args[0], term.data)
            case Op.SUM:
                pairs = zip(term.data[1:], map(self._number, args), strict=True)
                parts = [part if factor == 1 else f"(* {_numeral(factor)} {part})" for factor, part in pairs]
                return f"(+ {' '.join(parts)} {_numeral(term.data[0])})"
            case Op.NARROW:
                inner, least, most = self._number(args[0]), _numeral(term.low), _numeral(term.high)
                text = f"(ite (<= {inner} {most}) {inner} {most})" if high(args[0]) > term.high else inner
                return f"(ite (>= {inner} {least}) {text} {least})" if low(args[0]) < term.low else text
        return self._nonlinear(term)

    def _among(self, term: T, mask: int) -> str:
        """By bounds alone, since the solver for arithmetic is slow with a disequation."""
        number, tests = self._number(term), []
        for run in re.finditer("1+", bin(mask)[:1:-1]):
            bounds = [f"(>= {number} {_numeral(low(term) + run.start())})"] * bool(run.start())
            bounds += [f"(not (>= {number} {_numeral(low(term) + run.end())}))"] * (run.end() < len(values_of(term)))
            tests.append(bounds[0] if len(bounds) == 1 else f"(and {' '.join(bounds)})")
        return tests[0] if len(tests) == 1 else f"(or {' '.join(tests)})"

    def _by_cases(self, index: T, options: Sequence[str]) -> str:
        masks: defaultdict[str, int] = defaultdict(int)
        for at, option in enumerate(options):
            masks[option] |= 1 << at
        *rest, commonest = sorted(masks, key=lambda option: masks[option].bit_count())
        opening = "".join(f"(ite {self._among(index, masks[option])} {option} " for option in rest)
        return opening + commonest + ")" * len(rest)

    def _table(self, index: T, entries: Sequence[int]) -> str:
        """Each stretch that rises or falls evenly is one linear piece."""
        number, options = self._number(index), []
        for start, stop, step in _stretches(entries):
            offset = _numeral(entries[start] - step * (low(index) + start))
            options += [f"(+ (* {_numeral(step)} {number}) {offset})" if step else offset] * (stop - start)
        return self._by_cases(index, options)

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
        values = [value or int(term.op is not Op.PRODUCT) for value in values_of(b)]
        return self._by_cases(b, [result(_numeral(value), _numeral(-value), value > 0) for value in values])


def _is_nonlinear(term: Term) -> bool:
    if term.op not in (Op.PRODUCT, Op.QUOTIENT, Op.REMAINDER):
        return False
    return all(high(arg) - low(arg) > _BY_CASES for arg in (term.args if term.op is Op.PRODUCT else term.args[1:]))


def _numeral(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


def _is_condition(term: Term) -> bool:
    return term.op in _CONDITIONS or (term.op in (Op.IF, Op.SELECT, Op.UNKNOWN) and (term.low, term.high) == (0, 1))


def _stretches(entries: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Where each begins and stops, and its step. One of fewer than four entries is taken entry by entry."""
    start = 0
    while start < len(entries):
        stop, step = start + 1, entries[min(start + 1, len(entries) - 1)] - entries[start]
        while stop < len(entries) and entries[stop] - entries[stop - 1] == step:
            stop += 1
        yield (start, stop, step) if stop - start >= 4 else (start, stop := start + 1, 0)
        start = stop
