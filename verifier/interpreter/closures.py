"""The value of an expression. Each is turned once into a closure that reads the frame."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import assert_never

from verifier import limits
from verifier.errors import Code, Span, mistake
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, WINNERS, Frame
from verifier.interpreter.operations import Fault, check, operation, too_many, within_size_limit
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, all_values, collect

Thunk = Callable[[], Value]

_WORTH_REMEMBERING = 20
"""Nodes in a function, above which looking up an earlier result is quicker than working it out."""


def constant(expr: ir.Expr) -> Value:
    """The value of an expression that reads no state, for building a game."""
    try:
        return Metered().value(expr, {}, limits.CONSTANT_WORK)
    except Fault as fault:
        code = Code.LIMIT if fault.beyond else Code.CONSTANT
        hint = "This is worked out before play begins. Check it against the settings."
        raise mistake(code, fault.message, fault.span, hint, *{expr.span} - {fault.span}) from None


class Closures:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self._made: dict[ir.Expr, Thunk] = {}
        self._functions: dict[ir.Function, Thunk] = {}
        self._slots_by_key: dict[ir.Variable, dict[Value, int]] = {}

    def of(self, node: ir.Expr) -> Thunk:
        if node not in self._made:
            thunk, error = self._make(node), node.origin and node.origin.error
            self._made[node] = _with_message(thunk, node.span, error) if error else thunk
        return self._made[node]

    def work_in(self, code: object) -> int:
        """Roughly, of going through it once. The loops that it has are counted as they run."""
        nodes = list(ir.walk(code))
        # A function's results are remembered by all that it reads.
        reads = (self.frame.slots_of(node.function.reads) for node in nodes if isinstance(node, ir.Call))
        return 2 + len(nodes) // 2 + sum(4 + len(slots) // 4 for slots in reads)

    def _make(self, node: ir.Expr) -> Thunk:
        slots = self.frame.slots
        match node:
            case ir.Const(value=value):
                return lambda: value
            case ir.Get():
                slot = self.frame.slot(node.local)
                return lambda: slots[slot]
            case ir.Read():
                return self._read(node)
            case ir.Winners():
                return lambda: slots[WINNERS]
            case ir.GameOver():
                return lambda: slots[PHASE] == OVER
            case ir.InPhase():
                wanted, end = self.several(node.arguments), ARGUMENTS + len(node.arguments)
                return lambda: slots[PHASE] == node.phase.number and tuple(slots[ARGUMENTS:end]) == wanted()
            case ir.Check():
                return self._check(node)
            case ir.Call():
                return self.passing(node.arguments, node.function.parameters, self._function(node.function))
            case ir.Apply():
                return self._apply(node)
            case ir.Logic():
                return self._logic(node.op, [self.of(operand) for operand in node.operands])
            case ir.If():
                condition, then, otherwise = self.of(node.condition), self.of(node.then), self.of(node.otherwise)
                return lambda: then() if condition() else otherwise()
            case ir.Pick():
                row, cells = self.of(node.row), [self.of(cell) for cell in node.cells]
                return lambda: cells[row()]()
            case ir.Let():
                return self.passing([node.value], [node.local], self.of(node.body))
            case ir.Fold():
                return self._fold(node)
            case ir.Next():
                return self._next(node)
            case ir.Repeat():
                return self._repeat(node)
        assert_never(node)

    def several(self, nodes: Sequence[ir.Expr]) -> Callable[[], tuple[Value, ...]]:
        """The values of some expressions, as a tuple. The short cases are spelt out for speed."""
        match [self.of(node) for node in nodes]:
            case []:
                return tuple
            case [a]:
                return lambda: (a(),)
            case [a, b]:
                return lambda: (a(), b())
            case [a, b, c]:
                return lambda: (a(), b(), c())
            case thunks:
                return lambda: tuple([thunk() for thunk in thunks])

    def passing(self, arguments: Sequence[ir.Expr], parameters: Sequence[ir.Local], body: Thunk) -> Thunk:
        """`body`, once all the arguments are worked out and then bound."""
        if not parameters:
            return body
        slots, values = self.frame.slots, self.several(arguments)
        targets = [self.frame.slot(parameter) for parameter in parameters]
        first, last, only = targets[0], targets[-1], self.of(arguments[0])

        def with_one() -> Value:
            slots[first] = only()
            return body()

        def with_two() -> Value:
            slots[first], slots[last] = values()
            return body()

        def with_more() -> Value:
            for target, value in zip(targets, values(), strict=False):
                slots[target] = value
            return body()

        return {1: with_one, 2: with_two}.get(len(targets), with_more)

    def _slots(self, variable: ir.Variable) -> dict[Value, int]:
        """By its one index, or else by the tuple of them."""
        if variable not in self._slots_by_key:
            keys = [key for (key,) in variable.keys] if len(variable.indexes) == 1 else variable.keys
            self._slots_by_key[variable] = dict(zip(keys, self.frame.places[variable], strict=True))
        return self._slots_by_key[variable]

    def place(self, node: ir.Read) -> Callable[[], int]:
        """The slot of the place that a `Read` names."""
        slot_of = self._slots(node.variable)
        key = self.of(node.indexes[0]) if len(node.indexes) == 1 else self.several(node.indexes)
        return lambda: slot_of[key()]

    def _read(self, node: ir.Read) -> Thunk:
        """Reading the table is most of the work of a search, so the usual forms are spelt out."""
        slots, slot_of = self.frame.slots, self._slots(node.variable)
        match node.indexes:
            case []:
                slot = slot_of[()]
                return lambda: slots[slot]
            case [ir.Get(local=local)]:
                at = self.frame.slot(local)
                return lambda: slots[slot_of[slots[at]]]
            case [index]:
                only = self.of(index)
                return lambda: slots[slot_of[only()]]
            case [ir.Get(local=first), ir.Get(local=second)]:
                at, other = self.frame.slot(first), self.frame.slot(second)
                return lambda: slots[slot_of[slots[at], slots[other]]]
            case [across, down]:
                x, y = self.of(across), self.of(down)
                return lambda: slots[slot_of[x(), y()]]
        place = self.place(node)
        return lambda: slots[place()]

    def _check(self, node: ir.Check) -> Thunk:
        """The common cases are passed by a quick test. `check` has the last word on all others."""
        inner, had, wanted = self.of(node.value), ty.certain(node.value.type), node.type
        if ty.within(had, wanted):
            return lambda: value if (value := inner()) is not NONE else check(value, node)
        if had == node.value.type:
            match had, wanted:
                case ty.IntType(), ty.IntType(bounds=(low, high)):
                    return lambda: value if low <= (value := inner()) <= high else check(value, node)
                case ty.CollectionType(kind="bag" | "list"), ty.CollectionType(limit=int(limit), exact=False):
                    if ty.within(had.item, wanted.item):
                        return lambda: value if len(value := inner()) <= limit else check(value, node)
        return lambda: check(inner(), node)

    def _function(self, function: ir.Function) -> Thunk:
        if function not in self._functions:
            body, size = self.of(function.body), len(list(ir.walk(function.body)))
            if not function.reads or effects.has_loops_or_calls(function.body) or size > _WORTH_REMEMBERING:
                depends_on = self.frame.slots_of(function.reads) | set(map(self.frame.slot, function.parameters))
                body = self.frame.remembering(depends_on, body)
            self._functions[function] = body
        return self._functions[function]

    def _apply(self, node: ir.Apply) -> Thunk:
        work, slots = operation(node), self.frame.slots
        match node.operands:
            case [operand]:
                only = self.of(operand)
                return lambda: work(only())
            case [ir.Get(local=local), ir.Const(value=fixed)]:
                slot = self.frame.slot(local)
                return lambda: work(slots[slot], fixed)
            case [first, ir.Const(value=fixed)]:
                left = self.of(first)
                return lambda: work(left(), fixed)
            case [first, ir.Get(local=local)]:
                left, slot = self.of(first), self.frame.slot(local)
                return lambda: work(left(), slots[slot])
            case [first, second]:
                left, right = self.of(first), self.of(second)
                return lambda: work(left(), right())
        operands = self.several(node.operands)
        return lambda: work(*operands())

    def _logic(self, op: str, operands: list[Thunk]) -> Thunk:
        if op == "every":
            return lambda: _every(operands)
        if len(operands) == 1:
            return operands[0]
        half = len(operands) // 2
        first, rest = self._logic(op, operands[:half]), self._logic(op, operands[half:])
        return (lambda: first() and rest()) if op == "and" else (lambda: first() or rest())

    def searching(self, clauses: Sequence[ir.Over | ir.Expr], found: Thunk, work: int, until: bool = True) -> Thunk:
        """Runs `found` for each binding of the clauses until it gives `until`. Gives that, or else its opposite.

        The meter counts `work` for each item.
        """
        if not clauses:
            return found
        slots, clause, inner = self.frame.slots, clauses[0], self.searching(clauses[1:], found, work, until)
        if not isinstance(clause, ir.Over):
            holds = self.of(clause)
            return (lambda: holds() and inner()) if until else (lambda: not holds() or inner())
        slot, source, spend = self.frame.slot(clause.local), self.of(clause.source), self.frame.meter.spend

        def until_true() -> bool:
            spend(work * len(items := source()), clause.span)
            for slots[slot] in items:  # noqa: SIM110 (the loop's target is the local's slot)
                if inner():
                    return True
            return False

        def until_false() -> bool:
            spend(work * len(items := source()), clause.span)
            for slots[slot] in items:  # noqa: SIM110
                if not inner():
                    return False
            return True

        return until_true if until else until_false

    def _fold(self, node: ir.Fold) -> Thunk:
        body = self.of(node.body)
        if node.kind in ("any", "all"):
            return self.searching(node.clauses, body, self.work_in(node), until=node.kind == "any")
        found: list[Value] = []

        def keep() -> bool:
            found.append(body())
            return len(found) > limits.VALUES

        visit_all, finish = self.searching(node.clauses, keep, self.work_in(node)), _finish(node)

        def fold() -> Value:
            found.clear()
            if visit_all():
                raise too_many(node.span)
            return finish(found)

        return fold

    def _next(self, node: ir.Next) -> Thunk:
        slots, slot, values = self.frame.slots, self.frame.slot(node.local), all_values(node.local.type)
        start, holds = self.of(node.start), self.of(node.condition)

        def next_() -> Value:
            after = start() - values[0] + 1
            for slots[slot] in values[after:] + values[:after]:
                if holds():
                    return slots[slot]
            return NONE

        return next_

    def _repeat(self, node: ir.Repeat) -> Thunk:
        slots, slot = self.frame.slots, self.frame.slot(node.local)
        times, first, onward = self.of(node.times), self.of(node.first), self.of(node.onward)
        numbers, work = isinstance(ty.certain(node.type), ty.IntType), self.work_in(node)

        def repeat() -> Value:
            rounds = times()
            if rounds < 0:
                raise Fault(f"`{node.times.span.text}` is {rounds}, and nothing can be repeated so often", node.span)
            if rounds > limits.VALUES:
                raise too_many(node.span)
            slots[slot] = first()
            for _ in range(rounds):
                self.frame.meter.spend(work, node.span)
                if (value := onward()) == slots[slot]:
                    break  # Every later round would give the same.
                slots[slot] = value
                if numbers and value is not NONE:
                    within_size_limit(value, node.span)
            return slots[slot]

        return repeat


class Metered(Closures):
    """Works out expressions that read no state. It gives up at a limit, so that no file takes long to load."""

    def __init__(self) -> None:
        super().__init__(Frame())
        self.work_left = 0
        self._asked: ir.Expr

    def value(self, expr: ir.Expr, bound: Mapping[ir.Local, Value], most_work: int) -> Value:
        self._asked, self.work_left = expr, most_work
        self.frame.bind(bound, bound.values())
        return self.of(expr)()

    def _make(self, node: ir.Expr) -> Thunk:
        work = super()._make(node)
        # Making an item takes far longer than looking at one.
        items_per_unit = 1 if isinstance(node, ir.Apply | ir.Fold) else 16

        def metered() -> Value:
            value = work()
            self.work_left -= 1 + len(value) // items_per_unit if type(value) is tuple else 1
            if self.work_left < 0:
                raise Fault(f"`{self._asked.span.text}` takes too long to work out", self._asked.span, beyond=True)
            return value

        return metered

    def _apply(self, node: ir.Apply) -> Thunk:
        work, operands = operation(node), self.several(node.operands)
        return lambda: work(*operands())


def _with_message(expansion: Thunk, span: Span, message: str) -> Thunk:
    """An error in the expansion of a built-in gets the built-in's own message. One in an argument has another span."""

    def run() -> Value:
        try:
            return expansion()
        except Fault as fault:
            if fault.span == span and not fault.beyond:
                raise Fault(message, span) from None
            raise

    return run


def _every(operands: list[Thunk]) -> bool:
    faults = []
    for operand in operands:
        try:
            if not operand():
                return False
        except Fault as fault:
            faults.append(fault)
    if faults:
        raise max(faults, key=lambda fault: fault.beyond)
    return True


def _finish(node: ir.Fold) -> Callable[[list[Value]], Value]:
    if node.kind == "sum":
        return sum
    if node.kind == "collect":
        assert isinstance(node.type, ty.CollectionType)
        kind = node.type.kind
        return lambda found: collect(found, kind)

    def pick(found: list[Value]) -> Value:
        if not found or (node.kind == "the" and len(found) > 1):
            needs = "exactly one match" if node.kind == "the" else "something to choose from"
            raise Fault(f"`{node.kind}` needs {needs}, and finds {len(found) or 'none'}", node.span)
        return max(found) if node.kind == "max" else min(found)

    return pick
