"""Guesses at amounts that fall as play goes on, such as the cards in the deck or the way that the pawns have to go."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from verifier.model import types as ty
from verifier.prove.features import Family, Feature, number
from verifier.prove.laws import Weighted, side, weighted_sum
from verifier.prove.linear_programs import minimised, whole_numbers
from verifier.prove.measures import Measures
from verifier.prove.step_table import Mask, StepTable
from verifier.prove.system import System
from verifier.prove.unpacking import digests
from verifier.smt.state import PHASE
from verifier.smt.substitution import instances
from verifier.smt.terms import T, Term, high, leaves_of, values_of

_MOST_MEMBERS = 40
_MOST_WEIGHED = 420
_MOST_EFFECTS = 900
_MOST_INSTANCES = 300
_FEW_VALUES = 6
_MOST_CONDITIONS = 8
_MOST_SEAT_PAIRS = 4
_LONGEST_SHOWN = 6


class Amount(NamedTuple):
    term: T
    words: str
    is_of_one_place: bool = False
    """Whether it is one place among those of a variable."""
    is_of_one_player: bool = False


class Amounts:
    def __init__(self, system: System, measures: Measures, table: StepTable) -> None:
        self._system, self._terms, self._measures, self._table = system, system.terms, measures, table

    def _features(self, locations: Collection[int]) -> list[Feature]:
        """The most general first."""
        measures, layout = self._measures, self._system.program.layout
        spent = [
            number(
                self._terms.sum(self._system.program.state[slot] for slot in flags.values()),
                f"the times that `{step.name}` has happened",
            )
            for step, flags in layout.spent.items()
            if step.phase.number in locations
        ]
        arguments = [feature for location in locations for feature in measures.arguments(location)]
        members = [
            member for family in measures.families for member in family.members if len(family.members) <= _MOST_MEMBERS
        ]
        every = [
            *measures.totals,
            *measures.lone,
            *spent,
            *arguments,
            *measures.subtotals,
            *measures.distances,
            *members,
        ]
        return list({f.term: f for f in every[::-1] if isinstance(f.term, Term)}.values())[::-1]

    def _changing(self, features: Sequence[Feature], steps: Mask) -> list[Feature]:
        table, state = self._table, self._system.program.state
        kinds = np.unique(table.kinds[steps]).tolist()
        written = leaves_of(state[slot] for kind in kinds for slot in table.transitions[kind].effect.updates)
        return [feature for feature in features if leaves_of([feature.term]) & written]

    def _signed(self, feature: Feature, sign: int) -> Amount:
        words = f"`{feature.words}`"
        is_member = any(feature in family.members for family in self._measures.families)
        words = words if sign > 0 else f"what is left above {words}"
        is_own = any(feature.term is each.term for each in self._measures.distances)
        return Amount(self._terms.multiply(sign, feature.term), words, is_member, is_own)

    def never_raised(self, locations: Collection[int], steps: Mask) -> Amount | None:
        """One that none of these steps raises, and some lower: best, all instances of many transitions."""
        plain = self._changing(self._features(locations), steps) + self._applying(steps)
        rarer = (self._seats_to_go(locations), self._sorts_held(), self._pointed_at(locations))
        others = (self._changing(list(features), steps) for features in rarer)
        return next(filter(None, (self._best(features, steps) for features in itertools.chain([plain], others))), None)

    def _pointed_at(self, locations: Collection[int]) -> Iterator[Feature]:
        """Such as the size of the attacker's hand, while the attacker stays the same."""
        first, *others = (self._measures.pointed(location) for location in locations)
        shared = {f.term for f in first}.intersection(*({f.term for f in own} for own in others))
        yield from (f for f in first if f.is_number and f.term in shared)

    def _sorts_held(self) -> Iterator[Feature]:
        """Such as the different ranks in each hand, which get fewer as alike cards come together."""
        for variable, field, places in self._measures.copies_by_sort:
            held = (self._terms.any(self._terms.less(0, n) for n in own) for sorts in places for own in sorts)
            if len(places) > 1:
                yield number(self._terms.sum(held), f"the different values of {field} in each {variable.name}")

    def _seats_to_go(self, locations: Collection[int]) -> Iterator[Feature]:
        """How far the turn has to go round to a player whom a state names, as in a last round.

        Once it is there, it has the whole way to go again: but for one of the `locations`, or for all of them.
        """
        terms, players, phase = self._terms, self._system.game.players, self._system.program.state[PHASE]
        named = [f for f in self._measures.lone if f.is_seat]
        first = (next((f for f in self._measures.arguments(at) if f.is_seat), None) for at in sorted(locations))
        movers = {f.term: f for f in (*named, *first) if f and f.absent is None}
        arrived = [0, 1, *(terms.equal(phase, at) for at in sorted(locations)[:_MOST_CONDITIONS])]
        pairs = ((mover, goal) for mover in movers.values() for goal in named if goal.term is not mover.term)
        for mover, goal in itertools.islice(pairs, _MOST_SEAT_PAIRS):
            seats = terms.remainder(terms.subtract(goal.term, mover.term), players)
            for is_there, if_nobody in itertools.product(arrived, (0, players + 1)):
                way = terms.if_(terms.or_(terms.less(0, seats), is_there), seats, players)
                words = f"the seats from {mover.words} to {goal.words}"
                yield number(terms.if_(self._measures.is_there(goal), way, if_nobody), words)

    def _best(self, features: Sequence[Feature], steps: Mask) -> Amount | None:
        table, best, most = self._table, None, 0.0
        kinds = table.kinds[steps]
        counts = np.bincount(kinds)
        for feature in features:
            change = table.change(feature.term)[steps]
            for sign in (sign for sign in (1, -1) if not (sign * change > 0).any()):
                shares = np.bincount(kinds[change != 0], minlength=len(counts)) / np.maximum(counts, 1)
                merit = float((shares + (shares == 1)).sum())
                if merit > most * 1.001 and not self._is_by_chance(feature, steps):
                    best, most = self._signed(feature, sign), merit
        return best

    def _is_by_chance(self, feature: Feature, steps: Mask) -> bool:
        """Whether most places like it go both ways. That one pawn is never sent back in the samples says little."""
        alike = next((family.members for family in self._measures.families if feature in family.members), ())
        changes = [self._table.change(each.term)[steps] for each in alike]
        return 2 * sum(bool((own < 0).any() and (own > 0).any()) for own in changes) > len(changes)

    def once_a_condition_holds(self, amount: Amount) -> Iterator[Amount]:
        """For each state that is true or false, or may be `none`: the amount stays at its highest until that holds."""
        terms, measures = self._terms, self._measures
        for truth in [f for f in measures.lone if f.is_truth and not measures.counts_copies(f)][:_MOST_CONDITIONS]:
            if self._table.change(truth.term).any():
                yield Amount(
                    terms.if_(truth.term, amount.term, high(amount.term) + 1), f"{amount.words}, once `{truth.words}`"
                )

    def _applying(self, steps: Mask) -> list[Feature]:
        """A rule that tidies up often has fewer instances each time."""
        found, table = [], self._table
        for rule in (table.transitions[kind] for kind in np.unique(table.kinds[steps]).tolist()):
            if rule.is_rule and rule.step and 1 < rule.step.instances <= _MOST_INSTANCES:
                offers = instances(self._terms, [rule.step.head.offered], rule.parameters)
                found.append(
                    number(self._terms.sum(row[0] for row in offers), f"the ways in which {rule.name} applies")
                )
        return found

    def mostly_lowered(self, locations: Collection[int], steps: Mask) -> list[Amount]:
        """Those that some of these steps lower and fewer raise, the most promising first."""
        found = []
        numbers = [f for f in self._features(locations) if f.is_number and f.absent is None]
        for at, feature in enumerate(self._changing(numbers, steps)):
            change = self._table.change(feature.term)[steps]
            falls, rises = int((change < 0).sum()), int((change > 0).sum())
            if falls != rises:
                merit = max(falls, rises) / (falls + rises) + 0.05 * np.log(max(falls, rises)) - at / 1_000
                found.append((-merit, at, self._signed(feature, 1 if falls > rises else -1)))
        return [amount for *_, amount in sorted(found)]

    def weighted(self, locations: Collection[int], steps: Mask) -> Amount | None:
        """A sum with weights that none of these steps raises and some lower. First of one variable, then of all."""
        groups = [(f"`{family.variable.name}`", list(self._parts(family))) for family in self._measures.families]
        plain = [f for f in self._features(locations) if f.is_number or f.is_truth]
        for name, features in (*groups, ("the table", plain)):
            if parts := self._weights(self._changing(features, steps)[:_MOST_WEIGHED], steps):
                words = " - ".join(filter(None, (side(parts, 1) or "0", side(parts, -1).replace(" + ", " - "))))
                shown = f"`{words}`" if len(parts) <= _LONGEST_SHOWN else f"a sum with weights over {name}"
                return Amount(weighted_sum(self._terms, parts), shown)
        return None

    def _parts(self, family: Family) -> Iterator[Feature]:
        for member in family.members:
            if member.is_number or member.is_truth:
                yield member
            elif len(values := values_of(member.term)) <= _FEW_VALUES:
                yield from (Feature(self._terms.equal(member.term, v), member.says([v]), ty.BOOL) for v in values[1:])

    def _weights(self, features: Sequence[Feature], steps: Mask) -> Weighted:
        if len(features) < 2:
            return []
        budget, count = self._system.budget, len(features)
        every = np.array([self._table.change(feature.term)[steps] for feature in features]).T
        budget.spend(every.size // 300)
        _, firsts, times = np.unique(digests(every), return_index=True, return_counts=True)
        every, commonest = every[firsts].astype(float), np.argsort(-times, kind="stable")
        # The latest steps are Z3's, and each of them matters.
        used = np.union1d(commonest[: _MOST_EFFECTS // 2], np.argsort(firsts)[-_MOST_EFFECTS // 2 :])
        for _ in range(4):
            effects = np.hstack([every[used], -every[used]])
            # Each effect lowers the sum by 1 if it can, and the weights are as small as that allows.
            costs = np.append(np.full(2 * count, 1e-5), -np.ones(len(used)))
            bounds = [(0, None)] * (2 * count) + [(0, 1)] * len(used)
            found = minimised(budget, costs, np.hstack([effects, np.identity(len(used))]), np.zeros(len(used)), bounds)
            if found is None or not (whole := whole_numbers(found[:count] - found[count : 2 * count])):
                return []
            changes = every @ np.array(whole[0])
            if not (changes > 0).any():
                return [(k, feature) for k, feature in zip(whole[0], features, strict=True) if k] * bool(changes.any())
            used = np.union1d(used, np.flatnonzero(changes > 0)[:200])
        return []
