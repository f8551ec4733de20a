"""A step that moves an argument from one secret to another, in sight of a player who sees neither."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from verifier.checks.secrets.conditions import Conditions, Key, secrets_among
from verifier.checks.secrets.flows import Flow, StepFlows
from verifier.checks.secrets.origins import Place, form, negated
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Audience, StepKind
from verifier.model.secrecy import sees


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
            if not sources or any(flow.is_sure and _is_always_met(flow.context.clauses) for flow in face_up):
                continue
            for target in secrets_among(flow.target for flow in stored if not flow.as_index):
                if not (self._is_played(card, sources, target) or self._is_covered(sources, target)):
                    yield from self._cases(sources, target, face_up)

    def _cases(self, sources: Sequence[Place], target: Place, face_up: Sequence[Flow]) -> Iterator[Case]:
        changes = target.context.written | self._flows.written
        same_viewers = changes.isdisjoint(effects.reads(self._audiences[target.variable].condition))
        is_sure = same_viewers and target.is_sure
        if is_sure or not target.context.has_waited:
            condition = self._looks_on(sources, target, same_viewers, sources, face_up)
            yield Case(target.variable, condition, "sure" if is_sure else "by playing it")
            if all(each.is_sure for each in sources) and all(each.is_sure for each in face_up):
                return
        seen, shown = [each for each in sources if each.is_sure], [each for each in face_up if each.is_sure]
        yield Case(target.variable, self._looks_on(sources, target, same_viewers, seen, shown), "unsure")

    def _looks_on(
        self, sources: Sequence[Place], target: Place, same_viewers: bool, seen: Sequence[Place], shown: Sequence[Flow]
    ) -> ir.Expr:
        """That the card is from one of the `sources`, but from none of the `seen` that the onlooker sees."""
        code, onlooker, within = self._code, self._onlooker, [target.context]

        def is_seen(place: Place) -> ir.Expr:
            return code.at(place, lambda key: sees(self._audiences[place.variable], onlooker, key), within)

        def is_a_leak(key: Key) -> ir.Expr:
            sees_target = [sees(self._audiences[target.variable], onlooker, key)] if same_viewers else []
            excuses = (*sees_target, *map(is_seen, seen), *(code.gets_to(flow.context, within) for flow in shown))
            is_taken = code.any_of(*(code.gets_to(source.context, within) for source in sources))
            return code.all_of(is_taken, *map(negated, excuses))

        return code.all_of(negated(code.moves(onlooker)), code.is_shown_to(onlooker), code.at(target, is_a_leak))

    def _is_played(self, card: ir.Local, sources: Sequence[Place], target: Place) -> bool:
        """Whether it is meant to be seen, and is only put away afterwards. A pile may be a secret by need."""
        flows, seen_by = self._flows, self._audiences[target.variable].condition
        if isinstance(seen_by, ir.Const) and not seen_by.value:
            is_pile = ty.has_pile(target.variable.type) or target.variable.internal
            return bool(self._step.seen_by) or is_pile or flows.acts_in_the_open(card)
        is_passed = any(source.variable is target.variable for source in sources)
        return self._step.kind is not StepKind.CHANCE and not is_passed and flows.acts_in_the_open(card)

    def _is_covered(self, sources: Sequence[Place], target: Place) -> bool:
        """The usual cases, which need no search: it is seen by nobody, or only by the mover or the owner of a place."""
        seen_by, mover = self._step.seen_by, self._code.mover
        if seen_by is None or (isinstance(seen_by, ir.Const) and not seen_by.value):
            return seen_by is not None
        allowed = [form(mover, {})] if mover else []
        for place in (target, *(each for each in sources if each.is_sure and _is_always_met(each.context.clauses))):
            audience, context = self._audiences[place.variable], place.context
            if all(map(context.knows, (*place.read.indexes, audience.condition))):
                match audience.condition:
                    case ir.Apply(op=ir.Op.MEMBER, operands=(ir.Get(local=audience.viewer), players)):
                        allowed.append(context.calling(place.variable.indexes, place.read.indexes).form(players))
        return form(seen_by, {}) in allowed


def _is_always_met(clauses: Sequence[object]) -> bool:
    return all(isinstance(clause, ir.Bind) for clause in clauses)
