"""What can still be reached from where: traps, stalls and `always possible`, on the state graph.

A trap or an `always possible` fails only at a position whose whole future is known and free of stops.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from verifier.explore import stalls
from verifier.explore.monitor import ClaimMonitor, Finding, Witness
from verifier.explore.search import Search
from verifier.interpreter.rules import Violation, settle
from verifier.model.game import FindingKind
from verifier.model.values import Value


class Reach:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._everything = set(range(len(search.menus)))
        self._forward = [*search.successors, *([] for _ in range(search.expanded, len(search.menus)))]
        self._backward: list[list[int]] = [[] for _ in search.menus]
        for number, successors in enumerate(search.successors):
            for to in successors:
                self._backward[to].append(number)
        self._unsure = self._leading_to([*(search.stops - {-1}), *range(search.expanded, len(search.menus))])
        self._known: dict[frozenset[int], set[int]] = {}

    def _leading_to(self, targets: Iterable[int]) -> set[int]:
        return _spread(self._backward, targets)

    def _can_reach(self, targets: Iterable[int]) -> set[int]:
        key = frozenset(targets)
        if key not in self._known:
            self._known = {key: self._leading_to(key)}
        return self._known[key]

    def traps(self) -> tuple[list[Finding], bool]:
        """The traps, one for each set of phases in which play can be caught; and whether all else can end."""
        search = self._search
        cannot_end = self._everything - self._can_reach(n for n, menu in enumerate(search.menus) if not menu.phase)
        if cannot_end <= self._unsure:
            return [], not cannot_end
        import networkx as nx  # Importing it takes as long as checking a small game.

        doomed = search.graph().subgraph(sorted(cannot_end - self._unsure)).copy()
        caught: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
        for group in nx.attracting_components(doomed):
            caught[tuple(sorted({phase.head.name for n in group if (phase := search.menus[n].phase)}))] |= group
        findings = []
        for phases, group in sorted(caught.items()):
            trace = search.traces[min(self._leading_to(group) & set(doomed))]
            assert trace.moment
            steps = {move.step: None for n in sorted(group) for move in search.menus[n].moves}
            findings.append(Finding(Violation(FindingKind.TRAP, trace.moment, tuple(steps)), trace, phases=phases))
        return findings, not cannot_end

    def stall(self) -> Finding | None:
        search = self._search
        # A player needs one way on that stays among these positions. Chance must have no other.
        ways = [
            int(bool(onward) and number not in search.stops) if 0 in search.menus[number].by_player else len(onward)
            for number, onward in enumerate(self._forward)
        ]
        lost = [number for number, left in enumerate(ways) if not left]
        while lost:
            for before in self._backward[lost.pop()]:
                ways[before] -= 1
                if ways[before] == 0:
                    lost.append(before)
        first = next((number for number, left in enumerate(ways) if left > 0), None)
        if first is None:
            return None
        loop = stalls.loop_from(first, lambda number: min(to for to in self._forward[number] if ways[to] > 0))
        later = [moment for number in loop[1:] if (moment := search.traces[number].moment)]
        return stalls.stall(search.machine, search.traces[loop[0]], later)

    def always_possible(self, watch: ClaimMonitor) -> set[int]:
        """Notes in the watch where a case fails. Gives the cases that hold from every known position in scope."""
        search, cases = self._search, range(len(watch.property.cases))
        holding = set(cases)
        for seen, sources in self._sources(watch).items():
            relevant = (
                _spread(self._forward, [n for starts, _, _ in sources for n in starts]) if sources else self._everything
            )
            targets: defaultdict[int, list[int]] = defaultdict(list)
            for number in sorted(relevant):
                trace = search.traces[number]
                assert trace.moment
                for case, fault in watch.hits(trace.moment, seen):
                    if fault:
                        watch.note(case, Witness(trace, seen, None, fault))
                    else:
                        targets[case].append(number)
            for case in cases:
                good = self._can_reach(targets[case])
                stuck = sources or [([n], False, Witness(search.traces[n], ())) for n in sorted(relevant - good)]
                for starts, unsure, witness in stuck:
                    if good.isdisjoint(starts):
                        holding.discard(case)
                        if not unsure and self._unsure.isdisjoint(starts) and case not in watch.beyond:
                            self._note_failure(watch, case, witness)
                            break
        return holding

    def _note_failure(self, watch: ClaimMonitor, case: int, witness: Witness) -> None:
        earlier = watch.witnesses.get(case)
        if earlier is None or len(witness.trace.route()) < len(earlier.trace.route()):
            watch.witnesses[case] = witness

    def _sources(self, watch: ClaimMonitor) -> dict[tuple[Value, ...], list[tuple[list[int], bool, Witness]]]:
        """By the arguments in sight: the positions that each moment in scope leads to, and whether that is all."""
        if not watch.property.scopes:
            return {(): []}
        sources = defaultdict(list)
        for (seen, moment), witness in watch.sources.items():
            settled = settle(self._search.machine, moment)
            numbers = [self._search.numbers.get(position) for position, _ in settled.positions]
            unsure = None in numbers or any(violation.stops for violation in settled.violations)
            sources[seen].append(([n for n in numbers if n is not None], unsure, witness))
        return sources


def _spread(edges: Sequence[Sequence[int]], sources: Iterable[int]) -> set[int]:
    """The sources, and all that they lead to."""
    found = set(sources)
    waiting = list(found)
    while waiting:
        for to in edges[waiting.pop()]:
            if to not in found:
                found.add(to)
                waiting.append(to)
    return found
