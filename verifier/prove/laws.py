"""Linear equations that some numbers meet in every sample, such as "the dice in all places add up to 40"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from verifier.model import types as ty
from verifier.prove.features import Feature
from verifier.smt.evaluate import BatchEvaluator
from verifier.smt.maker import Terms
from verifier.smt.terms import T

_MOST_FEATURES = 60
_MOST_PARTS = 12
_LARGEST_FACTOR = 10


def linear_laws(terms: Terms, features: Sequence[Feature], moments: BatchEvaluator) -> Iterator[tuple[T, str]]:
    """One for each feature that follows from those before it. Floating point only finds them: it proves nothing."""
    varying = [feature for feature in features if np.ptp(moments(feature.term))][:_MOST_FEATURES]
    if len(varying) < 2:
        return
    table = np.array([moments(feature.term) for feature in varying], dtype=np.float64)
    centred = table - table.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    free: list[int] = []
    for at in range(len(varying)):
        factors = np.linalg.solve(products[np.ix_(free, free)], products[free, at])
        if products[at, at] - factors @ products[free, at] > 1e-7 * products[at, at]:
            free.append(at)
            continue
        scale = next((n for n in range(1, 5) if np.allclose(factors * n, np.round(factors * n), atol=1e-4)), 0)
        parts = [(round(factor * scale), varying[other]) for factor, other in zip(factors, free, strict=True)]
        parts = [*((-factor, feature) for factor, feature in parts if factor), (scale, varying[at])]
        if scale and len(parts) <= _MOST_PARTS and all(abs(factor) <= _LARGEST_FACTOR for factor, _ in parts):
            total = terms.linear((factor, feature.term) for factor, feature in parts)
            constant = int(moments(total)[0])
            yield terms.equal(total, constant), _equation(parts, constant)


def _equation(parts: Sequence[tuple[int, Feature]], constant: int) -> str:
    def side(sign: int) -> list[str]:
        return [
            f"{f'{abs(factor)} * ' * (abs(factor) > 1)}{f'(1 if {f.words})' if f.type == ty.BOOL else f.words}"
            for factor, f in parts
            if factor * sign > 0
        ]

    right = " + ".join(side(-1))
    if not right or not constant:
        return f"{' + '.join(side(1))} == {right or constant}"
    return f"{' + '.join(side(1))} == {right} {'+' if constant > 0 else '-'} {abs(constant)}"
