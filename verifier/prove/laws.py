"""Linear equations that some numbers meet in every sample, such as "the dice in all places add up to 40"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from verifier.prove.features import Feature
from verifier.smt.evaluate import BatchEvaluator
from verifier.smt.maker import Terms
from verifier.smt.terms import T

_MOST_FEATURES = 120
_MOST_PARTS = 14
_LARGEST_FACTOR = 12

Weighted = Sequence[tuple[int, Feature]]


class Law(NamedTuple):
    term: T
    words: str
    parts: Weighted

    @property
    def spells_a_number(self) -> bool:
        """As `a + 2 * b + 3 * c` says which of three conditions holds. That is hard for Z3, and seldom the point."""
        return len({abs(factor) for factor, feature in self.parts if feature.is_truth}) > 2


def linear_laws(terms: Terms, features: Sequence[Feature], moments: BatchEvaluator) -> Iterator[Law]:
    """One for each feature that follows from those before it. Floating point only finds them: it proves nothing."""
    varying = [feature for feature in features if np.ptp(moments(feature.term))][:_MOST_FEATURES]
    if len(varying) < 2:
        return
    terms.budget.spend(len(varying) * (10 + len(moments) * (10 + len(varying)) // 30_000))
    table = np.array([moments(feature.term) for feature in varying], dtype=np.float64)
    table -= table[:, :1]
    products = np.einsum("ik,jk->ij", table, table)  # `@` starts threads, which wait long for a busy core.
    sizes, factors = products.diagonal().copy(), np.identity(len(varying))
    for at in range(len(varying)):
        if products[at, at] > 1e-11 * sizes[at] + 1e-4:
            # Takes what this feature explains out of all later ones.
            shares = products[at + 1 :, at] / products[at, at]
            products[at + 1 :] -= np.outer(shares, products[at])
            factors[at + 1 :] -= np.outer(shares, factors[at])
            continue
        own = factors[at]
        scale = next((n for n in range(1, 5) if np.abs(own * n - np.round(own * n)).max() < 1e-3), 0)
        parts = [(int(factor), varying[k]) for k, factor in enumerate(np.round(own * scale)) if factor]
        if 0 < len(parts) <= _MOST_PARTS and all(abs(factor) <= _LARGEST_FACTOR for factor, _ in parts):
            total = weighted_sum(terms, parts)
            constant = int(moments(total)[0])
            yield Law(terms.equal(total, constant), in_words(parts, "==", constant), parts)


def weighted_sum(terms: Terms, parts: Weighted) -> T:
    return terms.linear((factor, feature.term) for factor, feature in parts)


def in_words(parts: Weighted, relation: str, constant: int) -> str:
    right = side(parts, -1)
    if right and constant:
        right += f" {'+' if constant > 0 else '-'} {abs(constant)}"
    return f"{side(parts, 1) or 0} {relation} {right or constant}"


def side(parts: Weighted, sign: int) -> str:
    """The sum of the parts that have this sign."""

    def words(feature: Feature) -> str:
        if feature.absent is not None:
            return f"(if {feature.whole} == none then {feature.absent} else {feature.words})"
        if feature.is_truth:
            return f"(if {feature.words} then 1 else 0)"
        return f"({feature.words})" if " + " in feature.words else feature.words

    return " + ".join(f"{f'{abs(k)} * ' * (abs(k) > 1)}{words(feature)}" for k, feature in parts if k * sign > 0)
