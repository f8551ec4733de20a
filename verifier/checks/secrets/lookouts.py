"""The places at which a secret may be given away, each as a `possible` that the author has not written.

So search, play and Z3 look for them, or rule them out, as they do for any other property.
"""

from __future__ import annotations

import enum
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from verifier.checks.secrets.asking import MoveInDoubt, moves_in_doubt
from verifier.checks.secrets.conditions import Conditions
from verifier.checks.secrets.flows import StepFlows, body_of, written_by
from verifier.checks.secrets.plain_view import PlainView
from verifier.checks.secrets.showing import Showing
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Property, PropertyKind, PropertyScope, Step, StepKind


class Risk(enum.Enum):
    PLAIN_VIEW = enum.auto()
    """The step moves an argument from one secret to another, and does not hide it."""
    PLAIN_VIEW_IF_PLAYED = enum.auto()
    """The same, if playing the step bears it out."""
    DECLINING = enum.auto()
    """The move may be one that changes nothing, where a secret has decided that the player is asked."""
    SHOWING = enum.auto()
    """The step shows a player what a claim says that they never see."""
    COPYING = enum.auto()
    """The step copies that into another secret, where it is not followed."""
    NOT_FOLLOWED = enum.auto()
    """Whether the step gives a secret away depends on what it writes first, or on what happens while it waits."""


class Lookout(Property):
    risk: Risk
    step: Step
    secret: ir.Variable | None
    """The one that the step writes, if that is part of the risk."""
    claim: Property | None
    onlookers: ir.Expr | None
    """For a step in plain view, the set of the players who should not see it."""
    asked: MoveInDoubt | None = None
    """For a move that may decline, what decides that it is offered."""


def with_lookouts(game: Game) -> Game:
    if not (game.audiences or any(step.seen_by for phase in game.phases for step in phase.steps)):
        return game
    game = replace(game, properties=tuple(_also_while_waiting(game, each) for each in game.properties))
    found = list(_Lookouts(game).all())
    named = (replace(each, name=f"{each.step.label} keeps its secrets ({at})") for at, each in enumerate(found, 1))
    return replace(game, properties=(*game.properties, *named)) if found else game


def _also_while_waiting(game: Game, claim: Property) -> Property:
    """A `sees` holds until the steps of its phases are finished. One that uses their arguments gets a lookout there."""
    if not (claim.sight and claim.scopes) or claim.seen:
        return claim
    return replace(
        claim, scopes=tuple(PropertyScope(each, None, ()) for each in dict.fromkeys(_phases_of(game, claim)))
    )


def _phases_of(game: Game, claim: Property) -> list[ir.PhaseHead]:
    """Those after its `in`, and the places where the steps of such a phase wait."""
    if not claim.scopes:
        return [phase.head for phase in game.phases]
    found = [scope.phase for scope in claim.scopes if not scope.phase.within]
    for head in found:
        for step in game.phases[head.number].steps:
            found += [each for each in dict.fromkeys(_waits_at(game, step)) if each not in found]
    return found + [scope.phase for scope in claim.scopes]


def _waits_at(game: Game, step: Step) -> list[ir.PhaseHead]:
    ways = effects.exits(body_of(game, step))
    return [way.target.phase for way in ways if isinstance(way, ir.Go) and way.target.phase.within]


_OF_PLAIN_VIEW = {"sure": Risk.PLAIN_VIEW, "by playing it": Risk.PLAIN_VIEW_IF_PLAYED, "unsure": Risk.NOT_FOLLOWED}


class _Lookouts:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._audiences = {audience.variable: audience for audience in game.audiences}

    def all(self) -> Iterator[Lookout]:
        claims = {claim: _phases_of(self._game, claim) for claim in self._game.properties if claim.sight}
        for step in (step for phase in self._game.phases for step in phase.steps if self._audiences):
            own = [claim for claim, phases in claims.items() if step.phase in phases]
            flows = StepFlows(self._game, step, step.phase.parameters if own and not step.phase.within else ())
            yield from self._in_plain_view(flows)
            for claim in own:
                yield from self._against(claim, flows)
        for doubt in moves_in_doubt(self._game):
            yield replace(_lookout(Risk.DECLINING, doubt.step, Conditions(doubt.step).truth(True)), asked=doubt)

    def _may_come_into_sight(self, claim: Property) -> bool:
        """Whether the steps of its phases change who sees the secret, and then wait."""
        steps = (step for head in _phases_of(self._game, claim) for step in self._game.phases[head.number].steps)
        waiting = (step for step in steps if _waits_at(self._game, step))
        return any(not effects.reads(claim.condition).isdisjoint(written_by(step.body)) for step in waiting)

    def _in_plain_view(self, flows: StepFlows) -> Iterator[Lookout]:
        step, player = flows.step, self._game.audiences[0].viewer.type
        span, local, players = step.span, ir.Local("onlooker", player), ty.CollectionType("set", player)
        onlooker = ir.Get(span, player, local)
        everyone = ir.Over(span, local, ir.Const(span, players, tuple(range(1, self._game.players + 1))))
        cases = defaultdict[tuple[Risk, ir.Variable], list[ir.Expr]](list)
        for case in PlainView(flows, self._audiences, onlooker).cases():
            cases[_OF_PLAIN_VIEW[case.certainty], case.secret].append(case.condition)
        for (risk, secret), conditions in cases.items():
            looks_on = Conditions(step).any_of(*conditions)
            lookout = _lookout(risk, step, ir.Fold(span, ty.BOOL, "any", (everyone,), looks_on), secret)
            yield replace(lookout, onlookers=ir.Fold(span, players, "collect", (everyone, looks_on), onlooker))

    def _against(self, claim: Property, flows: StepFlows) -> Iterator[Lookout]:
        assert claim.sight
        step, code = flows.step, Conditions(flows.step)
        ways = defaultdict[tuple[Risk, ir.Variable | None], list[ir.Expr]](list)
        for way in Showing(flows, self._audiences, claim.sight).ways():
            risk = Risk.SHOWING if way.is_sure else Risk.COPYING if way.copy else Risk.NOT_FOLLOWED
            ways[risk, way.copy].append(way.condition)
        needed = {local for local in claim.seen if not any(scope.phase is step.phase for scope in claim.scopes)}
        if needed and step.kind is not StepKind.RULE and self._may_come_into_sight(claim):
            ways[Risk.NOT_FOLLOWED, None].append(claim.condition)
        for (risk, copy), conditions in ways.items():
            if needed.isdisjoint(effects.locals_read(condition := code.any_of(*conditions))):
                yield _lookout(risk, step, condition, copy, claim)
            else:  # The claim uses an argument of its phase, and a body has waited since.
                yield _lookout(Risk.NOT_FOLLOWED, step, code.truth(True), None, claim)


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
        None,
    )
