"""What happens next in a phase, as terms over the slots alone: from the steps' conditions to those that apply."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Mapping

from verifier import limits
from verifier.errors import Span
from verifier.kernel.overflow import might_have_too_many_instances
from verifier.kernel.selection import SeatedStep, exclusions
from verifier.model.game import StepKind
from verifier.smt.budget import SECOND, OutOfBudget
from verifier.smt.faults import ends_with
from verifier.smt.maker import Terms
from verifier.smt.program import Phase, Step
from verifier.smt.substitution import for_some, instances
from verifier.smt.terms import Op, T, high, inside, is_exact, parameters_in, values_of

Flags = Mapping[Step, T]

_WORK_FOR_ALL_INSTANCES = 2 * SECOND
_MOST_TRIED = 2_000
"""Instances of a step that takes a part of a large collection."""


class Menu:
    def __init__(self, terms: Terms, phase: Phase, players: int) -> None:
        self._terms, self._phase = terms, phase
        self._exclusions = exclusions(phase.source, players) if phase.steps else []
        self.skipped: list[Span] = []
        """The steps with too many instances to tell whether any is offered."""
        self._some: dict[T, T] = {}
        holding, available, failing, beyond = {}, {}, {}, {}
        heads = {step: step.head for step in phase.steps}  # If one cannot be written out, the rest is not worth it.
        for step, head in heads.items():
            kinds = [ends_with(terms, head.faults, is_beyond) for is_beyond in (False, True)]
            holding[step], available[step], failing[step], beyond[step] = (
                self._for_some_instance(step, condition) for condition in (head.holds, head.offered, *kinds)
            )
            if (too_many := self._has_too_many_instances(step)) != 0:
                beyond[step] = terms.or_(beyond[step], too_many)
                for flags in (holding, available):
                    flags[step] = terms.and_(flags[step], terms.not_(too_many))

        self.selected = self._select(holding, available)
        """Whether a step is left after overrides, `otherwise` and duties. It counts only if the menu is `sound`."""
        self._admitted: dict[Step, T] = {}
        matters: dict[Step, T] = dict.fromkeys(phase.steps, 0)
        for step in phase.steps:
            had_it_held = self._select({**holding, step: 1}, {**available, step: 1})
            self._admitted[step] = had_it_held[step]
            if failing[step] != 0 or beyond[step] != 0:
                changes = (terms.not_(terms.equal(had_it_held[other], self.selected[other])) for other in phase.steps)
                matters[step] = terms.or_(had_it_held[step], *changes)
        self.failing = {step: terms.and_(failing[step], matters[step]) for step in phase.steps}
        """Whether an error in a step's head matters. Where the instances are too many, it holds their parameters."""
        self.beyond = terms.any(terms.and_(beyond[step], matters[step]) for step in phase.steps)
        """Whether a head that matters passes an `open` bound."""
        self.sound = terms.not_(terms.or_(self.beyond, *self.failing.values()))
        for step in (step for step in phase.steps if not is_exact(failing[step])):
            self.failing[step] = terms.and_(ends_with(terms, step.head.faults, False), matters[step])

        nothing = terms.not_(terms.any(self.selected.values()))
        self.nobody_moves = terms.and_(self.sound, nothing) if phase.source.then else 0
        """Where all would pick at once and none can, the phase's `then` happens like a rule."""
        self.gap = 0 if phase.source.then else terms.and_(self.sound, nothing)
        moves = terms.any(self.selected[step] for step in phase.steps if step.source.kind is not StepKind.RULE)
        self.at_rest = terms.or_(terms.and_(self.sound, moves), self.gap)
        """Whether this moment is a position."""

    def applies(self, step: Step) -> T:
        """Whether some instance of the step is in the menu."""
        return self._terms.and_(self.sound, self.selected[step])

    def allows(self, step: Step) -> T:
        """Whether the instance that the step's parameters name is in the menu."""
        return self._terms.and_(self.sound, self._admitted[step], step.head.offered)

    def allows_if_sound(self, step: Step) -> T:
        return self._terms.and_(self._admitted[step], step.head.offered)

    def _for_some_instance(self, step: Step, condition: T) -> T:
        terms, span = self._terms, step.source.span
        if condition not in self._some:
            with (
                terms.budget.aside(f"writing out the instances of {span.file}:{span.line}"),
                contextlib.suppress(OutOfBudget),
                terms.budget.share(_WORK_FOR_ALL_INSTANCES),
            ):
                shorter = self._by_size(step, condition)
                if not step.parts or math.prod(len(values_of(p)) for p in parameters_in([shorter])) <= _MOST_TRIED:
                    self._some[condition] = for_some(terms, shorter, step.parameters)
        if condition not in self._some:
            self.skipped.append(span)
            self._some[condition] = terms.unknown([t for t in inside([condition]) if t.op is Op.SLOT], 0, 1)
        return self._some[condition]

    def _has_too_many_instances(self, step: Step) -> T:
        """Whether play stops at that limit, while it lists the values of one parameter after the other."""
        terms, head = self._terms, step.head
        is_one_part = len(head.parameters) == len(step.parts) == 1  # Its source fails first.
        if step.instances <= limits.VALUES or is_one_part or not might_have_too_many_instances(step.source):
            return 0
        listed: T = 1
        too_many: T = 0
        is_counted = not head.faults
        for own in head.parameters:
            if own.part:
                ways = own.part.ways
                on_offer: T = high(ways) if high(ways) ** 2 <= limits.VALUES or parameters_in([ways]) else ways
                is_counted = False
            elif step.parts or any(parameter is not own.index for parameter in parameters_in([own.is_there])):
                on_offer = len(own.values)
                is_counted = False
            else:
                on_offer = terms.sum(there for (there,) in instances(terms, [own.is_there], [own.index]))
            listed = terms.multiply(terms.narrow(listed, 0, limits.VALUES), on_offer)
            too_many = terms.or_(too_many, terms.less(limits.VALUES, listed))
        if is_counted or too_many == 0:
            return too_many
        self.skipped.append(step.source.span)
        sources = inside([*(own.is_there for own in head.parameters), *(fault.when for fault in head.faults)])
        return terms.and_(too_many, terms.unknown([term for term in sources if term.op is Op.SLOT], 0, 1))

    def _by_size(self, step: Step, condition: T) -> T:
        """Where any item of a collection will do, it is enough that the collection is not empty."""
        parts = self._terms.parts(condition)
        for own in step.head.parameters:
            if own.source_has_any is not None:
                there = self._terms.parts(own.is_there)
                rest = [part for part in parts if part not in there]
                if len(rest) + len(there) == len(parts) and set(own.free_numbers).isdisjoint(parameters_in(rest)):
                    parts = [*rest, own.source_has_any]
        return self._terms.all(parts)

    def _select(self, holding: Flags, available: Flags) -> dict[Step, T]:
        terms, left = self._terms, dict(available)
        by_seat = {SeatedStep(step.source, step.seat): step for step in self._phase.steps}
        for cause, overrides, dropped in self._exclusions:
            stays = terms.not_((holding if overrides else left)[by_seat[cause]])
            left |= {by_seat[each]: terms.and_(left[by_seat[each]], stays) for each in dropped}
        return left
