"""One transition in the interpreter, with its chance and its tallies. c/follow.h does the same in compiled code."""

from __future__ import annotations

import graphlib
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

from verifier.explore.monitor import Finding, Trace
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, WINNERS, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import RuleGraph, Settled, Violation, failure, settle
from verifier.model.game import FindingKind, Property, Step
from verifier.model.values import Value
from verifier.odds.tallies import Sheet, Tallies


class Obstacle(Exception):
    """A finding past which there are no odds. With a `figure`, it is no finding but for that figure."""

    def __init__(self, violation: Violation, trace: Trace, figure: str = "") -> None:
        self.finding = Finding(violation, trace)
        self.figure = figure


class Arrival(NamedTuple):
    """`trace` is None if play has gone beyond an `open` bound or a limit."""

    trace: Trace | None
    tallies: Tallies


def chances(menu: Menu) -> Iterator[tuple[Choice, Fraction]]:
    """Each choice, and how likely random play is to make it: a player picks a step, and then its arguments."""
    shares: dict[Instance, Fraction] = {}
    for player, moves in menu.by_player.items():
        total, steps = sum(move.weight for move in moves), Counter(move.step for move in moves)
        for move in moves:
            shares[move] = Fraction(1, len(steps) * steps[move.step]) if player else Fraction(move.weight, total)
    for choice in menu.choices():
        yield choice, prod((shares[move] for move in choice), start=Fraction(1))


class Stepper:
    def __init__(self, machine: Machine, sheet: Sheet) -> None:
        self.machine = machine
        self.sheet = sheet
        self._nothing = (0,) * len(sheet.columns)
        self._one_step = sheet.row(1, None, self._nothing[sheet.built_in :])
        self._everywhere: list[tuple[int, Property]] = []
        self._scoped: dict[int | Step, list[tuple[int, Property, tuple[int, ...]]]] = {}
        for offset, quantity in zip(sheet.offsets, sheet.quantities, strict=True):
            if not quantity.scopes:
                self._everywhere.append((offset, quantity))
            for scope in quantity.scopes:
                self._scoped.setdefault(scope.step or scope.phase.number, []).append(
                    (offset, quantity, scope.positions)
                )

    def menu(self, trace: Trace) -> Menu:
        """What can be chosen in a position. Raises `Obstacle` if nothing can, or it is not clear who chooses."""
        assert trace.moment
        menu = self.machine.menu(trace.moment)
        for kind, instances in menu.clashes:
            raise Obstacle(Violation(kind, trace.moment, tuple({i.step: None for i in instances}), instances), trace)
        return menu

    def take(self, parent: Trace | None, choice: Choice = ()) -> Arrival:
        """Where a choice leads, or with no `parent` the start. Raises `Obstacle` if that is not one position."""
        machine, sheet = self.machine, self.sheet
        tallies = self._one_step if parent else self._nothing
        before = parent.moment if parent and parent.moment else machine.frame.blank
        for instance in choice if parent else ():
            assert parent
            tallies = self._at_instance(tallies, parent, instance)
        try:
            after = machine.apply(before, choice) if parent else machine.start()
        except Fault as fault:
            self._stop(failure(before, choice[0].step if choice else None, fault, choice), Trace(parent, choice, None))
            return Arrival(None, tallies)

        settled = settle(machine, after)
        for violation in sorted(settled.violations, key=lambda violation: violation.kind is None):
            trace = Trace(parent, choice, violation.at)
            self._stop(
                violation, Trace(trace, violation.instances, None) if violation.fault and violation.instances else trace
            )
        for moment, menu in settled.passed:
            if not menu.forced:
                return self._after_fork(tallies, Trace(parent, choice, moment), settled)
            if menu.forced[0].step in self._scoped:
                tallies = self._at_instance(tallies, Trace(parent, choice, moment), menu.forced[0])
        if settled.violations:
            return Arrival(None, tallies)
        trace = Trace(parent, choice, settled.positions[0][0])
        here = self._at_position(trace)
        return Arrival(trace, tallies if here is self._nothing else sheet.joined(tallies, here))

    def _stop(self, violation: Violation, trace: Trace) -> None:
        """Raises `Obstacle`, unless play has only gone beyond an `open` bound or a limit."""
        if violation.kind:
            raise Obstacle(violation, trace)

    def _after_fork(self, tallies: Tallies, fork: Trace, settled: Settled) -> Arrival:
        """Every order of the rules leads to the same game. It must come to the same tallies, too."""
        assert fork.moment
        for moment, menu in settled.positions:
            if menu.rules:
                self.menu(fork._replace(moment=moment))
        if settled.violations:
            return Arrival(None, tallies)
        graph, ahead = RuleGraph(self.machine, fork.moment), dict[Moment, Tallies]()
        onward = {
            moment: {rule: to for rule, to in results.items() if not isinstance(to, Fault)}
            for moment, results in graph.after.items()
        }
        for moment in graphlib.TopologicalSorter({c: rules.values() for c, rules in onward.items()}).static_order():
            trace = fork._replace(moment=moment)
            ways = {self._at_instance(ahead[to], trace, rule): rule for rule, to in onward[moment].items()}
            if len(ways) > 1:
                (ours, a), (theirs, b) = list(ways.items())[:2]
                name = next(c.name for c, x, y in zip(self.sheet.columns, ours, theirs, strict=True) if x != y)
                kind = FindingKind.OPEN_CHOICE if a.step is b.step else FindingKind.CONFLICT
                raise Obstacle(Violation(kind, moment, tuple({a.step: None, b.step: None}), (a, b)), trace, name)
            ahead[moment] = next(iter(ways)) if ways else self._at_position(trace)
        trace = fork._replace(moment=settled.positions[0][0])
        return Arrival(trace, self.sheet.joined(tallies, ahead[fork.moment]))

    def _at_position(self, trace: Trace) -> Tallies:
        moment, tallies = trace.moment, self._nothing
        assert moment
        if moment[PHASE] == OVER:
            tallies = self.sheet.row(0, moment[WINNERS], tallies[self.sheet.built_in :])
        for offset, quantity in self._everywhere:
            tallies = self._count(tallies, trace, offset, quantity, ())
        for offset, quantity, places in self._scoped.get(moment[PHASE], ()):
            tallies = self._count(tallies, trace, offset, quantity, [moment[ARGUMENTS + at] for at in places])
        return tallies

    def _at_instance(self, tallies: Tallies, trace: Trace, instance: Instance) -> Tallies:
        assert trace.moment
        for offset, quantity, places in self._scoped.get(instance.step, ()):
            arguments = trace.moment[ARGUMENTS : ARGUMENTS + len(instance.step.phase.parameters)]
            values = (*arguments, *instance.arguments, instance.player)
            tallies = self._count(tallies, trace, offset, quantity, [values[at] for at in places])
        return tallies

    def _count(self, tallies: Tallies, trace: Trace, offset: int, quantity: Property, seen: Sequence[Value]) -> Tallies:
        assert trace.moment
        more = list(self._nothing)
        for at, case in enumerate(quantity.cases, offset):
            bound = dict(zip((*quantity.seen, *quantity.parameters), (*seen, *case), strict=True))
            try:
                more[at] = int(self.machine.evaluate(quantity.condition, trace.moment, bound))
            except Fault as fault:
                violation = Violation(FindingKind.IMPOSSIBLE, trace.moment, (), (), fault)
                raise Obstacle(violation, trace, self.sheet.columns[at].name) from None
        return self.sheet.joined(tallies, more) if any(more) else tallies
