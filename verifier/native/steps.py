"""The steps from one moment, worked out by compiled code. That pays where the rules are long and the state is not.

Whatever is out of the ordinary, such as a fault, is left to the interpreter, which has the words for it.
"""

from __future__ import annotations

import ctypes
import struct
import weakref
from functools import lru_cache

from verifier.codegen.forms import encode
from verifier.interpreter.frame import OVER, PHASE, Config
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
        self._packed: dict[Config, bytes] = {}
        self._moment = (ctypes.c_uint64 * model.words)()
        self._menu_of = lru_cache(_MOST_KEPT)(self._read_menu)
        self._instance = lru_cache(_MOST_KEPT)(model.instance)

    def _load(self, config: Config) -> bytes:
        packed = self._packed.get(config) or self._keep(config, self._model.pack(config))
        ctypes.memmove(self._moment, packed, len(packed))
        return packed

    def _keep(self, config: Config, packed: bytes) -> bytes:
        if len(self._packed) > _MOST_KEPT:
            self._packed.clear()
        self._packed[config] = packed
        return packed

    def menu(self, config: Config) -> Menu:
        if config[PHASE] == OVER or self._machine.game.phases[config[PHASE]].then:
            return self._machine.menu(config)
        self._load(config)
        instances = self._library.array("stepper_menu", self._address, ctypes.addressof(self._moment))
        return self._menu_of(instances.read(_INSTANCE.size)) if instances.count else self._machine.menu(config)

    def _read_menu(self, rows: bytes) -> Menu:
        own: list[Instance] = [
            self._instance(step, code, player, weight) for code, weight, step, player in _INSTANCE.iter_unpack(rows)
        ]
        rules = sum(instance.step.kind is StepKind.RULE for instance in own)
        return Menu(self._machine.game.phases[own[0].step.phase.number], tuple(own[:rules]), tuple(own[rules:]))

    def apply(self, config: Config, choice: Choice) -> Config:
        step, arguments, *_ = choice[0]
        if step.each or step not in self._numbers:
            return self._machine.apply(config, choice)
        before, code = self._load(config), encode(arguments, self._model.layout.codes[step])
        if not self._library.managed(
            "stepper_apply", self._address, ctypes.addressof(self._moment), self._numbers[step], code
        ):
            return self._machine.apply(config, choice)
        after = self._model.unpack(packed := bytes(self._moment), (before, config))
        self._keep(after, packed)
        return after
