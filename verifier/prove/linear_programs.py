"""Linear programming, which finds the weights of a sum. Floating point only suggests them: it proves nothing."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from verifier.smt.budget import Budget

_LARGEST_FACTOR = 100_000
_MOST_BRANCHES = 50
_WORK_FOR_WHOLE_NUMBERS = 10_000


def minimised(budget: Budget, costs: Any, matrix: Any, limits: Any, bounds: Any, whole: bool = False) -> Any | None:
    """The cheapest x within the bounds for which `matrix @ x <= limits`, if any. If `whole`, it has no fractions."""
    from scipy.optimize import linprog  # It is slow to import, and few games need it.

    budget.spend(800 + matrix.size // 150 + np.count_nonzero(matrix) // 3)
    if whole:
        options: Any = {"mip_max_nodes": _MOST_BRANCHES}
        result = linprog(costs, matrix, limits, bounds=bounds, method="highs", integrality=1, options=options)
        budget.spend(_WORK_FOR_WHOLE_NUMBERS)
        return result.x
    result = linprog(costs, matrix, limits, bounds=bounds, method="highs-ds", options={"maxiter": 5_000})
    budget.spend(result.nit * (3 + len(matrix) // 100))
    return result.x if result.status == 0 else None


def whole_numbers(weights: Any) -> tuple[list[int], float] | None:
    """Small whole numbers in the same proportions, and the factor that gives them."""
    largest = float(np.abs(weights).max())
    fractions = [Fraction(weight / largest).limit_denominator(2_000) for weight in weights] if largest > 1e-9 else []
    common = math.lcm(*(fraction.denominator for fraction in fractions))
    return (
        ([int(each * common) for each in fractions], common / largest)
        if fractions and common <= _LARGEST_FACTOR
        else None
    )
