"""What the graph of a compiled search shows: findings, leaks, traps, stalls and `always possible`.

It gives the same answers as `Monitor` and `Reach` do for the reference search.
"""

from __future__ import annotations

import contextlib
import ctypes
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verifier.explore import stalls
from verifier.explore.monitor import ClaimMonitor, Finding, Monitor, Witness
from verifier.interpreter.frame import OVER
from verifier.interpreter.rules import Violation
from verifier.model.game import FindingKind
from verifier.model.values import Value
from verifier.native.library import NO_POSITION, Event, Library, Note, earliest
from verifier.native.replay import MERE_USE, Retracer, confirm, disagreement, note_use
from verifier.native.search import CompiledSearch, stretches

Positions = NDArray[np.bool_]


def _view(address: int, count: int, type_: Any) -> NDArray[Any]:
    return np.frombuffer((ctypes.c_char * (count * np.dtype(type_).itemsize)).from_address(address), type_)


class Graph:
    def __init__(self, search: CompiledSearch) -> None:
        self._search = search
        self._model = search.model
        self._table = search.table
        self._retracer = Retracer(search)

    @cached_property
    def _library(self) -> Library:
        return Library("graph.c")

    @contextlib.contextmanager
    def _pass(self) -> Iterator[int]:
        address = self._library.opened("pass_open", self._model.address, max(self._search.memory // 2, 2**20))
        try:
            yield address
        finally:
            self._library.call("pass_close", address)

    def fill(self, monitor: Monitor, with_leaks: bool = True) -> None:
        """Shows a fresh monitor all that it would have kept, had it seen every position."""
        notes = [*self._search.notes, *self._leaks(monitor, with_leaks)]
        note_use(self._model, notes, monitor)
        for watch in monitor.watches:
            watch.reached |= not watch.property.scopes and bool(self._search.found)
        times = [note.time for note in notes if note.what not in MERE_USE]
        self._retracer.revisit(times + [note.other for note in notes if note.what is Event.LEAK], monitor)
        confirm(notes, monitor)

    def _leaks(self, monitor: Monitor, wanted: bool) -> list[Note]:
        if not self._model.may_leak or not wanted:
            monitor.blind = self._model.may_leak
            return []
        with self._pass() as address:
            parts = stretches(0, self._search.found)
            monitor.blind = not all(
                self._library.managed("find_leaks", address, self._search.address, *p) for p in parts
            )
            return earliest(self._library.notes("pass_notes", address))

    # ---- What leads where

    @cached_property
    def _phases(self) -> NDArray[np.int16]:
        phases = np.empty(self._search.found, np.int16)
        self._library.call("read_phases", self._model.address, self._search.address, phases.ctypes.data)
        return phases

    @cached_property
    def _backward(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        first, edges = np.zeros(self._search.found + 2, np.uint32), np.empty(self._table.transitions, np.uint32)
        self._library.call("turn_round", self._search.address, first.ctypes.data, edges.ctypes.data)
        return first, edges

    def _spread(self, first: int, edges: int, sources: int, positions: Positions) -> Positions:
        positions, queue = positions.copy(), np.empty(len(positions), np.uint32)
        self._library.call("spread", first, edges, sources, len(positions), positions.ctypes.data, queue.ctypes.data)
        return positions

    def _leading_to(self, targets: Positions) -> Positions:
        if not targets.any():
            return targets
        first, edges = self._backward
        return self._spread(first.ctypes.data, edges.ctypes.data, len(targets), targets)

    def _following(self, sources: Positions) -> Positions:
        return self._spread(self._table.first_edges, self._table.edges, self._search.expanded, sources)

    @cached_property
    def _can_end(self) -> Positions:
        return self._leading_to(self._phases == OVER)

    @cached_property
    def _unsure(self) -> Positions:
        """Those from which a play may stop, or go on where search has not looked."""
        stops = np.ones(self._search.found, np.bool_)
        stops[: self._search.expanded] = _view(self._table.stops, self._search.expanded, np.uint8)
        return self._leading_to(stops)

    # ---- Traps

    def traps(self) -> tuple[list[Finding], bool]:
        """The traps, one for each set of phases in which play can be caught; and whether all else can end."""
        if self._can_end.all():
            return [], True
        doomed, findings = ~self._can_end & ~self._unsure, []
        for phases, group in sorted(self._caught(doomed).items()) if doomed.any() else ():
            trace = self._retracer.trace(int(np.argmax(self._leading_to(group) & doomed)))
            assert trace.moment
            with self._pass() as address:
                self._library.managed("find_moves", address, self._search.address, group.ctypes.data)
                steps = {
                    self._model.instance(note.a, 0).step: None
                    for note in earliest(self._library.notes("pass_notes", address))
                }
            findings.append(Finding(Violation(FindingKind.TRAP, trace.moment, tuple(steps)), trace, phases=phases))
        return findings, False

    def _caught(self, doomed: Positions) -> dict[tuple[str, ...], Positions]:
        """The groups of positions that play never leaves, by their phases."""
        from scipy.sparse import csgraph, csr_array  # Slow to import, and most games have no trap.

        numbers = np.flatnonzero(doomed)
        first = _view(self._table.first_edges, self._search.expanded + 1, np.uint32)
        degrees = np.diff(first)
        chosen = np.repeat(doomed[: self._search.expanded], degrees)
        targets = (np.cumsum(doomed, dtype=np.uint32) - 1)[_view(self._table.edges, len(chosen), np.uint32)[chosen]]
        sources = np.repeat(np.arange(len(numbers), dtype=np.uint32), degrees[numbers])
        matrix = csr_array((np.ones(len(targets)), (sources, targets)), shape=(len(numbers), len(numbers)))
        count, groups = csgraph.connected_components(matrix, connection="strong")
        closed = np.ones(count, np.bool_)
        closed[groups[sources[groups[sources] != groups[targets]]]] = False

        numbers, groups = numbers[closed[groups]], np.cumsum(closed)[groups[closed[groups]]] - 1
        phases = self._model.machine.game.phases
        stands_in = np.zeros((int(closed.sum()), len(phases)), np.bool_)
        stands_in[groups, self._phases[numbers]] = True
        kinds, kind_of = np.unique(stands_in, axis=0, return_inverse=True)
        caught: dict[tuple[str, ...], Positions] = {}
        for kind, row in enumerate(kinds):
            group = np.zeros_like(doomed)
            group[numbers[kind_of.ravel()[groups] == kind]] = True
            names = tuple(sorted({phase.head.name for phase in phases if row[phase.head.number]}))
            caught[names] = group | caught[names] if names in caught else group
        return caught

    # ---- Stalls

    def stall(self) -> Finding | None:
        ways, lost = np.empty((2, self._search.found), np.uint32)
        with self._pass() as address:
            arrays = (each.ctypes.data for each in (*self._backward, ways, lost))
            if not self._library.managed("find_stalling", address, self._search.address, *arrays):
                raise MemoryError
        if not ways.any():
            return None
        first = _view(self._table.first_edges, self._search.expanded + 1, np.uint32)
        edges = _view(self._table.edges, self._table.transitions, np.uint32)

        def onward(number: int) -> int:
            successors = edges[first[number] : first[number + 1]]
            return int(successors[ways[successors] > 0].min())

        loop = stalls.loop_from(int(np.argmax(ways > 0)), onward)
        later = [self._retracer.moment(number) for number in loop[1:]]
        return stalls.stall(self._model.machine, self._retracer.trace(loop[0]), later)

    # ---- `always possible`

    def always_possible(self, watch: ClaimMonitor) -> set[int]:
        """Notes in the watch where a case fails. Gives the cases that hold from every known position in scope."""
        number = self._model.machine.game.properties.index(watch.property)
        return (self._from_scope if watch.property.scopes else self._from_everywhere)(watch, number)

    def _from_everywhere(self, watch: ClaimMonitor, number: int) -> set[int]:
        holding = set()
        for case in range(len(watch.property.cases)):
            stuck = ~self._can_meet(watch, number, case, np.zeros(0, np.int64), np.ones_like(self._can_end))
            if not stuck.any():
                holding.add(case)
            elif (stuck := stuck & ~self._unsure).any() and case not in watch.beyond:
                watch.witnesses[case] = Witness(self._retracer.trace(int(np.argmax(stuck))), ())
        return holding

    def _from_scope(self, watch: ClaimMonitor, number: int) -> set[int]:
        cases, sources = range(len(watch.property.cases)), self._sources(number)
        holding = set(cases)
        failures: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for seen, rows in sources.by_sight():
            owners, starts = sources.starts_of(rows)
            relevant = np.zeros_like(self._can_end)
            relevant[starts] = True
            relevant = self._following(relevant)
            unsure = sources.unsure[rows] | (np.bincount(owners[self._unsure[starts]], minlength=len(rows)) > 0)
            for case in cases:
                good = self._can_meet(watch, number, case, seen, relevant)
                stuck = np.bincount(owners[good[starts]], minlength=len(rows)) == 0
                holding -= {case} if stuck.any() else set()
                if len(failing := rows[stuck & ~unsure]) and case not in watch.beyond:
                    first = int(failing[np.argmin(sources.lengths[failing])])
                    failures[case].append((int(sources.lengths[first]), first))
        for case, firsts in failures.items():
            watch.witnesses[case] = self._witness(number, sources, min(firsts)[1])
        return holding

    def _can_meet(
        self, watch: ClaimMonitor, number: int, case: int, seen: NDArray[np.int64], among: Positions
    ) -> Positions:
        """The positions that lead to one where the case holds. Errors on the way are noted in the watch."""
        targets, errors = among.copy(), np.zeros(2, np.uint32)
        arguments = (number, case, seen.ctypes.data, targets.ctypes.data, errors.ctypes.data)
        with self._pass() as address:
            if not self._library.managed("keep_holding", address, self._search.address, *arguments):
                raise MemoryError
        for position in errors[errors != NO_POSITION].tolist():
            trace, values = self._retracer.trace(position), self._seen(number, seen)
            assert trace.moment
            if not (fault := dict(watch.hits(trace.moment, values)).get(case)):
                raise disagreement(f"only the first sees an error in `{watch.property.name}`")
            watch.note(case, Witness(trace, values, None, fault))
        return self._can_end if np.array_equal(targets, self._phases == OVER) else self._leading_to(targets)

    def _seen(self, number: int, seen: NDArray[np.int64]) -> tuple[Value, ...]:
        return self._model.seen_values(number, seen.tobytes())

    def _sources(self, number: int) -> _Sources:
        width = self._model.seen_width(number)
        with self._pass() as address:
            if not self._library.managed("find_sources", address, self._search.address, number, width):
                raise MemoryError
            words = width + self._model.words + 3
            rows = np.frombuffer(self._library.array("pass_sources", address).read(8 * words), np.int64).reshape(
                -1, words
            )
            starts = np.frombuffer(self._library.array("pass_starts", address).read(4), np.uint32)
        return _Sources(rows, starts, width, self._search.within)

    def _witness(self, number: int, sources: _Sources, row: int) -> Witness:
        monitor = Monitor(self._model.machine)
        self._retracer.revisit([int(sources.times[row])], monitor)
        moment = self._seen(number, sources.seen[row]), self._model.unpack(sources.moments[row].tobytes())
        if moment not in monitor.watches[number].sources:
            raise disagreement(f"only the first sees the scope of `{monitor.watches[number].property.name}`")
        return monitor.watches[number].sources[moment]


class _Sources:
    """The moments in the scope of an `always possible`, a row for each, as c/reach.c gives them."""

    def __init__(self, rows: NDArray[np.int64], starts: NDArray[np.uint32], width: int, within: list[int]) -> None:
        self.seen, self.moments = rows[:, :width], rows[:, width:-3]
        self.times, self.unsure = rows[:, -3], rows[:, -1] != 0
        steps = np.searchsorted(within, (self.times - 1) // 2, side="right") + 1 - self.times % 2
        self.lengths = np.where(self.times == 0, 0, steps)
        self._ends, self._counts, self._starts = rows[:, -2], np.diff(rows[:, -2], prepend=0), starts

    def by_sight(self) -> Iterator[tuple[NDArray[np.int64], NDArray[np.intp]]]:
        """Each set of arguments in sight, with its rows."""
        order = np.lexsort((np.arange(len(self.times)), *self.seen.T))
        changes = np.flatnonzero(np.diff(self.seen[order], axis=0).any(axis=1)) + 1
        for rows in np.split(order, changes) if len(order) else ():
            yield self.seen[rows[0]].copy(), rows

    def starts_of(self, rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
        """The positions to which these rows lead, each beside the place of its row among them."""
        counts = self._counts[rows]
        owners = np.repeat(np.arange(len(rows)), counts)
        return owners, self._starts[np.arange(len(owners)) + (self._ends[rows] - np.cumsum(counts))[owners]]
