"""C that carries out statements, on the moment `s` in place. After a fault, that moment is of no use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from verifier.codegen import places
from verifier.codegen.expressions import STATE, Expressions
from verifier.codegen.forms import Part
from verifier.codegen.places import Address
from verifier.codegen.source import bit_pattern, literal
from verifier.codegen.values import Held, Known, Pile, Stored, kind_of
from verifier.errors import Span
from verifier.interpreter.frame import OVER
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import range_of
from verifier.model.values import count_values

FIRST = Address("first_moment")
"""The state before `start`."""
MOST_MARGINS = 128
"""As in c/model.h."""


class Statements(Expressions):
    def run(self, block: ir.Block) -> None:
        for statement in block:
            self._statement(statement)

    def _statement(self, node: ir.Statement) -> None:
        code, values = self.code, self.values
        assert not isinstance(node, ir.Pending)
        match node:
            case ir.Store():
                with code.temporary():
                    self._store(node)
            case ir.Reset():
                self._reset(node)
            case ir.Bind():
                self.bind(node.local, node.value)
            case ir.Branch():
                with code.block(f"if ({self.number(node.condition)})"):
                    self.run(node.then)
                with code.block("else"):
                    self.run(node.otherwise)
            case ir.Loop():
                with code.at(node.span):
                    self._loop(node)
            case ir.Do(action=action):
                if action not in self.unit.callees:
                    inner = Statements(self.unit)
                    parameters = inner.take(action.parameters)
                    inner.run(action.body)
                    inner.define(action, ["Word *s", *parameters])
                self.call(action, [self.of(argument) for argument in node.arguments])
            case ir.Go():
                self._go(node)
            case ir.Resume():
                self._resume(node)
            case ir.End():
                winners = values.kept(self.of(node.winners))
                code.fail_if(f"!{values.size(winners)}" if node.shared else "0", node.span)
                self._leave(OVER, [winners])
            case _:
                assert_never(node)

    def _loop(self, node: ir.Loop) -> None:
        """The items are worked out before the first round, which may change what they were made from."""
        items = ir.Local("items", node.source.type)
        self.bind(items, node.source)
        over = ir.Over(node.span, node.local, ir.Get(node.span, items.type, items))

        def body() -> None:
            with self.code.temporary():
                self.run(node.body)

        self.loop([over], body, short=self.unit.is_short([node.source], *node.body))

    # ---- Writing the state

    def _store(self, node: ir.Store) -> None:
        check = node.value if isinstance(node.value, ir.Check) else None
        match check.value if check else node.value:
            case ir.Apply(op=ir.Op.PLUS | ir.Op.MINUS | ir.Op.UNDER, operands=(whole, _)) as change if (
                whole is node.place
            ):
                draft = self.code.draft(lambda: self._change_in_place(node.place, change, check))
                if draft.result:
                    self.code.add(draft)
                    return
        value = self._checked(node.value)
        self.values.store(*self.place(node.place), value)

    def _checked(self, node: ir.Expr) -> Held:
        """A value that is about to be stored. Guided play is told how near a number came to the ends of its range."""
        value = self.values.kept(self.of(node))
        if isinstance(node, ir.Check) and isinstance(wanted := ty.certain(node.type), ty.IntType) and wanted.bounds:
            had, c = range_of(self.unit.bounds.of(node.value)), self.values.scalar(value)
            with self.code.when(f"{c} != NONE" if isinstance(node.type, ty.MaybeType) else "1"):
                if had[0] < wanted.bounds[0]:
                    self._note_margin(node.span, False, f"{c} - {literal(wanted.bounds[0])}")
                if had[1] > wanted.bounds[1]:
                    self._note_margin(node.span, True, f"{literal(wanted.bounds[1])} - {c}")
        return value

    def _note_margin(self, span: Span, upper: bool, margin: str) -> None:
        margins = self.unit.source.margins
        if self.unit.source.metered and ((span, upper) in margins or len(margins) < MOST_MARGINS):
            self.code.line(f"note_margin(h, {margins.setdefault((span, upper), len(margins))}, {margin});")

    def _change_in_place(self, place: ir.Read, change: ir.Apply, check: ir.Check | None) -> bool:
        """Adds to a collection or takes from it without making it anew, if its form allows. Says whether it did."""
        values, whole = self.values, self.of(place)
        assert isinstance(place.type, ty.CollectionType)
        target = whole
        if isinstance(whole, Pile):
            target = whole.under if change.op is ir.Op.UNDER else whole.shuffled
            if change.op is not ir.Op.UNDER and not isinstance(whole.under, Known):
                return False
        if not isinstance(target, Stored) or (kind_of(place.type) == "set" and place.type.limit is not None):
            return False
        appends = kind_of(target.type) == "list" and change.op is not ir.Op.MINUS
        if target.form.role != "counts" and not appends:
            return False
        items = values.kept(self.of(change.operands[1]))
        if change.op is ir.Op.MINUS:
            values.take_from(target, items, change.span)
            return True
        if check:
            size = None if target.is_counted_set else f"{values.size(whole)} + {values.size(items)}"
            values.require(items, replace(place.type, kind=kind_of(items.type) or "list"), check.span, size)
        values.append(target, items)
        if check and place.type.limit is not None:
            self._note_margin(check.span, True, f"{place.type.limit} - {values.size(whole)}")
        return True

    def _reset(self, node: ir.Reset) -> None:
        address, array = self.first_place(node.variable, [self.of(index) for index in node.indexes])
        if not node.indexes:
            places.copy(self.code, address, replace(address, base=FIRST.base), array.width)
            return
        count = 1
        for index in node.variable.indexes[len(node.indexes) :]:
            count *= count_values(index.type)
        with self.code.count_to(count) as at:
            place = address.item(array, at)
            places.copy(self.code, place, replace(place, base=FIRST.base), array.item.width)

    # ---- Where play stands

    def _arguments(self, target: ir.Target) -> list[Held]:
        return [self._checked(argument) for argument in target.arguments]

    def _go(self, node: ir.Go) -> None:
        later = self._arguments(node.then) if node.then else []
        arguments, frames = self._arguments(node.target), self.unit.layout.frames
        if node.keeps:
            self._clear([self.unit.layout.all_flags, *frames[0]])
            self._fill(frames[0], node.target.phase.number, arguments)
            return
        if node.then is None or len(frames) == 1:  # With one frame, no play comes here.
            self._leave(node.target.phase.number, arguments)
            return
        for at in range(len(frames) - 1, 1, -1):
            self._move(frames[at], frames[at - 1])
        self._clear([self.unit.layout.all_flags, *frames[0], *frames[1]])
        self._fill(frames[1], node.then.phase.number, later)
        self._fill(frames[0], node.target.phase.number, arguments)

    def _resume(self, node: ir.Resume) -> None:
        layout, frames = self.unit.layout, self.unit.layout.frames
        remembered = self.values.scalar(self.load(frames[1][0])) if layout.frames[1:] else str(OVER)
        self.code.fail_if(f"{remembered} == {OVER}", node.span)
        self._clear([layout.all_flags, *frames[0]])
        for at in range(1, len(frames)):
            self._move(frames[at - 1], frames[at])
        self._clear(frames[-1] if frames[1:] else ())

    def _leave(self, phase: int, arguments: Sequence[Held]) -> None:
        self._clear(self.unit.layout.control)
        self._fill(self.unit.layout.frames[0], phase, arguments)

    def _clear(self, parts: Sequence[Part]) -> None:
        self.code.costly = True
        for at, mask in enumerate(self.unit.layout.mask(parts)):
            if mask:
                self.code.line(f"s[{at}] &= ~{bit_pattern(mask)};")

    def _move(self, target: tuple[Part, Part], source: tuple[Part, Part]) -> None:
        for ours, theirs in zip(target, source, strict=True):
            places.copy(self.code, STATE + ours.offset, STATE + theirs.offset, theirs.form.width)

    def _fill(self, frame: tuple[Part, Part], phase: int, arguments: Sequence[Held]) -> None:
        self.values.fill(STATE + frame[0].offset, frame[0].form, Known(ty.INT, phase))
        for (offset, form), argument in zip(self.unit.layout.arguments[phase].parts, arguments, strict=True):
            self.values.fill(STATE + frame[1].offset + offset, form, argument)
