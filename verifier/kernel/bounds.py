"""The bounds of every expression, made narrower by the values that are known before play."""

from __future__ import annotations

from verifier.errors import Span
from verifier.interpreter.operations import Fault
from verifier.kernel import LARGEST, Unsupported
from verifier.kernel.constants import Constants
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import BoundsByType, holding
from verifier.model.values import Value


class Bounds(BoundsByType):
    """Raises `Unsupported` for a number that can pass `LARGEST`."""

    largest = LARGEST

    def __init__(self, constants: Constants) -> None:
        super().__init__()
        self._constants = constants

    def result(self, function: ir.Function) -> ty.Type:
        if (table := self._constants.of_function(function)) is None:
            return super().result(function)
        return holding([entry for entry in table if not isinstance(entry, Fault)], function.body.type)

    def _value(self, node: ir.Expr) -> Value | None:
        return self._constants.value(node, {})

    def _locals_in(self, node: ir.Expr) -> frozenset[ir.Local]:
        return self._constants.inputs(node).locals

    def _refusal(self, reason: str, span: Span) -> Exception:
        return Unsupported(reason, span)
