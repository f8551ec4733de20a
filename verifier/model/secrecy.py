"""Who sees what. Refuses a step that gives its secret away, by `go` or through a `state`.

What a `state` holds is known to all, even if it is a face-down pile. So whoever counts its cards knows what a hidden
draw took, and a `leak` of that would go unfound.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Code, mistake
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Audience, Step
from verifier.model.scope import Scope, fit, list_of, type_error
from verifier.syntax import tree as t


def players_in(scope: Scope, node: t.Expr) -> ir.Expr:
    """What follows `seen by`, as a collection: one player, who may be `none`, or a collection of them."""
    player = scope.names.player
    expr = scope.infer(node)
    if isinstance(ty.certain(expr.type), ty.CollectionType):
        expr = scope.collection(node)[0]
    else:
        expr = list_of(fit(expr, ty.maybe(player)), node.span)
    assert isinstance(expr.type, ty.CollectionType)
    if ty.join(expr.type.item, player) is None:
        raise type_error(expr, "a player or a collection of players")
    return expr


def sees(audience: Audience, player: ir.Expr, indexes: Sequence[ir.Expr]) -> ir.Expr:
    """The condition under which the player sees that place of the secret."""
    condition = audience.condition
    for local, value in zip((audience.viewer, *audience.variable.indexes), (player, *indexes), strict=True):
        condition = ir.Let(value.span, ty.BOOL, local, value, condition)
    return condition


def check_nothing_shows(step: Step, draws: Sequence[ir.Store]) -> None:
    _check_stock(step, draws)
    for go in (statement for statement in step.body if isinstance(statement, ir.Go) and not statement.keeps):
        passed = {_plain(each) for target in (go.target, go.then) if target for each in target.arguments}
        if step.seen_by and step.parameters and passed >= {parameter.local for parameter in step.parameters}:
            message = f"`{step.name}` hides its arguments, but all see what `go` passes on"
            raise mistake(Code.MISPLACED, message, go.span, "Keep them in a `secret`, or drop the `seen by`.")


def _plain(expr: ir.Expr) -> ir.Local | None:
    return _plain(expr.value) if isinstance(expr, ir.Check) else expr.local if isinstance(expr, ir.Get) else None


def _check_stock(step: Step, draws: Sequence[ir.Store]) -> None:
    accesses = effects.accesses(step.body)
    touched = {access.variable for access in accesses} | effects.reads(step.head)
    kept = step.phase.within.hidden if step.phase.within else ()
    secrets = [each for each in touched if isinstance(each, ir.Variable) and each.secret]
    secret = min((each.name for each in secrets if not each.internal or each in kept), default=None)
    hidden = step.seen_by is not None and bool(step.parameters)
    if not hidden and not secret:
        return
    changed = [access.variable for access in accesses if access.mode != "read" and ty.has_pile(access.variable.type)]
    changed += [draw.place.variable for draw in draws if hidden]
    for variable in (variable for variable in changed if not variable.secret):
        how = "in secret" if hidden else f"and uses the secret `{secret}`"
        message = f"everyone knows what `{variable.name}` holds, but `{step.name}` changes it {how}"
        hint = f"What goes in or out would give the secret away. Write `secret {variable.name}`: its size stays public."
        raise mistake(Code.MISPLACED, message, variable.span, hint, step.span)
