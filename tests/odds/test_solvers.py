"""Bounds and fractions on bare graphs that are full of circles, against trying every policy."""

import random
from fractions import Fraction
from math import inf

import numpy as np
import pytest

from tests.odds import plain
from tests.support import one_in
from verifier.odds.bounds import bounds
from verifier.odds.fractional import Solver
from verifier.odds.graph import Graph, Label
from verifier.odds.problem import LEAST, MOST, WEIGHTED, Problem

KINDS = {
    # The picks, the amounts of edges that go on, those of edges that stop, and what play for ever is worth.
    "chance": ([WEIGHTED], [0], [0, 1], 0),
    "best": ([WEIGHTED, MOST], [0], [0, 1], 0),
    "worst never ending": ([WEIGHTED, LEAST], [0], [0], 1),
    "best never ending": ([WEIGHTED, MOST], [0], [0], 1),
    "duel": ([WEIGHTED, MOST, LEAST], [0], [-1, 0, 1], 0),
    "average": ([WEIGHTED], [0, 0, 1, 5], [0, 2], 0),
    "best average": ([WEIGHTED, WEIGHTED, MOST], [0, 0, 0, 3], [0, 2], 0),
    "worst average": ([WEIGHTED, LEAST], [0, 1, 1, 4], [0, 9], 0),
}


def problem_of(chain, picks, forever=0, minimising=False):
    edges = [edge for node in sorted(chain) for edge in chain[node]]
    graph = Graph(
        np.cumsum([0, *(len(chain[node]) for node in sorted(chain))]).astype(np.uint32),
        np.array([to or 1 for _, _, to in edges], np.uint32),
        np.arange(len(edges), dtype=np.uint32),
        np.zeros(len(chain), np.int8),
        [Label(chance, ()) for chance, _, _ in edges],
        False,
    )
    amounts, stops = [amount for _, amount, _ in edges], [to is None for _, _, to in edges]
    return Problem(graph, np.array(picks, np.uint8), amounts, stops, forever, 0, minimising)


def tangle(rng, picks, amounts, last_amounts):
    nodes = range(2, rng.randint(4, 10))
    chain = {0: [(Fraction(1), 0, 2)], 1: []}
    for node in nodes:
        weights = [rng.choice((1, 1, 2, 7)) for _ in range(rng.choice((1, 2, 2, 3)))]
        chain[node] = [
            (Fraction(weight, sum(weights)), *step)
            for weight in weights
            for step in [
                (rng.choice(last_amounts), None) if rng.random() < 0.22 else (rng.choice(amounts), rng.choice(nodes))
            ]
        ]
    return chain, [WEIGHTED, WEIGHTED, *(rng.choice(picks) for _ in nodes)]


def agree(problem, truth, rng):
    known = bounds(problem)
    low, high = known[0].tolist()
    assert low <= truth <= high
    assert low == high or high - low < 1e-9 * max(1, abs(truth))
    hasty = bounds(problem, budget=rng.randrange(200))
    assert hasty[0].tolist()[0] <= truth <= hasty[0].tolist()[1]
    for guide in (None, known, hasty):
        assert Solver(problem, guide, 10**6).solve() == truth


@pytest.mark.parametrize("count", one_in(2, [30, pytest.param(200, marks=pytest.mark.slow)]))
@pytest.mark.parametrize("kind", KINDS)
def test_both_agree_with_trying_every_policy(kind, count):
    *shape, forever = KINDS[kind]
    truths = set()
    for seed in range(count):
        rng = random.Random(seed)
        chain, picks = tangle(rng, *shape)
        sides = [[node for node in chain if picks[node] == side] for side in (MOST, LEAST)]
        truth = plain.best(chain, *sides, forever=forever)
        agree(problem_of(chain, picks, forever, kind == "worst average"), truth, rng)
        truths.add(truth)
    assert len(truths) > 2
    assert (inf in truths) == ("average" in kind)


@pytest.mark.parametrize("side", [WEIGHTED, MOST, LEAST])
def test_gains_and_losses_that_cannot_go_on_for_ever(side):
    tried = 0
    for seed in range(60):
        rng = random.Random(seed)
        chain, picks = tangle(rng, [WEIGHTED, WEIGHTED, side], [0, 0, 0, 3, -5000], [0, 2, -1])
        players = [node for node in chain if picks[node] != WEIGHTED]
        sizes = {node: [(chance, abs(amount), to) for chance, amount, to in edges] for node, edges in chain.items()}
        if plain.best(sizes, players, []) < inf:
            tried += 1
            agree(problem_of(chain, picks), plain.best(chain, *((players, []) if side == MOST else ([], players))), rng)
    assert tried > 15


def test_bounds_stay_true_where_iteration_seems_to_have_stopped():
    """Haddad and Monmege's chain: the worth is 1/2, and a sweep changes less than 1e-15 while it is still near 0."""
    half, arm = Fraction(1, 2), 60
    chain = {0: [(Fraction(1), 0, 2)], 1: [], 2: [(half, 0, 3), (half, 0, 3 + arm)]}
    for first, prize in ((3, 1), (3 + arm, 0)):
        chain |= {node: [(half, 0, node + 1), (half, 0, 2)] for node in range(first, first + arm - 1)}
        chain[first + arm - 1] = [(half, prize, None), (half, 0, 2)]
    problem = problem_of(chain, [WEIGHTED] * len(chain))
    known = bounds(problem, budget=10**6)
    assert known[0, 0] < 0.01 and known[0, 1] > 0.99
    assert Solver(problem, known, 10**6).solve() == half
