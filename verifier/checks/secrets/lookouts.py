"""The places at which a secret may be given away, each as a `possible` that the author has not written.

So search, play and Z3 look for them, or rule them out, as they do for any other property.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from verifier.checks.secrets.asking import moves_in_doubt
from verifier.checks.secrets.flows import Clause, Flow, Origin, Place, StepFlows, negated
from verifier.errors import Span
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Property, PropertyKind, PropertyScope, Step, StepKind
from verifier.model.secrecy import sees


class Risk(enum.Enum):
    PLAIN_VIEW = enum.auto()
    """The step moves an argument from one secret to another, and does not hide it."""
    DECLINING = enum.auto()
    """The move may be one that changes nothing, where a secret has decided that the player is asked."""
    SHOWING = enum.auto()
    """The step shows a player what a claim says that they never see."""
    COPYING = enum.auto()
    """The step copies that into another secret, where it is not followed."""


class Lookout(Property):
    risk: Risk
    step: Step
    secret: ir.Variable | None
    """The one that the step writes, if that is part of the risk."""
    claim: Property | None


def with_lookouts(game: Game) -> Game:
    if not game.audiences:
        return game
    found = list(_Lookouts(game).all())
    named = (replace(each, name=f"{each.step.label} keeps its secrets ({at})") for at, each in enumerate(found, 1))
    return replace(game, properties=(*game.properties, *named)) if found else game


class _Lookouts:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._audiences = {audience.variable: audience for audience in game.audiences}

    def all(self) -> Iterator[Lookout]:
        for step in (step for phase in self._game.phases for step in phase.steps):
            flows = StepFlows(step)
            yield from self._in_plain_view(flows)
            for claim in self._game.properties:
                if claim.sight and (not claim.scopes or any(scope.phase is step.phase for scope in claim.scopes)):
                    yield from self._against(claim, flows)
        for step in moves_in_doubt(self._game):
            yield _lookout(Risk.DECLINING, step, _truth(step.span, True))

    # ---- From one secret to another

    def _in_plain_view(self, flows: StepFlows) -> Iterator[Lookout]:
        step, cases = flows.step, dict[ir.Variable, list[ir.Expr]]()
        for parameter in step.parameters:
            local = parameter.local
            stored = [flow for flow in flows.stored if local in flow.origins]
            sources = _places([*flows.chosen_from[local], *(f.target for f in flows.taken if local in f.origins)])
            if any(flow.is_public for flow in stored) or not sources:
                continue
            for target in _places(flow.target for flow in stored):
                if not (self._is_played(flows, local, sources, target) or self._is_covered(step, [*sources, target])):
                    cases.setdefault(target.variable, []).append(self._has_onlooker(flows, sources, target))
        for variable, conditions in cases.items():
            yield _lookout(Risk.PLAIN_VIEW, step, _logic("or", step.span, conditions), variable)

    def _is_played(self, flows: StepFlows, card: ir.Local, sources: Sequence[Place], target: Place) -> bool:
        """Whether it is meant to be seen, and is only put away afterwards. A pile may be a secret by need."""
        seen_by = self._audiences[target.variable].condition
        if isinstance(seen_by, ir.Const) and not seen_by.value:
            return bool(flows.step.seen_by) or ty.has_pile(target.variable.type) or flows.acts_in_the_open(card)
        is_passed = any(source.variable is target.variable for source in sources)
        return flows.step.kind is not StepKind.CHANCE and not is_passed and flows.acts_in_the_open(card)

    def _is_covered(self, step: Step, places: Sequence[Place]) -> bool:
        """The usual cases, which need no search: it is seen by nobody, or only by the mover or the owner of a place."""
        if step.seen_by is None or (isinstance(step.seen_by, ir.Const) and not step.seen_by.value):
            return step.seen_by is not None
        mover = _mover(step)
        allowed = [_form(mover, {})] if mover else []
        for place in places:
            audience, named = self._audiences[place.variable], dict[ir.Local, Hashable]()
            for clause in (clause for clause in place.context.clauses if isinstance(clause, ir.Bind)):
                named[clause.local] = _form(clause.value, named)
            if all(map(place.context.knows, (*place.read.indexes, audience.condition))):
                named |= zip(place.variable.indexes, [_form(each, named) for each in place.read.indexes], strict=True)
                match audience.condition:
                    case ir.Apply(op=ir.Op.MEMBER, operands=(ir.Get(local=audience.viewer), players)):
                        allowed.append(_form(players, named))
        return _form(step.seen_by, {}) in allowed

    def _has_onlooker(self, flows: StepFlows, sources: Sequence[Place], target: Place) -> ir.Expr:
        """That somebody sees the step, and neither the place that the value is from nor the one that it goes to."""
        step = flows.step
        span, player = step.span, self._audiences[target.variable].viewer.type
        local = ir.Local("onlooker", player)
        onlooker = ir.Get(span, player, local)
        parts = [negated(_is_mover(step, onlooker)), _is_shown(step, onlooker)]
        parts += [self._is_hidden(source, onlooker) for source in sources]
        if flows.written.isdisjoint(effects.reads(self._audiences[target.variable].condition)):
            parts.append(self._is_hidden(target, onlooker))
        else:  # The step changes who sees the target, so that is looked at once a play has been found.
            parts.append(_inside(target.context.clauses, _truth(span, True)))
        everyone = ir.Const(span, ty.CollectionType("set", player), tuple(range(1, self._game.players + 1)))
        return ir.Fold(span, ty.BOOL, "any", (ir.Over(span, local, everyone),), _logic("and", span, parts))

    def _is_hidden(self, place: Place, player: ir.Expr) -> ir.Expr:
        return _at(place, lambda key: negated(sees(self._audiences[place.variable], player, key)))

    # ---- What a claim says that a player never sees

    def _against(self, claim: Property, flows: StepFlows) -> Iterator[Lookout]:
        assert claim.sight
        step, (viewer, secret) = flows.step, claim.sight
        span, shown = step.span, list[ir.Expr]()

        def is_the_secret(place: Place) -> ir.Expr:
            return _at(place, lambda key: _logic("and", span, list(map(_equal, key, secret.indexes))))

        def own(found: Iterable[Origin | None]) -> list[Place]:
            return [place for place in _places(found) if place.variable is secret.variable]

        def leaves(origin: Origin) -> bool:
            return any(origin in flow.origins and own([flow.target]) for flow in flows.taken)

        sees_the_step = _logic("or", span, [_is_mover(step, viewer), _is_shown(step, viewer)])
        for local, sources in flows.chosen_from.items():
            places = own(flow.target for flow in flows.stored if local in flow.origins)
            places += [] if leaves(local) else own(sources)
            shown += [_logic("and", span, [sees_the_step, is_the_secret(place)]) for place in places]
        for flow in flows.stored:
            chosen = [
                place
                for local, sources in flows.chosen_from.items()
                if local in flow.origins and not leaves(local)
                for place in sources
            ]
            # An argument that goes into the secret is part of it, wherever else the step puts it too.
            arguments = flow.origins.intersection(flows.chosen_from)
            filled = [other.target for other in flows.stored if other is not flow and arguments & other.origins]
            for place in own([*(each for each in flow.origins if not leaves(each)), *chosen, *filled]):
                shown.append(_logic("and", span, [is_the_secret(place), self._sees_result(flow, viewer)]))
                if flow.target and not flow.is_public:
                    copied = _logic(
                        "and", span, [is_the_secret(place), _inside(flow.context.clauses, _truth(span, True))]
                    )
                    yield _lookout(Risk.COPYING, step, copied, flow.target.variable, claim)
        if shown:
            yield _lookout(Risk.SHOWING, step, _logic("or", span, shown), None, claim)

    def _sees_result(self, flow: Flow, viewer: ir.Expr) -> ir.Expr:
        if flow.target and not flow.is_public:
            audience = self._audiences[flow.target.variable]
            return _at(flow.target, lambda key: sees(audience, viewer, key))
        return _inside(flow.context.clauses, _truth(viewer.span, True))


def _lookout(
    risk: Risk, step: Step, condition: ir.Expr, secret: ir.Variable | None = None, claim: Property | None = None
) -> Lookout:
    arguments = [*step.phase.parameters, *step.locals]
    for scope in (scope for scope in claim.scopes if scope.phase is step.phase) if claim else ():
        assert claim
        for local, at in zip(claim.seen, scope.positions, strict=True):
            condition = ir.Let(
                step.span, ty.BOOL, local, ir.Get(step.span, arguments[at].type, arguments[at]), condition
            )
    # The engines hand a property its own copy of each argument.
    used, copies = effects.locals_read(condition), dict[int, ir.Local]()
    for at, argument in enumerate(arguments):
        if argument in used:
            copies[at] = ir.Local(argument.name, argument.type)
            condition = ir.Let(step.span, ty.BOOL, argument, ir.Get(step.span, argument.type, copies[at]), condition)
    parameters, cases = (claim.parameters, claim.cases) if claim else ((), ((),))
    scopes, seen = (PropertyScope(step.phase, step, tuple(copies)),), tuple(copies.values())
    notes = ir.Notes()
    return Lookout(
        PropertyKind.POSSIBLE,
        "",
        step.span,
        parameters,
        cases,
        scopes,
        seen,
        condition,
        notes,
        None,
        risk,
        step,
        secret,
        claim,
    )


def _places(found: Iterable[Origin | None]) -> list[Place]:
    """The secrets among them, in the order of the file."""
    secrets = [each for each in found if isinstance(each, Place) and each.variable.secret]
    return sorted(secrets, key=lambda place: (place.read.span.start, place.variable.name))


def _at(place: Place, condition: Callable[[Sequence[ir.Expr]], ir.Expr]) -> ir.Expr:
    """That the step gets to the place, and the condition holds of its indexes. One that is not known yet may be any."""
    clauses: list[Clause] = list(place.context.clauses)
    key: list[ir.Expr] = []
    for at, (index, declared) in enumerate(zip(place.read.indexes, place.variable.indexes, strict=True)):
        if place.context.knows(index):
            key.append(index)
            continue
        local, values = ir.Local(declared.name, declared.type), sorted({each[at] for each in place.variable.keys})
        clauses.append(
            ir.Over(index.span, local, ir.Const(index.span, ty.CollectionType("set", local.type), tuple(values)))
        )
        key.append(ir.Get(index.span, local.type, local))
    return _inside(clauses, condition(key))


def _inside(clauses: Sequence[Clause], condition: ir.Expr) -> ir.Expr:
    for clause in reversed(clauses):
        if isinstance(clause, ir.Over):
            condition = ir.Fold(clause.span, ty.BOOL, "any", (clause,), condition)
        elif not isinstance(clause, ir.Bind):
            condition = _logic("and", clause.span, [clause, condition])
        elif clause.local in effects.locals_read(condition):
            condition = ir.Let(clause.span, ty.BOOL, clause.local, clause.value, condition)
    return condition


def _form(expr: ir.Expr, named: Mapping[ir.Local, Hashable]) -> Hashable:
    """Equal for two expressions only if they name the same players. A set of one counts as that one."""
    match expr:
        case ir.Const(value=(value,)) | ir.Const(value=value):
            return ("constant", value)
        case ir.Get():
            return named.get(expr.local, expr.local)
        case ir.Check(value=inner) | ir.Apply(op=ir.Op.COLLECT, operands=(inner,)):
            return _form(inner, named)
        case ir.Read():
            return (expr.variable, *(_form(each, named) for each in expr.indexes))
        case ir.Call():
            return (expr.function, *(_form(each, named) for each in expr.arguments))
        case ir.Apply():
            return (expr.op, *(_form(each, named) for each in expr.operands))
    return expr


def _mover(step: Step) -> ir.Expr | None:
    return ir.Get(step.span, step.each.type, step.each) if step.each else step.by


def _is_mover(step: Step, player: ir.Expr) -> ir.Expr:
    mover = _mover(step)
    return _equal(player, mover) if mover else _truth(step.span, False)


def _is_shown(step: Step, player: ir.Expr) -> ir.Expr:
    """That the player sees the arguments of somebody else's step."""
    return (
        ir.Apply(step.span, ty.BOOL, ir.Op.MEMBER, (player, step.seen_by)) if step.seen_by else _truth(step.span, True)
    )


def _equal(a: ir.Expr, b: ir.Expr) -> ir.Expr:
    return ir.Apply(a.span, ty.BOOL, ir.Op.EQUAL, (a, b))


def _truth(span: Span, value: bool) -> ir.Expr:
    return ir.Const(span, ty.BOOL, value)


def _logic(op: Literal["and", "or"], span: Span, parts: Sequence[ir.Expr]) -> ir.Expr:
    if len(parts) < 2:
        return parts[0] if parts else _truth(span, op == "and")
    return ir.Logic(span, ty.BOOL, op, tuple(parts))
