"""Which locals tell afterwards which way a condition went, as `found` does after `if c in hand[p]: found = true`.

Once a body waits, all can see where. So only ways that meet again by the next wait can hide anything.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from verifier.model import ir
from verifier.model.lowering.graph import Assign, Fork, Point, Waiting


def telling(fork: Fork, is_needed: Callable[[ir.Local, Point], bool]) -> Iterator[tuple[Assign, ir.Local]]:
    """Each change of a local between the fork and a point where its ways meet, if it still matters there."""
    import networkx as nx  # It is slow to import, and most games have no fork on a secret.

    graph: nx.DiGraph[Point] = nx.DiGraph()
    points: list[Point] = [fork]
    for point in points:
        for later in () if isinstance(point, Waiting) else point.after:
            points += [later] * (later not in graph and later is not fork)
            graph.add_edge(point, later)
    dominators, meetings = nx.immediate_dominators(graph, fork), dict[Point, None]()
    for meeting in [each for each in points if isinstance(each, Waiting)]:
        first: Point = meeting
        while dominators[first] is not fork:
            first = dominators[first]
        meetings[first] = None
    for first in meetings:
        until_there = nx.restricted_view(graph, [], list(graph.out_edges(first)))
        between = nx.descendants(until_there, fork) & nx.ancestors(until_there, first)
        for point in points:
            if point in between and isinstance(point, Assign) and not point.is_call:
                yield from ((point, local) for local in point.values if is_needed(local, first))
