"""The steps with which something begins afresh: the set-up ends, or a count is put back for the next round."""

from __future__ import annotations

from collections.abc import Hashable

import networkx as nx
import numpy as np

from verifier.model import types as ty
from verifier.prove.system import System, Transition
from verifier.smt.evaluate import Numbers
from verifier.smt.layout import Slot
from verifier.smt.state import PHASE
from verifier.smt.terms import T

_MOST_CHOICES = 60


class Resets:
    def __init__(self, system: System) -> None:
        self._system, program = system, system.program
        graph = nx.DiGraph([(at, to) for at, own in system.transitions.items() for t in own for to in t.destinations])
        self._stage = {at: n for n, own in enumerate(nx.strongly_connected_components(graph)) for at in own}
        """The same for locations that can lead to each other."""
        self._counts = {
            slot: variable
            for variable, places in program.layout.places.items()
            for place in places.values()
            for slot in place.slots
            if _is_a_count(program.slots[slot])
        }

    def kinds(self, transition: Transition, before: Numbers, after: Numbers) -> list[Hashable]:
        """For each of some steps None, or else what is equal for those that begin the same things afresh."""
        variables, flags = list(dict.fromkeys(self._counts.values())), np.zeros(len(before), object)
        for slot, new in transition.effect.updates.items():
            if slot in self._counts and (constants := constants_among(new)):
                is_reset = np.isin(after[:, slot], constants) & (after[:, slot] != before[:, slot])
                flags[is_reset] |= 1 << variables.index(self._counts[slot])
        self._system.budget.spend(len(before) // 10)
        here = self._stage[transition.phase]
        return [
            (transition, to, reset) if reset or self._stage[to] != here else None
            for to, reset in zip(after[:, PHASE].tolist(), flags.tolist(), strict=True)
        ]


def _is_a_count(slot: Slot) -> bool:
    return slot.role != "copies" and isinstance(slot.type, ty.IntType) and not ty.is_seat(slot.type)


def constants_among(choice: T) -> list[int]:
    """Those that a term is in some of its cases."""
    options = [choice]
    for option in options:
        if not isinstance(option, int) and option.choices and len(options) < _MOST_CHOICES:
            options += [each for each in dict.fromkeys(option.args[1:]) if each not in options]
    return [option for option in options if isinstance(option, int)]
