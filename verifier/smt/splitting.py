"""Writing a piece of code out once for each value of the arguments that it uses as indexes.

`board[square]` for an unknown square is a choice among all squares, and writing to it may change any. For one square
at a time it is a single slot. So the cases together are far shorter than the whole, and easier for Z3.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from verifier.smt.maker import Terms
from verifier.smt.terms import T, Term, inside, leaves_of, values_of

K = TypeVar("K", bound=Hashable)
Case = Mapping[Term, int]

MOST_CASES = 1_500


class Split(Exception):
    """The work is to begin again, for each value of this slot or parameter."""

    def __init__(self, leaf: Term) -> None:
        self.leaf = leaf


class BetterWhole(Exception):
    """The work is to begin again with no cases, since each would be as long as the whole."""


def split_if_worthwhile(indexes: Sequence[T], pointers: Sequence[Term], case: Case) -> None:
    """Raises `Split` if the indexes follow from the `pointers` alone, and that makes few enough cases."""
    if (leaves := leaves_of(indexes)) and not leaves & ~leaves_of(pointers):
        used = [term for term in inside(indexes) if not term.args]
        cases = math.prod(len(values_of(leaf)) for leaf in (*used, *case))
        if cases <= MOST_CASES and all(leaf in pointers for leaf in used):
            raise Split(min(used, key=pointers.index))


def by_cases(terms: Terms, work: Callable[[Case], Mapping[K, T]], default: Callable[[K], T]) -> Mapping[K, T]:
    """The results of some work, which may raise `Split`. Where a case gives none for a key, it has the default."""

    def within(case: Case) -> Mapping[K, T]:
        try:
            return work(case)
        except Split as split:
            leaf = split.leaf
        results = [within({**case, leaf: value}) for value in values_of(leaf)]
        defaults = {key: default(key) for result in results for key in result}
        return {
            key: terms.select(leaf, [result.get(key, usual) for result in results], leaf.low)
            for key, usual in defaults.items()
        }

    return within({})
