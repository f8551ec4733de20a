"""Short signs that an instance of a move brings play on, such as that the player keeps the turn."""

from __future__ import annotations

import numpy as np

from verifier.prove.step_table import Mask, StepTable
from verifier.prove.system import System
from verifier.smt.terms import T, inside

_LONG = 12_000
"""Terms in the effects of all the instances together. Fewer are best written out."""
_MOST_SLOTS = 40
_TIMES_SHORTER = 3


def sign_of(system: System, table: StepTable, steps: Mask, good: Mask, instances: int) -> T | None:
    """Of these steps, which are of one transition, only `good` ones show it, and at each of their moments one does."""
    terms, transition = system.terms, table.transitions[table.kinds[steps][0]]
    updates = transition.effect.updates
    length = len(inside(updates.values()))
    system.budget.spend(length // 3)
    if instances * length <= _LONG:
        return None
    moments, found = table.has(steps), list[T]()
    for slot in [slot for slot in updates if system.program.slots[slot].role != "copies"][:_MOST_SLOTS]:
        old, new = system.fixed[transition.phase].get(slot, system.program.state[slot]), updates[slot]
        change = np.sign(table.change(system.program.state[slot]))
        for direction, pair in ((0, None), (1, (old, new)), (-1, (new, old))):
            for shows, holds in ((change == direction, True), (change != direction, False)):
                if good[steps & shows].all() and table.has(steps & shows)[moments].all():
                    test = terms.less(*pair) if pair else terms.equal(old, new)
                    found.append(test if holds else terms.not_(test))
    best = min(found, key=lambda sign: len(inside([sign])), default=None)
    return best if best is not None and _TIMES_SHORTER * len(inside([best])) <= length else None
