"""What terms are worth for given slots and parameters: in one moment, or in many at once."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verifier.smt.budget import Budget
from verifier.smt.terms import Op, T, Term, low, values_of

Column = NDArray[np.int64]

_REMEMBERED = 10_000_000


def _fill(known: dict[Any, Any], roots: Iterable[T], work: Callable[[Term, list[Any]], Any]) -> int:
    """Gives the number of terms and arguments that it has looked at."""
    count = 0
    waiting = [root for root in roots if isinstance(root, Term)]
    while waiting:
        term = waiting[-1]
        if term in known:
            waiting.pop()
        elif term.op is Op.UNKNOWN:
            known[waiting.pop()] = work(term, [])
        elif missing := [arg for arg in term.args if isinstance(arg, Term) and arg not in known]:
            waiting += missing
        else:
            known[waiting.pop()] = work(term, [known.get(arg, arg) for arg in term.args])
            count += 1 + len(term.args) // 3
    return count


class Evaluator:
    """One moment. A parameter or an unknown that is not given has its lowest value."""

    def __init__(
        self, slots: Sequence[int], parameters: dict[Term, Any] | None = None, budget: Budget | None = None
    ) -> None:
        self.slots, self._budget = slots, budget or Budget()
        self._known: dict[Any, int] = dict(parameters or {})

    def __call__(self, term: T) -> int:
        if isinstance(term, int):
            return term
        if term not in self._known:
            self._budget.spend(_fill(self._known, (term,), self._work))
        return self._known[term]

    def _work(self, term: Term, args: list[int]) -> int:
        return self.slots[term.data] if term.op is Op.SLOT else int(_ON_ONE[term.op](term, args))


_ON_ONE: dict[Op, Callable[[Term, list[Any]], Any]] = {
    Op.PARAMETER: lambda term, _: term.low,
    Op.UNKNOWN: lambda term, _: term.low,
    Op.AMONG: lambda term, args: term.data >> args[0] - low(term.args[0]) & 1,
    Op.TABLE: lambda term, args: term.data[args[0] - low(term.args[0])],
    Op.SUM: lambda term, args: sum(
        [factor * arg for factor, arg in zip(term.data[1:], args, strict=True)], term.data[0]
    ),
    Op.PRODUCT: lambda _, args: args[0] * args[1],
    Op.QUOTIENT: lambda _, args: args[0] // args[1],
    Op.REMAINDER: lambda _, args: args[0] % args[1],
    Op.EQUAL: lambda _, args: args[0] == args[1],
    Op.AT_MOST: lambda _, args: args[0] <= args[1],
    Op.NOT: lambda _, args: 1 - args[0],
    Op.AND: lambda _, args: all(args),
    Op.OR: lambda _, args: any(args),
    Op.IF: lambda _, args: args[1] if args[0] else args[2],
    Op.SELECT: lambda term, args: args[args[0] - low(term.args[0]) + 1],
    Op.NARROW: lambda term, args: min(max(args[0], term.low), term.high),
}


def _select(term: Term, args: list[Any]) -> Any:
    index, *options = np.broadcast_arrays(*args)
    return np.take_along_axis(np.stack(options), index[np.newaxis] - low(term.args[0]), 0)[0]


def _among(term: Term, args: list[Any]) -> Any:
    flags = np.frombuffer(term.data.to_bytes(len(values_of(term.args[0])) // 8 + 1, "little"), np.uint8)
    return np.unpackbits(flags, bitorder="little").astype(np.int64)[args[0] - low(term.args[0])]


_ON_MANY = _ON_ONE | {
    Op.EQUAL: lambda _, args: (args[0] == args[1]).astype(np.int64),
    Op.AT_MOST: lambda _, args: (args[0] <= args[1]).astype(np.int64),
    Op.AND: lambda _, args: reduce(np.bitwise_and, args),
    Op.OR: lambda _, args: reduce(np.bitwise_or, args),
    Op.IF: lambda _, args: np.where(*args),
    Op.SELECT: _select,
    Op.AMONG: _among,
    Op.TABLE: lambda term, args: np.array(term.data, dtype=np.int64)[args[0] - low(term.args[0])],
    Op.NARROW: lambda term, args: np.minimum(np.maximum(args[0], term.low), term.high),
}


class BatchEvaluator:
    """Many moments, one to a row. In each, a parameter has a value that looks random and is the same in every run."""

    def __init__(self, rows: Column, budget: Budget | None = None) -> None:
        self.rows, self._budget = rows, budget or Budget()
        self._known: dict[Any, Column] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __call__(self, term: T) -> Column:
        if isinstance(term, int):
            return np.full(len(self.rows), term)
        if term not in self._known:
            if len(self._known) * len(self.rows) > _REMEMBERED:
                self._known.clear()
            self._budget.spend(_fill(self._known, (term,), self._work) * (2 + len(self.rows) // 1_000))
        return self._known[term]

    def _work(self, term: Term, args: list[Any]) -> Any:
        if term.op is Op.SLOT:
            return np.ascontiguousarray(self.rows[:, term.data])
        if term.op is Op.UNKNOWN:
            return np.full(len(self.rows), term.low)
        if term.op is Op.PARAMETER:
            dice = random.Random(term.number)
            return np.array(dice.choices(range(term.low, term.high + 1), k=len(self.rows)), dtype=np.int64)
        return _ON_MANY[term.op](term, args)
