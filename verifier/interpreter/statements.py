"""What a body does. Each statement is turned once into a closure that changes the frame.

`go`, `resume` and `end` come last on their path, so they too only write slots.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import assert_never

from verifier.interpreter.closures import Closures
from verifier.interpreter.frame import ARGUMENTS, OVER, RESUMES, Moment
from verifier.interpreter.operations import Fault
from verifier.model import ir
from verifier.model.values import Value

Run = Callable[[], None]


class StatementClosures:
    def __init__(self, closures: Closures) -> None:
        self._closures = closures
        self._frame = closures.frame
        self._control = slice(0, ARGUMENTS + self._frame.argument_slots)
        self._actions: dict[ir.Action, Run] = {}

    def of(self, block: ir.Block) -> Run:
        runs = [self._statement(statement) for statement in block]

        def run_all() -> None:
            for run in runs:
                run()

        return runs[0] if len(runs) == 1 else run_all

    def _statement(self, node: ir.Statement) -> Run:
        closures = self._closures
        assert not isinstance(node, ir.Pending)
        match node:
            case ir.Store():
                return self._store(node)
            case ir.Reset():
                return self._reset(node)
            case ir.Bind():
                return closures.passing([node.value], [node.local], lambda: None)
            case ir.Branch():
                condition, then, otherwise = closures.of(node.condition), self.of(node.then), self.of(node.otherwise)
                return lambda: then() if condition() else otherwise()
            case ir.Loop():
                over = ir.Over(node.span, node.local, node.source)
                return closures.searching([over], self.of(node.body), closures.work_in(node))
            case ir.Do(action=action):
                if action not in self._actions:
                    self._actions[action] = self.of(action.body)
                return closures.passing(node.arguments, action.parameters, self._actions[action])
            case ir.Go():
                return self._go(node)
            case ir.Resume():
                return self._resume(node)
            case ir.End():
                return self._end(node)
        assert_never(node)

    def _store(self, node: ir.Store) -> Run:
        slots, place, value = self._frame.slots, self._closures.place(node.place), self._closures.of(node.value)

        def store() -> None:
            slots[place()] = value()

        return store

    def _reset(self, node: ir.Reset) -> Run:
        slots, variable, indexes = self._frame.slots, node.variable, self._closures.several(node.indexes)
        firsts: defaultdict[Moment, list[tuple[int, Value]]] = defaultdict(list)
        for key, slot, first in zip(variable.keys, self._frame.places[variable], variable.first, strict=True):
            firsts[key[: len(node.indexes)]].append((slot, first))

        def reset() -> None:
            for slot, first in firsts[indexes()]:
                slots[slot] = first

        return reset

    def _arguments(self, target: ir.Target) -> Callable[[], Moment]:
        values, unused = self._closures.several(target.arguments), self._frame.argument_slots - len(target.arguments)
        padding = (0,) * unused
        return (lambda: values() + padding) if unused else values

    def _go(self, node: ir.Go) -> Run:
        slots, control, arguments = self._frame.slots, self._control, self._arguments(node.target)
        head = (node.target.phase.number, (), (), ())

        def go() -> None:
            slots[control] = head + arguments()

        def go_and_keep() -> None:
            resumes = slots[RESUMES]
            go()
            slots[RESUMES] = resumes

        if node.then is None:
            return go_and_keep if node.keeps else go
        later, later_arguments = node.then.phase.number, self._arguments(node.then)

        def go_and_remember() -> None:
            resumes = (*slots[RESUMES], (later, later_arguments()))
            go()
            slots[RESUMES] = resumes

        return go_and_remember

    def _resume(self, node: ir.Resume) -> Run:
        slots, control = self._frame.slots, self._control

        def resume() -> None:
            resumes = slots[RESUMES]
            if not resumes:
                raise Fault("there is nothing to resume: play did not come here by `go ... then ...`", node.span)
            phase, arguments = resumes[-1]
            slots[control] = (phase, resumes[:-1], (), (), *arguments)

        return resume

    def _end(self, node: ir.End) -> Run:
        slots, control, winners = self._frame.slots, self._control, self._closures.of(node.winners)
        padding = (0,) * self._frame.argument_slots

        def end() -> None:
            who = winners()
            if node.shared and not who:
                raise Fault(f"the win is to be shared, but `{node.winners.span.text}` holds nobody", node.span)
            slots[control] = (OVER, (), (), who, *padding)

        return end
