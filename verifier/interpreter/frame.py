"""Where the interpreter keeps things: one flat list of slots.

The first slots are a `Moment`: where play stands, and the state. The rest hold locals. Nothing in
the language is recursive, so each local can have one slot for good.
"""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import TypeVar

from verifier.errors import Span
from verifier.model import ir
from verifier.model.values import Value

R = TypeVar("R")

Moment = tuple[Value, ...]
"""A moment of play. One in which no rule is left to happen is a position."""

PHASE = 0
"""The phase's number, or OVER."""
RESUMES = 1
"""What `then` remembers, the latest last: each a phase's number and its argument slots."""
SPENT = 2
"""What `once` remembers: the instances that have happened since the last `go`, sorted."""
WINNERS = 3
ARGUMENTS = 4
"""The first of the phase's arguments. Slots that the phase does not need hold 0."""

OVER = -1

_REMEMBERED = 200_000
_REMEMBERED_SLOTS = 20_000_000
"""Results that one piece of work keeps, and the slots in all their keys."""
_WORK_BETWEEN_LOOKS = 10_000


class OutOfWork(Exception):
    """The budget of `Meter.at_most` is used up. The step that was being worked out is left half done."""


class Meter:
    """Counts the interpreter's work, roughly in nodes of expressions."""

    def __init__(self) -> None:
        self.work = 0
        self.profile: Counter[Span | None] = Counter()
        """A sample of where it was done."""
        self._looked_at, self._most = 0, math.inf

    def spend(self, work: int, place: Span | None) -> None:
        self.work += work
        if self.work > self._looked_at + _WORK_BETWEEN_LOOKS:
            self.profile[place] += self.work - self._looked_at
            self._looked_at = self.work
            if self.work > self._most:
                raise OutOfWork

    @contextlib.contextmanager
    def at_most(self, work: float) -> Iterator[None]:
        outer, self._most = self._most, min(self._most, self.work + work)
        try:
            yield
        finally:
            self._most = outer


class Frame:
    def __init__(self, phases: Sequence[ir.PhaseHead] = (), variables: Sequence[ir.Variable] = ()) -> None:
        self.argument_slots = max((len(phase.parameters) for phase in phases), default=0)
        self.slots: list[Value] = [OVER, (), (), (), *[0] * self.argument_slots]
        self._locals = {local: ARGUMENTS + at for phase in phases for at, local in enumerate(phase.parameters)}
        self.places: dict[ir.Variable, range] = {}
        for variable in variables:
            self.places[variable] = range(len(self.slots), len(self.slots) + len(variable.keys))
            self.slots += variable.first
        self.width = len(self.slots)
        self.meter = Meter()
        self.remembers = True
        self.blank: Moment = tuple(self.slots)

    def slot(self, local: ir.Local) -> int:
        if local not in self._locals:
            self._locals[local] = len(self.slots)
            self.slots.append(None)
        return self._locals[local]

    def load(self, moment: Moment) -> None:
        self.slots[: self.width] = moment

    def bind(self, locals_: Iterable[ir.Local], values: Iterable[Value]) -> None:
        for local, value in zip(locals_, values, strict=True):
            self.slots[self.slot(local)] = value

    def slots_of(self, reads: Iterable[ir.Variable | ir.ControlState]) -> set[int]:
        control = range(ARGUMENTS + self.argument_slots)
        return {slot for read in reads for slot in (self.places[read] if isinstance(read, ir.Variable) else control)}

    def remembering(self, slots: Iterable[int], work: Callable[[], R]) -> Callable[[], R]:
        """`work`, done once for each content of `slots`, which must be all that it depends on."""
        frame, known, in_key = self.slots, dict[Value, R](), sorted(slots)
        key_of, most = slot_getter(in_key), min(_REMEMBERED, _REMEMBERED_SLOTS // (len(in_key) + 1))

        def recall() -> R:
            key = key_of(frame)
            result = known.get(key)
            if result is None:
                if len(known) >= most:
                    known.clear()
                result = known[key] = work()
            return result

        return recall if self.remembers else work


def slot_getter(slots: Sequence[int]) -> Callable[[Sequence[Value]], Value]:
    """A function that picks these slots out of a frame or a moment, as one value."""
    return itemgetter(*slots) if slots else lambda _: ()
