"""What `choose by any` comes to. Everyone is asked, with or without a move, so that being asked betrays no hand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from verifier.model import ir, waiting
from verifier.model import types as ty
from verifier.model.choices import as_one_of_several
from verifier.model.game import Parameter, Step
from verifier.model.lowering.keeping import Keeping
from verifier.model.snippets import Snippets
from verifier.model.values import NONE


def expand(node: waiting.Ask, keeping: Keeping, owner: str) -> ir.Block:
    return _one_by_one(node) if node.race == "in order" else _all_at_once(node, keeping, owner)


def _one_by_one(node: waiting.Ask) -> ir.Block:
    label = object()
    moves = (replace(step, body=(*step.body, waiting.Skip(node.span, label))) for step in node.wait.steps)
    asking = waiting.wait(node.span, (*moves, node.passing), notes=node.wait.notes)
    rounds = ir.Loop(node.span, node.player, node.players, (waiting.Conceal(node.span, node.player, None), asking))
    return (waiting.Section(node.span, label, (rounds, *(node.wait.otherwise or ()))),)


def _all_at_once(node: waiting.Ask, keeping: Keeping, owner: str) -> ir.Block:
    """Each player's wish is noted. Then one of those who have one is first, and does as they wished."""
    assert node.first
    code, player, everyone = Snippets(node.span), node.player, Snippets(node.span).everyone(keeping.player)
    is_asked = code.test(ir.Op.MEMBER, code.get(player), node.players)
    wishes = {step: _Wish(step, player, keeping, owner) for step in node.wait.steps}
    noting = (replace(step, body=(wish.noted(),)) for step, wish in wishes.items())
    asking = [as_one_of_several(step, player, is_asked) for step in (*noting, node.passing)]

    other = ir.Local("other", player.type)
    keen = code.those("set", other, everyone, code.any_of(wish.is_made_by(other) for wish in wishes.values()))
    (who,) = node.first.parameters
    first = replace(node.first, parameters=(Parameter(who.local, keen),))
    settled = replace(first, body=(waiting.Change(node.span, player, code.get(who.local)),))
    alone = waiting.Change(node.span, player, code.the(keen))
    forgetting = tuple(ir.Reset(node.span, wish.variable, ()) for wish in wishes.values())
    doing: ir.Block = ()
    for step, wish in wishes.items():
        body = (*wish.recalled(), *forgetting, *step.body)
        doing = (code.branch(wish.is_made_by(player), body, doing),) if doing else body
    race = code.branch(code.size_is(ir.Op.EQUAL, keen, 1), (alone,), (waiting.wait(node.span, [settled]),))
    return (
        waiting.wait(node.span, asking, notes=node.wait.notes),
        code.branch(
            code.size_is(ir.Op.MORE, keen, 0),
            (race, waiting.Conceal(node.span, player, None), *doing),
            node.wait.otherwise or (),
        ),
    )


class _Wish:
    """The arguments with which each player wants to make one move. Whether they want to is open to all."""

    def __init__(self, step: Step, player: ir.Local, keeping: Keeping, owner: str) -> None:
        self._step, self._player, self._code = step, player, Snippets(step.span)
        bounded: Callable[[ir.Local], ty.Type] = keeping.type_of
        fields = tuple((each.local.name, bounded(each.local)) for each in step.parameters)
        self._type = ty.RecordType(step.name, fields) if fields else ty.BOOL
        hidden = step.seen_by is not None and bool(fields)
        self.variable = keeping.for_each_player(f"{step.name} in {owner}", step.span, ty.maybe(self._type), hidden)

    def noted(self) -> ir.Store:
        code, own = self._code, [each.local for each in self._step.parameters]
        value: ir.Expr = code.truth(True)
        if isinstance(self._type, ty.RecordType):
            pairs = zip(own, self._type.fields, strict=True)
            parts = tuple(ir.Check(code.span, type_, code.get(local), f"`{name}`") for local, (name, type_) in pairs)
            value = ir.Apply(code.span, self._type, ir.Op.RECORD, parts)
        return ir.Store(code.span, self._of(self._player), value, None)

    def is_made_by(self, player: ir.Local) -> ir.Expr:
        return self._code.test(ir.Op.UNEQUAL, self._of(player), self._code.const(NONE, self.variable.type))

    def recalled(self) -> list[ir.Statement]:
        code, step = self._code, self._step
        whole = ir.Check(code.span, self._type, self._of(self._player), f"`{step.name}`")
        fields = self._type.fields if isinstance(self._type, ty.RecordType) else ()
        binds: list[ir.Statement] = [
            ir.Bind(code.span, each.local, ir.Apply(code.span, type_, ir.Op.FIELD, (whole, code.const(at))))
            for at, (each, (_, type_)) in enumerate(zip(step.parameters, fields, strict=True))
        ]
        return binds + concealed(step)

    def _of(self, player: ir.Local) -> ir.Read:
        return self._code.read(self.variable, self._code.get(player))


def concealed(step: Step) -> list[ir.Statement]:
    """Says who sees the arguments of a step that hides them."""
    if step.seen_by is None:
        return []
    code, viewers = Snippets(step.span), step.seen_by
    assert isinstance(viewers.type, ty.CollectionType)
    if step.by:
        both = ty.CollectionType(viewers.type.kind, ty.join(viewers.type.item, step.by.type) or step.by.type)
        viewers = ir.Apply(step.span, both, ir.Op.PLUS, (viewers, code.listed(step.by)))
    return [waiting.Conceal(step.span, each.local, viewers) for each in step.parameters]
