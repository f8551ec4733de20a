"""The worth of a problem as a fraction: by elimination in each component, and where players choose, by improving
their choices until a check shows that none could do better. Bounds, if there are any, only spare work."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from verifier.odds.graph import BEYOND, ROOT
from verifier.odds.problem import EVEN, LEAST, MOST, WEIGHTED, Problem

if TYPE_CHECKING:
    from verifier.odds.bounds import Bounds

Worth = Fraction | float
"""It is a float only if it is infinite."""

LONGEST = 3_000
"""Bits in a fraction, past which nobody wants to read it."""
_STOP = -1
_ROUNDS = 100
_ZERO = Fraction(0)


class TooHard(Exception):
    """The budget is spent, or the fractions have grown too long."""


class Edge(NamedTuple):
    to: int
    chance: Fraction
    amount: int


Choices = Mapping[int, Sequence[Edge]]


class Solver:
    """`budget` counts edges and operations on fractions. With `everywhere`, it solves all that best play meets."""

    def __init__(self, problem: Problem, bounds: Bounds | None, budget: int, everywhere: bool = False) -> None:
        self.worth: dict[int, Worth] = {_STOP: _ZERO, BEYOND: Fraction(problem.beyond)}
        self._problem = problem
        self._bounds = None if bounds is None else bounds.reshape(-1).data
        self._everywhere = everywhere
        self._budget = budget
        self._picks = problem.picks.data
        self._first, self._to, self._label = problem.graph.first.data, problem.graph.to.data, problem.graph.label.data
        self._edges: dict[int, Sequence[Edge]] = {}

    def solve(self) -> Worth:
        for nodes in self._components():
            edges = {node: self._edges.pop(node) for node in nodes}
            if len(nodes) == 1 and all(edge.to != nodes[0] for edge in edges[nodes[0]]):
                self.worth[nodes[0]] = self._by_node(nodes[0], edges[nodes[0]])
            else:
                self._solve_cycles(self._without_infinite(edges))
        return self.worth[ROOT]

    def _spend(self, work: int) -> None:
        self._budget -= work
        if self._budget < 0:
            raise TooHard

    def _is_known(self, node: int) -> bool:
        if node not in self.worth and self._bounds and not self._everywhere:
            low, high = self._bounds[2 * node], self._bounds[2 * node + 1]
            if low == high:
                self.worth[node] = inf if low == inf else Fraction(low)
        return node in self.worth

    def _open(self, node: int) -> Iterator[Edge]:
        """Notes the edges of a node that bounds cannot rule out."""
        problem, pick, bounds = self._problem, self._picks[node], self._bounds
        numbers = range(self._first[node], self._first[node + 1])
        self._spend(len(numbers))
        edges = []
        for number in numbers:
            label = self._label[number]
            to, amount = _STOP if problem.stops[label] else self._to[number], problem.amounts[label]
            if bounds and pick >= MOST and to != _STOP:
                # Python compares numbers of different types exactly.
                hope, sure = (bounds[2 * at + side] for at, side in ((to, pick == MOST), (node, pick == LEAST)))
                reach = Fraction(hope) + amount if amount and abs(hope) < inf else hope
                if reach < sure if pick == MOST else reach > sure:
                    continue
            edges.append(Edge(to, problem.graph.labels[label].chance, amount))
        self._edges[node] = edges
        return iter(edges)

    def _components(self) -> Iterator[list[int]]:
        """Tarjan's algorithm. It meets only nodes that matter, and each component after all that it leads to."""
        if self._is_known(ROOT):
            return
        order, low, waiting = {ROOT: 0}, {ROOT: 0}, list[int]()
        path = [(ROOT, self._open(ROOT), 0)]
        while path:
            node, edges, height = path[-1]
            for to, _, _ in edges:
                if self._is_known(to):
                    continue
                if to not in order:
                    order[to] = low[to] = len(order)
                    path.append((to, self._open(to), len(waiting)))
                    break
                low[node] = min(low[node], order[to])
            else:
                path.pop()
                waiting.append(node)
                if low[node] == order[node]:
                    yield waiting[height:]
                    del waiting[height:]
                else:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])

    def _by_edge(self, edge: Edge) -> Worth:
        return self.worth[edge.to] + edge.amount if edge.amount and self.worth[edge.to] != inf else self.worth[edge.to]

    def _by_node(self, node: int, edges: Sequence[Edge]) -> Worth:
        pick, values = self._picks[node], [self._by_edge(edge) for edge in edges]
        if len(values) < 2:
            return values[0] if values else _ZERO
        if pick >= MOST:
            return max(values) if pick == MOST else min(values)
        if any(isinstance(value, float) for value in values):
            return inf
        if pick == EVEN:
            return self._short(sum(values, _ZERO) / len(values))
        return self._short(sum((edge.chance * v for edge, v in zip(edges, values, strict=True) if v), _ZERO))

    def _short(self, value: Worth) -> Fraction:
        assert isinstance(value, Fraction)
        if value.denominator.bit_length() > LONGEST or value.numerator.bit_length() > 2 * LONGEST:
            raise TooHard
        self._budget -= value.denominator.bit_length() >> 6
        return value

    # ---- Where play can stay for ever

    def _closed(self, edges: Choices, choosing: Sequence[int], keeps: Callable[[Edge, set[int]], bool]) -> set[int]:
        """The most nodes in which those who are `choosing` can be sure to take only edges that `keeps`."""
        kept = set(edges)
        while True:
            before = len(kept)
            self._spend(before)
            for node, own in edges.items():
                if not (any if self._picks[node] in choosing else all)(keeps(edge, kept) for edge in own):
                    kept.discard(node)
            if len(kept) in (before, 0):
                return kept

    def _sure(self, edges: Choices, exits: Callable[[Edge], bool], goal: Callable[[Edge], bool]) -> set[int]:
        """The nodes from which the players can be sure to take a `goal` edge, and to leave only by `exits`."""
        while True:
            kept = self._closed(edges, (MOST, LEAST), lambda edge, kept: edge.to in kept or exits(edge))
            reaching: set[int] = set()
            usable = {node: [e for e in edges[node] if e.to in kept or exits(e)] for node in edges if node in kept}
            while found := [
                node
                for node, own in usable.items()
                if node not in reaching and any(goal(edge) or edge.to in reaching for edge in own)
            ]:
                self._spend(len(usable))
                reaching.update(found)
            if reaching == kept:
                return kept
            edges = {node: own for node, own in edges.items() if node in reaching}

    def _without_infinite(self, edges: Choices) -> Choices:
        """Settles the nodes that are worth infinitely much, and those at which players who avoid amounts can stay."""
        worth = self.worth
        infinite_exit = any(worth.get(edge.to) == inf for own in edges.values() for edge in own)
        if not infinite_exit and not any(edge.amount and edge.to in edges for own in edges.values() for edge in own):
            return edges
        if not self._problem.minimising:
            if infinite_exit or self._sure(edges, lambda _: False, lambda edge: edge.amount != 0):
                worth |= dict.fromkeys(edges, inf)
                return {}
            return edges

        def finite(edge: Edge) -> bool:
            return worth.get(edge.to, inf) != inf

        worth |= dict.fromkeys(self._closed(edges, (LEAST,), lambda e, kept: e.to in kept and not e.amount), _ZERO)
        edges = {node: own for node, own in edges.items() if node not in worth}
        kept = self._sure(edges, finite, finite)
        worth |= {node: inf for node in edges if node not in kept}
        return {node: [e for e in own if worth.get(e.to) != inf] for node, own in edges.items() if node in kept}

    # ---- One component

    def _solve_cycles(self, edges: Choices) -> None:
        chosen = dict(edges)
        for _ in range(_ROUNDS):
            self._eliminate(chosen)
            # One side answers the other's choices as well as it can. Only then does the other improve on them.
            answers = {node: chosen[node] if self._picks[node] == MOST else own for node, own in edges.items()}
            better = self._better(answers, LEAST) or self._better(edges, MOST)
            if not better:
                return
            chosen |= better
        raise TooHard

    def _better(self, edges: Choices, side: int) -> Choices:
        """Choices by which one side does better: at once, or by keeping play from ever ending. If neither side has
        any, each can hold the other to the present worth."""
        if not any(self._picks[node] == side for node in edges):
            return {}
        self._spend(sum(map(len, edges.values())))
        better = {}
        for node, own in edges.items():
            if self._picks[node] == side and (best := self._by_node(node, own)) != self.worth[node]:
                better[node] = [edge for edge in own if self._by_edge(edge) == best]
        if better:
            return better
        forever, sign = self._problem.forever, 1 if side == MOST else -1
        losing = {
            node: [e for e in own if self._picks[node] not in (side, LEAST) or self._by_edge(e) == self.worth[node]]
            for node, own in edges.items()
            if sign * self.worth[node] < sign * forever
        }
        kept = self._closed(losing, (side,), lambda edge, kept: edge.to in kept)
        return {node: [e for e in losing[node] if e.to in kept] for node in kept if self._picks[node] == side}

    def _eliminate(self, chosen: Choices) -> None:
        """Works out the worth if each player takes any of the chosen edges, all as likely."""
        rows: dict[int, defaultdict[int, Fraction]] = {}
        users: defaultdict[int, set[int]] = defaultdict(set)
        for node, own in chosen.items():
            row = rows[node] = defaultdict(Fraction)
            for edge in own:
                chance = edge.chance if self._picks[node] == WEIGHTED else Fraction(1, len(own))
                row[_STOP] += chance * (edge.amount if edge.to in chosen else self._short(self._by_edge(edge)))
                if edge.to in chosen:
                    row[edge.to] += chance
                    users[edge.to].add(node)

        done, left = [], set(rows)
        self._spend(len(left) ** 2 // 16)
        while left:
            # The node that fills in least goes first.
            node = min(left, key=lambda node: (len(rows[node]) * len(users[node]), node))
            left.remove(node)
            done.append(node)
            row, away = rows[node], 1 - rows[node].pop(node, _ZERO)
            if not away:
                if row[_STOP]:
                    raise TooHard  # Only a poor choice on the way to the best one collects amounts for ever.
                row[_STOP] = Fraction(self._problem.forever)
            for to in row:
                row[to] = self._short(row[to] / (away or 1))
                users[to].discard(node)
            for user in users.pop(node, set()) - {node}:
                self._spend(2 * len(row))
                share = rows[user].pop(node)
                for to, chance in row.items():
                    rows[user][to] += share * chance
                    users[to].add(user)
        for node in reversed(done):
            self._spend(len(rows[node]))
            terms = (chance if to == _STOP else chance * self.worth[to] for to, chance in rows[node].items())
            self.worth[node] = self._short(sum(terms, _ZERO))
