"""A plain solver in fractions, which shares nothing with the real one: Gauss, and trying every policy.

A chain gives each node a list of (chance, amount, next node). A next node of None ends the play.
"""

import itertools
from fractions import Fraction
from math import inf

import networkx as nx


def worth(chain, start=0, forever=0):
    """The expected sum of the amounts, which must not be negative where play can go round for ever."""
    graph = nx.DiGraph({node: [to for _, _, to in edges if to is not None] for node, edges in chain.items()})
    groups = nx.condensation(graph.subgraph(nx.descendants(graph, start) | {start}))
    values = {None: Fraction(0)}
    for group in reversed(list(nx.topological_sort(groups))):
        nodes = sorted(groups.nodes[group]["members"], key=str)
        edges = [edge for node in nodes for edge in chain[node]]
        if not edges:
            values[nodes[0]] = Fraction(0)
        elif all(to in nodes for _, _, to in edges):
            values |= dict.fromkeys(nodes, inf if any(amount for _, amount, _ in edges) else Fraction(forever))
        elif any(values.get(to) == inf for _, _, to in edges):
            values |= dict.fromkeys(nodes, inf)
        else:
            values |= _gauss(chain, nodes, values)
    return values[start]


def _gauss(chain, nodes, values):
    rows = [[Fraction(node == other) for other in nodes] + [Fraction(0)] for node in nodes]
    for row, node in zip(rows, nodes, strict=True):
        for chance, amount, to in chain[node]:
            row[-1] += chance * (amount + values.get(to, 0))
            if to in nodes:
                row[nodes.index(to)] -= chance
    for at, pivot in enumerate(rows):
        pivot[:] = [entry / pivot[at] for entry in pivot]
        for row in rows:
            if row is not pivot and row[at]:
                row[:] = [ours - row[at] * theirs for ours, theirs in zip(row, pivot, strict=True)]
    return {node: row[-1] for node, row in zip(nodes, rows, strict=True)}


def policies(chain, nodes):
    """The chain under each way for these nodes to settle on one edge."""
    nodes = [node for node in nodes if chain[node]]
    for edges in itertools.product(*(chain[node] for node in nodes)):
        yield chain | {node: [(1, amount, to)] for node, (_, amount, to) in zip(nodes, edges, strict=True)}


def best(chain, maximisers, minimisers, start=0, forever=0):
    return max(
        min(worth(both, start, forever) for both in policies(ours, minimisers)) for ours in policies(chain, maximisers)
    )
