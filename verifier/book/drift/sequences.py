"""What a body that waits means, as a term.

Anything can happen while it waits, so its order always counts. Only each stretch of plain statements is run on symbols.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verifier.book.drift.terms import Term, either, term, unordered
from verifier.model import effects, ir, waiting
from verifier.model.game import Game, Step

if TYPE_CHECKING:
    from verifier.book.drift.meaning import Context, Meaning


class Sequences:
    def __init__(self, game: Game, meaning: Meaning, empty: Context) -> None:
        self._game, self._meaning, self._empty = game, meaning, empty
        self._procedures = {each.head: each for each in game.procedures}
        self._known: dict[tuple[ir.ProcedureHead, ...], Term] = {}
        self._under_way: list[ir.ProcedureHead] = []

    def procedure(self, head: ir.ProcedureHead) -> Term:
        """With the rules that hook on to it. Where it does itself, it is known by how far back that call lies."""
        if head in self._under_way:
            return term("again", self._under_way[::-1].index(head))
        self._under_way.append(head)
        if (key := tuple(self._under_way)) not in self._known:
            own, context = self._procedures[head], self._empty.binding(*head.parameters)
            hooks = unordered("rules", (term(hook.time, self.step(hook.rule, context)) for hook in own.hooks))
            chooser = own.ordered_by and self._meaning.expr(own.ordered_by, context)
            depth = (head.depth, head.depth_is_open)
            self._known[key] = term("procedure", self.block(own.body, context), hooks, chooser, depth)
        self._under_way.pop()
        return self._known[key]

    def step(self, step: Step, outer: Context | None = None) -> Term:
        """One in a body or for an event. By itself, it takes the names around it in the order in which it uses them."""
        code = (step.head, step.seen_by, step.body)
        context = (outer or self._empty.binding(*_names_used(code, step))).binding(*step.locals)
        others = (
            term("first" if each.first.span == step.span else "second", each.only_precedes, self._rival(other))
            for each in self._game.precedences
            for one, other in ((each.first, each.second), (each.second, each.first))
            if one.span == step.span
        )
        flags = (step.kind.value, step.once, step.otherwise, bool(step.each))
        parts = (part and self._meaning.expr(part, context) for part in (*step.head, step.seen_by))
        return term("step", flags, *parts, unordered("beside", others), self.block(step.body, context))

    def _rival(self, step: Step) -> Term:
        """Where it applies."""
        context = self._empty.binding(*_names_used(step.head, step), *step.locals)
        return term("head", *(part and self._meaning.expr(part, context) for part in step.head))

    def block(self, block: ir.Block, context: Context) -> Term:
        return term("in order", *self._stretches(block, context))

    def _stretches(self, block: ir.Block, context: Context) -> Iterator[Term]:
        plain: list[ir.Statement] = []
        for node in _without_wrappers(block):
            if not isinstance(node, ir.Bind) and not waiting.is_pending(node) and not any(effects.exits((node,))):
                plain.append(node)
                continue
            yield from [self._meaning.effect_of(tuple(plain), context)] if plain else []
            plain = []
            yield self._statement(node, context)
            own = [local for step in node.steps for local in step.locals] if isinstance(node, waiting.Wait) else []
            context = context.binding(*own, *ir.locals_left(node))
        yield from [self._meaning.effect_of(tuple(plain), context)] if plain else []

    def _statement(self, node: ir.Statement, context: Context) -> Term:
        def of(expr: ir.Expr | None) -> Term | None:
            return self._meaning.expr(expr, context) if expr else None

        match node:
            case ir.Bind():
                return term("let", of(node.value))
            case ir.Branch():
                then, otherwise = (self.block(side, context) for side in (node.then, node.otherwise))
                return either(self._meaning.expr(node.condition, context), then, otherwise)
            case ir.Loop():
                body = self.block(node.body, context.binding(node.local))
                return term("for", of(node.source), self._meaning.order(node.local.type), body)
            case ir.Do(action=action) if action.is_pending:
                body = self.block(action.body, self._empty.binding(*action.parameters))
                return term("do", body, *map(of, node.arguments))
            case waiting.Run():
                return term("do", self.procedure(node.procedure), *map(of, node.arguments))
            case waiting.Wait():
                steps = unordered("steps", (self.step(each, context) for each in node.steps))
                return term("wait", steps, None if node.otherwise is None else self.block(node.otherwise, context))
            case waiting.Ask():
                return term(
                    "ask", node.race, of(node.players), self._statement(node.wait, context.binding(node.player))
                )
            case waiting.While():
                return term("while", of(node.condition), self.block(node.body, context))
            case waiting.Change():
                return term("change", context.locals[node.local](context.depth), of(node.value))
            case waiting.Conceal():
                return term("conceal", context.locals[node.local](context.depth), of(node.seen_by))
            case waiting.Return():
                return term("return", of(node.value))
            case waiting.Section():
                return term("section", self.block(node.body, context))
            case waiting.Skip():
                return term("skip")
        return self._meaning.effect_of((node,), context)


def _without_wrappers(block: ir.Block) -> Iterator[ir.Statement]:
    for node in block:
        yield from _without_wrappers(node.body) if isinstance(node, waiting.Written) else (node,)


def _names_used(code: object, step: Step) -> list[ir.Local]:
    uses = (node for node in ir.walk(code) if isinstance(node, ir.Get | waiting.Change | waiting.Conceal))
    return list(dict.fromkeys(node.local for node in uses if node.local not in step.locals))
