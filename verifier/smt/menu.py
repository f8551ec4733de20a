"""What happens next in a phase, as terms over the slots alone: from the steps' conditions to those that apply."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verifier.kernel.selection import SeatedStep, exclusions
from verifier.model.game import StepKind
from verifier.smt.faults import ends_with
from verifier.smt.program import Phase, Step
from verifier.smt.terms import T, Terms

Flags = Mapping[Step, T]


def for_each_instance(terms: Terms, step: Step, roots: Sequence[T]) -> list[list[T]]:
    """Some terms that hold the step's parameters, for each of its instances in order."""
    return terms.instances(roots, [parameter.index for parameter in step.parameters])


class Menu:
    def __init__(self, terms: Terms, phase: Phase, players: int) -> None:
        self._terms, self._phase = terms, phase
        self._exclusions = exclusions(phase.source, players) if phase.steps else []
        self.offers: dict[Step, list[T]] = {}
        """For each instance of a step, whether it is offered."""
        holding, available, failing, beyond = {}, {}, {}, {}
        for step in phase.steps:
            kinds = [ends_with(terms, step.head_faults, is_beyond) for is_beyond in (False, True)]
            columns = list(zip(*for_each_instance(terms, step, [step.holds, step.offered, *kinds]), strict=True))
            holding[step], available[step], failing[step], beyond[step] = map(terms.any_merged, columns)
            self.offers[step] = list(columns[1])

        self.selected = self._select(holding, available)
        """Whether a step is left after overrides, `otherwise` and duties. It counts only if the menu is `sound`."""
        matters: dict[Step, T] = dict.fromkeys(phase.steps, 0)
        for step in phase.steps:
            if failing[step] != 0 or beyond[step] != 0:
                had_it_held = self._select({**holding, step: 1}, {**available, step: 1})
                changes = (terms.not_(terms.equal(had_it_held[other], self.selected[other])) for other in phase.steps)
                matters[step] = terms.or_(had_it_held[step], *changes)
        self.failing = {step: terms.and_(failing[step], matters[step]) for step in phase.steps}
        """Whether an error in a step's head matters."""
        self.beyond = terms.any(terms.and_(beyond[step], matters[step]) for step in phase.steps)
        """Whether a head that matters passes an `open` bound."""
        self.sound = terms.not_(terms.or_(self.beyond, *self.failing.values()))

        nothing = terms.not_(terms.any(self.selected.values()))
        self.nobody_moves = terms.and_(self.sound, nothing) if phase.then else 0
        """Where all would pick at once and none can, the phase's `then` happens like a rule."""
        self.gap = 0 if phase.then else terms.and_(self.sound, nothing)
        moves = terms.any(self.selected[step] for step in phase.steps if step.source.kind is not StepKind.RULE)
        self.at_rest = terms.or_(terms.and_(self.sound, moves), self.gap)
        """Whether this moment is a position."""

    def applies(self, step: Step) -> T:
        """Whether some instance of the step is in the menu."""
        return self._terms.and_(self.sound, self.selected[step])

    def _select(self, holding: Flags, available: Flags) -> dict[Step, T]:
        terms, left = self._terms, dict(available)
        by_seat = {SeatedStep(step.source, step.seat): step for step in self._phase.steps}
        for cause, overrides, dropped in self._exclusions:
            stays = terms.not_((holding if overrides else left)[by_seat[cause]])
            left |= {by_seat[each]: terms.and_(left[by_seat[each]], stays) for each in dropped}
        return left
