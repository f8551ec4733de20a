"""Where the arguments of a step, and the secrets that it reads, end up. Arguments are followed while its body waits."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from verifier.checks.secrets import parts
from verifier.checks.secrets.origins import (
    Context,
    Origin,
    Place,
    bare,
    counts_pieces,
    found_in,
    looked_for,
    negated,
    of_all,
    origins,
    pieces_counted,
    places_in,
    unsure,
)
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Phase, Step, StepKind


class Flow(NamedTuple):
    """With no `target`, all can see the values: they are passed on by `go` or `end`, or they say who moves."""

    origins: frozenset[Origin]
    target: Place | None
    context: Context
    only_keeps: bool = False
    """Whether they are only kept while the body waits."""
    as_index: bool = False
    """Whether they only pick the place that is written."""
    value: ir.Expr | None = None
    """What is stored or taken, if it is one expression."""

    @property
    def is_a_part(self) -> bool:
        return self.value is not None and self.context.is_a_part(self.value)

    def lays_open(self, argument: ir.Local, moved: Flow | None = None) -> bool:
        """Whether it has all of the argument, or all of it that is `moved`."""
        if self.value is None:
            return True
        whole = (ir.Get(self.value.span, argument.type, argument), self.context)
        other = (moved.value, moved.context) if moved and moved.value else whole
        return parts.lays_open((self.value, self.context), other, argument)

    @property
    def is_public(self) -> bool:
        return self.target is None or not self.target.variable.secret

    @property
    def is_sure(self) -> bool:
        return self.target.is_sure if self.target and not self.is_public else self.context.is_sure


class StepFlows:
    def __init__(self, game: Game, step: Step, phase_arguments: Iterable[ir.Local] = ()) -> None:
        """The `phase_arguments` are followed like the step's own."""
        self.step, self._game = step, game
        self.stored: list[Flow] = []
        self.taken: list[Flow] = []
        """What is taken out of a collection, which is then the `target`."""
        self.replaced: list[Flow] = []
        """The secrets that get a new value. Where that is made from the old one, it is not sure what has gone."""
        self.chosen_from: dict[ir.Local, frozenset[Origin]] = {}
        self.may_be_from: list[tuple[ir.Local, Place]] = []
        """The arguments that a `when` or `weight` looks for in a secret, in a way that is not understood."""
        own = {each.span for each in game.variables if not each.internal}
        self._keepers = {each for each in game.variables if each.span not in own and not each.is_history}
        self._numbers, self._waits = itertools.count(1), deque[tuple[Phase, Context]]()

        self.unseen = _unseen(step.phase)
        arguments = (*phase_arguments, *self.unseen, *(each.local for each in step.parameters))
        self.context = context = Context(holds={local: frozenset({local}) for local in arguments})
        if step.each and step.phase.within:  # What is kept stays where it is while all pick.
            kept = (ir.Read(step.span, each.type, each, ()) for each in step.phase.within.hidden)
            context = replace(context, holds={**context.holds, **{k.variable: origins(k, context) for k in kept}})
        secrets = {part for each in game.variables if each.secret and not each.internal for part in _held_by(each)}
        self._worth_following = {a for a in arguments if any(ty.join(x, y) for x in ty.parts(a.type) for y in secrets)}
        self._follow_head(context)
        self._follow(body_of(game, step), context)
        self._follow_waits()
        self.stored = [flow for flow in self.stored if flow.origins]
        self.written = frozenset(written_by(step.body))

    def sources_of(self, argument: ir.Local) -> frozenset[Origin]:
        """All that it may be chosen from."""
        doubtful = (place for local, place in self.may_be_from if local is argument)
        return self.chosen_from.get(argument, frozenset()).union(doubtful)

    def _follow_head(self, context: Context) -> None:
        step = self.step
        for each in step.parameters:
            sources = origins(each.source, context)
            self.chosen_from[each.local] = sources.union(*(self.chosen_from.get(s, ()) for s in _locals(sources)))
        shown = set(origins(step.by, context) if step.by else ())
        for condition in filter(None, (step.when, step.weight)):
            self._note_sources(condition, context)
            self.may_be_from += [
                (argument, place)
                for argument, place in looked_for(condition, context)
                if argument in self.chosen_from
                and not any(known.read is place.read for known in places_in(self.chosen_from[argument]))
            ]
            movers = (place for local, place in found_in(condition, context) if local is step.each)
            # With `when helps or p in spies`, everyone has a move.
            shown.update(place for place in movers if not (place.context.is_one_side and step.parameters))
        self.stored.append(Flow(frozenset(shown), None, context))

    def _note_sources(self, condition: ir.Expr, context: Context) -> None:
        """For a condition without which the step cannot be done."""
        for local, place in found_in(condition, context):
            for parameter in self.chosen_from.keys() & _locals(context.holds.get(local, ())):
                self.chosen_from[parameter] |= {place}

    def _follow(self, block: ir.Block, context: Context) -> None:
        for statement in block:
            context = replace(context, statement=next(self._numbers))
            match statement:
                case ir.Bind() if fails((statement,)):
                    return
                case ir.Bind():
                    context = context.naming(statement)
                case ir.Store():
                    context = self._store(statement, context)
                case ir.Reset():
                    context = self._reset(statement, context)
                case ir.Branch():
                    self._branch(statement, context)
                case ir.Loop():
                    inner = context.naming(ir.Over(statement.span, statement.local, statement.source))
                    self._follow(statement.body, inner)
                case ir.Do(action=action):
                    self._follow(action.body, context.calling(action.parameters, statement.arguments))
                case ir.Go():
                    self._go(statement, context)
                case ir.End():
                    self.stored.append(Flow(origins(statement.winners, context), None, context))
            if statement is not block[-1]:
                context = replace(context, written=context.written.union(written_by((statement,))))

    def _branch(self, branch: ir.Branch, context: Context) -> None:
        ways = [(branch.condition, branch.then), (negated(branch.condition), branch.otherwise)]
        for (condition, block), (_, other) in itertools.permutations(ways):
            if fails(other):
                self._note_sources(condition, context)
            self._follow(block, context if fails(other) else context.under(condition))

    def _store(self, store: ir.Store, context: Context) -> Context:
        target, stored = Place(store.place, context), origins(store.value, context)
        base, taken = bare(store.value), list[ir.Expr]()
        while isinstance(base, ir.Apply) and base.op in (ir.Op.PLUS, ir.Op.MINUS, ir.Op.UNDER):
            taken += base.operands[1:] if base.op is ir.Op.MINUS else ()
            base = bare(base.operands[0])
        if isinstance(base, ir.Read) and target.is_same(Place(base, context)):
            self.taken += [Flow(out, target, context, value=each) for each in taken if (out := origins(each, context))]
        elif target.variable.secret:
            read = {*effects.reads(store.value), *(each.variable for each in stored if isinstance(each, Place))}
            is_new = target.variable not in read
            inner = replace(context, is_sure=context.is_sure and is_new)
            self.replaced.append(Flow(frozenset(), Place(store.place, inner), inner))
        added = frozenset(each for each in stored if not (isinstance(each, Place) and each.is_same(target)))
        if store.change == "+=" or _is_true(store.value):
            added |= of_all(pieces_counted(store.place), context)
        keeps = target.variable in self._keepers
        if _locals(added) and _depends_on_a_row(store.value):
            self.stored.append(Flow(added, unsure(target), unsure(target).context, keeps, value=store.value))
        else:
            self.stored.append(Flow(added, target, context, keeps, value=store.value))
        self.stored.append(Flow(of_all(store.place.indexes, context), target, context, keeps, as_index=True))
        return replace(context, holds={**context.holds, target.variable: self._to_follow(added)}) if keeps else context

    def _reset(self, reset: ir.Reset, context: Context) -> Context:
        variable = reset.variable
        if variable in self._keepers:
            return replace(context, holds={**context.holds, variable: frozenset()})
        # A read with fewer indexes stands for every place that begins so.
        target = Place(ir.Read(reset.span, variable.type, variable, reset.indexes), context)
        self.replaced.append(Flow(frozenset(), target, context))
        self.stored.append(Flow(of_all(reset.indexes, context), target, context, as_index=True))
        return context

    # ---- While the body waits

    def _go(self, go: ir.Go, context: Context) -> None:
        if self.step.each:  # The `then` of its phase comes after all the picks.
            steps = self._game.phases[self.step.phase.number].steps
            context = replace(context, written=context.written.union(*(written_by(s.body) for s in steps if s.each)))
        head = go.target.phase
        unseen = [value for to, value in zip(head.parameters, go.target.arguments, strict=True) if to in _unseen(head)]
        passed = [each for to in (go.target, go.then) if to for each in to.arguments if each not in unseen]
        self.stored += [Flow(origins(each, context), None, context, go.keeps, value=each) for each in passed]
        # Nobody sees these go on, and the steps of that phase no longer know where they come from.
        self.stored.append(Flow(of_all(unseen, context), None, replace(context, is_sure=False), only_keeps=True))
        if go.keeps:
            inner = context.calling(head.parameters, go.target.arguments)
            keys: list[ir.Local | ir.Variable] = [*head.parameters, *self._keepers]
            holds = {key: kept for key in keys if (kept := self._to_follow(inner.holds.get(key, ())))}
            phase, kept_origins = self._game.phases[head.number], (each for kept in holds.values() for each in kept)
            goes_on = not (context.has_stopped or _is_a_stop(phase))
            if goes_on or any(isinstance(each, Place) or each in self._worth_following for each in kept_origins):
                self._waits.append((phase, replace(inner, holds=holds, has_waited=True)))

    def _to_follow(self, found: Collection[Origin]) -> frozenset[Origin]:
        """The arguments, and the secrets that the step may have shown before it waits. Later steps see to others."""
        put = [flow for flow in self.stored if flow.origins and not (flow.only_keeps or flow.context.has_waited)]
        used = places_in(each for flow in put for each in (*flow.origins, flow.target) if each)
        offered = places_in(each for argument in self.chosen_from for each in self.sources_of(argument))
        secrets = {each.variable for each in (*used, *offered)}
        return _locals(found).union(
            each for each in places_in(found) if each.variable in secrets and not each.context.has_waited
        )

    def _follow_waits(self) -> None:
        """A place to which several ways lead is followed once more, with nothing known but what is kept."""
        visits: dict[Hashable, int] = {}
        while self._waits:
            phase, context = self._waits.popleft()
            has_stopped = context.has_stopped or _is_a_stop(phase)
            key = (phase, frozenset(context.holds.items()), has_stopped)
            visits[key] = visits.get(key, 0) + 1
            if visits[key] > 2:
                continue
            if visits[key] == 2:
                unknown, written = frozenset(phase.head.parameters), frozenset(self._game.variables)
                context = Context((), unknown, written, context.holds, is_sure=False, has_waited=True)
            context = replace(context, has_stopped=has_stopped)
            for step in phase.steps:
                inner = replace(context, unknown=context.unknown.union(step.locals))
                if phase.steps[1:]:
                    is_sure = inner.is_sure and not _may_be_set_aside(step, phase)
                    inner = replace(inner, answers=(*inner.answers, step), is_sure=is_sure)
                for each in step.parameters:
                    inner = replace(inner, holds={**inner.holds, each.local: origins(each.source, inner)})
                self._follow(body_of(self._game, step), inner.only_if(step.when) if step.when else inner)

    # ---- Whether a card is played

    def acts_in_the_open(self, parameter: ir.Local) -> bool:
        """Whether its value has a say in a public state, or in where play goes on.

        To be put down face up does not count here, since that tells nothing of the step's other branches.
        """
        own = (flow for flow in self.stored if parameter in flow.origins)
        # To show a part of it in every branch, as `top = max(cards)` may, is an effect like any other.
        face_up = {f.target.read for f in own if f.target and (f.lays_open(parameter) or not f.context.is_always_met)}
        depending: set[object] = {parameter}

        def depends(code: object) -> bool:
            return not (depending.isdisjoint(_locals_looked_at(code)) and depending.isdisjoint(effects.reads(code)))

        steps = [self.step]
        for step in steps:
            if step is not self.step and depends(step.when):
                return True
            for node in effects.with_actions(body_of(self._game, step)):
                match node:
                    case ir.Bind(value=value) | ir.Loop(source=value) if depends(value):
                        depending.add(node.local)
                    case ir.Do():
                        pairs = zip(node.action.parameters, node.arguments, strict=True)
                        depending.update([local for local, argument in pairs if depends(argument)])
                    case ir.Store() if node.place.variable in self._keepers:
                        depending.update([node.place.variable] if depends(node.value) else [])
                    case ir.Go(keeps=True, target=target):
                        pairs = zip(target.phase.parameters, target.arguments, strict=True)
                        depending.update([local for local, argument in pairs if depends(argument)])
                        if not depending.isdisjoint((*target.phase.parameters, *self._keepers)):
                            steps += [s for s in self._game.phases[target.phase.number].steps if s not in steps]
                    case ir.Go() | ir.End() if depends(node):
                        return True
                    case ir.Store() if not (node.place.variable.secret or node.place in face_up) and depends(node):
                        return True
                    case ir.Branch() if depends(node.condition) and not (fails(node.then) or fails(node.otherwise)):
                        if set(self._open_deeds(node.then)) != set(self._open_deeds(node.otherwise)):
                            return True
        return False

    def _open_deeds(self, block: ir.Block) -> Iterator[Hashable]:
        for node in effects.with_actions(block):
            match node:
                case ir.Store(place=ir.Read(variable=variable)) | ir.Reset(variable=variable) if not variable.secret:
                    yield node.span
                case ir.Target():
                    yield node.phase
                case ir.End() | ir.Resume():
                    yield node.span


def body_of(game: Game, step: Step) -> ir.Block:
    """After a pick at the same time, play goes on by the `then` of the phase."""
    then = game.phases[step.phase.number].then
    return (*step.body, then) if step.each and then else step.body


def written_by(block: ir.Block) -> Iterator[ir.Variable]:
    for node in effects.with_actions(block):
        if isinstance(node, ir.Store | ir.Reset):
            yield node.place.variable if isinstance(node, ir.Store) else node.variable


def fails(block: ir.Block) -> bool:
    """Whether it is how a verb says that it cannot be done."""
    match block:
        case (ir.Bind(value=ir.Check(value=ir.Const(), origin=ir.Origin(error=str()))), *_):
            return True
    return False


def _unseen(phase: ir.PhaseHead) -> tuple[ir.Local, ...]:
    return phase.within.unseen if phase.within else ()


def _is_a_stop(phase: Phase) -> bool:
    return any(step.kind is not StepKind.RULE for step in phase.steps)


def _may_be_set_aside(step: Step, phase: Phase) -> bool:
    duties = (other for other in phase.steps if other.kind in (StepKind.RULE, StepKind.MUST_MOVE))
    is_overridden = any(lower is step for _, lower in phase.overrides)
    return step.otherwise or is_overridden or any(other is not step and not other.otherwise for other in duties)


def _held_by(secret: ir.Variable) -> list[ty.Type]:
    """The types of all that may lie in it, also as an index."""
    counted = (index.type for index in secret.indexes if counts_pieces(secret, index))
    return [part for type_ in (secret.type, *counted) for part in ty.parts(type_)]


def _depends_on_a_row(value: ir.Expr) -> bool:
    """Whether it uses a formula column, of which only some cells use what they are passed."""
    picks = (node for node in effects.with_callees(value) if isinstance(node, ir.Pick))
    return any(len({effects.locals_read(cell) for cell in pick.cells}) > 1 for pick in picks)


def _locals_looked_at(code: object) -> set[ir.Local]:
    """The size of a hidden choice shows anyway."""
    nodes = list(ir.walk(code))
    counted = {bare(node.operands[0]) for node in nodes if isinstance(node, ir.Apply) and node.op is ir.Op.SIZE}
    return {node.local for node in nodes if isinstance(node, ir.Get) and node not in counted}


def _is_true(expr: ir.Expr) -> bool:
    return isinstance(value := bare(expr), ir.Const) and value.type == ty.BOOL and bool(value.value)


def _locals(found: Iterable[Origin]) -> frozenset[ir.Local]:
    return frozenset(each for each in found if isinstance(each, ir.Local))
