"""What search and random play look out for on their way: findings, what was reached, and properties."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from verifier.errors import Span
from verifier.interpreter import growth
from verifier.interpreter.frame import ARGUMENTS, PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import RouteStep
from verifier.interpreter.rules import Settled, Violation, failure
from verifier.interpreter.secrets import Visibility
from verifier.model import effects
from verifier.model.game import FindingKind, Property, PropertyKind, PropertyScope, Step
from verifier.model.values import Value

_MOST_LOOPS, _LONGEST_LOOP = 200, 300


class Trace(NamedTuple):
    """How a moment was reached: by `choice` from the position of `parent`, or from the start."""

    parent: Trace | None
    choice: Choice
    moment: Moment | None

    def chain(self) -> list[Trace]:
        """All its beginnings, from the start to itself."""
        links = []
        trace: Trace | None = self
        while trace:
            links.append(trace)
            trace = trace.parent
        return links[::-1]

    def route(self) -> list[RouteStep]:
        return [RouteStep(link.choice, link.moment) for link in self.chain()]


@dataclass(frozen=True)
class Finding:
    """For a leak, `other` leads to the position that looks alike. For a trap, `phases` are where play is caught.

    For a stall, `loop` has the positions that follow, up to the one at which it began.
    """

    violation: Violation
    trace: Trace
    other: Trace | None = None
    phases: tuple[str, ...] = ()
    loop: tuple[Trace, ...] = ()


@dataclass(frozen=True)
class Witness:
    """A moment that decides one case of a property: it breaks it, shows it possible, or has an error in it."""

    trace: Trace
    seen: tuple[Value, ...]
    instance: Instance | None = None
    fault: Fault | None = None


Hits = tuple[tuple[int, Fault | None], ...]


class ClaimMonitor:
    """One property, with the first witness of each kind for each of its cases."""

    def __init__(self, machine: Machine, property_: Property) -> None:
        self.property = property_
        self.reached = False
        self.witnesses: dict[int, Witness] = {}
        self.errors: dict[int, Witness] = {}
        self.beyond: dict[int, Fault] = {}
        self.sources: dict[tuple[tuple[Value, ...], Moment], Witness] = {}
        """For `always possible` with a scope: the moments from which it must be."""
        self._frame = frame = machine.frame
        self._holds = machine.closures.of(property_.condition)
        self._seen_slots = [frame.slot(local) for local in property_.seen]
        reads = frame.slots_of(effects.reads(property_.condition))
        self._hits = frame.remembering(reads | set(self._seen_slots), self._find_hits)

    def _find_hits(self) -> Hits:
        hits: list[tuple[int, Fault | None]] = []
        for number, case in enumerate(self.property.cases):
            self._frame.bind(self.property.parameters, case)
            try:
                if self._holds() != (self.property.kind is PropertyKind.ALWAYS):
                    hits.append((number, None))
            except Fault as fault:
                hits.append((number, fault))
        return tuple(hits)

    def hits(self, moment: Moment, seen: tuple[Value, ...]) -> Hits:
        """The cases that are false here for an `always`, and true for any other; and those with an error."""
        slots = self._frame.slots
        slots[: self._frame.width] = moment
        if seen:
            for slot, value in zip(self._seen_slots, seen, strict=True):
                slots[slot] = value
        return self._hits()

    def judge(self, trace: Trace, seen: tuple[Value, ...] = (), instance: Instance | None = None) -> None:
        assert trace.moment
        self.reached = True
        if self.property.kind is PropertyKind.ALWAYS_POSSIBLE:
            if self.property.scopes and (seen, trace.moment) not in self.sources:
                self.sources[seen, trace.moment] = Witness(trace, seen, instance)
            return
        for number, fault in self.hits(trace.moment, seen):
            if fault or number not in self.witnesses:
                self.note(number, Witness(trace, seen, instance, fault))

    def note(self, number: int, witness: Witness) -> None:
        if witness.fault and witness.fault.beyond:
            self.beyond.setdefault(number, witness.fault)
        else:
            (self.errors if witness.fault else self.witnesses).setdefault(number, witness)


class Monitor:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.findings: dict[Hashable, Finding] = {}
        """The first of each fault."""
        self.beyond: Finding | None = None
        """The first place past which play could not be followed."""
        self.has_met_a_limit = False
        """Whether some play could not be followed although it had passed no `open` bound."""
        self.blind = False
        """Whether a `seen by` could not be worked out somewhere, so that a leak may have been missed."""
        self.cut_off: list[Trace] = []
        """Positions from which random play has not come to an end."""
        self.has_long_cut_off = False
        """Whether there is another such position, whose play is too long to be retraced."""
        self.loops: dict[frozenset[Step], list[Trace]] = {}
        """If the game is claimed always to end: some loops that plays have gone round, by their steps."""
        self.phases: set[str] = set()
        self.steps: set[str] = set()
        """The author's that applied somewhere. One whose `when` could not be worked out did not apply there."""
        self.watches = [ClaimMonitor(machine, property_) for property_ in machine.game.properties]
        self._met: set[Menu] = set()
        self._growth_tries: Counter[Span] = Counter()
        self._visibility = Visibility(machine) if machine.game.audiences else None
        self._views: dict[Hashable, tuple[tuple[Instance, ...], Trace]] = {}
        self._everywhere: list[Callable[[Trace], None]] = [w.judge for w in self.watches if not w.property.scopes]
        self._scoped: dict[int, list[tuple[ClaimMonitor, PropertyScope]]] = {}
        for watch in self.watches:
            for scope in watch.property.scopes:
                self._scoped.setdefault(scope.phase.number, []).append((watch, scope))

    def position(self, trace: Trace, menu: Menu) -> None:
        moment = trace.moment
        assert moment
        if menu not in self._met:
            self._meet(menu)
            for kind, instances in menu.clashes:
                self.violation(Violation(kind, moment, tuple({i.step: None for i in instances}), instances), trace)
        for judge in self._everywhere:
            judge(trace)
        for watch, scope in self._scoped.get(moment[PHASE], ()):
            if scope.step:
                self._judge_at(watch, scope, trace, menu.moves)
            else:
                watch.judge(trace, tuple([moment[ARGUMENTS + at] for at in scope.positions]))
        if self._visibility:
            self._look_for_leak(self._visibility, trace, moment, menu)

    def between(self, parent: Trace | None, choice: Choice, settled: Settled) -> None:
        """Looks at what lay between a choice and the positions that follow."""
        for moment, menu in settled.passed:
            if not menu.is_position and menu not in self._met:
                self._meet(menu)
            for watch, scope in self._scoped.get(moment[PHASE], ()):
                if scope.step:
                    self._judge_at(watch, scope, Trace(parent, choice, moment), menu.rules)
        for violation in settled.violations:
            trace = Trace(parent, choice, violation.at)
            self.violation(
                violation, Trace(trace, violation.instances, None) if violation.fault and violation.instances else trace
            )
            if violation.kind is None:
                self._look_for_growth(parent, choice, settled, violation)

    def _look_for_growth(self, parent: Trace | None, choice: Choice, settled: Settled, violation: Violation) -> None:
        """Rules have gone past a limit. They may be going round for ever, with a counter that grows."""
        if (
            violation.fault
            and len(settled.passed) >= growth.FEWEST_RULES
            and self._growth_tries[violation.fault.span] < 8
        ):
            self._growth_tries[violation.fault.span] += 1
            if endless := growth.endless_round(self.machine, settled.passed[0][0], violation):
                self.violation(endless, Trace(parent, choice, endless.at))

    def came_back(self, trace: Trace) -> None:
        """Notes that a play has been in this position before, if that was not long ago."""
        if not self.machine.game.always_ends or len(self.loops) >= _MOST_LOOPS:
            return
        loop, link = [trace], trace.parent
        while link and link.moment != trace.moment and len(loop) < _LONGEST_LOOP:
            loop.append(link)
            link = link.parent
        if link and link.moment == trace.moment:
            steps = frozenset(move.step for each in loop for move in each.choice)
            self.loops.setdefault(steps, [link, *loop[:0:-1]])

    def failed(self, parent: Trace | None, choice: Choice, fault: Fault) -> None:
        """Notes that the body of a choice, or the start, cannot be done."""
        at = parent.moment if parent and parent.moment else self.machine.frame.blank
        self.violation(failure(at, choice[0].step if choice else None, fault, choice), Trace(parent, choice, None))

    def violation(self, violation: Violation, trace: Trace, other: Trace | None = None) -> None:
        if violation.kind is None:
            self.beyond = self.beyond or Finding(violation, trace)
            self.has_met_a_limit |= not (violation.fault and violation.fault.past_a_bound)
        elif (key := violation.identity(self.machine.game)) not in self.findings:
            self.findings[key] = Finding(violation, trace, other)

    def _meet(self, menu: Menu) -> None:
        if len(self._met) > 100_000:
            self._met.clear()
        self._met.add(menu)
        if menu.phase:
            self.phases.add(menu.phase.head.name)
            self.steps.update(each.step.label for each in menu.rules + menu.moves if not each.step.implied)

    def _judge_at(
        self, watch: ClaimMonitor, scope: PropertyScope, trace: Trace, instances: tuple[Instance, ...]
    ) -> None:
        assert trace.moment
        arguments = trace.moment[ARGUMENTS : ARGUMENTS + len(scope.phase.parameters)]
        for instance in instances:
            if instance.step is scope.step:
                values = (*arguments, *instance.arguments, instance.player)
                watch.judge(trace, tuple([values[at] for at in scope.positions]), instance)

    def _look_for_leak(self, visibility: Visibility, trace: Trace, moment: Moment, menu: Menu) -> None:
        for player, moves in menu.by_player.items():
            if not player:
                continue
            try:
                view = (player, visibility.view(moment, player))
            except Fault as fault:
                self.blind = True
                self.violation(failure(moment, None, fault), trace)
                continue
            earlier, other = self._views.setdefault(view, (moves, trace))
            if earlier != moves:
                odd = [move for move in moves if move not in earlier] + [move for move in earlier if move not in moves]
                for step in {move.step: None for move in odd}:
                    instances = tuple(move for move in odd if move.step is step)
                    self.violation(Violation(FindingKind.LEAK, moment, (step,), instances), trace, other)
