"""Working out expressions as one player would. Whatever needs a secret that they do not see has no value."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from functools import partial

from verifier.interpreter.closures import Closures, Thunk
from verifier.interpreter.frame import Frame, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.secrets import Visibility, hidden_by_default
from verifier.model import effects, ir
from verifier.model.types import CollectionType
from verifier.model.values import Value, items_of

ONLOOKER = 0
"""Sees what all the players see."""

State = frozenset[ir.Variable | ir.ControlState]


class _Unseen(enum.Enum):
    UNSEEN = enum.auto()


UNSEEN = _Unseen.UNSEEN


class _SecretRead(Exception):
    pass


class Sight:
    """One position as one player sees it, until `look` is called again."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._visibility = machine, Visibility(machine)
        game = machine.game
        self._closures = _SecretGuardingClosures(Frame([phase.head for phase in game.phases], game.variables))
        self._inputs: dict[ir.Expr, tuple[frozenset[ir.Local], State]] = {}
        self.look(machine.frame.blank, ONLOOKER)

    def look(self, moment: Moment, viewer: int, ignoring: State = frozenset()) -> None:
        """The state that it is `ignoring` counts as unseen too, even its size."""
        self.moment, self.ignoring = moment, ignoring
        self.hidden = self._closures.hidden = {
            slot
            for variable, slots in self._machine.frame.places.items()
            if variable.secret
            for key, slot in zip(variable.keys, slots, strict=True)
            if not hidden_by_default(partial(self._visibility.sees, moment, viewer, variable, key))
        }
        self._closures.frame.load(moment)

    def value(self, expr: ir.Expr, bound: Mapping[ir.Local, Value]) -> Value:
        """Gives `UNSEEN` if the value rests on a secret. Raises `Fault`."""
        if isinstance(expr, ir.Const):
            return expr.value
        if self.ignoring or UNSEEN in bound.values():
            if expr not in self._inputs:
                self._inputs[expr] = (effects.locals_read(expr), effects.reads(expr))
            locals_, state = self._inputs[expr]
            if any(bound.get(local) is UNSEEN for local in locals_) or not state.isdisjoint(self.ignoring):
                return UNSEEN
        if isinstance(expr, ir.Get) and expr.local in bound:
            return bound[expr.local]
        thunk = self._closures.of(expr)
        self._closures.frame.bind(bound, bound.values())
        try:
            return thunk()
        except _SecretRead:
            return UNSEEN


class _SecretGuardingClosures(Closures):
    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.hidden: set[int] = set()
        self._guards: dict[ir.Expr, Thunk] = {}

    def of(self, node: ir.Expr) -> Thunk:
        if node not in self._guards:
            self._guards[node] = self._guard(node)
        return self._guards[node]

    def _guard(self, node: ir.Expr) -> Thunk:
        slots = self.frame.slots
        match node:
            case ir.Read(variable=ir.Variable(secret=True)):
                place = self.place(node)
                return lambda: self._seen(place())
            case ir.Apply(op=ir.Op.SIZE, operands=(ir.Read() as whole,)):
                place = self.place(whole)  # The size of a secret collection is public.
                return lambda: len(slots[place()])
            case ir.Apply(op=ir.Op.SIZE, operands=(ir.Apply(op=ir.Op.CONVERT, operands=(ir.Read() as pile,)),)):
                if isinstance(pile.type, CollectionType) and pile.type.kind == "pile":
                    place = self.place(pile)
                    return lambda: len(items_of(slots[place()], "pile"))
            case ir.Call() if effects.reads_secret(node.function.body):
                # The interpreter remembers the results of calls, and one may have been worked out for another player.
                return self.passing(node.arguments, node.function.parameters, self.of(node.function.body))
        return super().of(node)

    def _seen(self, slot: int) -> Value:
        if slot in self.hidden:
            raise _SecretRead
        return self.frame.slots[slot]
