"""The work that proving one size may take. Every stage draws on it, and unless a time is given
none looks at a clock, so all runs agree.

`SECOND` units take about a second on one core of the machine that docs/figures.md names.
"""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator

from verifier.system import memory

SECOND = 250_000
WORK_FOR_ONE_SIZE = 36 * SECOND
_BETWEEN_LOOKS_AT_MEMORY = 2_000


class OutOfBudget(Exception):
    """Its text is a clause that says what was being done."""


class Budget:
    """`scale` multiplies the whole budget and every share of it."""

    def __init__(self, scale: float = 1, deadline: float = math.inf) -> None:
        self.scale, self.deadline = scale, deadline
        self.total = int(WORK_FOR_ONE_SIZE * scale)
        self.spent = 0
        self._spent_aside = 0
        self._limit = self.total
        self._next_look = 0
        self._doing = ""

    @property
    def left(self) -> int:
        """Of the present share."""
        return max(self._limit - self.spent, 0)

    @property
    def is_used_up(self) -> bool:
        return self.spent >= self.total or time.monotonic() > self.deadline

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent >= self._next_look:
            memory.check()
            if self.spent >= self._limit or time.monotonic() > self.deadline:
                whose = "the budget for this size" if self.is_used_up else "its share of the budget"
                raise OutOfBudget(f"Z3 used up {whose}{self._doing}")
            self._next_look = min(self.spent + _BETWEEN_LOOKS_AT_MEMORY, self._limit)

    def extend(self, work: float) -> None:
        """Allows so much more from here on, before scaling. It is for use outside every share."""
        self.total = max(self.total, self.spent) + int(work * self.scale)
        self._set_limit(self.total)

    @contextlib.contextmanager
    def share(self, work: float) -> Iterator[None]:
        """Inside this block, at most so much is spent, before scaling."""
        outer, aside = self._limit, self._spent_aside
        self._set_limit(min(outer, self.spent + int(work * self.scale)))
        try:
            yield
        finally:
            self._set_limit(outer + self._spent_aside - aside)

    @contextlib.contextmanager
    def aside(self, doing: str) -> Iterator[None]:
        """For work that every claim may need, such as writing out a step: it counts against no share."""
        outer, began, aside, was_doing = self._limit, self.spent, self._spent_aside, self._doing
        self._set_limit(self.total)
        self._doing = f" while {doing}"
        try:
            yield
        finally:
            self._spent_aside, self._doing = aside + self.spent - began, was_doing
            self._set_limit(outer + self.spent - began)

    def _set_limit(self, limit: int) -> None:
        self._limit = min(limit, self.total)
        self._next_look = min(self._next_look, self._limit)
