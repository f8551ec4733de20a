"""What a body does: the state after it, as terms over the state before."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import assert_never

from verifier.model import ir
from verifier.smt import shapes
from verifier.smt.containers import collection
from verifier.smt.expressions import Expressions
from verifier.smt.faults import Fault
from verifier.smt.shapes import Shape
from verifier.smt.state import OVER, Frame
from verifier.smt.terms import T


class Statements(Expressions):
    stop_at: ir.Statement | None = None
    """It counts as a fault to come to this one."""

    def run(self, block: ir.Block) -> bool:
        """True, for `provided` to tell it from work that is doomed."""
        for statement in block:
            self._statement(statement)
        return True

    def _statement(self, node: ir.Statement) -> None:
        terms = self.terms
        assert not isinstance(node, ir.Pending)
        if node is self.stop_at:
            self.note(Fault(1, node.span, False))
        match node:
            case ir.Store():
                self._store(node.place, self._stored_value(node))
            case ir.Reset():
                self._reset(node)
            case ir.Bind():
                self.locals[node.local] = self.of(node.value)
            case ir.Branch():
                self._branch(
                    self.number(node.condition), partial(self.run, node.then), partial(self.run, node.otherwise)
                )
            case ir.Loop():
                for item, present in self.collections.singly(self.members(node.source)[0]):
                    self.locals[node.local] = item
                    self._branch(present, partial(self.run, node.body), partial(self.run, ()))
            case ir.Do():
                arguments = [self.of(argument) for argument in node.arguments]
                self.locals.update(zip(node.action.parameters, arguments, strict=True))
                self.run(node.action.body)
            case ir.Go():
                self._go(node)
            case ir.Resume():
                self._resume(node)
            case ir.End():
                winners, place = self.of(node.winners), self.layout.winners
                if node.shared:
                    self.note(Fault(terms.equal(self.collections.size(collection(winners)), 0), node.span, False))
                self._leave(zip(place.slots, place.form.write(terms, winners), strict=True))
            case _:
                assert_never(node)

    def write(self, changes: Iterable[tuple[int, T]]) -> None:
        state = list(self.state)
        self.terms.budget.spend(4 + len(state) // 100)
        for slot, value in changes:
            state[slot] = value
        self.state = tuple(state)

    def _branch(self, condition: T, then: Callable[[], bool], otherwise: Callable[[], bool]) -> None:
        if isinstance(condition, int):
            (then if condition else otherwise)()
            return
        terms, before = self.terms, self.state
        terms.budget.spend(4 + len(before) // 16)
        ours = self.state if self.provided(condition, then) else None
        self.state = before
        theirs = self.state if self.provided(terms.not_(condition), otherwise) else None
        if ours and theirs:
            self.state = tuple([a if a is b else terms.if_(condition, a, b) for a, b in zip(ours, theirs, strict=True)])
        else:
            self.state = ours or theirs or before

    def _stored_value(self, node: ir.Store) -> Shape:
        """A piece of which the box has no copies is never in the set into which it is put. So the size just grows."""
        value, written = self.of(node.value), node.value
        while isinstance(written, ir.Check):
            written = written.value
        match written:
            case ir.Apply(op=ir.Op.PLUS, operands=(node.place, more)) if isinstance(value, shapes.Bag):
                if node.place.variable in self.layout.places_of_unique_pieces:
                    shown, _ = self.apart(lambda: [collection(self.of(each)) for each in (node.place, more)])
                    size = self.terms.sum(map(self.collections.size, shown or ()))
                    return replace(value, size=self.terms.narrow(size, 0, value.most)) if shown else value
        return value

    def _store(self, target: ir.Read, value: Shape) -> None:
        terms, own = self.terms, self.layout.places[target.variable]
        meant = shapes.cases(terms, self.key(target.indexes))
        places = [(own[key], is_meant) for key, is_meant in meant.items() if key in own]
        numbers = places[0][0].form.write(terms, value) if places else []
        self.write(
            (slot, terms.if_(is_meant, number, self.state[slot]))
            for place, is_meant in places
            for slot, number in zip(place.slots, numbers, strict=True)
        )

    def _reset(self, node: ir.Reset) -> None:
        terms = self.terms
        meant = shapes.cases(terms, self.key(node.indexes))
        self.write(
            (slot, terms.if_(meant.get(key[: len(node.indexes)], 0), number, self.state[slot]))
            for (key, place), first in zip(self.layout.places[node.variable].items(), node.variable.first, strict=True)
            for slot, number in zip(place.slots, place.form.encode(first), strict=True)
        )

    def _leave(self, control: Iterable[tuple[int, T]]) -> None:
        """Makes all that says where play stands blank, but for these slots."""
        self.write([*((slot, self.layout.slots[slot].low) for slot in self.layout.control), *control])

    def _filled(self, frame: Frame, phase: ir.PhaseHead, arguments: list[Shape]) -> list[tuple[int, T]]:
        filled: list[tuple[int, T]] = [(frame.phase, phase.number)]
        for parameter, argument in zip(phase.parameters, arguments, strict=True):
            place = frame.place(parameter)
            filled += zip(place.slots, place.form.write(self.terms, argument), strict=True)
        return filled

    def _moved(self, source: Frame, target: Frame) -> list[tuple[int, T]]:
        moved = [(target.phase, self.state[source.phase])]
        for key, place in source.places.items():
            moved += zip(target.places[key].slots, place.of(self.state), strict=True)
        return moved

    def _go(self, node: ir.Go) -> None:
        later = self.layout.later
        control = [(slot, self.state[slot]) for frame in later for slot in frame.slots] if node.keeps else []
        if node.then:
            control += self._filled(later[0], node.then.phase, [self.of(argument) for argument in node.then.arguments])
            control += [change for pair in itertools.pairwise(later) for change in self._moved(*pair)]
        target = node.target
        self._leave(control + self._filled(self.layout.now, target.phase, [self.of(a) for a in target.arguments]))

    def _resume(self, node: ir.Resume) -> None:
        frames = (self.layout.now, *self.layout.later)
        self.note(Fault(self.terms.equal(self.state[frames[1].phase], OVER) if frames[1:] else 1, node.span, False))
        self._leave([change for target, source in itertools.pairwise(frames) for change in self._moved(source, target)])
