"""Teams: who is in which."""

from __future__ import annotations

from verifier.errors import Code, Span, mistake
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.scope import Scope, fit
from verifier.model.snippets import Snippets
from verifier.model.values import NONE
from verifier.syntax import tree as t


def team_function(scope: Scope, node: t.Teams) -> ir.Function:
    """From a player to their team."""
    names, code = scope.names, Snippets(node.span)
    team = names.values[node.name.text].get()
    if not isinstance(team, ty.NamesType) or not isinstance(node.type, t.NamesType):
        hint = f"Write `teams {node.name.text} = us | them`, and then `alternating` or `by` a name."
        raise mistake(Code.TYPE, "teams are a list of names", node.type.span, hint)
    player, seats = ir.Local("player", names.player), code.everyone(names.player).value
    body: ir.Expr
    if node.by:
        body = for_one(scope, node.by, code.get(player))
        body = fit(body, ty.maybe(team) if isinstance(body.type, ty.MaybeType) else team)
    elif len(seats) % len(team.members):
        message = f"{len(seats)} players cannot sit in {len(team.members)} alternating teams"
        hint = "Allow only numbers of players that divide evenly, or say who is in which team: `by` and a `def`."
        raise mistake(Code.SETTING, message, node.span, hint)
    else:
        in_seats = code.const(tuple((seat - 1) % len(team.members) for seat in seats), ty.CollectionType("list", team))
        body = ir.Apply(node.span, team, ir.Op.ITEM, (in_seats, code.get(player)))
    function = ir.Function("team_of", node.span, (player,), body, effects.reads(body), ir.Notes())
    names.code_sizes.add(function)
    return function


def subject_of(scope: Scope, name: t.Name) -> ty.Type | None:
    """The type of the one parameter of a `def`, or of the one index of a state."""
    found = scope.find(name)
    match None if found is None or name.text in scope.locals else scope.names.values[name.text].get(name.span):
        case ir.Function(parameters=(only,)) | ir.Variable(indexes=(only,)):
            return only.type
    return None


def for_one(scope: Scope, name: t.Name, subject: ir.Expr) -> ir.Expr:
    """`score(subject)` or `score[subject]`, of the bare name."""
    wanted = subject_of(scope, name)
    if wanted is None or ty.join(wanted, subject.type) is None:
        if name.text not in scope.names.values:
            scope.infer(name)
        hint = f"Name a `def` or a `state` with one value for each, as in `def {name.text}(p: {subject.type}) = ...`."
        raise mistake(Code.TYPE, f"`{name.text}` does not have a value for each `{subject.type}`", name.span, hint)
    match scope.names.values[name.text].get():
        case ir.Function() as function:
            return ir.Call(name.span, function.body.type, function, (fit(subject, wanted),))
        case variable:
            assert isinstance(variable, ir.Variable)
            return ir.Read(name.span, variable.type, variable, (fit(subject, wanted),))


def team_type(scope: Scope) -> ty.Type | None:
    """If the game has teams."""
    found = scope.names.teams[0].get() if scope.names.teams else None
    return found if isinstance(found, ty.NamesType) else None


def _function(scope: Scope, span: Span) -> ir.Function:
    if scope.names.teams is None:
        hint = "Add a line such as `teams Side = us | them alternating`."
        raise mistake(Code.MISSING, "this game has no teams", span, hint)
    return scope.names.teams[1].get(span)


def team(scope: Scope, node: t.Expr) -> ir.Expr:
    return scope.expect(node, ty.certain(_function(scope, node.span).body.type))


def team_of(scope: Scope, span: Span, player: ir.Expr) -> ir.Expr:
    function = _function(scope, span)
    return ir.Call(span, function.body.type, function, (player,))


def members(scope: Scope, span: Span, teams: ir.Expr) -> ir.Expr:
    """Of a team, or of a set of teams."""
    code, player = Snippets(span), ir.Local("player", scope.names.player)
    op = ir.Op.MEMBER if isinstance(teams.type, ty.CollectionType) else ir.Op.EQUAL
    belongs = code.test(op, team_of(scope, span, code.get(player)), teams)
    return code.those("set", player, code.everyone(scope.names.player), belongs)


def beside(scope: Scope, span: Span, player: ir.Expr, on_their_side: bool) -> ir.Expr:
    """A player's partners, or opponents. One who is in no team has no partner."""
    code, other = Snippets(span), ir.Local("other", scope.names.player)
    own = team_of(scope, span, player)
    together = code.test(ir.Op.EQUAL, team_of(scope, span, code.get(other)), own)
    if isinstance(own.type, ty.MaybeType):
        together = code.all_of((together, code.test(ir.Op.UNEQUAL, own, code.const(NONE, own.type))))
    is_another = code.test(ir.Op.UNEQUAL, code.get(other), player)
    side = together if on_their_side else code.negation(together)
    return code.those("set", other, code.everyone(scope.names.player), is_another, side)
