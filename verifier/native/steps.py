"""The steps from one moment, worked out by compiled code. That pays where the rules are long and the state is not.

Whatever is out of the ordinary, such as a fault, is left to the interpreter, which has the words for it.
"""

from __future__ import annotations

import ctypes
import struct
import weakref
from functools import lru_cache

from verifier.codegen.forms import encode
from verifier.interpreter.frame import OVER, PHASE, Moment
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.model.game import StepKind
from verifier.native.library import Library
from verifier.native.model import Model
from verifier.system.memory import allowance

_INSTANCE = struct.Struct("=QqII")
"""Its code, weight, step and player, as in c/model.h."""
_MOST_KEPT = 10_000


class CompiledSteps:
    def __init__(self, model: Model) -> None:
        self._model, self._machine, self._library = model, model.machine, Library("steps.c")
        self._address = self._library.begun("stepper_open", model.address, allowance(None))
        weakref.finalize(self, self._library.call, "stepper_close", self._address).atexit = False
        self._numbers = {each.step: each.number for each in model.steps}
        self._packed: dict[Moment, bytes] = {}
        self._words = (ctypes.c_uint64 * model.words)()
        self._menu_of = lru_cache(_MOST_KEPT)(self._read_menu)
        self._instance = lru_cache(_MOST_KEPT)(model.instance)

    def _load(self, moment: Moment) -> bytes:
        packed = self._packed.get(moment) or self._keep(moment, self._model.pack(moment))
        ctypes.memmove(self._words, packed, len(packed))
        return packed

    def _keep(self, moment: Moment, packed: bytes) -> bytes:
        if len(self._packed) > _MOST_KEPT:
            self._packed.clear()
        self._packed[moment] = packed
        return packed

    def menu(self, moment: Moment) -> Menu:
        if moment[PHASE] == OVER or self._machine.game.phases[moment[PHASE]].then:
            return self._machine.menu(moment)
        self._load(moment)
        instances = self._library.array("stepper_menu", self._address, ctypes.addressof(self._words))
        return self._menu_of(instances.read(_INSTANCE.size)) if instances.count else self._machine.menu(moment)

    def _read_menu(self, rows: bytes) -> Menu:
        own: list[Instance] = [
            self._instance(step, code, player, weight) for code, weight, step, player in _INSTANCE.iter_unpack(rows)
        ]
        rules = sum(instance.step.kind is StepKind.RULE for instance in own)
        return Menu(self._machine.game.phases[own[0].step.phase.number], tuple(own[:rules]), tuple(own[rules:]))

    def apply(self, moment: Moment, choice: Choice) -> Moment:
        step, arguments, *_ = choice[0]
        if step.each or step not in self._numbers:
            return self._machine.apply(moment, choice)
        before, code = self._load(moment), encode(arguments, self._model.layout.codes[step])
        if not self._library.managed(
            "stepper_apply", self._address, ctypes.addressof(self._words), self._numbers[step], code
        ):
            return self._machine.apply(moment, choice)
        after = self._model.unpack(packed := bytes(self._words), (before, moment))
        self._keep(after, packed)
        return after
