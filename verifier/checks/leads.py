"""Examples as leads: an author has written down the positions that matter, and one may have a hole."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field

from verifier.errors import RulesError
from verifier.explore.monitor import Monitor, Trace
from verifier.explore.sample import Target, follow
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.rules import settle
from verifier.model.game import Example, Play, PropertyKind, StepKind

_MOST_TARGETS = 6


@dataclass
class Leads:
    monitor: Monitor
    """It has seen the plays of the examples that begin at the start. What those run into is a finding."""
    suspected: dict[str, str] = field(default_factory=dict)
    """By the kind of finding or the name of the claim, an example that runs into it from a `given` position."""
    targets: list[Target] = field(default_factory=list)


def follow_examples(machine: Machine) -> Leads:
    leads, others = Leads(Monitor(machine)), list[Target]()
    for example in machine.game.examples:
        with contextlib.suppress(Fault):  # That is the example's own failure.
            start = given = machine.start()
            for block in example.givens:
                given = machine.run(given, block)
            monitor = Monitor(machine) if example.givens else leads.monitor
            _walk(monitor, example, given)
            if example.givens:
                places = range(len(start) - sum(len(each.keys) for each in machine.game.variables), len(start))
                target = Target(given, [slot for slot in places if given[slot] != start[slot]])
                found = _faults_seen(monitor)
                leads.suspected = dict.fromkeys(found, example.title) | leads.suspected
                (leads.targets if found else others).append(target)
    leads.targets = [*leads.targets, *others][:_MOST_TARGETS]
    return leads


def _faults_seen(monitor: Monitor) -> list[str]:
    broken = (w for w in monitor.watches if w.witnesses and w.property.kind is not PropertyKind.POSSIBLE)
    return [*(str(each.violation.kind) for each in monitor.findings.values()), *(w.property.name for w in broken)]


def _walk(monitor: Monitor, example: Example, start: Moment) -> None:
    """Shows the monitor the example's play, as far as that is allowed."""
    machine = monitor.machine
    game = Playthrough(machine, start)
    with contextlib.suppress(RulesError):
        game.follow([step for line in example.lines if isinstance(line, Play) for step in line.steps])
    choices = [event for event in game.events if event.choice[0].step.kind is not StepKind.RULE]
    settled = settle(machine, start)
    monitor.between(None, (), settled)
    traces = [(Trace(None, (), moment), menu) for moment, menu in settled.positions]
    for event in (*choices, None):
        for trace, menu in traces:
            monitor.position(trace, menu)
        parent = next((trace for trace, _ in traces if event and trace.moment == event.before), None)
        if not (event and parent):
            return
        positions = follow(machine, parent, event.choice, monitor)
        traces = [(Trace(parent, event.choice, moment), menu) for moment, menu in positions]
