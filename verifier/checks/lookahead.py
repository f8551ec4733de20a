"""A short look at what follows once a proposed rule fills a gap, so that no mend is offered that is a fault itself."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable

from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import settle
from verifier.model.game import FindingKind

_MOST_CHOICES = 1000


def goes_wrong(machine: Machine, gap: Moment, rule: str, adds_pieces: bool) -> bool:
    """Whether the rule takes part in a finding, or shuts play in for ever.

    What other steps do wrong later on was only hidden by the gap, unless the rule `adds_pieces` that find no room.
    """
    seen: set[Moment] = set()
    waiting, left, way_out = deque([gap]), _MOST_CHOICES, False
    while waiting:
        settled = settle(machine, waiting.popleft())
        for violation in settled.violations:
            own = any(step.name == rule for step in violation.steps)
            if violation.kind and (own or (adds_pieces and violation.kind is FindingKind.IMPOSSIBLE)):
                return True
            way_out |= violation.stops
        for moment, menu in settled.positions:
            if moment in seen:
                continue
            seen.add(moment)
            way_out |= not menu.moves
            for choice in _choices(menu):
                if not (left := left - 1):
                    return False
                try:
                    waiting.append(machine.apply(moment, choice))
                except Fault as fault:
                    if adds_pieces and not fault.beyond:
                        return True
                    way_out = True
    return not way_out


def _choices(menu: Menu) -> Iterable[Choice]:
    if menu.simultaneous:
        return itertools.product(*menu.by_player.values())
    return ((instance,) for instance in menu.moves + menu.rules)
