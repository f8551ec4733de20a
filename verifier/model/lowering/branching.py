"""Which locals tell afterwards which way a condition went, as `found` does after `if c in hand[p]: found = true`.

Once a body waits, all can see where: with which arguments a procedure was done, and in which round of a loop. So only
ways that meet again by the next wait can hide anything. A place where only rules happen is no such wait.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from verifier.model import ir
from verifier.model.lowering.graph import Assign, Fork, Point, Waiting, is_a_stop


class Telling(NamedTuple):
    """A change of a local between a fork and a point where its ways meet, which still matters there."""

    fork: Fork
    change: Assign
    local: ir.Local
    of_every_round: bool
    """Whether play can come to the fork several times before the ways meet."""


def tellings(fork: Fork, is_needed: Callable[[ir.Local, Point], bool]) -> Iterator[Telling]:
    import networkx as nx  # It is slow to import, and most games have no fork on a secret.

    graph: nx.DiGraph[Point] = nx.DiGraph()
    points: list[Point] = [fork]
    for point in points:
        for each in () if is_a_stop(point) else point.after:
            # To come back to a place where only rules happen is to come back to the fork among them.
            later = fork if isinstance(each, Waiting) and each.passes and each.sorting is fork else each
            points += [later] * (later not in graph and later is not fork)
            graph.add_edge(point, later)
    dominators = nx.immediate_dominators(graph, fork)
    for wait in filter(is_a_stop, points):
        meeting: Point = wait
        while dominators[meeting] is not fork:
            meeting = dominators[meeting]
        until_there = nx.restricted_view(graph, [], list(graph.out_edges(meeting)))
        between = nx.descendants(until_there, fork) & nx.ancestors(until_there, meeting)
        in_a_loop = between & nx.ancestors(until_there, fork)
        changes = [
            (point, local)
            for point in points
            if point in between and isinstance(point, Assign)
            for local in point.values
        ]
        rounds = [(point, local) for point, local in changes if point in in_a_loop and not local.changes]
        shows_the_round = any(is_needed(local, wait) for _, local in rounds)
        for point, local in changes:
            shows = (point.is_call and is_needed(local, wait)) or (shows_the_round and (point, local) in rounds)
            if is_needed(local, meeting) and not shows:
                yield Telling(fork, point, local, bool(in_a_loop))
