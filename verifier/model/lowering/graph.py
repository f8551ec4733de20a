"""A body that waits, as a graph of the points that play can come to.

A procedure is written out wherever it is done, so the graph needs no stack. Two places that do one procedure and go on
at the same point share it, which also makes a loop of a procedure that does itself as its last act.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar, cast

from verifier import limits
from verifier.errors import Code, Span, mistake
from verifier.model import ir, waiting
from verifier.model import types as ty
from verifier.model.bounds import item_of, numbers
from verifier.model.game import Procedure, Step, StepKind
from verifier.model.lowering import reactions
from verifier.model.lowering.events import EventExpansion, Order, deciding
from verifier.model.lowering.keeping import Keeping
from verifier.model.scope import convert
from verifier.model.snippets import Snippets, rewritten

T = TypeVar("T")
Callee = ir.ProcedureHead | ir.Action


class Owner(NamedTuple):
    """What a point belongs to, as the author sees it."""

    name: str
    """For the phases that are made of it: `lose`, `turn.play` or `start`."""
    home: str
    """What stands before the dot in the labels of its steps."""
    parameters: tuple[ir.Local, ...]


@dataclass(eq=False)
class Point:
    span: Span
    owner: Owner
    after: list[Point] = field(default_factory=list)


@dataclass(eq=False)
class Act(Point):
    """Plain statements. With no point `after` it, the last of them has left the body."""

    statements: ir.Block = ()


@dataclass(eq=False)
class Assign(Point):
    """All the values are worked out before any local changes."""

    values: dict[ir.Local, ir.Expr] = field(default_factory=dict)
    only_if_needed: dict[ir.Local, ir.Expr] = field(default_factory=dict)
    is_call: bool = False
    """Whether the locals are the parameters of a procedure, which begins after it."""


@dataclass(eq=False)
class Viewers(Point):
    """Says who sees a local. None is everyone."""

    local: ir.Local | None = None
    players: ir.Expr | None = None


@dataclass(eq=False)
class Fork(Point):
    """The first point `after` it is for a condition that holds."""

    condition: ir.Expr | None = None


@dataclass(eq=False)
class Decided(Point):
    """Where the body of one of several rules begins. It does for the `sorting` of their wait what a fork does."""


@dataclass(eq=False)
class Waiting(Point):
    """It has a point `after` it for each step or, if all pick at once, one for all."""

    steps: tuple[Step, ...] = ()
    notes: ir.Notes = field(default_factory=ir.Notes)
    passes: bool = False
    """Whether it holds only rules, so that nobody sees play stand there."""
    sorting: Fork | None = None
    """Which of several rules happens, as a fork with a way for each. No point leads to it, and it is never run."""

    @property
    def is_simultaneous(self) -> bool:
        return any(step.each for step in self.steps)


def is_a_stop(point: Point) -> bool:
    """Whether a player or chance may be asked there, so that all see where play stands."""
    return isinstance(point, Waiting) and not point.passes


@dataclass(frozen=True)
class Context:
    """Where some statements stand."""

    owner: Owner
    back: Point
    """Where `return` leads."""
    on_leaving: ir.Block = ()
    """What goes before any `go`, `resume` or `end`."""
    under_way: tuple[Callee | Span, ...] = ()
    """The procedures that have not returned yet, and the spans of the replacements among them, outermost first."""
    result: ir.Local | None = None
    sections: Mapping[object, Point] = field(default_factory=dict)


class Graph:
    def __init__(self, procedures: Iterable[Procedure], order: Order, keeping: Keeping) -> None:
        self.waits: list[Waiting] = []
        self.done: set[Callee] = set()
        self._order, self._keeping = order, keeping
        self._procedures = {procedure.head: procedure for procedure in procedures}
        self._entries: dict[Hashable, Point] = {}
        self._copies: dict[tuple[Callee, int], dict[ir.Local, ir.Local]] = {}
        self._bodies: dict[Hashable, ir.Block] = {}
        self._later: list[Callable[[], None]] = []
        self._statements = 0
        for procedure in self._procedures.values():
            keeping.learn(procedure.body)
            for hook in procedure.hooks:
                keeping.learn(hook.rule.body, [hook.rule])

    def add(self, body: ir.Block, context: Context) -> Point:
        """The point at which a body begins."""
        self._keeping.learn(body)
        entry = self._block(body, context.back, context)
        while self._later:
            self._later.pop()()
        return entry

    # ---- Statements

    def _block(self, block: ir.Block, after: Point, context: Context) -> Point:
        for statement in reversed(block):
            self._statements += 1
            if self._statements > limits.WRITTEN_OUT or len(self.waits) > limits.WAITS:
                raise _too_large(statement.span)
            after = self._statement(statement, after, context)
        return after

    def _statement(self, node: ir.Statement, after: Point, context: Context) -> Point:
        span, owner = node.span, context.owner
        match node:
            case ir.Bind() | waiting.Change():
                return self._value(node.local, node.value, after, context)
            case _ if not any(map(_steers, ir.walk(node))):
                return Act(span, owner, [after], (node,))
            case ir.Go() | ir.Resume() | ir.End():
                return Act(span, owner, [], (*context.on_leaving, node))
            case ir.Branch():
                then, otherwise = (self._block(side, after, context) for side in (node.then, node.otherwise))
                return self._fork(node.condition, then, otherwise, context)
            case ir.Loop():
                return self._loop(node, after, context)
            case waiting.While():
                top = Act(span, owner)
                top.after.append(self._fork(node.condition, self._block(node.body, top, context), after, context))
                return top
            case ir.Do():
                return self._call(node.action, node.arguments, span, None, after, context)
            case waiting.Run():
                return self._call(node.procedure, node.arguments, span, None, after, context)
            case waiting.Return(value=value):
                back = context.sections.get(waiting.Return, context.back)
                return self._value(context.result, value, back, context) if value else back
            case waiting.Wait():
                return self._wait(node, after, context)
            case waiting.Ask():
                if node not in self._bodies:
                    self._bodies[node] = reactions.expand(node, self._keeping, owner.name)
                return self._block(self._bodies[node], after, context)
            case waiting.Conceal():
                return Viewers(span, owner, [after], node.local, node.seen_by)
            case waiting.Written():
                return self._block(node.body, after, context)
            case waiting.Section():
                return self._block(node.body, after, replace(context, sections={**context.sections, node.label: after}))
            case waiting.Skip():
                return context.sections[node.label]
        assert isinstance(node, waiting.Hooked)
        own = Owner(f"{owner.name}.{node.rule.name}", node.rule.name, owner.parameters)
        under_way = (*context.under_way, node.rule.span) if node.replaces else context.under_way
        return self._block(node.body, after, replace(context, owner=own, under_way=under_way))

    def _value(self, local: ir.Local | None, value: ir.Expr, after: Point, context: Context) -> Point:
        """Works out a value that may be what a procedure returns."""
        code, outcome = Snippets(value.span), cast(object, value)
        if isinstance(outcome, waiting.Outcome):
            return self._call(outcome.procedure, outcome.arguments, outcome.span, local, after, context)
        local = local or ir.Local("result", value.type)
        if not any(isinstance(node, waiting.Outcome) for node in ir.walk(value)):
            return Assign(value.span, context.owner, [after], {local: value})
        if isinstance(value, ir.Check):
            unchecked = ir.Local(local.name, value.value.type)
            checked = self._value(local, replace(value, value=code.get(unchecked)), after, context)
            return self._value(unchecked, value.value, checked, context)
        if isinstance(value, ir.Apply) and value.op is ir.Op.CONVERT:
            given = ir.Local(local.name, value.operands[0].type)
            converted = self._value(local, replace(value, operands=(code.get(given),)), after, context)
            return self._value(given, value.operands[0], converted, context)
        assert value.type == ty.BOOL
        yes, no = (self._value(local, code.truth(holds), after, context) for holds in (True, False))
        return self._fork(value, yes, no, context)

    def _fork(self, condition: ir.Expr, then: Point, otherwise: Point, context: Context) -> Point:
        if isinstance(condition, ir.Const):
            return then if condition.value else otherwise
        if not any(isinstance(node, waiting.Outcome) for node in ir.walk(condition)):
            return Fork(condition.span, context.owner, [then, otherwise], condition)
        if isinstance(condition, ir.Apply):
            return self._fork(condition.operands[0], otherwise, then, context)
        if isinstance(condition, ir.Logic):
            for part in reversed(condition.operands):
                first = self._fork(part, then, otherwise, context)
                then, otherwise = (first, otherwise) if condition.op == "and" else (then, first)
            return first
        holds = ir.Local("holds", ty.BOOL)
        return self._value(
            holds, condition, self._fork(Snippets(condition.span).get(holds), then, otherwise, context), context
        )

    def _wait(self, node: waiting.Wait, after: Point, context: Context) -> Point:
        point = Waiting(node.span, context.owner, [], node.steps, node.notes)
        self.waits.append(point)
        if point.is_simultaneous:
            onward = Waiting(node.span, context.owner, [after], (unnamed_rule(node.span),))
            self.waits.append(onward)
            point.after.append(onward)
            return point
        if node.otherwise is not None:
            point.steps += (replace(unnamed_rule(node.span, node.otherwise), otherwise=True),)
        point.after += [self._block((*reactions.concealed(step), *step.body), after, context) for step in point.steps]
        rules = [at for at, step in enumerate(point.steps) if step.kind is StepKind.RULE]
        point.passes = len(rules) == len(point.steps)
        if len(rules) > 1:
            for at in rules:
                point.after[at] = Decided(node.span, context.owner, [point.after[at]])
            condition = deciding(node.span, point.steps, self._order)
            point.sorting = Fork(node.span, context.owner, [point.after[at] for at in rules], condition)
        return point

    # ---- Loops

    def _loop(self, node: ir.Loop, after: Point, context: Context) -> Point:
        """Numbers in a row need only a counter, and so do constants. Any other items are kept in a list."""
        code, source = Snippets(node.span), node.source
        match source:
            case ir.Apply(op=ir.Op.RANGE, operands=(low, high)):
                return self._counting(node, low, high, after, context)
            case ir.Const(value=items):
                position = ir.Local("round", numbers(1, max(len(items), 1)))
                in_order = code.const(items, ty.CollectionType("list", node.local.type))
                item = ir.Apply(node.span, node.local.type, ir.Op.ITEM, (in_order, code.get(position)))
                by_position = replace(node, local=position, body=(ir.Bind(node.span, node.local, item), *node.body))
                return self._counting(by_position, code.const(1), code.const(len(items)), after, context)
        items = convert(source, "list")
        rest = ir.Local("still_to_come", self._keeping.bounds_of(items))
        item = ir.Apply(node.span, item_of(rest.type), ir.Op.ITEM, (code.get(rest), code.const(1)))
        taking = waiting.Change(node.span, rest, code.with_item(ir.Op.MINUS, code.get(rest), item))
        rounds = (ir.Bind(node.span, node.local, item), taking, *node.body)
        looping = waiting.While(node.span, code.size_is(ir.Op.MORE, code.get(rest), 0), rounds)
        return self._block((ir.Bind(node.span, rest, items), looping), after, context)

    def _counting(self, node: ir.Loop, low: ir.Expr, high: ir.Expr, after: Point, context: Context) -> Point:
        code, owner, counter = Snippets(node.span), context.owner, node.local
        top = Act(node.span, owner)
        last = high if isinstance(high, ir.Const) else code.get(ir.Local("last", self._keeping.bounds_of(high)))
        more = Assign(node.span, owner, [top], {counter: code.number(ir.Op.ADD, code.get(counter), code.const(1))})
        again = Fork(node.span, owner, [more, after], code.test(ir.Op.LESS, code.get(counter), last))
        top.after.append(self._block(node.body, again, context))
        first = Assign(
            node.span, owner, [top], {counter: low} | ({last.local: high} if isinstance(last, ir.Get) else {})
        )
        if isinstance(low, ir.Const) and isinstance(high, ir.Const):
            return first if low.value <= high.value else after
        return Fork(node.span, owner, [first, after], code.test(ir.Op.AT_MOST, low, high))

    # ---- Procedures

    def _call(
        self,
        callee: Callee,
        arguments: tuple[ir.Expr, ...],
        span: Span,
        result: ir.Local | None,
        after: Point,
        context: Context,
    ) -> Point:
        under_way = context.under_way
        if after is context.back and under_way and _may_be_forgotten(under_way[-1]):
            under_way = under_way[:-1]
        depth = under_way.count(callee)
        if isinstance(callee, ir.ProcedureHead) and callee.depth is not None and depth >= callee.depth:
            message = f"`{callee.name}` would go more than {callee.depth} deep"
            return Act(span, context.owner, [], (waiting.fail(span, message, callee.depth_is_open),))
        if depth:
            _check_circle(callee, under_way, span)
        self.done.add(callee)
        parameters = self._at_depth(callee.parameters, callee, depth)
        key = (callee, after, result, under_way, context.on_leaving, isinstance(callee, ir.Action) and context.owner)
        if key not in self._entries:
            own = (
                context.owner
                if isinstance(callee, ir.Action)
                else Owner(callee.name, callee.home or callee.name, parameters)
            )
            entry = self._entries[key] = Act(callee.span, own)
            inner = Context(own, after, context.on_leaving, (*under_way, callee), result)
            body = self._body(callee, depth, frozenset(each for each in under_way if isinstance(each, Span)))
            self._later.append(lambda: entry.after.append(self._block(body, after, inner)))
        values = dict(zip(parameters, arguments, strict=True))
        return Assign(span, context.owner, [self._entries[key]], values, is_call=True)

    def _body(self, callee: Callee, depth: int, replacing: frozenset[Span]) -> ir.Block:
        if (key := (callee, depth, replacing)) not in self._bodies:
            body = callee.body if isinstance(callee, ir.Action) else self._procedures[callee].body
            if isinstance(callee, ir.ProcedureHead) and (event := self._procedures[callee]).hooks:
                itself = waiting.Section(callee.span, waiting.Return, body)  # `return` skips none of its rules.
                body = EventExpansion(event, self._order, self._keeping.type_of).around(itself, replacing)
            self._bodies[key] = self._at_depth(body, callee, depth)
            self._keeping.learn(self._bodies[key])
        return self._bodies[key]

    def _at_depth(self, code: T, callee: Callee, depth: int) -> T:
        """A procedure that is under way twice has its locals twice."""
        if not depth:
            return code
        copies = self._copies.setdefault((callee, depth), {})

        def copy_of(local: ir.Local) -> ir.Local:
            return copies.setdefault(local, replace(local))

        return rewritten(code, lambda use: replace(use, local=copy_of(use.local)), copy_of)


def unnamed_rule(span: Span, body: ir.Block = ()) -> Step:
    """Play passes through it without a word. A finding calls it by the author's line, which no play can name."""
    text = " ".join(span.text.split())
    return waiting.implied(span, StepKind.RULE, text if " " in text else f"{text}:", body=body)


def _steers(node: ir.Node) -> bool:
    if isinstance(node, ir.Do):
        return node.action.leaves or node.action.is_pending
    return isinstance(node, ir.Pending | ir.Exit)


def _may_be_forgotten(caller: Callee | Span) -> bool:
    """Whether a procedure can make way for its last act. One whose depth is counted cannot."""
    return isinstance(caller, ir.Action) or (
        isinstance(caller, ir.ProcedureHead) and caller.depth is None and not caller.is_event
    )


def _check_circle(callee: Callee, under_way: tuple[Callee | Span, ...], span: Span) -> None:
    circle = under_way[len(under_way) - 1 - under_way[::-1].index(callee) :]
    if any(isinstance(each, Span) or (isinstance(each, ir.ProcedureHead) and each.depth) for each in circle):
        return
    hint = f"Say how deep that can go, at the end of its first line: `{callee.span.text} up to 3 deep:`."
    if isinstance(callee, ir.ProcedureHead) and "." in callee.name:
        hint = "Let it go through a procedure that says how deep: `procedure twice(p: Player) up to 3 deep:`."
    raise mistake(Code.CYCLE, f"`{callee.name}` can come to do itself", span, hint, callee.span)


def _too_large(span: Span) -> Exception:
    hint = (
        f"Each is written out wherever it is done. Together they may wait at {limits.WAITS:,} places, and have "
        f"{limits.WRITTEN_OUT:,} statements. Make them less deep, or do them from fewer places."
    )
    return mistake(Code.LIMIT, "the procedures of this game are too large", span, hint)
