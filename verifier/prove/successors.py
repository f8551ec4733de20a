"""The moments that follow some moments, worked out from the formulas for all of them at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from verifier.prove.system import System, Transition
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.terms import PARAMETER_BITS, T, Term, inside, values_of

_MOST_TRIED = 300_000
"""Pairs of a moment and an instance."""
_MOST_INSTANCES = 6_000
_PARTS_TRIED = 20
"""At each moment."""
_WORK_FOR_A_LOCATION = 100_000_000
_FEWEST_MOMENTS = 20
_TERMS_AT_ONCE = 20_000_000
"""In the effects of a batch of steps. Of more, what has been worked out for one slot is forgotten before the next."""
_BATCHES = 2


@dataclass(frozen=True)
class Steps:
    """Instances of one transition. For each: the moment where it is allowed, its parameters, and the moment after."""

    transition: Transition
    origins: Numbers
    """Positions among the given moments."""
    parameters: Numbers
    rows: Numbers


def successors(
    system: System, location: int, rows: Numbers, most: int, counts: Callable[[Transition], bool] = bool
) -> Iterator[Steps]:
    """For each transition, at most about `most` instances, evenly spread over the moments."""
    for transition in system.transitions[location] if len(rows) else ():
        if not counts(transition) or transition.guard == 0:
            continue
        origins, values, which = (_with_parts if _picks_a_part(transition) else _allowed)(system, transition, rows)
        if not len(origins):
            continue
        size = _TERMS_AT_ONCE // _size_of_effect(transition) + 1
        if len(origins) > (affordable := min(most, max(_BATCHES * size, 2 * len(rows)))):
            origins, which = _thinned(origins, which, affordable)
        parts = (slice(at, at + size) for at in range(0, len(origins), size))
        results = [after(system, transition, rows[origins[part]], values[which[part]]) for part in parts]
        yield Steps(transition, origins, values[which], np.concatenate(results))


def _picks_a_part(transition: Transition) -> bool:
    return bool(transition.step and transition.step.parts and transition.parameters)


def _allowed(system: System, transition: Transition, rows: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """For each step its moment, then the instances that were tried, and for each step which of those it is."""
    values = _instances(transition)
    chunks = range(0, len(rows), size := _MOST_TRIED // len(values) + 1)
    given = dict(zip(transition.parameters, values.T[:, np.newaxis], strict=True))
    allowed = [BatchEvaluator(rows[at : at + size], system.budget, given, len(values)) for at in chunks]
    origins, which = np.nonzero(np.concatenate([each(transition.guard) for each in allowed]))
    return origins, values, which


def _with_parts(system: System, transition: Transition, rows: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """The same for a step that takes parts of collections. Those are drawn from what each moment holds."""
    assert transition.step
    dice, origins = np.random.RandomState(0), np.repeat(np.arange(len(rows)), _PARTS_TRIED)
    tried, given = rows[origins], {p: dice.randint(p.low, p.high + 1, len(origins)) for p in transition.parameters}
    for part in transition.step.parts:
        moments = BatchEvaluator(tried, system.budget, dict(given))
        held = np.array([moments(copies) for copies in part.held.values()], np.int64)
        taken = dice.binomial(held, np.minimum(moments(part.size) / np.maximum(held.sum(axis=0), 1), 1))
        drawn = zip((part.size, *part.taken.values()), (taken.sum(axis=0), *taken), strict=True)
        given |= {free: own.clip(free.low, free.high) for free, own in drawn if isinstance(free, Term)}
    which = np.flatnonzero(BatchEvaluator(tried, system.budget, given)(transition.guard))
    return origins[which], np.array([given[each] for each in transition.parameters]).T, which


def _size_of_effect(transition: Transition) -> int:
    return 1 + len(inside(transition.effect.updates.values()))


def work_to_try(transition: Transition, condition: T) -> int:
    """About how many numbers are worked out to judge a condition for its instances at one moment."""
    instances = math.prod(len(values_of(parameter)) for parameter in transition.parameters)
    most = _PARTS_TRIED if _picks_a_part(transition) else _MOST_INSTANCES
    return min(instances, most) * len(inside([condition], PARAMETER_BITS))


def affordable_moments(transitions: Iterable[Transition]) -> int:
    """At how many moments it is worth trying all their instances."""
    return max(
        _WORK_FOR_A_LOCATION // max(sum(work_to_try(each, each.guard) for each in transitions), 1), _FEWEST_MOMENTS
    )


def after(system: System, transition: Transition, rows: Numbers, parameters: Numbers) -> Numbers:
    before = BatchEvaluator(rows, system.budget, dict(zip(transition.parameters, parameters.T, strict=True)))
    system.budget.spend(rows.size // 1_000)
    changed = np.array(rows, order="F")
    for slot, new in transition.effect.updates.items():
        changed[:, slot] = before(new)
    return changed


def _instances(transition: Transition) -> Numbers:
    if (every := transition.instances(_MOST_INSTANCES)) is not None:
        return np.array(every, np.int64)
    dice, ranges = np.random.RandomState(0), map(values_of, transition.parameters)
    return np.array([dice.randint(own.start, own.stop, _MOST_INSTANCES, np.int64) for own in ranges]).T


def _thinned(origins: Numbers, which: Numbers, most: int) -> tuple[Numbers, Numbers]:
    """Each moment keeps the same number of its instances, or all that it has."""
    order = np.lexsort((np.random.RandomState(0).random_sample(len(origins)), origins))
    ranks = np.arange(len(order)) - np.searchsorted(origins, origins[order])
    kept = order[ranks <= np.searchsorted(np.cumsum(np.bincount(ranks)), most)]
    return origins[kept], which[kept]
