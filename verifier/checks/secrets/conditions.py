"""The pieces of a lookout's condition, which is worked out just before its step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from verifier.checks.secrets.origins import Clause, Context, Origin, Place
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Step

Key = Sequence[ir.Expr]


class Conditions:
    def __init__(self, step: Step) -> None:
        self._step, self._span = step, step.span
        self.mover = ir.Get(step.span, step.each.type, step.each) if step.each else step.by

    def truth(self, value: bool) -> ir.Expr:
        return ir.Const(self._span, ty.BOOL, value)

    def all_of(self, *parts: ir.Expr) -> ir.Expr:
        return ir.Logic(self._span, ty.BOOL, "and", parts) if parts[1:] else parts[0] if parts else self.truth(True)

    def any_of(self, *parts: ir.Expr) -> ir.Expr:
        return ir.Logic(self._span, ty.BOOL, "or", parts) if parts[1:] else parts[0] if parts else self.truth(False)

    def equal(self, a: ir.Expr, b: ir.Expr) -> ir.Expr:
        return ir.Apply(self._span, ty.BOOL, ir.Op.EQUAL, (a, b))

    def moves(self, player: ir.Expr) -> ir.Expr:
        return self.equal(player, self.mover) if self.mover else self.truth(False)

    def is_shown_to(self, player: ir.Expr) -> ir.Expr:
        """That the player sees the arguments, if the step is somebody else's."""
        seen_by = self._step.seen_by
        return ir.Apply(self._span, ty.BOOL, ir.Op.MEMBER, (player, seen_by)) if seen_by else self.truth(True)

    def gets_to(self, context: Context, within: Iterable[Context], and_then: ir.Expr | None = None) -> ir.Expr:
        return self._inside(_beyond(context, within), and_then or self.truth(True))

    def at(self, place: Place, condition: Callable[[Key], ir.Expr], within: Iterable[Context] = ()) -> ir.Expr:
        """That the step gets to the place, and the condition holds of its indexes. One not known yet may be any.

        If the result is to stand `within` other places, it speaks of the same round of each loop that it shares.
        """
        clauses, key = _beyond(place.context, within), list[ir.Expr]()
        for at, (index, declared) in enumerate(zip(place.read.indexes, place.variable.indexes, strict=False)):
            if place.context.knows(index):
                key.append(index)
                continue
            local, values = ir.Local(declared.name, declared.type), sorted({each[at] for each in place.variable.keys})
            every = ir.Const(index.span, ty.CollectionType("set", local.type), tuple(values))
            clauses.append(ir.Over(index.span, local, every))
            key.append(ir.Get(index.span, local.type, local))
        return self._inside(clauses, condition(key))

    def _inside(self, clauses: Sequence[Clause], condition: ir.Expr) -> ir.Expr:
        for clause in reversed(clauses):
            if isinstance(clause, ir.Over):
                condition = ir.Fold(clause.span, ty.BOOL, "any", (clause,), condition)
            elif not isinstance(clause, ir.Bind):
                condition = self.all_of(clause, condition)
            elif clause.local in effects.locals_read(condition):
                condition = ir.Let(clause.span, ty.BOOL, clause.local, clause.value, condition)
        return condition


def _beyond(context: Context, within: Iterable[Context]) -> list[Clause]:
    shared = {clause for outer in within for clause in outer.clauses}
    return [clause for clause in context.clauses if clause not in shared]


def secrets_among(found: Iterable[Origin | None]) -> list[Place]:
    """In the order of the file."""
    secrets = [each for each in found if isinstance(each, Place) and each.variable.secret]
    return sorted(secrets, key=lambda place: (place.read.span.start, place.variable.name, place.context.statement))
