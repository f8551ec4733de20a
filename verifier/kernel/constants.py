"""What can be worked out before play: expressions that read no state, once their locals are known.

The interpreter works them out, as it does settings and first values. Whatever would take it too long is left for
play, so a table is only ever a shortcut.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from verifier.interpreter.closures import Metered
from verifier.interpreter.operations import Fault
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import Value, all_values, count_values

_MOST_ENTRIES = 20_000
_WORK_FOR_ONE_TABLE = 500_000
_WORK_FOR_ONE_GAME = 2_000_000

LookupTable = Sequence[Value | Fault]
"""An entry for each combination of some values, with the last of them changing fastest."""


class Inputs(NamedTuple):
    """What the value of an expression depends on."""

    locals: frozenset[ir.Local]
    state: bool


class Constants:
    def __init__(self) -> None:
        self._interpreter = Metered()
        self._work_left = _WORK_FOR_ONE_GAME
        self.inputs = cache(self._inputs)
        self.of_function = cache(self._of_function)

    def _inputs(self, node: ir.Node) -> Inputs:
        if isinstance(node, ir.Get):
            return Inputs(frozenset([node.local]), False)
        parts = [self.inputs(child) for child in ir.children(node)]
        reads = isinstance(node, ir.Read | ir.ReadsControl)
        reads |= isinstance(node, ir.Call) and bool(node.function.reads)
        used = frozenset[ir.Local]().union(*(part.locals for part in parts))
        return Inputs(used.difference(ir.locals_bound(node)), reads or any(part.state for part in parts))

    def value(self, node: ir.Expr, known: Mapping[ir.Local, Value]) -> Value | None:
        """None if it depends on anything but the `known` locals, has an error, or takes too long."""
        inputs = self.inputs(node)
        if inputs.state or not inputs.locals <= known.keys():
            return None
        table = self.table(node, {local: [known[local]] for local in inputs.locals})
        return None if table is None or isinstance(table[0], Fault) else table[0]

    def table(self, node: ir.Expr, values: Mapping[ir.Local, Sequence[Value]]) -> LookupTable | None:
        """An expression that reads no state, for all these values of its locals. None if that is too much work."""
        if math.prod(map(len, values.values())) > _MOST_ENTRIES:
            return None
        entries: list[Value | Fault] = []
        allowed = left = min(self._work_left, _WORK_FOR_ONE_TABLE)
        for row in itertools.product(*values.values()):
            try:
                entries.append(self._interpreter.value(node, dict(zip(values, row, strict=True)), left))
            except Fault as fault:
                entries.append(fault)
            if (left := self._interpreter.work_left) < 0:
                break
        self._work_left -= allowed - left
        return entries if left >= 0 else None

    def _of_function(self, function: ir.Function) -> LookupTable | None:
        """The results of a function that reads no state, for all arguments."""
        types = [local.type for local in function.parameters]
        if function.reads or not all(map(is_simple, types)):
            return None
        if not 0 < math.prod(map(count_values, types)) <= _MOST_ENTRIES:
            return None
        return self.table(function.body, {local: all_values(local.type) for local in function.parameters})


def is_simple(type_: ty.Type) -> bool:
    """Whether no collection is part of it."""
    return not any(isinstance(part, ty.CollectionType | ty.TextType) for part in ty.parts(type_))
