"""Positions at one place of the author's, which differ only in what lowering has made of it.

A procedure is written out wherever it is done, so one `choose` can be several phases. Who sees a name that is kept
there may differ too. Such positions are the same at the table if play goes on alike from them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, RESUMES, SPENT, WINNERS, Moment, slot_getter
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance
from verifier.model import ir

_PAIRS_TO_COMPARE = 2_000


def as_written(phase: ir.PhaseHead) -> Hashable:
    """Equal for the phases that are made of one place in a body."""
    return (phase.name, phase.span) if phase.within else phase


def as_played(move: Instance) -> Hashable:
    return move.step.span, move.step.name, move.arguments, move.player, move.weight


class Twins:
    def __init__(self, machine: Machine, after: Callable[[Moment, Choice], Sequence[Moment]]) -> None:
        self._machine, self._after = machine, after
        frame, variables = machine.frame, machine.game.variables
        kept = frame.slots_of(each for each in variables if each.internal and not each.is_history)
        self._arguments = range(ARGUMENTS, ARGUMENTS + frame.argument_slots)
        self._made = {PHASE, *self._arguments, *kept}
        self._table = slot_getter([RESUMES, SPENT, WINNERS, *sorted(frame.slots_of(variables) - kept)])

    def moved(self, position: Moment, to: Moment) -> Moment | None:
        """The table of one position, with play standing as in another, if both wait at the same place of a body."""
        if not self.waits(position) or self._place(position) != self._place(to):
            return None
        return tuple(to[slot] if slot in self._made else value for slot, value in enumerate(position))

    def go_on_alike(self, first: Moment, second: Moment) -> bool:
        """Whether the same plays are possible, with the same results. After many of them, it takes that to be so."""
        waiting, known = [(first, second)], {(first, second)}
        for _ in range(_PAIRS_TO_COMPARE):
            if not waiting:
                break
            a, b = waiting.pop()
            ours, theirs = self._choices(a), self._choices(b)
            if (self._place(a), self._table(a), ours.keys()) != (self._place(b), self._table(b), theirs.keys()):
                return False
            for key, choice in ours.items():
                here, there = self._after(a, choice), self._after(b, theirs[key])
                if len(here) != len(there):
                    return False
                fresh = [pair for pair in zip(here, there, strict=True) if pair[0] != pair[1] and pair not in known]
                known.update(fresh)
                waiting += fresh
        return True

    def waits(self, position: Moment) -> bool:
        return position[PHASE] != OVER and self._machine.game.phases[position[PHASE]].head.within is not None

    def _place(self, position: Moment) -> Hashable:
        if self.waits(position):
            return as_written(self._machine.game.phases[position[PHASE]].head)
        return tuple(position[slot] for slot in (PHASE, *self._arguments))

    def _choices(self, position: Moment) -> dict[Hashable, Choice]:
        return {tuple(map(as_played, choice)): choice for choice in self._machine.menu(position).choices()}
