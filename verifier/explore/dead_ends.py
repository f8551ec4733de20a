"""Searching on from positions at which play did not seem to come to an end. Few positions may be left from there."""

from __future__ import annotations

import contextlib
import itertools
import random
from collections.abc import Iterator, Sequence

from verifier.explore.monitor import Monitor, Trace
from verifier.explore.reach import Reach
from verifier.explore.sample import play_on
from verifier.explore.search import Search
from verifier.interpreter.frame import OutOfWork
from verifier.interpreter.machine import Machine
from verifier.model.game import Game, Step, StepKind

_POSITIONS, _WORK_FOR_ONE, _WORK_IN_ALL = 40_000, 6_000_000, 12_000_000
_WORK_FOR_A_LOOP = 1_000_000
_STEPS_LATER = 300


def look_for_traps(monitor: Monitor) -> None:
    machine = Machine(monitor.machine.game)
    with contextlib.suppress(OutOfWork), machine.meter.at_most(_WORK_IN_ALL):
        for start in suspects(machine, monitor.cut_off):
            if traps := _near(machine, [start], _WORK_FOR_ONE).traps()[0]:
                for trap in traps:
                    monitor.findings.setdefault((trap.violation.kind, trap.phases), trap)
                return


def suspects(machine: Machine, cut_off: Sequence[Trace]) -> Iterator[Trace]:
    """Of the two shortest plays that still do not end when they go on: where each stands, and where it gets to."""
    by_length = sorted(cut_off, key=lambda each: len(each.chain()))
    pairs = ((trace, play_on(machine, trace, _STEPS_LATER, random.Random(0))) for trace in by_length)
    unending = (pair for pair in pairs if len(pair[1].chain()) == len(pair[0].chain()) + _STEPS_LATER)
    for pair in itertools.islice(unending, 2):
        yield from pair


def look_for_stall(monitor: Monitor) -> None:
    """Around the loops that plays have gone round. One in which chance has no part is a stall as it is."""
    machine = Machine(monitor.machine.game)

    def promise(steps: frozenset[Step]) -> tuple[bool, int]:
        return any(step.kind is StepKind.CHANCE for step in steps), len(monitor.loops[steps][-1].chain())

    with contextlib.suppress(OutOfWork), machine.meter.at_most(_WORK_IN_ALL):
        for steps in sorted(monitor.loops, key=promise):
            machine.meter.spend(_WORK_FOR_A_LOOP // 10, None)
            if stall := _near(machine, monitor.loops[steps], _WORK_FOR_A_LOOP).stall():
                monitor.findings.setdefault(stall.violation.kind, stall)
                return


def phases_after(game: Game, trace: Trace) -> tuple[str, ...]:
    """Those in which random play goes round after a play."""
    machine, last = Machine(game), trace
    with contextlib.suppress(OutOfWork), machine.meter.at_most(_WORK_FOR_A_LOOP):
        for _ in range(_STEPS_LATER // 10):
            last = play_on(machine, last, 10, random.Random(len(last.chain())))
    return tuple(sorted({move.step.phase.name for link in last.chain()[-_STEPS_LATER // 2 :] for move in link.choice}))


def _near(machine: Machine, starts: Sequence[Trace], work: int) -> Reach:
    search = Search(machine, starts=starts)
    search.run(_POSITIONS, max_work=work)
    return Reach(search)
