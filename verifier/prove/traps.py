"""That the game can end from every position.

The author's `progress` names amounts that some play lowers. Few moments have a single step that does,
so the moments of each phase are covered by regions, working backward. From each moment of a region,
some step ends the game, lowers the amounts, or keeps them and leads into a region found earlier.
Once the regions cover every position, amounts and region together can always fall, until the end.
They must also cover each moment between rules at which a fall arrives, or those rules might undo it.

A region is found in one of three ways, the most useful first: it is all the moments at which a step
applies; or exactly those from which a step reaches one other region; or it is learned from samples.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator, Sequence

from verifier.prove.hazards import Hazard
from verifier.prove.induction import Failure, Induction
from verifier.prove.pool import Doubt, Lemma
from verifier.prove.regions import Ground, Role
from verifier.prove.system import Transition
from verifier.smt.evaluate import Evaluator
from verifier.smt.state import OVER, PHASE
from verifier.smt.terms import T, inside, parameters_in

_MOST_INSTANCES = 2_000
_FEW_INSTANCES = 24
_TRIES = 4
_FOLLOWED = 12
_SMALL = 150
"""Terms in a condition, up to which it serves as a region as it is."""
_MOST_ROUNDS = 150
_PER_ROUND = 100


class Regions:
    """It takes for granted that no step fails."""

    def __init__(self, induction: Induction) -> None:
        self._induction, self._system, self._terms = induction, induction.system, induction.system.terms
        system, progress = self._system, self._system.game.progress
        self.lemmas: list[Lemma] = []
        amounts = progress.amounts if progress else ()
        self._amounts = {at: [system.program.read(each, {}, at).value for each in amounts] for at in system.phases}
        self._phases = {at: Ground(system, at, induction.pools[at].samples.rows) for at in system.phases}
        self._own: dict[Transition, T] = {own: 0 for at in system.phases for own in system.transitions[at]}
        """For each transition that may yet add a region, what its regions cover."""
        self._usable = {own: self._where_usable(own) for own in self._own}
        self._added: dict[Transition, list[T]] = {own: [] for own in self._own}
        self._aims: dict[tuple[Transition, int, T], T] = {}
        self._unrolled: dict[T, T] = {}
        self._failed: set[tuple[T, T]] = set()

    def cover(self) -> Failure | None:
        """The failure has a position from which no way on was found."""
        terms, unchecked = self._terms, list(self._phases)
        for _ in range(_MOST_ROUNDS):
            self._system.budget.spend(_PER_ROUND * len(self._own))
            if self._whole_steps(few=True) or self._steps_back():
                continue
            if stuck := [phase for phase in self._phases.values() if phase.open(Role.POSITION).any()]:
                if self._whole_steps(few=False) or self._learn():
                    continue
                row = stuck[0].rows[stuck[0].open(Role.POSITION).argmax()].tolist()
                return Failure(Doubt(row, frozenset(range(len(row)))))
            for location in list(unchecked):
                left_out = terms.and_(self._system.at_rest(location), terms.not_(self._phases[location].covered))
                if not (failure := self._rule_out(location, left_out, "no way on is known", Role.POSITION)):
                    unchecked.remove(location)
                elif not failure.doubt:
                    return failure
            if not unchecked and not (failure := next(filter(None, map(self._arrivals, self._phases)), None)):
                return None
            if not unchecked and failure and not failure.doubt:
                return failure
        return Failure(None)

    def _arrivals(self, location: int) -> Failure | None:
        """That no step which the regions rest on lowers the amounts, and leaves play here at a moment outside them."""
        system, terms, phase = self._system, self._terms, self._phases[location]
        astray = terms.not_(terms.or_(system.at_rest(location), phase.covered))
        if not phase.points(astray).any() and not self._rule_out(location, astray, "no way on is known"):
            phase.include(1)
            self._own = {own: covered for own, covered in self._own.items() if own.phase != location}
            return None
        for transition in (each for each in system.into[location] if location in each.targets):
            falls = terms.and_(terms.any(self._added[transition]), transition.guard, self._aim(transition, location, 0))
            when = terms.and_(falls, *list(map(transition.then, [astray])))
            if failure := self._rule_out(transition.phase, when, f"`{transition.name}` leads nowhere"):
                for after in self._met(transition, when, failure.doubt.slots) if failure.doubt else ():
                    phase.add(after, Role.POSITION)
                return failure
        return None

    def _met(self, transition: Transition, when: T, row: Sequence[int]) -> Iterator[list[int]]:
        """The moment after the first instance that meets a condition."""
        parameters = parameters_in([when])
        choices = itertools.product(*(range(parameter.low, parameter.high + 1) for parameter in parameters))
        for values in itertools.islice(choices, _MOST_INSTANCES):
            if (moment := Evaluator(row, dict(zip(parameters, values, strict=True))))(when):
                yield [moment(transition.after.get(slot, old)) for slot, old in enumerate(row)]
                return

    def _rule_out(self, location: int, when: T, words: str, role: Role = Role.WARNING) -> Failure | None:
        if when == 0:
            return None
        outcome = self._induction.prove(Hazard(location, when, words), 0, bold=role is Role.POSITION)
        if isinstance(outcome, Lemma):
            self.lemmas.append(outcome)
            return None
        if outcome.doubt:
            self._phases[location].add(outcome.doubt.slots, role)
            self._follow(outcome.doubt.slots)
        return outcome

    def _follow(self, moment: Sequence[int]) -> None:
        """Takes in some of the moments after one that no sample has shown."""
        waiting, left = deque([moment]), _FOLLOWED
        while waiting and left > 0:
            for after in self._successors(waiting.popleft()):
                if (phase := self._phases.get(after[PHASE])) and not Evaluator(after)(phase.covered):
                    phase.add(after, Role.PASSING)
                    waiting.append(after)
                    left -= 1

    def _successors(self, row: Sequence[int]) -> Iterator[list[int]]:
        """One for each step that applies."""
        here, menu = Evaluator(row), self._system.menu(row[PHASE])
        for transition in self._system.transitions[row[PHASE]]:
            moment, step = here, transition.step
            if step and here(menu.applies(step)):
                each = (Evaluator(row, step.binding(indexes), self._system.budget) for indexes in step.indexes())
                moment = next((own for own in each if own(step.head.offered)), here)
            if moment(transition.guard):
                yield [moment(transition.after.get(slot, old)) for slot, old in enumerate(row)]

    # ---- Where a step leads on

    def _where_usable(self, transition: Transition) -> T:
        """Where a rule stands beside a `must move`, only the move counts as going on from that position."""
        system, terms, menu = self._system, self._terms, self._system.menu(transition.phase)
        if transition.step:
            applies = menu.applies(transition.step)
        else:
            applies = menu.nobody_moves if transition.is_rule else menu.at_rest
        return terms.and_(applies, terms.not_(system.at_rest(transition.phase))) if transition.is_rule else applies

    def _aim(self, transition: Transition, to: int, region: T) -> T:
        """Whether it goes there and lowers the amounts, or keeps them and is in the region."""
        if (key := (transition, to, region)) not in self._aims:
            terms = self._terms
            good: T = 1
            if to != OVER:
                good, *amounts = list(map(transition.then, [region, *self._amounts[to]]))
                for before, after in reversed(list(zip(self._amounts[transition.phase], amounts, strict=True))):
                    good = terms.or_(terms.less(after, before), terms.and_(terms.equal(after, before), good))
            self._aims[key] = terms.and_(transition.targets[to], good)
        return self._aims[key]

    def _some(self, transition: Transition, aim: T) -> T:
        """Whether some instance meets an aim, wherever the step is usable."""
        offered = transition.step.head.offered if transition.step else transition.allowed
        if not parameters_in([aim]):
            return aim
        if (both := self._terms.and_(offered, aim)) not in self._unrolled:
            self._unrolled[both] = self._system.for_some(both, _MOST_INSTANCES) or 0
        return self._unrolled[both]

    def _onward(self, transition: Transition) -> T:
        covered = {to: 1 if to == OVER else self._phases[to].covered for to in transition.targets}
        return self._terms.any(self._aim(transition, *target) for target in covered.items())

    def _exit(self, transition: Transition) -> T:
        return self._some(transition, self._onward(transition))

    def _candidates(self, few: bool) -> list[Transition]:
        return [own for own in self._own if (not own.step or own.step.instances <= _FEW_INSTANCES) == few]

    # ---- Finding regions

    def _add(self, transition: Transition, where: T) -> bool:
        terms, phase, usable = self._terms, self._phases[transition.phase], self._usable[transition]
        phase.include(terms.and_(usable, where), replacing=self._added[transition] if where == 1 else ())
        self._added[transition].append(terms.and_(usable, where))
        self._own[transition] = terms.or_(self._own[transition], where)
        if where == 1:
            del self._own[transition]
            rest = terms.not_(phase.covered)
            if not phase.points(rest).any() and not self._rule_out(transition.phase, rest, "no way on is known"):
                phase.include(1)
                self._own = {own: covered for own, covered in self._own.items() if own.phase != transition.phase}
        return True

    def _prove(self, transition: Transition, where: T, exit_: T) -> bool:
        terms = self._terms
        if (claim := (terms.and_(self._usable[transition], where), exit_)) in self._failed:
            return False
        if transition.step and transition.step.instances > _FEW_INSTANCES:
            # Often every instance will do, which takes one short question in place of a long one.
            astray = terms.and_(claim[0], transition.step.head.offered, terms.not_(self._onward(transition)))
            outcome = self._induction.prove(
                Hazard(transition.phase, astray, f"`{transition.name}` goes astray"), 0, bold=False
            )
            if isinstance(outcome, Lemma):
                self.lemmas.append(outcome)
                return self._add(transition, where)
            if outcome.doubt and outcome.parameters is not None:
                before = Evaluator(outcome.doubt.slots, outcome.parameters)
                after = [before(transition.after.get(slot, old)) for slot, old in enumerate(before.slots)]
                if after[PHASE] in self._phases:
                    self._phases[after[PHASE]].add(after, Role.PASSING)
                    self._follow(after)
                    if self._steps_back():
                        return True
        if self._rule_out(
            transition.phase, terms.and_(claim[0], terms.not_(exit_)), f"`{transition.name}` leads nowhere"
        ):
            self._failed.add(claim)
            return False
        return self._add(transition, where)

    def _whole_steps(self, few: bool) -> bool:
        grown = False
        for transition in self._candidates(few):
            if transition in self._own and (exit_ := self._exit(transition)) != 0:
                points = self._phases[transition.phase].points
                if not (points(self._usable[transition]) > points(exit_)).any():
                    grown |= self._prove(transition, 1, exit_)
        return grown

    def _steps_back(self) -> bool:
        """For each step, the short region that adds the most to its own. It needs no proof: it is its own reason."""
        found = []
        for transition in self._candidates(few=True):
            phase = self._phases[transition.phase]
            wanted = (phase.roles > Role.WARNING) & (
                phase.points(self._usable[transition]) > phase.points(self._own[transition])
            )
            best, most = None, 0
            for to in transition.targets if wanted.any() else ():
                for region in (0, *(self._phases[to].regions if to != OVER else ())):
                    where = self._some(transition, self._aim(transition, to, region))
                    gain = int((wanted & (phase.points(where) != 0)).sum())
                    if gain > most and len(inside([where])) <= _SMALL:
                        best, most = where, gain
            found += [] if best is None else [(transition, best)]
        return any([self._add(transition, where) for transition, where in found if transition in self._own])  # noqa: C419

    def _learn(self) -> bool:
        for transition in (*self._candidates(few=True), *self._candidates(few=False)):
            phase = self._phases[transition.phase]
            if not (phase.open() & (phase.points(self._usable[transition]) != 0)).any():
                continue
            exit_ = self._exit(transition)
            for _ in range(_TRIES):
                known = len(phase.rows)
                where = phase.separate(self._usable[transition], exit_)
                if where is not None and self._prove(transition, where, exit_):
                    return True
                if len(phase.rows) == known:
                    break
            if self._steps_back():
                return True
        return False
