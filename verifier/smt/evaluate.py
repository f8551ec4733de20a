"""What terms are worth for given slots and parameters: in one moment, or in many at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verifier.smt.budget import Budget
from verifier.smt.terms import Op, T, Term, low, values_of

Numbers = NDArray[Any]
"""An array of integers, as narrow as their interval allows."""

_REMEMBERED_BYTES = 30_000_000
_NUMBERS_FOR_A_UNIT = 3_000


def _fill(known: dict[Any, Any], root: Term, work: Callable[[Term, list[Any]], Any]) -> None:
    waiting = [root]
    while waiting:
        term = waiting[-1]
        args = () if term.op is Op.UNKNOWN else term.args
        if term in known:
            waiting.pop()
        elif missing := [arg for arg in args if isinstance(arg, Term) and arg not in known]:
            waiting += missing
        else:
            known[waiting.pop()] = work(term, [known.get(arg, arg) for arg in args])


class Evaluator:
    """One moment. A parameter or an unknown that is not `given` has its lowest value."""

    def __init__(self, slots: Sequence[int], given: Mapping[Term, Any] | None = None, budget: Budget | None = None):
        self.slots, self._budget = slots, budget
        self._known: dict[Any, int] = dict(given or {})

    def __call__(self, term: T) -> int:
        if isinstance(term, int):
            return term
        if term not in self._known:
            before = len(self._known)
            self._work_out(term)
            if self._budget:
                self._budget.spend(len(self._known) - before)
        return self._known[term]

    def _work_out(self, root: Term) -> None:
        """It looks only at the option that is chosen, and at the parts of an `and` or `or` until one settles it."""
        known, slots = self._known, self.slots
        waiting: list[tuple[Term, int]] = [(root, 0)]
        while waiting:
            term, at = waiting.pop()
            op, args = term.op, term.args
            if op is Op.SLOT or op is Op.PARAMETER or op is Op.UNKNOWN:
                known[term] = slots[term.data] if op is Op.SLOT else term.low
                continue
            is_choice, settles = op is Op.IF or op is Op.SELECT, 1 if op is Op.OR else 0 if op is Op.AND else None
            while at < len(args):
                arg = args[at]
                value: Any = known.get(arg, arg)
                if type(value) is Term:
                    waiting += ((term, at), (value, 0))
                    break
                if value == settles or (is_choice and at):
                    known[term] = value
                    break
                at = at + 1 if not is_choice else 2 - value if op is Op.IF else 1 + value - low(arg)
            else:
                known[term] = int(_ON_ONE[op](term, [known.get(arg, arg) for arg in args]))

    def reasons(self, root: T) -> list[Term]:
        """The terms in it that settle its value here: of an `or` that is true one part, of a choice one option."""
        self(root)
        found: dict[Term, None] = {}
        waiting = [root]
        while waiting:
            term = waiting.pop()
            if isinstance(term, int) or term in found:
                continue
            found[term], args = None, term.args
            if term.op in (Op.AND, Op.OR) and self(term) == (term.op is Op.OR):
                settling = [arg for arg in args if isinstance(arg, Term) and self(arg) == self(term)]
                waiting.append(min(settling, key=lambda arg: (arg not in found, arg.leaves.bit_count())))
            elif term.op is Op.IF:
                waiting += (args[0], args[2 - self(args[0])])
            elif term.op is Op.SELECT:
                waiting += (args[0], args[1 + self(args[0]) - low(args[0])])
            elif term.op is not Op.UNKNOWN:
                waiting += args
        return list(found)


_ON_ONE: dict[Op, Callable[[Term, list[Any]], Any]] = {
    Op.SUM: lambda term, args: sum(
        [factor * arg for factor, arg in zip(term.data[1:], args, strict=True)], term.data[0]
    ),
    Op.PRODUCT: lambda _, args: args[0] * args[1],
    Op.QUOTIENT: lambda _, args: args[0] // args[1],
    Op.REMAINDER: lambda _, args: args[0] % args[1],
    Op.EQUAL: lambda _, args: args[0] == args[1],
    Op.AT_MOST: lambda _, args: args[0] <= args[1],
    Op.AMONG: lambda term, args: term.data >> args[0] - low(term.args[0]) & 1,
    Op.TABLE: lambda term, args: term.data[args[0] - low(term.args[0])],
    Op.NOT: lambda _, args: 1 - args[0],
    Op.AND: lambda _, args: all(args),
    Op.OR: lambda _, args: any(args),
    Op.NARROW: lambda term, args: min(max(args[0], term.low), term.high),
}


def narrowest(least: int, most: int) -> type[np.signedinteger[Any]]:
    size = max(-least, most)
    return np.int8 if size < 2**7 else np.int16 if size < 2**15 else np.int32 if size < 2**31 else np.int64


def _wide(numbers: Any) -> Any:
    return np.asarray(numbers, np.int64)


def _from_lowest(term: Term, args: list[Any]) -> Any:
    return _wide(args[0]) - low(term.args[0])


def _sum(term: Term, args: list[Any]) -> Any:
    # Numbers wrap round alike in every order, so the sum is right as long as it fits.
    kind = narrowest(min(term.low, *term.data), max(term.high, *term.data))
    parts = (np.asarray(arg).astype(kind, copy=False) for arg in args)
    return reduce(
        np.add, (part if k == 1 else part * kind(k) for k, part in zip(term.data[1:], parts, strict=True))
    ) + kind(term.data[0])


def _select(term: Term, args: list[Any]) -> Any:
    index, kind = _from_lowest(term, args), narrowest(term.low, term.high)
    groups: dict[T, list[int]] = {}
    for at, option in enumerate(term.args[1:]):
        groups.setdefault(option, []).append(at)
    *others, commonest = sorted(groups.values(), key=len)
    result = np.asarray(args[1 + commonest[0]], kind)
    for places in others:
        is_meant = index == places[0] if len(places) == 1 else np.isin(np.arange(len(args) - 1), places)[index]
        result = np.where(is_meant, np.asarray(args[1 + places[0]], kind), result)
    return result


@lru_cache(1024)
def _bits(mask: int, count: int) -> Numbers:
    flags = np.frombuffer(mask.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(flags, bitorder="little").view(np.int8)


def _among(term: Term, args: list[Any]) -> Any:
    return _bits(term.data, len(values_of(term.args[0]))).take(_from_lowest(term, args))


def _on_wide(op: Op) -> Callable[[Term, list[Any]], Any]:
    return lambda term, args: _ON_ONE[op](term, list(map(_wide, args)))


_ON_MANY: dict[Op, Callable[[Term, list[Any]], Any]] = {
    **{op: _on_wide(op) for op in (Op.PRODUCT, Op.QUOTIENT, Op.REMAINDER, Op.EQUAL, Op.AT_MOST)},
    Op.SUM: _sum,
    Op.AMONG: _among,
    Op.TABLE: lambda term, args: np.array(term.data, narrowest(term.low, term.high)).take(_from_lowest(term, args)),
    Op.NOT: lambda _, args: args[0] ^ 1,
    Op.AND: lambda _, args: reduce(np.bitwise_and, args),
    Op.OR: lambda _, args: reduce(np.bitwise_or, args),
    Op.IF: lambda term, args: np.where(args[0], *(np.asarray(arg, narrowest(term.low, term.high)) for arg in args[1:])),
    Op.SELECT: _select,
    Op.NARROW: lambda term, args: np.clip(_wide(args[0]), term.low, term.high),
}


class BatchEvaluator:
    """Many moments, one to a row. An unknown has its lowest value.

    A parameter that is not `given` has a value for each row that looks random, and is the same in every run. With
    `across`, those that are given have so many values for every row, and so has each result.
    """

    def __init__(
        self, rows: Numbers, budget: Budget | None = None, given: Mapping[Term, Numbers] | None = None, across: int = 0
    ) -> None:
        self.rows, self._budget, self._given = rows, budget or Budget(), given or {}
        self._shape = (len(rows), across) if across else (len(rows),)
        self._known: dict[Any, Numbers] = {}
        self._bytes = 0

    def __len__(self) -> int:
        return len(self.rows)

    def __call__(self, term: T) -> Numbers:
        if isinstance(term, int):
            return np.full(self._shape, term, narrowest(term, term))
        if term not in self._known:
            if self._bytes > _REMEMBERED_BYTES:
                self._known, self._bytes = {}, 0
            _fill(self._known, term, self._work)
        found = self._known[term]
        return found if found.shape == self._shape else np.broadcast_to(found, self._shape)

    def holds(self, term: T) -> NDArray[np.bool_]:
        return self(term).astype(bool)

    def _work(self, term: Term, args: list[Any]) -> Numbers:
        if term in self._given:
            found = self._given[term]
        elif args:
            found = _ON_MANY[term.op](term, args)
        else:
            found = self._leaf(term).reshape(len(self.rows), *[1] * (len(self._shape) - 1))
        numbers: Numbers = np.ascontiguousarray(found, narrowest(term.low, term.high))
        self._bytes += numbers.nbytes
        self._budget.spend((2 + len(args) // 3) * (1 + numbers.size // _NUMBERS_FOR_A_UNIT))
        return numbers

    def _leaf(self, term: Term) -> Numbers:
        if term.op is Op.SLOT:
            return self.rows[:, term.data]
        if term.op is Op.UNKNOWN:
            return np.full(len(self.rows), term.low)
        return np.random.RandomState(term.number).randint(term.low, term.high + 1, len(self.rows), np.int64)
