"""Which steps apply: overrides, `otherwise` and duties, as one list of exclusions for each phase.

A back end begins with the steps that have an instance on offer, and applies the exclusions in order. What is left
applies. The interpreter works the same out for itself, from the manual's wording, and tests compare the two.
"""

from __future__ import annotations

from typing import NamedTuple

from verifier.model.game import Phase, Step, StepKind


class SeatedStep(NamedTuple):
    """A move `by each` stands for one step for each seat. Any other step has seat 0."""

    step: Step
    seat: int

    def concerns(self, other: SeatedStep) -> bool:
        """One player's moves `by each` have no bearing on another's."""
        return self.seat == other.seat or not self.seat or not other.seat


class Exclusion(NamedTuple):
    """The `dropped` steps do not apply where `cause` is left; if it `overrides` them, where its `when` holds."""

    cause: SeatedStep
    overrides: bool
    dropped: tuple[SeatedStep, ...]


def seated_steps(phase: Phase, players: int) -> list[SeatedStep]:
    return [SeatedStep(step, seat) for step in phase.steps for seat in (range(1, players + 1) if step.each else [0])]


def is_duty(step: Step) -> bool:
    return step.kind in (StepKind.RULE, StepKind.MUST_MOVE)


def exclusions(phase: Phase, players: int) -> list[Exclusion]:
    steps, pairs = seated_steps(phase, players), set(phase.overrides)
    fallbacks = [each for each in steps if each.step.otherwise]
    optional = tuple(each for each in steps if not is_duty(each.step))
    found = [
        Exclusion(
            cause, True, tuple(each for each in steps if (cause.step, each.step) in pairs and cause.concerns(each))
        )
        for cause in steps
    ]
    found += [
        Exclusion(cause, False, tuple(each for each in fallbacks if cause.concerns(each)))
        for cause in steps
        if not cause.step.otherwise
    ]
    found += [Exclusion(cause, False, optional) for cause in steps if is_duty(cause.step)]
    return [exclusion for exclusion in found if exclusion.dropped]
