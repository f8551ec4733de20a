"""A step that moves an argument from one secret to another, in sight of a player who sees neither."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from verifier.checks.secrets.conditions import Conditions, Key, secrets_among
from verifier.checks.secrets.flows import Flow, StepFlows, written_by
from verifier.checks.secrets.origins import Place, form, negated
from verifier.checks.secrets.sharing import lies_in
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Audience, StepKind
from verifier.model.secrecy import sees
from verifier.model.snippets import with_reads
from verifier.model.values import all_values, count_values

_FEW_VALUES = 20


class Case(NamedTuple):
    """Where `condition` holds, the onlooker is such a player."""

    secret: ir.Variable
    condition: ir.Expr
    certainty: Literal["sure", "by playing it", "unsure"]
    """The second is for a step of which only playing it tells where the card goes, or who then sees that place."""


class PlainView:
    def __init__(self, flows: StepFlows, audiences: Mapping[ir.Variable, Audience], onlooker: ir.Expr) -> None:
        self._flows, self._step, self._audiences, self._onlooker = flows, flows.step, audiences, onlooker
        self._code = Conditions(flows.step)

    def cases(self) -> Iterator[Case]:
        flows = self._flows
        for card, chosen_from in flows.chosen_from.items():
            stored = [flow for flow in flows.stored if card in flow.origins and not flow.only_keeps]
            sources = secrets_among([*chosen_from, *(flow.target for flow in flows.taken if card in flow.origins)])
            face_up = [flow for flow in stored if flow.is_public]
            moved = {flow.target: flow for flow in stored if sources and not flow.as_index}
            for target in secrets_among(moved):
                shown = [_on_the_way_of(moved[target], flow, card) for flow in face_up]
                if any(flow.is_sure and _is_always_met(flow.context.clauses) for flow in shown):
                    continue
                if not (self._is_played(card, sources, target) or self._is_covered(card, sources, target)):
                    yield from self._cases(card, sources, target, shown)

    def _cases(
        self, card: ir.Local, sources: Sequence[Place], target: Place, face_up: Sequence[Flow]
    ) -> Iterator[Case]:
        changes = target.context.written | self._flows.written
        same_viewers = changes.isdisjoint(effects.reads(self._audiences[target.variable].condition))
        is_sure, several = same_viewers and target.is_sure, self._if_several(card)
        seen = [each for each in sources if each.is_sure and (each not in several or any(lies_in(card, each)))]
        if is_sure or not target.context.has_waited:
            condition = self._looks_on(card, sources, target, same_viewers, sources, face_up)
            yield Case(target.variable, condition, "sure" if is_sure else "by playing it")
            if seen == list(sources) and all(each.is_sure for each in face_up):
                return
        shown = [each for each in face_up if each.is_sure]
        yield Case(target.variable, self._looks_on(card, sources, target, same_viewers, seen, shown), "unsure")

    def _looks_on(
        self,
        card: ir.Local,
        sources: Sequence[Place],
        target: Place,
        same_viewers: bool,
        seen: Sequence[Place],
        shown: Sequence[Flow],
    ) -> ir.Expr:
        """That the card is from one of the `sources`, but from none of the `seen` that the onlooker sees."""
        code, onlooker, within = self._code, self._onlooker, [target.context]

        def is_seen(place: Place) -> ir.Expr:
            lies_there = list(lies_in(card, place)) if place in self._if_several(card) else []
            audience = self._audiences[place.variable]
            return code.at(place, lambda key: code.all_of(sees(audience, onlooker, key), *lies_there), within)

        def is_a_leak(key: Key) -> ir.Expr:
            now = sees(self._audiences[target.variable], onlooker, key)
            sees_target = [now] if same_viewers else self._whatever_is_written(now, target, key)
            excuses = (*map(is_seen, seen), *(code.gets_to(flow.context, within) for flow in shown), *sees_target)
            is_taken = code.any_of(*(code.gets_to(source.context, within) for source in sources))
            return code.all_of(is_taken, *map(negated, excuses))

        return code.all_of(negated(code.moves(onlooker)), code.is_shown_to(onlooker), code.at(target, is_a_leak))

    def _if_several(self, card: ir.Local) -> list[Place]:
        """The secrets that it is chosen from, if they are several. It may then lie in only one of them."""
        places = secrets_among(self._flows.chosen_from[card])
        return places if len({each.context.form(each.read) for each in places}) > 1 else []

    def _whatever_is_written(self, sees_it: ir.Expr, target: Place, key: Key) -> list[ir.Expr]:
        """That the onlooker still sees the place after the step, where that goes by the secret itself, as among spies.

        Nothing, unless the step writes only this one place of all that has a say in it.
        """
        code, variable, span = self._code, target.variable, sees_it.span
        others = (target.context.written | self._flows.written) - {variable}
        beyond_reach = (*key, *(node for node in ir.walk(sees_it) if isinstance(node, ir.Call)))
        if not (self._is_the_only_write(target) and others.isdisjoint(effects.reads(sees_it))):
            return []
        if variable in effects.reads(beyond_reach) or not _has_few_values(variable.type):
            return []
        if any(map(effects.may_be_an_error, effects.with_callees(sees_it))):
            return []  # It might be so for a value that is never written.
        new = ir.Local(variable.name, variable.type)

        def afterwards(read: ir.Read) -> ir.Expr:
            is_written = code.all_of(*map(code.equal, read.indexes, key))
            return ir.If(span, read.type, is_written, ir.Get(span, new.type, new), read)

        every = ir.Const(span, ty.CollectionType("list", new.type), tuple(all_values(new.type)))
        return [ir.Fold(span, ty.BOOL, "all", (ir.Over(span, new, every),), with_reads(sees_it, variable, afterwards))]

    def _is_the_only_write(self, target: Place) -> bool:
        """Whether the step writes no other place of that secret, and it is known before the step which this is."""
        body = self._step.body
        if self._step.each or target.context.has_waited or not target.is_sure:
            return False
        repeatable = tuple(node for node in ir.walk(body) if isinstance(node, ir.Loop | ir.Do))
        return list(written_by(body)).count(target.variable) == 1 and target.variable not in written_by(repeatable)

    def _is_played(self, card: ir.Local, sources: Sequence[Place], target: Place) -> bool:
        """Whether it is meant to be seen, and is only put away afterwards. A pile may be a secret by need."""
        flows, seen_by = self._flows, self._audiences[target.variable].condition
        if isinstance(seen_by, ir.Const) and not seen_by.value:
            is_pile = ty.has_pile(target.variable.type) or target.variable.internal
            return bool(self._step.seen_by) or is_pile or flows.acts_in_the_open(card)
        is_passed = any(source.variable is target.variable for source in sources)
        return self._step.kind is not StepKind.CHANCE and not is_passed and flows.acts_in_the_open(card)

    def _is_covered(self, card: ir.Local, sources: Sequence[Place], target: Place) -> bool:
        """The usual cases, which need no search: it is seen by nobody, or only by the mover or the owner of a place."""
        seen_by, mover = self._step.seen_by, self._code.mover
        if seen_by is None or (isinstance(seen_by, ir.Const) and not seen_by.value):
            return seen_by is not None
        allowed = [form(mover, {})] if mover else []
        certain = (each for each in sources if each.is_sure and each not in self._if_several(card))
        for place in (target, *(each for each in certain if _is_always_met(each.context.clauses))):
            audience, context = self._audiences[place.variable], place.context
            if all(map(context.knows, (*place.read.indexes, audience.condition))):
                match audience.condition:
                    case ir.Apply(op=ir.Op.MEMBER, operands=(ir.Get(local=audience.viewer), players)):
                        allowed.append(context.calling(place.variable.indexes, place.read.indexes).form(players))
        return form(seen_by, {}) in allowed


def _on_the_way_of(moved: Flow, flow: Flow, card: ir.Local) -> Flow:
    """A flow is not sure to go with what is `moved` if it takes another answer, or may have less of the card."""
    answers = flow.context.answers
    is_shared = moved.context.answers[: len(answers)] == answers and flow.lays_open(card, moved)
    return flow if is_shared else flow._replace(context=replace(flow.context, is_sure=False))


def _has_few_values(type_: ty.Type) -> bool:
    return isinstance(ty.certain(type_), ty.NamesType | ty.BoolType | ty.IntType) and count_values(type_) <= _FEW_VALUES


def _is_always_met(clauses: Sequence[object]) -> bool:
    return all(isinstance(clause, ir.Bind) for clause in clauses)
