"""A compiled game, and the way between its numbers and the interpreter's moments and steps."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence

from verifier.core.lower import Program
from verifier.core.terms import Unsupported
from verifier.explore.compiled import generate
from verifier.explore.compiled.compiler import Unavailable, compiled, require_compiler
from verifier.explore.compiled.plan import Plan, strides
from verifier.explore.compiled.watches import Views, Watches
from verifier.explore.slots import Slots
from verifier.interpreter.frame import Config
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.model.game import Property
from verifier.model.values import Value

_LONGEST_SOURCE = 6_000_000
_LONGEST_OPTIMISED = 1_500_000
"""Characters. Past this, optimising would take longer than it saves."""


def build(machine: Machine, watches: Sequence[Property] = (), *, leaks: bool = False) -> Model:
    """`watches` are the properties or quantities that the model is to tell of. Raises `Unavailable`."""
    require_compiler()
    try:
        return Model(machine, Plan(Program(machine.game)), watches, leaks)
    except Unsupported as reason:
        raise Unavailable(f"this game cannot be compiled: {reason}") from None
    except RecursionError:
        raise Unavailable("this game cannot be compiled: its rules are too large to write out") from None


class Model:
    def __init__(self, machine: Machine, plan: Plan, claims: Sequence[Property], leaks: bool) -> None:
        watches, views = Watches(plan, claims), Views(plan) if leaks else None
        self.source = generate.source(plan, watches, views)
        if len(self.source) > _LONGEST_SOURCE:
            raise Unsupported("its rules are too large to write out")
        self._library = compiled(self.source, ("-O1" if len(self.source) < _LONGEST_OPTIMISED else "-O0", "-fwrapv"))
        self.address = ctypes.addressof(ctypes.c_char.in_dll(self._library, "model"))
        """Of the `Model` in C."""
        self.machine = machine
        self.words = plan.packing.words
        self.fields = plan.packing.fields
        self.items = plan.items
        """The steps, as C numbers them."""
        self.may_leak = bool(views and views.needed)
        self._packing = plan.packing
        self._slots = Slots(machine, plan.program.board)
        self._forms = watches.forms

    def pack(self, config: Config) -> bytes:
        return struct.pack(f"={self.words}Q", *self._packing.packed(self._slots.of(config)))

    def unpack(self, moment: bytes) -> Config:
        return self._slots.config(self._packing.unpacked(struct.unpack(f"={self.words}Q", moment)))

    def instance(self, step: int, code: int, player: int | None = None, weight: int = 1) -> Instance:
        """Without a player, it gets the step's seat."""
        lowered = self.items[step].step
        assert lowered
        indexes = [
            code // stride % len(p.values) for p, stride in zip(lowered.parameters, strides(lowered), strict=True)
        ]
        return Instance(lowered.source, lowered.arguments(indexes), lowered.seat if player is None else player, weight)

    def seen_width(self, watch: int) -> int:
        """How many numbers stand for what an `always possible` has in sight."""
        return sum(form.width for form in self._forms[watch])

    def seen_values(self, watch: int, numbers: Sequence[int]) -> tuple[Value, ...]:
        start = 0
        return tuple(form.decode(numbers[start : (start := start + form.width)]) for form in self._forms[watch])
