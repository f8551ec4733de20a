"""From the notes of compiled code to a `Monitor`.

Compiled code only says where something first showed. The interpreter plays its way there and looks for itself, so
every finding is the interpreter's own, and one that it cannot see is a fault in ruleproof.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from verifier.errors import InternalError
from verifier.explore.monitor import Monitor, Trace
from verifier.explore.sample import follow
from verifier.interpreter.frame import Moment
from verifier.model.game import FindingKind
from verifier.native.library import Event, Note
from verifier.native.model import Model
from verifier.native.search import CompiledSearch

MERE_USE = (Event.MET_STEP, Event.MET_PHASE)


def disagreement(what: str) -> InternalError:
    return InternalError(f"the compiled game and the interpreter disagree: {what}")


class Retracer:
    """Shortest plays to the positions of a compiled search."""

    def __init__(self, search: CompiledSearch) -> None:
        self._search = search
        self._machine = search.model.machine
        self._traces: dict[int, Trace | None] = {-1: None}

    def moment(self, number: int) -> Moment:
        return self._search.model.unpack(self._search.position(number))

    def trace(self, number: int) -> Trace:
        missing = [number]
        while missing[-1] not in self._traces:
            missing.append(self._search.parent(missing[-1]))
        for at in range(len(missing) - 1, 0, -1):
            self._leave(missing[at], [missing[at - 1]], None)
        trace = self._traces[number]
        assert trace
        return trace

    def revisit(self, times: Iterable[int], monitor: Monitor) -> None:
        """Shows the monitor these times, in the order in which the reference search would come to them."""
        children: defaultdict[int, set[int]] = defaultdict(set)
        for time in times:
            if time % 2:
                children[self._search.parent(time // 2)].add(time // 2)
            else:
                children.setdefault(time // 2 - 1, set())
        for parent in sorted(children):
            if parent >= 0:
                self.trace(parent)
            self._leave(parent, children[parent], monitor)

    def _leave(self, number: int, children: Collection[int], monitor: Monitor | None) -> None:
        parent, wanted = self._traces[number], {self.moment(child): child for child in children}
        for choice in self._machine.menu(parent.moment).choices() if parent and parent.moment else [()]:
            for moment, menu in follow(self._machine, parent, choice, monitor):
                if (child := wanted.pop(moment, None)) is not None:
                    self._traces[child] = trace = Trace(parent, choice, moment)
                    if monitor:
                        monitor.position(trace, menu)
            if not wanted and not monitor:
                return
        if wanted:
            raise disagreement("a position cannot be reached as the search says")


def note_use(model: Model, notes: Iterable[Note], monitor: Monitor) -> None:
    """Tells the monitor which phases, steps and scopes play has come to."""
    rested_in, applied = set(), set()
    for note in notes:
        if note.what is Event.MET_PHASE:
            rested_in.add(note.a)
            monitor.phases.add(model.machine.game.phases[note.a].head.name)
        elif note.what in (Event.MET_STEP, Event.BAD_HEAD):
            item = model.steps[note.a]
            monitor.phases.add(item.phase.head.name)
            if note.what is Event.MET_STEP and item.step:
                monitor.steps.update(() if item.step.implied else [item.label])
                applied.add(item.step)
    for watch in monitor.watches:
        scopes = watch.property.scopes
        watch.reached |= any(s.step in applied if s.step else s.phase.number in rested_in for s in scopes)


def confirm(notes: Iterable[Note], monitor: Monitor) -> None:
    """Makes sure that the monitor has seen what was noted. Were it lost, a check might pass."""
    found = {finding.violation.kind for finding in monitor.findings.values()}
    for note in notes:
        match note.what:
            case Event.HIT:
                seen = note.b in monitor.watches[note.a].witnesses
            case Event.CLAIM_FAILS:
                seen = note.b in (monitor.watches[note.a].beyond if note.value else monitor.watches[note.a].errors)
            case Event.GAP | Event.ENDLESS | Event.LEAK:
                seen = FindingKind[note.what.name] in found
            case Event.CLASH:
                seen = (FindingKind.CONTESTED if note.value else FindingKind.CONFLICT) in found
            case Event.FORK:
                seen = (FindingKind.OPEN_CHOICE if note.a == note.b else FindingKind.CONFLICT) in found
            case Event.BAD_HEAD | Event.BAD_BODY | Event.TOO_LONG:
                seen = bool(monitor.beyond) if note.b % 2 else FindingKind.IMPOSSIBLE in found
            case Event.BAD_VIEW:
                seen = monitor.blind
            case _:
                seen = True
        if not seen:
            raise disagreement(f"only the first sees {note.what.name.lower()} ({note.a}, {note.b})")
