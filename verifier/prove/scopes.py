"""How a claim in a rules file can name a location, and what it can speak of there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verifier.model import ir
from verifier.prove.system import System
from verifier.smt.state import OVER


class Scope(NamedTuple):
    """`in phase`, where that may be a procedure, or `at step`. With neither, it is the end."""

    phase: str | None
    step: str | None
    others: Sequence[int]
    """The further locations that it takes in, since a body may wait in several."""
    slots: frozenset[int]
    """Those that a claim can read."""


def scope_around(system: System, location: int) -> Scope | None:
    """None where play only passes through."""
    if location == OVER:
        return Scope(None, None, (), _in_sight(system, ()))
    phases = system.game.phases
    head, others = phases[location].head, [at for at in system.phases if at != location]
    if not head.within:
        return Scope(head.name, None, (), _in_sight(system, head.parameters))
    if head.within.shown is None:
        return None
    if any(head.name == procedure.head.name for procedure in system.game.procedures):
        namesakes = [at for at in others if phases[at].head.name == head.name]
        return Scope(head.name, None, namesakes, _in_sight(system, ()))
    if label := next((step.label for step in phases[location].steps if not step.implied), None):
        offering = [at for at in others if any(step.label == label for step in phases[at].steps)]
        return Scope(None, label, offering, _in_sight(system, ()))
    return None


def _in_sight(system: System, arguments: Sequence[ir.Local]) -> frozenset[int]:
    layout = system.program.layout
    states = (place for variable, own in layout.places.items() if not variable.internal for place in own.values())
    places = (*states, layout.winners, *map(layout.now.place, arguments))
    return frozenset(slot for place in places for slot in place.slots)
