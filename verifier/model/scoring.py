"""`end with highest ...`: who wins by amounts that are compared in order, and what a tie comes to."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Code, mistake
from verifier.model import ir, teams, waiting
from verifier.model import types as ty
from verifier.model.game import Parameter, StepKind
from verifier.model.operators import ordered
from verifier.model.scope import Scope, fit, type_error
from verifier.model.snippets import Snippets
from verifier.syntax import tree as t

WINNER = "winner"
"""The rule that a play names to pick one of those who are tied."""

_TIES = {"shared": ", and those who are still level share the win", "no winner": ", and if that is a tie, nobody does"}


def end(scope: Scope, node: t.EndRanked) -> ir.Statement:
    code, player = Snippets(node.span), scope.names.player
    each, source = _candidates(scope, node)
    inner = scope.having(each) if node.each else scope
    conditions = [inner.condition(node.condition)] if node.condition else []
    amounts = scope.names.all(node.criteria, lambda criterion: _amount(inner, node, each, criterion.amount))

    best = ir.Local("best", ty.CollectionType("set", each.type))
    body: list[ir.Statement] = [ir.Bind(node.span, best, code.those("set", each, source, *conditions))]
    body.append(
        code.branch(
            code.size_is(ir.Op.EQUAL, code.get(best), 0), [waiting.fail(node.span, "there is nobody who could win")]
        )
    )
    for criterion, amount in zip(node.criteria, amounts, strict=True):
        earlier, best = code.get(best), replace(best)
        extreme = ir.Local("extreme", amount.type)
        over = (ir.Over(node.span, each, earlier),)
        body.append(
            ir.Bind(
                node.span, extreme, ir.Fold(node.span, amount.type, "max" if criterion.highest else "min", over, amount)
            )
        )
        reaches = code.test(ir.Op.EQUAL, amount, code.get(extreme))
        body.append(ir.Bind(node.span, best, code.those("set", each, earlier, reaches)))

    def won_by(winners: ir.Expr) -> ir.End:
        return ir.End(node.span, winners if each.type == player else teams.members(scope, node.span, winners), True)

    ending: ir.Statement = won_by(code.get(best))
    if node.tie != "shared":
        tie: ir.Statement = ir.End(node.span, code.const((), ty.CollectionType("set", player)), False)
        if node.tie is None:
            one = ir.Local(each.name, each.type)
            shown_as = ("the tie goes to ", "Player " if each.type == player else "", code.get(one))
            picks = won_by(code.listed(code.get(one), "set"))
            rule = waiting.implied(
                node.span, StepKind.RULE, WINNER, [Parameter(one, code.get(best))], (picks,), shown_as=shown_as
            )
            tie = waiting.wait(node.span, [rule], kind=waiting.Tie)
        ending = code.branch(code.size_is(ir.Op.EQUAL, code.get(best), 1), [ending], (tie,))
    return ir.Branch(
        node.span, code.truth(True), (*body, ending), (), origin=_origin(node, each, source, conditions, amounts)
    )


def _candidates(scope: Scope, node: t.EndRanked) -> tuple[ir.Local, ir.Expr]:
    code, player, team = Snippets(node.span), scope.names.player, teams.team_type(scope)
    if node.each:
        source, collection = scope.collection(node.each.source)
        type_ = next((each for each in (player, team) if each and ty.join(collection.item, each)), None)
        if type_ is None:
            raise type_error(source, "a collection of players or teams")
        return scope.declare(node.each.name, type_), fit(source, ty.CollectionType(collection.kind, type_))
    first = node.criteria[0].amount
    if isinstance(team, ty.NamesType) and isinstance(first, t.Name) and teams.subject_of(scope, first) == team:
        return ir.Local("team", team), code.const(tuple(range(len(team.members))), ty.CollectionType("set", team))
    return ir.Local("player", player), code.everyone(player)


def _amount(scope: Scope, node: t.EndRanked, each: ir.Local, written: t.Expr) -> ir.Expr:
    if isinstance(written, t.Name) and (not node.each or teams.subject_of(scope, written)):
        return ordered(teams.for_one(scope, written, Snippets(written.span).get(each)))
    if not node.each:
        hint = "Give the bare name of a `def` or a `state`, as in `highest score`, or add `for p in Player` at the end."
        raise mistake(Code.MISSING, f"it is not said whose `{written.span.text}` counts", written.span, hint)
    return ordered(scope.infer(written))


def _origin(
    node: t.EndRanked, each: ir.Local, source: ir.Expr, conditions: list[ir.Expr], amounts: list[ir.Expr]
) -> ir.Origin:
    """Each amount is given as the highest or lowest of all, which the book can say."""
    among = (ir.Over(node.span, each, source), *conditions)
    arguments: dict[str, ir.Expr] = {}
    for at, (criterion, amount) in enumerate(zip(node.criteria, amounts, strict=True)):
        arguments[f"amount{at}"] = ir.Fold(node.span, amount.type, "max" if criterion.highest else "min", among, amount)
    first, *later = arguments
    breaks = "".join(f"; among those who are level, whoever has {{{name}}}" for name in later)
    return ir.Origin(
        arguments, f"the game ends, and whoever has {{{first}}} wins{breaks}{_TIES.get(node.tie or '', '')}", None
    )
