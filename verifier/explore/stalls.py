"""Players who keep a game going for ever.

They can do so from a set of positions if some choice in each leads back into the set, whatever chance does.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verifier.explore.monitor import Finding, Trace
from verifier.interpreter.frame import PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import Violation, settle
from verifier.model.game import FindingKind


def loop_from(first: int, onward: Callable[[int], int]) -> list[int]:
    """The positions of the loop that going `onward` comes to, from its lowest number on."""
    met: dict[int, int] = {}
    while first not in met:
        met[first], first = len(met), onward(first)
    loop = list(met)[met[first] :]
    lowest = loop.index(min(loop))
    return loop[lowest:] + loop[:lowest]


def stall(machine: Machine, trace: Trace, later: Sequence[Moment]) -> Finding:
    """The finding for a loop that goes from the end of `trace` through the `later` positions, and back."""
    assert trace.moment
    loop = [trace]
    for moment in (*later, trace.moment):
        loop.append(_step_to(machine, loop[-1], moment))
    steps = {move.step: None for link in loop[1:] for move in link.choice}
    phases = {machine.game.phases[moment[PHASE]].head.name for moment in (trace.moment, *later)}
    violation = Violation(FindingKind.STALL, trace.moment, tuple(steps))
    return Finding(violation, trace, phases=tuple(sorted(phases)), loop=tuple(loop[1:]))


def _step_to(machine: Machine, trace: Trace, wanted: Moment) -> Trace:
    assert trace.moment
    for choice in machine.menu(trace.moment).choices():
        try:
            positions = settle(machine, machine.apply(trace.moment, choice)).positions
        except Fault:
            continue
        if any(moment == wanted for moment, _ in positions):
            return Trace(trace, choice, wanted)
    raise AssertionError("no choice leads to the next position of the loop")
