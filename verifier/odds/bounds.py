"""Guaranteed bounds on the worth of every node of a problem. c/bounds.c does the work."""

from __future__ import annotations

import ctypes
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verifier.native.compiler import Unavailable, library
from verifier.native.library import Mirror
from verifier.odds.problem import Problem

Bounds = NDArray[np.float64]
"""A row for each node: its lowest and its highest worth. NaN for a node that the worth of the start does not need."""

C_FILE = Path(__file__).parent / "c" / "bounds.c"
SWEEPS = 500
LEAST_BUDGET = 3_000_000_000
"""Sweeps may look at each edge `SWEEPS` times, or at this many edges in all if that is more."""

_RANGE = 2**400
_ARRAYS = "first to label picks stops chances amounts worth order stack path next flags widest".split()  # noqa: SIM905


class _Problem(Mirror):
    c_type = C_FILE, "Problem"
    _fields_ = (
        *((name, ctypes.c_void_p) for name in _ARRAYS),
        *((name, ctypes.c_double) for name in ("forever", "beyond")),
        *((name, ctypes.c_int64) for name in ("minimising", "budget", "halt")),
    )


def bounds(problem: Problem, budget: int | None = None) -> Bounds:
    """Raises `Unavailable` if there is no compiler."""
    graph, nodes = problem.graph, len(problem.picks)
    if any(abs(amount) > _RANGE for amount in problem.amounts) or any(c * _RANGE < 1 for c, _ in graph.labels):
        raise Unavailable("a weight or an amount has too many digits")
    solve = library(C_FILE).solve
    solve.restype = None
    worth = np.full((nodes, 2), np.nan)
    arrays: tuple[NDArray[Any], ...] = (
        *(graph.first, graph.to, graph.label, problem.picks, np.array(problem.stops, np.uint8)),
        np.array([float(label.chance) for label in graph.labels]),
        np.array([float(amount) for amount in problem.amounts]),
        worth,
        *(np.zeros(nodes, np.uint32) for _ in range(4)),
        *(np.zeros(nodes, np.uint8), np.zeros(nodes)),
    )
    budget = max(SWEEPS * len(graph.to), LEAST_BUDGET) if budget is None else budget
    shared = _Problem(*(a.ctypes.data for a in arrays), problem.forever, problem.beyond, problem.minimising, budget, 0)
    # In a thread, so that Ctrl-C gets through.
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(solve, ctypes.byref(shared)).result()
        finally:
            shared.halt = 1
    return worth
