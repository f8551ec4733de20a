"""Ranking the moments of some phases in which play can go round, by working back from where it gets out.

A region is a stage from which a step gets out, or leads into a region that was found earlier. Where that does not reach
all moments, an amount is put before the regions: a step that lowers it is as good as one that gets out, and no step on
the way may raise it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from verifier.prove.amounts import Amount, Amounts
from verifier.prove.measures import Measures
from verifier.prove.races import PieceByPiece, Racing, with_the_leading_piece
from verifier.prove.rankings import Aim, Stage, Way
from verifier.prove.signs import sign_of
from verifier.prove.step_table import Mask, StepTable
from verifier.prove.system import Transition
from verifier.smt.assuming import Assuming
from verifier.smt.budget import SECOND, WORK_FOR_ONE_SIZE, OutOfBudget
from verifier.smt.terms import FIRST_SLOT_BIT, Op, T, Term, inside, values_of

LAST = 1_000_000
"""A place in an order that comes after all others."""
_AMOUNTS = 7
_PARTS_FOR_A_PHASE = 5
_LEAST_GAIN = 0.02
_FEW_INSTANCES = 40
_MOST_WITNESSES = 150
_SHORT, _LONG = 60, 4_000
"""Terms in a region that is written out exactly: up to which that is preferred, and up to which it is possible."""
_FOR_AN_EXACT_REGION = SECOND // 4
_MOST_TESTS = 4
_FEW_VALUES = 12
_DISTRUST = 2


@dataclass
class _Group:
    """Regions whose ranks begin alike."""

    rank: Sequence[T]
    out: Mask
    """The steps that lower the rank whatever the regions are."""
    level: Mask
    """The steps that keep the amounts."""
    stages: list[Stage] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    parts: int = 0

    @property
    def is_a_race(self) -> bool:
        """Whether one player is to get on, while the others keep out of the way."""
        return any(amount.is_of_one_player for amount in self.amounts)


class Regions:
    def __init__(self, aim: Aim, measures: Measures, table: StepTable, distrust: Counter[int]) -> None:
        """`distrust` counts, for each location, the regions that were learned from samples and turned out wrong."""
        self._aim, self._system, self._terms = aim, aim.system, aim.system.terms
        self._measures, self._table, self._distrust = measures, table, distrust
        self._amounts = Amounts(aim.system, measures, table)
        self._for_an_exact_region = _FOR_AN_EXACT_REGION
        self._is_too_costly: set[int] = set()
        """Locations whose regions take too long to write out exactly."""
        self.learned: set[Stage] = set()
        self.stuck: Mask | None = None
        """After a failure, the moments that no region reaches."""

    def cover(
        self, locations: Sequence[int], inner: Mask, rank: Sequence[T], others: Sequence[Stage], hints: Sequence[Amount]
    ) -> tuple[list[Stage], list[Amount]] | None:
        """Stages for these locations, and what falls. All steps but the `inner` ones lower the `rank` they share."""
        # The author's amounts are likely to be right, so they are worth all the work that they take.
        self._for_an_exact_region = WORK_FOR_ONE_SIZE if hints else _FOR_AN_EXACT_REGION
        table, stages, amounts, left = self._table, list[Stage](), list[Amount](), list(locations)
        for number in range(len(locations) + 1):
            out = ~inner | np.isin(table.targets, [at for at in locations if at not in left])
            known = [*others, *stages, *(Stage(at, 1, (*rank, LAST)) for at in left)]
            group = self._next_group(left, out, (*rank, number), known, hints)
            if group is None:
                return None
            stages, amounts = stages + group.stages, amounts + group.amounts
            if not (left := [at for at in left if at not in _whole(group.stages)]):
                break
        return stages, amounts

    def _next_group(
        self, locations: list[int], out: Mask, rank: Sequence[T], known: Sequence[Stage], hints: Sequence[Amount]
    ) -> _Group | None:
        """One that covers at least one location wholly."""
        table = self._table
        if hints and (group := self._lowering(hints, locations, out, rank, known)):
            return group
        plain = self._grown(_Group(rank, out, ~out), locations, known)
        if _whole(plain.stages):
            return plain
        self.stuck = np.isin(table.locations, locations) & ~table.meets(self._covered(plain.stages))
        promising = [] if hints else self._amounts.mostly_lowered(locations, ~out)
        races = [each for each in promising if each.is_of_one_player]
        guesses = [*(each for each in races if each in promising[:_AMOUNTS]), *promising[:_AMOUNTS], *races]
        tries = (
            own
            for each in dict.fromkeys(guesses)
            for own in filter(None, (with_the_leading_piece(self._system, table, each), [each]))
        )
        return next(filter(None, (self._lowering(own, locations, out, rank, known) for own in tries)), None)

    def _lowering(
        self, amounts: Sequence[Amount], locations: list[int], out: Mask, rank: Sequence[T], known: Sequence[Stage]
    ) -> _Group | None:
        table, falls, level = self._table, np.zeros_like(out), ~out
        for amount in amounts:
            change = table.change(amount.term)
            falls, level = falls | (level & (change < 0)), level & (change == 0)
        own = (*rank, *(amount.term for amount in amounts))

        def grown(heads: Mapping[int, T]) -> _Group:
            group = _Group(own, out | (falls & table.leads_to(heads)), level, amounts=list(amounts))
            return self._grown(group, locations, [*known, *(Stage(*head, (*own, LAST)) for head in heads.items())])

        # A fall counts only if it arrives at a moment that gets a rank: best, anywhere in a location.
        whole, group = set(locations), grown(dict.fromkeys(locations, 1))
        parts = self._covered(group.stages)
        while whole != (whole := whole & _whole(group.stages)):
            if not whole:
                return None
            group = grown(dict.fromkeys(sorted(whole), 1))
            if not _whole(group.stages):
                group = grown(parts)
                is_ranked = table.leads_to(self._covered(group.stages)) >= falls & table.leads_to(parts)
                return group if is_ranked.all() and _whole(group.stages) else None
        return group

    def _covered(self, stages: Sequence[Stage]) -> dict[int, T]:
        return {
            at: self._terms.any(s.where for s in stages if s.location == at)
            for at in sorted({s.location for s in stages})
        }

    def _grown(self, group: _Group, locations: Sequence[int], known: Sequence[Stage]) -> _Group:
        table = self._table
        covered, good = np.zeros(len(table.moments), bool), group.out.copy()
        by_turns: set[int] = set()
        self._is_too_costly = set() if group.is_a_race else self._is_too_costly
        while left := [at for at in locations if at not in _whole(group.stages)]:
            served = table.moves_on(good)
            rank = (*group.rank, len(group.stages))
            stage = self._simple(group, left, rank, good, served, covered)
            if stage is None and group.is_a_race:
                intricate = {each.location for each in group.stages if len(self._inside(each.where)) > _SHORT}
                stage = self._one_turn([at for at in left if at not in intricate], rank, good, served, covered)
                by_turns |= {stage.location} if stage else set()
            if stage is None and group.parts < _PARTS_FOR_A_PHASE * len(locations):
                group.parts += 1
                others = [at for at in left if at not in by_turns]
                latest = [each.location for each in group.stages[-1:] if each.location in others]
                stage = self._partial(
                    others, latest, rank, good, served, covered, [*known, *group.stages], group.is_a_race
                )
            if stage is None:
                break
            group.stages.append(stage)
            covered |= table.meets({stage.location: stage.where})
            good |= group.level & table.leads_to({stage.location: stage.where})
        return group

    def _simple(
        self, group: _Group, locations: Sequence[int], rank: Sequence[T], good: Mask, served: Mask, covered: Mask
    ) -> Stage | None:
        """A whole location, or else all the moments at which one step applies."""
        table = self._table
        for location in locations:
            if served[here := table.locations == location].all():
                return Stage(location, 1, rank, self.ways(here & ~covered, good, True) or self.ways(here, good))
        for kind, transition in enumerate(table.transitions):
            if transition.phase in locations:
                here = table.has(table.kinds == kind)
                if (served & table.has(good & (table.kinds == kind)))[here].all() and not covered[here].all():
                    return Stage(transition.phase, self._aim.usable(transition), rank, self.ways(here, good, True))
        for location in locations:
            # A phase that repeats, such as one that deals, may have an amount of its own.
            repeats = group.level & ~good & (table.sources == location) & (table.targets == location)
            here = table.locations == location
            if repeats.any() and table.moves_on(good | repeats)[here].all():
                amount = self._amounts.never_raised([location], repeats)
                wider = good | (repeats & (table.change(amount.term) < 0)) if amount else good
                if amount and table.moves_on(wider)[here].all():
                    group.amounts.append(amount)
                    return Stage(location, 1, (*rank, amount.term), self.ways(here, wider))
        return None

    def _one_turn(
        self, locations: Sequence[int], rank: Sequence[T], good: Mask, served: Mask, covered: Mask
    ) -> Stage | None:
        """All the moments of a location at which it is one player's turn."""
        for location in locations:
            for seat in (each for each in self._measures.pointers(location) if each.is_seat):
                for player in values_of(seat.term):
                    here = self._table.meets({location: (where := self._terms.equal(seat.term, player))})
                    if served[here].all() and not covered[here].all():
                        return Stage(location, where, rank, self.ways(here & ~covered, good))
        return None

    def _partial(
        self,
        locations: Sequence[int],
        latest: Sequence[int],
        rank: Sequence[T],
        good: Mask,
        served: Mask,
        covered: Mask,
        known: Sequence[Stage],
        is_a_race: bool,
    ) -> Stage | None:
        """Those moments of one location from which a step leads on."""
        table, terms = self._table, self._terms
        open_ = {at: (table.locations == at) & ~covered for at in locations}
        gains = {at: (own & served).sum() / max(own.sum(), 1) for at, own in open_.items()}
        # Where steps stay in the `latest` location, they come first. Else the next region must steer round them.
        others = sorted((at for at in locations if gains[at] >= _LEAST_GAIN), key=lambda at: -gains[at])
        for location in dict.fromkeys((*(at for at in latest if gains[at]), *others)):
            wanted, here = open_[location] & served, table.locations == location
            if is_a_race and (stage := self._part_of_a_turn(Stage(location, 1, rank), wanted, good, known)):
                return stage
            ways = self.ways(wanted, good)
            learned = self._separating(location, wanted, here & ~served, ())
            is_enough = learned is not None and table.meets({location: learned})[wanted].all()
            is_trusted = self._distrust[location] < _DISTRUST and not is_a_race
            limit = _SHORT if is_enough and is_trusted else _LONG
            exact, tests = self._exact(Stage(location, 1, rank, ways), known, limit, self._aim)
            if exact is not None and (table.meets({location: exact}) & wanted).any():
                return Stage(location, exact, rank, ways)
            learned = learned if is_enough else self._separating(location, wanted, here & ~served, tests)
            if learned is not None:
                own = self.ways(table.meets({location: learned}), good)
                self.learned.add(stage := Stage(location, terms.and_(learned), rank, own))
                return stage
        return None

    def _part_of_a_turn(self, whole: Stage, wanted: Mask, good: Mask, known: Sequence[Stage]) -> Stage | None:
        """Just those moments of one player's turn from which a step leads on. That is shorter than for all seats."""
        terms, table, location = self._terms, self._table, whole.location
        seat = next((each.term for each in self._measures.pointers(location) if each.is_seat), None)
        turns = [] if seat is None else [self._terms.equal(seat, player) for player in values_of(seat)]
        own = {turn: wanted & table.meets({location: turn}) for turn in turns}
        if (turn := max(own, key=lambda turn: int(own[turn].sum()), default=None)) is None:
            return None
        stage = replace(whole, where=turn, ways=self.ways(own[turn], good))
        for aim in (PieceByPiece, Racing):
            exact, _ = self._exact(stage, known, _LONG, aim(self._system, self._aim.plays, self._aim.is_there))
            where = 0 if exact is None else terms.and_(turn, terms.not_(Assuming(terms, turn)(terms.not_(exact))))
            if (table.meets({location: where}) & wanted).any():
                return replace(stage, where=where)
        return None

    def _exact(self, stage: Stage, known: Sequence[Stage], limit: int, aim: Aim) -> tuple[T | None, Sequence[T]]:
        """Just where the stage's ways work, if that is short enough. Also the short conditions within that."""
        cases = sum(len(way.instances or [()]) for way in stage.ways or ())
        largest = max(len(self._inside(each.where)) for each in known)
        if limit == _SHORT and (cases > 4 or largest > limit):
            return None, []
        if cases * largest > 5 * _LONG or stage.location in self._is_too_costly:
            return None, []
        try:
            with self._system.budget.share(self._for_an_exact_region):
                fails = self._terms.any(hazard.when for hazard in aim.against(stage, known))
                some = self._system.for_some(fails, _FEW_INSTANCES)
        except OutOfBudget:
            self._system.budget.spend(1)  # Raises it again, unless only this share is used up.
            self._is_too_costly.add(stage.location)
            return None, []
        exact = None if some is None or len(self._inside(some)) > limit else self._terms.not_(some)
        return exact, _tests_in(self._inside(fails)) if exact is None else []

    def _inside(self, condition: T) -> list[Term]:
        parts = inside([condition])
        self._terms.budget.spend(len(parts) // 2)
        return parts

    def ways(self, moments: Mask, good: Mask, by_signs: bool = False) -> list[Way] | None:
        """Few steps by which each of these moments gets on. None where there is no choice."""
        table, ways, left = self._table, list[Way](), moments & self._table.has(self._table.is_choice)
        if not left.any():
            return None
        own = moments[table.origins] & table.is_choice
        kinds = np.unique(table.kinds[own & good]).tolist()
        by_some = {kind: table.has(own & good & (table.kinds == kind)) for kind in kinds}
        by_all = {kind: by_some[kind] & ~table.has(own & ~good & (table.kinds == kind)) for kind in kinds}
        while kinds and left.any():
            kind = max(
                kinds, key=lambda kind: 2 * int((by_some[kind] & left).sum()) + (by_all[kind] >= by_some[kind]).all()
            )
            kinds.remove(kind)
            served, transition = by_some[kind] & left, table.transitions[kind]
            steps = own & good & (table.kinds == kind) & served[table.origins]
            if by_all[kind][served].all():
                ways.append(Way(transition, None))
            else:
                instances = self._witnesses(transition, steps)
                every = own & (table.kinds == kind) & served[table.origins]
                sign = sign_of(self._system, table, every, good, len(instances)) if by_signs else None
                ways.append(Way(transition, instances, sign))
            left &= ~served
        return ways

    def _witnesses(self, transition: Transition, steps: Mask) -> list[tuple[int, ...]]:
        """All its instances if they are few. Else enough for every moment that has one of these steps."""
        table, found = self._table, list[tuple[int, ...]]()
        if (every := transition.instances(_FEW_INSTANCES)) is not None:
            return every
        serves: dict[tuple[int, ...], int] = {}
        self._system.budget.spend(int(steps.sum()) // 4)
        for step, origin in zip(np.flatnonzero(steps).tolist(), table.origins[steps].tolist(), strict=True):
            serves[table.parameters[step]] = serves.get(table.parameters[step], 0) | 1 << origin
        while serves and len(found) < _MOST_WITNESSES:
            self._system.budget.spend(len(serves) // 3)
            found.append(max(serves, key=lambda instance: serves[instance].bit_count()))
            done = serves[found[-1]]
            serves = {instance: left for instance, moments in serves.items() if (left := moments & ~done)}
        return found

    def _separating(self, location: int, wanted: Mask, barred: Mask, more_tests: Sequence[T]) -> T | None:
        """A few tests that many wanted moments pass, and that no barred one does."""
        terms, (numbers, moments) = self._terms, self._table.at(location)
        tests = list(dict.fromkeys(test for test in (*self._tests(location), *more_tests) if isinstance(test, Term)))
        passes = np.array([moments.holds(test) for test in tests], dtype=bool).reshape(len(tests), len(numbers))
        passes, wanted, barred = np.concatenate([passes, ~passes]), wanted[numbers], barred[numbers]
        chosen: list[T] = []
        while barred.any():
            self._system.budget.spend(20 + passes.size // 1_500)
            kept, left = passes[:, wanted].sum(axis=1), passes[:, barred].sum(axis=1)
            removed = barred.sum() - left
            merit = kept * (removed > 0) * (kept / (kept + left + 1e-9) + removed / barred.sum())
            if len(chosen) == _MOST_TESTS or not merit.any():
                return None
            best = int(merit.argmax())
            chosen.append(tests[best] if best < len(tests) else terms.not_(tests[best - len(tests)]))
            wanted, barred = wanted & passes[best], barred & passes[best]
        return terms.all(chosen)

    def _tests(self, location: int) -> list[T]:
        terms, tests = self._terms, list[T]()
        for feature in (*self._measures.singles(location), *self._measures.totals):
            values = values_of(feature.term)
            for value in values if len(values) <= _FEW_VALUES else values[:1]:
                tests += [terms.equal(feature.term, value), terms.at_most(feature.term, value)][: 1 + feature.is_number]
        self._system.budget.spend(len(tests))
        return tests


def _whole(stages: Sequence[Stage]) -> set[int]:
    return {stage.location for stage in stages if stage.where == 1}


def _tests_in(parts: Sequence[Term]) -> Sequence[T]:
    """Of the parts of a condition, the short conditions that have no parameters, the earliest made first."""
    sizes: dict[T, int] = {}
    for term in parts:
        sizes[term] = 2 if term.op in (Op.SUM, Op.SELECT) else 1 + sum(sizes.get(arg, 0) for arg in term.args)
    short = (term for term, size in sizes.items() if size <= 16 and isinstance(term, Term) and term.op is not Op.NOT)
    return [t for t in short if (t.low, t.high) == (0, 1) and not t.leaves & (1 << FIRST_SLOT_BIT) - 1][:300]
