"""Looking for a ranking. It is guessed from the steps at some sampled moments, and then put to Z3.

Phases that cannot lead back to each other are ranked by their order. Among those that can, an amount is sought that
no step raises, and the steps that lower it are set aside. What still goes round is left to `regions`. A moment that Z3
finds against the ranking joins the samples, and all is guessed anew. If that fails, an invariant must exclude it.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx
import numpy as np

from verifier.model.game import StepKind
from verifier.prove.amounts import Amount, Amounts
from verifier.prove.excluding import Doubt
from verifier.prove.hazards import Hazard
from verifier.prove.induction import Induction
from verifier.prove.ledger import Shown
from verifier.prove.pool import Standing
from verifier.prove.rankings import Aim, Plays, Stage
from verifier.prove.regions import Regions
from verifier.prove.step_table import Batch, Mask, StepTable, batch
from verifier.prove.successors import affordable_moments, work_to_try
from verifier.prove.supporting import Failure
from verifier.prove.system import Transition
from verifier.smt.budget import SECOND, WORK_FOR_ONE_SIZE, OutOfBudget
from verifier.smt.evaluate import Evaluator, Numbers
from verifier.smt.state import OVER, PHASE
from verifier.smt.terms import T, inside, is_exact, slots_in

_MOMENTS = 3_000
"""In all, and at most a third of them in one location."""
_ROUNDS = 60
_OFTEN_WRONG = 3
"""Regions of one location."""
_FOLLOWED = 80
"""Instances of one step."""
_QUICK = 250
"""Terms in a hazard."""
_DEEPEST = 8
_COSTLY = 20_000
_MUCH_HARDER = 4
_MANY_MORE_STAGES = 7
_MUCH_SIMPLER = 0.8
_FOR_A_CONDITION = SECOND // 2
_FOR_AN_INVARIANT = 5 * SECOND
_FOR_A_SHORTER_RANKING = 3 * SECOND // 2


class Ranked(NamedTuple):
    """`amounts` are words for what falls."""

    goals: Sequence[Shown]
    amounts: Sequence[str]


@dataclass(frozen=True, eq=False)
class _Loop:
    """Locations in which play can go round by some steps, without a change of rank so far."""

    locations: Sequence[int]
    steps: Mask
    rank: Sequence[T]


class Descent:
    def __init__(self, induction: Induction, aim: Aim, hints: Sequence[Amount] = ()) -> None:
        """`hints` are amounts that the author says some play lowers. They are dropped if they do not fit."""
        self._induction, self._aim, self._system, self._hints = induction, aim, aim.system, hints
        self._authors_hints = hints
        """They are likely to be right, however long a ranking they need."""
        self._sampled: list[Batch] | None = None
        self._imagined: dict[Hazard, tuple[Doubt, Batch]] = {}
        self._distrust: Counter[int] = Counter()
        self._is_followed_up = self._has_tried_conditions = False
        self._usual_work = self._usual_stages = 0
        """What the last guess at a ranking took, and how long that was."""
        self._left_out = [] if hints else _costly_choices(aim)
        """Steps that are done without, until no ranking is found that way."""
        self.circle: list[str] = []
        """After a failure, the steps that might go round."""

    def find(self) -> Ranked | Failure:
        for _ in range(_ROUNDS):
            planner, stages = self._plan()
            if stages is None:
                self.circle = planner.circle
                if not self._exclude_imagined():
                    if not (self._hints or self._left_out):
                        return Failure(self._obstacle(planner.stuck))
                    self._take_in_all()
                continue
            goals, is_right = [], True
            for stage, hazard in self._aim.hazards(stages):
                if not is_right and len(inside([hazard.when])) > _QUICK:
                    break  # The ranking will change, so this work would be lost.
                # The regions of a race are exact, so a moment against them is most likely out of reach.
                outcome = self._induction.prove(hazard, learning=planner.is_an_exact_race)
                if isinstance(outcome, Failure) and not (outcome.doubt and self._is_news(outcome.doubt)):
                    outcome = self._induction.prove(hazard) if outcome.doubt else outcome
                    if isinstance(outcome, Failure) and self._left_out:
                        self._take_in_all()
                        return self.find()
                    if isinstance(outcome, Failure):
                        return outcome
                if isinstance(outcome, Shown):
                    goals.append(outcome)
                    continue
                assert outcome.doubt
                self._add(outcome.doubt)
                self._distrust[hazard.location] += stage in planner.learned
                is_right = False
            if is_right:
                return Ranked(goals, list(dict.fromkeys(each.words for each in planner.falling)))
            if max(self._distrust.values(), default=0) >= _OFTEN_WRONG:
                self._change_course(planner.falling, len(stages))
        return Failure(None)

    def _plan(self) -> tuple[_Planner, list[Stage] | None]:
        """If the moments that Z3 has found make a ranking much longer or harder to find, play may never get there."""
        budget = self._system.budget
        while True:
            planner = _Planner(self._induction, self._aim, self._table(), self._hints, self._distrust)
            began, is_doubtful = budget.spent, bool(self._imagined and self._usual_work)
            try:
                with budget.share(
                    max(_MUCH_HARDER * self._usual_work / budget.scale, SECOND) if is_doubtful else WORK_FOR_ONE_SIZE
                ):
                    stages = planner.plan()
            except OutOfBudget:
                if not (is_doubtful and budget.left) or budget.is_used_up:
                    raise
                self._usual_work = self._usual_work if self._exclude_imagined() else 0
            else:
                work = budget.spent - began
                is_much_longer = len(stages or ()) >= self._usual_stages + _MANY_MORE_STAGES
                is_much_longer = is_much_longer and not (self._hints and self._hints is self._authors_hints)
                if not (is_doubtful and is_much_longer and self._exclude_imagined(1, _FOR_A_SHORTER_RANKING)):
                    self._usual_work, self._usual_stages = work, len(stages or ())
                    return planner, stages

    def _change_course(self, falling: Sequence[Amount], stages: int) -> None:
        """For a ranking that keeps turning out wrong, with these amounts and so many stages."""
        if not (self._hints or self._has_tried_conditions) and len(falling) > 1:
            self._has_tried_conditions = True
            if hints := self._with_a_condition(falling[0], falling[-1], stages):
                self._hints, self._distrust = hints, Counter()
                return
        if not self._is_followed_up:
            self._follow_up()

    def _with_a_condition(self, first: Amount, last: Amount, stages: int) -> Sequence[Amount]:
        """The last amount may count only once something has happened. The condition that needs fewest stages wins."""
        induction, table, best = self._induction, self._table(), list[Amount]()
        for amount in Amounts(self._system, induction.measures, table).once_a_condition_holds(last):
            with contextlib.suppress(OutOfBudget), self._system.budget.share(_FOR_A_CONDITION):
                plan = _Planner(induction, self._aim, table, [first, amount], Counter()).plan()
                if plan and len(plan) < stages * _MUCH_SIMPLER:
                    best, stages = [first, amount], int(len(plan) / _MUCH_SIMPLER)
        return best

    def _take_in_all(self) -> None:
        """From here on there are no hints, and no step is done without."""
        if self._left_out:
            self._sampled, self._imagined, self._distrust, self._is_followed_up = None, {}, Counter(), False
        self._hints, self._left_out = (), []

    def _batch(self, location: int, rows: Numbers) -> Batch:
        return batch(self._aim, location, rows, self._left_out)

    def _table(self) -> StepTable:
        if self._sampled is None:
            pools, graph = self._induction.pools, _graph(self._aim)
            looping = [at for at in graph if any(nx.has_path(graph, to, at) for to in graph[at])]
            each = min(_MOMENTS // max(len(looping), 1), _MOMENTS // 3)
            tried = {at: [t for t in self._system.transitions[at] if t not in self._left_out] for at in looping}
            self._sampled = [
                self._batch(at, pools[at].some(min(each, affordable_moments(tried[at])))) for at in looping
            ]
        return StepTable(self._aim, [*self._sampled, *(own for _, own in self._imagined.values())], self._left_out)

    def _follow_up(self) -> None:
        """Begins anew, with some of the moments after each step among the samples. Plays may have passed them by."""
        sampled = self._sampled or []
        each = [steps.rows[:: len(steps.rows) // _FOLLOWED + 1] for _, own in sampled for steps in own]
        if each:
            rows, looping = np.concatenate(each), sorted({int(own[0, PHASE]) for own, _ in sampled if len(own)})
            self._sampled = sampled + [self._batch(at, rows[rows[:, PHASE] == at]) for at in looping]
        self._is_followed_up, self._imagined, self._distrust = True, {}, Counter()

    def _is_news(self, doubt: Doubt) -> bool:
        return doubt.hazard.location != OVER and all(doubt.row != known.row for known, _ in self._imagined.values())

    def _add(self, doubt: Doubt) -> None:
        rows = np.array([doubt.row], self._system.number_type)
        self._imagined[doubt.hazard] = (doubt, self._batch(doubt.hazard.location, rows))

    def _exclude_imagined(self, most: int = 4, work: int = _FOR_AN_INVARIANT) -> bool:
        """Proves that play never gets to some of the moments that Z3 has found, the latest first."""
        for hazard, (doubt, _) in list(self._imagined.items())[::-1][:most]:
            if not doubt.is_reached:
                with contextlib.suppress(OutOfBudget), self._system.budget.share(work):
                    self._induction.prove(hazard)
            if excluded := [each for each, (own, _) in self._imagined.items() if self._is_excluded(own)]:
                self._imagined = {each: own for each, own in self._imagined.items() if each not in excluded}
                return True
        return False

    def _is_excluded(self, doubt: Doubt) -> bool:
        moment, facts = (
            Evaluator(doubt.row, None, self._system.budget),
            self._induction.pools[doubt.hazard.location].facts,
        )
        return any(f.standing is Standing.PROVED and is_exact(f.term) and not moment(f.term) for f in facts.values())

    def _obstacle(self, stuck: Sequence[Sequence[int]]) -> Doubt | None:
        """A moment from which no way on is known: one that Z3 found if there is one, and else a sample."""
        for doubt, _ in list(self._imagined.values())[::-1]:
            if list(doubt.row) in stuck:
                return doubt
        if not stuck:
            return None
        asked = slots_in(each.allowed for each in self._system.transitions[stuck[0][PHASE]])
        return Doubt(Hazard(stuck[0][PHASE], 1, "no way on is known"), stuck[0], {}, asked, is_reached=True)


def _costly_choices(aim: Aim) -> list[Transition]:
    """The moves that are hard to reason about, where there is a plain one beside them. Often it is enough to pass."""
    found: list[Transition] = []
    for own in aim.system.transitions.values() if aim.plays is Plays.SOME else ():
        moves = [each for each in own if not each.is_rule]
        costly = [
            each
            for each in moves
            if work_to_try(each, each.allowed) > _COSTLY or not (is_exact(each.allowed) and is_exact(aim.usable(each)))
        ]
        found += costly if len(costly) < len(moves) else []
    return found


def _graph(aim: Aim) -> nx.DiGraph[int]:
    """Which location might follow which, before the plays are there."""
    system = aim.system
    graph: nx.DiGraph[int] = nx.DiGraph()
    under_way = [at for at in system.phases if aim.is_there[at] != 1]
    graph.add_nodes_from(under_way)
    for transition in (each for at in under_way for each in system.transitions[at] if aim.counts(each)):
        graph.add_edges_from((transition.phase, to) for to in transition.targets if to in under_way)
    return graph


def _components(graph: nx.DiGraph[int]) -> Iterator[list[int]]:
    """Each after all those that it leads to."""
    groups = nx.condensation(graph)
    order = nx.lexicographical_topological_sort(groups, lambda group: min(groups.nodes[group]["members"]))
    return (sorted(groups.nodes[group]["members"]) for group in list(order)[::-1])


class _Planner:
    """One guess at a ranking that fits a table of steps."""

    def __init__(
        self, induction: Induction, aim: Aim, table: StepTable, hints: Sequence[Amount], distrust: Counter[int]
    ) -> None:
        self._aim, self._table, self._hints = aim, table, hints
        self._amounts = Amounts(aim.system, induction.measures, table)
        self._regions = Regions(aim, induction.measures, table, distrust)
        self.learned = self._regions.learned
        self.falling: list[Amount] = []
        self.circle: list[str] = []
        self.stuck: list[Sequence[int]] = []

    @property
    def is_an_exact_race(self) -> bool:
        return not self.learned and any(amount.is_of_one_player for amount in self.falling)

    def plan(self) -> list[Stage] | None:
        parts: list[Stage | _Loop] = []
        for number, locations in enumerate(_components(_graph(self._aim))):
            parts += self._ordered(_Loop(locations, ~self._table.arrives, (number,)))
        while loop := next((part for part in parts if isinstance(part, _Loop)), None):
            parts.remove(loop)
            others = [stage for part in parts for stage in _as_stages(part)]
            if found := self._regions.cover(loop.locations, loop.steps, loop.rank, others, self._hints):
                parts += found[0]
                self.falling += found[1]
            elif amount := self._last_resort(loop):
                parts += self._below(loop, amount)
            else:
                table, stuck = self._table, self._regions.stuck
                self.stuck = table.moments.rows[stuck].tolist()
                self.circle = [table.transitions[kind].name for kind in np.unique(table.kinds[loop.steps]).tolist()]
                return None
        return [part for part in parts if isinstance(part, Stage)]

    def _ordered(self, outer: _Loop) -> Iterator[Stage | _Loop]:
        """Ranks locations by their order as far as the steps allow, and by amounts that no step raises."""
        table = self._table
        graph: nx.DiGraph[int] = nx.DiGraph()
        steps = self._within(outer.steps, outer.locations)
        graph.add_nodes_from(outer.locations)
        graph.add_edges_from(set(zip(table.sources[steps].tolist(), table.targets[steps].tolist(), strict=True)))
        self._aim.system.budget.spend(100 + int(steps.sum()) // 20)
        for number, locations in enumerate(_components(graph)):
            loop = _Loop(locations, self._within(steps, locations), (*outer.rank, number))
            if not loop.steps.any():
                is_whole = not any(each.phase == locations[0] for each in table.left_out)
                here, every = table.locations == locations[0], np.ones_like(steps)
                yield Stage(locations[0], 1, loop.rank, None if is_whole else self._regions.ways(here, every))
            elif not self._hints and len(loop.rank) < 2 * _DEEPEST and (amount := self._never_raised(loop)):
                yield from self._below(loop, amount)
            else:
                yield loop

    def _within(self, steps: Mask, locations: Sequence[int]) -> Mask:
        inner: Mask = steps & np.isin(self._table.sources, locations) & np.isin(self._table.targets, locations)
        return inner

    def _never_raised(self, loop: _Loop) -> Amount | None:
        """Where chance has a part, play can mostly go round for ever. Weights are then only the last resort."""
        amount = self._amounts.never_raised(loop.locations, loop.steps)
        if self._has_chance(loop) or (amount and (not amount.is_of_one_place or self._always_falls(amount, loop))):
            return amount
        # One place after another makes a long rank, where one sum of them all may do.
        weighted = self._amounts.weighted(loop.locations, loop.steps)
        return weighted if weighted and (not amount or self._always_falls(weighted, loop)) else amount

    def _always_falls(self, amount: Amount, loop: _Loop) -> bool:
        return bool((self._table.change(amount.term)[loop.steps] < 0).all())

    def _last_resort(self, loop: _Loop) -> Amount | None:
        is_due = not self._hints and self._has_chance(loop)
        return self._amounts.weighted(loop.locations, loop.steps) if is_due else None

    def _has_chance(self, loop: _Loop) -> bool:
        steps = (self._table.transitions[kind].step for kind in np.unique(self._table.kinds[loop.steps]).tolist())
        return any(step and step.source.kind is StepKind.CHANCE for step in steps)

    def _below(self, loop: _Loop, amount: Amount) -> Iterator[Stage | _Loop]:
        self.falling.append(amount)
        level = loop.steps & (self._table.change(amount.term) == 0)
        return self._ordered(_Loop(loop.locations, level, (*loop.rank, amount.term)))


def _as_stages(part: Stage | _Loop) -> list[Stage]:
    return [part] if isinstance(part, Stage) else [Stage(at, 1, part.rank) for at in part.locations]
