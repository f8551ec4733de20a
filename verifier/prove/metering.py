"""An interpreter whose work draws on the budget, so that no step can take longer than proving may."""

from __future__ import annotations

from functools import partial

from verifier.interpreter.closures import Closures, Thunk
from verifier.interpreter.frame import Frame
from verifier.interpreter.machine import Machine
from verifier.model import ir
from verifier.model.game import Game
from verifier.model.values import Value
from verifier.smt.budget import Budget

_TICKS_FOR_A_UNIT = 8
_UNITS_AT_A_TIME = 50


class _MeteredClosures(Closures):
    """An operation counts as one tick, and one more for every few items in a collection that it gives."""

    def __init__(self, budget: Budget, frame: Frame) -> None:
        super().__init__(frame)
        self._budget, self._ticks = budget, 0

    def _make(self, node: ir.Expr) -> Thunk:
        work = super()._make(node)
        if isinstance(node, ir.Get | ir.Check) or (isinstance(node, ir.Const) and not isinstance(node.value, tuple)):
            return work

        # A function's results are remembered by all that it reads.
        own = 2 + len(self.frame.slots_of(node.function.reads)) // 4 if isinstance(node, ir.Call) else 1

        def metered() -> Value:
            value = work()
            self._ticks += own + len(value) // 2 if type(value) is tuple else own
            if self._ticks > _TICKS_FOR_A_UNIT * _UNITS_AT_A_TIME:
                ticks, self._ticks = self._ticks, 0
                self._budget.spend(ticks // _TICKS_FOR_A_UNIT)
            return value

        return metered


def metered_machine(game: Game, budget: Budget) -> Machine:
    """Whatever it does may raise `OutOfBudget`."""
    return Machine(game, partial(_MeteredClosures, budget))
