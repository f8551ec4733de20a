"""A compiled game, and the way between its numbers and the interpreter's moments and steps."""

from __future__ import annotations

import ctypes
import sysconfig
from collections.abc import Sequence

from verifier.codegen import forms
from verifier.codegen.generate import Generated, generate
from verifier.codegen.layout import join
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.kernel import Unsupported, check_declared_numbers
from verifier.model.game import Property
from verifier.model.values import Value
from verifier.native.compiler import Unavailable, compiled, require_compiler

_LONGEST_SOURCE = 6_000_000
_LONGEST_OPTIMISED = 1_500_000
"""Characters. Past this, optimising would take longer than it saves."""
_FLAGS = (
    "-fwrapv",
    "-fno-strict-aliasing",
    *(["-mpopcnt"] if sysconfig.get_platform().endswith(("x86_64", "amd64")) else []),
)


def build(machine: Machine, claims: Sequence[Property] = (), *, checking: bool = False) -> Model:
    """`claims` are the properties or quantities that the model is to tell of. Raises `Unavailable`."""
    require_compiler()
    try:
        check_declared_numbers(machine.game)
        generated = generate(machine.game, claims, checking)
    except Unsupported as reason:
        raise Unavailable(f"this game cannot be compiled: {reason}") from None
    except RecursionError:
        raise Unavailable("this game cannot be compiled: its rules are nested too deeply") from None
    if len(generated.source) > _LONGEST_SOURCE:
        raise Unavailable("this game cannot be compiled: its rules are too long")
    return Model(machine, generated)


class Model:
    def __init__(self, machine: Machine, generated: Generated) -> None:
        self.source, self.layout, self.steps, self._in_sight, self.may_leak, self.places = generated
        self._library = compiled(self.source, ("-O1" if len(self.source) < _LONGEST_OPTIMISED else "-O0", *_FLAGS))
        self.address = ctypes.addressof(ctypes.c_char.in_dll(self._library, "model"))
        """Of the `Model` in C."""
        self.machine = machine
        self.words = self.layout.words

    def pack(self, moment: Moment) -> bytes:
        return self.layout.pack(moment, self.machine.frame)

    def unpack(self, words: bytes, like: tuple[bytes, Moment] | None = None) -> Moment:
        return self.layout.unpack(words, self.machine.frame, like)

    def places_by_slot(self) -> dict[int, forms.Part]:
        """Where each place of the state lies, by its slot in a moment."""
        return {
            slot: forms.Part(offset + at * form.stride, form.item)
            for variable, (offset, form) in self.layout.variables.items()
            if isinstance(form, forms.Array)
            for at, slot in enumerate(self.machine.frame.places[variable])
        }

    def instance(self, number: int, code: int, player: int | None = None, weight: int = 1) -> Instance:
        """Without a player, it gets the step's seat."""
        step, seat = self.steps[number].step, self.steps[number].seat
        assert step
        return Instance(step, forms.decode(code, self.layout.codes[step]), seat if player is None else player, weight)

    def seen_width(self, claim: int) -> int:
        """How many words hold what an `always possible` has in sight."""
        return forms.words_for(self._in_sight[claim].width)

    def seen_values(self, claim: int, words: bytes) -> tuple[Value, ...]:
        values: tuple[Value, ...] = forms.decode(join(words), self._in_sight[claim])
        return values
